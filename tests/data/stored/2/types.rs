// The types and the values of the files in this folder. This file compiles with 0.3.0 and later.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use reflect_core::{Reflect, Registry};
use serde::{Deserialize, Serialize};

/// Its own impls write it.
#[derive(Reflect, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub user_id: u8,
    #[reflect(tag(json = "nick"))]
    pub nick_name: Option<String>,
    pub pages: Vec<Page<u16>>,
}

#[derive(Reflect, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Page<T> {
    pub all_items: Vec<T>,
}

pub fn account() -> Account {
    Account { user_id: 7, nick_name: Some("ada".into()), pages: vec![Page { all_items: vec![1] }] }
}

/// It has no serde impls, so its tags describe it.
#[derive(Reflect)]
pub struct Entry {
    #[reflect(tag(json = "id,string"))]
    pub id: u64,
    #[reflect(tag(json = ",omitzero"))]
    pub count: u8,
    #[reflect(tag(json = "note,omitempty"))]
    pub remark: String,
    #[reflect(embed)]
    pub origin: Origin,
    #[reflect(embed)]
    pub stamp: Stamp,
    #[reflect(embed)]
    pub masked: Masked,
    #[reflect(embed)]
    pub rest: BTreeMap<String, u8>,
}

#[derive(Reflect)]
pub struct Origin {
    pub host: String,
}

#[derive(Reflect, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Stamp {
    pub made_at: u32,
}

/// Its impls are written by hand, so it keeps its name where it is embedded.
#[derive(Reflect)]
pub struct Masked {
    pub digits: u8,
}

impl Serialize for Masked {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u8(self.digits)
    }
}

impl<'de> Deserialize<'de> for Masked {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Masked, D::Error> {
        u8::deserialize(from).map(|digits| Masked { digits })
    }
}

pub fn entry() -> Entry {
    Entry {
        id: 9,
        count: 0,
        remark: "late".into(),
        origin: Origin { host: "db".into() },
        stamp: Stamp { made_at: 5 },
        masked: Masked { digits: 4 },
        rest: [("x".into(), 2)].into(),
    }
}

#[reflect_core::interface]
pub trait Shape {}

#[derive(Reflect)]
#[reflect(implements(Shape))]
pub struct Circle {
    pub radius: u8,
}

impl Shape for Circle {}

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add::<Circle>().unwrap();
    registry
}

#[derive(Reflect)]
pub enum Event {
    #[reflect(tag(json = "started"))]
    Start,
    Move(i8, i8),
    Say(String),
    Stop { code: u8 },
}

#[derive(Reflect)]
pub struct Meters(pub f32);

/// Each kind of container, around types with and without serde impls.
#[derive(Reflect)]
pub struct Scene {
    pub shapes: Vec<Box<dyn Shape>>,
    pub events: Vec<Event>,
    pub size: (Meters, [u8; 2], char),
    pub labels: BTreeSet<String>,
    pub owners: HashMap<String, Account>,
    pub pages: Vec<Page<u16>>,
    pub shared: Arc<Mutex<u8>>,
    pub once: OnceLock<u8>,
    pub wait: Duration,
    pub address: std::net::IpAddr,
    pub file: std::path::PathBuf,
    pub range: std::ops::Range<u8>,
    pub outcome: Result<u8, String>,
}

pub fn scene() -> Scene {
    Scene {
        shapes: vec![Box::new(Circle { radius: 3 })],
        events: vec![Event::Start, Event::Move(-1, 2), Event::Say("hi".into()), Event::Stop { code: 1 }],
        size: (Meters(1.5), [1, 2], 'é'),
        labels: ["a".into(), "b".into()].into(),
        owners: [("ada".into(), account())].into(),
        pages: vec![Page { all_items: vec![2, 3] }],
        shared: Arc::new(Mutex::new(4)),
        once: 5.into(),
        wait: Duration::from_millis(1500),
        address: [10, 0, 0, 1].into(),
        file: "etc/a".into(),
        range: 1..3,
        outcome: Err("no".into()),
    }
}

/// The secret is left out of what the type's own `Serialize` writes.
#[derive(Reflect, Serialize, Deserialize)]
pub struct Login {
    pub user: String,
    #[reflect(redact)]
    #[serde(default)]
    pub token: String,
}

pub fn login(token: &str) -> Login {
    Login { user: "ada".into(), token: token.into() }
}

/// What `account.patch.json` makes of `account()`.
pub fn patched_account() -> Account {
    Account { user_id: 8, nick_name: None, pages: vec![Page { all_items: vec![1, 2] }] }
}
