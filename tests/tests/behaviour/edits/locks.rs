//! Edits take, hold and release locks and cells correctly.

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
    let edit = || value_of_mut(&mut live.clone()).build_at("[1]", |_| resume_unwind(Box::new(())));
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
    let mut ring: Rc<Weak<dyn Any>> = Rc::new_cyclic(|me: &Weak<Weak<dyn Any>>| me.clone() as _);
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
