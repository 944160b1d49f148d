#[derive(reflect_core::Reflect, Clone, Copy)]
struct Picker;

#[reflect_core::methods]
impl Picker {
    pub fn first(self, #[reflect(variadic)] names: &[String]) -> &str {
        &names[0]
    }
}

fn main() {}
