//! Numbers and other scalars can be read, set, parsed and converted.

use std::num::NonZeroU8;

use num_complex::Complex32;
use reflect_core::ErrorKind::{NotBuildable, NotFound, Overflow, Syntax, WrongKind, WrongType};
use reflect_core::{Builder, Error, Reflect, value_of, value_of_mut};
use reflect_tests::{message, refusal};

#[test]
fn integers_keep_their_whole_range_and_no_more() {
    macro_rules! check {
        ($get:ident $set:ident $wide:ty: $($ty:ty),*) => {$(
            let mut slot: $ty = 1;
            for edge in [<$ty>::MIN, <$ty>::MAX] {
                value_of_mut(&mut slot).$set(edge as $wide).unwrap();
                assert_eq!((slot, value_of(&slot).$get().unwrap()), (edge, edge as $wide));
            }
            for beyond in [(<$ty>::MAX as $wide).checked_add(1), (<$ty>::MIN as $wide).checked_sub(1)].into_iter().flatten() {
                assert_eq!(refusal(value_of_mut(&mut slot).$set(beyond)), Overflow);
            }
            assert_eq!(slot, <$ty>::MAX);
        )*};
    }
    check!(int set_int i64: i8, i16, i32, i64, isize);
    check!(uint set_uint u64: u8, u16, u32, u64, usize);
    check!(int128 set_int128 i128: i8, i64, i128);
    check!(uint128 set_uint128 u128: u8, u64, u128);
    assert_eq!(
        (value_of(&5i128).int().unwrap(), refusal(value_of(&u128::MAX).uint())),
        (5, Overflow)
    );
}

#[test]
fn other_scalars_round_trip() {
    let mut all = (0f32, 0f64, false, 'a', Complex32::default(), NonZeroU8::MIN);
    let mut handle = value_of_mut(&mut all);
    handle.reborrow().field(0).unwrap().set_float(0.1).unwrap();
    handle.reborrow().field(1).unwrap().set_float(f64::INFINITY).unwrap();
    handle.reborrow().field(2).unwrap().set_bool(true).unwrap();
    handle.reborrow().field(3).unwrap().set_char('🦀').unwrap();
    handle.reborrow().field(4).unwrap().set_complex(1.5, -2.0).unwrap();
    assert_eq!(refusal(handle.reborrow().field(0).unwrap().set_float(1e300)), Overflow);
    assert_eq!(refusal(handle.reborrow().field(4).unwrap().set_complex(0.0, 1e300)), Overflow);
    assert_eq!(
        message(handle.field(5).unwrap().set_uint(0)),
        "`set_uint` on `NonZero<u8>` in field 5 of a tuple: 0 does not fit NonZero<u8>"
    );
    let get = |index| value_of(&all).field(index).unwrap();
    assert_eq!((get(0).float().unwrap(), get(1).float().unwrap()), (0.1f32.into(), f64::INFINITY));
    assert_eq!(
        (get(2).bool().unwrap(), get(3).char().unwrap(), get(4).complex().unwrap()),
        (true, '🦀', (1.5, -2.0))
    );
}

#[test]
fn kinds_are_not_mixed() {
    assert_eq!(
        [
            refusal(value_of(&1u8).int()),
            refusal(value_of(&1).string()),
            refusal(value_of(&1).is_nil())
        ],
        [WrongKind; 3]
    );
    assert_eq!(refusal(value_of_mut(&mut 1u8).set_int(1)), WrongKind);
    assert_eq!(refusal(value_of_mut(&mut true).set_string("true")), WrongKind);
    assert_eq!(
        message(value_of(&Box::new(1)).int()),
        "`int` on `Box<i32>`: found kind pointer, wanted a signed integer; call `elem` first"
    );
}

#[derive(Reflect, Debug, PartialEq)]
enum Level {
    Low,
    High,
    Custom(u8),
}

#[derive(Reflect, Debug, PartialEq)]
struct Port(pub u16);

fn parse<T: Reflect + 'static>(text: &str) -> Result<T, Error> {
    Builder::of::<T>().parse(text)?.take()
}

#[test]
fn text_parses_as_people_type_it() {
    for text in [
        "1000",
        " 1000\r\n",
        "\u{feff}+1_000",
        "0x3E8",
        "0o1750",
        "0b11_1110_1000",
        "01000",
        "\u{a0}1000",
    ] {
        assert_eq!(parse::<u16>(text).unwrap(), 1000, "{text:?}");
    }
    assert_eq!(
        (parse::<i128>(&i128::MIN.to_string()).unwrap(), parse::<u8>("-0").unwrap()),
        (i128::MIN, 0)
    );
    assert_eq!(
        ["TRUE", "yes ", "0", "Off"].map(|text| parse::<bool>(text).unwrap()),
        [true, true, false, false]
    );
    assert_eq!(["-1.5e3", "inf"].map(|text| parse::<f32>(text).unwrap()), [-1500.0, f32::INFINITY]);
    assert_eq!([" ", " x "].map(|text| parse::<char>(text).unwrap()), [' ', 'x']);
    assert_eq!(parse::<String>(" kept ").unwrap(), " kept ");
    assert_eq!(
        ["High", " low"].map(|text| parse::<Level>(text).unwrap()),
        [Level::High, Level::Low]
    );
    assert_eq!(
        ["", " ", "80"].map(|text| parse::<Option<Box<Port>>>(text).unwrap()),
        [None, None, Some(Box::new(Port(80)))]
    );
    assert_eq!(parse::<Option<String>>("None").unwrap().as_deref(), Some("None"));
    assert_eq!(parse::<std::net::IpAddr>(" ::1 ").unwrap(), std::net::Ipv6Addr::LOCALHOST);
}

#[test]
fn bad_text_is_named_and_changes_nothing() {
    for text in ["", "1,000", "1.0", "--1", "_1", "1__0", "0x", "0x-1", "１"] {
        assert_eq!(refusal(parse::<i32>(text)), Syntax, "{text:?}");
    }
    assert_eq!(
        [
            refusal(parse::<u8>("256")),
            refusal(parse::<u8>("-1")),
            refusal(parse::<u8>(&"9".repeat(99)))
        ],
        [Overflow; 3]
    );
    assert_eq!(message(parse::<f32>("1e99")), "`parse` on `f32`: \"1e99\" is not a valid f32");
    assert_eq!(
        [refusal(parse::<Level>("Custom")), refusal(parse::<Level>("Hihg"))],
        [NotBuildable, NotFound]
    );
    let mut level = Level::Low;
    assert!(
        message(value_of_mut(&mut level).parse("Hihg"))
            .ends_with("no variant `Hihg`; did you mean `High`?")
    );
    assert_eq!(level, Level::Low);
}

#[test]
fn conversions_give_what_go_gives() {
    fn to<T: Reflect + 'static>(value: impl Reflect + 'static) -> T {
        value_of(&value).convert().unwrap()
    }
    assert_eq!(
        (to::<u8>(300), to::<u16>(-1), to::<isize>(-2.9), to::<f32>(1e300)),
        (44, 65535, -2, f32::INFINITY)
    );
    assert_eq!(
        [65, -1, 0xd800, (1i64 << 32) + 65].map(to::<String>),
        ["A", "\u{fffd}", "\u{fffd}", "\u{fffd}"]
    );
    assert_eq!(
        (to::<Vec<char>>("é!"), to::<String>(['é', '!']), to::<Box<str>>(b"hi".to_vec())),
        (vec!['é', '!'], "é!".into(), "hi".into())
    );
    assert_eq!(
        (to::<[u8; 2]>(vec![1u8, 2, 3]), to::<u32>('A'), to::<char>(97u8)),
        ([1, 2], 65, 'a')
    );
    assert_eq!((to::<Port>(80), to::<f64>(Port(80))), (Port(80), 80.0));
    assert_eq!(to::<Complex32>(num_complex::Complex64::new(1.0, 2.0)), Complex32::new(1.0, 2.0));
    assert!(
        !value_of(&vec![1u8]).can_convert::<[u8; 2]>()
            && !value_of(&vec![0xffu8]).can_convert::<String>()
    );
    assert_eq!(
        [refusal(value_of(&true).convert::<u8>()), refusal(value_of(&256).convert::<NonZeroU8>())],
        [WrongType, Overflow]
    );

    #[derive(Reflect)]
    struct Tagged {
        #[reflect(tag(json = "X"))]
        pub x: String,
    }
    #[derive(Reflect)]
    struct Untagged {
        pub x: String,
    }
    assert_eq!(to::<Untagged>(Tagged { x: "x".into() }).x, "x");
}

#[test]
fn a_checked_conversion_loses_nothing() {
    #[derive(Reflect)]
    struct Meters(pub u32);
    for number in [i128::MIN, -129, -1, 0, 255, 256, (1 << 53) + 1, i128::MAX] {
        assert_eq!(value_of(&number).convert_checked::<u8>().ok(), u8::try_from(number).ok());
        assert_eq!(value_of(&number).convert_checked::<i64>().ok(), i64::try_from(number).ok());
    }
    assert_eq!(
        message(value_of(&300).convert_checked::<u8>()),
        "`convert` on `u8`: 300 does not fit u8"
    );
    let refused = [
        value_of(&1.5).convert_checked::<u8>().is_err(),
        value_of(&f64::NAN).convert_checked::<u8>().is_err(),
        value_of(&1e300).convert_checked::<f32>().is_err(),
        value_of(&u64::MAX).convert_checked::<f64>().is_err(),
        value_of(&0xd800).convert_checked::<char>().is_err(),
        value_of(&65).convert_checked::<String>().is_err(),
        value_of(&vec![1, 2]).convert_checked::<[i32; 1]>().is_err(),
        value_of(&Meters(300)).convert_checked::<u8>().is_err(),
    ];
    assert_eq!(refused, [true; 8]);
    assert_eq!(value_of(&0.1).convert_checked::<f32>().unwrap(), 0.1);
}
