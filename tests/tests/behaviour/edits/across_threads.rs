//! A `SendPatch` can be sent to another thread.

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
