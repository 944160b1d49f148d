use reflect_core::__private::{__Dynamic, __Fallback, __Probe};

struct Mine;

impl __Fallback<Mine> for __Probe<u8> {}

trait Unmarked: __Dynamic {}

reflect_core::__interface_impls!(Unmarked, "Unmarked", false, &[]);

fn main() {}
