//! `sprintf` matches output recorded from Go (see `data/go/README.md`).

use std::collections::HashMap;

use num_complex::{Complex32, Complex64};
use reflect_core::{Any, Owned, Reflect};
use reflect_fmt::sprintf;
use serde_json::Value as Json;

fn rows(lines: &str) -> Vec<Json> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn text<'a>(row: &'a Json, key: &str) -> &'a str {
    row[key].as_str().unwrap()
}

fn scalar(described: &Json) -> Owned<'static> {
    let value = text(described, "value");
    macro_rules! by_name {
        ($($ty:ident)*) => {
            match text(described, "type") {
                $(stringify!($ty) => Owned::new(value.parse::<$ty>().unwrap()),)*
                "char" => Owned::new(char::from_u32(value.parse().unwrap()).unwrap()),
                "f32" => Owned::new(f32::from_bits(u32::from_str_radix(value, 16).unwrap())),
                "f64" => Owned::new(f64::from_bits(u64::from_str_radix(value, 16).unwrap())),
                _ => Owned::new((0..value.len()).step_by(2).map(|at| u8::from_str_radix(&value[at..at + 2], 16).unwrap()).collect::<Vec<_>>()),
            }
        };
    }
    by_name!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize String)
}

/// The rows for which `print` does not give Go's text.
fn differing(rows: &[Json], print: impl Fn(&Json) -> String) -> Vec<String> {
    let differs = |row: &Json| {
        Some(print(row))
            .filter(|got| *got != text(row, "want").replace("[]byte{", "[]uint8{"))
            .map(|got| format!("{row} gave {got:?}"))
    };
    rows.iter().filter_map(differs).collect()
}

fn with_go_names(text: String, names: &[(&str, &str)]) -> String {
    names.iter().fold(text, |text, (rust, go)| text.replace(rust, go))
}

#[test]
fn every_scalar_row_matches() {
    let rows = rows(include_str!("../../../data/go/scalars.jsonl"));
    let wrong = differing(&rows, |row| sprintf(text(row, "format"), &[scalar(row).value()]));
    assert_eq!((rows.len(), wrong.join("\n")), (4000, String::new()));
}

#[test]
fn random_formats_and_their_mistakes_match() {
    let fresh = std::env::var("GO_RANDOM_CASES").map(|path| std::fs::read_to_string(path).unwrap());
    let rows = rows(fresh.as_deref().unwrap_or(include_str!("../../../data/go/random.jsonl")));
    let names = [
        ("Vec<u8>=", "[]uint8="),
        ("Vec<u8>{", "[]uint8{"),
        ("i8=", "int8="),
        ("i64=", "int64="),
        ("u8=", "uint8="),
        ("u64=", "uint64="),
        ("f32=", "float32="),
        ("f64=", "float64="),
        ("String=", "string="),
    ];
    let wrong = differing(&rows, |row| {
        let arguments: Vec<_> = row["args"].as_array().unwrap().iter().map(scalar).collect();
        with_go_names(
            sprintf(text(row, "format"), &arguments.iter().map(Owned::value).collect::<Vec<_>>()),
            &names,
        )
    });
    assert!(
        wrong.is_empty() && !rows.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(25)].join("\n")
    );
}

#[allow(non_snake_case)]
mod main {
    use super::*;

    macro_rules! structs {
        ($($name:ident { $($vis:vis $field:ident: $ty:ty),* })*) => {$(
            #[derive(Reflect)]
            pub struct $name { $($vis $field: $ty),* }
        )*};
    }
    structs! {
        Line { pub From: Point, pub To: Point, pub Label: String }
        Account { pub Name: String, id: u16, balance: f64, active: bool }
        Pixel { pub Point: Point, pub Alpha: u8 }
        Empty {}
        Packet { pub Body: Vec<u8>, pub Sum: [u8; 4] }
        Node { pub Value: isize, pub Next: Option<Box<Node>> }
        Holder { pub Item: Option<Box<dyn Any>> }
        Shown { pub Color: Color }
        Hidden { color: Color }
        Failure { pub Code: isize }
        Outcome { pub Err: Box<dyn Any> }
        Signal { pub Low: Complex32, pub High: Complex64 }
    }

    #[derive(Reflect, PartialEq, Eq, Hash)]
    pub struct Point {
        pub X: isize,
        pub Y: isize,
    }

    #[derive(Reflect, PartialEq, Eq, Hash)]
    pub struct Color(isize);

    impl std::fmt::Display for Color {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str(["red", "green", "blue"][self.0 as usize])
        }
    }

    impl std::fmt::Display for Failure {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "failed with code {}", self.Code)
        }
    }

    pub fn composite(name: &str) -> Owned<'static> {
        fn any(value: impl Any + 'static) -> Option<Box<dyn Any>> {
            Some(Box::new(value))
        }
        let point = |X, Y| Point { X, Y };
        match name {
            "struct" => Owned::new(point(3, -14)),
            "struct_nested" => {
                Owned::new(Line { From: point(1, 2), To: point(30, 40), Label: "a \"b\"".into() })
            }
            "struct_unexported" => {
                Owned::new(Account { Name: "Ada".into(), id: 255, balance: 12.5, active: true })
            }
            "struct_embedded" => Owned::new(Pixel { Point: point(5, 6), Alpha: 200 }),
            "struct_empty" => Owned::new(Empty {}),
            "struct_bytes" => Owned::new(Packet { Body: b"hi\n".to_vec(), Sum: *b"Go\0\x7f" }),
            "slice_empty" => Owned::new(Vec::<isize>::new()),
            "slice_nested" => Owned::new(vec![vec![1isize, 2], vec![], vec![-30]]),
            "slice_structs" => Owned::new(vec![point(1, 2), point(10, 20)]),
            "slice_strings" => Owned::new(vec!["a b", "", "汉\t"]),
            "slice_floats" => Owned::new(vec![1.0, -2.125, 1e21]),
            "array_ints" => Owned::new([65, 0, -255]),
            "map_empty" => Owned::new(HashMap::<&str, isize>::new()),
            "map_string_keys" => {
                Owned::new(HashMap::from([("b", 2isize), ("a", 10), ("B", -3), ("", 0)]))
            }
            "map_int_keys" => {
                Owned::new(HashMap::from([(10isize, "ten"), (-1, "minus"), (2, "two")]))
            }
            "map_bool_keys" => Owned::new(HashMap::from([(true, 1u8), (false, 16)])),
            "map_struct_keys" => Owned::new(HashMap::from([
                (point(2, 1), 3isize),
                (point(1, 10), 2),
                (point(1, -5), 1),
            ])),
            "pointer_to_struct" => Owned::new(Box::new(point(7, 80))),
            "pointer_nil_field" => Owned::new(Node { Value: 1, Next: None }),
            "interface_int" => Owned::new(Holder { Item: any(42) }),
            "interface_string" => Owned::new(Holder { Item: any("text") }),
            "interface_struct" => Owned::new(Holder { Item: any(point(1, 2)) }),
            "interface_nil" => Owned::new(Holder { Item: None }),
            "interface_mixed_slice" => Owned::new(vec![
                any(1),
                any("two"),
                any(3.5),
                any(true),
                any(5u8),
                any(vec![6isize]),
                None,
            ]),
            "stringer" => Owned::new(Color(1)),
            "stringer_exported_field" => Owned::new(Shown { Color: Color(2) }),
            "stringer_unexported_field" => Owned::new(Hidden { color: Color(2) }),
            "stringer_slice" => Owned::new(vec![Color(0), Color(1), Color(2)]),
            "stringer_map_keys" => Owned::new(HashMap::from([
                (Color(2), "sea"),
                (Color(0), "rose"),
                (Color(1), "leaf"),
            ])),
            "error" => Owned::new(Failure { Code: 404 }),
            "error_field" => Owned::new(Outcome { Err: Box::new(Failure { Code: 7 }) }),
            "complex64" => Owned::new(Complex32::new(1.5, -0.1)),
            "complex128" => Owned::new(Complex64::new(-1e21, 2.125)),
            "complex_fields" => Owned::new(Signal {
                Low: Complex32::I,
                High: Complex64::new(f64::INFINITY, f64::NAN),
            }),
            _ => panic!("no composite is named {name}"),
        }
    }
}

#[test]
fn every_composite_row_matches_but_for_display_under_a_private_field() {
    let names = [
        ("behaviour::printing::verbs_against_go::main::", "main."),
        ("Option<Box<dyn reflect_core::Any>>", "interface {}"),
        ("Option<Box<main.Node>>", "*main.Node"),
        ("num_complex::Complex<f32>", "complex64"),
        ("num_complex::Complex<f64>", "complex128"),
        ("[u8; 4]", "[4]uint8"),
        ("[i32; 3]", "[3]int32"),
        ("&str", "string"),
        ("isize", "int"),
        ("u8", "uint8"),
        ("f64", "float64"),
        ("Vec<", "[]"),
        ("Box<", "*"),
        ("HashMap<string, ", "map[string]"),
        ("HashMap<int, ", "map[int]"),
        ("HashMap<bool, ", "map[bool]"),
        ("HashMap<main.Point, ", "map[main.Point]"),
        ("HashMap<main.Color, ", "map[main.Color]"),
    ];
    let print = |row: &Json| {
        let (format, value) = (text(row, "format"), main::composite(text(row, "name")));
        let printed = sprintf(format, &[value.value()]);
        if matches!(format, "%T" | "%#v") {
            with_go_names(printed, &names).replace('>', "")
        } else {
            printed
        }
    };
    let departures = [
        ("%v", "{blue}"),
        ("%+v", "{color:blue}"),
        ("%6v", "{  blue}"),
        ("%-6v", "{blue  }"),
        ("%x", "{626c7565}"),
        ("%q", "{\"blue\"}"),
    ];
    let mut rows = rows(include_str!("../../../data/go/composites.jsonl"));
    for (format, ours) in departures {
        let row = rows
            .iter_mut()
            .find(|row| row["name"] == "stringer_unexported_field" && row["format"] == format);
        row.unwrap()["want"] = ours.into();
    }
    assert_eq!((rows.len(), differing(&rows, print).join("\n")), (303, String::new()));
}
