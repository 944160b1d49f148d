//! `json`, against serde's derive where that has a form.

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
