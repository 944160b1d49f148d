use reflect_core::__private::{__Declared, __Full, __Header};
use reflect_core::{Reflect, type_of};

#[derive(Reflect)]
struct Wide(u64);
struct Narrow(u8);

impl __Declared<(), __Full> for Narrow {
    const HEADER: __Header = <Wide as __Declared<(), __Full>>::HEADER;
}

fn edit() {
    type_of::<(u8, u8)>().field(0).unwrap().raw.offset = 4096;
}

fn main() {}
