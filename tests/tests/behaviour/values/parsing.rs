//! Durations, lists, enums and types with their own validation are parsed from human-written text.

use std::collections::BTreeSet;
use std::time::Duration;

use reflect_core::{Builder, Reflect};

fn parse<T: Reflect + 'static>(text: &str) -> Option<T> {
    Builder::of::<T>().parse(text).ok()?.take().ok()
}

#[test]
fn text_is_read_as_people_type_it() {
    #[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
    #[serde(rename_all = "kebab-case")]
    enum Mode {
        ReadOnly,
        #[reflect(tag(json = "rw"))]
        ReadWrite,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Even(pub u8);
    impl std::str::FromStr for Even {
        type Err = ();
        fn from_str(text: &str) -> Result<Even, ()> {
            text.parse().ok().filter(|number| number % 2 == 0).map(Even).ok_or(())
        }
    }

    assert_eq!([" 4\n", "5"].map(parse), [Some(Even(4)), None]);
    assert_eq!(
        ["30s", "1m30s", "1h 1.5s", "30"]
            .map(|text| parse(text).map(|it: Duration| it.as_millis())),
        [Some(30_000), Some(90_000), Some(3_601_500), None]
    );
    assert_eq!(
        ["1_000.5", "1_e3", "_1", "1e999"].map(parse::<f64>),
        [Some(1000.5), None, None, None]
    );
    assert_eq!(
        parse("read-only, RW,readwrite,"),
        Some(vec![Mode::ReadOnly, Mode::ReadWrite, Mode::ReadWrite])
    );
    assert_eq!(
        ["a, b c", ""].map(parse::<Vec<String>>),
        [Some(vec!["a".into(), "b c".into()]), Some(vec![])]
    );
    assert_eq!(["[1, 2]", "1,000", "1"].map(parse::<[u32; 2]>), [Some([1, 2]), None, None]);
    assert_eq!((parse("2,1"), parse::<Vec<Vec<u8>>>("1,2")), (Some(BTreeSet::from([1, 2])), None));
}

#[test]
fn parsing_never_passes_over_a_check_of_the_type() {
    #[derive(Reflect)]
    struct Percent<T>(pub T);
    #[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
    #[serde(try_from = "u16")]
    struct Port(u16);
    impl TryFrom<u16> for Port {
        type Error = &'static str;
        fn try_from(number: u16) -> Result<Port, Self::Error> {
            (number > 0).then_some(Port(number)).ok_or("zero")
        }
    }
    assert!(parse::<Option<Percent<u8>>>("200").is_none());
    assert_eq!([" 8_080", "0"].map(parse::<Port>), [Some(Port(8080)), None]);
}

#[test]
fn a_bad_duration_or_list_names_its_cause() {
    let why = |text| Builder::of::<Duration>().parse(text).unwrap_err().to_string();
    assert!(why("18446744073709551615s 1000ms").contains("does not fit"));
    assert!(why("-1s").contains("negative"));
    assert!(why("1m 30").contains("has units"));
    assert_eq!(parse::<Vec<String>>("[a, b]"), None);
    assert_eq!(parse::<Vec<String>>("[a], [b]").unwrap(), ["[a]", "[b]"]);
    assert_eq!(parse::<Vec<bool>>("[yes, no]").unwrap(), [true, false]);
}
