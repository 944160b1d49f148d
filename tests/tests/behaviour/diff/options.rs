//! The options of `diff` control which values count as equal and how differences are shown.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};

use reflect_core::{Reflect, value_of};
use reflect_fmt::{DifferenceKind, diff};
use reflect_tests::many;
use reflect_tests::random::Rng;

#[derive(Reflect, Debug, Clone)]
struct Host {
    pub name: &'static str,
    pub zone: &'static str,
    pub port: u16,
}

fn host(name: &'static str, zone: &'static str, port: u16) -> Host {
    Host { name, zone, port }
}

#[test]
fn a_leaf_without_partial_eq_cannot_be_compared() {
    let [a, b, c] = ["full", "full", "late"].map(|why| (io::Error::other(why),));
    let advice = "0: cannot be compared: `Error`: it is a leaf without `PartialEq`; \
                compare it with `diff(..).with::<T>(..)`, or with `by_debug::<T>()` if its text is enough";
    assert_eq!(diff(&a, &b).to_string(), advice);
    let text = diff(&a, &c).to_string();
    assert!(
        text.starts_with(advice) && text.contains("\"full\" } -> Custom") && text.contains("late")
    );
    diff(&a, &b).by_debug::<io::Error>().assert_empty();
    assert!(matches!(
        diff(&a, &c).by_debug::<io::Error>().iter().next().unwrap().change,
        DifferenceKind::Changed(..)
    ));
}

#[test]
fn a_redacted_leaf_has_no_text_to_compare() {
    #[derive(Reflect)]
    struct Vault(#[reflect(redact)] pub io::Error);
    let [a, b] = ["one", "two"].map(|why| Vault(io::Error::other(why)));
    let text = diff(&a, &b).by_debug::<io::Error>().to_string();
    assert!(text.starts_with("0: cannot be compared") && !text.contains("one"), "{text}");
}

#[test]
fn a_function_may_be_stricter_than_equality_and_may_borrow() {
    let (a, b, calls) = ((Rc::new(1), 0.0f64), (Rc::new(1), -0.0f64), Cell::new(0));
    let by_bits = diff(&a, &b).with::<f64>(|a, b| {
        calls.set(calls.get() + 1);
        a.to_bits() == b.to_bits()
    });
    assert_eq!((by_bits.to_string(), calls.get()), ("1: 0.0 -> -0.0".into(), 1));
    assert_eq!(diff(&a, &b).with::<Rc<i32>>(Rc::ptr_eq).to_string(), "0: 1 -> 1");
}

#[test]
fn a_function_sees_a_private_field_only_if_that_is_plain_data() {
    #[derive(Reflect)]
    struct Private(Vec<String>, Cell<u8>);
    let [a, b] = ["a", "A"].map(|text| Private(vec![text.into()], 1.into()));
    diff(&a, &b).with::<Vec<String>>(|a, b| a.len() == b.len()).assert_empty();
    let writes = diff(&a, &b).ignore("0").with::<Cell<u8>>(|a, _| a.replace(9) > 0).to_string();
    assert!(writes.starts_with("1: cannot be compared: field `1` of"), "{writes}");
    assert_eq!(a.1.get(), 1);
}

#[test]
fn floats_have_a_tolerance_and_nan_may_equal_itself() {
    let (a, b) = (vec![0.1 + 0.2, f64::NAN, f64::INFINITY], vec![0.3, f64::NAN, f64::INFINITY]);
    assert_eq!(diff(&a, &b).tolerance(1e-9).to_string(), "[1]: NaN -> NaN");
    assert_eq!(diff(&a, &b).equate_nan().to_string(), "[0]: 0.30000000000000004 -> 0.3");
    let noisy = vec![0.5, 1.001, 2.001, 2.999];
    assert_eq!(diff(&vec![1.0, 2.0, 3.0], &noisy).tolerance(0.01).to_string(), "[0]: added 0.5");
    assert_eq!(
        diff(&1.0, &1.0).tolerance(-1.0).to_string(),
        "`tolerance`: `f64`: it must be zero or more"
    );
}

#[test]
fn an_unordered_list_is_a_multiset() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let mut list =
            || (0..rng.usize(..5)).map(|_| vec![rng.u8(..2), rng.u8(..2)]).collect::<Vec<_>>();
        let (a, b) = (list(), list());
        let sorted = |list: &Vec<Vec<u8>>| {
            let mut list = list.clone();
            list.iter_mut().for_each(|inner| inner.sort());
            list.sort();
            list
        };
        assert_eq!(
            diff(&a, &b).unordered("").unordered("[*]").is_empty(),
            sorted(&a) == sorted(&b)
        );
    }
    assert_eq!(
        diff(&[1, 2, 2], &[2, 1, 1]).unordered("").to_string(),
        "[2]: removed 2\n[2]: added 1"
    );
}

#[test]
fn an_unordered_list_under_a_tolerance_is_equal_if_any_pairing_is() {
    fn can_pair(a: &[[f64; 2]], b: &[[f64; 2]]) -> bool {
        let Some((first, rest)) = a.split_first() else { return true };
        let is_near = |at: &usize| (0..2).all(|axis| (first[axis] - b[*at][axis]).abs() <= 1.0);
        (0..b.len()).filter(is_near).any(|at| can_pair(rest, &[&b[..at], &b[at + 1..]].concat()))
    }
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let [a, b] = [(); 2]
            .map(|()| (0..5).map(|_| [(); 2].map(|()| f64::from(rng.u8(..4)))).collect::<Vec<_>>());
        assert_eq!(
            diff(&a, &b).unordered("").tolerance(1.0).is_empty(),
            can_pair(&a, &b),
            "{a:?} {b:?}"
        );
    }
}

#[test]
fn equal_leaves_are_paired_whatever_their_text() {
    #[derive(Debug)]
    struct Caseless(&'static str);
    impl PartialEq for Caseless {
        fn eq(&self, other: &Caseless) -> bool {
            self.0.eq_ignore_ascii_case(other.0)
        }
    }
    #[derive(Reflect)]
    struct Words(Vec<Caseless>);
    let words = |words: [&'static str; 3]| Words(words.map(Caseless).into());
    diff(&words(["a", "A", "b"]), &words(["A", "a", "B"])).assert_empty();
    diff(&words(["a", "b", "c"]), &words(["C", "A", "B"])).unordered("0").assert_empty();
}

#[test]
fn a_key_pairs_elements_that_have_nothing_else_in_common() {
    let old = vec![host("web", "eu", 80), host("db", "us", 5432), host("gone", "eu", 1)];
    let new = vec![host("db", "eu", 80), host("web", "us", 5432), host("new", "eu", 1)];
    let paths: Vec<_> = diff(&old, &new).key("", "name").iter().map(|it| it.path).collect();
    assert_eq!(paths, ["[0].zone", "[0].port", "[1].zone", "[1].port", "[2]", "[2]"]);
}

#[test]
fn options_hold_inside_locks_cycles_and_maps() {
    #[derive(Reflect)]
    struct Node {
        id: u8,
        parent: Weak<Node>,
        children: RefCell<Vec<Rc<Node>>>,
    }
    let family = |ids: [u8; 3]| {
        Rc::new_cyclic(|me| {
            let child = |id| Rc::new(Node { id, parent: me.clone(), children: vec![].into() });
            Node { id: 0, parent: Weak::new(), children: RefCell::new(ids.map(child).into()) }
        })
    };
    diff(&family([1, 2, 3]), &family([3, 1, 2])).unordered("children").assert_empty();
    assert!(!diff(&family([1, 2, 3]), &family([3, 1, 1])).unordered("children").is_empty());

    let state =
        |list: [u8; 2], stamp| HashMap::from([(7, Arc::new(Mutex::new((list.to_vec(), stamp))))]);
    let (a, b) = (state([1, 2], 1), state([2, 1], 2));
    diff(&a, &b).unordered("[7].0").ignore("[*].1").assert_empty();
    assert_eq!(diff(&a, &b).unordered("[7].0").to_string(), "[7].1: 1 -> 2");
}

#[test]
fn a_path_that_can_never_apply_is_reported() {
    let hosts = vec![Ok::<_, u8>(host("web", "eu", 80))];
    let text = |path| diff(&hosts, &hosts).ignore(path).to_string();
    assert_eq!(text("[*].0.port"), "");
    assert!(text("[*].0.prot").ends_with("no field `prot`; did you mean `port`?"));
    assert_eq!(text("[*"), "`ignore` of \"[*\": `path` at byte 2: expected `]`");
    assert!(text("port").contains("put `[*]` first"));
    assert!(diff(&hosts, &hosts).unordered("[0].0").to_string().contains("wanted a list"));
    assert!(diff(&hosts, &hosts).key("", "0.nam").to_string().contains("did you mean `name`?"));
    assert!(!diff(&value_of(&hosts), &value_of(&hosts)).ignore("[0].1").is_empty());
}

#[test]
fn ignored_parts_play_no_role() {
    #[derive(Reflect)]
    struct Meta {
        at: u32,
    }
    #[derive(Reflect)]
    struct Row {
        #[reflect(embed)]
        meta: Meta,
        text: char,
    }
    let rows = |first, text: &str| {
        (first..)
            .zip(text.chars())
            .map(|(at, text)| Row { meta: Meta { at }, text })
            .collect::<Vec<_>>()
    };
    diff(&rows(1, "aaa"), &rows(2, "aaa")).ignore("[*].at").assert_empty();
    let found: Vec<_> = diff(&rows(1, "abc"), &rows(1, "xabc")).ignore("[*].at").iter().collect();
    assert!(
        matches!(&found[..], [only] if only.path == "[0]" && matches!(only.change, DifferenceKind::Added(_)))
    );
}

#[test]
fn an_edited_element_meets_the_one_most_like_it() {
    let old = vec![host("web", "eu", 80), host("db", "us", 5432)];
    let new = vec![host("db", "us", 5433), host("mail", "ap", 25)];
    let paths: Vec<_> = diff(&old, &new).iter().map(|it| it.path).collect();
    assert_eq!(paths, ["[0]", "[1].port", "[1]"]);
    assert_eq!(
        diff(&vec!["alpha", "beta"], &vec!["betas"]).to_string(),
        "[0]: removed \"alpha\"\n[1]: \"beta\" -> \"betas\""
    );

    // Every element is edited, and one is gone.
    let rows =
        |stamp, gone| (0..1000).filter(|&id| id != gone).map(|id| (id, stamp)).collect::<Vec<_>>();
    assert_eq!(diff(&rows(1, -1), &rows(2, 10)).iter().count(), 1000);
}

#[test]
fn a_long_value_shows_the_place_that_differs() {
    let [a, b] = ["old", "new"].map(|end| PathBuf::from("dir/".repeat(300) + end));
    let text = diff(&a, &b).to_string();
    assert!(
        text.starts_with("(1141 bytes) …dir/")
            && text.contains("dir/old\" -> ")
            && text.ends_with("dir/new\""),
        "{text}"
    );

    let mut bytes = vec![0u8; 5000];
    let before = bytes.clone();
    bytes[4000] = 0xff;
    let row =
        |byte| format!("(3992 bytes) …[{}{byte}{}]… (984 more)", "00 ".repeat(8), " 00".repeat(15));
    assert_eq!(diff(&before, &bytes).to_string(), format!("{} -> {}", row("00"), row("ff")));
}

#[test]
fn an_alignment_is_as_short_as_any() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..500 {
        let a: Vec<u16> = (0..rng.usize(..40)).map(|_| rng.u16(..3)).collect();
        let b: Vec<_> = a.iter().copied().filter(|_| rng.u8(..5) > 0).collect();
        assert_eq!(diff(&a, &b).iter().count(), a.len() - b.len(), "{a:?} {b:?}");
    }
    let long: Vec<u16> = (0..many() / 100).map(|_| rng.u16(..50)).collect();
    let short: Vec<_> = long.iter().copied().filter(|_| rng.u8(..20) > 0).collect();
    assert!(diff(&long, &short).iter().count() <= (long.len() - short.len()) * 11 / 10);
}

#[test]
fn long_lists_are_compared_whatever_their_order() {
    let sorted: Vec<_> = (0..(many() as u32 / 50).max(2000)).collect();
    let mut shuffled = sorted.clone();
    Rng::with_seed(5).shuffle(&mut shuffled);
    diff(&sorted, &shuffled).unordered("").assert_empty();
    assert!(diff(&sorted, &shuffled).to_string().ends_with(" more"));
}

#[test]
fn our_own_markers_are_no_text_to_compare() {
    let (a, b) = ((Mutex::new(1),), (Mutex::new(2),));
    let _held = (a.0.lock(), b.0.lock());
    assert!(!diff(&a, &b).by_debug::<(Mutex<i32>,)>().is_empty());
    let set = std::collections::BTreeSet::from([(1, 2)]);
    assert!(diff(&set, &set).ignore("[*].0").to_string().contains("matched by their own `Eq`"));
}

#[test]
fn differences_refuse_a_rule_that_cannot_apply() {
    use reflect_core::{Differences, Rules};

    let (left, right) = ((1, 2), (3, 4));
    let (left, right) = (reflect_core::value_of(&left), reflect_core::value_of(&right));
    let count = |path| Differences::run(left, right, &Rules::new().ignore(path), |all| all.count());
    assert_eq!(count("0").unwrap(), 1);
    assert!(count("2").unwrap_err().to_string().starts_with("`ignore`"));
}

#[test]
fn an_option_takes_any_path_that_reaches_the_value() {
    #[derive(Reflect)]
    struct Host {
        #[reflect(tag(json = "host-name"))]
        name: &'static str,
    }
    #[derive(Reflect)]
    struct Wrapper(Vec<u8>);
    #[derive(Reflect)]
    struct Endless(Option<Box<Endless>>);
    #[derive(Reflect)]
    enum Store {
        Disk { size: u8, files: Wrapper },
        Memory { size: u8 },
        Remote(Host),
    }
    let disk = |size, file| Store::Disk { size, files: Wrapper(vec![file]) };
    let remote = |name| Store::Remote(Host { name });
    let is_hidden = |left: &Store, right: &Store, path| diff(left, right).ignore(path).is_empty();

    for path in ["size", "Disk.size", "Disk"] {
        assert!(is_hidden(&disk(1, 0), &disk(2, 0), path), "{path}");
    }
    for path in ["files[*]", "files.0[0]", "Disk.files[0]"] {
        assert!(is_hidden(&disk(1, 0), &disk(1, 1), path), "{path}");
    }
    for path in ["Remote", "Remote.name", "0.name", "host-name"] {
        assert!(is_hidden(&remote("a"), &remote("b"), path), "{path}");
    }
    assert!(!is_hidden(&disk(1, 0), &disk(2, 0), "Memory.size"));
    assert!(!is_hidden(&disk(1, 0), &disk(2, 0), "Disk.files"));
    assert!(!is_hidden(&disk(1, 0), &Store::Memory { size: 1 }, "Disk"));
    for typo in ["Dsk", "Remote.nam", "files.size"] {
        assert!(!is_hidden(&disk(1, 0), &disk(1, 0), typo), "{typo}");
    }
    assert!(!diff(&Endless(None), &Endless(None)).ignore("missing").is_empty());
}

#[test]
fn a_name_that_is_both_a_field_and_a_variant_ignores_only_the_field() {
    #[derive(Reflect, ::serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Source {
        File { path: u8 },
        Path { depth: u8 },
    }
    let (file, path) = (|path| Source::File { path }, |depth| Source::Path { depth });

    assert!(diff(&file(1), &file(2)).ignore("path").is_empty());
    assert!(!diff(&path(1), &path(2)).ignore("path").is_empty());
    assert!(diff(&path(1), &path(2)).ignore("Path").is_empty());
    assert!(!diff(&path(1), &path(2)).ignore("Path.Path").is_empty());
}
