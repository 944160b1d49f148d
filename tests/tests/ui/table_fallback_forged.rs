use reflect_core::__private::{__Fallback, __Probe};

struct Mine;

impl __Fallback<Mine> for __Probe<u8> {}

fn main() {}
