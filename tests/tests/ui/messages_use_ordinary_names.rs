//! The compiler names the user's types as it would without this library.

use reflect_core::{Reflect, type_of};

#[derive(Reflect)]
struct User {
    name: String,
}

fn main() {
    let _: u8 = User { name: String::new() }.name;
    let _: u8 = type_of::<User>();
    let _: u8 = std::marker::PhantomData::<Option<u8>>;
}
