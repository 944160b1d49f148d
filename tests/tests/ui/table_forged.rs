use reflect_core::__private::{__Header, __declare};
use reflect_core::{Type, type_of};

fn forge(header: __Header) -> Type {
    __declare::<u8>(header)
}

fn edit() {
    type_of::<(u8, u8)>().field(0).unwrap().raw.offset = 4096;
}

fn main() {}
