//! The `json` printer matches `serde_json`, and also prints values that serde cannot.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::sync::Mutex;

use reflect_core::Reflect;
use reflect_fmt::json;
use serde::Serialize;

#[derive(Reflect, Serialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Id(u32);

#[derive(Reflect, Serialize, Debug)]
struct Marker;

#[derive(Reflect, Serialize, Debug)]
enum Event {
    Idle,
    Key(char),
    Move(i32, i32),
    Resize { width: u16, scale: f32 },
    Empty {},
}

#[derive(Reflect, Serialize, Debug)]
struct Log {
    r#type: String,
    events: Vec<Event>,
    by_id: BTreeMap<Id, BTreeMap<bool, Option<f64>>>,
    seen: BTreeSet<i128>,
    rest: ((), (u8,), Marker, [u8; 2], Box<str>),
    path: PathBuf,
    id: uuid::Uuid,
}

#[test]
fn it_is_what_serde_writes() {
    let log = Log {
        r#type: "a \"b\" \\ \n\t\r\u{1} é".into(),
        events: vec![
            Event::Idle,
            Event::Key('"'),
            Event::Move(-1, 2),
            Event::Resize { width: 3, scale: 0.1 },
            Event::Empty {},
        ],
        by_id: [(Id(1), [(true, None), (false, Some(1e21))].into()), (Id(2), [].into())].into(),
        seen: [i128::MIN, 0].into(),
        rest: ((), (1,), Marker, [2, 3], "".into()),
        path: "/tmp/a b".into(),
        id: uuid::Uuid::from_u128(7),
    };
    assert_eq!(json(&log).to_string(), serde_json::to_string(&log).unwrap());
}

#[test]
fn what_json_lacks_has_a_form() {
    #[derive(Reflect)]
    struct Ring(RefCell<Option<Rc<Ring>>>);

    let (ring, lock, live) = (Rc::new(Ring(None.into())), Mutex::new(1), Rc::new(1));
    ring.0.replace(Some(ring.clone()));
    let _held = lock.lock();
    let odd = (
        [f64::NAN, f64::NEG_INFINITY],
        &ring,
        &lock,
        (OnceCell::<u8>::new(), Rc::downgrade(&live), Weak::<u8>::new()),
        BTreeMap::from([(Some((1, "a")), 2), (None, 3)]),
        "\u{1b}[31m\u{7f}\u{9b}\u{2028}",
    );
    let text = json(&odd).to_string();
    ring.0.take();
    assert_eq!(
        text,
        r#"[["NaN","-inf"],"<cycle>","<locked>",[null,"<weak>",null],{"null":3,"(1, \"a\")":2},"\u001b[31m\u007f\u009b\u2028"]"#
    );
    serde_json::from_str::<serde_json::Value>(&text).unwrap();
}

#[test]
fn paths_and_c_strings_are_plain_strings() {
    let path = PathBuf::from("C:\\new \"é\"\n");
    let paths = (&path, path.as_path(), BTreeMap::from([(&path, 1)]));
    let expected = serde_json::to_string(&paths).unwrap();
    assert_eq!(json(&paths).to_string(), expected);
    assert_eq!(json(path.as_os_str()).to_string(), serde_json::to_string(&path).unwrap());
    assert_eq!(json(c"a\xff\x1b").to_string(), r#""a\\xff\u001b""#);
}

#[test]
fn a_system_time_is_in_rfc_3339() {
    use std::time::{Duration, UNIX_EPOCH};

    // The texts are those of `date -u -d @SECONDS`.
    for (time, text) in [
        (UNIX_EPOCH + Duration::from_secs(1_709_210_096), "2024-02-29T12:34:56Z"),
        (UNIX_EPOCH - Duration::from_millis(500), "1969-12-31T23:59:59.500000000Z"),
        (UNIX_EPOCH - Duration::from_secs(2_203_891_200), "1900-03-01T00:00:00Z"),
    ] {
        assert_eq!(json(&time).to_string(), format!("{text:?}"));
    }
    let years = |count: u64| Duration::from_hours(count * 365 * 24);
    let beyond = [UNIX_EPOCH.checked_add(years(9000))].into_iter();
    for time in
        beyond.chain([1980, 9000].map(|count| UNIX_EPOCH.checked_sub(years(count)))).flatten()
    {
        assert_eq!(json(&time).to_string(), format!("\"{time:?}\""));
    }
}

#[test]
fn different_keys_stay_different() {
    #[track_caller]
    fn check<K: Reflect + Ord, const N: usize>(keys: [K; N], expected: [&str; N]) {
        // Each value is a map of the same sort, whose keys must be counted apart.
        let inner = || BTreeMap::from([(None, 0), (Some("null"), 1)]);
        let text = json(&BTreeMap::from(keys.map(|key| (key, inner())))).to_string();
        let entries = expected.map(|key| format!(r#"{key:?}:{{"null":0,"null #2":1}}"#));
        assert_eq!(text, format!("{{{}}}", entries.join(",")));
        let read: serde_json::Map<_, _> = serde_json::from_str(&text).unwrap();
        assert_eq!(read.len(), N);
    }

    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Token(#[reflect(redact)] u8);
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Partial(u8, #[reflect(skip)] u8);
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    #[reflect(opaque)]
    struct Leaf(u8);
    impl std::fmt::Debug for Leaf {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("leaf")
        }
    }

    check([None, Some("null"), Some("null #2")], ["null", "null #2", "null #2 #2"]);
    check([None, Some(None), Some(Some(1))], ["null", "null #2", "1"]);
    check([1, 2, 3].map(Token), ["<redacted>", "<redacted> #2", "<redacted> #3"]);
    check([Partial(1, 1), Partial(1, 2)], ["Partial(1, ..)", "Partial(1, ..) #2"]);
    check([Leaf(1), Leaf(2)], ["leaf", "leaf #2"]);
    check([c"\\xff", c"\xfe", c"\xff"], ["\\xff", "\\xfe", "\\xff #2"]);
    check([Ok(1), Err(1)], ["Ok(1)", "Err(1)"]);
}
