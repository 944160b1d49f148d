//! Edits preserve the order of a map, and remove many entries in linear time.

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
