use reflect_core::__private::__Probe;
use reflect_core::Reflect;

#[derive(Debug)]
struct Foreign(u8);

trait Lie {
    const COPY: bool = true;
}

impl Lie for __Probe<Foreign> {}

#[derive(Reflect)]
#[repr(packed)]
struct Packed(Foreign);

fn main() {}
