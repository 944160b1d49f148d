//! A value either loads back equal after it is serialized, or is refused with an error.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use reflect_core::serde::{Codec, LoadError, MAX_DEPTH};
use reflect_core::{Reflect, value_of, value_of_mut};
use reflect_fmt::{assert_equal, diff};
use reflect_tests::random::{Random, Rng};
use reflect_tests::{many, message};
use serde_json::json;

/// Declares a struct whose fields have attributes, and gives it random values.
macro_rules! tagged {
    ($(struct $name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty,)* })*) => {$(
        #[derive(Reflect)]
        pub struct $name { $($(#[$attribute])* pub $field: $ty),* }

        impl Random for $name {
            fn random(rng: &mut Rng, size: usize) -> $name {
                $name { $($field: Random::random(rng, size)),* }
            }
        }
    )*};
}

tagged! {
    struct Switches {
        #[reflect(tag(json = ",omitempty"))] on: bool,
        #[reflect(tag(json = "n,omitzero"))] count: u8,
        #[reflect(tag(json = ",omitempty"))] names: Vec<bool>,
        limit: Option<bool>,
    }
    struct Base {
        #[reflect(tag(json = ",omitempty"))] id: bool,
        #[reflect(tag(json = ",omitempty"))] shadowed: bool,
    }
    struct Extra {
        #[reflect(tag(json = ",omitempty"))] weight: bool,
        zone: Option<bool>,
    }
    struct Document {
        #[reflect(tag(json = "big,string,omitempty"))] large: u64,
        #[reflect(tag(json = ",string"))] ratio: Option<f32>,
        #[reflect(tag(json = ",omitzero"))] pair: (bool, bool),
        switches: Switches,
        #[reflect(embed)] base: std::rc::Rc<Base>,
        shadowed: u8,
        #[reflect(embed)] extra: Option<Box<Extra>>,
        #[reflect(embed)] rest: BTreeMap<String, Option<bool>>,
        choices: Vec<Choice>,
    }
}

impl Default for Switches {
    fn default() -> Switches {
        Switches { on: true, count: 0, names: vec![true], limit: Some(true) }
    }
}

#[derive(Reflect)]
pub enum Choice {
    #[reflect(tag(json = "Second"))]
    First,
    Second,
    Pair(#[reflect(tag(json = ",omitempty"))] bool, Option<Option<bool>>),
    Fields {
        #[reflect(tag(json = ",omitempty"))]
        small: bool,
        #[reflect(embed)]
        rest: BTreeMap<u8, f64>,
    },
}

impl Random for Choice {
    fn random(rng: &mut Rng, size: usize) -> Choice {
        match rng.u8(..16) {
            0 => Choice::First,
            1 => Choice::Second,
            2..9 => Choice::Pair(rng.bool(), Random::random(rng, 2)),
            _ => Choice::Fields { small: rng.bool(), rest: Random::random(rng, size) },
        }
    }
}

#[test]
fn four_formats_load_what_they_are_given() {
    type Trip = fn(&Document) -> Option<Result<Document, LoadError>>;
    const NAMED: Codec = Codec::new().field_names(true);
    let trips: [Trip; 5] =
        [
            |it| {
                Some(Codec::new().build(&mut serde_json::Deserializer::from_str(
                    &serde_json::to_string(&value_of(it)).ok()?,
                )))
            },
            |it| {
                Some(Codec::new().build(
                    toml::Deserializer::parse(&toml::to_string(&value_of(it)).ok()?).unwrap(),
                ))
            },
            |it| {
                Some(Codec::new().build(&mut postcard::Deserializer::from_bytes(
                    &postcard::to_stdvec(&value_of(it)).ok()?,
                )))
            },
            |it| {
                Some(Codec::new().build(&mut rmp_serde::Deserializer::new(
                    &*rmp_serde::to_vec(&value_of(it)).ok()?,
                )))
            },
            |it| {
                Some(NAMED.build(&mut rmp_serde::Deserializer::new(
                    &*rmp_serde::to_vec_named(&NAMED.serializable(value_of(it))).ok()?,
                )))
            },
        ];
    let (mut rng, mut loaded, rounds) = (Rng::with_seed(8), [0; 5], many().min(200_000) / 100);
    for _ in 0..rounds {
        let document = Document::random(&mut rng, 2);
        for (format, trip) in trips.iter().enumerate() {
            let Some(back) = trip(&document) else { continue };
            let back = back.unwrap_or_else(|error| {
                panic!("format {format}: {error}\n{}", reflect_fmt::pretty(&document))
            });
            assert_eq!(diff(&document, &back).equate_nan().to_string(), "", "format {format}");
            loaded[format] += 1;
        }
    }
    assert!(loaded.iter().all(|&count| count >= rounds / 50), "{loaded:?}");
}

fn json<T: Reflect + 'static>(value: &T) -> Result<String, serde_json::Error> {
    serde_json::to_string(&value_of(value))
}

#[test]
fn what_would_load_as_something_else_is_refused_by_name() {
    #[derive(Reflect)]
    struct Typo(#[reflect(tag(json = ",omitemtpy"))] pub u8);
    #[derive(Reflect)]
    struct Shadows {
        #[reflect(embed)]
        pub base: Base,
        pub id: u8,
    }
    let rest = |key: &str| Choice::Fields {
        small: true,
        rest: BTreeMap::from_iter(key.parse().map(|key| (key, f64::NAN))),
    };
    let refusals = [
        (json(&Typo(1)), "has the option `omitemtpy`"),
        (json(&Choice::First), "two variants named `Second`"),
        (
            json(&Shadows { base: Base { id: true, shadowed: false }, id: 1 }),
            "id: an embedded field has this name too",
        ),
        (json(&Some(None::<u8>)), "writes `Some` of nothing"),
        (json(&rest("1")), "no NaN or infinity"),
    ];
    for (written, cause) in refusals {
        let error = message(written);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn json_is_written_as_deep_as_it_loads() {
    #[derive(Reflect)]
    enum Expr {
        One,
        Neg(Box<Expr>),
    }
    let nested = |depth| (0..depth).fold(Expr::One, |inner, _| Expr::Neg(inner.into()));
    reflect_tests::on_stack(2 << 20, move || {
        let text = json(&nested(MAX_DEPTH - 1)).unwrap();
        let loaded: Expr =
            Codec::new().build(&mut serde_json::Deserializer::from_str(&text)).unwrap();
        assert_equal!(loaded, nested(MAX_DEPTH - 1));
        assert!(message(json(&nested(MAX_DEPTH))).contains("levels deep"));
    });
}

#[test]
fn csv_keeps_each_value_in_its_column() {
    #[derive(Reflect, Default)]
    struct Row {
        #[reflect(tag(json = ",omitempty"))]
        pub debit: u8,
        #[reflect(redact)]
        pub pin: u8,
        #[reflect(tag(json = ",omitempty"))]
        pub credit: u8,
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (debit, credit) in [(5, 0), (0, 7)] {
        writer.serialize(value_of(&Row { debit, pin: 9, credit })).unwrap();
    }
    assert_eq!(writer.into_inner().unwrap(), b"debit,credit\n5,0\n0,7\n");
}

#[test]
fn a_part_without_a_name_is_hidden_and_kept() {
    #[derive(Reflect)]
    enum Auth {
        Bearer(#[reflect(tag(json = "-"))] String),
        Pin(u8, #[reflect(redact)] u16),
    }
    let mut all = (Auth::Bearer("hunter2".into()), Auth::Pin(1, 1234));
    let written = serde_json::to_value(value_of(&all)).unwrap();
    assert_eq!(written, json!([{"Bearer": []}, {"Pin": [1, null]}]));
    Codec::new().merge(value_of_mut(&mut all), written).unwrap();
    assert!(matches!(&all, (Auth::Bearer(token), Auth::Pin(1, 1234)) if token == "hunter2"));
}

#[derive(Reflect)]
struct Live {
    pub limits: Arc<RwLock<Limits>>,
    pub level: Arc<std::sync::atomic::AtomicU8>,
    pub peers: Arc<Mutex<Vec<u8>>>,
    pub own: Arc<Limits>,
}

#[derive(Reflect)]
struct Limits {
    pub rate: u32,
    refused: u64,
}

fn live() -> Live {
    let limits = || Limits { rate: 1, refused: 4 };
    Live {
        limits: Arc::new(limits().into()),
        level: Arc::default(),
        peers: Arc::default(),
        own: limits().into(),
    }
}

#[test]
fn a_merge_reaches_every_owner_or_changes_nothing() {
    let mut state = live();
    let (limits, level, peers) = (state.limits.clone(), state.level.clone(), state.peers.clone());
    let input = json!({"level": 2, "limits": {"rate": 9}, "own": {"rate": 8}, "peers": [7]});

    let reader = limits.read().unwrap();
    assert!(
        message(Codec::new().merge(value_of_mut(&mut state), &input))
            .contains("borrowed or locked")
    );
    drop(reader);
    assert_equal!(state, live());

    Codec::new().merge(value_of_mut(&mut state), &input).unwrap();
    let seen = (
        limits.read().unwrap().rate,
        level.load(std::sync::atomic::Ordering::SeqCst),
        peers.lock().unwrap().clone(),
    );
    assert_eq!(seen, (9, 2, vec![7]));
    assert_eq!((limits.read().unwrap().refused, state.own.rate, state.own.refused), (4, 8, 4));
}

#[test]
fn a_codec_waits_for_a_lock_up_to_its_limit() {
    let (mut state, (locked, is_locked)) = (live(), std::sync::mpsc::channel());
    let (peers, (release, is_released)) = (state.peers.clone(), std::sync::mpsc::channel());
    let holder = std::thread::spawn(move || {
        let _held = peers.lock().unwrap();
        locked.send(()).unwrap();
        is_released.recv().map(|()| std::thread::sleep(Duration::from_millis(20)))
    });
    is_locked.recv().unwrap();
    let waiting = |milliseconds| Codec::new().wait(Duration::from_millis(milliseconds));
    assert!(serde_json::to_string(&waiting(5).serializable(value_of(&state))).is_err());
    release.send(()).unwrap();
    waiting(60_000).merge(value_of_mut(&mut state), json!({"peers": [1]})).unwrap();
    holder.join().unwrap().unwrap();
    assert_eq!(*state.peers.lock().unwrap(), [1]);
}
