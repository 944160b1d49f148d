//! Any JSON Patch, against the `json-patch` crate: `cargo +nightly fuzz run json_patch -- -max_len=128`.
//! Each line of the input is an operation: a letter, a pointer, a space, and a value or a second pointer.

#![no_main]

use std::collections::BTreeMap;

use libfuzzer_sys::fuzz_target;
use reflect_core::serde::Codec;
use reflect_core::{Reflect, value_of, value_of_mut};
use serde_json::{Value as Json, json, to_value};

#[derive(Reflect)]
struct Root {
    pub a: Vec<Vec<u8>>,
    pub b: BTreeMap<String, Vec<u8>>,
    pub c: (u8, String),
}

fn operation(line: &str) -> Option<Json> {
    let (letter, rest) = line.split_at_checked(1)?;
    let (path, operand) = rest.split_once(' ').unwrap_or((rest, "1"));
    let op = ["add", "replace", "test", "delete", "move", "copy"]
        .into_iter()
        .find(|op| op.starts_with(letter))?;
    Some(match op {
        "delete" => json!({"op": "remove", "path": path}),
        "move" | "copy" => json!({"op": op, "path": path, "from": operand}),
        // The RFC compares numbers by value, and the other crate by form.
        _ if operand.contains(['.', 'e', 'E', '-']) => return None,
        _ => json!({"op": op, "path": path, "value": operand.parse::<Json>().ok()?}),
    })
}

fuzz_target!(|text: &str| {
    let patch = Json::from_iter(text.lines().filter_map(operation));
    let b = [("", vec![]), ("/", vec![4]), ("~", vec![5, 6])].map(|(key, it)| (key.into(), it));
    let mut root = Root { a: vec![vec![1, 2], vec![3]], b: b.into(), c: (7, "x".into()) };
    let mut expected = to_value(value_of(&root)).unwrap();
    // A refused patch changes nothing, and any other does what it does to plain JSON.
    if Codec::new().json_patch(value_of_mut(&mut root), &patch).is_ok() {
        let operations: json_patch::Patch = serde_json::from_value(patch.clone()).unwrap();
        json_patch::patch(&mut expected, &operations)
            .unwrap_or_else(|why| panic!("{patch}: {why}"));
    }
    assert_eq!(to_value(value_of(&root)).unwrap(), expected, "{patch}");
});
