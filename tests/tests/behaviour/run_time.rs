//! What a program needs when it learns its types at run time.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reflect_core::serde::Codec;
use reflect_core::{
    Any, Builder, ErrorKind, Owned, Reflect, Registry, value_of, value_of_borrowed, value_of_mut,
};
use reflect_fmt::assert_equal;
use reflect_tests::{message, refusal};
use serde_json::json;

#[reflect_core::interface]
pub trait Shape {}

#[derive(Reflect)]
#[reflect(implements(Shape))]
pub struct Circle {
    pub radius: u8,
    pub filled: bool,
}

#[derive(Reflect)]
#[reflect(implements(Shape), tag(json = "group"))]
pub struct Group(pub Vec<Rc<dyn Shape>>);

impl Shape for Circle {}
impl Shape for Group {}

fn circle(radius: u8) -> Circle {
    Circle { radius, filled: true }
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add::<Circle>().unwrap().add::<Group>().unwrap().add::<u8>().unwrap();
    registry
}

#[test]
fn a_registry_names_each_type_once() {
    #[derive(Reflect)]
    #[reflect(tag(json = "Circle"))]
    struct Other;
    #[derive(Reflect)]
    #[reflect(tag(json = "pair"))]
    struct Pair<T>(T);

    let mut registry = std::thread::scope(|scope| scope.spawn(registry).join().unwrap());
    assert!(message(registry.add::<Other>()).contains("are both named `Circle`"));
    assert!(message(registry.add::<Vec<u8>>()).contains("give it one with `add_as`"));
    assert!(registry.add::<Pair<u8>>().is_err() && registry.add::<(u8, u8)>().is_err());
    registry.add::<Circle>().unwrap().add_as::<Vec<u8>>("bytes").unwrap();

    let shapes = std::thread::scope(|scope| {
        scope
            .spawn(|| {
                registry.implementors::<dyn Shape>().map(|(name, _)| name).collect::<Vec<_>>()
            })
            .join()
    });
    assert_eq!(shapes.unwrap(), ["Circle", "group"]);
    assert_eq!(
        registry.builder("bytes").unwrap().parse("1,2").unwrap().take::<Vec<u8>>().unwrap(),
        [1, 2]
    );
    assert!(message(registry.builder("grup")).ends_with("did you mean `group`?"));
}

#[test]
fn trait_objects_load_back_through_a_registry() {
    let registry = registry();
    let codec = Codec::new().registry(&registry);
    let shapes: Vec<Box<dyn Shape>> =
        vec![Box::new(circle(1)), Box::new(Group(vec![Rc::new(circle(2))]))];
    let json = serde_json::to_value(value_of(&shapes)).unwrap();
    assert_eq!(json[1], json!({"group": [{"Circle": {"radius": 2, "filled": true}}]}));
    assert_equal!(codec.build::<Vec<Box<dyn Shape>>, _>(&json).unwrap(), shapes);
    let bytes = postcard::to_stdvec(&codec.serializable(value_of(&shapes))).unwrap();
    assert_equal!(
        codec
            .build::<Vec<Box<dyn Shape>>, _>(&mut postcard::Deserializer::from_bytes(&bytes))
            .unwrap(),
        shapes
    );

    let refusals = [
        (json!({"Cricle": {}}), "unknown type `Cricle`; did you mean `Circle`?"),
        (json!({"u8": 1}), "does not list"),
        (json!({"Circle": {"radius": 300}}), "Circle.radius: 300 does not fit u8"),
        (json!({"group": [], "other": 1}), "one key, which names a type"),
    ];
    for (input, cause) in refusals {
        let error = message(codec.build::<Box<dyn Shape>, _>(input));
        assert!(error.contains(cause), "{error}");
    }
    assert!(message(Codec::new().build::<Vec<Box<dyn Shape>>, _>(&json)).contains("`Registry`"));
    assert!(
        message(serde_json::to_string(
            &Codec::new().registry(&Registry::new()).serializable(value_of(&shapes))
        ))
        .contains("add it")
    );

    let any: Box<dyn Any> = Box::new(7u8);
    assert_eq!(serde_json::to_value(value_of(&any)).unwrap(), json!(7));
    assert_equal!(codec.build::<Box<dyn Any>, _>(json!({"u8": 7})).unwrap(), any);
}

#[test]
fn a_trait_object_merges_into_its_own_type_and_gives_way_to_another() {
    let (registry, mut shape) = (registry(), Box::new(circle(1)) as Box<dyn Shape>);
    let codec = Codec::new().registry(&registry);
    codec.merge(value_of_mut(&mut shape), json!({"Circle": {"radius": 2}})).unwrap();
    codec
        .json_patch(
            value_of_mut(&mut shape),
            json!([{"op": "test", "path": "/Circle/radius", "value": 2}]),
        )
        .unwrap();
    assert_equal!(shape, Box::new(circle(2)) as Box<dyn Shape>);
    codec.merge(value_of_mut(&mut shape), json!({"group": []})).unwrap();
    assert_equal!(shape, Box::new(Group(vec![])) as Box<dyn Shape>);
}

#[derive(Reflect)]
struct Cart(pub Vec<Circle>);

#[reflect_core::methods]
impl Cart {
    pub fn first(&self) -> Option<&Circle> {
        self.0.first()
    }

    pub fn describe(
        &self,
        like: &Circle,
        wait: Duration,
        names: &[String],
        file: &std::path::Path,
        #[reflect(variadic)] more: &[u8],
    ) -> String {
        format!("{} {wait:?} {names:?} {file:?} {more:?}", like.radius)
    }
}

#[reflect_core::methods]
impl Circle {
    pub fn diameter(&self) -> u8 {
        self.radius * 2
    }
}

#[test]
fn calls_chain_through_borrowed_results() {
    let cart = Cart(vec![circle(21)]);
    let first = value_of_borrowed(&cart).method_by_name("first");
    let first = first.unwrap().call(&[]).unwrap();
    assert_eq!(
        first.value().method_by_name("diameter").unwrap().call(&[]).unwrap().take::<u8>().unwrap(),
        42
    );
    assert_eq!(refusal(first.value().interface::<Option<&Circle>>()), ErrorKind::Borrowed);
}

#[test]
fn a_bound_method_builds_its_arguments() {
    let cart = Cart(vec![]);
    let method = value_of(&cart).method_by_name("describe").unwrap();
    let like = Codec::new()
        .build_with(method.parameter(0).unwrap(), json!({"radius": 3, "filled": false}));
    let words = (1..).zip(["1m30s", "a, b", "/tmp", "1", "2"]);
    let parsed = words.map(|(index, word)| method.parameter(index).unwrap().parse(word).unwrap());
    let arguments: Vec<_> = like.into_iter().chain(parsed).collect();
    let result = method.call(&arguments.iter().map(Owned::value).collect::<Vec<_>>()).unwrap();
    assert_eq!(result.take::<String>().unwrap(), r#"3 90s ["a", "b"] "/tmp" [1, 2]"#);
    assert_eq!(
        refusal(value_of(&cart).method_by_name("first").unwrap().parameter(0)),
        ErrorKind::NotFound
    );
}

#[test]
fn a_checked_conversion_loses_nothing() {
    #[derive(Reflect)]
    struct Meters(pub u32);
    for number in [i128::MIN, -129, -1, 0, 255, 256, (1 << 53) + 1, i128::MAX] {
        assert_eq!(value_of(&number).convert_checked::<u8>().ok(), u8::try_from(number).ok());
        assert_eq!(value_of(&number).convert_checked::<i64>().ok(), i64::try_from(number).ok());
    }
    assert_eq!(
        message(value_of(&300).convert_checked::<u8>()),
        "`convert` on `u8`: 300 does not fit u8"
    );
    let refused = [
        value_of(&1.5).convert_checked::<u8>().is_err(),
        value_of(&f64::NAN).convert_checked::<u8>().is_err(),
        value_of(&1e300).convert_checked::<f32>().is_err(),
        value_of(&u64::MAX).convert_checked::<f64>().is_err(),
        value_of(&0xd800).convert_checked::<char>().is_err(),
        value_of(&65).convert_checked::<String>().is_err(),
        value_of(&vec![1, 2]).convert_checked::<[i32; 1]>().is_err(),
        value_of(&Meters(300)).convert_checked::<u8>().is_err(),
    ];
    assert_eq!(refused, [true; 8]);
    assert_eq!(value_of(&0.1).convert_checked::<f32>().unwrap(), 0.1);
}

fn parse<T: Reflect + 'static>(text: &str) -> Option<T> {
    Builder::of::<T>().parse(text).ok()?.take().ok()
}

#[test]
fn text_is_read_as_people_type_it() {
    #[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
    #[serde(rename_all = "kebab-case")]
    enum Mode {
        ReadOnly,
        #[reflect(tag(json = "rw"))]
        ReadWrite,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Even(pub u8);
    impl std::str::FromStr for Even {
        type Err = ();
        fn from_str(text: &str) -> Result<Even, ()> {
            text.parse().ok().filter(|number| number % 2 == 0).map(Even).ok_or(())
        }
    }

    assert_eq!([" 4\n", "5"].map(parse), [Some(Even(4)), None]);
    assert_eq!(
        ["30s", "1m30s", "1h 1.5s", "30"]
            .map(|text| parse(text).map(|it: Duration| it.as_millis())),
        [Some(30_000), Some(90_000), Some(3_601_500), None]
    );
    assert_eq!(
        ["1_000.5", "1_e3", "_1", "1e999"].map(parse::<f64>),
        [Some(1000.5), None, None, None]
    );
    assert_eq!(
        parse("read-only, RW,readwrite,"),
        Some(vec![Mode::ReadOnly, Mode::ReadWrite, Mode::ReadWrite])
    );
    assert_eq!(
        ["a, b c", ""].map(parse::<Vec<String>>),
        [Some(vec!["a".into(), "b c".into()]), Some(vec![])]
    );
    assert_eq!(["[1, 2]", "1,000", "1"].map(parse::<[u32; 2]>), [Some([1, 2]), None, None]);
    assert_eq!((parse("2,1"), parse::<Vec<Vec<u8>>>("1,2")), (Some(BTreeSet::from([1, 2])), None));
}

#[test]
fn setting_by_path_makes_what_is_missing_or_nothing() {
    #[derive(Reflect, Default)]
    struct Config {
        pub tls: Option<Arc<Circle>>,
        pub hosts: Arc<Mutex<HashMap<String, IpAddr>>>,
        pub deep: BTreeMap<u8, Option<Rc<RefCell<BTreeMap<char, Circle>>>>>,
        private: Option<(u8,)>,
    }
    let mut config = Config::default();
    let hosts = config.hosts.clone();
    let failures = [
        ("tls.radius", "x"),
        ("tls.radios", "1"),
        ("hosts.db", "x"),
        ("deep[1]['c'].radius", "-1"),
        ("deep[x]", ""),
        ("private.0", "1"),
    ];
    for (path, text) in failures {
        assert!(value_of_mut(&mut config).parse_at(path, text).is_err(), "{path}");
        assert_equal!(config, Config::default());
    }
    for (path, text) in [
        ("tls.radius", "1"),
        ("hosts.db", "::1"),
        ("deep[1]['c'].radius", "2"),
        ("deep[1][c].filled", "on"),
    ] {
        value_of_mut(&mut config).parse_at(path, text).unwrap();
    }
    assert_eq!(
        (config.tls.unwrap().radius, hosts.lock().unwrap()["db"].to_string()),
        (1, "::1".into())
    );
    assert_equal!(config.deep[&1].as_ref().unwrap().borrow()[&'c'], circle(2));
}

#[test]
fn another_spelling_of_a_key_reaches_the_same_entry() {
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    enum Stage {
        Live,
    }
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    enum Zone {
        West,
    }
    impl std::str::FromStr for Zone {
        type Err = ();
        fn from_str(text: &str) -> Result<Zone, ()> {
            (text == "w").then_some(Zone::West).ok_or(())
        }
    }
    let mut maps =
        (BTreeMap::from([(Stage::Live, (1, 2))]), BTreeMap::from([(Zone::West, (1, 2))]));
    value_of_mut(&mut maps).parse_at(".0.live.1", "5").unwrap();
    value_of_mut(&mut maps).parse_at(".1.w.1", "6").unwrap();
    assert_eq!((maps.0[&Stage::Live], maps.1[&Zone::West]), ((1, 5), (1, 6)));
    assert_eq!(reflect_core::value_of(&maps).path(".0.live.1").unwrap().int().unwrap(), 5);
}

#[test]
fn parsing_never_passes_over_a_check_of_the_type() {
    #[derive(Reflect)]
    struct Percent<T>(pub T);
    #[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
    #[serde(try_from = "u16")]
    struct Port(u16);
    impl TryFrom<u16> for Port {
        type Error = &'static str;
        fn try_from(number: u16) -> Result<Port, Self::Error> {
            (number > 0).then_some(Port(number)).ok_or("zero")
        }
    }
    assert!(parse::<Option<Percent<u8>>>("200").is_none());
    assert_eq!([" 8_080", "0"].map(parse::<Port>), [Some(Port(8080)), None]);
}

#[test]
fn a_bad_duration_or_list_names_its_cause() {
    let why = |text| Builder::of::<Duration>().parse(text).unwrap_err().to_string();
    assert!(why("18446744073709551615s 1000ms").contains("does not fit"));
    assert!(why("-1s").contains("negative"));
    assert!(why("1m 30").contains("has units"));
    assert_eq!(parse::<Vec<String>>("[a, b]"), None);
    assert_eq!(parse::<Vec<String>>("[a], [b]").unwrap(), ["[a]", "[b]"]);
    assert_eq!(parse::<Vec<bool>>("[yes, no]").unwrap(), [true, false]);
}

#[test]
fn a_key_with_a_control_character_displays_as_an_equal_path() {
    let path = reflect_core::Path::parse("[a\u{17}]").unwrap();
    assert_eq!(reflect_core::Path::parse(&path.to_string()).unwrap(), path);
}
