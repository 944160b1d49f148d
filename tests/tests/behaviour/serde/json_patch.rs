//! JSON Patch and JSON Merge Patch give the same results as the `json-patch` crate.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, RwLock};

use reflect_core::serde::{Codec, LoadError};
use reflect_core::{Reflect, value_of, value_of_mut};
use reflect_tests::random::{Random, Rng};
use reflect_tests::{many, message};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::own_impls::service;

reflect_tests::random_types! {
    [Reflect, Serialize, Deserialize, Debug, PartialEq]
    struct Id (bool)
    struct Item { id: Id, size: Option<i8>, pair: (bool, i8), cell: std::rc::Rc<std::cell::RefCell<Vec<i8>>> }
    enum Node { Leaf, Item(Item), Pair(bool, i8), Fields { items: Vec<Item>, next: Option<Box<Node>> } }
    struct Root { nodes: Vec<Node>, by_name: BTreeMap<String, Node>, by_number: BTreeMap<i8, Item>, set: BTreeSet<i8> }
}

/// Every pointer into some JSON.
fn pointers(json: &Json, at: String, all: &mut Vec<String>) {
    let parts: Vec<(String, &Json)> = match json {
        Json::Object(members) => members
            .iter()
            .map(|(key, it)| (key.replace('~', "~0").replace('/', "~1"), it))
            .collect(),
        Json::Array(elements) => {
            elements.iter().enumerate().map(|(index, it)| (index.to_string(), it)).collect()
        }
        _ => vec![],
    };
    parts.into_iter().for_each(|(token, part)| pointers(part, format!("{at}/{token}"), all));
    all.push(at);
}

fn random_operation(rng: &mut Rng, json: &Json) -> Json {
    let mut all = Vec::new();
    pointers(json, String::new(), &mut all);
    let path = rng.choice(&all).unwrap().clone();
    // A value from a like place most often has the right type.
    let tail = |pointer: &str| {
        pointer.rsplit('/').next().unwrap().trim_matches(char::is_numeric).to_string()
    };
    let is_careless = rng.u8(..6) == 0;
    let alike: Vec<_> =
        all.iter().filter(|other| is_careless || tail(other) == tail(&path)).collect();
    let from = rng.choice(alike).unwrap();
    let path = path + ["", "", "", "", "/-", "/0", "/new"][rng.usize(..7)];
    let op = ["add", "remove", "replace", "move", "copy", "test"][rng.usize(..6)];
    json!({"op": op, "path": path, "from": from, "value": json.pointer(from)})
}

/// Ours may refuse what serde's derive would ignore, such as an unknown or invalid key, and nothing else.
fn agrees<T: Reflect + Serialize + DeserializeOwned + PartialEq + std::fmt::Debug + 'static>(
    make: impl Fn() -> T,
    patch: &Json,
    ours: impl Fn(Codec, &mut T) -> Result<(), LoadError>,
    theirs: Option<Json>,
    codec: Codec,
) -> bool {
    let (mut value, expected) = (make(), theirs.clone().and_then(|json| T::deserialize(json).ok()));
    let before = serde_json::to_string(&value).unwrap();
    match (ours(codec.allow_unknown_keys(), &mut value), expected) {
        (Ok(()), Some(expected)) => assert_eq!(value, expected, "{patch} on {before}"),
        (Err(_), None) => {
            assert_eq!(value, make(), "{patch}");
            return false;
        }
        (Err(_), _)
            if ["key to be a number", "unknown key"]
                .iter()
                .any(|it| message(ours(codec, &mut make())).contains(it)) =>
        {
            return false;
        }
        (result, _) => panic!("{patch}\non {before}\ngave {result:?}\nfor {theirs:?}"),
    }
    true
}

fn json_patch_agrees<T>(rng: &mut Rng, make: impl Fn() -> T, codec: Codec) -> bool
where
    T: Reflect + Serialize + DeserializeOwned + PartialEq + std::fmt::Debug + 'static,
{
    let (mut theirs, mut operations, mut is_valid) =
        (serde_json::to_value(make()).unwrap(), vec![], true);
    for _ in 0..rng.usize(1..4) {
        operations.push(random_operation(rng, &theirs));
        let last = json_patch::Patch::deserialize(json!([operations.last()])).unwrap();
        is_valid &= json_patch::patch(&mut theirs, &last).is_ok();
    }
    let patch = Json::Array(operations);
    agrees(
        make,
        &patch,
        |codec, it| codec.json_patch(value_of_mut(it), &patch),
        is_valid.then_some(theirs),
        codec,
    )
}

fn root(seed: u64) -> Root {
    Root::random(&mut Rng::with_seed(seed), 4)
}

#[test]
fn a_json_patch_does_what_it_does_to_the_json() {
    #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
    struct Dynamic(pub Json);
    let (mut rng, mut applied, rounds) = (Rng::with_seed(9), [0; 4], many().min(150_000) / 100);
    for seed in 0..rounds as u64 {
        applied[0] += usize::from(json_patch_agrees(&mut rng, || root(seed), Codec::new()));
        applied[1] +=
            usize::from(json_patch_agrees(&mut rng, || root(seed), Codec::new().by_tables()));
        applied[2] += usize::from(json_patch_agrees(&mut rng, service, Codec::new()));
        let dynamic = || Dynamic(serde_json::to_value(root(seed)).unwrap());
        applied[3] += usize::from(json_patch_agrees(&mut rng, dynamic, Codec::new()));
    }
    assert!(applied.iter().all(|&count| count >= rounds / 20), "{applied:?}");
}

#[test]
fn a_merge_patch_does_what_it_does_to_the_json() {
    fn check<T>(rng: &mut Rng, make: impl Fn() -> T) -> bool
    where
        T: Reflect + Serialize + DeserializeOwned + PartialEq + std::fmt::Debug + 'static,
    {
        let mut theirs = serde_json::to_value(make()).unwrap();
        let operation = random_operation(rng, &theirs);
        let value =
            if operation["op"] == "remove" { Json::Null } else { operation["value"].clone() };
        let tokens = operation["path"].as_str().unwrap().split('/').skip(1).collect::<Vec<_>>();
        let patch = tokens.iter().rfold(value, |inner, &key| json!({key: inner}));
        json_patch::merge(&mut theirs, &patch);
        agrees(
            make,
            &patch,
            |codec, it| codec.merge_patch(value_of_mut(it), &patch),
            Some(theirs),
            Codec::new(),
        )
    }
    let (mut rng, rounds) = (Rng::with_seed(10), many().min(150_000) / 100);
    let applied = (0..rounds as u64)
        .filter(|&seed| check(&mut rng, || root(seed)) | check(&mut rng, service));
    assert!(applied.count() >= rounds / 10);
}

#[test]
fn a_patch_written_as_a_json_patch_changes_the_json_alike() {
    fn check<T: Reflect + Serialize + DeserializeOwned + PartialEq + std::fmt::Debug + 'static>(
        old: &T,
        new: &T,
    ) {
        for (from, to) in [(new, old), (old, new)] {
            let patch = Codec::new().json_patch_between(value_of(from), value_of(to)).unwrap();
            let operations: json_patch::Patch =
                serde_json::from_value(serde_json::to_value(&patch).unwrap()).unwrap();
            let mut json = serde_json::to_value(from).unwrap();
            json_patch::patch(&mut json, &operations).unwrap();
            assert_eq!(&T::deserialize(json).unwrap(), to, "{operations:?}");
        }
    }
    (0..many().min(100_000) as u64 / 200).for_each(|seed| check(&root(seed), &root(seed + 1)));

    let mut changed = service();
    let input = json!({"page": 1, "y": true, "store": {"sync": false}, "tags": [{"limit": 1, "page": 1}], "labels": {"a/b": 1}});
    Codec::new().merge(value_of_mut(&mut changed), input).unwrap();
    check(&service(), &changed);
}

#[derive(Reflect, Serialize, Deserialize, Clone, PartialEq)]
struct User {
    pub name: String,
    #[reflect(redact)]
    pub password: String,
    visits: u8,
}

#[derive(Reflect)]
struct Site {
    pub users: Arc<RwLock<Vec<User>>>,
    pub admins: Vec<User>,
    pub notes: Json,
}

fn site() -> Site {
    let user = |name: &str, visits| User {
        name: name.into(),
        password: format!("hunter{visits}"),
        visits,
    };
    Site {
        users: Arc::new(vec![user("a", 1), user("b", 2), user("c", 3)].into()),
        admins: vec![],
        notes: json!({}),
    }
}

#[test]
fn no_operation_reveals_a_secret_or_changes_a_private_field() {
    let attempts = [
        json!({"op": "test", "path": "/users/0/password", "value": "hunter1"}),
        json!({"op": "test", "path": "/users/0", "value": {"name": "a", "password": "hunter1", "visits": 1}}),
        json!({"op": "copy", "from": "/users/0/password", "path": "/users/0/name"}),
        json!({"op": "move", "from": "/users/0/password", "path": "/notes/x"}),
        json!({"op": "move", "from": "/users/0/visits", "path": "/notes/x"}),
        json!({"op": "move", "from": "/users/0", "path": "/notes/x"}),
        json!({"op": "add", "path": "/users/0/visits", "value": 9}),
    ];
    for attempt in attempts {
        let mut target = site();
        let first = json!({"op": "replace", "path": "/users/1/name", "value": "z"});
        let error =
            message(Codec::new().json_patch(value_of_mut(&mut target), json!([first, attempt])));
        assert!(!error.contains("hunter"), "{error}");
        reflect_fmt::assert_equal!(target, site());
    }
    let (old, mut new) = (site(), site());
    new.admins = old.users.read().unwrap().clone();
    new.users.write().unwrap()[0].password = "hunter3".into();
    let patch = Codec::new().json_patch_between(value_of(&old), value_of(&new)).unwrap();
    let text = serde_json::to_string(&patch).unwrap();
    assert!(
        text.contains("/admins") && !text.contains("hunter") && !text.contains("/users"),
        "{text}"
    );
}

#[test]
fn what_is_hidden_moves_with_its_element_and_every_owner_sees_it() {
    let mut target = site();
    let users = target.users.clone();
    let patch = json!([
        {"op": "test", "path": "/users/0", "value": {"name": "a", "visits": 1}},
        {"op": "move", "from": "/users/0", "path": "/admins/-"},
        {"op": "replace", "path": "/users/1", "value": {"name": "C"}},
        {"op": "move", "from": "/users/1", "path": "/users/0"},
        {"op": "replace", "path": "/users/1/password", "value": "new"},
    ]);
    Codec::new().json_patch(value_of_mut(&mut target), patch).unwrap();
    let all = users
        .read()
        .unwrap()
        .iter()
        .chain(&target.admins)
        .map(|it| format!("{} {} {}", it.name, it.password, it.visits))
        .collect::<Vec<_>>();
    assert_eq!(all, ["C hunter3 3", "b new 2", "a hunter1 1"]);
    assert_eq!(
        serde_json::to_value(value_of(&target.admins)).unwrap(),
        json!([{"name": "a", "visits": 1}])
    );
}

#[test]
fn a_patch_cannot_grow_without_bound() {
    let apply = |operation: Json| {
        message(Codec::new().json_patch(value_of_mut(&mut site()), json!(vec![operation; 200])))
    };
    assert!(
        apply(json!({"op": "copy", "from": "/notes", "path": "/notes/x"})).contains("levels deep")
    );
    #[derive(Reflect)]
    struct Holder(pub Json);
    let doubling = json!(vec![json!({"op": "copy", "from": "", "path": "/-"}); 100]);
    let error = message(
        Codec::new().json_patch(value_of_mut(&mut Holder(json!(["x".repeat(1 << 16)]))), doubling),
    );
    assert!(error.contains("over a million values"), "{error}");
}
