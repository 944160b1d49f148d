//! Finding, applying and loading changes, per item of a list.

use std::hint::black_box;

use reflect_core::serde::Codec;
use reflect_core::{Patch, value_of, value_of_mut};
use reflect_fmt::{changes, diff};
use serde_json::{Deserializer, json};

use crate::measure::Cases;
use crate::records::{leak, ours, plain};

pub fn add(cases: &mut Cases, size: usize) {
    let records = || (0..size as u64).map(ours::record);
    let list = ours::list(size);
    let reversed = &*leak(records().rev().collect::<Vec<_>>());
    let aged = |record: ours::Record| ours::Record { age: record.age + 1, ..record };
    let edited = &*leak(records().map(aged).collect::<Vec<_>>());
    let patch = &*leak(Patch::between(list, edited).unwrap());
    let undo = patch.inverse();

    let replace = |at| json!({"op": "replace", "path": format!("/{at}/age"), "value": 7});
    let operations = serde_json::Value::from_iter((0..size).map(replace)).to_string();
    let entries = (0..size).map(|at| (at.to_string(), json!({"age": 7})));
    let layer = &*leak(serde_json::Value::from_iter(entries).to_string());
    let keyed = || (0..size).zip(records()).collect::<std::collections::BTreeMap<_, _>>();
    let ([mut merged, mut merge_patched], [mut applied, mut patched]) =
        ([(); 2].map(|()| keyed()), [(); 2].map(|()| records().collect::<Vec<_>>()));
    let one = r#"[{"op": "replace", "path": "/0/age", "value": 7}]"#;
    let mut target = records().collect::<Vec<_>>();
    cases.add(&format!("one small JSON Patch, per call, {size}"), "ours", 1, move |_| {
        Codec::new()
            .json_patch(value_of_mut(&mut target), &mut Deserializer::from_str(one))
            .map(|()| 1)
            .unwrap()
    });
    let derived = plain::list(size);
    let text = &*leak(serde_json::to_string(derived).unwrap());

    macro_rules! rows {
        ($($row:literal, $contender:literal, $work:expr;)*) => {$(
            cases.add(&format!("{}, {size}", $row), $contender, size, move |_| black_box($work) as u64);
        )*};
    }
    rows! {
        "diff of records, each changed", "ours", diff(list, edited).iter().count();
        "diff of records, unordered", "ours", diff(list, reversed).unordered("").iter().count();
        "diff of records, by key", "ours", diff(list, reversed).key("", "id").iter().count();
        "make a patch", "ours", Patch::between(list, edited).unwrap().len();
        "print a patch", "ours", changes(patch).to_string().len();
        "apply a patch and undo it", "ours",
            [patch, &undo].map(|patch| patch.apply(value_of_mut(&mut applied)).unwrap()).len();
        "JSON Patch, per operation", "ours",
            Codec::new().json_patch(value_of_mut(&mut patched), &mut Deserializer::from_str(&operations)).map(|()| 1).unwrap();
        "merge into a map", "ours",
            Codec::new().merge(value_of_mut(&mut merged), &mut Deserializer::from_str(layer)).map(|()| 1).unwrap();
        "merge patch into a map", "ours",
            Codec::new().merge_patch(value_of_mut(&mut merge_patched), &mut Deserializer::from_str(layer)).map(|()| 1).unwrap();
        "JSON write by serde's impl", "ours", serde_json::to_string(&value_of(derived)).unwrap().len();
        "JSON write by serde's impl", "std", serde_json::to_string(derived).unwrap().len();
        "JSON read by serde's impl", "ours",
            Codec::new().build::<Vec<plain::Record>, _>(&mut Deserializer::from_str(text)).unwrap().len();
        "JSON read by serde's impl", "std", serde_json::from_str::<Vec<plain::Record>>(text).unwrap().len();
    }
}
