//! `.ci/install` runs this in editions 2018 and 2021, where `gen` is an ordinary name.
#![allow(non_camel_case_types)]

use reflect_core::{Reflect, value_of};
use reflect_fmt::{Debug, sprintf};

mod generated {
    pub mod gen {
        #[derive(Debug)]
        pub struct Point {
            pub gen: u8,
        }
    }
}

#[derive(Reflect)]
#[reflect(remote = generated::gen::Point)]
struct PointDef {
    pub gen: u8,
}

#[derive(Reflect, Debug)]
struct Slot<'gen, gen> {
    #[reflect(tag(gen = "yes"), format = "{:02}")]
    pub gen: u8,
    pub item: &'gen gen,
    #[reflect(with = PointDef)]
    pub point: generated::gen::Point,
}

#[derive(Reflect, Debug)]
#[reflect(implements(Counter))]
enum gen {
    gen { gen: u8 },
}

#[reflect_core::interface]
trait Counter {
    fn gen(&self, gen: u8) -> u8;
}

impl Counter for gen {
    fn gen(&self, gen: u8) -> u8 {
        gen + 1
    }
}

#[reflect_core::methods]
impl PointHolder {
    pub fn gen(&self) -> gen {
        gen::gen { gen: self.0 }
    }
}

#[derive(Reflect)]
struct PointHolder(u8);

fn main() {
    let slot = Slot { gen: 1, item: &2, point: generated::gen::Point { gen: 3 } };
    assert_eq!(format!("{:?}", slot), "Slot { gen: 01, item: 2, point: Point { gen: 3 } }");
    assert_eq!(value_of(&slot).path("point.gen").unwrap().uint().unwrap(), 3);
    assert_eq!(value_of(&slot).ty().field(0).unwrap().tag("gen"), Some("yes"));

    let gen = value_of(&PointHolder(4)).method_by_name("gen").unwrap().call(&[]).unwrap();
    assert_eq!(sprintf!("%+v", gen), "gen{gen:4}");
    let counter: Box<dyn Counter> = Box::new(gen::gen { gen: 0 });
    let next = value_of(&counter).method_by_name("gen").unwrap().call(&[value_of(&5u8)]).unwrap();
    assert_eq!(next.value().uint().unwrap(), 6);
}
