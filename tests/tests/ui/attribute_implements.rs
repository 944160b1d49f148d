use reflect_core::Reflect;

trait Unmarked {}

#[reflect_core::interface]
trait Shape {}

#[derive(Reflect)]
#[reflect(implements(Unmarked))]
struct First;

impl Unmarked for First {}

#[derive(Reflect)]
#[reflect(implements(Shape))]
struct Second;

struct Third;

impl Shape for Third {}

fn main() {}
