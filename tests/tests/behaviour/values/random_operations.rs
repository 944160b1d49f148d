//! Random operations have the same effect by reflection as in plain Rust, and drop each value
//! exactly once, even if `Drop`, `Default`, `Hash` or `Debug` panics.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use reflect_core::{Error, Owned, Reflect, ValueMut, deep_equal, value_of};
use reflect_tests::Life;
use reflect_tests::random::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Trap {
    Drop,
    Default,
    Hash,
    Debug,
}

thread_local!(static ARMED: Cell<Option<Trap>> = const { Cell::new(None) });

fn spring(trap: Trap) {
    if ARMED.get() == Some(trap) {
        ARMED.set(None);
        resume_unwind(Box::new(()));
    }
}

#[derive(Reflect, Clone, PartialEq)]
struct Item(pub u8, pub Life);

fn item(number: u8) -> Item {
    Item(number, Life::default())
}

impl Eq for Item {}

impl Drop for Item {
    fn drop(&mut self) {
        spring(Trap::Drop);
    }
}

impl Default for Item {
    fn default() -> Item {
        spring(Trap::Default);
        item(0)
    }
}

impl Hash for Item {
    fn hash<H: Hasher>(&self, state: &mut H) {
        spring(Trap::Hash);
        self.0.hash(state);
    }
}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        spring(Trap::Debug);
        self.0.fmt(f)
    }
}

#[derive(Reflect, Debug, Clone, PartialEq)]
enum Choice {
    Nothing,
    One(Item),
    Two { boxed: Box<Item>, pair: (u8, Item) },
}

#[derive(Reflect, Debug, Clone, PartialEq)]
struct World {
    pub list: Vec<Item>,
    pub queue: VecDeque<Item>,
    pub map: HashMap<Item, Item>,
    pub array: [Item; 3],
    pub choice: Choice,
    pub maybe: Option<Rc<RefCell<Item>>>,
}

type ByReflection = fn(ValueMut<'_>, u8) -> Result<(), Error>;
/// Returns whether reflection must accept the operation.
type Directly = fn(&mut World, u8) -> bool;

/// For an operation that is never refused.
fn done<T>(_: T) -> bool {
    true
}

fn at(number: u8) -> usize {
    usize::from(number % 4)
}

macro_rules! list_operations {
    ($list:ident) => {
        [
            (stringify!($list), |mut v, n| v.push(item(n)), |w, n| done(w.$list.extend([item(n)]))),
            (
                stringify!($list),
                |mut v, n| v.insert(at(n), item(n)),
                |w, n| at(n) <= w.$list.len() && done(w.$list.insert(at(n), item(n))),
            ),
            (
                stringify!($list),
                |mut v, n| v.remove(at(n)).map(drop),
                |w, n| at(n) < w.$list.len() && done(w.$list.remove(at(n))),
            ),
            (
                stringify!($list),
                |mut v, n| v.swap(0, at(n)),
                |w, n| at(n) < w.$list.len() && done(w.$list.swap(0, at(n))),
            ),
            (
                stringify!($list),
                |mut v, n| v.set_len(at(n) * 2),
                |w, n| at(n) * 2 <= w.$list.len() && done(w.$list.truncate(at(n) * 2)),
            ),
            (
                stringify!($list),
                |mut v, n| {
                    let wanted = usize::from(n % 16);
                    v.set_cap(wanted)?;
                    v.cap().map(|capacity| assert_eq!(capacity, wanted))
                },
                |w, n| usize::from(n % 16) >= w.$list.len(),
            ),
            (
                stringify!($list),
                |v, n| v.index(at(n))?.set(item(n)),
                |w, n| w.$list.get_mut(at(n)).map(|i| *i = item(n)).is_some(),
            ),
        ]
    };
}

#[expect(clippy::unit_arg, reason = "`done` takes any operation")]
fn operations() -> Vec<(&'static str, ByReflection, Directly)> {
    let mut all: Vec<(&str, ByReflection, Directly)> = vec![
        (
            "map",
            |mut v, n| v.set_map_index(item(n % 4), item(n)),
            |w, n| done(w.map.insert(item(n % 4), item(n))),
        ),
        (
            "map",
            |mut v, n| v.remove_map_index(value_of(&item(n % 4))).map(drop),
            |w, n| done(w.map.remove(&item(n % 4))),
        ),
        ("array", |mut v, _| v.set_zero(), |w, _| done(w.array = Default::default())),
        (
            "array",
            |mut v, n| v.set_value(value_of(&[n, 1, 2].map(item))),
            |w, n| done(w.array = [n, 1, 2].map(item)),
        ),
        ("choice", |mut v, _| v.parse("Nothing"), |w, _| done(w.choice = Choice::Nothing)),
        (
            "choice",
            |mut v, n| v.set_owned(Owned::new(Choice::One(item(n)))),
            |w, n| done(w.choice = Choice::One(item(n))),
        ),
        (
            "choice",
            |mut v, _| v.set_variant("Two"),
            |w, _| {
                matches!(w.choice, Choice::Two { .. })
                    || done(
                        w.choice = Choice::Two { boxed: Box::default(), pair: Default::default() },
                    )
            },
        ),
        (
            "choice",
            |v, n| v.path("boxed.0")?.set(n),
            |w, n| match &mut w.choice {
                Choice::Two { boxed, .. } => done(boxed.0 = n),
                _ => false,
            },
        ),
        ("maybe", |mut v, _| v.set_zero(), |w, _| done(w.maybe = None)),
        ("maybe", |mut v, _| v.set_variant("Some"), |w, _| done(w.maybe.get_or_insert_default())),
        (
            "maybe",
            |v, n| v.with_path("0", |mut number| number.set(n))?,
            |w, n| w.maybe.as_ref().map(|i| i.borrow_mut().0 = n).is_some(),
        ),
        ("", |mut v, _| v.as_value().deep_copy().and_then(|copy| v.set_owned(copy)), |_, _| true),
        (
            "",
            |v, _| {
                assert!(reflect_fmt::pretty(&v).to_string().starts_with("World {"));
                assert!(reflect_fmt::sprintf!("%+v", v).starts_with("{list:["));
                Ok(())
            },
            |_, _| true,
        ),
    ];
    all.extend::<[(_, ByReflection, Directly); 7]>(list_operations!(list));
    all.extend::<[(_, ByReflection, Directly); 7]>(list_operations!(queue));
    all
}

/// Returns how many operations panicked.
fn run(seed: u64, traps: &[Trap]) -> usize {
    let (mut rng, operations, mut panics) = (Rng::with_seed(seed), operations(), 0);
    let empty = || World {
        list: vec![],
        queue: [].into(),
        map: [].into(),
        array: Default::default(),
        choice: Choice::Nothing,
        maybe: None,
    };
    let (mut reflected, mut direct) = (empty(), empty());
    for _ in 0..300 {
        let (&(path, by_reflection, directly), number) =
            (rng.choice(&operations).unwrap(), rng.u8(..));
        // `HashMap` itself leaks entries when a drop panics.
        ARMED.set(rng.choice(traps).copied().filter(|&trap| {
            rng.u8(..4) == 0 && (trap != Trap::Drop || !["map", ""].contains(&path))
        }));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            by_reflection(reflect_core::value_of_mut(&mut reflected).path(path)?, number)
        }));
        ARMED.set(None);
        // An operation that panics has happened wholly or not at all.
        panics += usize::from(outcome.is_err());
        match outcome {
            Ok(result) => {
                assert_eq!(result.is_ok(), directly(&mut direct, number), "seed {seed}: {result:?}")
            }
            // Only a trap panics with nothing to say.
            Err(panic) if !panic.is::<()>() => resume_unwind(panic),
            Err(_) => assert!(reflected == direct || directly(&mut direct, number)),
        }
        assert_eq!(reflected, direct, "seed {seed}, {path}");
        assert!(deep_equal(&reflected, &direct).unwrap());
    }
    panics
}

#[test]
fn reflection_does_what_direct_code_does_and_leaks_nothing() {
    for seed in 0..30 {
        assert_eq!((run(seed, &[]), Life::alive()), (0, 0), "seed {seed}");
    }
}

#[test]
fn a_panic_leaves_whole_values_and_leaks_nothing() {
    for trap in [Trap::Drop, Trap::Default, Trap::Hash, Trap::Debug] {
        let panics: usize = (0..15).map(|seed| run(seed, &[trap])).sum();
        assert_eq!((panics > 20, Life::alive()), (true, 0));
    }
}
