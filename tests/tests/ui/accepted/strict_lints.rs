//! Generated code passes the strictest lints.
#![deny(forbidden_lint_groups)]
#![forbid(unsafe_code, deprecated, warnings, unused, unused_qualifications, missing_docs)]

use reflect_core::Reflect;
use reflect_fmt::{Debug, sprintf};

#[reflect_core::interface]
trait Named {
    fn name(&self) -> &str;
}

#[derive(Reflect, Debug)]
#[reflect(implements(Named))]
struct Unit;

impl Named for Unit {
    fn name(&self) -> &str {
        "unit"
    }
}

#[reflect_core::methods]
impl Unit {
    pub fn nothing(&self) {}
}

#[derive(Reflect, Debug)]
enum Only {
    One(Unit),
}

fn main() {
    assert_eq!(sprintf!("%v %s", Only::One(Unit), Unit.name()), "One{{}} unit");
    reflect_fmt::dbg!(Unit);
}
