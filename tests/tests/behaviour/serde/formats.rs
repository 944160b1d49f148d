//! Reflection reads and writes JSON, TOML and postcard as serde's derive does.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use reflect_core::serde::{Codec, LoadError, from_deserializer};
use reflect_core::{Reflect, value_of, value_of_mut};
use reflect_fmt::assert_equal;
use reflect_tests::random::{Random, Rng};
use reflect_tests::{Link, message};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

reflect_tests::random_types! {
    [Reflect, Serialize, Deserialize, Debug]
    unit Unit;
    struct Newtype (i16)
    struct Pair (u8, String)
    struct Wide { large: i128, larger: u128, size: usize, unit: Unit, nothing: (), keys: BTreeMap<i8, bool> }
    enum Node {
        Leaf,
        Empty(),
        Bare {},
        Wide(Wide),
        Scalars(i8, i32, i64, u16, u32, f32, f64, bool, char),
        Records { newtype: Newtype, pair: Pair, single: (u8,), array: [u8; 2] },
        Lists(Vec<Node>, VecDeque<Option<u8>>, BTreeSet<String>),
        Nested { map: BTreeMap<String, Node>, maybe: Option<Box<Node>>, result: Result<u8, String> },
        Cells(std::cell::RefCell<u8>, std::rc::Rc<Newtype>),
    }
    struct Document { node: Node, optional: Option<u8> }
}

const TABLES: Codec = Codec::new().by_tables();

fn shown<T: std::fmt::Debug, E>(result: Result<T, E>) -> Option<String> {
    result.ok().map(|value| format!("{value:?}"))
}

#[test]
fn three_formats_agree_with_serdes_derive_both_ways() {
    let (mut rng, mut compared) = (Rng::with_seed(5), [0; 3]);
    macro_rules! compare {
        ($format:literal, $document:ident, $write:path, $read:path, $input:ident => $deserializer:expr) => {
            // JSON has no NaN, so we refuse what serde's derive would lose.
            let ours = $write(&TABLES.serializable(value_of(&$document)));
            if ours.as_ref().is_err_and(|error| error.to_string().contains("NaN")) {
                continue;
            }
            assert_eq!(ours.ok(), $write(&$document).ok());
            if let Ok(written) = $write(&$document) {
                let $input = &written;
                let theirs = shown($read(&written).map(|document: Document| document));
                let ours = TABLES.build::<Document, _>($deserializer);
                assert_eq!(shown(ours.as_ref()), theirs, "{written:?} {:?}", ours.as_ref().err());
                compared[$format] += usize::from(theirs.is_some());
            }
        };
    }
    for _ in 0..1500 {
        let document = Document::random(&mut rng, 4);
        compare!(1, document, toml::to_string, toml::from_str, text => toml::Deserializer::parse(text).unwrap());
        compare!(2, document, postcard::to_stdvec, postcard::from_bytes, bytes => &mut postcard::Deserializer::from_bytes(bytes));
        compare!(0, document, serde_json::to_string, serde_json::from_str, text => &mut serde_json::Deserializer::from_str(text));
    }
    assert!(compared.iter().all(|&count| count > 500), "{compared:?}");
}

fn load<T: Reflect + 'static>(json: &str) -> Result<T, LoadError> {
    from_deserializer(&mut serde_json::Deserializer::from_str(json))
}

fn merge<T: Reflect + 'static>(target: &mut T, json: &str) -> Result<(), LoadError> {
    Codec::new().merge(value_of_mut(target), &mut serde_json::Deserializer::from_str(json))
}

fn json<T: Reflect + 'static>(value: &T) -> String {
    serde_json::to_string(&value_of(value)).unwrap()
}

#[derive(Reflect, Default, Clone)]
struct Tagged {
    #[reflect(tag(json = "fullName,omitempty", toml = "name"))]
    pub name: String,
    #[reflect(tag(json = ",omitempty"))]
    pub count: u8,
    #[reflect(tag(json = "-"))]
    pub never: u8,
    #[reflect(tag(json = "-,"))]
    pub dash: u8,
    #[reflect(redact)]
    pub secret: u16,
    private: u8,
}

#[test]
fn tags_visibility_and_redact_follow_go() {
    let tagged = Tagged { name: "a".into(), count: 0, never: 1, dash: 2, secret: 3, private: 4 };
    assert_eq!(json(&tagged), r#"{"fullName":"a","-":2}"#);
    assert_eq!(
        toml::to_string(&Codec::new().tag("toml").serializable(value_of(&tagged))).unwrap(),
        "name = \"a\"\ncount = 0\nnever = 1\ndash = 2\n"
    );
    assert_equal!(
        load::<Tagged>(r#"{"secret":9,"fullName":"b"}"#).unwrap(),
        Tagged { name: "b".into(), secret: 9, ..Tagged::default() }
    );
    assert_eq!(
        message(load::<Tagged>(r#"{"private":1}"#)),
        "the field `private` is not exported, so it cannot be loaded"
    );
    assert_eq!(
        message(load::<Tagged>(r#"{"secret":"hunter2"}"#)),
        "secret: the hidden value is not a valid u16"
    );
    assert_eq!(
        message(load::<Tagged>(r#"{"fulName":""}"#)),
        "unknown key `fulName`; did you mean `fullName`?"
    );
    assert_eq!(message(load::<Tagged>(r#"{"-":1,"count":1,"-":1}"#)), "the key `-` is given twice");
    let lenient = Codec::new()
        .allow_unknown_keys()
        .build::<Tagged, _>(&mut serde_json::Deserializer::from_str(r#"{"never":[1],"-":5}"#));
    assert_equal!(lenient.unwrap(), Tagged { dash: 5, ..Tagged::default() });

    #[derive(Reflect, PartialEq, Debug)]
    enum Level {
        #[reflect(tag(json = "warn"))]
        Warning,
    }
    assert_eq!(
        (json(&Level::Warning), load("\"warn\"").ok()),
        ("\"warn\"".into(), Some(Level::Warning))
    );
    assert_eq!(
        message(load::<Level>("\"\\u001bwarn\"")),
        "unknown variant `\\u{1b}warn`; did you mean `warn`?"
    );
}

#[test]
fn a_struct_that_exports_nothing_is_an_error() {
    #[derive(Reflect, Default)]
    struct Closed {
        private: u8,
    }
    let errors = [
        message(serde_json::to_string(&value_of(&[Closed::default()]))),
        message(load::<[Closed; 1]>("[{}]")),
    ];
    assert!(
        errors
            .iter()
            .all(|error| error.starts_with("[0]: ") && error.contains("`#[reflect(export)]`")),
        "{errors:?}"
    );
}

#[derive(Reflect, Serialize, Clone)]
struct Server {
    pub host: String,
    pub port: u16,
}

#[derive(Reflect, Serialize, Clone)]
struct Extra {
    pub weight: u8,
    pub zone: Option<u8>,
}

#[derive(Reflect, Serialize, Clone)]
struct Replica {
    pub id: u8,
    #[reflect(embed)]
    #[serde(flatten)]
    pub server: Server,
    #[reflect(embed)]
    #[serde(flatten)]
    pub extra: Option<Box<Extra>>,
}

#[test]
fn embed_flattens() {
    let mut replica: Replica = load(r#"{"port":1,"id":2,"host":"h"}"#).unwrap();
    let by_tables = serde_json::to_string(&TABLES.serializable(value_of(&replica))).unwrap();
    assert_eq!(by_tables, serde_json::to_string(&replica).unwrap());
    assert_eq!(
        message(merge(&mut replica, r#"{"port":9,"zone":1}"#)),
        "the key `weight` is missing"
    );
    merge(&mut replica, r#"{"weight":3,"host":"g"}"#).unwrap();
    merge(&mut replica, r#"{"zone":4}"#).unwrap();
    assert_eq!(json(&replica), r#"{"id":2,"host":"g","port":1,"weight":3,"zone":4}"#);
    let bytes = postcard::to_stdvec(&TABLES.serializable(value_of(&replica))).unwrap();
    assert_equal!(
        TABLES.build::<Replica, _>(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap(),
        replica
    );

    #[derive(Reflect)]
    struct Shadows {
        #[reflect(embed)]
        pub server: Server,
        pub port: bool,
    }
    #[derive(Reflect)]
    struct Ties {
        #[reflect(embed)]
        pub a: Server,
        #[reflect(embed)]
        pub b: Server,
    }
    assert_eq!(
        json(&Shadows { server: Server { port: 0, ..replica.server }, port: true }),
        r#"{"host":"g","port":true}"#
    );
    assert!(message(load::<Ties>("{}")).contains("has two fields named `host`"));
}

#[derive(Reflect)]
struct Config {
    pub servers: Vec<Server>,
    pub named: HashMap<String, Server>,
    pub main: Option<Box<Server>>,
    pub shared: Arc<Server>,
    pub locked: Mutex<Server>,
    pub choice: Result<Server, u8>,
    kept: u8,
}

fn config() -> Config {
    let server = Server { host: "old".into(), port: 1 };
    let (servers, named, main) =
        (vec![server.clone()], [("a".into(), server.clone())].into(), Some(server.clone().into()));
    Config {
        servers,
        named,
        main,
        shared: server.clone().into(),
        locked: server.clone().into(),
        choice: Ok(server),
        kept: 7,
    }
}

const PATCH: &str = r#""named":{"a":{"port":2},"b":{"host":"new","port":3}},"main":{"port":4},"shared":{"port":5},"locked":{"port":6},"choice":{"Ok":{"port":7}}"#;

#[test]
fn a_merge_keeps_what_the_input_leaves_out() {
    let mut merged = config();
    let other_owner = merged.shared.clone();
    value_of_mut(&mut merged)
        .deserialize(&mut serde_json::Deserializer::from_str(&format!(
            r#"{{"servers":[],{PATCH}}}"#
        )))
        .unwrap();
    let changes: Vec<_> =
        reflect_fmt::diff(&config(), &merged).iter().map(|difference| difference.path).collect();
    assert_eq!(
        changes,
        [
            "servers[0]",
            "named[\"a\"].port",
            "named[\"b\"]",
            "main.port",
            "shared.port",
            "locked.port",
            "choice.0.port"
        ]
    );
    assert_eq!(other_owner.port, 1);
}

#[test]
fn a_failed_load_changes_nothing_and_says_where() {
    let server = r#"{"host":"","port":1}"#;
    let cases = [
        (
            format!(r#""servers":[{server},{server},{{"host":"","port":70000}}]}}"#),
            "servers[2].port: 70000 does not fit u16",
        ),
        (r#""servers":[{"port":1}]}"#.into(), "servers[0]: the key `host` is missing"),
        (
            r#""servers":[{"host":1}]}"#.into(),
            "servers[0].host: invalid type: integer `1`, expected a string",
        ),
        (r#""servers":[{"host":"#.into(), "servers[0].host: EOF while parsing"),
        (r#""srevers":[]}"#.into(), "unknown key `srevers`; did you mean `servers`?"),
    ];
    for (ending, expected) in cases {
        let mut target = config();
        let error = message(merge(&mut target, &format!("{{{PATCH},{ending}")));
        assert!(error.starts_with(expected), "{error}");
        assert_equal!(target, config());
    }
    assert_eq!(
        message(merge(&mut config(), r#"{"named":{"a":{},"a":{}}}"#)),
        "named[\"a\"]: the key is given twice"
    );
    assert!(message(load::<Config>(&json(&config()))).ends_with("a `Default`"));
}

#[test]
fn an_opaque_field_goes_through_its_own_serde() {
    #[derive(Reflect, Serialize)]
    struct Record {
        pub id: uuid::Uuid,
        pub others: Vec<Option<uuid::Uuid>>,
        pub wait: std::time::Duration,
        pub day: toml::value::Datetime,
    }
    let id = uuid::Uuid::from_u128(7);
    let record = Record {
        id,
        others: vec![Some(id)],
        wait: std::time::Duration::from_millis(1500),
        day: "2027-01-02".parse().unwrap(),
    };
    let text = toml::to_string(&value_of(&record)).unwrap();
    assert_eq!(text, toml::to_string(&record).unwrap());
    assert_eq!(postcard::to_stdvec(&value_of(&record)), postcard::to_stdvec(&record));
    assert_equal!(
        from_deserializer::<Record, _>(toml::Deserializer::parse(&text).unwrap()).unwrap(),
        record
    );

    #[derive(Reflect)]
    struct Stuck {
        pub pin: std::marker::PhantomPinned,
    }
    let errors = [
        message(serde_json::to_string(&value_of(&Stuck { pin: std::marker::PhantomPinned }))),
        message(load::<Stuck>(r#"{"pin":1}"#)),
    ];
    assert!(
        errors
            .iter()
            .all(|error| error.starts_with("pin: `PhantomPinned` neither reflects nor has")),
        "{errors:?}"
    );
}

#[test]
fn depth_and_cycles_are_errors() {
    #[derive(Reflect)]
    struct Ring {
        pub next: std::cell::RefCell<Option<std::rc::Rc<Ring>>>,
    }
    // serde's API recurses, up to our limit.
    reflect_tests::on_stack(2 << 20, || {
        let bytes =
            postcard::to_stdvec(&value_of(&Link::chain(reflect_core::serde::MAX_DEPTH - 1)))
                .unwrap();
        assert!(
            from_deserializer::<Link, _>(&mut postcard::Deserializer::from_bytes(&bytes)).is_ok()
        );
        assert!(
            message(from_deserializer::<Link, _>(&mut postcard::Deserializer::from_bytes(
                &[1; 100_000]
            )))
            .contains("128 levels")
        );
        let endless = &mut postcard::Deserializer::from_bytes(&[1; 100_000]);
        assert!(message(from_deserializer::<Ring, _>(endless)).contains("128 levels"));
        let ring = std::rc::Rc::new(Ring { next: None.into() });
        ring.next.replace(Some(ring.clone()));
        assert!(
            message(serde_json::to_string(&value_of(&ring)))
                .starts_with("next.next.next.next…: it is a cycle")
        );
        assert!(toml::to_string(&value_of(&ring)).is_err());
        ring.next.take();
    });
}

#[test]
fn a_tuple_or_an_array_takes_exactly_its_own_elements() {
    #[derive(Reflect, Debug, Default, PartialEq)]
    struct Row {
        pub pair: (u8, u8),
        pub array: [u8; 2],
        pub last: u8,
    }
    /// Lets the `csv` crate drive the codec.
    struct Loaded(Row);
    impl<'de> ::serde::Deserialize<'de> for Loaded {
        fn deserialize<D: ::serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            Codec::new().build(from).map(Loaded).map_err(::serde::de::Error::custom)
        }
    }

    let toml = toml::Deserializer::parse("pair = [7, 8, 9]").unwrap();
    let error = message(Codec::new().merge(value_of_mut(&mut Row::default()), toml));
    assert_eq!(error, "pair: too many elements, expected (u8, u8) with 2 elements");

    let Loaded(row) =
        csv::StringRecord::from(vec!["1", "2", "3", "4", "5"]).deserialize(None).unwrap();
    assert_eq!(row, Row { pair: (1, 2), array: [3, 4], last: 5 });
}
