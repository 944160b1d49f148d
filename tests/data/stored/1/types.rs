// The types and the values of the stored files. This file compiles with every release.

use std::collections::BTreeMap;

use reflect_core::Reflect;

/// Its own impls and its table give different data.
#[derive(Reflect, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub user_id: u8,
    #[reflect(tag(json = "nick"))]
    pub nick_name: Option<String>,
    pub role: Role,
}

#[derive(Reflect, serde::Serialize, serde::Deserialize)]
#[serde(tag = "kind")]
pub enum Role {
    Admin { level: u8 },
}

pub fn account() -> Account {
    Account { user_id: 7, nick_name: Some("ada".into()), role: Role::Admin { level: 2 } }
}

/// It has no impls, and tags that version 1 wrote in another way.
#[derive(Reflect)]
pub struct Entry {
    #[reflect(tag(json = "id,string"))]
    pub id: u64,
    #[reflect(tag(json = ",omitzero"))]
    pub count: u8,
    #[reflect(embed)]
    pub rest: BTreeMap<String, u8>,
}

pub fn entry() -> Entry {
    Entry { id: 9, count: 0, rest: [("x".into(), 2)].into() }
}

#[derive(Reflect)]
pub struct Pair(#[reflect(tag(json = ",omitempty"))] pub u8, pub u8);

#[reflect_core::interface]
pub trait Shape {}

#[derive(Reflect)]
#[reflect(implements(Shape))]
pub struct Circle {
    pub radius: u8,
}

impl Shape for Circle {}

pub fn loose(radius: u8) -> (Pair, Box<dyn Shape>) {
    (Pair(0, radius), Box::new(Circle { radius }))
}
