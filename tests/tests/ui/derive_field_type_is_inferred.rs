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

// `#[methods]` erases the lifetimes that a method declares.
macro_rules! by_lifetime {
    ('a) => { Vec<usize> };
    ($other:lifetime) => { Vec<_> };
}
#[derive(Reflect)]
struct Store;
#[reflect_core::methods]
impl Store {
    pub fn put<'a>(&'a self, _items: by_lifetime!('a)) {}
}

pub struct Real<'a> {
    pub text: &'a str,
    pub len: u8,
}
#[derive(Reflect)]
#[reflect(remote = Real<'_>, bound = "Self: 'static")]
struct Elided {
    pub text: &'static str,
    pub len: u8,
}

fn main() {}
