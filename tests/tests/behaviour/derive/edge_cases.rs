//! The derives compile without warnings, and give correct tables, for unusual but valid Rust items.

#![deny(warnings, deprecated, unused_qualifications, unused_results, clippy::pedantic)]

use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

use reflect_core::{Kind, Reflect, type_of, value_of, value_of_borrowed, value_of_mut};
use reflect_fmt::{Debug, debug, pretty};

fn names<T: Reflect>() -> Vec<&'static str> {
    type_of::<T>().fields().unwrap().map(reflect_core::Field::name).collect()
}

fn kinds<T: Reflect>() -> Vec<Kind> {
    type_of::<T>().fields().unwrap().map(|field| field.ty().kind()).collect()
}

fn exported<T: Reflect>() -> Vec<bool> {
    type_of::<T>().fields().unwrap().map(reflect_core::Field::is_exported).collect()
}

struct Plain;

#[derive(std::fmt::Debug, PartialEq, Clone)]
struct Foreign(u8);

#[test]
fn raw_identifiers_lose_their_prefix() {
    #[derive(Reflect, Debug)]
    struct Tok<T> {
        r#type: T,
    }
    #[derive(Reflect, Debug)]
    enum r#Kw {
        r#Loop { r#in: u8 },
    }
    assert_eq!(names::<Tok<u8>>(), ["type"]);
    assert_eq!(
        format!("{:?}", Tok { r#type: Kw::Loop { r#in: 1 } }),
        "Tok { type: Loop { in: 1 } }"
    );
}

#[test]
fn invisible_groups_are_seen_through() {
    macro_rules! record {
        ($(#[$meta:meta])* $vis:vis $name:ident, $ty:ty, $len:expr) => {
            #[derive(Reflect, Debug)] $(#[$meta])* $vis struct $name { $vis x: $ty, $vis y: [u8; $len * 2] }
        };
    }
    record!(#[repr(C, packed)] pub Open, Option<u32>, 1 + 1);
    record!(Shut, Vec<Foreign>, 1);
    assert_eq!(type_of::<Open>().field(1).unwrap().ty().len().unwrap(), 4);
    assert_eq!((exported::<Open>(), exported::<Shut>()), (vec![true; 2], vec![false; 2]));
    assert_eq!(kinds::<Shut>(), [Kind::Slice, Kind::Array]);
    assert_eq!(
        format!("{:?}", Open { x: Some(7), y: [0; 4] }),
        "Open { x: Some(7), y: [0, 0, 0, 0] }"
    );
}

#[test]
#[allow(clippy::needless_pub_self)]
fn only_pub_is_exported() {
    #[derive(Reflect)]
    struct Visible(
        pub (u8, u8),
        pub(crate) u8,
        pub(in crate::derive::edge_cases) u8,
        pub(self) u8,
        pub(super) u8,
        #[reflect(export)] u8,
    );
    #[derive(Reflect)]
    #[reflect(export)]
    struct Open(u8, #[reflect(readonly)] pub u8);
    #[derive(Reflect)]
    #[reflect(readonly)]
    struct Shut(pub u8, #[reflect(export)] u8);
    assert_eq!(exported::<Visible>(), [true, false, false, false, false, true]);
    assert_eq!((exported::<Open>(), exported::<Shut>()), (vec![true, false], vec![false, true]));
}

#[test]
fn where_clauses_and_defaults_are_kept() {
    #[rustfmt::skip]
    #[derive(Reflect, Debug)]
    struct A<T>(T) where T: Clone;
    #[derive(Reflect, Debug)]
    struct B<T>
    where
        for<'x> &'x T: Sized,
    {
        t: T,
    }
    #[rustfmt::skip]
    #[derive(Reflect, Debug)]
    struct C where {}
    #[derive(Reflect, Debug)]
    struct Buf<'a, T: Copy + 'a = u8, const N: usize = { 1 << 1 }>(&'a [T; N]);
    #[derive(Reflect, Debug)]
    struct Cmp<const B: bool = { 1 < 2 }>;
    let all: (A<u8>, B<u8>, C, Buf<'_>, Cmp) = (A(1), B { t: 2 }, C {}, Buf(&[3, 4]), Cmp);
    assert_eq!(debug(&all).to_string(), "(A(1), B { t: 2 }, C, Buf([3, 4]), Cmp)");
    assert_eq!(debug(&all).to_string(), format!("{all:?}"));
}

#[test]
fn recursive_generics_need_no_attribute() {
    #[derive(Reflect, Debug)]
    struct Dir<T> {
        items: Vec<Item<T>>,
    }
    #[derive(Reflect, Debug)]
    enum Item<T> {
        File(T),
        Sub(Dir<T>),
    }
    #[derive(Reflect, Debug)]
    struct Tree {
        kids: Vec<Vec<Tree>>,
        up: Option<&'static Tree>,
        next: Option<Box<Self>>,
    }
    #[derive(Reflect, Debug)]
    struct List<T>(T, Option<Box<List<T>>>);
    let dir = Dir { items: vec![Item::Sub(Dir { items: vec![Item::File(5u8)] })] };
    assert_eq!(value_of(&dir).path("items[0].0.items[0].0").unwrap().uint().unwrap(), 5);
    assert_eq!(
        type_of::<Tree>().field(1).unwrap().ty().elem().unwrap().elem().unwrap(),
        type_of::<Tree>()
    );
    assert_eq!(
        value_of(&List(1, Some(Box::new(List(2, None))))).path("1.0").unwrap().int().unwrap(),
        2
    );
}

#[test]
fn projections_are_bounded_in_place_of_their_parameter() {
    #[derive(Reflect, Debug)]
    struct Peeked<I: Iterator> {
        head: Option<I::Item>,
        full: <I as Iterator>::Item,
    }
    let peeked = Peeked::<Box<dyn Iterator<Item = u8>>> { head: Some(1), full: 2 };
    assert_eq!(format!("{peeked:?}"), "Peeked { head: Some(1), full: 2 }");
    assert_eq!(value_of(&peeked).path("full").unwrap().uint().unwrap(), 2);
}

#[test]
fn a_parameter_that_is_never_shown_needs_no_trait() {
    #[derive(Reflect, Debug)]
    struct Table<K, S> {
        #[reflect(skip)]
        _key: K,
        map: HashMap<u8, u8, S>,
    }
    #[derive(Reflect)]
    #[reflect(bound = "S: std::hash::BuildHasher")]
    struct Overridden<S>(Vec<HashMap<u8, u8, S>>);
    #[derive(Reflect)]
    struct Length<Unit>(f32, PhantomData<Unit>);
    #[derive(Reflect, std::fmt::Debug)]
    struct Id<T>(u8, PhantomData<T>);
    let table = Table { _key: Plain, map: HashMap::from([(1, 2)]) };
    assert_eq!(value_of(&table).path("map[1]").unwrap().uint().unwrap(), 2);
    assert_eq!(format!("{table:?}"), "Table { map: {1: 2}, .. }");
    assert_eq!(kinds::<Overridden<std::hash::RandomState>>(), [Kind::Slice]);
    assert_eq!(kinds::<Length<Plain>>(), [Kind::F32, Kind::Struct]);
    assert_eq!(debug(&Id::<u8>(1, PhantomData)).to_string(), "Id(1, PhantomData<u8>)");
}

#[test]
fn generic_keys_and_cells_keep_their_kind() {
    #[derive(Reflect)]
    struct Cache<K, V, C>(HashMap<K, V>, BTreeMap<K, V>, std::cell::Cell<C>);
    assert_eq!(kinds::<Cache<String, u8, u8>>(), [Kind::Map, Kind::Map, Kind::Cell]);
}

#[test]
fn every_attribute_works_with_every_sort_of_parameter() {
    #[derive(Reflect, Debug)]
    struct Inner<T> {
        promoted: T,
    }
    #[derive(Reflect, Debug)]
    #[reflect(tag(a = "b"), export, without(Default))]
    struct Win<'a, T, const N: usize> {
        #[reflect(opaque, tag(c = "d"))]
        cells: &'a [T; N],
        #[reflect(embed)]
        inner: Inner<T>,
        #[reflect(redact, readonly)]
        secret: &'a [T; N],
        #[reflect(skip)]
        _skipped: &'a [T; N],
    }
    let cells = [1u8, 2];
    let win = Win { cells: &cells, inner: Inner { promoted: 3 }, secret: &cells, _skipped: &cells };
    assert_eq!(kinds::<Win<'_, u8, 2>>(), [Kind::Opaque, Kind::Struct, Kind::Pointer]);
    assert_eq!(value_of_borrowed(&win).path("promoted").unwrap().uint().unwrap(), 3);
    assert_eq!(
        format!("{win:?}"),
        "Win { cells: [1, 2], inner: Inner { promoted: 3 }, secret: <redacted>, .. }"
    );
    assert_eq!(format!("{win:#?}"), format!("{:#?}", debug(&win)));
}

#[allow(dead_code, non_camel_case_types)]
mod shadowed {
    pub struct Option;
    pub struct Some;
    pub struct None;
    pub struct Ok;
    pub type Result = ();
    pub mod core {}
    pub struct Field;
    pub struct Type;
    pub struct Sized;
    pub struct usize;
    pub struct str;
    #[derive(Debug)]
    pub struct Vec<T>(pub T);
    #[derive(Debug)]
    pub struct String;

    #[derive(reflect_core::Reflect, reflect_fmt::Debug)]
    pub enum E {
        A(u8, Vec<super::Foreign>, String),
        None,
    }

    #[derive(reflect_core::Reflect, reflect_fmt::Debug)]
    pub struct S<T>(#[reflect(tag(a = "b"))] pub T, pub E);
}

#[test]
fn shadowed_names_change_nothing() {
    use shadowed::{E, S};
    let value = S(1, E::A(2, shadowed::Vec(Foreign(3)), shadowed::String));
    assert_eq!(debug(&value).to_string(), "S(1, A(2, Vec(Foreign(3)), String))");
    assert_eq!(value_of(&value).path("1.1").unwrap().kind(), Kind::Opaque);
}

#[test]
fn a_renamed_wrapper_is_not_taken_for_another() {
    use std::option::Option as Vec;
    use std::vec::Vec as Option;
    #[derive(Reflect, Debug)]
    struct Swapped(Vec<Foreign>, Option<Foreign>);
    assert_eq!(
        format!("{:?}", Swapped(Some(Foreign(1)), vec![Foreign(2)])),
        "Swapped(Some(Foreign(1)), [Foreign(2)])"
    );
}

#[derive(Reflect, Debug)]
#[deprecated]
struct Old;

#[derive(Reflect, Debug)]
enum Aging {
    #[deprecated]
    Gone,
    Kept {
        #[deprecated]
        x: u8,
        _pad: u8,
    },
    #[expect(deprecated)]
    Holds(Old),
}

#[derive(Reflect, Debug)]
enum Never {}

#[test]
fn deprecated_and_empty_items_raise_no_lint() {
    assert_eq!(
        [type_of::<Aging>(), type_of::<Never>()].map(|ty| ty.variants().unwrap().len()),
        [3, 0]
    );
}

mod framework {
    pub use {reflect_core as reflect, reflect_fmt as print};
}

#[test]
fn the_crates_can_be_re_exported() {
    macro_rules! declare {
        ($name:ident) => {
            #[derive(framework::reflect::Reflect, framework::print::Debug)]
            #[reflect(crate = $crate::derive::edge_cases::framework::reflect, fmt_crate = "framework::print")]
            struct $name(u8);
        };
    }
    declare!(Via);
    assert_eq!(format!("{:?}", Via(1)), "Via(1)");
}

#[test]
fn a_skipped_field_keeps_the_others_names() {
    #[derive(Reflect, Debug)]
    struct Row(u8, #[cfg(false)] u64, #[reflect(skip)] Plain, u32);
    let row = Row(1, Plain, 3);
    assert_eq!(names::<Row>(), ["0", "2"]);
    assert_eq!(type_of::<Row>().field(1).unwrap().offset(), std::mem::offset_of!(Row, 2));
    assert_eq!(value_of(&row).path("2").unwrap().uint().unwrap(), 3);
    assert_eq!(format!("{row:?}"), "Row(1, 3, ..)");
}

#[test]
fn attributes_combine_and_work_in_variants() {
    #[derive(Reflect, Debug)]
    enum Auth {
        #[reflect(tag(json = "basic"))]
        Basic {
            #[reflect(tag(json = "pw"), redact)]
            password: String,
        },
    }
    let variant = type_of::<Auth>().variant_by_name("Basic").unwrap();
    assert_eq!(
        (variant.tag("json"), variant.field(0).unwrap().tag("json")),
        (Some("basic"), Some("pw"))
    );
    assert_eq!(
        format!("{:?}", Auth::Basic { password: "x".into() }),
        "Basic { password: <redacted> }"
    );
}

#[test]
fn an_unsized_tail_compiles_and_prints() {
    #[derive(Reflect, Debug)]
    struct Name(str);
    #[derive(Reflect, Debug)]
    struct Named(u8, Name);
    #[derive(Reflect, Debug)]
    struct Packet<T: ?Sized> {
        id: u8,
        #[reflect(redact)]
        key: u8,
        body: T,
    }
    let packet = Packet { id: 1, key: 9, body: [2u8, 3] };
    assert_eq!(kinds::<Packet<[u8; 2]>>(), [Kind::U8, Kind::U8, Kind::Array]);
    let sliced: &Packet<[u8]> = &packet;
    assert_eq!(format!("{sliced:?}"), "Packet { id: 1, key: <redacted>, body: [2, 3] }");
    assert_eq!(format!("{:?}", None::<&Named>), "None");
}

#[test]
fn a_field_with_only_debug_is_opaque_inside_its_wrappers() {
    #[derive(Reflect, Debug)]
    #[repr(align(64))]
    struct Conn {
        pub one: Foreign,
        pub many: Option<Vec<Box<Foreign>>>,
        pub error: Box<dyn std::error::Error>,
        pub hook: for<'a> fn(&'a str, &'a str) -> &'a str,
        pub map: HashMap<u8, Foreign>,
    }
    let mut conn = Conn {
        one: Foreign(1),
        many: Some(vec![]),
        error: "boom".into(),
        hook: |a, _| a,
        map: HashMap::new(),
    };
    assert_eq!(
        kinds::<Conn>(),
        [Kind::Opaque, Kind::Option, Kind::Opaque, Kind::Opaque, Kind::Map]
    );
    value_of_mut(&mut conn).field(0).unwrap().set(Foreign(2)).unwrap();
    value_of_mut(&mut conn).field(1).unwrap().elem().unwrap().push(Box::new(Foreign(3))).unwrap();
    let third = value_of(&conn).path("many[0]").unwrap().elem().unwrap();
    assert_eq!(
        (&conn.one, third.kind(), third.interface().unwrap()),
        (&Foreign(2), Kind::Opaque, &Foreign(3))
    );
    assert_eq!(
        pretty(&value_of(&conn).field(1).unwrap().elem().unwrap().slice(0, 1).unwrap()).to_string(),
        "[Foreign(3)]"
    );
    assert!(format!("{conn:?}").starts_with(
        "Conn { one: Foreign(2), many: Some([Foreign(3)]), error: \"boom\", hook: 0x"
    ));
}

#[test]
fn a_probe_that_cannot_compile_can_be_turned_off() {
    #[derive(Reflect)]
    #[reflect(without(Default))]
    struct Text<'a>(&'a str);
    impl Default for Text<'static> {
        fn default() -> Self {
            Text("default")
        }
    }
    #[derive(Reflect)]
    struct Outer<'a>(Text<'a>);
    assert_eq!(debug(&Outer(Text::default())).to_string(), "Outer(Text(\"default\"))");
}

#[test]
fn an_opaque_type_is_a_leaf() {
    #[derive(Reflect, Debug, PartialEq, Clone)]
    #[reflect(opaque)]
    #[repr(transparent)]
    struct Handle(u32);
    assert_eq!((type_of::<Handle>().kind(), type_of::<Handle>().name()), (Kind::Opaque, "Handle"));
    assert_eq!(pretty(&[Handle(1)]).to_string(), "[Handle(1)]");
    assert!(
        value_of(&Handle(1)).deep_copy().unwrap().value().deep_equal(value_of(&Handle(1))).unwrap()
    );
}

#[test]
fn an_enum_may_have_more_variants_than_a_byte_counts() {
    #[rustfmt::skip]
    #[derive(Reflect, Debug, PartialEq)]
    enum Glyph {
        G0, G1, G2, G3, G4, G5, G6, G7, G8, G9, G10, G11, G12, G13, G14, G15, G16, G17, G18, G19,
        G20, G21, G22, G23, G24, G25, G26, G27, G28, G29, G30, G31, G32, G33, G34, G35, G36, G37,
        G38, G39, G40, G41, G42, G43, G44, G45, G46, G47, G48, G49, G50, G51, G52, G53, G54, G55,
        G56, G57, G58, G59, G60, G61, G62, G63, G64, G65, G66, G67, G68, G69, G70, G71, G72, G73,
        G74, G75, G76, G77, G78, G79, G80, G81, G82, G83, G84, G85, G86, G87, G88, G89, G90, G91,
        G92, G93, G94, G95, G96, G97, G98, G99, G100, G101, G102, G103, G104, G105, G106, G107,
        G108, G109, G110, G111, G112, G113, G114, G115, G116, G117, G118, G119, G120, G121, G122,
        G123, G124, G125, G126, G127, G128, G129, G130, G131, G132, G133, G134, G135, G136, G137,
        G138, G139, G140, G141, G142, G143, G144, G145, G146, G147, G148, G149, G150, G151, G152,
        G153, G154, G155, G156, G157, G158, G159, G160, G161, G162, G163, G164, G165, G166, G167,
        G168, G169, G170, G171, G172, G173, G174, G175, G176, G177, G178, G179, G180, G181, G182,
        G183, G184, G185, G186, G187, G188, G189, G190, G191, G192, G193, G194, G195, G196, G197,
        G198, G199, G200, G201, G202, G203, G204, G205, G206, G207, G208, G209, G210, G211, G212,
        G213, G214, G215, G216, G217, G218, G219, G220, G221, G222, G223, G224, G225, G226, G227,
        G228, G229, G230, G231, G232, G233, G234, G235, G236, G237, G238, G239, G240, G241, G242,
        G243, G244, G245, G246, G247, G248, G249, G250, G251, G252, G253, G254, G255, G256, G257,
        G258, G259, G260, G261, G262, G263, G264, G265, G266, G267, G268, G269, G270, G271, G272,
        G273, G274, G275, G276, G277, G278, G279, G280, G281, G282, G283, G284, G285, G286, G287,
        G288, G289, G290, G291, G292, G293, G294, G295, G296, G297, G298, G299,
    }
    let mut glyph = Glyph::G0;
    value_of_mut(&mut glyph).parse("G299").unwrap();
    assert_eq!(
        (format!("{glyph:?}"), value_of(&glyph).variant().unwrap().index()),
        ("G299".into(), 299)
    );
}

#[test]
fn generated_code_hides_no_type_of_the_users() {
    #[derive(Reflect)]
    struct Fine(u8);
    #[derive(Reflect)]
    struct Ticket(Fine);
    assert!(type_of::<Ticket>().field(0).unwrap().ty().is::<Fine>());
}

#[test]
fn two_types_that_are_both_spelled_with_dollar_crate_keep_their_own_tables() {
    macro_rules! entity {
        () => {
            reflect_tests::with_id!(Entity { other: Vec<$crate::Id> });
        };
    }
    entity!();
    let fields = type_of::<Entity>().fields().unwrap();
    assert_eq!(
        fields.map(|field| field.ty().to_string()).collect::<Vec<_>>(),
        ["Vec<u64>", "Vec<String>"]
    );
}

#[test]
fn fields_with_the_same_text_may_have_different_types() {
    struct Even<const IS_EVEN: bool>;
    trait Pick {
        type Chosen;
    }
    impl Pick for Even<true> {
        type Chosen = Vec<fn(&'static String)>;
    }
    impl Pick for Even<false> {
        type Chosen = Vec<for<'a> fn(&'a String)>;
    }
    // One of these types is a subtype of the other, so the compiler accepts one in place of the other.
    #[derive(Reflect)]
    struct Pair {
        first: <Even<{ line!().is_multiple_of(2) }> as Pick>::Chosen,
        second: <Even<{ line!().is_multiple_of(2) }> as Pick>::Chosen,
    }

    let field = |index| type_of::<Pair>().field(index).unwrap().ty();
    assert_ne!(field(0), field(1));
}

#[test]
fn a_macro_argument_may_be_a_dyn_type_with_a_plus() {
    macro_rules! declare {
        ($shown:ty) => {
            #[derive(Reflect, reflect_fmt::Debug)]
            struct Holder {
                shown: &'static $shown,
                all: Vec<Box<$shown>>,
            }
        };
    }
    declare!(dyn Debug + Send);

    let holder = Holder { shown: &1, all: vec![Box::new('a')] };
    assert_eq!(format!("{holder:?}"), "Holder { shown: 1, all: ['a'] }");
}

#[test]
fn a_macro_may_hide_self_in_a_field_with_a_serde_function() {
    macro_rules! link {
        () => { Option<Box<Self>> };
    }
    #[derive(Reflect, ::serde::Serialize)]
    struct Node {
        #[serde(default = "Option::default")]
        pub next: link!(),
    }

    assert!(type_of::<Node>().field(0).unwrap().ty().is::<Option<Box<Node>>>());
}
