//! Edits preserve which `Rc` and `Arc` pointers share a target.

use super::*;

#[test]
fn a_pointer_that_is_moved_or_restored_keeps_its_target() {
    let workers = [0u8, 1, 2].map(lock);
    let list = |order: &[usize]| order.iter().map(|&at| workers[at].clone()).collect::<Vec<_>>();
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
