use std::fmt;

struct View<'a>(&'a str);

impl fmt::Debug for View<'static> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[derive(reflect_core::Reflect)]
struct Owner(String);

#[reflect_core::methods]
impl Owner {
    pub fn view(&self) -> View<'_> {
        View(&self.0)
    }
}

fn main() {}
