//! Paths such as `friends[0].name` are parsed, printed and followed.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use reflect_core::ErrorKind::{Nil, NotFound, Syntax, WouldBlock, WrongKind};
use reflect_core::{Path, Reflect, value_of, value_of_mut};
use reflect_tests::random::{Random, Rng};
use reflect_tests::{message, refusal};

#[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
enum Day {
    Mon,
    Tue,
}

#[derive(Reflect)]
struct Person {
    pub r#type: Result<(u8, u8), ()>,
    pub friends: Vec<Option<Box<Person>>>,
    pub scores: HashMap<String, (u8, u8)>,
    pub keyed: (BTreeMap<i8, u8>, BTreeMap<char, u8>, BTreeMap<bool, u8>, BTreeMap<Day, u8>),
    pub shared: Rc<RefCell<(u8, RefCell<u8>)>>,
}

fn person(friends: Vec<Option<Box<Person>>>) -> Person {
    let scores = [("math".into(), (1, 2)), ("a\"]\n\u{1b}é".into(), (3, 4))].into();
    let keyed = ([(-1, 5)].into(), [('\'', 6)].into(), [(true, 7)].into(), [(Day::Tue, 8)].into());
    Person { r#type: Ok((9, 10)), friends, scores, keyed, shared: Rc::new((11, 12.into()).into()) }
}

#[test]
fn text_and_parsed_paths_read_and_write_the_same_places() {
    let cases = [
        (r#"friends[0].scores["math"].1"#, 2),
        (r#" .friends [ 0 ] . scores[ 'math' ].1 "#, 2),
        ("scores[math].0", 1),
        (r#"scores["a\"]\n\u{1b}é"].0"#, 3),
        ("keyed.0[-1]", 5),
        (r"keyed.1['\'']", 6),
        ("keyed.2[true]", 7),
        ("keyed.3[Tue]", 8),
        ("keyed.3[#0]", 8),
        ("type.0.0", 9),
        ("r#type.0.1\r\n", 10),
    ];
    for (text, expected) in cases {
        let mut root = person(vec![Some(Box::new(person(vec![])))]);
        assert_eq!(value_of(&root).path(text).unwrap().uint().unwrap(), expected, "{text}");
        for (path, new) in [
            (Path::parse(text), 20),
            (Path::parse_for::<Person>(text), 21),
            (Path::parse_for::<u8>(text), 22),
        ] {
            value_of_mut(&mut root).at(&path.unwrap()).unwrap().set_uint(new).unwrap();
            assert_eq!(value_of(&root).path(text).unwrap().uint().unwrap(), new, "{text}");
        }
    }
}

#[test]
fn an_error_gives_the_position() {
    let root = person(vec![None]);
    let cases = [
        ("friends[1]", NotFound, 7),
        ("friends[0].scores", Nil, 11),
        ("friends[x]", Syntax, 7),
        ("scores[\"art\"]", NotFound, 6),
        ("keyed.3[Mon]", NotFound, 7),
        ("keyed[0]", WrongKind, 5),
        ("shared.0", WrongKind, 7),
        ("friends[0", Syntax, 9),
        ("friends..x", Syntax, 8),
        ("friends x", Syntax, 8),
        ("scores[\"a", Syntax, 9),
        ("scores[\"\\q\"]", Syntax, 8),
        ("scores[\"\\u{d800}\"]", Syntax, 8),
        ("scores[\"\\u{+61}\"]", Syntax, 8),
    ];
    for (text, kind, position) in cases {
        let error = value_of(&root).path(text).unwrap_err();
        assert_eq!((error.kind(), error.position()), (kind, Some(position)), "{text}: {error}");
    }
    assert_eq!(
        message(value_of(&root).path("freinds[0]")),
        "`path` at byte 0 on `behaviour::values::paths::Person`: no field `freinds`; did you mean `friends`?"
    );
}

#[test]
fn with_path_enters_shared_cells() {
    let mut root = person(vec![]);
    let other = root.shared.clone();
    value_of_mut(&mut root).with_path("shared.1", |mut inner| inner.set(13u8)).unwrap().unwrap();
    assert_eq!(value_of(&root).with_path("shared.1", |inner| inner.uint()).unwrap().unwrap(), 13);
    let held = other.borrow_mut();
    assert_eq!(
        (refusal(value_of(&root).with_path("shared.0", |_| ())), *held.1.borrow()),
        (WouldBlock, 13)
    );
}

#[test]
fn any_key_can_be_quoted_and_no_text_panics() {
    let mut rng = Rng::with_seed(1);
    let root = person(vec![]);
    for _ in 0..2000 {
        let key = String::random(&mut rng, 3);
        assert!(
            value_of(&HashMap::from([(key.clone(), 1)])).path(&format!("[{key:?}]")).is_ok(),
            "{key:?}"
        );
        let pieces = ["scores", ".", "[", "]", "\"", "'", "\\", "u{", "}", "#", "0", "é", " ", "r"];
        let text: String = (0..rng.usize(..8)).map(|_| rng.choice(pieces).unwrap()).collect();
        let parsed = Path::parse(&text).and_then(|path| value_of(&root).at(&path));
        assert_eq!(value_of(&root).path(&text).is_ok(), parsed.is_ok(), "{text}");
    }
}

#[test]
fn a_path_is_its_steps_and_its_text_parses_back() {
    use reflect_core::{Path, Step};

    let texts = ["", "a b", "]", "\"", "'", "\\", "#1", "7", "007", "-7", "\n", "é", "*", " x"];
    let mut path = Path::from_iter([Step::Field("a".into()), Step::Index(3), Step::Entry(2)]);
    for text in texts {
        path.push(Step::Text(text.into()));
        text.chars().for_each(|c| path.push(Step::Char(c)));
    }
    path.push(Step::Key("Red".into()));
    assert_eq!(path.to_string().parse::<Path>().unwrap(), path);
    assert_eq!(path.pop(), Some(Step::Key("Red".into())));

    for typed in ["a\u{84}b", "[a\u{84}b]"].map(|text| Path::parse(text).unwrap()) {
        assert_eq!(typed.to_string().parse::<Path>().unwrap(), typed);
    }

    let spellings = ["a[3].b", " .a [ 3 ] . r#b "].map(|text| Path::parse(text).unwrap());
    assert_eq!(std::collections::HashSet::from(spellings).len(), 1);
}

#[test]
fn a_key_with_a_control_character_displays_as_an_equal_path() {
    let path = reflect_core::Path::parse("[a\u{17}]").unwrap();
    assert_eq!(reflect_core::Path::parse(&path.to_string()).unwrap(), path);
}
