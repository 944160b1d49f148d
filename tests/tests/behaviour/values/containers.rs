//! Lists, maps, sets, cells and enums can be read and changed through handles.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, DefaultHasher};
use std::rc::{Rc, Weak};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, RwLock};

use indexmap::IndexMap;
use reflect_core::ErrorKind::{
    InvalidRange, InvalidText, Nil, NoRoom, NotBuildable, NotFound, WouldBlock, WrongKind,
    WrongType,
};
use reflect_core::{Kind, Reflect, type_of, value_of, value_of_mut};
use reflect_tests::refusal;

#[test]
fn lists_are_edited_in_place() {
    fn check<L: Reflect + FromIterator<String> + IntoIterator<Item = String> + 'static>() {
        let mut strings: L = ["b", "d"].into_iter().map(String::from).collect();
        let mut list = value_of_mut(&mut strings);
        list.insert(0, "a".to_string()).unwrap();
        list.insert(2, "c".to_string()).unwrap();
        list.push("e".to_string()).unwrap();
        list.swap(0, 4).unwrap();
        assert_eq!(list.remove(1).unwrap().take::<String>().unwrap(), "b");
        list.set_cap(50).unwrap();
        assert!(list.cap().unwrap() >= 50);
        list.set_len(3).unwrap();
        assert_eq!(
            [
                refusal(list.set_len(4)),
                refusal(list.set_cap(2)),
                refusal(list.set_cap(usize::MAX)),
                refusal(list.grow(usize::MAX))
            ],
            [InvalidRange, InvalidRange, NoRoom, NoRoom]
        );
        assert_eq!(
            [
                refusal(list.insert(4, String::new())),
                refusal(list.remove(3)),
                refusal(list.swap(0, 3))
            ],
            [NotFound; 3]
        );
        assert_eq!(refusal(list.push("not a String")), WrongType);
        assert_eq!(strings.into_iter().collect::<String>(), "ecd");
    }
    check::<Vec<String>>();
    check::<VecDeque<String>>();
    assert_eq!(refusal(value_of_mut(&mut [1]).push(2)), WrongKind);
}

#[test]
fn slices_and_strings_are_indexed() {
    let (mut array, text) = ([1u8, 2, 3, 4], "héllo");
    value_of_mut(&mut array).slice(1, 3).unwrap().index(1).unwrap().set_uint(9).unwrap();
    let middle = value_of(&array).slice(1, 3).unwrap();
    assert_eq!(
        (middle.ty(), middle.bytes().unwrap(), middle.cap().unwrap()),
        (type_of::<[u8]>(), &[2, 9][..], 2)
    );
    assert_eq!(
        (value_of(&text).len().unwrap(), value_of(&text).index(1).unwrap().uint().unwrap()),
        (6, 0xc3)
    );
    assert_eq!(value_of(&text).slice(1, 3).unwrap().string().unwrap(), "é");
    assert_eq!(
        [(2, 3), (3, 1), (0, 7)].map(|(from, to)| refusal(value_of(&text).slice(from, to))),
        [InvalidText, InvalidRange, NotFound]
    );

    let mut boxed: (Box<[u8]>, Arc<str>, [u8; 2]) = Default::default();
    value_of_mut(&mut boxed).field(0).unwrap().set_bytes(b"abc").unwrap();
    value_of_mut(&mut boxed).field(1).unwrap().set_string("new").unwrap();
    assert_eq!(refusal(value_of_mut(&mut boxed).field(2).unwrap().set_bytes(b"abc")), WrongType);
    assert_eq!(boxed, (b"abc"[..].into(), "new".into(), [0, 0]));
}

#[test]
fn maps_take_any_hasher_and_any_text_as_key() {
    struct Seeded;
    impl BuildHasher for Seeded {
        type Hasher = DefaultHasher;
        fn build_hasher(&self) -> DefaultHasher {
            DefaultHasher::new()
        }
    }
    fn check<M: Reflect + 'static>(mut map: M) {
        let mut map = value_of_mut(&mut map);
        map.set_map_index("a".to_string(), 1).unwrap();
        map.set_map_index("b".to_string(), 2).unwrap();
        map.reborrow().map_index(value_of("a")).unwrap().set_int(10).unwrap();
        map.reborrow()
            .map_range()
            .unwrap()
            .for_each(|(_, value)| *value.interface_mut::<i32>().unwrap() += 1);
        assert_eq!(
            map.as_value()
                .map_keys()
                .unwrap()
                .map(|key| key.string().unwrap())
                .collect::<BTreeSet<_>>(),
            ["a", "b"].into()
        );
        assert_eq!(
            map.remove_map_index(value_of(&"a")).unwrap().unwrap().take::<i32>().unwrap(),
            11
        );
        assert!(map.remove_map_index(value_of("a")).unwrap().is_none());
        assert_eq!(
            [value_of("a"), value_of(&1)].map(|key| refusal(map.as_value().map_index(key))),
            [NotFound, WrongType]
        );
        assert_eq!(refusal(map.set_map_index("c".to_string(), 1u8)), WrongType);
        map.clear().unwrap();
        assert!(map.is_empty().unwrap());
    }
    check(HashMap::<String, i32, _>::with_hasher(Seeded));
    check(std::collections::BTreeMap::<String, i32>::new());
    check(IndexMap::<String, i32>::new());
    assert_eq!(
        value_of(&HashMap::from([("k", 1)]))
            .map_index(value_of(&String::from("k")))
            .unwrap()
            .int()
            .unwrap(),
        1
    );
}

#[test]
fn another_crates_map_keeps_its_order_and_name() {
    let mut map = IndexMap::from([(3, 'c'), (1, 'a'), (2, 'b')]);
    value_of_mut(&mut map).remove_map_index(value_of(&3)).unwrap();
    value_of_mut(&mut map).set_map_index(0, 'z').unwrap();
    assert_eq!(
        (value_of(&map).ty().name(), reflect_fmt::pretty(&map).to_string()),
        ("IndexMap", "{ 1: 'a', 2: 'b', 0: 'z' }".into())
    );
}

#[test]
fn sets_are_maps_to_nothing() {
    let mut set = HashSet::from([1u8]);
    value_of_mut(&mut set).set_map_index(2u8, ()).unwrap();
    value_of_mut(&mut set).remove_map_index(value_of(&1u8)).unwrap().unwrap();
    assert_eq!(
        (value_of(&set).kind(), value_of(&set).map_index(value_of(&2u8)).is_ok()),
        (Kind::Set, true)
    );
    assert_eq!(set, [2].into());
}

#[test]
fn cells_are_entered_by_guard_or_alone() {
    let mut cells = (
        Cell::new(1u32),
        RefCell::new(1u32),
        Mutex::new(1u32),
        RwLock::new(1u32),
        OnceCell::from(1u32),
        AtomicU32::new(1),
    );
    value_of_mut(&mut cells)
        .fields()
        .unwrap()
        .for_each(|(_, cell)| cell.elem().unwrap().set_uint(2).unwrap());
    let writable: Vec<_> = value_of(&cells)
        .fields()
        .unwrap()
        .map(|(_, cell)| cell.borrow_mut().map(|mut g| g.value_mut().set(3u32)).is_ok())
        .collect();
    let read: Vec<_> = value_of(&cells)
        .fields()
        .unwrap()
        .map(|(_, cell)| cell.borrow().unwrap().value().uint().unwrap())
        .collect();
    assert_eq!(
        (writable, read),
        (vec![false, true, true, true, false, false], vec![2, 3, 3, 3, 2, 2])
    );

    let _held = (cells.1.borrow_mut(), cells.2.lock(), cells.3.write());
    assert_eq!(
        [1, 2, 3].map(|index| refusal(value_of(&cells).field(index).unwrap().borrow())),
        [WouldBlock; 3]
    );
}

#[test]
fn nil_is_none_a_dead_weak_or_an_empty_once() {
    let strong = Rc::new(5);
    let live = Rc::downgrade(&strong);
    assert_eq!(value_of(&live).borrow().unwrap().value().int().unwrap(), 5);
    assert!(!value_of(&live).is_nil().unwrap() && !value_of(&strong).is_nil().unwrap());
    let nils = (None::<u8>, Weak::<u8>::new(), OnceCell::<u8>::new(), std::ptr::null::<u8>());
    assert!(value_of(&nils).fields().unwrap().all(|(_, nil)| nil.is_nil().unwrap()));
    assert_eq!([refusal(value_of(&nils.0).elem()), refusal(value_of(&nils.1).borrow())], [Nil; 2]);
    assert_eq!(Rc::strong_count(&strong), 1);
}

#[test]
fn the_variant_can_change() {
    #[derive(Reflect, Debug, PartialEq)]
    #[expect(dead_code)]
    enum Shape {
        Dot,
        Circle {
            radius: f32,
            label: String,
        },
        #[non_exhaustive]
        Sealed,
    }
    let mut shape = Some(Shape::Dot);
    let mut inner = value_of_mut(&mut shape).elem().unwrap();
    inner.set_variant("Circle").unwrap();
    inner.reborrow().field_by_name("radius").unwrap().set_float(2.0).unwrap();
    inner.set_variant("Circle").unwrap();
    assert_eq!(
        [refusal(inner.set_variant("Sealed")), refusal(inner.set_variant("Square"))],
        [NotBuildable, NotFound]
    );
    assert_eq!(shape, Some(Shape::Circle { radius: 2.0, label: String::new() }));
    value_of_mut(&mut shape).set_variant("None").unwrap();
    assert_eq!(shape, None);
}

#[test]
fn everyday_leaves_are_opaque_and_ranges_have_fields() {
    let mut leaves = (
        std::time::Duration::ZERO,
        std::path::PathBuf::new(),
        std::net::Ipv4Addr::LOCALHOST,
        1..=2,
    );
    assert!(value_of(&leaves).fields().unwrap().all(|(_, leaf)| leaf.kind() == Kind::Opaque));
    value_of_mut(&mut leaves).field(1).unwrap().parse("/tmp").unwrap();
    assert_eq!(leaves.1, std::path::Path::new("/tmp"));
    assert_eq!(value_of(&(3..9)).path("end").unwrap().int().unwrap(), 9);
}

#[test]
fn lists_are_appended_and_copied_whole_or_not_at_all() -> Result<(), reflect_core::Error> {
    let (mut names, more) = (vec!["a".to_string()], ["b", "c"].map(String::from));
    value_of_mut(&mut names).append_slice(value_of(&more))?;
    assert_eq!(names, ["a", "b", "c"]);
    assert_eq!(value_of_mut(&mut names).copy_from(value_of(&more))?, 2);
    assert_eq!(names, ["b", "c", "c"]);
    let mut one = [String::new()];
    assert_eq!(value_of_mut(&mut one).copy_from(value_of(&more))?, 1);
    assert_eq!(one, ["b"]);
    assert!(value_of_mut(&mut one).append_slice(value_of(&more)).is_err());
    assert!(value_of_mut(&mut names).append_slice(value_of(&[0u8; 0])).is_err());

    let (mut cells, from) = (vec![std::cell::RefCell::new(0)], [1, 2].map(std::cell::RefCell::new));
    let _held = from[1].borrow_mut();
    assert!(value_of_mut(&mut cells).append_slice(value_of(&from)).is_err());
    assert_eq!(cells, [0.into()]);
    Ok(())
}

#[test]
fn maps_of_plain_values_are_compared_and_copied_like_any_other() {
    use std::collections::{BTreeMap, HashMap, HashSet};
    type Maps = (HashMap<String, Vec<String>>, BTreeMap<u8, Option<Box<f64>>>, HashSet<char>);
    let maps = |len: u8| -> Maps {
        let lists = (0..len).map(|n| (n.to_string(), vec![n.to_string(); n.into()])).collect();
        (
            lists,
            (0..len).map(|n| (n, Some(Box::new(n.into())))).collect(),
            (0..len).map(char::from).collect(),
        )
    };
    for len in [0, 1, 2, 16, 17] {
        let mut copy: Maps =
            reflect_core::value_of(&maps(len)).deep_copy().unwrap().take().unwrap();
        assert!(copy == maps(len) && reflect_core::deep_equal(&copy, &maps(len)).unwrap());
        copy.0.remove("1");
        copy.0.insert("other".into(), vec!["1".into()]);
        assert!(!reflect_core::deep_equal(&copy, &maps(len)).unwrap());
    }
}
