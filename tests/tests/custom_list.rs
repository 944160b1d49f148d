//! Tables that a user writes by hand. Their `unsafe impl`s keep them out of the behaviour tests.

use std::rc::Rc;

use reflect_core::ErrorKind::Borrowed;
use reflect_core::{Reflect, Type, value_of, value_of_borrowed, value_of_mut};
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

#[test]
fn a_private_leaf_is_given_to_a_function_only_if_its_table_rules_out_a_cell() {
    use std::{cell::Cell, rc::Rc};

    /// It has the name and the traits of a leaf that holds no cell.
    #[derive(Debug, Clone, PartialEq)]
    struct Uuid(Cell<u8>);
    // SAFETY: the table is made for `Self`.
    unsafe impl Reflect for Uuid {
        const TYPE: &'static Type = &Type::leaf("uuid", "Uuid", reflect_core::traits_of!(Uuid));
    }

    #[derive(Debug)]
    struct Counted(Cell<u8>);
    impl reflect_core::PointerContainer for Counted {
        type Target = str;
        fn target(&self) -> &str {
            if self.0.get() == 0 { "" } else { "changed" }
        }
    }
    // SAFETY: the table is made for `Self`.
    unsafe impl Reflect for Counted {
        // SAFETY: as above, and the target is never written.
        const TYPE: &'static Type =
            &unsafe { Type::pointer::<Self>("", "Counted").of_static::<Self>() };
    }

    fn is_called<T: Reflect + std::fmt::Debug + 'static>(make: fn() -> T) -> bool {
        #[derive(Reflect)]
        struct Private<T>(T);
        let (a, b, called) = (Private(make()), Private(make()), Cell::new(false));
        let is_equal = reflect_fmt::diff(&a, &b).with::<T>(|_, _| !called.replace(true)).is_empty();
        assert_eq!(is_equal, called.get());
        is_equal
    }
    assert!(is_called(|| std::time::Duration::ZERO) && is_called(|| Rc::<str>::from("a")));
    assert!(is_called(|| Rc::<std::path::Path>::from(std::path::Path::new("a"))));
    assert!(!is_called(|| std::io::Error::other("a")) && !is_called(|| Rc::new(Cell::new(0))));
    assert!(!is_called(|| Uuid(0.into())) && !is_called(|| Counted(0.into())));
}
