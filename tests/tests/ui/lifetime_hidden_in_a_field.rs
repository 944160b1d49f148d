use std::fmt::{self, Debug, Display};

struct Log<'a, X: ?Sized>(&'a str, *mut X);

impl<'a: 'b, 'b> Debug for Log<'a, dyn Display + 'b> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

macro_rules! hidden {
    ($a:lifetime) => { Log<$a, dyn Display> };
}

#[derive(reflect_core::Reflect)]
enum Nested<'a> {
    One(Option<Log<'a, dyn Display>>),
}

#[derive(reflect_core::Reflect)]
struct ByMacro<'a>(hidden!('a));

fn main() {}
