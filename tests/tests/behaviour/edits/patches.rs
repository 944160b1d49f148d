//! A `Patch` turns one value into another, or fails and changes nothing.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use reflect_core::{ErrorKind, Patch, Reflect, value_of_mut};
use reflect_fmt::{assert_equal, changes, diff};
use reflect_tests::random::{Random, Rng};
use reflect_tests::{Counted, Life, Link, many, message, on_small_stack, refusal};

/// A foreign leaf whose text tells nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Digest(bool);

impl std::fmt::Debug for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("digest")
    }
}

impl Random for Digest {
    fn random(rng: &mut Rng, _: usize) -> Digest {
        Digest(rng.bool())
    }
}

macro_rules! against_equality {
    ($($module:ident [$($derive:path),*])*) => {$(
        mod $module {
            use super::*;

            reflect_tests::random_types! {
                [Reflect, PartialEq $(, $derive)*]
                struct Record { id: bool, digest: Digest, tree: Option<Box<Tree>>, count: Cell<bool> }
                enum Tree {
                    Leaf(bool),
                    Record(Record),
                    Lists(Vec<Tree>, VecDeque<Digest>, [bool; 2], Box<[bool]>),
                    Maps(HashMap<Digest, Tree>, BTreeMap<(bool, bool), String>),
                    Sets(HashSet<Digest>, BTreeSet<bool>),
                    Shared(Rc<Tree>, Rc<RefCell<Vec<Tree>>>, Rc<Cell<bool>>),
                }
            }

            #[test]
            fn diff_and_patch_agree_with_equality() {
                let make = |seed, slip| Vec::<Tree>::random(&mut Rng::with_seed(seed), 5).into_iter()
                    .enumerate()
                    .map(|(at, tree)| if at == slip { Tree::random(&mut Rng::with_seed(seed / 2), 4) } else { tree })
                    .collect::<Vec<_>>();
                for seed in 0..many().min(300_000) as u64 / 200 {
                    // The right is unrelated to the left, or the same but for one element, or the same.
                    let (other, slip) = (seed + seed % 2, (seed / 2 % 5) as usize);
                    let (left, right, mut target) = (make(seed, 9), make(other, slip), make(seed, 9));
                    assert_eq!(diff(&left, &right).is_empty(), left == right, "seed {seed}");
                    assert_eq!(diff(&left, &right).to_string().is_empty(), left == right, "seed {seed}");

                    let patch = Patch::between(&left, &right).unwrap();
                    assert_eq!(patch.is_empty(), left == right, "seed {seed}");
                    patch.apply(value_of_mut(&mut target)).unwrap();
                    assert!(target == right, "seed {seed}");
                    patch.inverse().apply(value_of_mut(&mut target)).unwrap();
                    assert!(target == left, "seed {seed}");
                }
            }
        }
    )*};
}
against_equality!(with_std_debug [Debug] with_our_debug [reflect_fmt::Debug] with_no_debug []);

/// Applies the patch to `target`, which equals `old`, and takes it back.
#[track_caller]
fn there_and_back<T: Reflect + 'static>(make: impl Fn() -> T, new: &T) {
    let (old, mut target) = (make(), make());
    let patch = Patch::between(&old, new).unwrap();
    patch.apply(value_of_mut(&mut target)).unwrap();
    assert_equal!(target, *new);
    patch.inverse().apply(value_of_mut(&mut target)).unwrap();
    assert_equal!(target, old);
}

#[test]
fn any_two_lists_have_a_patch() {
    let mut rng = Rng::with_seed(1);
    for len in [0, 3, 8, 40, 900].repeat(if many() > 5000 { 20 } else { 1 }) {
        let mut list =
            || (0..rng.usize(..=len)).map(|_| (rng.u16(..6), vec![rng.bool()])).collect::<Vec<_>>();
        let (old, new) = (list(), list());
        there_and_back(|| old.clone(), &new);
    }
}

#[test]
fn pointers_are_patched_however_they_are_shared() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..many().min(200_000) / 100 {
        let [old, new] = [(); 2].map(|()| rng.u64(..));
        let make = |seed| {
            let rng = &mut Rng::with_seed(seed);
            let cells = [(); 3].map(|()| Rc::new(RefCell::new(vec![rng.u8(..2)])));
            let plain = [(); 3].map(|()| Rc::new((rng.u8(..2), rng.u8(..2))));
            (0..rng.usize(2..5))
                .map(|_| (cells[rng.usize(..3)].clone(), plain[rng.usize(..3)].clone()))
                .collect::<Vec<_>>()
        };
        there_and_back(|| make(old), &make(new));
    }
}

#[test]
fn a_graph_with_very_many_ways_is_patched_quickly() {
    #[derive(Reflect)]
    struct Node(pub u8, pub Vec<Rc<Node>>);
    let doubling = |n| {
        (0..50)
            .fold(Rc::new(Node(n, vec![])), |below, _| Rc::new(Node(0, vec![below.clone(), below])))
    };
    there_and_back(|| doubling(1), &doubling(2));
}

#[derive(Reflect, reflect_fmt::Debug)]
struct Limits {
    pub rate: u32,
    refused: u64,
}

#[derive(Reflect, reflect_fmt::Debug)]
struct Server {
    pub name: Arc<(String, u8)>,
    pub limits: Arc<RwLock<Limits>>,
    pub level: Arc<AtomicU8>,
    pub ports: Vec<u16>,
}

fn server(n: u8) -> Server {
    Server {
        name: Arc::new((format!("v{n}"), 0)),
        limits: Arc::new(RwLock::new(Limits { rate: n.into(), refused: 4 })),
        level: Arc::new(n.into()),
        ports: (0..n.into()).collect(),
    }
}

#[test]
fn every_owner_of_a_cell_sees_the_change() {
    let mut live = server(1);
    let (name, limits, level) = (live.name.clone(), live.limits.clone(), live.level.clone());
    Patch::between(&server(1), &server(2)).unwrap().apply(value_of_mut(&mut live)).unwrap();
    assert_equal!(live, server(2));
    assert_eq!((limits.read().unwrap().rate, level.load(Ordering::SeqCst)), (2, 2));
    assert!(Arc::ptr_eq(&limits, &live.limits));
    assert_eq!(name.0, "v1", "what is not in a cell never changes under its other owners");
}

#[test]
fn a_patch_that_fails_changes_nothing() {
    let patch = Patch::between(&server(1), &server(2)).unwrap();
    let mut live = server(1);
    let (name, limits, _level) = (live.name.clone(), live.limits.clone(), live.level.clone());
    live.ports.push(9);
    assert_eq!(refusal(patch.apply(value_of_mut(&mut live))), ErrorKind::Conflict);
    live.ports.pop();
    let held = limits.read().unwrap();
    assert_eq!(refusal(patch.apply(value_of_mut(&mut live))), ErrorKind::WouldBlock);
    drop(held);
    assert_equal!(live, server(1));
    assert!(Arc::ptr_eq(&name, &live.name));

    limits.write().unwrap().rate = 7;
    assert!(
        message(patch.apply(value_of_mut(&mut live)))
            .starts_with("`apply` on `u32` in `Limits.rate`: the value has changed")
    );
    assert_eq!(refusal(patch.apply(value_of_mut(&mut 1))), ErrorKind::WrongType);

    let mut map = BTreeMap::from([(1, 2)]);
    let adds = Patch::between(&BTreeMap::new(), &BTreeMap::from([(1, 1)])).unwrap();
    assert_eq!(refusal(adds.apply(value_of_mut(&mut map))), ErrorKind::Conflict);
}

#[test]
fn no_owner_is_cut_off_from_a_cell() {
    let make = |n| Rc::new((n, RefCell::new(0)));
    let (patch, mut live) = (Patch::between(&make(1), &make(2)).unwrap(), make(1));
    let other = live.clone();
    assert_eq!(refusal(patch.apply(value_of_mut(&mut live))), ErrorKind::NotSettable);
    drop(other);
    patch.apply(value_of_mut(&mut live)).unwrap();
    assert_eq!(live.0, 2);

    // One cell cannot take two values.
    let cells = |a, b| [a, b].map(|n: u8| Rc::new(RefCell::new(n)));
    let one = Rc::new(RefCell::new(0u8));
    let patch = Patch::between(&cells(0, 0), &cells(1, 2)).unwrap();
    assert_eq!(
        refusal(patch.apply(value_of_mut(&mut [one.clone(), one.clone()]))),
        ErrorKind::Conflict
    );
    assert_eq!(*one.borrow(), 0);
}

#[test]
fn a_lock_that_was_compared_can_still_be_copied() {
    let locks =
        |numbers: &[u8]| numbers.iter().map(|&n| Arc::new(Mutex::new((n, n)))).collect::<Vec<_>>();
    there_and_back(|| locks(&[1, 2, 3]), &locks(&[0, 1, 3]));
}

#[test]
fn what_is_private_is_never_changed() {
    let [a, b] = [1, 2].map(|refused| vec![Limits { rate: 1, refused }]);
    assert!(message(Patch::between(&a, &b)).contains("field `refused` of"));
    assert!(message(Patch::between(&a, &vec![])).contains("field `refused` of"));
    let patch = Patch::between(&1u64, &2).unwrap();
    let mut limits = Limits { rate: 1, refused: 1 };
    assert_eq!(
        refusal(patch.apply(value_of_mut(&mut limits).field(1).unwrap())),
        ErrorKind::Unexported
    );

    // Its author lets anyone clone it.
    #[derive(Reflect, Clone, PartialEq, Eq, Hash)]
    struct Id(u32);
    there_and_back(|| HashMap::from([(Id(1), 1)]), &HashMap::from([(Id(1), 2), (Id(2), 0)]));
}

#[test]
fn a_tree_with_parent_links_is_edited_in_place() {
    #[derive(Reflect)]
    struct Node(pub Cell<u8>, pub Weak<Node>, pub RefCell<Vec<Rc<Node>>>);
    let family = |marks: &[u8]| {
        Rc::new_cyclic(|me| {
            let children =
                marks.iter().map(|&n| Rc::new(Node(n.into(), me.clone(), vec![].into())));
            Node(marks[0].into(), Weak::new(), RefCell::new(children.collect()))
        })
    };
    there_and_back(|| family(&[1, 2]), &family(&[3, 4]));
    assert_eq!(refusal(Patch::between(&family(&[1]), &family(&[1, 2]))), ErrorKind::Cycle);
}

#[test]
fn interfaces_references_and_nan_are_patched() {
    #[reflect_core::interface]
    pub trait Shape {}
    #[derive(Reflect)]
    #[reflect(implements(Shape))]
    pub struct Circle(pub f64, pub &'static str, pub &'static (u8, u8));
    #[derive(Reflect)]
    #[reflect(implements(Shape))]
    pub struct Dot;
    impl Shape for Circle {}
    impl Shape for Dot {}
    let old = || [Box::new(Circle(1.0, "a", &(1, 1))) as Box<dyn Shape>, Box::new(Dot)];
    there_and_back(old, &[Box::new(Circle(2.0, "b", &(1, 2))), Box::new(Circle(3.0, "", &(0, 0)))]);
    assert!(Patch::between(&f64::NAN, &f64::NAN).unwrap().is_empty());
    let mut number = f64::NAN;
    Patch::between(&f64::NAN, &1.0).unwrap().apply(value_of_mut(&mut number)).unwrap();
    assert_eq!(number, 1.0);
}

#[test]
fn any_depth_is_patched_on_a_small_stack() {
    #[derive(Reflect)]
    struct Chain(pub Link);
    on_small_stack(|| {
        there_and_back(|| Chain(Link::chain(many() / 10)), &Chain(Link::chain(many() / 10 + 1)))
    });
}

#[test]
fn each_value_is_dropped_once() {
    let list = |len| (0..len).map(|n| (n, Counted::default())).collect::<Vec<_>>();
    there_and_back(|| list(2), &list(5));
    assert_eq!(Life::alive(), 0);
}

#[test]
fn a_patch_prints_as_a_diff_does_and_hides_what_that_hides() {
    let (old, new) = (server(1), server(2));
    assert_eq!(
        changes(&Patch::between(&old, &new).unwrap()).to_string(),
        diff(&old, &new).to_string()
    );

    #[derive(Reflect)]
    struct Masked(pub String);
    impl std::fmt::Debug for Masked {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("***")
        }
    }
    #[derive(Reflect, Debug)]
    struct Login(pub u8, pub Masked);
    #[derive(Reflect)]
    struct State(pub Login, #[reflect(redact)] pub BTreeMap<&'static str, u8>);
    let [old, new] = [(1, "hunter1"), (2, "hunter2")]
        .map(|(n, text)| State(Login(n, Masked(text.into())), [(text, n)].into()));
    let patch = Patch::between(&old, &new).unwrap();
    assert_eq!(
        changes(&patch).to_string(),
        "0.0: differs, and is hidden\n0.1.0: differs, and is hidden\n1: differs, and is hidden"
    );
    assert!(!format!("{patch} {patch:?}").contains("hunter"));
    for value in [&old, &new] {
        assert_eq!(changes(&patch).beside(value).to_string(), diff(&old, &new).to_string());
    }
}

#[test]
fn a_lock_with_two_ways_to_it_keeps_its_owners() {
    let (worker, loaded) = (Arc::new(RwLock::new(10)), || Arc::new(RwLock::new(99)));
    let mut live = (worker.clone(), worker.clone());
    let patch = Patch::between(&live, &(loaded(), loaded())).unwrap();
    patch.apply(value_of_mut(&mut live)).unwrap();
    assert!(Arc::ptr_eq(&live.0, &live.1) && *worker.read().unwrap() == 99);
    patch.inverse().apply(value_of_mut(&mut live)).unwrap();
    assert!(Arc::ptr_eq(&live.1, &worker) && *worker.read().unwrap() == 10);
}

#[test]
fn a_goal_that_shares_cells_with_the_target_is_left_alone() {
    let cells = |numbers: [u8; 3]| Vec::from(numbers.map(|n| Rc::new(RefCell::new(n))));
    let mut live = cells([1, 2, 3]);
    let goal: Vec<_> = live.iter().rev().cloned().collect();
    Patch::between(&live, &goal).unwrap().apply(value_of_mut(&mut live)).unwrap();
    assert_eq!([live, goal], [cells([3, 2, 1]), cells([3, 2, 1])]);
}

#[test]
fn packed_formatted_and_any_fields_are_patched() {
    #[derive(Reflect)]
    #[repr(C, packed)]
    struct Packed(pub u8, pub Option<u32>);
    there_and_back(|| Packed(0, Some(1)), &Packed(0, Some(2)));
    there_and_back(|| Box::new(1u8) as Box<dyn reflect_core::Any>, &(Box::new(2u8) as _));

    #[derive(Reflect)]
    struct Token(#[reflect(format = "{:.2}")] pub String);
    let patch = Patch::between(&Token("abOLD".into()), &Token("abNEW".into())).unwrap();
    assert_eq!(changes(&patch).to_string(), "0: differs, and is hidden");
}
