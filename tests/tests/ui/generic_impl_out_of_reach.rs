use std::fmt;

use reflect_core::Reflect;

#[derive(Reflect)]
struct Key<T>(T);

impl fmt::Debug for Key<u16> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

#[derive(Reflect)]
struct Range<T>(T, T);

#[reflect_core::methods]
impl<T: Ord> Range<T> {
    pub fn is_empty(&self) -> bool {
        self.0 >= self.1
    }
}

fn main() {}
