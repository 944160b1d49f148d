//! Setting a value by path creates any missing parts, or fails and changes nothing.

use std::net::IpAddr;

use reflect_fmt::assert_equal;

use super::*;

#[derive(Reflect, Debug, PartialEq)]
pub struct Metrics {
    pub addr: SocketAddr,
    pub every: u8,
}

#[derive(Reflect, Debug, Default, PartialEq)]
pub enum Store {
    #[default]
    Memory,
    Disk {
        path: String,
        size: u8,
    },
    Remote(Metrics),
}

#[derive(Reflect, Debug, PartialEq, Eq, Hash)]
pub struct UserId(pub u32);

#[derive(Reflect, Debug, Default, PartialEq)]
pub struct Tls {
    pub cert: String,
}

#[derive(Reflect, reflect_fmt::Debug, Default, PartialEq)]
pub struct Config {
    #[reflect(embed)]
    pub tls: Option<Box<Tls>>,
    pub metrics: Option<Metrics>,
    pub ports: Vec<u16>,
    pub store: Store,
    pub limits: BTreeMap<String, u8>,
    pub quotas: HashMap<UserId, u8>,
    #[reflect(redact)]
    pub secret: Option<SocketAddr>,
}

fn after(settings: &[(&str, &str)]) -> Config {
    let mut config = Config::default();
    settings.iter().for_each(|(path, text)| set(&mut config, path, text).unwrap());
    config
}

fn error(path: &str, text: &str) -> Error {
    let mut config = Config::default();
    let error = set(&mut config, path, text).unwrap_err();
    assert_eq!(config, Config::default());
    error
}

fn metrics() -> Metrics {
    Metrics { addr: ([10, 0, 0, 1], 80).into(), every: 0 }
}

#[test]
fn an_embedded_none_is_made() {
    assert_eq!(after(&[("cert", "a.pem")]).tls.unwrap().cert, "a.pem");
}

#[test]
fn a_missing_struct_needs_no_zero_for_the_field_that_is_set() {
    assert_eq!(after(&[("metrics.addr", "10.0.0.1:80")]).metrics, Some(metrics()));
    assert_eq!(error("metrics.every", "1").kind(), ErrorKind::NoZero);
}

#[test]
fn the_index_at_the_length_appends() {
    assert_eq!(after(&[("ports[0]", "1"), ("ports[1]", "2"), ("ports[0]", "3")]).ports, [3, 2]);
    assert_eq!(error("ports[1]", "1").kind(), ErrorKind::NotFound);
}

#[test]
fn the_name_of_a_variant_switches_to_it() {
    let disk = |path: &str, size| Store::Disk { path: path.into(), size };
    assert_eq!(after(&[("store.Disk.size", "1"), ("store.Disk.path", "a")]).store, disk("a", 1));
    assert_eq!(
        after(&[("store", "disk"), ("store.size", "1"), ("store", "Disk")]).store,
        disk("", 1)
    );
    assert_eq!(after(&[("store.Remote.addr", "10.0.0.1:80")]).store, Store::Remote(metrics()));
    assert_eq!(error("store.Disk.size", "x").kind(), ErrorKind::Syntax);
}

#[test]
fn a_map_is_parsed_from_its_entries() {
    let expected = BTreeMap::from([("a".into(), 1), ("b".into(), 2)]);
    assert_eq!(after(&[("limits", "a=1,b=2")]).limits, expected);
    assert_eq!(after(&[("limits.c", "1"), ("limits", "")]).limits, BTreeMap::new());
    for text in ["a", "a=1,a=2", "a=x"] {
        assert_eq!(error("limits", text).kind(), ErrorKind::Syntax);
    }
}

#[test]
fn a_newtype_key_is_found_by_its_content() {
    assert_eq!(after(&[("quotas[7]", "1"), ("quotas[7]", "2")]).quotas, [(UserId(7), 2)].into());
}

#[test]
fn the_reason_from_from_str_is_kept_unless_the_target_is_secret() {
    let reason = "hunter2".parse::<SocketAddr>().unwrap_err().to_string();
    assert!(error("metrics.addr", "hunter2").to_string().contains(&reason));
    let hidden = error("secret", "hunter2").to_string();
    assert!(!hidden.contains(&reason) && !hidden.contains("hunter2"), "{hidden}");
}

#[test]
fn a_missing_part_that_may_borrow_is_made_whole_or_not_at_all() {
    let mut lists: Option<(Cow<'_, str>, Vec<u8>)> = None;
    let mut set = |text| reflect_core::value_of_borrowed_mut(&mut lists).parse_at("1[0]", text);
    assert_eq!(refusal(set("x")), ErrorKind::Syntax);
    set("1").unwrap();
    assert_eq!(lists, Some(("".into(), vec![1])));
}

#[test]
fn a_long_path_does_not_overflow_the_stack() {
    #[derive(Reflect, Default)]
    struct Tree {
        pub value: u8,
        pub list: Vec<Tree>,
        pub map: BTreeMap<u8, Tree>,
        pub next: Option<Box<Tree>>,
    }
    #[derive(Reflect)]
    enum NoZero {
        Leaf(u8),
        Node { next: Box<NoZero> },
    }
    on_small_stack(|| {
        let deep = |steps| set(&mut NoZero::Leaf(0), &("Node.next.".repeat(steps) + "Leaf"), "1");
        deep(31).unwrap();
        assert_eq!(refusal(deep(32)), ErrorKind::TooDeep);
        for step in ["list[0].", "map[0].", "next."] {
            let deep = |steps| set(&mut Tree::default(), &(step.repeat(steps) + "value"), "1");
            deep(21).unwrap();
            assert_eq!(refusal(deep(1000)), ErrorKind::TooDeep);
        }
    });
}

#[derive(Reflect)]
pub struct Circle {
    pub radius: u8,
    pub filled: bool,
}

fn circle(radius: u8) -> Circle {
    Circle { radius, filled: true }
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
fn a_new_struct_gets_the_defaults_that_a_file_would_give_it() {
    fn yes() -> bool {
        true
    }
    fn loopback() -> IpAddr {
        [127, 0, 0, 1].into()
    }
    #[derive(Reflect, Debug, Default, PartialEq, ::serde::Deserialize)]
    struct Tls {
        pub cert: String,
        #[serde(default = "yes")]
        pub verify: bool,
    }
    #[derive(Reflect, Debug, PartialEq, ::serde::Deserialize)]
    struct Proxy {
        pub port: u16,
        #[serde(default = "loopback")]
        pub host: IpAddr,
    }
    #[derive(Reflect, Debug, Default, PartialEq, ::serde::Deserialize)]
    enum Mode {
        #[default]
        Off,
        On {
            #[serde(default)]
            level: u8,
            #[serde(default = "yes")]
            verify: bool,
        },
        Proxied {
            #[serde(default = "remote")]
            proxy: Proxy,
        },
    }
    fn remote() -> Proxy {
        Proxy { port: 1, host: [10, 0, 0, 1].into() }
    }
    #[derive(Reflect, Debug, Default, PartialEq, ::serde::Deserialize)]
    struct Client {
        pub tls: Tls,
    }
    #[derive(Reflect, Debug, Default, PartialEq, ::serde::Deserialize)]
    #[serde(default)]
    struct Settings {
        pub tls: Option<Box<Tls>>,
        pub proxies: Vec<Proxy>,
        pub client: Option<Client>,
        pub mode: Mode,
    }

    for (path, text, file) in [
        ("tls.cert", "a", r#"{"tls": {"cert": "a"}}"#),
        ("tls.verify", "no", r#"{"tls": {"cert": "", "verify": false}}"#),
        ("proxies[0].port", "1", r#"{"proxies": [{"port": 1}]}"#),
        ("client.tls.cert", "a", r#"{"client": {"tls": {"cert": "a"}}}"#),
        ("mode.Proxied.proxy.port", "1", r#"{"mode": {"Proxied": {}}}"#),
        ("mode", "on", r#"{"mode": {"On": {}}}"#),
        ("mode.On.level", "2", r#"{"mode": {"On": {"level": 2}}}"#),
    ] {
        let mut settings = Settings::default();
        value_of_mut(&mut settings).parse_at(path, text).unwrap();
        assert_eq!(settings, serde_json::from_str(file).unwrap(), "{path}");
    }
    assert!(!Owned::zero::<Tls>().unwrap().take::<Tls>().unwrap().verify);
}

#[test]
fn the_path_of_a_load_error_can_be_followed() {
    #[derive(Reflect, Default)]
    struct Pool {
        #[reflect(tag(json = "pool-size"))]
        pub size: u8,
        #[reflect(tag(json = "idle time.s"))]
        pub idle: u8,
    }

    let mut pool = Pool::default();
    for (key, path) in [("pool-size", "pool-size"), ("idle time.s", r#"["idle time.s"]"#)] {
        let input = serde_json::json!({ key: 300 });
        let error =
            reflect_core::serde::Codec::new().merge(value_of_mut(&mut pool), input).unwrap_err();
        assert_eq!(error.path(), path);
        value_of_mut(&mut pool).parse_at(path, "7").unwrap();
    }
    assert_eq!((pool.size, pool.idle), (7, 7));
}

#[test]
fn a_name_on_a_list_or_a_leaf_says_what_to_write() {
    let mut value = (vec![1], std::time::Duration::ZERO);
    for (path, advice) in [("0.0", "as in `[0]`"), ("1.secs", "wanted a struct or a tuple")] {
        assert!(message(value_of_mut(&mut value).parse_at(path, "1")).contains(advice));
        assert!(message(reflect_core::value_of(&value).path(path)).contains(advice));
    }
}

#[test]
fn serdes_defaults_apply_along_the_path_and_nowhere_else() {
    macro_rules! count {
        () => {
            u8
        };
    }
    fn three() -> u8 {
        3
    }
    fn must_be_given() -> String {
        panic!("the name has no default")
    }
    #[derive(Reflect, Debug, Default, PartialEq, ::serde::Deserialize)]
    struct Retry {
        #[serde(default = "three")]
        pub times: count!(),
        #[serde(default = "must_be_given")]
        pub name: String,
    }
    #[derive(Reflect, Debug, Default, PartialEq, ::serde::Deserialize)]
    struct Shared {
        #[serde(default = "three")]
        pub workers: u8,
    }
    #[derive(Reflect, Debug, Default, PartialEq, ::serde::Deserialize)]
    #[serde(default)]
    struct Job {
        pub id: u8,
        pub retry: Retry,
        pub boxed: Box<Retry>,
        pub listed: [Retry; 1],
        #[serde(flatten)]
        pub shared: Shared,
    }

    for (path, file) in [
        ("id", r#"{"id": 1}"#),
        ("retry.name", r#"{"retry": {"name": "1"}}"#),
        ("listed[0].name", r#"{"listed": [{"name": "1"}]}"#),
        ("boxed.name", r#"{"boxed": {"name": "1"}}"#),
    ] {
        let mut job = None::<Job>;
        value_of_mut(&mut job).parse_at(path, "1").unwrap();
        assert_eq!(job, serde_json::from_str(file).unwrap(), "{path}");
    }
}
