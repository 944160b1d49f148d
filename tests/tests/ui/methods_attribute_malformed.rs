use reflect_core::Reflect;

#[derive(Reflect)]
struct Service;

#[reflect_core::methods]
impl Service {
    pub fn listed(&self, #[reflect(variadic)] _: &[u8], _: u8) {}
    #[reflect(skpi)]
    pub fn typo(&self) {}
}

fn main() {}
