//! `pretty` honours each of its options, and `layout` draws a type's memory.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use insta::assert_snapshot;
use reflect_core::Reflect;
use reflect_fmt::{Debug, Pretty, TypeNames, layout, pretty};
use reflect_tests::{Link, many, on_small_stack};

#[derive(Reflect, Debug)]
enum Shape {
    Dot,
    Circle { centre: (f32, f32), radius: f32 },
}

#[derive(Reflect, Debug)]
struct Scene {
    title: String,
    shapes: Vec<Option<Shape>>,
    primes: Vec<u16>,
    names: HashMap<&'static str, char>,
    bytes: Vec<u8>,
    #[reflect(skip)]
    _cache: (),
}

fn scene() -> Scene {
    Scene {
        title: "日本語のタイトル".into(),
        shapes: vec![
            Some(Shape::Dot),
            None,
            Some(Shape::Circle { centre: (0.5, -1.0), radius: 2.0 }),
        ],
        primes: vec![2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37],
        names: [("b", 'é'), ("a", '\n')].into(),
        bytes: b"twenty bytes\0\x01\xff of it".to_vec(),
        _cache: (),
    }
}

#[test]
fn each_option_at_several_widths() {
    type Option = fn(Pretty<'_>) -> Pretty<'_>;
    let options: [(&str, Option); 10] = [
        ("defaults", |p| p),
        ("indent", |p| p.indent(1)),
        ("depth", |p| p.depth(1)),
        ("items", |p| p.items(1)),
        ("string_length", |p| p.string_length(3)),
        ("bytes", |p| p.bytes(6)),
        ("values", |p| p.values(7)),
        ("names_omitted", |p| p.type_names(TypeNames::Omitted)),
        ("names_full", |p| p.type_names(TypeNames::Full)),
        ("color", |p| p.color(true)),
    ];
    let scene = scene();
    for (name, option) in options {
        let widths = [28, 56, 100].map(|width| {
            format!("{}\n{}\n", "-".repeat(width), option(pretty(&scene).width(width)))
        });
        assert_snapshot!(name, widths.concat().replace('\x1b', "␛"));
    }
}

#[test]
fn colour_takes_no_width_and_is_off_in_a_string() {
    let scene = scene();
    for width in 0..100 {
        let colored = pretty(&scene).width(width).color(true).to_string();
        assert_eq!(
            anstream::adapter::strip_str(&colored).to_string(),
            pretty(&scene).width(width).to_string()
        );
    }
}

#[test]
fn width_counts_display_columns() {
    let lines = |text: &str, width| pretty(&[text, text]).width(width).to_string().lines().count();
    assert_eq!(
        [lines("日本", 16), lines("日本", 15), lines("éé", 12), lines("éé", 11)],
        [1, 4, 1, 4]
    );
    for limit in 0..12 {
        assert!(
            pretty("é日本e\u{301}🦀")
                .string_length(limit)
                .width(limit)
                .to_string()
                .starts_with('"')
        );
    }
}

#[test]
fn control_characters_are_escaped_in_every_mode() {
    struct Raw(&'static str);
    impl Debug for Raw {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str(self.0)
        }
    }
    #[derive(Reflect)]
    struct Data(&'static str, char, Raw, Vec<u8>, BTreeMap<&'static str, u8>);
    let data = |text| Data(text, '\x1b', Raw(text), text.into(), [(text, 0)].into());
    let hostile = data("a\"b\r\n\x1b[2J\u{9b}\u{202e}");
    let texts = [0, 200]
        .map(|width| pretty(&hostile).width(width).color(true).string_length(11).to_string());
    for text in
        texts.into_iter().chain([reflect_fmt::diff(&hostile, &data("")).color(true).to_string()])
    {
        assert!(
            !text.contains("\x1b[2J") && !text.contains(['\r', '\u{9b}', '\u{202e}']),
            "{text:?}"
        );
    }
}

#[test]
fn hash_containers_are_sorted_by_value() {
    assert_eq!(
        pretty(&HashMap::from([(10, 'a'), (9, 'b'), (-1, 'c')])).to_string(),
        "{ -1: 'c', 9: 'b', 10: 'a' }"
    );
    let keys = [
        (None, "b"),
        (Some(-1), ""),
        (Some(2), "a"),
        (Some(2), "a\0"),
        (Some(2), "ab"),
        (Some(10), ""),
    ];
    assert_eq!(
        pretty(&HashSet::from(keys)).to_string(),
        pretty(&std::collections::BTreeSet::from(keys)).to_string()
    );
    assert_eq!(
        pretty(&(0..1000).collect::<HashSet<_>>()).items(2).to_string(),
        "{ 0, 1, … 998 more items }"
    );
}

#[test]
fn a_cycle_says_where_it_leads() {
    #[derive(Reflect)]
    struct Node {
        out: RefCell<HashMap<&'static str, Rc<Node>>>,
    }
    let [a, b] = [(); 2].map(|()| Rc::new(Node { out: HashMap::new().into() }));
    a.out.borrow_mut().insert("b", b.clone());
    b.out.borrow_mut().extend([("back", a.clone()), ("self", b.clone())]);
    assert_snapshot!(pretty(&*a), @r#"
    Node {
        out: RefCell({
            "b": Node {
                out: RefCell({
                    "back": <cycle to the root>,
                    "self": <cycle to out["b"]>,
                }),
            },
        }),
    }
    "#);
    b.out.take();

    #[derive(Reflect)]
    struct Loop<'a>(std::cell::Cell<Option<&'a Loop<'a>>>);
    let only = Loop(None.into());
    only.0.set(Some(&only));
    assert_eq!(pretty(&[&only]).to_string(), "[Loop(Cell(Some(<cycle to [0]>)))]");
    let shared: Rc<str> = "same".into();
    assert_eq!(pretty(&(shared.clone(), shared)).to_string(), r#"("same", "same")"#);
}

#[test]
fn the_defaults_bound_the_output() {
    let frame = pretty(&vec![0u8; 1 << 20]).to_string();
    assert!(frame.lines().count() < 100 && frame.contains("… 1048320 more bytes"));
    assert!(pretty(&"é".repeat(5000)).to_string().ends_with("\"… 8000 more bytes"));
    on_small_stack(|| {
        let chain = Link::chain(many());
        let cut = pretty(&chain).to_string();
        assert!(cut.len() < 2000 && cut.contains("… 1 field"), "{cut}");
        assert_eq!(
            pretty(&chain).unlimited().indent(0).to_string().matches("Link").count(),
            many() + 1
        );
    });

    #[derive(Reflect)]
    struct Doubling(Option<(Rc<Doubling>, Rc<Doubling>)>);
    let graph = (0..60)
        .fold(Rc::new(Doubling(None)), |node, _| Rc::new(Doubling(Some((node.clone(), node)))));
    assert!(
        pretty(&graph).to_string().len() < 1 << 20
            && pretty(&graph).depth(200).to_string().len() < 16 << 20
    );
}

#[test]
fn a_foreign_debug_is_laid_out_when_it_is_too_wide() {
    #[derive(std::fmt::Debug)]
    #[allow(dead_code)]
    struct Foreign {
        first: &'static str,
        second: u8,
    }
    #[derive(Reflect)]
    struct Holder {
        foreign: Option<Foreign>,
    }
    assert_snapshot!(pretty(&Holder { foreign: Some(Foreign { first: "rather long", second: 2 }) }).width(30), @r#"
    Holder {
        foreign: Some(Foreign {
            first: "rather long",
            second: 2,
        }),
    }
    "#);
}

#[test]
fn layouts() {
    #[derive(Reflect)]
    #[repr(C)]
    struct Packet {
        pub tag: u8,
        body: [u32; 9],
        pub nothing: (),
        pub flag: bool,
    }
    #[derive(Reflect)]
    #[repr(C)]
    struct Large(#[reflect(skip)] u16, [u8; 600]);
    #[derive(Reflect)]
    #[repr(u32)]
    enum Either {
        Neither,
        Both(u8, f32),
    }
    assert_snapshot!(
        [layout::<Packet>(), layout::<Large>(), layout::<Either>(), layout::<str>()]
            .map(|l| l.to_string())
            .join("\n\n")
    );
}

#[test]
fn a_long_document_keeps_its_form_across_batches() {
    let names: Vec<_> = (0..5000).map(|n| format!("row {n}")).collect();
    let rows: Vec<_> = names.iter().map(|name| (name, Some(name.len()))).collect();
    let lines: String = rows.iter().map(|row| format!("    {row:?},\n")).collect();
    assert_eq!(pretty(&rows).unlimited().to_string(), format!("[\n{lines}]"));
}
