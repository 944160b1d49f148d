//! Any text as a format: `cargo +nightly fuzz run format -- -max_len=64`.

#![no_main]

use std::collections::BTreeMap;

use libfuzzer_sys::fuzz_target;
use reflect_core::{Reflect, value_of};
use reflect_fmt::sprintf;

const SECRET: &str = "correct horse battery staple";

#[derive(Reflect)]
struct Record {
    shapes: [Shape; 3],
    map: BTreeMap<char, Option<Box<f32>>>,
    #[reflect(redact)]
    secret: &'static str,
}

#[derive(Reflect)]
enum Shape {
    Empty,
    Dot(u8),
    Line { length: i16 },
}

fuzz_target!(|format: &str| {
    // Padding by tens of thousands would take most of the run.
    if format.split(|c: char| !c.is_ascii_digit()).any(is_slow_count) {
        return;
    }
    let record = Record {
        shapes: [Shape::Empty, Shape::Dot(1), Shape::Line { length: -2 }],
        map: [('a', Some(Box::new(0.1))), ('b', None)].into(),
        secret: SECRET,
    };
    let bytes = vec![0u8, b'a', 0xff];
    // The small integers come first, since `*` takes a width from them.
    let arguments = [
        value_of(&7u8),
        value_of(&-3i32),
        value_of("é\n\"`\u{1f980}"),
        value_of(&-1234.5678f64),
        value_of(&record),
        value_of(&bytes),
        value_of(&'\u{10ffff}'),
        value_of(&true),
        value_of(&i128::MIN),
        value_of(&u64::MAX),
        value_of(&(f64::NAN, f32::INFINITY, f64::MAX, 5e-324f64, -0.0f64)),
    ];

    let bare = sprintf(format, &[]);
    let full = sprintf(format, &arguments);
    assert!(!full.contains(SECRET) || format.contains(SECRET), "a redacted field shows: {full}");
    if !format.contains('%') {
        assert_eq!(bare, format);
        // As in Go, unused arguments are reported after the text.
        assert!(full.strip_prefix(format).is_some_and(|rest| rest.starts_with("%!(EXTRA ")));
    }
    assert_eq!(sprintf(&format.replace('%', "%%"), &[]), format);
});

/// Counts above a million are refused, which is quick, so they are still tried.
fn is_slow_count(digits: &str) -> bool {
    digits.parse::<u32>().is_ok_and(|count| (2_000..=1_000_000).contains(&count))
}
