use reflect_core::Reflect;

#[derive(Reflect)]
#[reflect(bound = 1, crate, implements, without(Hash))]
struct Wrong {
    #[reflect(tag = "json", export = true)]
    a: u8,
    #[reflect(tag(json = name))]
    b: u8,
    #[reflect(tag(json = "c", json = "d"), embed, embed)]
    c: u8,
    #[reflect]
    d: u8,
}

fn main() {}
