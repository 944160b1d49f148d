//! A list type of the user's own. Its `unsafe impl` keeps it out of the behaviour tests.

use std::rc::Rc;

use reflect_core::ErrorKind::Borrowed;
use reflect_core::{Reflect, value_of, value_of_borrowed, value_of_mut};
use reflect_tests::refusal;

/// A copy-on-write list with a borrow beside its elements.
struct Tagged<'a>(Rc<Vec<u8>>, &'a str);

impl reflect_core::ListContainer for Tagged<'_> {
    type Element = u8;
    fn empty() -> Self {
        Tagged(Default::default(), "")
    }
    fn runs(&self) -> (&[u8], &[u8]) {
        (&self.0, &[])
    }
    fn runs_mut(&mut self) -> (&mut [u8], &mut [u8]) {
        (&mut Rc::make_mut(&mut self.0)[..], &mut [])
    }
    fn insert(&mut self, index: usize, element: u8) {
        Rc::make_mut(&mut self.0).insert(index, element);
    }
    fn remove(&mut self, index: usize) -> u8 {
        Rc::make_mut(&mut self.0).remove(index)
    }
    fn truncate(&mut self, len: usize) {
        Rc::make_mut(&mut self.0).truncate(len);
    }
}

// SAFETY: the table is for `Self`, whose elements are its runs.
unsafe impl Reflect for Tagged<'_> {
    // SAFETY: as above.
    const TYPE: &'static reflect_core::Type =
        &unsafe { reflect_core::Type::list::<Self>("", "Tagged") };
}

#[test]
fn a_borrowed_list_of_the_users_own_is_no_argument() {
    let keep: fn(&Tagged<'static>) -> &'static str = |list| list.1;
    let local = String::from("local");
    let list = Tagged(Default::default(), &local);
    assert_eq!(refusal(value_of(&keep).call(&[value_of_borrowed(&list)])), Borrowed);
}

#[test]
fn a_question_to_a_mutable_handle_borrows_nothing_mutably() {
    let shared = Rc::new(vec![1]);
    let mut list = Tagged(shared.clone(), "");
    let handle = value_of_mut(&mut list);
    assert_eq!((handle.len().unwrap(), handle.can_set()), (1, true));
    assert_eq!(Rc::strong_count(&shared), 2);
}
