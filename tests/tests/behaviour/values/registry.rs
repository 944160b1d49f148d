//! A `Registry` finds types by name, which lets serde load trait objects.

use std::rc::Rc;

use reflect_core::serde::Codec;
use reflect_core::{Any, Reflect, Registry, value_of, value_of_mut};
use reflect_fmt::assert_equal;
use reflect_tests::message;
use serde_json::json;

#[reflect_core::interface]
pub trait Shape {}

#[derive(Reflect)]
#[reflect(implements(Shape))]
pub struct Circle {
    pub radius: u8,
    pub filled: bool,
}

#[derive(Reflect)]
#[reflect(implements(Shape), tag(json = "group"))]
pub struct Group(pub Vec<Rc<dyn Shape>>);

impl Shape for Circle {}
impl Shape for Group {}

fn circle(radius: u8) -> Circle {
    Circle { radius, filled: true }
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add::<Circle>().unwrap().add::<Group>().unwrap().add::<u8>().unwrap();
    registry
}

#[test]
fn a_registry_names_each_type_once() {
    #[derive(Reflect)]
    #[reflect(tag(json = "Circle"))]
    struct Other;
    #[derive(Reflect)]
    #[reflect(tag(json = "pair"))]
    struct Pair<T>(T);

    let mut registry = std::thread::scope(|scope| scope.spawn(registry).join().unwrap());
    assert!(message(registry.add::<Other>()).contains("are both named `Circle`"));
    assert!(message(registry.add::<Vec<u8>>()).contains("give it one with `add_as`"));
    assert!(registry.add::<Pair<u8>>().is_err() && registry.add::<(u8, u8)>().is_err());
    registry.add::<Circle>().unwrap().add_as::<Vec<u8>>("bytes").unwrap();

    let shapes = std::thread::scope(|scope| {
        scope
            .spawn(|| {
                registry.implementors::<dyn Shape>().map(|(name, _)| name).collect::<Vec<_>>()
            })
            .join()
    });
    assert_eq!(shapes.unwrap(), ["Circle", "group"]);
    assert_eq!(
        registry.builder("bytes").unwrap().parse("1,2").unwrap().take::<Vec<u8>>().unwrap(),
        [1, 2]
    );
    assert!(message(registry.builder("grup")).ends_with("did you mean `group`?"));
}

#[test]
fn trait_objects_load_back_through_a_registry() {
    let registry = registry();
    let codec = Codec::new().registry(&registry);
    let shapes: Vec<Box<dyn Shape>> =
        vec![Box::new(circle(1)), Box::new(Group(vec![Rc::new(circle(2))]))];
    let json = serde_json::to_value(value_of(&shapes)).unwrap();
    assert_eq!(json[1], json!({"group": [{"Circle": {"radius": 2, "filled": true}}]}));
    assert_equal!(codec.build::<Vec<Box<dyn Shape>>, _>(&json).unwrap(), shapes);
    let bytes = postcard::to_stdvec(&codec.serializable(value_of(&shapes))).unwrap();
    assert_equal!(
        codec
            .build::<Vec<Box<dyn Shape>>, _>(&mut postcard::Deserializer::from_bytes(&bytes))
            .unwrap(),
        shapes
    );

    let refusals = [
        (json!({"Cricle": {}}), "unknown type `Cricle`; did you mean `Circle`?"),
        (json!({"u8": 1}), "does not list"),
        (json!({"Circle": {"radius": 300}}), "Circle.radius: 300 does not fit u8"),
        (json!({"group": [], "other": 1}), "one key, which names a type"),
    ];
    for (input, cause) in refusals {
        let error = message(codec.build::<Box<dyn Shape>, _>(input));
        assert!(error.contains(cause), "{error}");
    }
    assert!(message(Codec::new().build::<Vec<Box<dyn Shape>>, _>(&json)).contains("`Registry`"));
    assert!(
        message(serde_json::to_string(
            &Codec::new().registry(&Registry::new()).serializable(value_of(&shapes))
        ))
        .contains("add it")
    );

    let any: Box<dyn Any> = Box::new(7u8);
    assert_eq!(serde_json::to_value(value_of(&any)).unwrap(), json!(7));
    assert_equal!(codec.build::<Box<dyn Any>, _>(json!({"u8": 7})).unwrap(), any);
}

#[test]
fn a_trait_object_merges_into_its_own_type_and_gives_way_to_another() {
    let (registry, mut shape) = (registry(), Box::new(circle(1)) as Box<dyn Shape>);
    let codec = Codec::new().registry(&registry);
    codec.merge(value_of_mut(&mut shape), json!({"Circle": {"radius": 2}})).unwrap();
    codec
        .json_patch(
            value_of_mut(&mut shape),
            json!([{"op": "test", "path": "/Circle/radius", "value": 2}]),
        )
        .unwrap();
    assert_equal!(shape, Box::new(circle(2)) as Box<dyn Shape>);
    codec.merge(value_of_mut(&mut shape), json!({"group": []})).unwrap();
    assert_equal!(shape, Box::new(Group(vec![])) as Box<dyn Shape>);
}
