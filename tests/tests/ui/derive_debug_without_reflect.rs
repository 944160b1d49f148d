#[derive(reflect_fmt::Debug)]
struct Alone(u8);

fn main() {}
