//! Types without `Reflect` work as fields, inside containers and through `remote` descriptions.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

use reflect_core::serde::Codec;
use reflect_core::{
    Kind, Reflect, Type, deep_equal, opaque, type_of, value_described, value_of, value_of_borrowed,
    value_of_mut,
};
use reflect_fmt::{Debug, assert_equal, diff, pretty, sprint, sprintf};
use reflect_tests::message;
use uuid::Uuid;

/// The kinds from a type down through its elements.
fn kinds(ty: &'static Type) -> Vec<Kind> {
    std::iter::successors(Some(ty), |ty| ty.elem().ok()).map(Type::kind).collect()
}

fn id(number: u128) -> Uuid {
    Uuid::from_u128(number)
}

#[derive(Default)]
struct Hasher(DefaultHasher);

impl std::hash::Hasher for Hasher {
    fn finish(&self) -> u64 {
        self.0.finish()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }
}

type Index = HashMap<Uuid, Vec<Option<Uuid>>, BuildHasherDefault<Hasher>>;

macro_rules! stores {
    ($($module:ident $debug:path;)*) => {$(
        mod $module {
            use super::*;
            use $debug as Shown;

            #[derive(Reflect, Shown)]
            pub struct Store {
                pub index: Vec<Index>,
                pub sets: (BTreeSet<Uuid>, HashSet<Uuid>),
                pub queue: VecDeque<(u8, Uuid)>,
                pub pair: [Uuid; 2],
                pub result: Result<Uuid, Box<Uuid>>,
                pub shared: Arc<RwLock<Box<[Uuid]>>>,
                pub cells: Rc<(Cell<Uuid>, RefCell<Uuid>, Mutex<Uuid>)>,
                pub kids: BTreeMap<Uuid, Store>,
            }

            pub fn store(depth: u8) -> Store {
                Store {
                    index: vec![[(id(1), vec![Some(id(2)), None])].into_iter().collect()],
                    sets: ([id(3)].into(), [id(4)].into()),
                    queue: [(5, id(6))].into(),
                    pair: [id(7), id(8)],
                    result: Err(id(9).into()),
                    shared: Arc::new(RwLock::new([id(10)].into())),
                    cells: Rc::new((id(11).into(), id(12).into(), id(13).into())),
                    kids: (0..depth).map(|less| (id(less.into()), store(less))).collect(),
                }
            }
        }
    )*};
}
stores! {
    ours reflect_fmt::Debug;
    theirs std::fmt::Debug;
}

#[test]
fn containers_keep_their_kind_and_print_as_std_does() {
    use Kind::{Array, Cell, Map, Opaque, Option, Pointer, Slice};
    let field = |name| kinds(type_of::<ours::Store>().field_by_name(name).unwrap().ty());
    assert_eq!(field("index"), [Slice, Map, Slice, Option, Opaque]);
    assert_eq!(field("shared"), [Pointer, Cell, Pointer, Slice, Opaque]);
    assert_eq!((field("pair"), field("kids")), (vec![Array, Opaque], vec![Map, Kind::Struct]));
    let (ours, theirs) = (ours::store(2), theirs::store(2));
    assert_eq!(format!("{ours:?} {ours:#?}"), format!("{theirs:?} {theirs:#?}"));
}

#[test]
fn their_leaves_keep_their_traits() {
    let mut store = ours::store(2);
    let copy: ours::Store = value_of(&store).deep_copy().unwrap().take().unwrap();
    let json = serde_json::to_string(&value_of(&store)).unwrap();
    let loaded: ours::Store =
        Codec::new().build(&mut serde_json::Deserializer::from_str(&json)).unwrap();
    assert!(deep_equal(&store, &copy).unwrap() && deep_equal(&store, &loaded).unwrap());

    let path = format!("index[0][\"{}\"][0]", id(1));
    value_of_mut(&mut store).path(&path).unwrap().parse(&id(99).to_string()).unwrap();
    assert_eq!(store.index[0][&id(1)][0], Some(id(99)));
    assert_eq!(diff(&copy, &store).iter().count(), 1);
}

#[test]
fn a_leaf_keeps_its_traits_in_a_type_that_borrows() {
    /// Its `Debug` tells nothing, and its `Deserialize` is for some lifetimes only.
    #[derive(PartialEq, serde::Deserialize)]
    struct Word<'a>(&'a str);
    impl Debug for Word<'_> {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("word")
        }
    }
    #[derive(Reflect)]
    struct Row<'a> {
        pub ids: HashMap<&'a str, Uuid>,
        pub words: &'a [Word<'a>],
    }
    let (text, words) = (String::from("a"), [Word("x"), Word("y"), Word("x")]);
    let row = |at: usize| Row { ids: [(&*text, id(1))].into(), words: &words[at..=at] };
    assert!(deep_equal(&row(0), &row(2)).unwrap() && !deep_equal(&row(0), &row(1)).unwrap());

    let mut first = row(0);
    reflect_core::value_of_borrowed_mut(&mut first)
        .path("ids[a]")
        .unwrap()
        .parse(&id(2).to_string())
        .unwrap();
    assert_eq!(first.ids["a"], id(2));
    // Two handles prove nothing of their lifetimes.
    assert!(value_of_borrowed(&row(0)).deep_equal(value_of_borrowed(&row(2))).is_err());
}

#[test]
fn a_name_of_stds_may_be_the_users_own() {
    mod own {
        pub trait Style {}
        impl Style for String {}
        #[derive(reflect_core::Reflect, Debug)]
        pub struct Cell<T: Style>(pub T);
        #[derive(reflect_core::Reflect, Debug)]
        pub struct HashMap<K, V, S>(pub K, pub V, pub S);
        #[derive(Debug)]
        pub struct BTreeSet<T>(pub T);
    }
    #[derive(Reflect, Debug)]
    struct Sheet<T: own::Style, K, S, C> {
        cell: own::Cell<T>,
        map: own::HashMap<K, u8, S>,
        set: own::BTreeSet<K>,
        real: Cell<C>,
    }
    let sheet = Sheet {
        cell: own::Cell("a".to_string()),
        map: own::HashMap(0.5, 1, 'c'),
        set: own::BTreeSet(1.5),
        real: 2.into(),
    };
    assert_eq!(sprintf!("%v", sheet), "{a {0.5 1 99} BTreeSet(1.5) 2}");
    assert_eq!(format!("{sheet:?}"), reflect_fmt::debug(&sheet).to_string());
}

#[test]
fn types_that_hold_each_other_share_their_projections() {
    trait Phase {
        type Name;
        type Label;
    }
    impl Phase for () {
        type Name = char;
        type Label = u8;
    }
    #[derive(Reflect)]
    struct Expr<P: Phase>(P::Name, Vec<Statement<P>>);
    #[derive(Reflect)]
    struct Statement<P: Phase>(P::Label, Option<Box<Expr<P>>>);
    let tree = Expr::<()>('a', vec![Statement(1, Some(Expr('b', vec![]).into()))]);
    assert_eq!(value_of(&tree).path("1[0].1.0").unwrap().char().unwrap(), 'b');
}

#[test]
fn forty_structs_nest_by_value() {
    macro_rules! nest {
        ($last:ident) => { #[derive(Reflect, Debug, Default)] struct $last; };
        ($outer:ident $inner:ident $($rest:ident)*) => {
            #[derive(Reflect, Debug, Default)] struct $outer($inner);
            nest!($inner $($rest)*);
        };
    }
    nest!(A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 C0 C1 C2 C3 C4 C5 C6 C7 C8 C9 D0 D1 D2 D3 D4 D5 D6 D7 D8 D9);
    assert_eq!(format!("{:?}", A0::default()).matches('(').count(), 39);
}

#[test]
fn our_debug_shows_a_generic_types_field_by_its_table_where_it_has_no_debug() {
    #[derive(Reflect)]
    struct Plain(u8);
    #[derive(Reflect, Debug)]
    struct Holder<T>(T, BTreeMap<Uuid, Plain>);
    assert_eq!(
        format!("{:?}", Holder(1, [(id(0), Plain(2))].into())),
        format!("Holder(1, {{{}: Plain(2)}})", id(0))
    );
}

#[test]
fn entering_a_leaf_names_the_type_at_fault_and_the_fix() {
    #[derive(Reflect, Debug)]
    struct Page<A, B>(A, B);
    #[derive(Reflect)]
    struct Book(Page<u8, Uuid>, geo::Point);
    let book = Book(Page(1, id(1)), geo::Point { x: 0.0, y: 0.0 });
    let [page, point] = ["0.0", "1.x"].map(|path| message(value_of(&book).path(path)));
    assert!(
        page.contains("because `uuid::Uuid` does not reflect: turn on the `uuid` feature"),
        "{page}"
    );
    assert!(point.contains("geo::Point` does not reflect") && point.contains("remote"), "{point}");
}

mod geo {
    #[derive(Debug, Clone, PartialEq)]
    pub struct Point {
        pub x: f32,
        pub y: f32,
    }

    #[derive(Debug)]
    pub enum Shape<T> {
        Empty,
        Dot(Point),
        Group { tag: T, parts: Vec<Shape<T>> },
    }

    #[derive(Debug, Clone, Copy)]
    pub enum Unit {
        Meter = 1,
        Mile = 1609,
    }

    #[derive(Default)]
    pub struct Account {
        pub name: String,
        pin: u16,
    }

    impl std::fmt::Debug for Account {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "account with {} digits", self.pin.to_string().len())
        }
    }
}

#[derive(Reflect)]
#[reflect(remote = geo::Point)]
struct PointDef {
    pub x: f32,
    pub y: f32,
}

#[derive(Reflect)]
#[reflect(remote = geo::Shape<T>)]
enum ShapeDef<T> {
    Group {
        tag: T,
        #[reflect(with = ShapeDef<T>)]
        parts: Vec<geo::Shape<T>>,
    },
    Dot(#[reflect(with = PointDef)] geo::Point),
    Empty,
}

#[derive(Reflect)]
#[reflect(remote = geo::Unit)]
enum UnitDef {
    Mile,
    Meter,
}

#[test]
fn a_description_gives_a_foreign_type_its_parts() {
    #[derive(Reflect, Debug)]
    struct Route {
        #[reflect(with = PointDef, with = UnitDef)]
        pub stops: Vec<(geo::Point, Option<geo::Unit>)>,
        #[reflect(with = ShapeDef<u8>)]
        pub shape: geo::Shape<u8>,
    }
    let json = r#"{"stops":[[{"x":1.0,"y":2.0},"Mile"]],"shape":{"Group":{"tag":7,"parts":["Empty",{"Dot":{"x":3.0,"y":4.0}}]}}}"#;
    let load =
        || Codec::new().build::<Route, _>(&mut serde_json::Deserializer::from_str(json)).unwrap();
    let mut route = load();
    assert_eq!(serde_json::to_string(&value_of(&route)).unwrap(), json);
    assert_eq!(
        format!("{route:?}"),
        format!("Route {{ stops: {:?}, shape: {:?} }}", route.stops, route.shape)
    );

    value_of_mut(&mut route).path("shape.parts[1].0.y").unwrap().set_float(5.0).unwrap();
    assert_eq!(diff(&load(), &route).to_string(), "shape.parts[1].0.y: 4.0 -> 5.0");
    let unit = value_of(&route).path("stops[0].1").unwrap().elem().unwrap();
    assert_eq!((unit.variant().unwrap().discriminant(), geo::Unit::Meter as u8), (Some(1609), 1));
    assert_eq!(unit.ty().to_string(), "behaviour::derive::foreign_types::geo::Unit");
}

#[test]
fn a_description_of_some_fields_builds_nothing_and_lifts_no_mask() {
    #[derive(Reflect)]
    #[reflect(remote = geo::Account, without(Default))]
    #[non_exhaustive]
    struct AccountDef {
        pub name: String,
    }
    #[derive(Reflect)]
    struct Bank(#[reflect(with = AccountDef)] pub geo::Account);
    let mut bank = Bank(geo::Account::default());
    value_of_mut(&mut bank).path("0.name").unwrap().set_string("ada").unwrap();
    assert_eq!(
        (&*bank.0.name, pretty(&bank).to_string()),
        ("ada", "Bank(account with 1 digits)".into())
    );
    assert!(value_of(&bank).deep_copy().is_err());
}

#[test]
fn two_descriptions_of_one_type_are_never_mixed_up() {
    #[derive(Reflect)]
    #[reflect(remote = geo::Shape<u8>)]
    enum Reordered {
        Empty,
        Dot(geo::Point),
        Group { parts: Vec<geo::Shape<u8>>, tag: u8 },
    }
    let (empty, group) = (geo::Shape::Empty, geo::Shape::Group { tag: 1u8, parts: vec![] });
    let compare = |left, right| {
        value_described::<ShapeDef<u8>, _>(left).deep_equal(value_described::<Reordered, _>(right))
    };
    assert!(compare(&empty, &empty).unwrap() && !compare(&group, &empty).unwrap());
    assert!(message(compare(&group, &group)).contains("described differently"));
}

#[test]
fn the_macros_take_anything_that_has_debug() {
    let point = geo::Point { x: 1.0, y: 2.0 };
    assert_eq!(sprintf!("%v %v %d", id(1), vec![Some(id(1))], 5), format!("{0} [{0}] 5", id(1)));
    assert_eq!(
        (sprint!(point), pretty(&opaque(&point)).to_string()),
        (format!("{point:?}"), format!("{point:?}"))
    );

    let map = |last| {
        (0..20)
            .map(|n| (id(n), vec![point.clone()]))
            .chain([(id(last), vec![])])
            .collect::<HashMap<_, _>>()
    };
    assert_equal!(map(20), map(20));
    assert!(std::panic::catch_unwind(|| assert_equal!(map(20), map(21))).is_err());
}

#[test]
fn std_debug_needs_no_attribute_for_what_no_field_shows() {
    trait Backend {
        type Key;
    }
    #[derive(std::fmt::Debug, Clone, Copy)]
    struct Disk;
    impl Backend for Disk {
        type Key = u8;
    }
    #[derive(Reflect, std::fmt::Debug)]
    struct Skipped<B: Backend>(u8, #[reflect(skip)] B, #[reflect(skip)] Option<B::Key>);
    #[derive(Reflect, std::fmt::Debug)]
    struct Marked<B: Backend>(std::marker::PhantomData<B::Key>);
    #[derive(Reflect, std::fmt::Debug)]
    #[repr(C, packed)]
    struct Packed<T>(u8, T);
    #[derive(Reflect)]
    struct Callback<F: Fn()>(u8, #[reflect(skip)] F);

    let (skipped, callback) = (Skipped(1, Disk, None), Callback(3, || ()));
    let all = (&skipped, Marked::<Disk>(Default::default()), Packed(2, 4u32), &callback);
    assert_eq!(
        reflect_fmt::pretty(&all).width(200).to_string(),
        "(Skipped(1, ..), Marked(PhantomData<u8>), Packed(2, 4), Callback(3, ..))"
    );
    let (Skipped(_, Disk, _key), Callback(_, call)) = (skipped, callback);
    call();
}

#[test]
fn a_leaf_whose_traits_were_not_seen_says_so() {
    mod own {
        #[derive(Debug, PartialEq)]
        pub struct String(pub u8);
    }
    #[derive(std::fmt::Debug, PartialEq)]
    struct Id(u8);
    type Three = (Id, Id, Id);
    #[derive(Reflect)]
    struct Named(Vec<own::String>);
    #[derive(Reflect)]
    struct Aliased(Three);

    let named = || Named(vec![own::String(1)]);
    assert!(reflect_core::deep_equal(&named(), &named()).unwrap());
    let aliased = || Aliased((Id(1), Id(2), Id(3)));
    let error = reflect_core::deep_equal(&aliased(), &aliased()).unwrap_err();
    assert!(error.to_string().contains("no alias"), "{error}");
}

#[test]
fn a_description_applies_to_a_type_from_another_crate() {
    use std::net::Shutdown;
    use std::ops::RangeFrom;

    #[derive(Reflect)]
    #[reflect(remote = Shutdown)]
    enum ShutdownDef {
        Read,
        Write,
        Both,
    }
    #[derive(Reflect)]
    #[reflect(remote = RangeFrom<T>)]
    struct RangeFromDef<T> {
        pub start: T,
    }
    #[derive(Reflect)]
    struct Socket {
        #[reflect(with = ShutdownDef)]
        pub closed: Vec<Shutdown>,
        #[reflect(with = RangeFromDef<u16>)]
        pub ports: RangeFrom<u16>,
    }

    let mut socket = Socket { closed: vec![Shutdown::Read], ports: 1.. };
    value_of_mut(&mut socket).parse_at("closed[0]", "both").unwrap();
    value_of_mut(&mut socket).parse_at("ports.start", "1024").unwrap();
    assert_eq!((socket.closed, socket.ports), (vec![Shutdown::Both], 1024..));
}
