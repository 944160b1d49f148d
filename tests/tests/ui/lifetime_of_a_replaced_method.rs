use std::fmt::Debug;

#[derive(reflect_core::Reflect)]
struct Node(String);

// The macro sees a signature that the compiler then drops.
#[reflect_core::methods]
impl Node {
    #[rewriter::into()]
    pub fn name(&self) -> Box<dyn Debug> {
        Box::new(1)
    }
}

impl Node {
    fn name(&self) -> Box<dyn Debug + '_> {
        Box::new(&self.0)
    }
}

fn main() {}
