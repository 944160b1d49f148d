use reflect_core::{Reflect, Type};

struct Tiny(u8);

impl Reflect for Tiny {
    const TYPE: &'static Type = <String as Reflect>::TYPE;
}

fn main() {}
