use reflect_core::Reflect;

#[derive(Reflect)]
struct Service;

struct Plain;

#[reflect_core::methods]
impl Service {
    pub fn consume(self) {}
    pub fn take(&self, _: Plain) {}
}

fn main() {}
