//! The features for other crates' types. Each crate's own `Debug`, `==` and serde impls are the oracle.

use std::collections::BTreeMap;
use std::fmt::Debug;

use reflect_core::serde::Codec;
use reflect_core::{ErrorKind, Kind, Reflect, deep_equal, value_of, value_of_mut};
use reflect_fmt::{debug, diff, pretty, sprintf};
use reflect_tests::{message, refusal};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

#[track_caller]
fn assert_prints_alike<T: Reflect + Debug>(value: &T) {
    let all = |value: &dyn Debug| format!("{value:?} {value:#?} {value:#06x?} {value:.1?}");
    assert_eq!(all(&debug(&(value,))), all(&(value,)));
}

/// The two must differ.
#[track_caller]
fn check<T: Reflect + Debug + PartialEq + 'static>(kind: Kind, [a, b]: [T; 2]) -> [T; 2] {
    assert_eq!(value_of(&a).kind(), kind);
    assert_prints_alike(&a);
    let copy: T = value_of(&a).deep_copy().unwrap().take().unwrap();
    assert!(copy == a && deep_equal(&a, &copy).unwrap() && diff(&a, &copy).is_empty());
    assert!(a != b && !deep_equal(&a, &b).unwrap() && !diff(&a, &b).is_empty());
    [a, b]
}

#[track_caller]
fn check_with_serde<T: Reflect + Debug + PartialEq + serde::Serialize + 'static>(
    kind: Kind,
    values: [T; 2],
) {
    let [a, _] = check(kind, values);
    let json = serde_json::to_string(&a).unwrap();
    assert_eq!(serde_json::to_string(&value_of(&a)).unwrap(), json);
    assert_eq!(
        Codec::new().build::<T, _>(&mut serde_json::Deserializer::from_str(&json)).unwrap(),
        a
    );
}

/// Parses both texts by reflection.
#[track_caller]
fn check_leaf<T: Reflect + Debug + PartialEq + serde::Serialize + std::str::FromStr + 'static>(
    texts: [&str; 2],
) {
    let values = texts
        .map(|text| reflect_core::Builder::of::<T>().parse(text).unwrap().take::<T>().unwrap());
    assert!(texts[0].parse().is_ok_and(|parsed: T| parsed == values[0]));
    check_with_serde(Kind::Opaque, values);
}

#[test]
fn leaves_keep_their_own_traits() {
    check_leaf::<uuid::Uuid>([
        "67e55044-10b1-426f-9247-bb680e5fe0c8",
        "00000000-0000-0000-0000-000000000000",
    ]);
    check_leaf::<chrono::DateTime<chrono::Utc>>(["2024-05-06T07:08:09Z", "2025-01-01T00:00:00Z"]);
    check_leaf::<chrono::NaiveDate>(["2024-05-06", "2025-01-01"]);
    check_leaf::<jiff::Timestamp>(["2024-05-06T07:08:09Z", "2025-01-01T00:00:00Z"]);
    check_leaf::<jiff::civil::Date>(["2024-05-06", "2025-01-01"]);
    check_leaf::<url::Url>(["https://example.com/a?b=c", "file:///d"]);
    check_leaf::<rust_decimal::Decimal>(["19.99", "-3"]);
    check_leaf::<camino::Utf8PathBuf>(["a/b", "c"]);
    check_leaf::<semver::Version>(["1.2.3-rc.1", "2.0.0"]);
    check_leaf::<arrayvec::ArrayString<4>>(["ab", "c"]);
    check_leaf::<ordered_float::NotNan<f64>>(["0.5", "2"]);
    check_with_serde(
        Kind::Opaque,
        [time::OffsetDateTime::UNIX_EPOCH, time::OffsetDateTime::UNIX_EPOCH + time::Duration::DAY],
    );
    check(
        Kind::Opaque,
        [0, 1].map(|second| {
            jiff::ZonedDateTime::new(jiff::Timestamp::constant(second, 0), jiff::tz::TimeZone::UTC)
        }),
    );
}

#[test]
fn small_strings_are_text() {
    let [mut smol, _] = check(Kind::Pointer, ["a\"b", "c"].map(smol_str::SmolStr::new));
    let [mut compact, _] = check(Kind::Pointer, ["a\"b", "c"].map(compact_str::CompactString::new));
    value_of_mut(&mut smol).set_string("a text that is too long to be kept inline").unwrap();
    value_of_mut(&mut compact).parse("short").unwrap();
    assert_eq!(
        (value_of(&smol).string().unwrap(), sprintf!("%q", compact)),
        (&*smol, "\"short\"".into())
    );
    assert_eq!(
        value_of(&BTreeMap::from([(compact, 1)])).path("[short]").unwrap().int().unwrap(),
        1
    );
}

#[test]
fn inline_lists_and_bytes_are_lists() {
    let [mut small, _] =
        check(Kind::Slice, [vec![1, 2], vec![]].map(smallvec::SmallVec::<[u16; 2]>::from_vec));
    value_of_mut(&mut small).push(3u16).unwrap();
    assert_eq!(*small, [1, 2, 3]);

    let [mut full, _] = check(Kind::Slice, [[1, 2], [3, 4]].map(arrayvec::ArrayVec::<u8, 2>::from));
    assert_eq!(
        (refusal(value_of_mut(&mut full).push(3u8)), &*full),
        (ErrorKind::NoRoom, &[1, 2][..])
    );

    check_with_serde(Kind::Pointer, ["a\n", "b"].map(bytes::Bytes::from));
    let [mut buffer, _] = check(Kind::Slice, ["ac", "b"].map(bytes::BytesMut::from));
    value_of_mut(&mut buffer).insert(1, b'b').unwrap();
    value_of_mut(&mut buffer).remove(0).unwrap();
    assert_eq!(sprintf!("%s %x", buffer, bytes::Bytes::from("hi")), "bc 6869");
}

#[test]
fn hashbrown_has_maps_and_sets() {
    check(Kind::Map, [1, 2].map(|n| hashbrown::HashMap::<_, _>::from_iter([(n, 'a'), (9, 'b')])));
    check(Kind::Set, [1, 2].map(|n| hashbrown::HashSet::<_>::from_iter([n, 9])));
}

#[test]
fn locks_are_cells_and_print_alike_when_held() {
    macro_rules! check_lock {
        ($($lock:ty, $hold:ident;)*) => {$(
            let lock = <$lock>::new((1, "a"));
            assert_prints_alike(&lock);
            value_of(&lock).borrow_mut().unwrap().value_mut().field(0).unwrap().set_int(2).unwrap();
            assert_eq!(diff(&<$lock>::new((1, "a")), &lock).to_string(), "0: 1 -> 2");
            let _held = lock.$hold().into_iter().next().unwrap();
            assert_prints_alike(&lock);
            assert_eq!(refusal(value_of(&lock).borrow()), ErrorKind::WouldBlock);
        )*};
    }
    check_lock! {
        parking_lot::Mutex<(i32, &str)>, try_lock;
        parking_lot::RwLock<(i32, &str)>, try_write;
        tokio::sync::Mutex<(i32, &str)>, try_lock;
        tokio::sync::RwLock<(i32, &str)>, try_write;
    }
}

#[test]
fn these_containers_keep_their_kind_around_a_foreign_type() {
    #[derive(Debug, PartialEq)]
    struct Foreign;
    type Inner = smallvec::SmallVec<[arrayvec::ArrayVec<Foreign, 1>; 1]>;
    #[derive(Reflect)]
    struct Holder(parking_lot::Mutex<hashbrown::HashMap<u8, tokio::sync::RwLock<Inner>>>);
    let types =
        std::iter::successors(Some(Holder::TYPE.field(0).unwrap().ty()), |ty| ty.elem().ok());
    let kinds: Vec<_> = types.map(|ty| ty.kind()).collect();
    assert_eq!(kinds, [Kind::Cell, Kind::Map, Kind::Cell, Kind::Slice, Kind::Slice, Kind::Opaque]);
}

#[test]
fn vectors_and_ordered_floats_have_parts() {
    check_with_serde(Kind::Struct, [glam::Vec3::X, glam::Vec3::Y]);
    check_with_serde(Kind::Struct, [glam::Mat4::IDENTITY, glam::Mat4::ZERO]);
    check_with_serde(Kind::Struct, [glam::IVec2::X, glam::IVec2::Y]);
    check_with_serde(Kind::Opaque, [glam::Quat::IDENTITY, glam::Quat::from_rotation_x(1.0)]);
    let mut moved = (glam::Vec3::ZERO, glam::Mat4::ZERO);
    for path in ["0.y", "1.w_axis[2]"] {
        value_of_mut(&mut moved).path(path).unwrap().set_float(2.0).unwrap();
    }
    assert_eq!((moved.0.y, moved.1.w_axis.z), (2.0, 2.0));
    assert_eq!(
        diff(&(glam::Vec3::ZERO, glam::Mat4::ZERO), &moved).to_string(),
        "0.y: 0.0 -> 2.0\n1.w_axis[2]: 0.0 -> 2.0"
    );

    check(Kind::Struct, [f64::NAN, 1.0].map(ordered_float::OrderedFloat));
    check_with_serde(Kind::Struct, [0.5f32, 1.0].map(ordered_float::OrderedFloat));
}

#[test]
fn a_secret_is_hidden_and_comparable() {
    #[derive(Reflect, Debug)]
    struct Login {
        pub user: u8,
        pub password: SecretString,
        pub pin: Option<secrecy::SecretBox<u16>>,
    }
    let login = |password: &str| Login {
        user: 1,
        password: password.into(),
        pin: Some(Box::new(4821).into()),
    };
    let (mut a, b) = (login("hunter2"), login("hunter3"));
    assert_prints_alike(&a);
    assert!(deep_equal(&a, &login("hunter2")).unwrap() && !deep_equal(&a, &b).unwrap());
    assert_eq!(diff(&a, &b).to_string(), "password: differs, and is hidden");
    let texts = [
        pretty(&a).to_string(),
        sprintf!("%v %#[1]v %[1]s %[1]d %q", a, a.password),
        pretty(&value_of(&a).path("password").unwrap().elem().unwrap()).to_string(),
        serde_json::to_string(&value_of(&a)).unwrap(),
        serde_json::to_string(&value_of(&vec![login("hunter2").password])).unwrap_err().to_string(),
        message(value_of_mut(&mut a).path("pin").unwrap().parse("4821x")),
        message(Codec::new().merge(value_of_mut(&mut a), json!({"pin": "hunter2"}))),
    ];
    assert!(
        texts.iter().all(|text| !text.contains("hunter") && !text.contains("4821")),
        "{texts:#?}"
    );
    Codec::new().merge(value_of_mut(&mut a), json!({"password": "new"})).unwrap();
    assert_eq!(a.password.expose_secret(), "new");
    let list = vec![Some(SecretString::from("hunter2"))];
    let refusal = serde_json::to_string(&value_of(&list)).unwrap_err();
    assert!(refusal.to_string().contains("never written"), "{refusal}");
}

#[test]
fn json_is_walked_indexed_and_edited() {
    let before = json!({"db": {"hosts": ["a", "b"], "port": 80, "tls": null}, "ratio": 0.5});
    check_with_serde(Kind::Enum, [before.clone(), json!([true])]);
    assert_eq!(
        value_of(&before).path(r#"db["hosts"][1]"#).unwrap().elem().unwrap().string().unwrap(),
        "b"
    );

    let mut after = before.clone();
    value_of_mut(&mut after).path("db.port").unwrap().parse("8080").unwrap();
    value_of_mut(&mut after).path("db.tls").unwrap().set(json!(true)).unwrap();
    value_of_mut(&mut after).path("db.hosts").unwrap().elem().unwrap().push(json!("c")).unwrap();
    assert_eq!(
        after,
        json!({"db": {"hosts": ["a", "b", "c"], "port": 8080, "tls": true}, "ratio": 0.5})
    );
    let paths: Vec<_> = diff(&before, &after).iter().map(|difference| difference.path).collect();
    assert_eq!(paths.len(), 3);
    assert!(paths.iter().all(|path| value_of(&after).path(path).is_ok()), "{paths:?}");
}

#[test]
fn a_json_value_merges_as_a_map_does() {
    let mut value = serde_json::json!({"a": {"b": 1, "c": [2]}, "d": 3});
    let input = serde_json::json!({"a": {"c": [], "e": null}});
    reflect_core::serde::Codec::new().merge(reflect_core::value_of_mut(&mut value), input).unwrap();
    assert_eq!(value, serde_json::json!({"a": {"b": 1, "c": [], "e": null}, "d": 3}));
    let nearly = serde_json::json!({"a": [1.0]});
    let diff = |other| reflect_fmt::diff(&nearly, &other).tolerance(0.01).to_string();
    assert_eq!(diff(serde_json::json!({"a": [1.001]})), "");
    assert!(diff(serde_json::json!({"a": [2.0]})).starts_with("[\"a\"][0]: "));
}

#[test]
fn text_leaves_print_as_strings_do() {
    #[track_caller]
    fn check(leaf: impl Reflect + ToString) {
        let (text, nested) = ((leaf.to_string(),), (leaf,));
        assert_eq!(
            sprintf!("%v %[1]s %[1]q %[1]x", nested),
            sprintf!("%v %[1]s %[1]q %[1]x", text)
        );
        assert_eq!(reflect_fmt::json(&nested).to_string(), json!(text).to_string());
    }
    let text = "a\\\"b";
    check(camino::Utf8PathBuf::from(text));
    check(smol_str::SmolStr::new(text));
    check(compact_str::CompactString::new(text));
    check(arrayvec::ArrayString::<4>::from(text).unwrap());
    check(url::Url::parse("https://example.com/a?b=\\").unwrap());
    check(uuid::Uuid::max());

    #[derive(Reflect)]
    struct Borrowed<'a>(&'a camino::Utf8Path, u8);
    assert_eq!(sprintf!("%q", Borrowed(text.into(), 1)), sprintf!("%q", (text, 1u8)));
}

#[test]
fn json_writes_a_json_value_as_it_is() {
    let value =
        json!({"a": [1, -2, 0.5, 1e300, u64::MAX, null, true, "Null", [], {}], "b\n": {"c": null}});
    let all = (&value, value.as_object(), serde_json::Number::from(7));
    assert_eq!(reflect_fmt::json(&all).to_string(), serde_json::to_string(&all).unwrap());
    assert_eq!(reflect_fmt::json(&json!("\u{9b}")).to_string(), r#""\u009b""#);
}

#[test]
fn json_keeps_keys_with_one_text_apart() {
    let nans = BTreeMap::from([(Some(ordered_float::OrderedFloat(f64::NAN)), 1), (None, 2)]);
    assert_eq!(reflect_fmt::json(&nans).to_string(), r#"{"null":2,"NaN":1}"#);
    let values = indexmap::IndexMap::from([(json!(1), 1), (json!("1"), 2), (json!(null), 3)]);
    assert_eq!(reflect_fmt::json(&values).to_string(), r#"{"1":1,"1 #2":2,"null":3}"#);
}

#[test]
fn json_writes_dates_in_rfc_3339() {
    fn text(value: &impl Reflect) -> String {
        serde_json::from_str(&reflect_fmt::json(value).to_string()).unwrap()
    }
    // chrono's strict parser is the oracle for all three crates.
    let parse = |text: String| chrono::DateTime::parse_from_rfc3339(&text).expect(&text);
    for (seconds, nanos) in [(0, 0), (1_714_979_280, 0), (1_714_979_289, 120_000_000), (-9, 1)] {
        let utc = chrono::DateTime::from_timestamp(seconds, nanos).unwrap();
        let total = i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
        let by_time = time::OffsetDateTime::from_unix_timestamp_nanos(total).unwrap();
        let by_jiff = jiff::Timestamp::from_nanosecond(total).unwrap();
        for text in [text(&utc), text(&by_time), text(&by_jiff)] {
            assert!(text.ends_with('Z') && text.contains('T') && parse(text) == utc);
        }
        for (offset, written) in [(7200, 7200), (-1800, -1800), (-2670, 0)] {
            let zone = jiff::tz::Offset::from_seconds(offset).unwrap().to_time_zone();
            for text in [
                text(&utc.with_timezone(&chrono::FixedOffset::east_opt(offset).unwrap())),
                text(&by_time.to_offset(time::UtcOffset::from_whole_seconds(offset).unwrap())),
                text(&jiff::ZonedDateTime::new(by_jiff, zone)),
            ] {
                let read = parse(text);
                assert_eq!((read.to_utc(), read.offset().local_minus_utc()), (utc, written));
            }
        }
        for text in [
            text(&utc.naive_utc()),
            text(&time::PrimitiveDateTime::new(by_time.date(), by_time.time())),
            format!("{}T{}", text(&by_time.date()), text(&by_time.time())),
        ] {
            assert!(text.contains('T') && parse(text + "Z") == utc);
        }
    }
}

#[test]
fn a_function_compares_private_leaves() {
    #[track_caller]
    fn check<T: Reflect + Debug + 'static>(values: [T; 2]) {
        #[derive(Reflect)]
        struct Private<T>(T);
        let [a, b] = values.map(Private);
        assert!(!diff(&a, &b).is_empty());
        diff(&a, &b).with::<T>(|_, _| true).assert_empty();
    }
    check([1, 2].map(uuid::Uuid::from_u128));
    check([1, 2].map(|n| vec![chrono::DateTime::from_timestamp(n, 0)]));
    check([1, 2].map(|n| jiff::Timestamp::constant(n, 0)));
    check(["a", "b"].map(smol_str::SmolStr::new));
    check(["a", "b"].map(|text| arrayvec::ArrayString::<1>::from(text).unwrap()));
    check([1, 2].map(|n| json!({"a": [n]})));
    check(["a", "b"].map(SecretString::from));
}

#[test]
fn a_function_compares_secrets_and_the_diff_hides_them() {
    #[derive(Reflect)]
    pub struct Login {
        pub key: SecretString,
    }
    let [a, b] = ["hunter2", "HUNTER2"].map(|key| Login { key: key.into() });
    let by = |is_equal: fn(&str, &str) -> bool| {
        diff(&a, &b)
            .with::<SecretString>(move |a, b| is_equal(a.expose_secret(), b.expose_secret()))
            .to_string()
    };
    assert_eq!(by(str::eq_ignore_ascii_case), "");
    assert_eq!(by(|a, b| a == b), "key: differs, and is hidden");
}
