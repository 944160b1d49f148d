use std::cell::RefCell;
use std::rc::Rc;

#[derive(reflect_core::Reflect)]
struct Scope<'a, 'src: 'a>(RefCell<Vec<&'a str>>, &'src str);

#[derive(reflect_core::Reflect)]
struct Node(String);

#[reflect_core::methods]
impl Node {
    pub fn by_reference<'src>(&'src self, scope: &Scope<'_, 'src>) {
        scope.0.borrow_mut().push(&self.0);
    }

    pub fn by_value<'src>(&'src self, scope: Rc<Scope<'_, 'src>>) {
        scope.0.borrow_mut().push(&self.0);
    }
}

fn main() {}
