//! Reflection respects a type's own `Serialize` and `Deserialize` impls and `#[serde(..)]`
//! attributes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use reflect_core::serde::{Codec, LoadError};
use reflect_core::{Reflect, value_of, value_of_mut};
use reflect_tests::message;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value as Json, json};

fn written<T: Reflect + 'static>(value: &T) -> Result<String, serde_json::Error> {
    serde_json::to_string(&value_of(value))
}

fn merge<T: Reflect + 'static>(target: &mut T, input: Json) -> Result<(), LoadError> {
    Codec::new().merge(value_of_mut(target), input)
}

mod doubled {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &u8, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u8(number * 2)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
        u8::deserialize(from).map(|number| number / 2)
    }
}

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(try_from = "Ends", into = "Ends")]
pub struct Span {
    start: u8,
    len: u8,
}

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
struct Ends {
    from: u8,
    to: u8,
}

impl TryFrom<Ends> for Span {
    type Error = &'static str;
    fn try_from(Ends { from, to }: Ends) -> Result<Span, &'static str> {
        Ok(Span { start: from, len: to.checked_sub(from).ok_or("it ends too soon")? })
    }
}

impl From<Span> for Ends {
    fn from(span: Span) -> Ends {
        Ends { from: span.start, to: span.start + span.len }
    }
}

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Store {
    OnDisk {
        path: String,
        #[serde(default)]
        sync: bool,
    },
    InMemory,
}

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case", rename_all_fields = "UPPERCASE")]
pub enum Mode {
    ReadOnly {
        max_age: u8,
        is_hot: bool,
    },
    #[serde(alias = "rw")]
    ReadWrite,
}

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(transparent)]
pub struct Labels {
    pub all: BTreeMap<String, u8>,
}

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Paging {
    #[serde(rename = "per-page", alias = "limit")]
    pub size: u8,
    pub page: u8,
}

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Service {
    pub max_tries: u8,
    #[serde(with = "doubled")]
    pub half_width: u8,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Paging>,
    pub note: Option<String>,
    pub span: Span,
    pub store: Store,
    pub mode: Mode,
    pub labels: Labels,
    #[serde(flatten)]
    pub paging: Paging,
    #[serde(flatten)]
    pub rest: BTreeMap<String, bool>,
}

pub fn service() -> Service {
    Service {
        max_tries: 1,
        half_width: 2,
        tags: vec![],
        note: Some("n".into()),
        span: Span { start: 3, len: 4 },
        store: Store::OnDisk { path: "/a".into(), sync: true },
        mode: Mode::ReadOnly { max_age: 5, is_hot: true },
        labels: Labels { all: [("a".into(), 1)].into() },
        paging: Paging { size: 6, page: 7 },
        rest: [("x".into(), true)].into(),
    }
}

#[test]
fn a_type_is_written_and_built_by_its_own_impls() {
    let text = written(&vec![service()]).unwrap();
    assert_eq!(text, serde_json::to_string(&[service()]).unwrap());
    let load = |text: &str| {
        Codec::new().build::<Vec<Service>, _>(&mut serde_json::Deserializer::from_str(text))
    };
    assert_eq!(load(&text).unwrap(), [service()]);
    assert!(
        message(load(&text.replace("\"to\":7", "\"to\":1")))
            .starts_with("[0].span: it ends too soon")
    );
    assert_eq!(
        postcard::to_stdvec(&value_of(&service().span)),
        postcard::to_stdvec(&service().span)
    );
}

#[test]
fn a_merge_changes_what_the_same_change_to_the_json_would() {
    let inputs = [
        json!({"maxTries": 9}),
        json!({"halfWidth": 20, "page": 1}),
        json!({"span": {"to": 9}}),
        json!({"store": {"path": "/b"}}),
        json!({"store": {"type": "on_disk", "path": "/b"}}),
        json!({"mode": {"read-only": {"MAX_AGE": 1}}}),
        json!({"mode": "rw", "note": null}),
        json!({"labels": {"b": 2}, "y": false, "per-page": 1}),
        json!({"tags": [{"limit": 1, "page": 2}]}),
    ];
    for input in inputs {
        let (mut ours, mut theirs) = (service(), serde_json::to_value(service()).unwrap());
        merge(&mut ours, input.clone()).unwrap();
        json_patch::merge(&mut theirs, &input);
        assert_eq!(ours, serde_json::from_value(theirs).unwrap(), "{input}");
    }
    let mut other = service();
    merge(&mut other, json!({"store": {"type": "in_memory"}, "limit": 9})).unwrap();
    assert_eq!((other.store, other.paging.size), (Store::InMemory, 9));
    assert_eq!(
        message(merge(&mut service(), json!({"span": {"to": 1}}))),
        "span: it ends too soon"
    );
}

#[test]
fn every_rule_of_renaming_is_serdes() {
    macro_rules! rules {
        ($($rule:literal)*) => {$({
            #[derive(Reflect, Serialize, Deserialize, PartialEq, Debug)]
            #[serde(rename_all = $rule, rename_all_fields = $rule)]
            enum Named {
                Z,
                HTTPServer2Up { r#type: u8, very_tasty_2: u8, _x: u8, é_a: u8 },
            }
            let (mut ours, theirs) = (Named::Z, Named::HTTPServer2Up { r#type: 1, very_tasty_2: 2, _x: 3, é_a: 4 });
            merge(&mut ours, serde_json::to_value(&theirs).unwrap()).unwrap();
            assert_eq!(ours, theirs);
        })*};
    }
    rules!("lowercase" "UPPERCASE" "PascalCase" "snake_case" "SCREAMING_SNAKE_CASE" "kebab-case" "SCREAMING-KEBAB-CASE");
}

#[test]
fn a_merge_passes_no_check_by_and_resets_nothing() {
    #[derive(Reflect, Debug)]
    struct Even(pub u8);
    impl<'de> Deserialize<'de> for Even {
        fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Even, D::Error> {
            let number = u8::deserialize(from)?;
            if number % 2 == 0 { Ok(Even(number)) } else { Err(serde::de::Error::custom("odd")) }
        }
    }
    #[derive(Reflect, Deserialize)]
    #[serde(untagged)]
    enum Choice {
        Both {
            a: u8,
            #[serde(default)]
            b: u8,
        },
    }
    #[derive(Reflect, Deserialize)]
    struct Account {
        pub even: Even,
        pub choice: Choice,
        #[serde(skip_deserializing)]
        pub admin: bool,
        #[serde(deserialize_with = "doubled::deserialize")]
        pub half: u8,
        balance: u8,
    }
    let mut account = Account {
        even: Even(2),
        choice: Choice::Both { a: 1, b: 2 },
        admin: false,
        half: 0,
        balance: 5,
    };
    let refusals = [
        (json!({"even": 3}), "even: odd"),
        (json!({"admin": true}), "unknown key `admin`"),
        (json!({"balance": 9}), "`balance` is not exported"),
    ];
    for (input, cause) in refusals {
        let error = message(merge(&mut account, input));
        assert!(error.contains(cause), "{error}");
    }
    merge(&mut account, json!({"even": 4, "choice": {"a": 5}, "half": 4})).unwrap();
    assert_eq!(account.half, 2);
    assert!(matches!(
        (account.even.0, account.choice, account.balance),
        (4, Choice::Both { a: 5, b: 2 }, 5)
    ));
}

#[test]
fn a_generic_type_is_written_as_its_impl_would_or_refused() {
    #[derive(Reflect, Serialize, Deserialize, PartialEq, Debug)]
    #[serde(rename_all = "camelCase")]
    struct Page<T> {
        pub all_items: Vec<T>,
        #[serde(skip)]
        pub token: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub next: Option<u8>,
    }
    let page = Page { all_items: vec![service()], token: "hunter2".into(), next: None };
    assert!(message(written(&page)).contains("cannot reach its `Serialize`"));
    let loaded: Page<Service> = Codec::new().build(serde_json::to_value(&page).unwrap()).unwrap();
    assert_eq!(loaded, Page { token: String::new(), ..page });

    #[derive(Reflect)]
    struct Masked<T>(pub T);
    impl<T: Serialize> Serialize for Masked<T> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.serialize_str("***")
        }
    }
    #[derive(Reflect)]
    struct Parent(pub Masked<u8>);
    #[derive(Reflect, Serialize)]
    #[reflect(bound = "T: Reflect + Serialize")]
    #[serde(untagged)]
    enum Bound<T> {
        Only(T),
    }
    #[derive(Reflect, Serialize)]
    struct Borrowed<'a>(#[serde(skip)] pub u8, pub &'a str);
    assert!(message(written(&Masked(1))).contains("cannot reach its `Serialize`"));
    assert_eq!(
        written(&(Parent(Masked(1)), Bound::Only(2), Borrowed(1, "a"))).unwrap(),
        r#"["***",2,["a"]]"#
    );
}

#[derive(Reflect, reflect_fmt::Debug, Serialize, Deserialize, Clone)]
#[serde(rename_all = "UPPERCASE")]
struct Login {
    pub user: String,
    #[reflect(redact)]
    pub password: String,
}

fn login() -> Login {
    Login { user: "ada".into(), password: "hunter2".into() }
}

#[test]
fn redact_holds_under_any_derived_parent() {
    #[derive(Reflect, Serialize)]
    #[serde(tag = "t")]
    enum Internal {
        Newtype(Login),
        Fields { login: Login },
    }
    #[derive(Reflect, Serialize)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        Tuple(u8, Login),
    }
    #[derive(Reflect, Serialize)]
    #[serde(untagged)]
    enum Untagged {
        Only(Login),
    }
    #[derive(Reflect, Serialize)]
    struct Parent {
        #[serde(with = "doubled")]
        half: u8,
        #[reflect(tag(json = "-"))]
        pub dashed: &'static str,
        pub all: (Vec<Internal>, Adjacent, Untagged, Result<Login, u8>),
        pub by_name: BTreeMap<u8, Option<Arc<Mutex<Login>>>>,
        #[serde(flatten)]
        pub flat: Option<Login>,
    }
    let parent = Parent {
        half: 1,
        dashed: "hunter2",
        all: (
            vec![Internal::Newtype(login()), Internal::Fields { login: login() }],
            Adjacent::Tuple(1, login()),
            Untagged::Only(login()),
            Ok(login()),
        ),
        by_name: [(1, Some(Arc::new(login().into()))), (2, None)].into(),
        flat: Some(login()),
    };
    let theirs = serde_json::to_string(&parent).unwrap();
    let expected =
        theirs.replace(r#","PASSWORD":"hunter2""#, "").replace(r#""dashed":"hunter2","#, "");
    assert_eq!(written(&parent).unwrap(), expected);
    assert!(postcard::to_stdvec(&value_of(&login())).is_err());
    let named =
        rmp_serde::to_vec_named(&Codec::new().field_names(true).serializable(value_of(&login())))
            .unwrap();
    assert_eq!(rmp_serde::from_slice::<Json>(&named).unwrap(), json!({"USER": "ada"}));
}

#[test]
fn a_secret_that_cannot_be_left_out_is_refused() {
    #[derive(Reflect)]
    struct Joined(pub Login);
    impl Serialize for Joined {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_str(&format_args!("{}:{}", self.0.user, self.0.password))
        }
    }
    fn leak<S: Serializer>(login: &Login, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&login.password)
    }
    #[derive(Reflect, Serialize)]
    struct With(#[serde(serialize_with = "leak")] pub Login, pub u8);
    #[derive(Debug, Serialize)]
    struct Foreign<T>(T);
    #[derive(Reflect, Serialize)]
    struct InLeaf<T: std::fmt::Debug + Serialize>(#[reflect(opaque)] pub Foreign<T>);

    for text in
        [written(&Joined(login())), written(&With(login(), 1)), written(&InLeaf(Foreign(login())))]
    {
        assert!(message(text).contains("would write a hidden field"));
    }
    assert_eq!(written(&InLeaf(Foreign("<redacted>"))).unwrap(), "\"<redacted>\"");
}

#[test]
fn an_own_impl_is_not_left_to_block_on_a_lock() {
    #[derive(Reflect, Serialize)]
    struct Counter(pub Mutex<u8>);
    let counter = Counter(1.into());
    let _held = counter.0.lock();
    assert!(message(written(&counter)).contains("borrowed or locked"));
}

#[test]
fn an_error_quotes_no_input_where_there_is_a_secret() {
    #[derive(Reflect, Deserialize)]
    struct Config {
        pub port: u16,
        pub mode: Mode,
        pub limits: BTreeMap<String, u8>,
        pub login: Login,
    }
    let slips = [
        json!({"port": "hunter2"}),
        json!({"mode": "hunter2"}),
        json!({"hunter2": 1}),
        json!({"limits": {"hunter2": "x"}}),
        json!({"login": "hunter2"}),
    ];
    for slip in slips {
        let mut config =
            Config { port: 1, mode: Mode::ReadWrite, limits: [].into(), login: login() };
        for error in [
            message(merge(&mut config, slip.clone())),
            message(Codec::new().build::<Config, _>(slip)),
        ] {
            assert!(!error.contains("hunter2") && error.len() < 120, "{error}");
        }
    }
    let error = message(Codec::new().build::<Paging, _>(json!({"page": "\u{1b}".repeat(9000)})));
    assert!(error.len() < 500 && !error.contains('\u{1b}'));
}

#[test]
fn a_merge_through_the_authors_code_loses_nothing() {
    #[derive(Reflect, Serialize, Deserialize, Default, Debug, PartialEq)]
    struct Inner {
        pub a: u8,
        #[serde(skip)]
        pub cache: u8,
        role: u8,
    }
    #[derive(Reflect, Serialize, Deserialize)]
    #[serde(tag = "t")]
    enum Tagged {
        Nested { n: u8, inner: Inner },
        Shared { n: u8, all: Vec<Arc<Mutex<u8>>> },
    }
    let mut nested = Tagged::Nested { n: 1, inner: Inner { cache: 7, ..Inner::default() } };
    merge(&mut nested, json!({"n": 2})).unwrap();
    assert!(matches!(nested, Tagged::Nested { n: 2, inner: Inner { cache: 7, .. } }));
    assert!(
        message(merge(&mut nested, json!({"inner": {"role": 9}})))
            .contains("`role` is not exported")
    );
    let cell = Arc::<Mutex<u8>>::default();
    let mut shared = Tagged::Shared { n: 1, all: vec![cell.clone()] };
    Codec::new().merge_patch(value_of_mut(&mut shared), json!({"n": 2})).unwrap();
    assert!(matches!(shared, Tagged::Shared { n: 2, all } if Arc::ptr_eq(&all[0], &cell)));

    #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Either<T> {
        Full {
            host: T,
            #[serde(alias = "p")]
            port: u8,
        },
        Short {
            name: Option<u8>,
        },
    }
    #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
    struct Outer {
        #[serde(deserialize_with = "BTreeMap::deserialize")]
        pub map: BTreeMap<char, u8>,
        pub direct: Either<bool>,
        pub optional: Option<Either<bool>>,
    }
    let outer = |map: &[_], port| Outer {
        map: map.iter().copied().collect(),
        direct: Either::Full { host: true, port },
        optional: Some(Either::Full { host: true, port }),
    };
    let mut target = outer(&[('a', 1)], 1);
    merge(&mut target, json!({"map": {"b": 2}, "direct": {"port": 2}, "optional": {"port": 2}}))
        .unwrap();
    assert_eq!(target, outer(&[('a', 1), ('b', 2)], 2));
    merge(&mut target, json!({"direct": {"name": 5}})).unwrap();
    assert_eq!(target.direct, Either::Short { name: Some(5) });
}

#[test]
fn what_the_tables_cannot_see_is_not_trusted() {
    #[derive(Reflect)]
    struct Bounded<T: Clone> {
        pub password: T,
    }
    impl<T: Clone + Serialize> Serialize for Bounded<T> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.serialize_str("***")
        }
    }
    assert!(written(&Bounded { password: 1 }).is_err());

    #[derive(Reflect)]
    struct Checked<'a>(pub std::borrow::Cow<'a, str>);
    impl<'de> Deserialize<'de> for Checked<'_> {
        fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            Err(serde::de::Error::custom("never"))
        }
    }
    assert!(
        message(Codec::new().build::<Checked<'static>, _>(json!("x"))).contains("has a lifetime")
    );
}
