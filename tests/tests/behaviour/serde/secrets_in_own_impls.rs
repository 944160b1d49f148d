//! A type's own `Serialize` or `Deserialize` reveals no secret through a codec.

use std::collections::BTreeMap;

use reflect_core::serde::Codec;
use reflect_core::{Reflect, value_of};
use reflect_tests::message;
use serde::ser::{Error as _, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

const SECRET: &str = "hunter2";

#[track_caller]
fn assert_refused(value: &(impl Reflect + 'static)) {
    let error = message(serde_json::to_string(&value_of(value)));
    assert!(error.contains("hidden field") && !error.contains(SECRET), "{error}");
}

#[derive(Reflect, Serialize)]
struct Login {
    pub user: &'static str,
    #[reflect(redact)]
    pub password: &'static str,
}

const LOGIN: Login = Login { user: "ann", password: SECRET };

fn as_json<S: Serializer>(value: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&serde_json::to_string(value).unwrap())
}

#[test]
fn a_secret_that_serde_skips_is_still_a_secret_to_other_code() {
    #[derive(Reflect, Serialize)]
    struct Database {
        pub user: &'static str,
        #[reflect(redact)]
        #[serde(skip_serializing)]
        pub password: &'static str,
    }
    fn as_url<S: Serializer>(database: &Database, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&format_args!("pg://{}:{}@host", database.user, database.password))
    }
    #[derive(Reflect, Serialize)]
    struct Settings {
        #[serde(serialize_with = "as_url")]
        pub database: Database,
    }
    let database = Database { user: "ann", password: SECRET };
    assert_eq!(json!(value_of(&database)), json!(database));
    assert_refused(&Settings { database });
}

#[test]
fn a_map_key_must_be_a_declared_name_or_a_key_of_a_flattened_map() {
    #[derive(Reflect)]
    struct Keyed {
        pub uses_token: bool,
        #[reflect(redact)]
        pub token: &'static str,
    }
    impl Serialize for Keyed {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut map = to.serialize_map(None)?;
            let key = if self.uses_token { self.token } else { "uses_token" };
            map.serialize_entry(key, &self.uses_token)?;
            map.end()
        }
    }
    assert_refused(&Keyed { uses_token: true, token: SECRET });
    let named = Keyed { uses_token: false, token: SECRET };
    assert_eq!(json!(value_of(&named)), json!({"uses_token": false}));

    #[derive(Reflect, Serialize)]
    struct Logins {
        #[serde(flatten)]
        pub by_name: BTreeMap<&'static str, Login>,
    }
    let logins = Logins { by_name: [("", LOGIN), ("main", LOGIN)].into() };
    assert_eq!(json!(value_of(&logins)), json!({"": {"user": "ann"}, "main": {"user": "ann"}}));
}

#[test]
fn a_with_attribute_allows_only_what_its_function_writes() {
    mod text {
        pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
            serde::Deserialize::deserialize(from)
        }
    }
    #[derive(Reflect, Deserialize)]
    struct Link {
        #[serde(with = "text")]
        pub url: String,
        #[reflect(redact)]
        pub password: String,
    }
    impl Serialize for Link {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut map = to.serialize_map(None)?;
            map.serialize_entry("url", &format!("{}?key={}", self.url, self.password))?;
            map.end()
        }
    }
    assert_refused(&Link { url: "pg://host".into(), password: SECRET.into() });

    #[derive(Reflect, Serialize)]
    struct Inner {
        #[serde(serialize_with = "as_json", skip_serializing_if = "Option::is_none")]
        pub value: Option<u8>,
    }
    #[derive(Reflect, Serialize)]
    struct Outer {
        #[serde(flatten)]
        pub inner: Inner,
        #[serde(serialize_with = "as_json")]
        pub value: Login,
    }
    assert_refused(&Outer { inner: Inner { value: None }, value: LOGIN });
}

#[test]
fn only_the_values_own_variant_is_written_by_name() {
    #[derive(Reflect, Serialize)]
    enum Level {
        High,
    }
    #[derive(Reflect, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Access {
        Token(
            #[reflect(redact)]
            #[serde(skip)]
            &'static str,
        ),
        #[serde(untagged)]
        Level(#[reflect(redact)] Level),
    }
    assert_eq!(json!(value_of(&Access::Token(SECRET))), json!("token"));
    assert_refused(&Access::Level(Level::High));
}

#[test]
fn a_skipped_field_with_a_secret_is_refused_and_not_dropped() {
    #[derive(Reflect, Serialize)]
    struct Outer {
        pub id: u8,
        #[reflect(skip)]
        pub login: Login,
    }
    assert_refused(&Outer { id: 1, login: LOGIN });
}

#[test]
fn a_message_from_an_own_impl_quotes_no_secret() {
    #[derive(Reflect)]
    struct Failing(#[reflect(redact)] pub &'static str);
    impl Serialize for Failing {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(S::Error::custom(format_args!("malformed key {}", self.0)))
        }
    }
    assert_refused(&Failing(SECRET));

    fn reject<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        Err(serde::de::Error::custom(String::deserialize(from)?))
    }
    #[derive(Reflect, Deserialize)]
    struct Api {
        #[reflect(redact)]
        #[serde(deserialize_with = "reject")]
        pub key: String,
    }
    for start in [
        "key must be 32 characters, got",
        "expected `user:password`, got",
        "missing field `user` in",
        "invalid length, expected 32 characters but got",
    ] {
        let error =
            message(Codec::new().build::<Api, _>(json!({"key": format!("{start} {SECRET}")})));
        assert!(error.starts_with("key: it is not a valid") && !error.contains(SECRET), "{error}");
    }
    assert_eq!(message(Codec::new().build::<Api, _>(json!({}))), "missing field `key`");
}

#[test]
fn filtering_the_deepest_allowed_value_fits_a_threads_stack() {
    #[derive(Reflect, Serialize)]
    struct Chain {
        pub next: Option<Box<Chain>>,
        #[reflect(redact)]
        pub key: &'static str,
    }
    let write = || {
        let link = |next: Option<Chain>| Some(Chain { next: next.map(Box::new), key: SECRET });
        let chain = (0..127).fold(None, |next, _| link(next)).unwrap();
        serde_json::to_string(&value_of(&chain)).unwrap()
    };
    let text =
        std::thread::Builder::new().stack_size(2 << 20).spawn(write).unwrap().join().unwrap();
    assert_eq!(text, format!("{}null{}", r#"{"next":"#.repeat(127), "}".repeat(127)));
}

#[test]
fn a_derived_impl_that_skips_its_secret_writes_what_serde_writes_or_is_refused() {
    #[derive(Reflect, Serialize)]
    struct Account {
        pub id: u8,
        #[reflect(redact)]
        #[serde(skip)]
        pub password: &'static str,
    }
    #[derive(Reflect, Serialize)]
    #[serde(transparent)]
    struct Id {
        pub number: u8,
        #[serde(skip)]
        pub cached: Option<Account>,
    }
    #[derive(Reflect, Serialize)]
    #[serde(tag = "kind", content = "data")]
    enum Owner {
        Person(Account),
    }
    fn reversed<S: Serializer>(all: &[Account], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(all.iter().rev())
    }
    #[derive(Reflect, Serialize)]
    struct Team(#[serde(serialize_with = "reversed")] pub Vec<Account>);
    #[derive(Reflect, Serialize)]
    struct Flat {
        pub port: u8,
        #[serde(flatten)]
        pub account: Account,
    }
    #[derive(Reflect, Serialize)]
    struct Site {
        pub port: u8,
        #[serde(flatten)]
        pub owner: Owner,
    }
    let account = |id| Account { id, password: SECRET };
    let owner = Owner::Person(account(4));
    assert_eq!(json!(value_of(&owner)), json!(owner));
    let site = Flat { port: 1, account: account(4) };
    assert_eq!(json!(value_of(&site)), json!(site));
    let team = Team(vec![account(2), account(3)]);
    assert_eq!(json!(value_of(&team)), json!(team));

    // A bare number and a flattened tag match no field, so they could have come from the secret.
    let id = Id { number: 1, cached: Some(account(5)) };
    for value in [value_of(&id), value_of(&Site { port: 1, owner })] {
        let error = serde_json::to_string(&value).unwrap_err().to_string();
        assert!(error.contains("hidden field"), "{error}");
    }
}

#[test]
fn sending_back_the_written_data_keeps_secrets_however_numbers_are_spelled() {
    #[derive(Reflect, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Limit {
        Count(u8),
    }
    #[derive(Reflect, Serialize, Deserialize)]
    struct Server {
        pub weight: f64,
        pub limit: Limit,
        #[reflect(redact)]
        #[serde(default)]
        pub password: String,
    }
    let mut servers = vec![Server { weight: 1.0, limit: Limit::Count(2), password: SECRET.into() }];
    let patch = json!([{"op": "replace", "path": "", "value": [{"weight": 1, "limit": 2}]}]);
    Codec::new().json_patch(reflect_core::value_of_mut(&mut servers), patch).unwrap();
    assert_eq!(servers[0].password, SECRET);
}

#[test]
fn attributes_for_a_derived_deserialize_do_not_let_an_own_impl_write_a_skipped_secret() {
    macro_rules! assert_refused {
        ($(#[$outer:meta])* { $(#[$inner:meta])* }) => {{
            #[derive(Reflect, Deserialize)]
            #[allow(dead_code)]
            $(#[$outer])*
            struct Database {
                $(#[$inner])*
                pub options: std::collections::BTreeMap<String, String>,
                #[reflect(redact)]
                #[serde(skip)]
                pub password: String,
            }
            impl Serialize for Database {
                fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    to.collect_map([("url", format!("db://ann:{}@host", self.password))])
                }
            }
            let database = Database { options: Default::default(), password: SECRET.into() };
            let error = serde_json::to_string(&value_of(&database)).unwrap_err().to_string();
            assert!(error.contains("hidden field") && !error.contains(SECRET), "{error}");
        }};
    }
    assert_refused!({ #[serde(flatten)] });
    assert_refused!(
        #[serde(transparent)]
        {}
    );
    assert_refused!(
        #[serde(tag = "kind")]
        {}
    );
    assert_refused!({ #[reflect(skip)] });
}
