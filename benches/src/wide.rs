//! Every other feature, at several sizes and on shapes that the peers' rows do not cover. Where compiled
//! Rust can do the same, it runs beside us as `std`.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::time::Duration;

use reflect_core::{Builder, Path, Registry, deep_equal, type_of, value_of, value_of_mut};
use reflect_fmt::{debug, diff, fprintf, pretty, sprintf};

use crate::measure::Cases;
use crate::records::{leak, ours, plain};
use crate::writes;

macro_rules! twins {
    ($($module:ident $debug:path;)*) => {$(
        mod $module {
            use reflect_core::Reflect;
            use $debug;

            include!(concat!(env!("OUT_DIR"), "/large.rs"));

            #[derive(Reflect, Debug)]
            pub struct Holder<T>(pub T);

            #[derive(Reflect, Debug)]
            pub enum Token<'a> {
                Word(&'a str),
                Quoted { text: std::borrow::Cow<'a, str>, escapes: &'a [u16] },
            }

            pub fn tokens(size: usize) -> Vec<Token<'static>> {
                let token = |n: usize| match n % 3 {
                    0 => Token::Quoted { text: n.to_string().into(), escapes: &[3, 14] },
                    _ => Token::Word("borrowed"),
                };
                (0..size).map(token).collect()
            }

            #[derive(Reflect, Debug)]
            pub struct Texts(pub Vec<String>);

            #[derive(Reflect, Debug)]
            pub struct Numbers(pub Vec<u32>);

            #[derive(Reflect, Debug, Clone)]
            pub enum Expr {
                Nil,
                Number(i64),
                Name { text: String, line: u32 },
                Add(Box<Expr>, Box<Expr>),
                Call(Option<Box<Expr>>, Vec<Expr>),
            }

            /// A tree of about `size` nodes.
            pub fn expr(size: usize) -> Expr {
                match size {
                    0 => Expr::Nil,
                    1 => Expr::Number(42),
                    2 => Expr::Name { text: "name".into(), line: 7 },
                    _ if size % 2 == 0 => Expr::Add(expr(size / 2).into(), expr(size / 2 - 1).into()),
                    _ => Expr::Call(Some(expr(size / 3).into()), vec![expr(size / 3), expr(size / 3 - 1)]),
                }
            }
        }
    )*};
}
twins! {
    mine reflect_fmt::Debug;
    theirs std::fmt::Debug;
}

pub fn cases() -> Cases {
    let mut cases = Cases::default();
    small_values(&mut cases);
    verbs(&mut cases);
    for size in [10, 10_000, 100_000] {
        containers(&mut cases, size);
        printers(&mut cases, size);
        crate::changes::add(&mut cases, size);
    }
    cases
}

fn small_values(cases: &mut Cases) {
    macro_rules! beside_std {
        ($($row:literal, $format:literal, $ours:expr, $theirs:expr;)*) => {$(
            let (ours, theirs) = (&*leak($ours), &*leak($theirs));
            cases.repeat($row, "ours", writes!($format, black_box(ours)));
            cases.repeat($row, "std", writes!($format, black_box(theirs)));
        )*};
    }
    beside_std! {
        "{:?} of a two-field struct", "{:?}", ours::Tiny { x: 3, y: -14 }, plain::Tiny { x: 3, y: -14 };
        "{:?} of a newtype variant", "{:?}", mine::expr(1), theirs::expr(1);
        "{:?} of a unit variant", "{:?}", mine::expr(0), theirs::expr(0);
        "{:?} of one of 5,000 variants", "{:?}", mine::Long::Variant4321, theirs::Long::Variant4321;
        "{:?} of a generic struct", "{:?}", mine::Holder(1), theirs::Holder(1);
        "{:?} of 200 fields", "{:?}", mine::Broad::default(), theirs::Broad::default();
        "{:#x?} of a record", "{:#x?}", ours::record(1), plain::record(1);
        "{:8.2?} of a record", "{:8.2?}", ours::record(1), plain::record(1);
    }

    let (broad, record, long) = (
        value_of(leak(mine::Broad::default())),
        value_of(leak(ours::record(1))),
        leak(mine::Long::Variant0),
    );
    let (list, path, hasher) =
        (value_of(ours::list(10)), Path::parse("[7].at.x").unwrap(), RandomState::new());
    let mut slot = value_of_mut(leak(ours::record(1)));
    let (account, mut registry) =
        (leak(ours::Account { number: 1, owner: ours::record(1) }), Registry::new());
    registry.add::<ours::Record>().unwrap().add::<ours::Account>().unwrap();
    macro_rules! alone {
        ($($row:literal, $operation:expr;)*) => {$(cases.repeat($row, "ours", move |_| u64::from($operation));)*};
    }
    alone! {
        "field by name, of 200", black_box(broad).field_by_name(black_box("field_number_150")).is_ok();
        "parse one of 5,000 variants", value_of_mut(black_box(&mut *long)).parse(black_box("Variant4321")).is_ok();
        "parse a duration", Builder::of::<Duration>().parse(black_box("1m30s")).is_ok();
        "set by path, from text", value_of_mut(black_box(&mut *account)).parse_at(black_box("owner.visits"), "8080").is_ok();
        "find a type in a registry", registry.builder(black_box("Record")).is_ok();
        "set by type", black_box(&mut slot).reborrow().field(3).unwrap().set(black_box(7i64)).is_ok();
        "interface", black_box(record).field(3).unwrap().interface::<i64>().is_ok();
        "path with an index, for any type", black_box(list).at(&path).is_ok();
        "find a method by name", black_box(record).method_by_name(black_box("add")).is_ok();
        "convert a number", black_box(record).field(3).unwrap().convert::<f32>().is_ok();
        "hash a type", hasher.hash_one(black_box(type_of::<ours::Record>())) > 0;
        "miss a field", black_box(black_box(record).field_by_name(black_box("balanse"))).is_err();
        "miss a field, and show the error", black_box(record).field_by_name("balanse").unwrap_err().to_string().is_empty();
        "pretty of a two-field struct", pretty(black_box(&ours::Tiny { x: 3, y: 4 })).to_string().is_empty();
    }
}

fn verbs(cases: &mut Cases) {
    macro_rules! beside_std {
        ($($go:literal, $rust:literal, $value:expr;)*) => {$(
            let row = concat!("sprintf! ", $go);
            cases.repeat(row, "ours", |_| black_box(sprintf!($go, black_box($value))).len() as u64);
            cases.repeat(row, "std", |_| black_box(format!($rust, black_box($value))).len() as u64);
            let row = concat!("fprintf! ", $go);
            cases.repeat(row, "ours", |text| fprintf!(text, $go, black_box($value)).is_ok().into());
            cases.repeat(row, "std", writes!($rust, black_box($value)));
        )*};
    }
    beside_std! {
        "%d", "{}", 123_456;
        "%#x", "{:#x}", 123_456;
        "%8.3f", "{:8.3}", 1234.5678;
        "%g", "{}", 1234.5678;
        "%s", "{}", "héllo";
        "%-12s", "{:12}", "héllo";
        "%q", "{:?}", "héllo\twörld";
    }
}

fn containers(cases: &mut Cases, size: usize) {
    let mut add = |row: &str, contender, work: crate::measure::Work| {
        _ = cases.add(&format!("{row}, {size}"), contender, size, work)
    };
    let ([list, same], [derived, same_derived]) =
        ([(); 2].map(|()| ours::list(size)), [(); 2].map(|()| plain::list(size)));
    let [map, same_map] = [(); 2]
        .map(|()| &*leak((0..size as u32).map(|n| (n, n.to_string())).collect::<HashMap<_, _>>()));
    let [tree, same_tree] = [(); 2].map(|()| &*leak(mine::expr(size)));
    let (numbers, edited) = (
        &*leak((0..size as u64).collect::<Vec<_>>()),
        leak((0..size as u64).map(ours::record).collect::<Vec<_>>()),
    );
    edited.remove(size / 2);
    let edited = &*edited;

    add(
        "iterate numbers",
        "ours",
        Box::new(move |_| {
            black_box(value_of(numbers)).iter().unwrap().flat_map(|n| n.uint()).sum()
        }),
    );
    add(
        "push numbers",
        "ours",
        Box::new(move |_| {
            let mut list = Vec::<u64>::new();
            numbers.iter().filter(|&&n| black_box(value_of_mut(&mut list)).push(n).is_ok()).count()
                as u64
        }),
    );
    add(
        "look up keys",
        "ours",
        Box::new(move |_| {
            (0..size as u32)
                .filter(|n| black_box(value_of(map)).map_index(value_of(n)).is_ok())
                .count() as u64
        }),
    );
    add(
        "look up keys",
        "std",
        Box::new(move |_| {
            (0..size as u32).filter(|n| black_box(map).contains_key(n)).count() as u64
        }),
    );
    add(
        "deep_equal of maps",
        "ours",
        Box::new(move |_| deep_equal(black_box(map), same_map).unwrap().into()),
    );
    add("deep_equal of maps", "std", Box::new(move |_| (black_box(map) == same_map).into()));
    add(
        "deep_equal of records",
        "ours",
        Box::new(move |_| deep_equal(black_box(list), same).unwrap().into()),
    );
    add(
        "deep_equal of records",
        "std",
        Box::new(move |_| (black_box(derived) == same_derived).into()),
    );
    add(
        "deep_equal of an enum tree",
        "ours",
        Box::new(move |_| deep_equal(black_box(tree), same_tree).unwrap().into()),
    );
    add(
        "deep_copy of records",
        "ours",
        Box::new(move |_| {
            black_box(value_of(list)).deep_copy().unwrap().value().len().unwrap() as u64
        }),
    );
    add(
        "deep_copy of records",
        "std",
        Box::new(move |_| black_box(black_box(derived).clone()).len() as u64),
    );
    add(
        "deep_copy of numbers",
        "ours",
        Box::new(move |_| {
            black_box(value_of(numbers)).deep_copy().unwrap().value().len().unwrap() as u64
        }),
    );
    add(
        "diff of records, one removed",
        "ours",
        Box::new(move |_| diff(black_box(list), edited).iter().count() as u64),
    );
    add(
        "diff of equal maps",
        "ours",
        Box::new(move |_| diff(black_box(map), same_map).iter().count() as u64),
    );
}

fn printers(cases: &mut Cases, size: usize) {
    let mut add = |row: &str, contender, work: crate::measure::Work| {
        _ = cases.add(&format!("{row}, {size}"), contender, size, work)
    };
    macro_rules! beside_std {
        ($($row:literal, $format:literal, $ours:expr, $theirs:expr;)*) => {$(
            let (ours, theirs) = (&*leak($ours), &*leak($theirs));
            add($row, "ours", Box::new(writes!($format, black_box(ours))));
            add($row, "std", Box::new(writes!($format, black_box(theirs))));
        )*};
    }
    let texts = || (0..size).map(|n| format!("Привет, 世界 номер {n} 🦀")).collect();
    let numbers = || (0..size as u32).map(|n| n.wrapping_mul(2_654_435_761) >> (n % 32)).collect();
    let ordered = &*leak((0..size).map(|n| (n, n % 2 == 0)).collect::<BTreeMap<_, _>>());
    beside_std! {
        "{:?} of an enum tree", "{:?}", mine::expr(size), theirs::expr(size);
        "{:?} of borrowed tokens", "{:?}", mine::tokens(size), theirs::tokens(size);
        "{:?} of text that is not ASCII", "{:?}", mine::Texts(texts()), theirs::Texts(texts());
        "{:?} of numbers", "{:?}", mine::Numbers(numbers()), theirs::Numbers(numbers());
        "{:?} of a map", "{:?}", debug(ordered), ordered;
    }
    let (hashed, texts) =
        (&*leak(ordered.iter().collect::<HashMap<_, _>>()), &*leak(mine::Texts(texts())));
    add(
        "%v of a hash map, sorted",
        "ours",
        Box::new(move |text| fprintf!(text, "%v", hashed).is_ok().into()),
    );
    add(
        "pretty of text that is not ASCII",
        "ours",
        Box::new(writes!("{}", pretty(texts).unlimited())),
    );
}
