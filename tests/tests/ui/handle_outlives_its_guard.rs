use std::cell::RefCell;

use reflect_core::{Cursor, value_of};

fn main() {
    let cell = RefCell::new(vec![1u8]);
    let element = value_of(&cell).borrow().unwrap().value().index(0).unwrap();
    cell.borrow_mut().clear();
    element.kind();

    let mut cursor = Cursor::<()>::new(value_of(&cell));
    let inside = cursor.value();
    cursor.leave();
    inside.kind();
}
