//! Loading and patching reveal no secret that is in a trait object, a map key or a flattened field.

use std::collections::BTreeMap;

use reflect_core::serde::Codec;
use reflect_core::{Reflect, value_of_mut};
use reflect_tests::message;
use serde_json::json;

#[test]
fn an_error_quotes_no_input_where_a_dyn_value_has_a_secret() {
    #[reflect_core::interface]
    trait Store {}
    #[derive(Reflect)]
    #[reflect(implements(Store))]
    pub struct Remote {
        pub port: u16,
        #[reflect(redact)]
        pub password: String,
    }
    impl Store for Remote {}
    let mut registry = reflect_core::Registry::new();
    registry.add::<Remote>().unwrap();
    for slip in [json!("hunter2"), json!({"hunter2": 1}), json!({"port": "hunter2"})] {
        let mut held: Box<dyn Store> = Box::new(Remote { port: 1, password: "a".into() });
        for error in [
            message(
                Codec::new()
                    .registry(&registry)
                    .build::<Box<dyn Store>, _>(json!({"Remote": slip})),
            ),
            message(Codec::new().merge(value_of_mut(&mut held), &slip)),
            message(Codec::new().merge_patch(value_of_mut(&mut held), json!({"Remote": slip}))),
        ] {
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}

#[test]
fn an_error_in_a_patch_does_not_tell_whether_a_secret_map_has_a_key() {
    #[derive(Reflect)]
    struct Keys {
        #[reflect(redact)]
        pub tokens: BTreeMap<String, (u8,)>,
    }
    let mut keys = Keys { tokens: [("hunter2".into(), (1,))].into() };
    let [known, unknown] = ["hunter2", "guess"].map(|key| {
        let replace = json!([{"op": "replace", "path": "/tokens", "value": {key: ["x"]}}]);
        [
            message(Codec::new().json_patch(value_of_mut(&mut keys), replace)),
            message(
                Codec::new().merge_patch(value_of_mut(&mut keys), json!({"tokens": {key: ["x"]}})),
            ),
        ]
    });
    assert!(known.iter().chain(&unknown).all(|error| error.starts_with("tokens[..]")), "{known:?}");
}

#[test]
fn a_flattened_sibling_does_not_let_a_secret_through() {
    #[derive(Reflect, serde::Serialize)]
    struct Part {
        pub text: &'static str,
    }
    #[derive(Reflect, serde::Serialize)]
    struct Flattened {
        #[serde(flatten)]
        pub extra: BTreeMap<char, u8>,
        #[reflect(redact)]
        #[serde(flatten)]
        pub part: Part,
    }
    #[derive(Reflect, serde::Serialize)]
    struct Named {
        #[serde(flatten)]
        pub extra: BTreeMap<char, u8>,
        #[reflect(redact)]
        pub part: Part,
    }
    let (extra, part) = (|| BTreeMap::from([('a', 1)]), || Part { text: "hunter2" });
    let flattened =
        serde_json::to_string(&reflect_core::value_of(&Flattened { extra: extra(), part: part() }));
    assert!(message(flattened).contains("would write a hidden field"));
    assert_eq!(
        json!(reflect_core::value_of(&Named { extra: extra(), part: part() })),
        json!({"a": 1})
    );
}

#[derive(Reflect, serde::Serialize, serde::Deserialize)]
struct Account {
    pub id: u8,
    #[reflect(redact)]
    #[serde(default)]
    pub password: String,
}

#[test]
fn a_key_of_a_nested_type_vouches_for_no_other_part() {
    fn as_text<S: serde::Serializer>(
        value: &impl serde::Serialize,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.serialize_str(&serde_json::to_string(value).unwrap())
    }
    #[derive(Reflect, serde::Serialize)]
    struct Inner {
        #[serde(serialize_with = "as_text")]
        pub value: u8,
    }
    #[derive(Reflect, serde::Serialize)]
    struct Outer {
        pub inner: Inner,
        #[serde(serialize_with = "as_text")]
        pub value: Account,
    }
    let outer =
        Outer { inner: Inner { value: 1 }, value: Account { id: 1, password: "hunter2".into() } };
    assert!(
        message(serde_json::to_string(&reflect_core::value_of(&outer)))
            .contains("would write a hidden field")
    );
}

#[test]
fn a_patch_of_a_flattened_option_keeps_the_secrets_beside_it() {
    #[derive(Reflect, serde::Serialize, serde::Deserialize)]
    struct Extra {
        pub size: u8,
    }
    #[derive(Reflect, serde::Serialize, serde::Deserialize)]
    struct Site {
        pub accounts: Vec<Account>,
        #[serde(flatten)]
        pub extra: Option<Extra>,
    }
    let mut site = Site {
        accounts: vec![Account { id: 1, password: "hunter2".into() }],
        extra: Some(Extra { size: 1 }),
    };
    Codec::new()
        .json_patch(value_of_mut(&mut site), json!([{"op": "remove", "path": "/size"}]))
        .unwrap();
    assert_eq!((site.extra.is_none(), &*site.accounts[0].password), (true, "hunter2"));
}
