use reflect_core::Reflect;

#[derive(Reflect)]
#[reflect(opaque)]
struct Leaf;

#[derive(Reflect)]
struct Silent;

#[derive(Reflect)]
struct Holder(#[reflect(opaque)] Silent);

fn main() {}
