//! The program whose build is timed: it builds, prints and drops 240 structs of 8 fields and 60 enums.

use std::fmt::Write;

use fastrand::Rng;

const LEAVES: [(&str, &str); 12] = [
    ("u8", "n as u8"),
    ("u32", "n"),
    ("u64", "n as u64"),
    ("i32", "n as i32"),
    ("i64", "n as i64"),
    ("f32", "n as f32"),
    ("f64", "n as f64"),
    ("bool", "n > 1"),
    ("String", "n.to_string()"),
    ("String", "n.to_string()"),
    ("Vec<u32>", "vec![n]"),
    ("Option<String>", "Some(n.to_string())"),
];

/// A type and an expression for it. One field in six holds an earlier type, half of them in a wrapper.
fn field(rng: &mut Rng, earlier: usize) -> (String, String) {
    if earlier == 0 || rng.u8(..6) > 0 {
        let (ty, value) = rng.choice(LEAVES).unwrap();
        return (ty.into(), value.into());
    }
    let other = rng.usize(..earlier.min(100));
    let (ty, value) = (format!("T{other}"), format!("t{other}(n)"));
    match rng.u8(..4) {
        0 => (format!("Vec<{ty}>"), format!("vec![{value}]")),
        1 => (format!("Option<{ty}>"), format!("Some({value})")),
        _ => (ty, value),
    }
}

/// `derive` goes on each type, and `print` is the body of `fn show(value: &T)` under `bound`.
pub fn source(types: usize, derive: &str, bound: &str, print: &str) -> String {
    let mut rng = Rng::with_seed(300);
    let mut source =
        format!("#![allow(dead_code)]\nfn show<T: {bound}>(value: &T) {{ {print} }}\n");
    for number in 0..types {
        let fields: Vec<_> = (0..8).map(|_| field(&mut rng, number)).collect();
        let (declaration, value) = if number % 5 == 4 {
            let [(a, make_a), (b, make_b), (c, make_c)] = [&fields[0], &fields[1], &fields[2]];
            let variants = format!("Empty, Idle, One({a}), Two {{ left: {b}, right: {c} }}");
            let arms = format!(
                "0 => Empty, 1 => One({make_a}), 2 => Two {{ left: {make_b}, right: {make_c} }}, _ => Idle"
            );
            (
                format!("#[repr(u8)] pub enum T{number} {{ {variants} }}"),
                format!("use T{number}::*; match n % 4 {{ {arms} }}"),
            )
        } else {
            let list = |pick: fn(&(String, String)) -> &String, prefix: &str| -> String {
                fields
                    .iter()
                    .enumerate()
                    .map(|(at, field)| format!("{prefix}field_{number}_{at}: {},", pick(field)))
                    .collect()
            };
            (
                format!("pub struct T{number} {{ {} }}", list(|field| &field.0, "pub ")),
                format!("T{number} {{ {} }}", list(|field| &field.1, "")),
            )
        };
        _ = writeln!(
            source,
            "{derive} {declaration}\nfn t{number}(n: u32) -> T{number} {{ {value} }}"
        );
    }
    let calls: String = (0..types).map(|number| format!("show(&t{number}(n));")).collect();
    source + &format!("fn main() {{ let n = std::env::args().count() as u32; {calls} }}\n")
}
