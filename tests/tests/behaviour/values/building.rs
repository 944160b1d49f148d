//! Owned values can be built as zero values, from their parts, or as deep copies.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::CStr;
use std::path::Path;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};

use reflect_core::ErrorKind::{NoZero, NotBuildable, Unexported};
use reflect_core::{Builder, Owned, Reflect, deep_equal, value_of, value_of_mut};
use reflect_fmt::{Debug, debug};
use reflect_tests::{Counted, Life, Link, many, message, on_small_stack, refusal};

fn copy<T: Reflect + 'static>(value: &T) -> T {
    value_of(value).deep_copy().unwrap().take().unwrap()
}

#[derive(Reflect, Debug, PartialEq)]
struct Guarded {
    at: usize,
}

impl Default for Guarded {
    fn default() -> Guarded {
        Guarded { at: 3 }
    }
}

#[test]
fn zero_is_default_or_made_of_zeros() {
    #[derive(Reflect, Debug, Default)]
    struct Generic<T>(T);
    #[derive(Reflect, Debug)]
    struct All {
        pub scalars: (u8, f32, bool, char, String, Box<str>),
        pub containers: (Vec<u8>, HashMap<u8, u8>, [Guarded; 2], Option<u8>, Rc<RefCell<i8>>),
        pub generic: Generic<u8>,
        pub hashed: HashSet<u8, std::hash::BuildHasherDefault<std::hash::DefaultHasher>>,
        pub weak: Weak<u8>,
    }
    assert_eq!(
        debug(&Owned::zero::<All>().unwrap()).to_string(),
        "All { scalars: (0, 0.0, false, '\\0', \"\", \"\"), containers: ([], {}, [Guarded { at: 3 }, Guarded { at: 3 }], None, \
         RefCell { value: 0 }), generic: Generic(0), hashed: {}, weak: (Weak) }"
    );
}

#[test]
fn a_closed_type_is_not_built_from_parts() {
    #[derive(Reflect)]
    #[non_exhaustive]
    struct Open(pub u8);
    #[derive(Reflect)]
    struct Skips(pub u8, #[reflect(skip)] ());
    #[derive(Reflect)]
    #[reflect(readonly)]
    struct Token;
    #[derive(Reflect)]
    struct Endless(pub Box<Endless>);
    assert_eq!(refusal(Builder::of::<Guarded>().from_fields([Owned::new(99usize)])), Unexported);
    assert_eq!(refusal(Builder::of::<Open>().from_fields([Owned::new(1u8)])), NotBuildable);
    assert!(message(value_of(&Skips(1, ())).deep_copy()).contains("skipped field"));
    let refusals = [
        Owned::zero::<Token>(),
        Owned::zero::<Endless>(),
        Owned::zero::<&u8>(),
        Owned::zero::<std::num::NonZeroU8>(),
    ];
    assert_eq!(refusals.map(refusal), [NotBuildable, NoZero, NotBuildable, NoZero]);
}

#[test]
fn values_are_built_from_their_parts() {
    type Table = BTreeMap<String, Result<Arc<[u8]>, u8>>;
    let (table, results) = (Builder::of::<Table>(), Builder::of::<Table>().elem().unwrap());
    let bytes =
        results.variant_field("Ok", 0).unwrap().from_elements([1u8, 2].map(Owned::new)).unwrap();
    let entry =
        (table.key().unwrap().parse("k").unwrap(), results.from_variant("Ok", [bytes]).unwrap());
    assert_eq!(
        table.from_entries([entry]).unwrap().take::<Table>().unwrap(),
        Table::from([("k".into(), Ok([1, 2].into()))])
    );
}

#[test]
fn a_deep_copy_is_equal_and_shares_nothing() {
    let original = (
        (
            vec![Counted::default()],
            [Some(Box::new(1u128)), None],
            HashMap::from([(1, HashSet::from(['x']))]),
        ),
        (
            Box::<[String]>::from(["a".into()]),
            Rc::<str>::from("b"),
            Cow::Borrowed("c"),
            "d",
            Box::pin(1),
        ),
        (Arc::<Path>::from(Path::new("/e")), Box::<CStr>::from(c"f"), std::time::Duration::MAX),
        (
            Rc::new(RefCell::new(1)),
            Mutex::new(vec![1u8]),
            OnceCell::<u8>::new(),
            Err::<u8, _>(String::from("g")),
        ),
    );
    let copied = copy(&original);
    assert_eq!(format!("{copied:?}"), format!("{original:?}"));
    assert!(deep_equal(&original, &copied).unwrap());
    assert!(!Rc::ptr_eq(&original.3.0, &copied.3.0) && !Rc::ptr_eq(&original.1.1, &copied.1.1));
    drop((original, copied));
    assert_eq!(Life::alive(), 0);
}

#[derive(Reflect)]
struct Node(pub RefCell<Vec<Rc<Node>>>);

#[test]
fn a_deep_copy_keeps_sharing_and_refuses_a_cycle() {
    let leaf = Rc::new(Node(vec![].into()));
    let doubling =
        (0..60).fold(leaf.clone(), |node, _| Rc::new(Node(vec![node.clone(), node].into())));
    let copied = copy(&doubling);
    assert!(
        Rc::ptr_eq(&copied.0.borrow()[0], &copied.0.borrow()[1])
            && deep_equal(&doubling, &copied).unwrap()
    );
    leaf.0.borrow_mut().push(doubling.clone());
    assert!(message(value_of(&doubling).deep_copy()).ends_with("it is part of a cycle"));
    leaf.0.take();

    #[derive(Reflect)]
    struct Slices(pub RefCell<Option<Rc<[Slices]>>>);
    let ring: Rc<[Slices]> = Rc::new([Slices(None.into())]);
    ring[0].0.replace(Some(ring.clone()));
    assert!(message(value_of(&ring).deep_copy()).ends_with("it is part of a cycle"));
    ring[0].0.take();
}

#[test]
fn a_deep_copy_survives_any_depth() {
    on_small_stack(|| {
        let chain = Link::chain(many());
        assert!(deep_equal(&chain, &copy(&chain)).unwrap());
    });
}

#[test]
fn a_failed_copy_changes_nothing() {
    let (mut target, source) = ((1, Mutex::new(1)), (2, Mutex::new(2)));
    let held = source.1.lock();
    assert!(value_of_mut(&mut target).set_value(value_of(&source)).is_err());
    assert_eq!(target.0, 1);
    drop(held);
    value_of_mut(&mut target).set_value(value_of(&source)).unwrap();
    assert_eq!((target.0, target.1.into_inner().unwrap()), (2, 2));
}
