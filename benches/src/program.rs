//! The programs whose builds are timed. Each builds, prints and drops its types.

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

/// What the varied program has besides. `Wrapper` is generic, and std's types stand for other crates'.
const MORE_LEAVES: [(&str, &str); 8] = [
    ("Vec<Option<u16>>", "vec![Some(n as u16)]"),
    ("HashMap<String, Vec<u32>>", "[(n.to_string(), vec![n])].into()"),
    ("Option<Box<(u8, String)>>", "Some(Box::new((1, n.to_string())))"),
    ("Wrapper<u32>", "Wrapper { inner: n, more: vec![n] }"),
    ("Wrapper<String>", "Wrapper { inner: n.to_string(), more: Vec::new() }"),
    ("Duration", "Duration::from_secs(n.into())"),
    ("PathBuf", "n.to_string().into()"),
    ("Option<Ipv4Addr>", "Some(n.into())"),
];

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Form {
    /// Structs of 8 fields, and one enum for every four of them.
    Plain,
    /// As many enums as structs, with nested containers, generics and foreign fields.
    Varied,
}

/// A type and an expression for it. One field in six holds an earlier type, or one in three if varied.
fn field(rng: &mut Rng, earlier: usize, form: Form) -> (String, String) {
    let is_varied = form == Form::Varied;
    if earlier == 0 || rng.u8(..if is_varied { 3 } else { 6 }) > 0 {
        let leaves: &[_] = if is_varied && rng.bool() { &MORE_LEAVES } else { &LEAVES };
        let &(ty, value) = rng.choice(leaves).unwrap();
        return (ty.into(), value.into());
    }
    let other = rng.usize(..earlier.min(100));
    let (ty, value) = (format!("T{other}"), format!("t{other}(n)"));
    match rng.u8(..if is_varied { 7 } else { 4 }) {
        0 => (format!("Vec<{ty}>"), format!("vec![{value}]")),
        1 => (format!("Option<{ty}>"), format!("Some({value})")),
        4 => (format!("BTreeMap<u32, Vec<{ty}>>"), format!("[(n, vec![{value}])].into()")),
        5 => (format!("Option<Box<{ty}>>"), format!("Some(Box::new({value}))")),
        6 => (format!("Wrapper<{ty}>"), format!("Wrapper {{ inner: {value}, more: Vec::new() }}")),
        _ => (ty, value),
    }
}

/// `derive` goes on each type, and `print` is the body of `fn show(value: &T)` under `bound`.
pub fn source(form: Form, types: usize, derive: &str, bound: &str, print: &str) -> String {
    let mut rng = Rng::with_seed(300);
    let mut source = format!("#![allow(unused)]\nfn show<T: {bound}>(value: &T) {{ {print} }}\n");
    if form == Form::Varied {
        source += "use std::{collections::*, net::Ipv4Addr, path::PathBuf, time::Duration};\n";
        _ = writeln!(source, "{derive} pub struct Wrapper<T> {{ pub inner: T, pub more: Vec<T> }}");
    }
    for number in 0..types {
        let fields: Vec<_> = (0..8).map(|_| field(&mut rng, number, form)).collect();
        let is_enum = if form == Form::Varied { number % 2 == 1 } else { number % 5 == 4 };
        let (declaration, value) = if is_enum {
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
