use reflect_core::Reflect;

#[derive(Reflect)]
struct Service;

#[reflect_core::methods]
impl Service {
    pub fn generic<T>(&self, _: T) {}
    pub fn sugared(&self, _: impl Copy) {}
    pub async fn later(&self) {}
    pub unsafe fn risky(&self) {}
    pub fn boxed(self: Box<Self>) {}
    pub fn items(&self) -> impl Iterator<Item = u8> {
        0..1
    }
    pub fn listed(&self, #[reflect(variadic)] _: &[u8], _: u8) {}
    #[reflect(skpi)]
    pub fn typo(&self) {}
}

fn main() {}
