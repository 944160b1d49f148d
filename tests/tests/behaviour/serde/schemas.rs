//! A type's serde description and its JSON Schema agree with what serde writes and accepts.

use std::collections::BTreeMap;

use reflect_core::serde::{Codec, Form, Tagging};
use reflect_core::{Reflect, Registry, type_of};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

#[test]
fn each_renaming_rule_gives_the_names_that_serde_writes() {
    macro_rules! rules {
        ($($rule:tt)*) => {$({
            #[derive(Reflect, Serialize, Deserialize, Default)]
            #[serde(rename_all = $rule)]
            #[allow(non_snake_case)]
            struct Fields { pub user_id: u8, pub a: u8, pub x86_64: u8, pub r#type: u8, pub _lead: u8, pub mixedCase: u8 }

            #[derive(Reflect, Serialize, Deserialize)]
            #[serde(rename_all = $rule)]
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Variants { ReadOnly, HTTP, X86_64, V2 }

            let Form::Struct(body) = Codec::new().describe(type_of::<Fields>()).form() else { panic!() };
            let ours: serde_json::Map<_, _> = body.properties().iter().map(|it| (it.name().into(), 0.into())).collect();
            assert_eq!(Json::Object(ours), json!(Fields::default()), $rule);
            let Form::Enum(all) = Codec::new().describe(type_of::<Variants>()).form() else { panic!() };
            let theirs = json!([Variants::ReadOnly, Variants::HTTP, Variants::X86_64, Variants::V2]);
            assert_eq!(json!(all.iter().map(|it| it.name()).collect::<Vec<_>>()), theirs, $rule);
        })*};
    }
    rules!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case" "SCREAMING_SNAKE_CASE" "kebab-case" "SCREAMING-KEBAB-CASE");
}

fn seven() -> u8 {
    7
}

#[derive(Reflect, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Limits {
    pub low: i8,
    pub high: Option<u16>,
}

#[derive(Reflect, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(
    tag = "kind",
    rename_all = "snake_case",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
enum Store {
    InMemory {},
    OnDisk { file_name: String },
}

#[derive(Reflect, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "t", content = "c", deny_unknown_fields)]
enum Step {
    Stop,
    Go(u8, bool),
}

#[derive(Reflect, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged)]
enum Size {
    Number(u8),
    Range(Limits),
}

#[derive(Reflect, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
enum Mode {
    Off,
    Level(u8),
}

#[derive(Reflect, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Page<T> {
    pub items: Vec<T>,
}

/// A job to run.
#[derive(Reflect, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Job {
    /// How often to try.
    #[serde(rename = "tries", default = "seven")]
    pub max_tries: u8,
    pub store: Store,
    pub steps: Page<Step>,
    pub size: Size,
    pub modes: BTreeMap<u8, Mode>,
    pub corner: [u8; 2],
    pub next: Option<Box<Job>>,
}

#[derive(Reflect, Serialize, Deserialize)]
struct Mixed {
    #[serde(alias = "colour")]
    pub color: char,
    #[serde(
        rename(serialize = "out", deserialize = "in"),
        default,
        skip_serializing_if = "Option::is_none"
    )]
    pub port: Option<u8>,
    #[serde(skip)]
    pub cache: u8,
    #[serde(deserialize_with = "Deserialize::deserialize", default)]
    pub custom: Json,
    #[serde(flatten)]
    pub limits: Flat,
    #[serde(flatten)]
    pub store: Flavour,
}

#[derive(Reflect, Serialize, Deserialize)]
struct Flat {
    pub low: i8,
}

#[derive(Reflect, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Flavour {
    Plain,
    Spicy { heat: u8 },
}

#[test]
fn a_description_has_what_the_attributes_say() {
    let Form::Struct(body) = Codec::new().describe(type_of::<Mixed>()).form() else { panic!() };
    let [color, port, custom, low, store] = body.properties() else { panic!("{body:?}") };
    assert_eq!((color.aliases(), color.is_required()), (&["colour"][..], true));
    assert_eq!(
        (port.name(), port.written_name(), port.is_required(), port.may_be_omitted()),
        ("in", "out", false, true)
    );
    assert_eq!(
        (custom.is_whole(), low.is_whole(), low.index(), store.is_flattened()),
        (true, false, &[4, 0][..], true)
    );
    let Form::Enum(all) = Codec::new().describe(type_of::<Store>()).form() else { panic!() };
    let disk = all.iter().last().unwrap();
    assert_eq!(
        (disk.name(), disk.tagging(), disk.body().properties()[0].name()),
        ("on_disk", Tagging::Internal("kind"), "fileName")
    );
    assert!(
        !Codec::new().describe(type_of::<Size>()).is_whole()
            && Codec::new().describe(type_of::<std::net::IpAddr>()).is_whole()
    );
}

/// The document, and each that differs from it in one place.
fn neighbours(document: &Json) -> Vec<Json> {
    let mut all =
        vec![document.clone(), json!(null), json!(300), json!(-1), json!("x"), json!(true)];
    let changed = |key: &dyn Fn(&mut Json) -> &mut Json| {
        let parts = neighbours(key(&mut document.clone()));
        let with = |part| {
            let mut copy = document.clone();
            *key(&mut copy) = part;
            copy
        };
        parts.into_iter().map(with).collect::<Vec<_>>()
    };
    for (index, _) in document.as_array().into_iter().flatten().enumerate() {
        all.extend(changed(&|it| &mut it[index]));
        all.push(json!(document.as_array().unwrap()[..index]));
    }
    for key in document.as_object().into_iter().flat_map(|it| it.keys()) {
        all.extend(changed(&|it| &mut it[key]));
        let (mut fewer, mut more) = (document.clone(), document.clone());
        more["extra"] = fewer.as_object_mut().unwrap().remove(key).unwrap();
        all.extend([fewer, more]);
    }
    all
}

fn check_schema<T: Reflect + 'static>(codec: Codec<Option<&Registry>>, document: &Json) -> Json {
    let schema = json!(codec.json_schema(type_of::<T>()).unwrap());
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(validator.is_valid(document), "{schema:#}");
    for document in neighbours(document) {
        let built = codec.build::<T, _>(&document).map(drop);
        assert_eq!(validator.is_valid(&document), built.is_ok(), "{document}: {built:?}");
    }
    schema
}

#[test]
fn a_schema_accepts_what_build_accepts_and_what_schemars_does() {
    let mut job = json!({
        "tries": 1, "store": {"kind": "on_disk", "fileName": "a"}, "size": {"low": 1, "high": 2}, "corner": [1, 2],
        "steps": {"items": [{"t": "Go", "c": [1, true]}]}, "modes": {"1": "Off", "2": {"Level": 3}},
    });
    job["next"] = job.clone();
    let ours = check_schema::<Job>(Codec::new(), &job);
    let docs = (
        &ours["$defs"]["Job"]["description"],
        &ours["$defs"]["Job"]["properties"]["tries"]["description"],
    );
    assert_eq!(docs, (&json!("A job to run."), &json!("How often to try.")));
    let [ours, theirs] =
        [ours, json!(schemars::schema_for!(Job))].map(|it| jsonschema::validator_for(&it).unwrap());
    neighbours(&job)
        .iter()
        .for_each(|it| assert_eq!(ours.is_valid(it), theirs.is_valid(it), "{it}"));
}

#[test]
fn a_schema_follows_aliases_flattening_tags_and_the_registry() {
    #[derive(Reflect)]
    struct Tagged {
        #[reflect(tag(json = "n,omitempty"))]
        pub number: u8,
        pub any: Box<dyn reflect_core::Any>,
        #[reflect(embed)]
        pub rest: BTreeMap<String, bool>,
    }
    check_schema::<Mixed>(
        Codec::new(),
        &json!({"colour": "r", "in": 1, "custom": 1, "low": 1, "kind": "Spicy", "heat": 2}),
    );
    let mut registry = Registry::new();
    registry.add::<Flat>().unwrap();
    check_schema::<Tagged>(
        Codec::new().registry(&registry),
        &json!({"n": 1, "any": {"Flat": {"low": 1}}, "on": true}),
    );
    assert_eq!(
        json!(Codec::new().json_schema(type_of::<Vec<std::net::Ipv4Addr>>()).unwrap())["items"]["format"],
        "ipv4"
    );
}

#[test]
fn the_bounds_that_errors_advise_compile_and_work() {
    #[derive(Reflect, Debug, Serialize)]
    struct Plain<T>(pub T);
    #[derive(Reflect, Debug, Serialize)]
    #[reflect(bound = "T: Reflect + core::fmt::Debug + serde::Serialize")]
    struct Written<T>(pub T);
    #[derive(Reflect, Debug, Deserialize)]
    #[serde(from = "T")]
    #[reflect(bound = "T: Reflect + core::fmt::Debug + serde::de::DeserializeOwned + 'static")]
    struct Loaded<T>(pub T);
    impl<T> From<T> for Loaded<T> {
        fn from(value: T) -> Self {
            Loaded(value)
        }
    }
    let advice = serde_json::to_string(&reflect_core::value_of(&Plain(1))).unwrap_err().to_string();
    assert!(
        advice
            .contains(r#"#[reflect(bound = "T: Reflect + core::fmt::Debug + serde::Serialize")]"#),
        "{advice}"
    );
    assert_eq!(json!(reflect_core::value_of(&Written(1))), 1);
    assert_eq!(Codec::new().build::<Loaded<u8>, _>(json!(1)).unwrap().0, 1);
}
