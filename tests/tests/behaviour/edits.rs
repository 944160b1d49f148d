//! What every edit promises about locks, sharing and order, setting by path, and `SendPatch`.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::hash::{Hash, Hasher};
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::{Rc, Weak};
use std::str::FromStr;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock};

use indexmap::IndexMap;
use reflect_core::{Any, Error, ErrorKind, Owned, Patch, Reflect, SendPatch, value_of_mut};
use reflect_tests::random::Rng;
use reflect_tests::{many, message, on_small_stack, refusal};

fn set<T: Reflect + 'static>(target: &mut T, path: &str, text: &str) -> Result<(), Error> {
    value_of_mut(target).parse_at(path, text)
}

fn replace<T: Reflect + 'static>(target: &mut T, new: T) -> Result<(), Error> {
    value_of_mut(target).build_at("", |_| Ok(Owned::new(new)))
}

fn patch<T: Reflect + 'static>(target: &mut T, old: &T, new: &T) -> Result<(), Error> {
    Patch::between(old, new).unwrap().apply(value_of_mut(target))
}

fn lock<T>(content: T) -> Arc<Mutex<T>> {
    Arc::new(Mutex::new(content))
}

mod locks {
    use super::*;

    #[test]
    fn a_held_lock_would_block_whoever_holds_it() {
        let make = |n: u8| (n, Arc::new(RwLock::new((n, n))));
        let mut live = make(1);
        let other = live.1.clone();
        let mut refuses = || {
            assert_eq!(refusal(set(&mut live, "1.0", "2")), ErrorKind::WouldBlock);
            assert_eq!(refusal(replace(&mut live, make(2))), ErrorKind::WouldBlock);
            assert_eq!(refusal(patch(&mut live, &make(1), &make(2))), ErrorKind::WouldBlock);
        };
        drop((other.read().unwrap(), refuses()));
        drop((other.write().unwrap(), refuses()));
        let _held = other.read().unwrap();
        std::thread::scope(|scope| _ = scope.spawn(refuses));
        assert_eq!((live.0, *other.read().unwrap()), (1, (1, 1)));
    }

    #[test]
    fn a_held_lock_in_a_value_that_is_removed_would_block() {
        let worker = lock(1u8);
        let _held = worker.lock().unwrap();
        let error = patch(&mut Some(worker.clone()), &Some(lock(1)), &None);
        assert_eq!(refusal(error), ErrorKind::WouldBlock);
        let error = patch(&mut vec![worker.clone()], &vec![lock(1)], &vec![]);
        assert_eq!(refusal(error), ErrorKind::WouldBlock);
    }

    #[test]
    fn each_lock_on_the_path_is_held_until_the_edit_ends() {
        let inner = lock(0u8);
        let outer = lock(inner.clone());
        let make = |_| {
            assert!(outer.try_lock().is_err() && inner.try_lock().is_err());
            Ok(Owned::new(1u8))
        };
        value_of_mut(&mut outer.clone()).build_at("", make).unwrap();
        assert_eq!(*inner.lock().unwrap(), 1);
    }

    #[test]
    fn a_panic_poisons_no_lock() {
        let live = lock(vec![1u8]);
        let edit =
            || value_of_mut(&mut live.clone()).build_at("[1]", |_| resume_unwind(Box::new(())));
        assert!(catch_unwind(AssertUnwindSafe(edit)).is_err());
        assert_eq!(*live.lock().unwrap(), [1]);
    }

    #[test]
    fn old_values_are_dropped_after_the_locks_are_released() {
        static LIVE: Mutex<Option<Probe>> = Mutex::new(Some(Probe));
        #[derive(Reflect)]
        struct Probe;
        impl Drop for Probe {
            fn drop(&mut self) {
                assert!(LIVE.try_lock().unwrap().is_none());
            }
        }
        set(&mut &LIVE, "", "").unwrap();
    }

    #[test]
    fn shared_atomics_and_cells_are_set_by_every_call() {
        let make = |n: u8| (Arc::new(AtomicU8::new(n)), Rc::new(Cell::new(n)));
        let mut live = make(0);
        let (atomic, cell) = live.clone();
        let seen = || [atomic.load(SeqCst), cell.get()];
        ["0", "1"].into_iter().for_each(|path| set(&mut live, path, "1").unwrap());
        assert_eq!(seen(), [1, 1]);
        (0..2).for_each(|at| value_of_mut(&mut live).field(at).unwrap().parse("2").unwrap());
        assert_eq!(seen(), [2, 2]);
        replace(&mut live, make(3)).unwrap();
        assert_eq!(seen(), [3, 3]);
        patch(&mut live, &make(3), &make(4)).unwrap();
        assert_eq!(seen(), [4, 4]);
    }

    #[test]
    fn a_path_that_meets_a_cell_twice_is_refused() {
        #[derive(Reflect)]
        struct Node(pub u8, pub Weak<RefCell<Node>>);
        let mut node = Rc::new_cyclic(|me| RefCell::new(Node(0, me.clone())));
        assert_eq!(refusal(set(&mut node, "1.0", "1")), ErrorKind::Cycle);
    }

    #[test]
    fn a_weak_pointer_to_itself_is_refused() {
        let mut ring: Rc<Weak<dyn Any>> =
            Rc::new_cyclic(|me: &Weak<Weak<dyn Any>>| me.clone() as _);
        assert_eq!(refusal(set(&mut ring, "", "1")), ErrorKind::Cycle);
    }

    #[test]
    fn a_cell_outlives_its_guard_when_its_last_owner_goes_during_the_edit() {
        let owner = lock(vec![1u8]);
        let mut live = Arc::downgrade(&owner);
        let make = |_| Ok((drop(owner), Owned::new(2u8)).1);
        value_of_mut(&mut live).build_at("[1]", make).unwrap();
        assert!(live.upgrade().is_none());
    }

    #[test]
    fn a_lock_is_reached_through_a_cell_that_is_only_read() {
        let mut live = Rc::new(OnceCell::from((1u8, RefCell::new(1u8))));
        let other = live.clone();
        set(&mut live, "1", "2").unwrap();
        assert_eq!(refusal(set(&mut live, "0", "2")), ErrorKind::NotSettable);
        assert_eq!(other.get(), Some(&(1, RefCell::new(2))));
    }
}

mod sharing {
    use super::*;

    #[test]
    fn a_pointer_that_is_moved_or_restored_keeps_its_target() {
        let workers = [0u8, 1, 2].map(lock);
        let list =
            |order: &[usize]| order.iter().map(|&at| workers[at].clone()).collect::<Vec<_>>();
        let addresses = |list: &[Arc<_>]| list.iter().map(Arc::as_ptr).collect::<Vec<_>>();
        for order in [&[2, 0, 1][..], &[2, 1, 0], &[1], &[]] {
            let (mut live, goal) = (list(&[0, 1, 2]), list(order));
            let patch = Patch::between(&live, &goal).unwrap();
            patch.apply(value_of_mut(&mut live)).unwrap();
            assert_eq!(addresses(&live), addresses(&goal), "{order:?}");
            patch.inverse().apply(value_of_mut(&mut live)).unwrap();
            assert_eq!(addresses(&live), addresses(&workers), "{order:?}");
            assert_eq!(workers.each_ref().map(|it| *it.lock().unwrap()), [0, 1, 2]);
        }
    }

    #[test]
    fn a_pointer_that_moves_to_a_new_part_keeps_its_content() {
        let (first, second) = (lock(1u8), lock(2u8));
        let (old, new) = ((first.clone(), None), (second.clone(), Some(first.clone())));
        let addresses =
            |it: &(Arc<_>, Option<Arc<_>>)| (Arc::as_ptr(&it.0), it.1.as_ref().map(Arc::as_ptr));
        for (from, to) in [(&old, &new), (&new, &old)] {
            let mut live = from.clone();
            patch(&mut live, from, to).unwrap();
            assert_eq!(addresses(&live), addresses(to));
        }
        replace(&mut old.clone(), (lock(3), Some(first.clone()))).unwrap();
        assert_eq!([*first.lock().unwrap(), *second.lock().unwrap()], [1, 2]);
    }

    #[test]
    fn a_cell_is_shared_if_the_data_that_points_to_it_is() {
        let mut live = Rc::new((1u8, lock(1u8)));
        let other = live.clone();
        replace(&mut live, Rc::new((2, lock(2)))).unwrap();
        assert_eq!((live.0, other.0, *other.1.lock().unwrap()), (2, 1, 2));
        assert!(Arc::ptr_eq(&live.1, &other.1));
    }

    #[test]
    fn one_cell_cannot_take_two_values() {
        let worker = lock(1u8);
        let mut live = [worker.clone(), worker.clone()];
        assert_eq!(refusal(replace(&mut live, [2, 3].map(lock))), ErrorKind::Conflict);
        assert_eq!(*worker.lock().unwrap(), 1);
        replace(&mut live, [2, 2].map(lock)).unwrap();
        assert_eq!(*worker.lock().unwrap(), 2);
    }

    #[test]
    fn a_new_value_writes_through_the_cells_of_the_old() {
        let make = |n: u8| (n, Some(lock((n, lock(n)))), BTreeMap::from([(0u8, lock(n))]));
        let mut live = make(1);
        let (outer, entry) = (live.1.clone().unwrap(), live.2[&0].clone());
        let inner = outer.lock().unwrap().1.clone();
        replace(&mut live, make(2)).unwrap();
        let seen = [outer.lock().unwrap().0, *inner.lock().unwrap(), *entry.lock().unwrap()];
        assert_eq!((live.0, seen), (2, [2; 3]));
        assert!(Arc::ptr_eq(&outer, &live.1.unwrap()) && Arc::ptr_eq(&entry, &live.2[&0]));
        assert!(Arc::ptr_eq(&inner, &outer.lock().unwrap().1));
    }

    #[test]
    fn a_cell_inside_an_option_is_written_through() {
        #[derive(Reflect, Clone)]
        struct Port(u16);
        impl FromStr for Port {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Port, Self::Err> {
                text.parse().map(Port)
            }
        }
        let worker = lock(Port(1));
        set(&mut Some(worker.clone()), "", "2").unwrap();
        assert_eq!(worker.lock().unwrap().0, 2);
    }

    #[test]
    fn an_edit_reaches_its_goal_however_the_two_share_their_locks() {
        for seed in 0..many() as u64 / 1000 {
            let rng = &mut Rng::with_seed(seed);
            let pool = [(); 4].map(|()| lock(rng.u8(..3)));
            let mut make = || {
                let (len, is_some) = (rng.u8(..3), rng.bool());
                let mut any =
                    || if rng.bool() { pool[rng.usize(..4)].clone() } else { lock(rng.u8(..3)) };
                let list = Vec::from_iter((0..len).map(|_| any()));
                (any(), is_some.then(&mut any), Rc::new((len, any())), Rc::new(RefCell::new(list)))
            };
            let (mut live, goal) = (make(), make());
            let _other_owner = rng.bool().then(|| live.clone());
            let (old, new) = (format!("{live:?}"), format!("{goal:?}"));

            let patch = Patch::between(&live, &goal).unwrap();
            patch.apply(value_of_mut(&mut live)).unwrap();
            assert_eq!(format!("{live:?}"), new, "seed {seed}");
            patch.inverse().apply(value_of_mut(&mut live)).unwrap();
            assert_eq!(format!("{live:?}"), old, "seed {seed}");

            let expected = if replace(&mut live, goal).is_ok() { new } else { old };
            assert_eq!(format!("{live:?}"), expected, "seed {seed}");
        }
    }

    #[test]
    fn plain_data_is_changed_in_a_copy() {
        let mut live = Rc::new((vec![1u8], lock(1u8)));
        let other = live.clone();
        assert!(set(&mut live, "0[1]", "x").is_err() && Rc::ptr_eq(&live, &other));
        set(&mut live, "0[1]", "2").unwrap();
        assert_eq!((&live.0[..], &other.0[..]), (&[1, 2][..], &[1][..]));
        assert!(Arc::ptr_eq(&live.1, &other.1));
    }

    #[test]
    fn a_shared_leaf_that_might_hold_a_cell_is_never_replaced() {
        #[derive(Debug, Clone, PartialEq)]
        pub struct Foreign(Cell<u8>);
        #[derive(Reflect)]
        struct Holder(pub Rc<Foreign>);
        let make = |n: u8| Holder(Rc::new(Foreign(n.into())));
        let mut live = make(1);
        let other = live.0.clone();
        assert_eq!(refusal(replace(&mut live, make(2))), ErrorKind::NotSettable);
        assert_eq!(refusal(patch(&mut live, &make(1), &make(2))), ErrorKind::NotSettable);
        assert!(Rc::ptr_eq(&other, &live.0));
        let mut outer = Rc::new(make(1));
        let _owner = outer.clone();
        assert_eq!(refusal(replace(&mut outer, make(2).into())), ErrorKind::NotSettable);
        let refused = patch(&mut outer, &make(1).into(), &make(2).into());
        assert_eq!(refusal(refused), ErrorKind::NotSettable);

        drop(other);
        replace(&mut live, make(2)).unwrap();
        assert_eq!(live.0.0.get(), 2);
    }
}

mod order {
    use super::*;

    #[test]
    fn an_ordered_map_keeps_its_order_through_an_edit_and_its_undo() {
        let map = |keys: &str| keys.chars().map(|key| (key, 0u8)).collect::<IndexMap<_, _>>();
        for goal in ["bd", "xaycez", "e", "abcdex", ""] {
            let mut live = map("abcde");
            let patch = Patch::between(&live, &map(goal)).unwrap();
            patch.apply(value_of_mut(&mut live)).unwrap();
            assert_eq!(String::from_iter(live.keys()), goal);
            patch.inverse().apply(value_of_mut(&mut live)).unwrap();
            assert_eq!(String::from_iter(live.keys()), "abcde");
        }
    }

    #[test]
    fn removing_many_entries_is_linear() {
        thread_local!(static HASHES: Cell<usize> = const { Cell::new(0) });
        #[derive(Reflect, Clone, PartialEq, Eq)]
        struct Key(pub usize);
        impl Hash for Key {
            fn hash<H: Hasher>(&self, state: &mut H) {
                HASHES.set(HASHES.get() + 1);
                self.0.hash(state);
            }
        }
        // Shifting the entries once for each removal would take minutes.
        let len = many() / 10;
        let map = |step| (0..len).step_by(step).map(|n| (Key(n), ())).collect::<IndexMap<_, _>>();
        let (mut live, goal) = (map(1), map(2));
        let patch = Patch::between(&live, &goal).unwrap();
        HASHES.set(0);
        patch.apply(value_of_mut(&mut live)).unwrap();
        assert!(HASHES.get() <= 2 * len && live.keys().eq(goal.keys()));
    }
}

mod by_path {
    use super::*;

    #[derive(Reflect, Debug, PartialEq)]
    pub struct Metrics {
        pub addr: SocketAddr,
        pub every: u8,
    }

    #[derive(Reflect, Debug, Default, PartialEq)]
    pub enum Store {
        #[default]
        Memory,
        Disk {
            path: String,
            size: u8,
        },
        Remote(Metrics),
    }

    #[derive(Reflect, Debug, PartialEq, Eq, Hash)]
    pub struct UserId(pub u32);

    #[derive(Reflect, Debug, Default, PartialEq)]
    pub struct Tls {
        pub cert: String,
    }

    #[derive(Reflect, reflect_fmt::Debug, Default, PartialEq)]
    pub struct Config {
        #[reflect(embed)]
        pub tls: Option<Box<Tls>>,
        pub metrics: Option<Metrics>,
        pub ports: Vec<u16>,
        pub store: Store,
        pub limits: BTreeMap<String, u8>,
        pub quotas: HashMap<UserId, u8>,
        #[reflect(redact)]
        pub secret: Option<SocketAddr>,
    }

    fn after(settings: &[(&str, &str)]) -> Config {
        let mut config = Config::default();
        settings.iter().for_each(|(path, text)| set(&mut config, path, text).unwrap());
        config
    }

    fn error(path: &str, text: &str) -> Error {
        let mut config = Config::default();
        let error = set(&mut config, path, text).unwrap_err();
        assert_eq!(config, Config::default());
        error
    }

    fn metrics() -> Metrics {
        Metrics { addr: ([10, 0, 0, 1], 80).into(), every: 0 }
    }

    #[test]
    fn an_embedded_none_is_made() {
        assert_eq!(after(&[("cert", "a.pem")]).tls.unwrap().cert, "a.pem");
    }

    #[test]
    fn a_missing_struct_needs_no_zero_for_the_field_that_is_set() {
        assert_eq!(after(&[("metrics.addr", "10.0.0.1:80")]).metrics, Some(metrics()));
        assert_eq!(error("metrics.every", "1").kind(), ErrorKind::NoZero);
    }

    #[test]
    fn the_index_at_the_length_appends() {
        assert_eq!(after(&[("ports[0]", "1"), ("ports[1]", "2"), ("ports[0]", "3")]).ports, [3, 2]);
        assert_eq!(error("ports[1]", "1").kind(), ErrorKind::NotFound);
    }

    #[test]
    fn the_name_of_a_variant_switches_to_it() {
        let disk = |path: &str, size| Store::Disk { path: path.into(), size };
        assert_eq!(
            after(&[("store.Disk.size", "1"), ("store.Disk.path", "a")]).store,
            disk("a", 1)
        );
        assert_eq!(
            after(&[("store", "disk"), ("store.size", "1"), ("store", "Disk")]).store,
            disk("", 1)
        );
        assert_eq!(after(&[("store.Remote.addr", "10.0.0.1:80")]).store, Store::Remote(metrics()));
        assert_eq!(error("store.Disk.size", "x").kind(), ErrorKind::Syntax);
    }

    #[test]
    fn a_map_is_parsed_from_its_entries() {
        let expected = BTreeMap::from([("a".into(), 1), ("b".into(), 2)]);
        assert_eq!(after(&[("limits", "a=1,b=2")]).limits, expected);
        assert_eq!(after(&[("limits.c", "1"), ("limits", "")]).limits, BTreeMap::new());
        for text in ["a", "a=1,a=2", "a=x"] {
            assert_eq!(error("limits", text).kind(), ErrorKind::Syntax);
        }
    }

    #[test]
    fn a_newtype_key_is_found_by_its_content() {
        assert_eq!(
            after(&[("quotas[7]", "1"), ("quotas[7]", "2")]).quotas,
            [(UserId(7), 2)].into()
        );
    }

    #[test]
    fn the_reason_from_from_str_is_kept_unless_the_target_is_secret() {
        let reason = "hunter2".parse::<SocketAddr>().unwrap_err().to_string();
        assert!(error("metrics.addr", "hunter2").to_string().contains(&reason));
        let hidden = error("secret", "hunter2").to_string();
        assert!(!hidden.contains(&reason) && !hidden.contains("hunter2"), "{hidden}");
    }

    #[test]
    fn a_missing_part_that_may_borrow_is_made_whole_or_not_at_all() {
        let mut lists: Option<(Cow<'_, str>, Vec<u8>)> = None;
        let mut set = |text| reflect_core::value_of_borrowed_mut(&mut lists).parse_at("1[0]", text);
        assert_eq!(refusal(set("x")), ErrorKind::Syntax);
        set("1").unwrap();
        assert_eq!(lists, Some(("".into(), vec![1])));
    }

    #[test]
    fn a_long_path_does_not_overflow_the_stack() {
        #[derive(Reflect, Default)]
        struct Tree {
            pub value: u8,
            pub list: Vec<Tree>,
            pub map: BTreeMap<u8, Tree>,
            pub next: Option<Box<Tree>>,
        }
        #[derive(Reflect)]
        enum NoZero {
            Leaf(u8),
            Node { next: Box<NoZero> },
        }
        on_small_stack(|| {
            let deep =
                |steps| set(&mut NoZero::Leaf(0), &("Node.next.".repeat(steps) + "Leaf"), "1");
            deep(31).unwrap();
            assert_eq!(refusal(deep(32)), ErrorKind::TooDeep);
            for step in ["list[0].", "map[0].", "next."] {
                let deep = |steps| set(&mut Tree::default(), &(step.repeat(steps) + "value"), "1");
                deep(21).unwrap();
                assert_eq!(refusal(deep(1000)), ErrorKind::TooDeep);
            }
        });
    }
}

mod across_threads {
    use super::*;

    #[test]
    fn an_undo_stack_is_shared_between_threads() {
        let make = |n: u8| (BTreeMap::from([(n, n.to_string())]), lock(n));
        let (live, undo_stack) = (Mutex::new(make(0)), Mutex::new(Vec::new()));
        let worker = live.lock().unwrap().1.clone();
        let edit = |n| {
            let live = &mut *live.lock().unwrap();
            let patch = SendPatch::between(live, &make(n)).unwrap();
            patch.apply(value_of_mut(live)).unwrap();
            undo_stack.lock().unwrap().push(patch);
        };
        std::thread::scope(|scope| (1..5).for_each(|n| _ = scope.spawn(move || edit(n))));
        assert_ne!(*worker.lock().unwrap(), 0);
        let mut live = live.into_inner().unwrap();
        for patch in undo_stack.into_inner().unwrap().iter().rev() {
            patch.undo(value_of_mut(&mut live)).unwrap();
        }
        assert_eq!((live.0, *worker.lock().unwrap()), (make(0).0, 0));
    }

    #[test]
    fn a_change_behind_a_reference_is_refused() {
        static LOCKS: [Mutex<u8>; 2] = [Mutex::new(0), Mutex::new(1)];
        assert!(message(SendPatch::between(&&LOCKS[0], &&LOCKS[1])).contains("behind a reference"));
        assert_eq!(SendPatch::between(&"a", &"b").unwrap().to_string(), r#""a" -> "b""#);
    }
}
