//! Merges and patches work when they must replace a whole part, because its variant changes or only
//! its own `Deserialize` can load it.

use reflect_core::serde::Codec;
use reflect_core::{Reflect, value_of, value_of_mut};
use reflect_tests::message;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "t")]
enum Kind {
    A {
        #[serde(default)]
        x: u8,
    },
    B {
        #[serde(default)]
        x: u8,
        y: u8,
    },
}

#[derive(Reflect, Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Item {
    pub n: u8,
    pub result: Result<u8, String>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[test]
fn our_own_patches_switch_a_flattened_variant() {
    let (a, b) = (
        Item { n: 1, result: Ok(1), kind: Kind::A { x: 7 } },
        Item { n: 1, result: Err("e".into()), kind: Kind::B { x: 7, y: 2 } },
    );
    for (old, new) in [(&a, &b), (&b, &a)] {
        let (codec, mut patched, mut merged) = (Codec::new(), old.clone(), old.clone());
        codec
            .json_patch(
                value_of_mut(&mut patched),
                json!(codec.json_patch_between(value_of(old), value_of(new)).unwrap()),
            )
            .unwrap();
        codec
            .merge_patch(
                value_of_mut(&mut merged),
                json!(codec.merge_patch_between(value_of(old), value_of(new)).unwrap()),
            )
            .unwrap();
        assert_eq!((&patched, &merged), (new, new));
    }
    let mut item = a.clone();
    let patch = json!([{"op": "add", "path": "/y", "value": 2}, {"op": "replace", "path": "/t", "value": "B"}]);
    Codec::new().json_patch(value_of_mut(&mut item), patch).unwrap();
    assert_eq!(item.kind, b.kind);
}

#[test]
fn a_hand_written_impl_of_an_untagged_enum_checks_a_merge() {
    #[derive(Reflect, Serialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Range {
        Both { low: u8, high: u8 },
    }
    impl<'de> Deserialize<'de> for Range {
        fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Range, D::Error> {
            #[derive(Deserialize)]
            #[serde(untagged)]
            enum Raw {
                Both { low: u8, high: u8 },
            }
            let Raw::Both { low, high } = Raw::deserialize(from)?;
            if low <= high {
                Ok(Range::Both { low, high })
            } else {
                Err(serde::de::Error::custom("it is backwards"))
            }
        }
    }
    let mut range = Range::Both { low: 1, high: 2 };
    assert!(
        message(Codec::new().merge(value_of_mut(&mut range), json!({"low": 9})))
            .contains("backwards")
    );
    Codec::new().merge(value_of_mut(&mut range), json!({"high": 9})).unwrap();
    assert_eq!(range, Range::Both { low: 1, high: 9 });
}

#[test]
fn a_bad_value_does_not_switch_an_untagged_enum() {
    #[derive(Reflect, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Target {
        Host { host: String, port: u8 },
        Other(Json),
    }
    let mut target = Target::Host { host: "a".into(), port: 1 };
    assert!(
        message(Codec::new().merge(value_of_mut(&mut target), json!({"port": 300})))
            .contains("does not fit")
    );
}

#[test]
fn a_whole_part_keeps_what_message_pack_leaves_out() {
    #[derive(Reflect)]
    struct Notes(pub Json);
    let (mut notes, input) =
        (Notes(json!({"a": 1, "c": 2})), rmp_serde::to_vec(&json!({"c": 3})).unwrap());
    Codec::new()
        .merge(value_of_mut(&mut notes), &mut rmp_serde::Deserializer::new(&input[..]))
        .unwrap();
    assert_eq!(notes.0, json!({"a": 1, "c": 3}));
}

#[test]
fn an_error_in_toml_has_its_line() {
    #[derive(Reflect, Deserialize, Debug, Default)]
    struct Inner {
        pub a: u8,
    }
    #[derive(Reflect, Deserialize, Debug, Default)]
    struct Outer {
        pub s: String,
        pub p: Inner,
    }
    let toml = || toml::Deserializer::parse("s = \"é\\\\n\u{200b}\"\r\n\n[p]\na = 300").unwrap();
    let errors = [
        Codec::new().build::<Outer, _>(toml()).unwrap_err(),
        Codec::new().by_tables().build::<Outer, _>(toml()).unwrap_err(),
        Codec::new().merge(value_of_mut(&mut Outer::default()), toml()).unwrap_err(),
    ];
    errors.iter().for_each(|error| assert_eq!((error.path(), error.line()), ("p.a", Some(4))));
}

#[test]
fn an_unknown_key_in_toml_has_its_line() {
    let toml = toml::Deserializer::parse("t = 'A'\n[limits]\n\nzz = 1").unwrap();
    #[derive(Reflect, Default)]
    struct Limits {
        pub max: u8,
    }
    #[derive(Reflect, Default)]
    struct Config {
        pub t: String,
        pub limits: Limits,
    }
    assert_eq!(
        Codec::new().merge(value_of_mut(&mut Config::default()), toml).unwrap_err().line(),
        Some(4)
    );
}

#[test]
fn a_json_patch_may_add_an_element_and_then_fill_it() {
    let mut kinds = vec![Kind::A { x: 1 }];
    let patch = json!([{"op": "add", "path": "/-", "value": {"t": "B"}}, {"op": "add", "path": "/1/y", "value": 2}]);
    Codec::new().json_patch(value_of_mut(&mut kinds), patch).unwrap();
    assert_eq!(kinds[1], Kind::B { x: 0, y: 2 });
}

#[test]
fn a_patch_is_not_applied_twice_to_a_cell_that_two_pointers_share() {
    let twice = |list: Vec<u8>| {
        [(); 2].map({
            let cell = std::sync::Arc::new(std::sync::Mutex::new(list));
            move |()| cell.clone()
        })
    };
    let (mut old, new) = (twice(vec![1]), twice(vec![1, 2]));
    let patch = json!(Codec::new().json_patch_between(value_of(&old), value_of(&new)).unwrap());
    assert!(
        message(Codec::new().json_patch(value_of_mut(&mut old), patch))
            .contains("through two paths")
    );
    assert_eq!(*old[0].lock().unwrap(), [1]);
}

#[test]
fn a_key_that_is_no_field_name_does_not_allow_resetting_a_field() {
    #[derive(Deserialize)]
    struct Input {
        address: String,
    }
    #[derive(Reflect, Deserialize, Debug, PartialEq)]
    #[serde(from = "Input")]
    struct Peer {
        pub host: String,
        pub retries: u8,
    }
    impl From<Input> for Peer {
        fn from(input: Input) -> Peer {
            Peer { host: input.address, retries: 0 }
        }
    }

    let mut peer = Peer { host: "db".into(), retries: 3 };
    assert!(Codec::new().merge(value_of_mut(&mut peer), json!({"address": "db"})).is_err());
    assert_eq!(peer, Peer { host: "db".into(), retries: 3 });
}

#[test]
fn a_patch_is_not_made_from_a_private_field_on_either_side() {
    #[derive(Reflect)]
    struct Owner {
        scores: Vec<u8>,
    }

    let (owner, public) = (Owner { scores: vec![1] }, vec![2u8]);
    let (private, public) = (value_of(&owner).field(0).unwrap(), value_of(&public));
    for (old, new) in [(private, public), (public, private)] {
        assert!(Codec::new().json_patch_between(old, new).is_err());
        assert!(Codec::new().merge_patch_between(old, new).is_err());
    }
}

#[test]
fn a_replacement_with_another_kind_of_number_selects_its_variant() {
    #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Number {
        Whole(i64),
        Real(f64),
    }
    let mut numbers = vec![Number::Whole(1)];
    for data in [json!([1.0]), json!([1])] {
        let patch = json!([{"op": "replace", "path": "", "value": data}]);
        Codec::new().json_patch(value_of_mut(&mut numbers), patch).unwrap();
        assert_eq!(numbers, Vec::deserialize(data).unwrap());
    }
}
