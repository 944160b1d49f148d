use reflect_core::Reflect;

#[derive(Reflect)]
#[rewriter::into(struct Retyped { pub a: u8 })]
struct Retyped {
    pub a: u64,
}

#[derive(Reflect)]
#[rewriter::into(struct Grown { pub a: u8, b: String })]
struct Grown {
    pub a: u8,
}

#[derive(Reflect)]
#[rewriter::into(#[repr(packed)] struct Packed { pub a: u8, pub b: u64 })]
struct Packed {
    pub a: u8,
    pub b: u64,
}

fn main() {}
