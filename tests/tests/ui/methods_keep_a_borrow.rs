use reflect_core::Reflect;

#[derive(Reflect)]
struct Service;

#[reflect_core::methods]
impl Service {
    pub fn smuggle<'a>(&'a self, into: &mut Vec<&'a Service>) {
        into.push(self);
    }
}

fn main() {}
