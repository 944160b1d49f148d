use reflect_core::Reflect;

// A `ty` fragment is opaque in the item, but matches `u8` after it has passed through a derive.
macro_rules! inferred {
    (u8) => { Vec<_> };
    ($other:ty) => { Vec<usize> };
}
macro_rules! declare {
    ($ty:ty) => {
        #[derive(Reflect)]
        struct Inferred(inferred!($ty));
    };
}
declare!(u8);

fn main() {}
