//! Any text as a value: `cargo +nightly fuzz run parse -- -max_len=64`.

#![no_main]

use std::collections::BTreeSet;
use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use reflect_core::{Builder, Reflect};

#[derive(Reflect)]
enum Level {
    Low,
    #[reflect(tag(json = "top"))]
    High,
}

fn parse<T: Reflect + 'static>(text: &str) -> Option<T> {
    match Builder::of::<T>().parse(text) {
        Ok(value) => Some(value.take().expect("it has the type that was asked for")),
        Err(error) => {
            let message = error.to_string();
            assert!(!message.contains(char::is_control), "a raw control character in {message:?}");
            None
        }
    }
}

fuzz_target!(|text: &str| {
    // What std reads, we read alike.
    if let Ok(number) = text.parse::<i128>() {
        assert_eq!(parse::<i128>(text), Some(number));
    }
    if let Some(number) = text.parse::<f64>().ok().filter(|number| number.is_finite()) {
        assert_eq!(parse::<f64>(text), Some(number));
    }
    assert_eq!(parse::<u8>(text), parse::<i128>(text).and_then(|wide| wide.try_into().ok()));
    assert_eq!(parse::<String>(text).as_deref(), Some(text));
    if let Some(duration) = parse::<Duration>(text) {
        let plain = format!("{}s {}ns", duration.as_secs(), duration.subsec_nanos());
        assert_eq!(parse::<Duration>(&plain), Some(duration));
    }
    if let Some(list) = parse::<Vec<i16>>(text) {
        assert_eq!(parse::<Vec<i16>>(&format!("{list:?}")), Some(list));
    }
    parse::<[Option<Level>; 2]>(text);
    parse::<BTreeSet<char>>(text);
});
