use reflect_fmt::*;

#[derive(Debug)]
struct Unit;

fn main() {}
