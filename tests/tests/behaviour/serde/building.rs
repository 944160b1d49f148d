//! Deserializing accepts keys in any order, and drops a partly built value if it fails.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Debug;
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex};

use reflect_core::Reflect;
use reflect_core::serde::{LoadError, from_deserializer};
use reflect_tests::random::Rng;
use reflect_tests::{Life, message};
use serde::{Deserialize, Deserializer};
use serde_json::{Value as Json, json};

fn ours<T: Reflect + 'static>(text: &str) -> Result<T, LoadError> {
    from_deserializer(&mut serde_json::Deserializer::from_str(text))
}

/// A counted leaf, whose load panics on 13.
#[derive(Debug, Default)]
pub struct Tracked(u8, #[expect(dead_code, reason = "kept for its drop")] Life);

impl<'de> Deserialize<'de> for Tracked {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Tracked, D::Error> {
        let tracked = Tracked(u8::deserialize(from)?, Life::default());
        assert_ne!(tracked.0, 13);
        Ok(tracked)
    }
}

macro_rules! types {
    ($module:ident, $derive:path, $(#[$default:meta])?) => {
        #[allow(dead_code, reason = "the fields are read by `Debug`")]
        mod $module {
            use super::*;
            use $derive as Derive;

            #[derive(Derive, Debug)]
            #[repr(align(128))]
            pub struct Aligned {
                pub byte: u8,
                pub held: Option<Tracked>,
            }

            #[derive(Derive, Debug, Clone, Copy)]
            #[repr(C, packed)]
            pub struct Packed {
                pub byte: u8,
                pub wide: u64,
            }

            #[derive(Derive, Debug)]
            pub struct Nothing {}

            #[derive(Derive, Debug)]
            pub enum Choice {
                Unit,
                One(Tracked),
                Aligned { byte: u8, inner: Aligned, last: Option<u128> },
                Many(u8, Tracked, u16, String, u8, u64, bool, Tracked, char, f32),
            }

            #[derive(Derive, Debug)]
            $(#[$default])?
            pub struct Defaults {
                pub port: u16,
                pub held: Tracked,
                pub other: Option<Tracked>,
            }

            impl Default for Defaults {
                fn default() -> Defaults {
                    Defaults { port: 80, held: Tracked::default(), other: Some(Tracked::default()) }
                }
            }

            #[derive(Derive, Debug)]
            pub struct Whole {
                pub held: Tracked,
                pub choices: Vec<Choice>,
                pub boxed: Option<Box<Aligned>>,
                pub packed: Packed,
                pub nothing: Vec<Nothing>,
                pub pair: [Tracked; 2],
                pub slice: Box<[Tracked]>,
                pub queue: VecDeque<(String, Tracked)>,
                pub map: BTreeMap<String, Defaults>,
                pub lock: Mutex<Defaults>,
            }
        }
    };
}

types!(by_tables, Reflect,);
types!(by_serde, Deserialize, #[serde(default)]);

fn whole() -> Json {
    let aligned = json!({"byte": 1, "held": 2});
    json!({
        "held": 3,
        "choices": [
            "Unit",
            {"One": 4},
            {"Aligned": {"byte": 5, "inner": aligned, "last": 6}},
            {"Many": [7, 8, 9, "ten", 11, 12, true, 14, "x", 1.5]},
            "Unit",
        ],
        "boxed": aligned,
        "packed": {"byte": 15, "wide": 16},
        "nothing": [{}, {}],
        "pair": [17, 18],
        "slice": [19, 20, 21, 22, 23],
        "queue": [["a", 24]],
        "map": {"a": {"port": 25, "held": 26, "other": 27}, "b": {"other": null}},
        "lock": {"held": 28, "port": 29},
    })
}

/// The text of the data, with its keys shuffled and one in `rarity` left out.
fn shuffled(json: &Json, rng: &mut Rng, rarity: usize) -> String {
    match json {
        Json::Object(members) => {
            let mut kept: Vec<_> = members.iter().filter(|_| rng.usize(..rarity) > 0).collect();
            rng.shuffle(&mut kept);
            let each =
                kept.iter().map(|(key, it)| format!("{key:?}:{}", shuffled(it, rng, rarity)));
            format!("{{{}}}", each.collect::<Vec<_>>().join(","))
        }
        Json::Array(all) => {
            let each = all.iter().map(|it| shuffled(it, rng, rarity));
            format!("[{}]", each.collect::<Vec<_>>().join(","))
        }
        leaf => leaf.to_string(),
    }
}

fn shown<T: Debug, E>(result: Result<T, E>) -> Option<String> {
    result.ok().map(|value| format!("{value:?}"))
}

#[test]
fn keys_in_any_order_load_as_they_do_by_serdes_derive() {
    let (rng, mut loaded) = (&mut Rng::with_seed(1), 0);
    for _ in 0..300 {
        let text = shuffled(&whole(), rng, 30);
        let theirs = shown(serde_json::from_str::<by_serde::Whole>(&text));
        loaded += usize::from(theirs.is_some());
        assert_eq!(shown(ours::<by_tables::Whole>(&text)), theirs, "{text}");
        assert_eq!(Life::alive(), 0);
    }
    assert!((100..250).contains(&loaded), "{loaded}");
}

#[test]
fn input_that_ends_early_leaves_nothing_behind() {
    let text = whole().to_string();
    for end in 0..text.len() {
        assert!(ours::<by_tables::Whole>(&text[..end]).is_err());
        assert_eq!(Life::alive(), 0, "{}", &text[..end]);
    }
}

#[test]
fn a_panic_in_a_leaf_leaves_nothing_behind() {
    let text = whole().to_string();
    for number in [":2}", ":3,", ":4}", ",8,", ",14,", ",18]", ",23]", ",24]", ":27,", ":28,"] {
        let trap = number.replace(number.trim_matches(|c: char| !c.is_ascii_digit()), "13");
        let trapped = text.replacen(number, &trap, 1);
        assert!(catch_unwind(|| ours::<by_tables::Whole>(&trapped).is_ok()).is_err(), "{number}");
        assert_eq!(Life::alive(), 0, "{number}");
    }
}

#[test]
fn a_struct_of_seventy_fields_knows_which_it_has() {
    macro_rules! wide {
        ($($field:ident)*) => {
            #[derive(Reflect, Debug)]
            struct Wide { $(pub $field: Arc<Tracked>,)* pub last: Option<u8> }
            const NAMES: &[&str] = &[$(stringify!($field)),*];
        };
    }
    wide!(
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
        d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 g4 g5 g6 g7 g8
    );
    let pairs: Vec<_> =
        NAMES.iter().zip(20..89).map(|(name, n)| format!("{name:?}:{n}")).rev().collect();
    let load = |pairs: &[String]| ours::<Wide>(&format!("{{{}}}", pairs.join(",")));
    let wide = load(&pairs).unwrap();
    assert_eq!((wide.a0.0, wide.g3.0, wide.g4.0, wide.g8.0, wide.last), (20, 83, 84, 88, None));
    drop(wide);
    assert_eq!(message(load(&pairs[1..])), "the key `g8` is missing");
    assert_eq!(message(load(&pairs[..2])), "the key `a0` is missing");
    assert_eq!(message(load(&[&pairs[..], &pairs[..1]].concat())), "the key `g8` is given twice");
    assert_eq!(Life::alive(), 0);
}

#[test]
fn a_drop_that_panics_leaves_no_other_field_behind() {
    #[derive(Reflect)]
    struct Bomb(pub Tracked);
    impl Drop for Bomb {
        fn drop(&mut self) {
            assert_ne!(self.0.0, 1);
        }
    }
    #[derive(Reflect)]
    struct Four {
        pub a: Bomb,
        pub b: Bomb,
        pub c: Bomb,
        pub d: Bomb,
    }
    impl Default for Four {
        fn default() -> Four {
            let [a, b, c, d] = [1, 2, 3, 4].map(|number| Bomb(Tracked(number, Life::default())));
            Four { a, b, c, d }
        }
    }
    // The fields of the `Default` that the input replaces are dropped.
    assert!(catch_unwind(|| ours::<Four>(r#"{"a": 5, "b": 6, "c": 7}"#).is_ok()).is_err());
    assert_eq!(Life::alive(), 0);
}
