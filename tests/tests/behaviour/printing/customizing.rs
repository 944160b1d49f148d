//! The `format` and `transparent` attributes and the `omit_zero` option change how values print.

use std::collections::BTreeMap;
use std::fmt::{self, LowerHex};
use std::path::PathBuf;
use std::time::Duration;

use reflect_core::{Reflect, value_of_mut};
use reflect_fmt::{Debug, debug, diff, json, pretty, sprintf};

#[derive(Reflect, Debug, Clone)]
pub struct Packet<'a> {
    #[reflect(format = "{:#x}")]
    pub flags: u32,
    #[reflect(format = "{:.4}…")]
    pub token: &'a str,
    #[reflect(format = "{{hidden}}")]
    pub keys: Vec<u8>,
}

fn packet() -> Packet<'static> {
    Packet { flags: 255, token: "abcdhunter2", keys: vec![77] }
}

#[test]
fn a_format_is_for_debug_and_pretty_and_masks_in_every_printer() {
    let text = "Packet { flags: 0xff, token: abcd…, keys: {hidden} }";
    assert_eq!(format!("{:?}", packet()), text);
    assert_eq!(pretty(&packet()).to_string(), text);
    assert_eq!(sprintf!("%v", packet()), "{255 abcd… {hidden}}");
    assert_eq!(json(&packet()).to_string(), r#"{"flags":255,"token":"abcd…","keys":"{hidden}"}"#);
    assert_eq!(
        diff(&packet(), &Packet { flags: 16, token: "abcdefgh", keys: vec![78] }).to_string(),
        "flags: 0xff -> 0x10\ntoken: differs, and is hidden\nkeys: differs, and is hidden"
    );
}

#[test]
fn a_formatted_field_keeps_its_type() {
    let mut packet = packet();
    value_of_mut(&mut packet).field_by_name("flags").unwrap().set(7u32).unwrap();
    assert_eq!(packet.flags, 7);
}

#[test]
fn a_format_holds_in_a_variant_a_generic_type_a_packed_one_and_a_foreign_parent() {
    #[derive(Reflect, Debug)]
    enum Op {
        Jump(#[reflect(format = "{:04x}")] u16, Option<Box<Op>>),
    }
    #[derive(Reflect, Debug)]
    struct Register<T: LowerHex>(#[reflect(format = "{:#x}")] T);
    #[derive(Reflect, Debug)]
    #[repr(C, packed)]
    struct Wire(u8, #[reflect(format = "***")] u32);
    #[derive(Reflect, std::fmt::Debug)]
    struct All(Op, Register<u8>, Wire);

    let all = All(Op::Jump(10, None), Register(11), Wire(1, 4242));
    let text = "All(Jump(000a, None), Register(0xb), Wire(1, ***))";
    assert_eq!([format!("{all:?}"), pretty(&all).to_string()], [text; 2]);
    assert_eq!(json(&all).to_string(), r#"[{"Jump":[10,null]},11,[1,"***"]]"#);
}

#[test]
fn a_transparent_newtype_prints_as_its_field_does() {
    #[derive(Reflect, Debug)]
    #[reflect(transparent)]
    struct Ids(Vec<u8>);
    #[derive(Reflect, Debug)]
    #[reflect(transparent)]
    struct Named<T> {
        inner: T,
    }
    #[derive(Reflect, std::fmt::Debug)]
    struct Parent(Named<u16>, u8);

    let (ids, plain) = (Ids(vec![10, 11]), vec![10u8, 11]);
    assert_eq!(format!("{ids:?} {ids:#x?}"), format!("{plain:?} {plain:#x?}"));
    assert_eq!(pretty(&ids).to_string(), pretty(&plain).to_string());
    let named = Named { inner: 12u16 };
    assert_eq!(format!("{named:03?} {:03?}", debug(&named)), "012 012");
    assert_eq!(sprintf!("%v", Parent(named, 1)), "{{12} 1}");
}

#[test]
fn omit_zero_leaves_out_empty_fields_but_never_tells_that_a_secret_is_empty() {
    #[derive(Reflect, Default)]
    struct Masked(String);
    impl fmt::Debug for Masked {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("***")
        }
    }
    #[derive(Reflect, std::fmt::Debug, Default)]
    struct Limits {
        low: u8,
        high: u8,
    }
    #[derive(Reflect, Debug, Default)]
    struct Config {
        name: String,
        alias: &'static str,
        port: Option<u16>,
        retries: Option<u8>,
        limits: Limits,
        pair: (u8, bool),
        tags: BTreeMap<u8, u8>,
        timeout: Duration,
        root: PathBuf,
        #[reflect(redact)]
        key: String,
        masked: Masked,
        ratio: f64,
    }

    let config =
        Config { retries: Some(0), limits: Limits { low: 0, high: 2 }, ..Config::default() };
    assert_eq!(
        pretty(&config).omit_zero(true).width(200).to_string(),
        "Config { retries: Some(0), limits: Limits { high: 2, .. }, pair: (0, false), key: <redacted>, masked: ***, .. }"
    );
    assert_eq!(pretty(&[Limits::default()]).omit_zero(true).to_string(), "[Limits { .. }]");
    let full = Limits { low: 1, high: 2 };
    assert_eq!(pretty(&full).omit_zero(true).to_string(), format!("{full:?}"));
}

#[test]
fn a_mask_holds_for_its_parts_and_under_every_verb() {
    use reflect_fmt::{debug, json, pretty, sprintf};

    #[derive(reflect_core::Reflect, reflect_fmt::Debug)]
    struct Masked {
        #[reflect(format = "***")]
        pair: (u16, Option<&'static str>),
        #[reflect(format = "***")]
        count: u32,
        #[reflect(format = "***")]
        boxed: Box<u32>,
        #[reflect(redact)]
        address: *const u8,
    }
    let address = std::ptr::without_provenance(0x4321);
    let masked = Masked { pair: (4321, Some("4321")), count: 37, boxed: Box::new(37), address };
    let at = |path| reflect_core::value_of(&masked).path(path).unwrap();
    for part in [at("pair.0"), at("pair.1"), at("pair.1").elem().unwrap()] {
        let shown = [
            sprintf("%v", &[part]),
            sprintf!("%v", part),
            json(&part).to_string(),
            pretty(&part).to_string(),
            format!("{:?}", debug(&part)),
        ];
        assert!(shown.iter().all(|text| text.contains("<hidden>")), "{shown:?}");
    }
    for count in [at("count"), at("boxed")] {
        assert_eq!(sprintf("%*s", &[count, reflect_core::value_of("")]), "%!(BADWIDTH)");
    }
    assert_eq!(sprintf("%p", &[at("address")]), "<redacted>");
}

#[test]
fn verbs_know_a_scalar_that_is_bound_only_by_debug() {
    fn shown<T: std::fmt::Debug>(value: T) -> String {
        reflect_fmt::sprintf!("%x %[1]v", value)
    }
    assert_eq!([shown(255), shown("hi")], ["ff 255", "6869 hi"]);
}
