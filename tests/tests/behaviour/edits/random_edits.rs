//! Random edits have the same effect by reflection as in plain Rust, even if some fail or panic and
//! another thread writes under the same locks.

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use reflect_core::{Error, ErrorKind, Owned, Patch, Reflect, value_of_mut};
use reflect_tests::random::Rng;
use reflect_tests::{Life, many};

thread_local!(
    /// How many calls of the types' own code succeed before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
);

/// What panicked.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Trap {
    Drop,
    Other,
}

fn spring(trap: Trap) {
    if FUSE.replace(FUSE.get().and_then(|calls| calls.checked_sub(1))) == Some(0) {
        resume_unwind(Box::new(trap));
    }
}

#[derive(Reflect, Debug, Clone, PartialEq, Eq)]
pub struct Key(pub u32);

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        spring(Trap::Other);
        self.0.hash(state);
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Key) -> Ordering {
        spring(Trap::Other);
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Key) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A counted leaf.
#[derive(Debug, Default, PartialEq)]
pub struct Fragile(Life);

impl Clone for Fragile {
    fn clone(&self) -> Fragile {
        spring(Trap::Other);
        Fragile::default()
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        spring(Trap::Drop);
    }
}

#[derive(Reflect, Debug, Default, Clone, PartialEq)]
pub struct Item {
    pub number: u8,
    pub fragile: Fragile,
}

fn item(number: u8) -> Item {
    Item { number, fragile: Fragile::default() }
}

#[derive(Reflect, Debug, Default, Clone, PartialEq)]
pub enum Mode {
    #[default]
    Off,
    On {
        level: u8,
        item: Item,
    },
}

#[derive(Reflect, Debug, Default, Clone, PartialEq)]
pub struct Data {
    pub optional: Option<Box<Item>>,
    pub mode: Mode,
    pub list: Vec<Item>,
    pub queues: Vec<VecDeque<u8>>,
    pub ordered: IndexMap<Key, Item>,
    pub set: IndexSet<Key>,
    pub sorted: BTreeMap<Key, Item>,
    pub hashed: HashMap<Key, u8>,
}

impl Data {
    /// Unlike `==`, this compares the order of insertion too.
    fn is(&self, other: &Data) -> bool {
        self == other
            && self.ordered.keys().eq(other.ordered.keys())
            && self.set.iter().eq(&other.set)
    }

    /// Any change but a reordering of keys, which a patch does not record.
    fn change(&mut self, rng: &mut Rng) {
        let (n, fresh, key) = (rng.u8(..4), Key(rng.u32(100..)), Key(rng.u32(..6)));
        let (kind, mut up_to) = (rng.u8(..13), |len: usize| rng.usize(..=len));
        match kind {
            0 => self.optional = (n > 0).then(|| Box::new(item(n))),
            1 => self.mode = if n > 0 { Mode::On { level: n, item: item(0) } } else { Mode::Off },
            2 => self.list.insert(up_to(self.list.len()), item(n)),
            3 => self.list.retain(|_| up_to(3) > 0),
            4 => self.queues.insert(up_to(self.queues.len()), [n, 0, 1].into()),
            5 => self.queues.iter_mut().for_each(|queue| queue.push_front(n)),
            6 => self.queues.retain_mut(|queue| queue.pop_back().is_some() && up_to(3) > 0),
            7 => _ = self.ordered.shift_insert(up_to(self.ordered.len()), fresh, item(n)),
            8 => self.ordered.retain(|_, _| up_to(3) > 0),
            9 => _ = self.set.shift_insert(up_to(self.set.len()), fresh),
            10 => self.set.retain(|_| up_to(3) > 0),
            11 => _ = (self.sorted.insert(key.clone(), item(n)), self.hashed.insert(key, n)),
            _ => _ = (self.sorted.remove(&key), self.hashed.remove(&key)),
        }
    }

    /// Sets a number to `n`, making what is missing, and returns the path to it.
    fn set(&mut self, rng: &mut Rng, n: u8) -> String {
        let (key, index) = (rng.u32(..6), rng.usize(..=self.list.len()));
        let (number, path) = match rng.u8(..6) {
            0 => (&mut self.optional.get_or_insert_default().number, "optional.number".into()),
            1 => {
                if self.mode == Mode::Off {
                    self.mode = Mode::On { level: 0, item: item(0) };
                }
                let Mode::On { level, .. } = &mut self.mode else { unreachable!() };
                (level, "mode.On.level".into())
            }
            2 => {
                self.list.resize_with(self.list.len().max(index + 1), Item::default);
                (&mut self.list[index].number, format!("list[{index}].number"))
            }
            3 => {
                let item = self.ordered.entry(Key(key)).or_default();
                (&mut item.number, format!("ordered[{key}].number"))
            }
            4 => {
                let item = self.sorted.entry(Key(key)).or_default();
                (&mut item.number, format!("sorted[{key}].number"))
            }
            _ => (self.hashed.entry(Key(key)).or_default(), format!("hashed[{key}]")),
        };
        *number = n;
        path
    }
}

#[derive(Reflect)]
pub struct Locked {
    pub data: Data,
    /// Each patch gives both locks the same new version.
    pub version: u32,
    /// Only the other thread writes this.
    pub ticks: u64,
}

#[derive(Reflect)]
pub struct Live {
    pub own: Data,
    pub shared: Arc<Data>,
    pub first: Arc<Mutex<Locked>>,
    pub second: Arc<RwLock<Locked>>,
    /// A patch that adds a key that this has already fails after its other changes were made.
    pub taken: BTreeMap<u8, u8>,
}

const PARTS: [&str; 4] = ["own", "shared", "first.data", "second.data"];

#[derive(Clone, Default, Debug)]
struct Twin {
    parts: [Data; 4],
    version: u32,
}

impl Twin {
    fn to_live(&self, taken: &[(u8, u8)]) -> Live {
        let [own, shared, first, second] = self.parts.clone();
        let locked = |data| Locked { data, version: self.version, ticks: 0 };
        let (first, second) = (Arc::new(locked(first).into()), Arc::new(locked(second).into()));
        Live {
            own,
            shared: Arc::new(shared),
            first,
            second,
            taken: taken.iter().copied().collect(),
        }
    }

    fn is(&self, live: &Live) -> bool {
        let (first, second) = (live.first.lock().unwrap(), live.second.read().unwrap());
        let parts = [&live.own, &*live.shared, &first.data, &second.data];
        first.version == self.version && self.parts.iter().zip(parts).all(|(a, b)| a.is(b))
    }
}

type Edit = Box<dyn Fn(&mut Live) -> Result<(), Error>>;

/// Changes `goal` in plain Rust, and returns the same edit by reflection.
fn random_edit(rng: &mut Rng, goal: &mut Twin, must_fail: bool) -> Edit {
    let kind = rng.u8(..4);
    if kind < 2 {
        let old = goal.to_live(&[]);
        goal.version += 1;
        (0..rng.u8(1..24)).for_each(|_| goal.parts[rng.usize(..4)].change(rng));
        let new = goal.to_live(if must_fail { &[(0, 0)] } else { &[] });
        let patch = match kind {
            0 => Patch::between(&old, &new).unwrap(),
            _ => Patch::between(&new, &old).unwrap().inverse(),
        };
        return Box::new(move |live| patch.apply(value_of_mut(live)));
    }
    let (part, n) = (rng.usize(..4), rng.u8(..));
    let path = format!("{}.{}", PARTS[part], goal.parts[part].set(rng, n));
    let text = if must_fail { "256".into() } else { n.to_string() };
    let built = move || if must_fail { Owned::new(item(n)) } else { Owned::new(n) };
    match kind {
        2 => Box::new(move |live| value_of_mut(live).parse_at(&path, &text)),
        _ => Box::new(move |live| value_of_mut(live).build_at(&path, |_| Ok(built()))),
    }
}

/// Returns how many edits landed, failed and panicked.
fn run(seed: u64, live: &mut Live) -> [usize; 3] {
    let (rng, mut twin, mut counts) = (&mut Rng::with_seed(seed), Twin::default(), [0; 3]);
    for round in 0..100 {
        let (mut goal, must_fail) = (twin.clone(), rng.u8(..4) == 0);
        let edit = random_edit(rng, &mut goal, must_fail);
        let other_owner = rng.bool().then(|| Arc::clone(&live.shared));
        let fuse = rng.bool().then(|| rng.u32(..200) >> rng.u8(..6));
        let outcome = loop {
            FUSE.set(fuse);
            let outcome = catch_unwind(AssertUnwindSafe(|| edit(live)));
            FUSE.set(None);
            match outcome {
                Ok(Err(error)) if error.kind() == ErrorKind::WouldBlock => std::thread::yield_now(),
                _ => break outcome.map_err(|panic| *panic.downcast::<Trap>().unwrap()),
            }
        };
        let context = format!("seed {seed}, round {round}: {outcome:?}");
        assert!(other_owner.as_ref().is_none_or(|old| old.is(&twin.parts[1])), "{context}");
        let has_landed = match outcome {
            Ok(result) => {
                assert_eq!(result.is_err(), must_fail, "{context}");
                result.is_ok()
            }
            // Old values are dropped after the edit has landed.
            Err(trap) => trap == Trap::Drop && !must_fail && goal.is(live),
        };
        counts[outcome.map_or(2, |result| usize::from(result.is_err()))] += 1;
        if has_landed {
            twin = goal;
        } else {
            assert!(
                other_owner.is_none_or(|old| Arc::ptr_eq(&old, &live.shared)) || outcome.is_err()
            );
        }
        assert!(twin.is(live) && live.taken.len() == 1, "{context}");
    }
    counts
}

#[test]
fn edits_agree_with_plain_rust_beside_another_writer() {
    let mut counts = [0; 3];
    for seed in 0..(many() as u64 / 50_000).max(1) {
        let mut live = Twin::default().to_live(&[(0, 0)]);
        let (first, second) = (Arc::clone(&live.first), Arc::clone(&live.second));
        let stop = AtomicBool::new(false);
        let write = || {
            let mut ticks = 0;
            while !stop.load(SeqCst) {
                std::thread::sleep(Duration::from_micros(50));
                let (mut first, mut second) = (first.lock().unwrap(), second.write().unwrap());
                assert_eq!(first.version, second.version, "half of a patch can be seen");
                (first.ticks, second.ticks, ticks) = (first.ticks + 1, second.ticks + 1, ticks + 1);
            }
            ticks
        };
        let ticks = std::thread::scope(|scope| {
            let writer = scope.spawn(write);
            let outcome = catch_unwind(AssertUnwindSafe(|| run(seed, &mut live)));
            stop.store(true, SeqCst);
            let more = outcome.unwrap_or_else(|panic| resume_unwind(panic));
            counts = [0, 1, 2].map(|at| counts[at] + more[at]);
            writer.join().unwrap()
        });
        assert!(Arc::ptr_eq(&first, &live.first) && Arc::ptr_eq(&second, &live.second));
        assert_eq!([first.lock().unwrap().ticks, second.read().unwrap().ticks], [ticks; 2]);
    }
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
    assert_eq!(Life::alive(), 0);
}
