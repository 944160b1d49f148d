//! Merging random partial inputs in four formats agrees with serde's derive.

use fastrand::Rng;
use indexmap::IndexMap;
use reflect_core::serde::{Codec, LoadError};
use reflect_core::{Reflect, value_of_mut};
use reflect_tests::many;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

/// Writes a mask, so that a merge which reloaded it would lose it.
#[derive(Debug, PartialEq, Deserialize)]
struct Masked(String);

impl Serialize for Masked {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str("***")
    }
}

#[derive(Reflect, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
struct Even(pub u8);

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Even, &'static str> {
        if number.is_multiple_of(2) { Ok(Even(number)) } else { Err("it is odd") }
    }
}

macro_rules! types {
    ($module:ident: $($derive:ident),*) => {
        mod $module {
            use super::*;

            #[derive(Reflect, Debug, PartialEq, $($derive),*)]
            pub struct Pair<T> { pub left: T, pub right: T }

            #[derive(Reflect, Debug, PartialEq, $($derive),*)]
            #[serde(rename_all = "camelCase")]
            pub struct Node {
                pub even_number: Even,
                pub masked: Masked,
                pub pair: Pair<i8>,
                pub list: Vec<u8>,
                pub map: Ordered,
                pub external: Option<Box<External>>,
                pub internal: Option<Box<Internal>>,
                pub adjacent: Option<Box<Adjacent>>,
                pub untagged: Option<Box<Untagged>>,
            }

            #[derive(Reflect, Debug, PartialEq, $($derive),*)]
            pub enum External { Unit, Newtype(Node), Named { n: u8, node: Node } }

            #[derive(Reflect, Debug, PartialEq, $($derive),*)]
            #[serde(tag = "tag")]
            pub enum Internal { Unit, Newtype(Node), Named { n: u8, node: Node } }

            #[derive(Reflect, Debug, PartialEq, $($derive),*)]
            #[serde(tag = "tag", content = "content")]
            pub enum Adjacent { Unit, Newtype(Node), Named { n: u8, node: Node } }

            #[derive(Reflect, Debug, PartialEq, $($derive),*)]
            #[serde(untagged)]
            pub enum Untagged { Number(u8), Named { n: u8, node: Node }, Newtype(Node) }
        }
    };
}
types!(both: Serialize, Deserialize);
types!(loaded_only: Deserialize);

type Ordered = IndexMap<String, u8>;

fn node(rng: &mut Rng, depth: u8) -> Json {
    let map: Map<_, _> =
        (0..rng.u8(..3)).map(|_| (rng.char('a'..='d').into(), rng.u8(..).into())).collect();
    let mut node = json!({
        // One number in twenty is invalid.
        "evenNumber": rng.u8(..9) * 2 + u8::from(rng.u8(..20) == 0),
        "masked": rng.alphabetic().to_string(),
        "pair": {"left": rng.i8(..), "right": rng.i8(..)},
        "list": vec![rng.u8(..); rng.usize(..3)],
        "map": map,
    });
    for key in ["external", "internal", "adjacent", "untagged"] {
        if depth == 0 || rng.u8(..3) == 0 {
            continue;
        }
        let (name, inner) =
            (["Unit", "Newtype", "Named"][rng.usize(..3)], self::node(rng, depth - 1));
        let mut content =
            if name == "Named" { json!({"n": rng.u8(..), "node": inner}) } else { inner };
        node[key] = match (key, name) {
            ("external", "Unit") => json!(name),
            ("external", _) => json!({name: content}),
            ("untagged", "Unit") => json!(rng.u8(..)),
            ("untagged", _) => content,
            (_, "Unit") => json!({"tag": name}),
            ("adjacent", _) => json!({"tag": name, "content": content}),
            _ => {
                content["tag"] = name.into();
                content
            }
        };
    }
    node
}

/// Leaves random keys out of `new`, and lays what is left over `old`. Another variant is given in full.
fn partial(rng: &mut Rng, key: &str, old: &mut Json, new: Json) -> Json {
    let is_same_variant = match key {
        "external" => {
            old.as_object().is_some_and(|it| it.keys().all(|name| new.get(name).is_some()))
        }
        "untagged" => old.get("node").is_some() == new.get("node").is_some(),
        _ => old.get("tag") == new.get("tag"),
    };
    let (Json::Object(olds), Json::Object(news), true) = (&mut *old, &new, is_same_variant) else {
        *old = new.clone();
        return new;
    };
    let mut given = Map::new();
    for (name, value) in news {
        if key == "external" || rng.u8(..3) > 0 {
            given.insert(
                name.clone(),
                partial(rng, name, olds.entry(name).or_insert(Json::Null), value.clone()),
            );
        }
    }
    Json::Object(given)
}

/// YAML has a tag for an externally tagged variant, except where serde buffers.
fn yaml(json: &Json, has_tags: bool) -> serde_yaml::Value {
    let Json::Object(entries) = json else { return serde_yaml::to_value(json).unwrap() };
    let entry =
        |(key, value): (&String, &Json)| match value.as_object().and_then(|it| it.iter().next()) {
            Some((name, content)) if key == "external" && has_tags => {
                let tagged = serde_yaml::value::TaggedValue {
                    tag: serde_yaml::value::Tag::new(name),
                    value: yaml(content, true),
                };
                (key.as_str().into(), serde_yaml::Value::Tagged(tagged.into()))
            }
            _ => (
                key.as_str().into(),
                yaml(value, has_tags && !["internal", "adjacent", "untagged"].contains(&&**key)),
            ),
        };
    serde_yaml::Value::Mapping(entries.iter().map(entry).collect())
}

fn merge_as<T: Reflect + 'static>(
    format: usize,
    target: &mut T,
    input: &Json,
) -> Result<(), LoadError> {
    let (codec, target) = (Codec::new(), value_of_mut(target));
    match format {
        0 => codec.merge(target, &mut serde_json::Deserializer::from_str(&input.to_string())),
        1 => codec
            .merge(target, toml::Deserializer::parse(&toml::to_string(input).unwrap()).unwrap()),
        2 => codec.merge(
            target,
            serde_yaml::Deserializer::from_str(&serde_yaml::to_string(&yaml(input, true)).unwrap()),
        ),
        3 => codec.merge(
            target,
            &mut rmp_serde::Deserializer::new(&rmp_serde::to_vec(input).unwrap()[..]),
        ),
        _ => codec.merge_patch(target, input),
    }
}

fn agrees_with_serde<T: Reflect + DeserializeOwned + PartialEq + std::fmt::Debug + 'static>() {
    let (rng, rounds, mut counts) = (&mut Rng::with_seed(27), many().min(60_000) / 100, [0; 2]);
    for _ in 0..rounds {
        let (old, new) = (node(rng, 2), node(rng, 2));
        assert_eq!(Codec::new().build::<T, _>(&old).ok(), T::deserialize(&old).ok(), "{old}");
        let Ok(before) = T::deserialize(&old) else { continue };
        let mut merged = old.clone();
        let input = partial(rng, "", &mut merged, new);
        let expected = T::deserialize(&merged).ok();
        for format in 0..5 {
            let mut target = T::deserialize(&old).unwrap();
            let outcome = merge_as(format, &mut target, &input);
            assert_eq!(
                outcome.is_ok(),
                expected.is_some(),
                "format {format}: {outcome:?}\n{input}\ninto {old}"
            );
            assert_eq!(
                &target,
                expected.as_ref().unwrap_or(&before),
                "format {format}: {input}\ninto {old}"
            );
        }
        counts[usize::from(expected.is_some())] += 1;
    }
    assert!(counts[0] > 0 && counts[1] > rounds / 4, "{counts:?}");
}

#[test]
fn a_merge_gives_each_named_part_what_serde_does_and_keeps_the_rest() {
    agrees_with_serde::<both::Node>();
}

#[test]
fn so_it_does_for_types_that_have_only_deserialize() {
    agrees_with_serde::<loaded_only::Node>();
}

#[test]
fn a_merge_keeps_the_order_of_a_map_and_appends_in_the_order_of_the_input() {
    let mut map: Ordered = [("z".into(), 1), ("m".into(), 2), ("a".into(), 3)].into();
    let input = r#"{"y": 4, "m": null, "z": 5, "b": 6}"#;
    Codec::new()
        .merge_patch(value_of_mut(&mut map), &mut serde_json::Deserializer::from_str(input))
        .unwrap();
    assert_eq!(format!("{map:?}"), r#"{"z": 5, "a": 3, "y": 4, "b": 6}"#);
}
