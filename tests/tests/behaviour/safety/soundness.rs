//! Safe code cannot cause undefined behaviour or change a private field in the ways that other
//! libraries have allowed (cases that must not compile are in `ui/`).

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::convert::Infallible;
use std::marker::PhantomPinned;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::rc::Rc;

use reflect_core::ErrorKind::{
    Borrowed, NoZero, NotBuildable, NotSettable, Unaligned, Unexported, WouldBlock, WrongKind,
    WrongType,
};
use reflect_core::{
    Builder, Owned, Reflect, ValueMut, deep_equal, value_of, value_of_borrowed,
    value_of_borrowed_mut, value_of_mut,
};
use reflect_fmt::{Debug, debug, pretty, sprintf};
use reflect_tests::{Counted, Life, message, refusal};

#[test]
fn a_borrowed_handle_trusts_no_identity() {
    #[derive(Reflect)]
    struct Label<'a> {
        pub text: &'a str,
        pub cow: Cow<'a, str>,
        pub slot: Cell<&'a u32>,
        pub put: fn(&'a u32),
        pub list: Vec<&'a str>,
        #[reflect(opaque)]
        pub out: &'a u8,
        pub count: u8,
        pub owned: String,
    }
    let (text, number) = (String::from("local"), 7);
    let (slot, list) = (Cell::new(&number), vec![&*text]);
    let mut label = Label {
        text: &text,
        cow: Cow::Borrowed(&text),
        slot,
        put: |_| {},
        list,
        out: &1,
        count: 0,
        owned: String::new(),
    };

    let read = |name| value_of_borrowed(&label).field_by_name(name).unwrap();
    assert_eq!(refusal(read("text").interface::<&'static str>()), Borrowed);
    assert_eq!(refusal(read("cow").interface::<Cow<'static, str>>()), Borrowed);
    assert_eq!(refusal(read("slot").interface::<Cell<&'static u32>>()), Borrowed);
    assert_eq!(refusal(read("put").call(&[value_of(&&1u32)])), Borrowed);
    assert_eq!(refusal(read("text").deep_copy()), Borrowed);
    assert_eq!(refusal(read("text").convert::<&'static str>()), Borrowed);
    assert_eq!(refusal(read("list").builder()), Borrowed);
    assert_eq!(
        refusal(read("text").addr().unwrap().value().elem().unwrap().interface::<&'static str>()),
        Borrowed
    );
    assert_eq!(refusal(value_of_mut(&mut "").set_value(read("text"))), Borrowed);
    assert_eq!(read("cow").string().unwrap(), "local");

    let mut write = value_of_borrowed_mut(&mut label);
    let mut field = |name, then: fn(ValueMut<'_>) -> Result<(), reflect_core::Error>| {
        then(write.reborrow().field_by_name(name).unwrap())
    };
    assert_eq!(refusal(field("text", |mut text| text.set("static"))), Borrowed);
    assert_eq!(refusal(field("out", |mut out| out.set(&2u8))), Borrowed);
    assert_eq!(refusal(field("list", |mut list| list.remove(0).map(drop))), Borrowed);
    assert_eq!(refusal(field("text", |mut text| text.replace(Owned::new("")).map(drop))), Borrowed);
    assert_eq!(refusal(field("text", |mut text| text.set_string("brief"))), NotBuildable);
    field("count", |mut count| count.set_uint(3)).unwrap();
    field("owned", |mut owned| owned.set_string("new")).unwrap();
    field("cow", |mut cow| cow.set_string("mine")).unwrap();
    assert_eq!((label.count, &*label.owned, &*label.cow), (3, "new", "mine"));
}

#[test]
fn a_key_that_could_swap_borrows_is_not_looked_up_across_lifetimes() {
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Key<'a>(&'a u8);
    let (a, b) = (BTreeMap::from([(Key(&1), 0)]), BTreeMap::from([(Key(&1), 0)]));
    assert!(deep_equal(&a, &b).unwrap());
    assert_eq!(refusal(value_of_borrowed(&a).deep_equal(value_of_borrowed(&b))), Borrowed);
    assert_eq!(refusal(value_of(&a).map_index(value_of_borrowed(&Key(&1)))), Borrowed);
}

#[test]
fn a_namesake_is_another_type() {
    #[allow(non_camel_case_types)]
    struct i32;
    let mut number = 5;
    assert_eq!(refusal(value_of_mut(&mut number).set(i32)), WrongType);
    assert_eq!(refusal(value_of(&number).interface::<u32>()), WrongType);
}

#[derive(Reflect, Debug, Clone, PartialEq)]
struct Leaf {
    pub n: u8,
}

#[derive(Reflect, Debug)]
struct Root {
    deep: Box<Vec<Option<Leaf>>>,
    map: HashMap<u8, Leaf>,
    cell: RefCell<Leaf>,
    len: Cell<usize>,
    result: Result<Leaf, ()>,
}

fn root() -> Root {
    let leaf = Leaf { n: 1 };
    let (deep, map) =
        (Box::new(vec![Some(leaf.clone()), None]), HashMap::from([(1, leaf.clone())]));
    Root { deep, map, cell: leaf.clone().into(), len: 0.into(), result: Ok(leaf) }
}

#[test]
fn the_unexported_mark_survives_every_step() {
    type Step = fn(ValueMut<'_>) -> Result<ValueMut<'_>, reflect_core::Error>;
    let steps: [Step; 9] = [
        |root| root.field(0)?.elem()?.index(0)?.elem()?.field(0),
        |root| root.field(0)?.indirect().iter()?.next().unwrap().elem()?.field_by_name("n"),
        |root| root.field(0)?.elem()?.slice(0, 1)?.path("[0].n"),
        |root| root.field(1)?.map_index(value_of(&1u8))?.field(0),
        |root| root.field(1)?.map_range()?.next().unwrap().1.field_by_name_func(|_| true),
        |root| root.fields()?.last().unwrap().1.elem()?.field(0),
        |root| root.field_by_index(&[4, 0, 0]),
        |root| root.path("map[#0].n"),
        |root| root.at(&reflect_core::Path::parse_for::<Root>("result.0.n")?),
    ];
    for step in steps {
        let mut root = root();
        let mut n = step(value_of_mut(&mut root)).unwrap();
        assert!(!n.can_set() && !n.can_interface());
        assert_eq!(n.as_value().uint().unwrap(), 1);
        assert_eq!(
            [
                refusal(n.set_uint(2)),
                refusal(n.set(2u8)),
                refusal(n.parse("2")),
                refusal(n.set_zero())
            ],
            [Unexported; 4]
        );
        assert!(
            message(n.set_uint(2))
                .contains("of `behaviour::safety::soundness::Root` is not exported")
        );
        assert_eq!(refusal(n.addr().unwrap().value_mut().elem().unwrap().set_uint(2)), Unexported);
    }
}

#[test]
fn nothing_private_is_taken_changed_or_copied_out() {
    let mut root = root();
    let [len, cell] = ["len", "cell"].map(|name| value_of(&root).field_by_name(name).unwrap());
    assert_eq!(refusal(len.interface::<Cell<usize>>()), Unexported);
    assert_eq!(
        [refusal(cell.borrow_mut()), refusal(cell.deep_copy()), refusal(cell.builder())],
        [Unexported; 3]
    );
    assert_eq!(refusal(cell.borrow().unwrap().value().interface::<Leaf>()), Unexported);
    assert_eq!(refusal(value_of_borrowed(&cell).elem().unwrap().borrow_mut()), Unexported);
    assert_eq!(refusal(value_of(&root).deep_copy()), Unexported);
    assert_eq!(
        [refusal(Builder::of::<Root>().field(0)), refusal(Owned::zero::<Root>())],
        [Unexported; 2]
    );
    let public = HashMap::from([(1u8, 5u8)]);
    let private_key = value_of(&root).path("result.0.n").unwrap();
    assert!(!value_of(&public).map_index(private_key).unwrap().can_interface());
    assert_eq!(refusal(value_of_mut(&mut 0u8).set_value(private_key)), Unexported);

    let mut list = value_of_mut(&mut root).field(0).unwrap().elem().unwrap();
    let refusals = [
        list.swap(0, 1),
        list.clear(),
        list.set_cap(9),
        list.push(None::<Leaf>),
        list.remove(0).map(drop),
    ]
    .map(refusal);
    assert_eq!(refusals, [Unexported; 5]);
    assert_eq!(refusal(list.interface_mut::<Vec<Option<Leaf>>>()), Unexported);
    assert_eq!(
        refusal(value_of_mut(&mut root).field(1).unwrap().remove_map_index(value_of(&1u8))),
        Unexported
    );
    assert_eq!(
        refusal(value_of_mut(&mut root).with_path("cell.n", |mut n| n.set_uint(2)).unwrap()),
        Unexported
    );
}

#[test]
fn a_skipped_field_and_a_raw_pointer_are_never_entered() {
    #[derive(Reflect, Debug)]
    struct Solo(
        #[reflect(skip)] RefCell<u8>,
        pub *const u8,
        pub std::mem::MaybeUninit<u8>,
        pub std::cell::UnsafeCell<u8>,
    );
    let solo = Solo(0.into(), std::ptr::dangling(), std::mem::MaybeUninit::uninit(), 0.into());
    assert_eq!(solo.0.take(), 0);
    assert_eq!(format!("{solo:?}"), format!("Solo({:?}, {:?}, {:?}, ..)", solo.1, solo.2, solo.3));
    assert!(
        value_of(&solo)
            .fields()
            .unwrap()
            .all(|(_, field)| refusal(field.elem()) == WrongKind && field.borrow().is_err())
    );
}

#[test]
fn no_enum_layout_is_guessed() {
    #[derive(Reflect)]
    enum Message {
        Text(String),
        Flag(bool),
        Quit,
    }
    #[derive(Reflect)]
    #[repr(C)]
    enum Wire {
        A(u8),
        B(u8, u64),
    }
    #[derive(Reflect)]
    #[repr(u8)]
    enum Mode {
        Off,
    }
    assert_eq!(value_of(&Message::Quit).variant_name().unwrap(), "Quit");
    assert!(value_of(&Message::Flag(true)).elem().unwrap().bool().unwrap());
    assert_eq!(value_of(&Wire::B(1, 9)).field(1).unwrap().uint().unwrap(), 9);
    let nil = [value_of(&Some(Mode::Off)), value_of(&Some(None::<bool>)), value_of(&None::<char>)]
        .map(|value| value.is_nil().unwrap());
    assert_eq!(nil, [false, false, true]);
}

#[test]
fn an_uninhabited_variant_cannot_be_selected() {
    #[derive(Reflect)]
    enum Maybe {
        Never(u64, Infallible),
        Only,
    }
    let (mut maybe, mut none) = (Maybe::Only, None::<Infallible>);
    assert_eq!(refusal(value_of_mut(&mut maybe).set_variant("Never")), NoZero);
    assert_eq!(refusal(value_of_mut(&mut none).set_variant("Some")), NoZero);
    assert_eq!(pretty(&(maybe, none)).to_string(), "(Only, None)");
}

#[test]
fn zero_sized_values_stay_aligned_and_counted() {
    #[derive(Reflect, Debug)]
    #[repr(align(64))]
    struct Mark;
    let mut marks = vec![Mark, Mark];
    let mut list = value_of_mut(&mut marks);
    list.push(Mark).unwrap();
    list.insert_owned(0, Owned::zero::<Mark>().unwrap()).unwrap();
    list.set_cap(100).unwrap();
    let removed = list.remove(1).unwrap();
    let boxed: Box<[Mark]> =
        Builder::of::<Box<[Mark]>>().from_elements([removed]).unwrap().take().unwrap();
    let all = value_of(&marks).iter().unwrap().chain(value_of(&boxed).iter().unwrap());
    assert_eq!(
        all.filter(|mark| std::ptr::from_ref(mark.interface::<Mark>().unwrap()).is_aligned())
            .count(),
        4
    );
}

#[test]
fn a_packed_field_is_copied_or_refused() {
    #[derive(Reflect, Debug, Clone, Copy)]
    #[repr(C, packed)]
    struct Header {
        pub tag: u8,
        pub len: u64,
        pub pair: (u16, [u32; 2]),
        pub maybe: Option<u32>,
        pub name: &'static str,
        pub wait: std::time::Duration,
    }
    #[derive(Reflect)]
    #[repr(C, packed)]
    struct Owning(pub u8, pub String, pub Vec<u8>);

    let mut header = Header {
        tag: 1,
        len: 2,
        pair: (3, [4, 5]),
        maybe: Some(6),
        name: "n",
        wait: std::time::Duration::ZERO,
    };
    value_of_mut(&mut header).path("pair.1[1]").unwrap().set_uint(50).unwrap();
    value_of_mut(&mut header).path("maybe").unwrap().set(Some(60u32)).unwrap();
    let field = |name| value_of(&header).field_by_name(name).unwrap();
    assert_eq!(
        [
            refusal(field("len").interface::<u64>()),
            refusal(field("maybe").elem()),
            refusal(field("len").addr())
        ],
        [Unaligned; 3]
    );
    assert_eq!((field("len").uint().unwrap(), field("tag").interface::<u8>().unwrap()), (2, &1));
    assert_eq!(field("maybe").borrow().unwrap().value().elem().unwrap().uint().unwrap(), 60);
    let expected =
        r#"Header { tag: 1, len: 2, pair: (3, [4, 50]), maybe: Some(60), name: "n", wait: 0ns }"#;
    assert_eq!(
        [format!("{header:?}"), debug(&header).to_string(), pretty(&header).width(99).to_string()],
        [expected; 3]
    );
    assert_eq!(sprintf!("%v", header), "{1 2 {3 [4 50]} 60 n 0ns}");
    assert!(deep_equal(&header, &value_of(&header).deep_copy().unwrap().take().unwrap()).unwrap());
    assert_eq!(
        reflect_fmt::diff(&header, &Header { maybe: Some(7), ..header }).to_string(),
        "maybe: 60 -> 7"
    );

    let mut owning = Owning(1, "old".into(), vec![]);
    value_of_mut(&mut owning).field(1).unwrap().set_string("new").unwrap();
    assert_eq!(refusal(value_of_mut(&mut owning).field(2).unwrap().push(1u8)), Unaligned);
    assert_eq!(debug(&owning).to_string(), "Owning(1, <unaligned>, <unaligned>)");
    assert_eq!({ owning.1 }, "new");
}

#[test]
fn mutable_iterators_write_through() {
    let mut queue: VecDeque<Result<String, u8>> = [Ok("a".into())].into();
    queue.push_front(Ok("z".into()));
    let all: Vec<_> = value_of_mut(&mut queue).iter().unwrap().collect();
    all.into_iter().for_each(|element| element.elem().unwrap().set(String::from("b")).unwrap());
    assert_eq!(queue, [Ok("b".into()), Ok("b".into())]);
}

#[test]
fn shared_pinned_and_keyed_values_are_never_settable() {
    #[derive(Reflect)]
    struct Anchored(pub RefCell<u8>, pub PhantomPinned);
    let (mut number, boxed) = (1u8, Box::new(1u8));
    let unique = &mut number;
    let mut shared =
        (Rc::new(1u8), &1u8, std::sync::Arc::new(1u8), Cow::<u8>::Owned(1), &boxed, &unique);
    for (_, pointer) in value_of_borrowed_mut(&mut shared).fields().unwrap() {
        assert_eq!(refusal(pointer.elem().unwrap().indirect().set_uint(2)), NotSettable);
    }

    let mut pinned: Pin<Box<Anchored>> = Box::pin(Anchored(0.into(), PhantomPinned));
    assert_eq!(
        refusal(value_of_mut(&mut pinned).elem().unwrap().interface_mut::<Anchored>()),
        NotSettable
    );
    assert_eq!(refusal(value_of(&pinned).path("0").unwrap().borrow_mut()), NotSettable);

    let (mut set, mut text) = (BTreeSet::from([1u8]), String::from("é"));
    assert_eq!(
        refusal(value_of_mut(&mut set).iter().unwrap().next().unwrap().set_uint(2)),
        NotSettable
    );
    assert_eq!(refusal(value_of_mut(&mut text).index(0).unwrap().set_uint(0xff)), NotSettable);
    assert!(
        !value_of_mut(&mut BTreeMap::from([(1, 2)]))
            .map_range()
            .unwrap()
            .next()
            .unwrap()
            .0
            .can_set()
    );
}

#[test]
fn a_handle_held_as_data_gains_no_rights() {
    let mut number = 1u8;
    let mut shared = value_of(&number);
    assert_eq!(
        refusal(value_of_borrowed_mut(&mut shared).elem().unwrap().set_uint(2)),
        NotSettable
    );
    let mut unique = value_of_mut(&mut number);
    assert!(!value_of_borrowed(&unique).elem().unwrap().can_set());
    value_of_borrowed_mut(&mut unique).elem().unwrap().set(2u8).unwrap();
    assert_eq!(number, 2);
}

#[test]
fn set_swaps_before_it_drops() {
    #[derive(Reflect)]
    struct Fuse(pub Box<u8>);
    impl Drop for Fuse {
        fn drop(&mut self) {
            assert_ne!(*self.0, 1);
        }
    }
    let setters: [fn(ValueMut<'_>); 3] = [
        |mut v| v.set(Fuse(2.into())).unwrap(),
        |mut v| v.set_owned(Owned::new(Fuse(2.into()))).unwrap(),
        |mut v| v.set_zero().unwrap(),
    ];
    for set in setters {
        let mut fuse = Fuse(Box::new(1));
        assert!(catch_unwind(AssertUnwindSafe(|| set(value_of_mut(&mut fuse)))).is_err());
        assert_ne!(*fuse.0, 1);
    }
}

#[test]
fn refused_parts_are_dropped_once() {
    let counted = || Owned::new(Counted::default());
    let pair = Builder::of::<(Counted, Counted)>();
    assert_eq!(
        [
            refusal(pair.from_fields([counted()])),
            refusal(pair.from_fields([counted(), Owned::new(1)]))
        ],
        [WrongType; 2]
    );
    assert_eq!(
        refusal(Builder::of::<[Counted; 3]>().from_elements([counted(), counted()])),
        WrongType
    );
    assert_eq!(refusal(value_of_mut(&mut 1).set(Counted::default())), WrongType);
    assert_eq!(refusal(counted().take::<u8>()), WrongType);
    drop(pair.from_fields([counted(), counted()]).unwrap());
    assert_eq!(Life::alive(), 0);
}

#[test]
fn text_is_text_at_any_indirection() {
    assert_eq!(
        [pretty::<str>(""), pretty(&&&"a"), pretty(&Box::<str>::from("a"))].map(|p| p.to_string()),
        ["\"\"", "\"a\"", "\"a\""]
    );
}

#[test]
fn a_guard_holds_its_cell() {
    let cell = RefCell::new(vec![1u8]);
    let guard = value_of(&cell).borrow().unwrap();
    assert!(cell.try_borrow_mut().is_err());
    assert_eq!(refusal(value_of(&cell).borrow_mut()), WouldBlock);
    drop(guard);
    value_of(&cell).borrow_mut().unwrap().value_mut().clear().unwrap();
    assert!(cell.borrow_mut().is_empty());
}

#[test]
fn a_cursor_lets_go_of_every_cell() {
    let nested = RefCell::new(Rc::new(std::sync::Mutex::new(Cell::new(Some(7u8)))));
    let mut cursor = reflect_core::Cursor::new(value_of(&nested));
    while cursor.follow() || (cursor.enter(()).is_ok() && cursor.advance()) {}
    assert_eq!((cursor.value().uint().unwrap(), cursor.depth()), (7, 4));
    assert!(nested.borrow().try_lock().is_err());
    drop(cursor);
    assert!(nested.borrow_mut().try_lock().is_ok());
}

#[test]
fn a_ring_of_pointers_alone_ends_every_walk() {
    static RING: &(dyn reflect_core::Any + Sync) = &Some(&RING);
    static LOOP: &(dyn reflect_core::Any + Sync) = &LOOP;
    for ring in [&RING, &LOOP] {
        let value = value_of(ring);
        assert!(reflect_tests::message(value.path("x")).contains("leads only to itself"));
        assert_eq!(value.num_method(), 0);
        let texts = [reflect_fmt::pretty(ring).to_string(), reflect_fmt::sprintf!("%v", *ring)];
        assert!(texts[0].contains("<cycle to the root>") && texts[1] == "<cycle>", "{texts:?}");
        reflect_fmt::diff(ring, &(&1u8 as _)).iter().next().unwrap();
    }
}

#[test]
fn a_parsed_path_does_not_see_into_an_opaque_field() {
    #[derive(Reflect, Debug)]
    struct Inner {
        pub n: u8,
    }
    #[derive(Reflect)]
    struct Outer(#[reflect(opaque)] pub Inner);
    let path = reflect_core::Path::parse_for::<Inner>("n").unwrap();
    assert!(value_of(&Outer(Inner { n: 1 })).field(0).unwrap().at(&path).is_err());
}
