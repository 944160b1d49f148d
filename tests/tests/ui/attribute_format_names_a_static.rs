static mut WIDTH: usize = 6;

#[derive(reflect_core::Reflect)]
struct Row(#[reflect(format = "{:}<WIDTH$}")] u8);

fn main() {}
