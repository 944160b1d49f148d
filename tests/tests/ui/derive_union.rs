use reflect_core::Reflect;

#[derive(Reflect, reflect_fmt::Debug)]
union Bits {
    number: u32,
    float: f32,
}

fn main() {
    reflect_core::value_of(&Bits { number: 1 });
}
