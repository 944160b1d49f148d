//! Files written by earlier releases still load (see `data/stored/README.md`).

use reflect_core::serde::Codec;
use reflect_core::{Reflect, Registry, value_of, value_of_mut};
use reflect_fmt::assert_equal;

mod version_1 {
    include!("../../../data/stored/1/types.rs");
}

mod version_2 {
    include!("../../../data/stored/2/types.rs");
}

fn read(file: &str) -> Vec<u8> {
    std::fs::read(format!("data/stored/{file}")).unwrap()
}

/// Loads `name` from each of these formats, and compares the result with `expected`.
#[track_caller]
fn assert_loads<T: Reflect + 'static>(
    codec: Codec<Option<&Registry>>,
    name: &str,
    formats: &[&str],
    expected: T,
) {
    for &format in formats {
        let bytes = read(&format!("{name}.{format}"));
        let loaded: Result<T, _> = match format {
            "json" => codec.build(&mut serde_json::Deserializer::from_slice(&bytes)),
            "toml" => {
                codec.build(toml::Deserializer::parse(str::from_utf8(&bytes).unwrap()).unwrap())
            }
            "postcard" => codec.build(&mut postcard::Deserializer::from_bytes(&bytes)),
            _ => codec.field_names(true).build(&mut rmp_serde::Deserializer::new(&*bytes)),
        };
        assert_equal!(loaded.unwrap_or_else(|error| panic!("{name}.{format}: {error}")), expected);
    }
}

const ALL: &[&str] = &["json", "toml", "msgpack", "postcard"];

#[test]
fn files_of_version_1_open() {
    assert_loads(Codec::new().by_tables(), "1/account", ALL, version_1::account());
    assert_loads(Codec::new(), "1/entry", ALL, version_1::entry());

    let (mut loose, text) = (version_1::loose(1), read("1/loose.json"));
    let json = &mut serde_json::Deserializer::from_slice(&text);
    Codec::new().merge(value_of_mut(&mut loose), json).unwrap();
    assert_equal!(loose, version_1::loose(5));
}

#[test]
fn files_of_version_2_open() {
    let registry = version_2::registry();
    let codec = Codec::new().registry(&registry);
    assert_loads(codec, "2/account", ALL, version_2::account());
    assert_loads(codec, "2/entry", ALL, version_2::entry());
    assert_loads(codec, "2/scene", ALL, version_2::scene());
    assert_loads(codec, "2/login", &ALL[..3], version_2::login(""));

    let (mut account, text) = (version_2::account(), read("2/account.patch.json"));
    let json = &mut serde_json::Deserializer::from_slice(&text);
    codec.json_patch(value_of_mut(&mut account), json).unwrap();
    assert_equal!(account, version_2::patched_account());
}

#[test]
fn version_2_is_what_is_written() {
    let written = [
        ("account", serde_json::to_vec(&value_of(&version_2::account()))),
        ("entry", serde_json::to_vec(&value_of(&version_2::entry()))),
        ("login", serde_json::to_vec(&value_of(&version_2::login("hunter2")))),
    ];
    for (name, json) in written {
        assert_eq!(json.unwrap(), read(&format!("2/{name}.json")), "{name}");
    }
}
