//! In randomly nested types, every printer hides exactly the values that `{:?}` hides.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::{self, Debug, Display, Formatter};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use fastrand::Rng;
use reflect_core::Reflect;
use reflect_fmt::{debug, diff, json, pretty, sprintf};

/// Nine digits that start with 7, and so stand out in any text.
type Secret = u32;

macro_rules! masks {
    ($($(#[$derive:meta])? $name:ident;)*) => {$(
        $(#[$derive])?
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        struct $name(Secret);

        impl Debug for $name {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                f.write_str("***")
            }
        }

        impl Display for $name {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                Display::fmt(&self.0, f)
            }
        }
    )*};
}
masks! {
    #[derive(Reflect)] Masked;
    Foreign;
}

/// Looks derived unless it has a password.
#[derive(Reflect)]
struct Sometimes {
    inner: Nest,
    password: Option<Secret>,
}

impl Debug for Sometimes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let password = self.password.map(|_| "***");
        f.debug_struct("Sometimes")
            .field("inner", &self.inner)
            .field("password", &password)
            .finish()
    }
}

/// Hides a part that has a derived `Debug`.
#[derive(Reflect)]
struct Shut(Nest);

impl Debug for Shut {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shut").finish_non_exhaustive()
    }
}

#[derive(Reflect, reflect_fmt::Debug)]
struct Ours {
    #[reflect(redact)]
    redacted: Secret,
    #[reflect(format = "-")]
    formatted: Secret,
    inner: Nest,
}

#[derive(Reflect, Debug)]
enum Nest {
    Plain(Secret),
    Masked(Masked),
    Foreign(Option<Foreign>),
    Cell(Cell<Masked>),
    Keyed(BTreeMap<Masked, Nest>),
    Sometimes(Box<Sometimes>),
    Shut(Box<Shut>),
    Ours(Rc<Ours>),
    List(Vec<Nest>),
    Deque(VecDeque<(Nest, Foreign)>),
    Map(HashMap<String, Nest>),
    Result(Box<Result<Nest, [Nest; 1]>>),
    RefCell(Rc<RefCell<Nest>>),
    Mutex(Arc<Mutex<Nest>>),
    RwLock(Box<RwLock<Nest>>),
    Once(Box<(OnceCell<Nest>, OnceLock<Nest>)>),
}

/// `shape` picks the types and `digits` the secrets, so two nests can differ in their secrets alone.
#[expect(clippy::arc_with_non_send_sync)]
fn nest(shape: &mut Rng, digits: &mut Rng, depth: u32) -> Nest {
    let [secret, other] = [(); 2].map(|()| digits.u32(700_000_000..800_000_000));
    let (choice, flag) = (shape.u8(..if depth == 0 { 4 } else { 16 }), shape.bool());
    let mut inner = || nest(shape, digits, depth - 1);
    match choice {
        0 => Nest::Plain(secret),
        1 => Nest::Masked(Masked(secret)),
        2 => Nest::Foreign(flag.then_some(Foreign(secret))),
        3 => Nest::Cell(Masked(secret).into()),
        4 => Nest::Keyed([(Masked(secret), inner())].into()),
        5 => Nest::Sometimes(Sometimes { inner: inner(), password: flag.then_some(secret) }.into()),
        6 => Nest::Shut(Shut(inner()).into()),
        7 => Nest::Ours(Ours { redacted: secret, formatted: other, inner: inner() }.into()),
        8 => Nest::List(vec![inner(), inner(), inner()]),
        9 => Nest::Deque([(inner(), Foreign(secret))].into()),
        10 => Nest::Map([("a".into(), inner()), ("b".into(), inner())].into()),
        11 => Nest::Result(Box::new(if flag { Ok(inner()) } else { Err([inner()]) })),
        12 => Nest::RefCell(Rc::new(inner().into())),
        13 => Nest::Mutex(Arc::new(inner().into())),
        14 => Nest::RwLock(Box::new(inner().into())),
        _ => Nest::Once(Box::new((inner().into(), inner().into()))),
    }
}

fn secrets(text: &str) -> Vec<&str> {
    let mut found: Vec<_> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|run| run.len() == 9).collect();
    found.sort_unstable();
    found
}

#[test]
fn every_printer_shows_just_the_secrets_that_debug_shows() {
    for seed in 0..600 {
        let [left, right] = [0, 1]
            .map(|side| nest(&mut Rng::with_seed(seed), &mut Rng::with_seed(!seed - side), 5));
        let (shown, both) = (format!("{left:?}"), format!("{left:?} {right:?}"));
        let logged = json(&left).to_string();
        for text in [
            &debug(&left).to_string(),
            &pretty(&left).unlimited().to_string(),
            &pretty(&left).unlimited().omit_zero(true).to_string(),
            &sprintf!("%v", left),
            &sprintf!("%+d", left),
            &logged,
        ] {
            assert_eq!(secrets(text), secrets(&shown), "seed {seed}: {text}");
        }
        let parsed: serde_json::Value = serde_json::from_str(&logged).unwrap();
        assert!(parsed.is_object(), "seed {seed}: {logged}");
        let differences = diff(&left, &right).to_string();
        assert!(
            secrets(&differences).iter().all(|secret| both.contains(secret)),
            "seed {seed}: {differences}"
        );
    }
}
