use reflect_core::Reflect;

#[derive(Reflect)]
struct Conflicts {
    #[reflect(export, readonly)]
    a: u8,
    #[reflect(skip, redact)]
    b: u8,
    #[reflect(opaque, embed)]
    c: u8,
}

#[derive(Reflect, Debug)]
#[reflect(opaque)]
struct Leaf(#[reflect(export)] u8);

fn main() {}
