//! A call's arguments can be built from text or JSON, and its result can receive another call.

use std::time::Duration;

use reflect_core::serde::Codec;
use reflect_core::{ErrorKind, Owned, Reflect, value_of, value_of_borrowed};
use reflect_tests::refusal;
use serde_json::json;

#[derive(Reflect)]
pub struct Circle {
    pub radius: u8,
    pub filled: bool,
}

fn circle(radius: u8) -> Circle {
    Circle { radius, filled: true }
}

#[derive(Reflect)]
struct Cart(pub Vec<Circle>);

#[reflect_core::methods]
impl Cart {
    pub fn first(&self) -> Option<&Circle> {
        self.0.first()
    }

    pub fn describe(
        &self,
        like: &Circle,
        wait: Duration,
        names: &[String],
        file: &std::path::Path,
        #[reflect(variadic)] more: &[u8],
    ) -> String {
        format!("{} {wait:?} {names:?} {file:?} {more:?}", like.radius)
    }
}

#[reflect_core::methods]
impl Circle {
    pub fn diameter(&self) -> u8 {
        self.radius * 2
    }
}

#[test]
fn calls_chain_through_borrowed_results() {
    let cart = Cart(vec![circle(21)]);
    let first = value_of_borrowed(&cart).method_by_name("first");
    let first = first.unwrap().call(&[]).unwrap();
    assert_eq!(
        first.value().method_by_name("diameter").unwrap().call(&[]).unwrap().take::<u8>().unwrap(),
        42
    );
    assert_eq!(refusal(first.value().interface::<Option<&Circle>>()), ErrorKind::Borrowed);
}

#[test]
fn a_bound_method_builds_its_arguments() {
    let cart = Cart(vec![]);
    let method = value_of(&cart).method_by_name("describe").unwrap();
    let like = Codec::new()
        .build_with(method.parameter(0).unwrap(), json!({"radius": 3, "filled": false}));
    let words = (1..).zip(["1m30s", "a, b", "/tmp", "1", "2"]);
    let parsed = words.map(|(index, word)| method.parameter(index).unwrap().parse(word).unwrap());
    let arguments: Vec<_> = like.into_iter().chain(parsed).collect();
    let result = method.call(&arguments.iter().map(Owned::value).collect::<Vec<_>>()).unwrap();
    assert_eq!(result.take::<String>().unwrap(), r#"3 90s ["a", "b"] "/tmp" [1, 2]"#);
    assert_eq!(
        refusal(value_of(&cart).method_by_name("first").unwrap().parameter(0)),
        ErrorKind::NotFound
    );
}
