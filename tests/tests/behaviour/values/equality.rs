//! `deep_equal`, `equal` and `is_zero` give the same answers as Go.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use reflect_core::ErrorKind::{NotComparable, WouldBlock};
use reflect_core::{Any, Reflect, deep_equal, value_of};
use reflect_tests::random::Rng;
use reflect_tests::{Link, many, message, on_small_stack, refusal};

fn same<T: Reflect>(a: T, b: T) -> bool {
    deep_equal(&a, &b).unwrap()
}

#[test]
fn nan_differs_unless_it_is_the_same_container() {
    let (list, pointer) = (vec![f64::NAN], Rc::new(f64::NAN));
    assert!(!same([f64::NAN], [f64::NAN]) && !same(list.clone(), list.clone()) && same(0.0, -0.0));
    assert!(deep_equal(&list, &list).unwrap() && same(pointer.clone(), pointer));
}

#[test]
fn private_fields_count_and_skipped_ones_do_not() {
    #[derive(Reflect)]
    struct Pair(u8, #[reflect(skip)] u8);
    assert!(same(Pair(1, 1), Pair(1, 2)) && !same(Pair(1, 1), Pair(2, 1)));
    assert_eq!(Pair(0, 1).1, 1);
}

#[test]
fn every_container_compares_by_content() {
    assert!(same(HashMap::from([(1, "a"), (2, "b")]), HashMap::from([(2, "b"), (1, "a")])));
    assert!(
        !same(HashMap::from([(1, "a")]), HashMap::from([(2, "a")]))
            && !same(HashMap::from([(1, "a")]), HashMap::from([(1, "b")]))
    );
    assert!(
        !same(vec!["a"], vec!["a", "b"])
            && !same(vec![1], vec![2])
            && !same(Ok::<u8, u8>(1), Err(1))
            && !same(Some(0), None)
    );
    assert!(same(Mutex::new(1), Mutex::new(1)) && !same(RefCell::new(1), RefCell::new(2)));
    assert!(
        !same::<Box<dyn Any>>(Box::new(1u8), Box::new(1i8))
            && same::<Box<dyn Any>>(Box::new("a"), Box::new("a"))
    );
    assert!(!value_of(&1u8).deep_equal(value_of(&1i8)).unwrap() && !same::<fn()>(|| {}, || {}));
}

/// Every shape that is compared and copied at once, around some that are not.
#[derive(Reflect, Debug, Clone, PartialEq)]
enum Shape {
    Unit,
    Text(String),
    Maybe(Option<Box<Shape>>),
    Wide(u8, String, Option<u16>, f32, Box<()>, Vec<()>, Box<Shape>, Option<String>),
    List { all: Vec<Shape>, bytes: Vec<u8> },
    Pair(Box<[Shape; 2]>, Result<u8, String>),
    Shared(Rc<Shape>),
}

impl Shape {
    /// `odd` counts the numbers down, and changes the one at which it ends.
    fn random(rng: &mut Rng, depth: u8, odd: &mut i32) -> Shape {
        *odd -= 1;
        let number = rng.u8(..3) + u8::from(*odd == 0);
        let (text, choice) = ("x".repeat(number.into()), rng.u8(..if depth == 0 { 2 } else { 9 }));
        let (len, mut inner) = (rng.usize(..3), || Shape::random(rng, depth - 1, odd));
        match choice {
            0 if number < 2 => Shape::Unit,
            0 | 1 => Shape::Text(text),
            2 | 3 => Shape::Maybe(Some(inner().into()).filter(|_| number < 3)),
            4 => {
                let last = (number > 0).then_some(text);
                Shape::Wide(
                    1,
                    "a".into(),
                    None,
                    0.5,
                    ().into(),
                    vec![(); len],
                    inner().into(),
                    last,
                )
            }
            5 | 6 => Shape::List {
                all: (0..len).map(|_| inner()).collect(),
                bytes: vec![number; 9 * len],
            },
            7 => Shape::Pair(
                [inner(), inner()].into(),
                if number < 2 { Ok(number) } else { Err(text) },
            ),
            _ => Shape::Shared(inner().into()),
        }
    }
}

#[test]
fn random_values_compare_as_std_does_and_their_copies_outlive_them() {
    let mut differing = 0;
    for seed in 0..1500 {
        let make = |mut odd| vec![Shape::random(&mut Rng::with_seed(seed), 7, &mut odd)];
        let (left, right) = (make(0), make(seed as i32 % 6));
        differing += usize::from(left != right);
        assert_eq!(deep_equal(&left, &right).unwrap(), left == right, "{left:?} {right:?}");
        assert_eq!(reflect_fmt::diff(&left, &right).is_empty(), left == right);
        let copy = value_of(&left).deep_copy().unwrap();
        drop(left);
        assert_eq!(copy.take::<Vec<Shape>>().unwrap(), make(0));
    }
    assert!((300..1200).contains(&differing), "{differing}");
}

#[test]
fn the_verdict_on_a_packed_field_does_not_depend_on_its_address() {
    #[derive(Reflect)]
    #[repr(C, packed)]
    struct Odd(Option<Box<u32>>, u8);
    let [ours, theirs] = [(); 2].map(|()| Vec::from_iter((0..8).map(|_| Odd(Some(1.into()), 2))));
    assert!(ours.iter().zip(&theirs).all(|(ours, theirs)| deep_equal(ours, theirs).is_err()));
}

#[test]
fn gos_equal_does_not_look_into_a_box_or_a_list() {
    let equal = |a: &(Option<Box<u8>>, u8), b| value_of(a).equal(value_of(b)).unwrap();
    let (one, other) = ((Some(Box::new(1)), 2), (Some(Box::new(1)), 2));
    assert!(equal(&one, &one) && !equal(&one, &other));
    assert_eq!(refusal(value_of(&(vec![1],)).equal(value_of(&(vec![1],)))), NotComparable);
}

#[test]
fn a_leaf_that_cannot_be_compared_is_an_error_unless_something_differs() {
    #[derive(Debug)]
    struct Foreign;
    #[derive(Reflect)]
    struct Holder(Foreign, u8, uuid::Uuid);
    let holder = |number, id| Holder(Foreign, number, uuid::Uuid::from_u128(id));
    assert!(
        message(deep_equal(&holder(1, 1), &holder(1, 1)))
            .ends_with("in `Holder.0`: it is a leaf without `PartialEq`")
    );
    assert!(!same(holder(1, 1), holder(2, 1)) && !same(holder(1, 1), holder(1, 2)));
    let (a, b) = (Mutex::new(1), Mutex::new(1));
    let _held = a.lock();
    assert_eq!(refusal(deep_equal(&a, &b)), WouldBlock);
}

#[derive(Reflect)]
struct Ring(u8, Mutex<Option<Arc<Ring>>>);

fn with_ring<T>(values: impl IntoIterator<Item = u8>, then: impl FnOnce(&Arc<Ring>) -> T) -> T {
    let nodes: Vec<_> =
        values.into_iter().map(|value| Arc::new(Ring(value, None.into()))).collect();
    nodes
        .iter()
        .zip(nodes.iter().cycle().skip(1))
        .for_each(|(node, next)| *node.1.lock().unwrap() = Some(next.clone()));
    let result = then(&nodes[0]);
    nodes.iter().for_each(|node| *node.1.lock().unwrap() = None);
    result
}

#[test]
fn rings_of_any_length_compare_by_their_values() {
    let equal = |a: &[u8], b: &[u8]| {
        with_ring(a.to_vec(), |a| with_ring(b.to_vec(), |b| deep_equal(a, b).unwrap()))
    };
    assert!(equal(&[1], &[1, 1]) && !equal(&[1], &[1, 1, 2]));
    on_small_stack(move || assert!(equal(&vec![1; many() / 20], &[1])));
}

#[test]
fn any_depth_is_compared_on_a_small_stack() {
    on_small_stack(|| assert!(!same(Link::chain(many()), Link::chain(many() + 1))));
}

#[test]
fn equal_is_gos_double_equals() {
    let equal = |a: &dyn Any, b: &dyn Any| {
        reflect_core::value_of_borrowed(a).equal(reflect_core::value_of_borrowed(b))
    };
    let pointer = Rc::new(1);
    assert!(equal(&pointer, &pointer.clone()).unwrap() && !equal(&pointer, &Rc::new(1)).unwrap());
    assert!(equal(&(1, "a"), &(1, &*String::from("a"))).unwrap() && !equal(&1u8, &1i8).unwrap());
    assert_eq!(refusal(equal(&vec![1], &vec![1])), NotComparable);
    let holds_a_list: (Box<dyn Any>,) = (Box::new(vec![1]),);
    assert!(value_of(&holds_a_list).ty().comparable() && !value_of(&holds_a_list).comparable());
}

#[test]
fn zero_is_gos() {
    #[derive(Reflect, Default)]
    enum Mode {
        #[default]
        Off,
        On,
    }
    let zeros = (
        -0.0,
        [0.0f32, -0.0],
        "",
        String::new(),
        None::<u8>,
        Vec::<u8>::new(),
        Mode::Off,
        std::time::Duration::ZERO,
        RefCell::new(0),
    );
    assert!(value_of(&zeros).is_zero());
    let others = (
        f64::NAN,
        [0, 1],
        " ",
        Some(0),
        vec![0],
        Box::new(0),
        Mode::On,
        Box::new(0) as Box<dyn Any>,
    );
    assert!(value_of(&others).fields().unwrap().all(|(_, other)| !other.is_zero()));
}
