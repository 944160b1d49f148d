use std::cell::RefCell;
use std::convert::Infallible;

#[derive(reflect_core::Reflect)]
struct Scope<'a, 'src: 'a>(RefCell<Vec<&'a str>>, &'src str);

#[derive(reflect_core::Reflect)]
struct Node(String);

#[derive(Debug)]
enum Void {}

#[reflect_core::methods]
impl Node {
    pub fn plain<'src>(&'src self, scope: &Scope<'_, 'src>) -> Infallible {
        scope.0.borrow_mut().push(&self.0);
        panic!()
    }

    pub fn nested<'src>(&self, text: &'src str, scope: &Scope<'_, 'src>) -> (u8, [Void; 1]) {
        scope.0.borrow_mut().push(text);
        panic!()
    }
}

fn main() {}
