#![deny(warnings)]

#[derive(reflect_core::Reflect, reflect_fmt::Debug)]
pub struct Params<T> {
    #[deprecated]
    pub root: T,
}

#[derive(reflect_core::Reflect, reflect_fmt::Debug)]
#[deprecated]
pub enum Mode {
    #[deprecated]
    Old(#[deprecated] u8),
    New,
}

fn main() {}
