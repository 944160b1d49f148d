use reflect_core::Reflect;

#[derive(Debug)]
pub struct Point(pub u8);

#[derive(Reflect)]
#[reflect(remote = Point)]
struct PointDef(pub u8);

#[derive(Reflect)]
struct Route(#[reflect(with = PointDef)] Vec<u8>);

fn main() {
    reflect_core::value_of(&Route(vec![]));
}
