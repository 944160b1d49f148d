//! Any text as a path: `cargo +nightly fuzz run path -- -dict=fuzz/path.dict -max_len=128`.

#![no_main]

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use reflect_core::{Error, ErrorKind, Path, Reflect, Value, value_of};
use reflect_fmt::sprintf;

#[derive(Reflect)]
struct Root {
    point: Point,
    list: Vec<Point>,
    names: HashMap<String, Point>,
    ints: BTreeMap<i8, u8>,
    chars: BTreeMap<char, u8>,
    colors: BTreeMap<Color, u8>,
    set: BTreeSet<u8>,
    shapes: [Shape; 3],
    some: Option<Box<Point>>,
    none: Option<Point>,
}

#[derive(Reflect)]
struct Point {
    x: u8,
    r#type: (u8, String),
}

#[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
enum Color {
    Red,
    Green,
}

#[derive(Reflect)]
enum Shape {
    Empty,
    Dot(Point),
    Line { x: u8 },
}

// No two leaves are equal, so that a path to the wrong one shows.
static ROOT: LazyLock<Root> = LazyLock::new(|| {
    let point = |x| Point { x, r#type: (x + 100, format!("p{x}")) };
    Root {
        point: point(1),
        list: vec![point(2), point(3)],
        names: [("", 4), ("a", 5), ("é\n\"]", 6)].map(|(key, x)| (key.into(), point(x))).into(),
        ints: [(-7, 7), (0, 8), (127, 9)].into(),
        chars: [('c', 10), ('\'', 11), ('é', 12)].into(),
        colors: [(Color::Red, 13), (Color::Green, 14)].into(),
        set: [15, 16].into(),
        shapes: [Shape::Empty, Shape::Dot(point(17)), Shape::Line { x: 18 }],
        some: Some(Box::new(point(19))),
        none: None,
    }
});

/// Checks an error, and gives a result in a form that can be compared.
fn outcome(text: &str, result: Result<Value<'_>, Error>) -> Result<String, String> {
    result.map(|value| sprintf("%T %#[1]v", &[value])).map_err(|error| {
        // An error starts with the name of the call that failed.
        let message = error.to_string();
        let message =
            message.strip_prefix("`at`").map_or(message.clone(), |rest| format!("`path`{rest}"));
        assert!(!message.contains(char::is_control), "a raw control character in {message:?}");
        assert!(error.position().is_some_and(|at| text.is_char_boundary(at)), "{message}");
        message
    })
}

fuzz_target!(|text: &str| {
    let root = value_of(&*ROOT);
    let by_text = outcome(text, root.path(text));
    match Path::parse(text) {
        Ok(path) => {
            assert_eq!(outcome(text, root.at(&path)), by_text);

            let typed = Path::parse_for::<Root>(text).expect("`parse` took it");
            assert_eq!(outcome(text, root.at(&typed)), by_text);

            // It displays in one spelling, so an error's position may move.
            let shown = path.to_string();
            let again = Path::parse(&shown).expect("a displayed path parses");
            assert_eq!(again, path);
            assert_eq!(outcome(&shown, root.at(&again)).ok(), by_text.ok());
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Syntax);
            let by_parse = outcome(text, Err(error));
            // Text is followed as it is read, so a step before the malformed one may fail first.
            let first = root.path(text).expect_err("a malformed path leads nowhere");
            assert!(by_text == by_parse || first.position() < error.position());
        }
    }
});
