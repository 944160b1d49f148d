//! Each version of the crates that have a feature for each major version, all in one program.

use std::fmt::Debug;
use std::ops::Deref;

use reflect_core::{Builder, ErrorKind, Kind, Reflect, deep_equal, value_of, value_of_mut};
use reflect_fmt::{debug, json, sprintf};

/// Makes one test for each version. In the block, the crate has its usual name.
macro_rules! test_each {
    ($name:ident: $($version:ident)*, $body:block) => {$(
        #[test]
        fn $version() {
            use $version as $name;
            $body
        }
    )*};
}

/// Checks the kind, that the type's path has no version in it, and that it prints as its `Debug` does.
#[track_caller]
fn check<T: Reflect + Debug + 'static>(value: &T, kind: Kind, module: &str) {
    assert_eq!((value_of(value).kind(), T::TYPE.pkg_path()), (kind, module));
    assert_eq!(format!("{:?}", debug(&(value,))), format!("{:?}", (value,)));
}

fn check_string<T: Reflect + Debug + Deref<Target = str> + 'static>(mut text: T, module: &str) {
    check(&text, Kind::Pointer, module);
    let long = "a text that is too long to be kept inline";
    value_of_mut(&mut text).set_string(long).unwrap();
    assert_eq!((&*text, &*sprintf!("%s", text)), (long, long));
}

test_each!(compact_str: compact_str08 compact_str09 compact_str010, {
    check_string(compact_str::CompactString::new("a"), "compact_str");
});

test_each!(smol_str: smol_str02 smol_str03, {
    check_string(smol_str::SmolStr::new("a"), "smol_str");
});

test_each!(glam: glam027 glam029 glam030 glam032 glam033 glam034, {
    let mut parts = (glam::Vec3::ZERO, glam::Mat4::ZERO);
    value_of_mut(&mut parts).path("0.y").unwrap().set_float(1.0).unwrap();
    value_of_mut(&mut parts).path("1.w_axis[3]").unwrap().set_float(2.0).unwrap();
    assert_eq!((parts.0, parts.1.w_axis.w), (glam::Vec3::Y, 2.0));
    check(&parts.0, Kind::Struct, "glam");
    check(&glam::Vec4::W, Kind::Pointer, "glam");
    check(&glam::Quat::IDENTITY, Kind::Opaque, "glam");
});

test_each!(hashbrown: hashbrown014 hashbrown015 hashbrown016 hashbrown017, {
    use hashbrown::{HashMap, HashSet};

    // Building an empty map needs this version's default hasher.
    let mut map: HashMap<u8, char> = Builder::of::<HashMap<u8, char>>().zero().unwrap().take().unwrap();
    value_of_mut(&mut map).set_map_index(1u8, 'a').unwrap();
    assert_eq!(map[&1], 'a');
    check(&map, Kind::Map, "hashbrown");
    assert!(value_of(&map).deep_copy().unwrap().take::<HashMap<u8, char>>().unwrap() == map);
    check(&HashSet::<u8>::from_iter([1]), Kind::Set, "hashbrown");

    // The derive adds the bounds of the key only if it recognizes the map.
    #[derive(Reflect)]
    struct Index<K>(HashMap<K, u8>);
    assert_eq!(Index::<u8>::TYPE.field(0).unwrap().ty().kind(), Kind::Map);
});

test_each!(jiff: jiff02 jiff1, {
    let text = "2024-05-06T07:08:09Z";
    let mut time = jiff::Timestamp::UNIX_EPOCH;
    value_of_mut(&mut time).parse(text).unwrap();
    assert_eq!(time.to_string(), text);
    check(&time, Kind::Opaque, "jiff");
    check(&jiff::civil::date(2024, 5, 6), Kind::Opaque, "jiff::civil");
});

#[test]
fn jiff_zoned_times_are_written_in_rfc_3339() {
    let old =
        jiff02::Zoned::new(jiff02::Timestamp::UNIX_EPOCH, jiff02::tz::offset(2).to_time_zone());
    let zone = jiff1::tz::Offset::from_seconds(7200).unwrap().to_time_zone();
    let new = jiff1::ZonedDateTime::new(jiff1::Timestamp::UNIX_EPOCH, zone);
    for text in [json(&old).to_string(), json(&new).to_string()] {
        assert_eq!(text, "\"1970-01-01T02:00:00+02:00\"");
    }
}

test_each!(ordered_float: ordered_float4 ordered_float5, {
    let mut float = ordered_float::OrderedFloat(0.0f64);
    value_of_mut(&mut float).field(0).unwrap().set_float(f64::NAN).unwrap();
    assert!(float.is_nan() && deep_equal(&float, &float.clone()).unwrap());
    check(&float, Kind::Struct, "ordered_float");
    check(&ordered_float::NotNan::new(0.5f32).unwrap(), Kind::Opaque, "ordered_float");
});

test_each!(parking_lot: parking_lot012 parking_lot013, {
    let (mutex, lock) = (parking_lot::Mutex::new(1), parking_lot::RwLock::new(1));
    check(&mutex, Kind::Cell, "parking_lot");
    check(&lock, Kind::Cell, "parking_lot");
    for cell in [value_of(&mutex), value_of(&lock)] {
        cell.borrow_mut().unwrap().value_mut().set_int(2).unwrap();
    }
    let held = (mutex.lock(), lock.write());
    assert_eq!((*held.0, *held.1), (2, 2));
    for cell in [value_of(&mutex), value_of(&lock)] {
        assert_eq!(cell.borrow().err().unwrap().kind(), ErrorKind::WouldBlock);
    }
});

#[test]
fn an_error_names_the_feature_of_each_version() {
    #[derive(Reflect)]
    struct User(smol_str01::SmolStr);
    let message = value_of(&User("a".into())).path("0.x").unwrap_err().to_string();
    let advice = "for your version of `smol_str` (`smol_str02` for 0.2, `smol_str03` for 0.3), or ";
    assert!(message.contains(advice), "{message}");
}
