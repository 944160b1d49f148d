#![allow(non_upper_case_globals)]

const __scope: () = ();
const __index: usize = 0;

#[derive(reflect_core::Reflect)]
enum Pair {
    Of(u8, String),
}

#[reflect_core::methods]
impl Pair {
    pub fn touch(&self) {}
}

fn main() {}
