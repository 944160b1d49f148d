//! `sprintf!` and the other Go-style macros work, including on Rust types that Go lacks.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::rc::Rc;
use std::sync::Mutex;

use reflect_core::{Reflect, type_of, value_of};
use reflect_fmt::{fprintf, sprint, sprintf, sprintln};
use reflect_tests::{Link, many, on_small_stack};

#[derive(Reflect)]
enum Shape {
    Dot,
    Pair(u8, &'static str),
    Circle { radius: f32 },
}

#[derive(Reflect)]
enum Day {
    Sunday = 10,
    Monday,
}

#[test]
fn enums_tuples_sets_and_cells_have_forms_in_gos_spirit() {
    let shapes = [Shape::Dot, Shape::Pair(1, "a"), Shape::Circle { radius: 0.5 }];
    assert_eq!(
        sprintf!("%v|%+[1]v", shapes),
        "[Dot Pair{1 a} Circle{0.5}]|[Dot Pair{1 a} Circle{radius:0.5}]"
    );
    assert_eq!(
        sprintf!("%#v", shapes).replace("behaviour::printing::verbs::", ""),
        r#"[Shape; 3]{Shape::Dot, Shape::Pair{0x1, "a"}, Shape::Circle{radius:0.5}}"#
    );
    assert_eq!(
        sprintf!("%d %[1]x %[1]q %-7[1]s|%v", Day::Monday, Day::Sunday),
        "11 b \"Monday\" Monday |Sunday"
    );
    assert_eq!(sprintf!("%+v %#[1]v", (1, "a")), r#"{1 a} (i32, &str){1, "a"}"#);
    assert_eq!(
        sprintf!("%v %x", HashSet::from([10, 9, -1]), Mutex::new(RefCell::new(255))),
        "set[-1 9 10] ff"
    );
    assert_eq!(
        sprintf!("%d|%6s|%#v|%v", None::<u8>, None::<&str>, None::<u8>, OnceCell::<u8>::new()),
        "<nil>| <nil>|(Option<u8>)(nil)|<nil>"
    );
    assert_eq!(
        sprintf!("%d %x %v", i128::MIN, u128::MAX, Some(3)),
        format!("{} {:x} 3", i128::MIN, u128::MAX)
    );
}

#[test]
fn pointers_show_their_targets() {
    let pair = (Box::new((1, 2)), Rc::new("a"), &&3);
    assert_eq!(
        sprintf!("%v %v %v %v %d", pair, &pair, &[1, 2][..], &vec![1], &5),
        "{{1 2} a 3} &{{1 2} a 3} [1 2] &[1] 5"
    );
    assert_eq!(
        sprintf!("%p %#[1]p %v", pair.0, &raw const pair),
        format!("{0:p} {1:x} {2:p}", pair.0, (&raw const *pair.0).addr(), &pair)
    );
    assert_eq!(
        sprintf!("%v %v", Rc::downgrade(&pair.1), std::rc::Weak::<u8>::new()),
        "<weak> <nil>"
    );
}

#[test]
fn arguments_are_borrowed_once_and_may_be_handles() {
    let (owned, mut evaluated) = (String::from("text"), 0);
    let brief: &str = &owned;
    assert_eq!(
        sprintf!("%s %s %d", owned, brief, {
            evaluated += 1;
            evaluated
        }),
        "text text 1"
    );
    assert_eq!(
        sprintf!("%q %[1]T %v %[3]T %.4[3]T", value_of(&owned), type_of::<Vec<u8>>(), brief),
        "\"text\" String Vec<u8> &str &str"
    );
    assert_eq!(sprintf!(concat!("%[2]*.[3]*[1]f", "|100%%"), 1.25, 7u8, 1usize), "    1.2|100%");
    assert_eq!((sprintf!("plain"), evaluated), ("plain".into(), 1));
    assert_eq!(sprintf!("%s", "%d {}"), "%d {}");
    fn generic<T: Reflect>(value: T) -> String {
        sprintf!("%5v", value)
    }
    assert_eq!(generic(true), " true");
}

#[test]
fn sprint_spaces_as_go_does() {
    assert_eq!(sprint!(1, 2, "a", "b", 3, vec![4], String::from("c")), "1 2ab3 [4]c");
    assert_eq!((sprintln!("a", 1, "b"), sprintln!()), ("a 1 b\n".into(), "\n".into()));
}

#[test]
fn fprintf_returns_its_writers_error() {
    use std::fmt::Write as _;
    use std::io::Write as _;
    let (mut text, mut bytes) = (String::new(), [0u8; 2]);
    assert_eq!((fprintf!(text, "%d", 1), &*text), (Ok(()), "1"));
    assert_eq!(
        fprintf!(&mut bytes[..], "%d", 123).unwrap_err().kind(),
        std::io::ErrorKind::WriteZero
    );
}

#[test]
fn huge_counts_are_refused() {
    let run = |format: &str| sprintf(format, &[value_of(&1)]);
    assert_eq!(
        [run("%1000001d"), run("%.99999999999999999999999d")],
        ["%!(BADWIDTH)1", "%!(BADPREC)1"]
    );
    assert_eq!(sprintf("%*d", &[value_of(&i64::MIN), value_of(&1)]), "%!(BADWIDTH)1");
    assert_eq!((run("%1000000d").len(), sprintf!("%.70000f", 0.5).len()), (1_000_000, 70_002));
    assert_eq!(run("%p"), "%!p(i32=1)");
}

#[test]
fn bytes_that_are_not_utf8_are_replaced() {
    assert_eq!(sprintf!("%4s|%[1]q", b"a\xe6\xb1".to_vec()), " a\u{fffd}\u{fffd}|\"a\\xe6\\xb1\"");
}

#[test]
fn display_is_found_for_foreign_and_generic_fields() {
    #[derive(Reflect)]
    struct Wrapper<T>(T, ());
    impl<T: fmt::Display> fmt::Display for Wrapper<T> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "<{}>", self.0)
        }
    }
    #[derive(Reflect)]
    struct Fields(Box<dyn std::error::Error>, Vec<uuid::Uuid>, Wrapper<u8>, std::net::Ipv4Addr);
    let fields = Fields(
        "boom".into(),
        vec![uuid::Uuid::nil()],
        Wrapper(1, ()),
        std::net::Ipv4Addr::LOCALHOST,
    );
    assert_eq!(
        sprintf!("%v", fields),
        "{boom [00000000-0000-0000-0000-000000000000] <1> 127.0.0.1}"
    );
}

#[test]
fn a_display_that_calls_itself_is_cut() {
    #[derive(Reflect)]
    struct Echo;
    impl fmt::Display for Echo {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(&sprintf!("%v%v", self, self))
        }
    }
    reflect_tests::on_stack(2 << 20, || assert!(sprintf!("%v", Echo).contains("<cut")));
}

#[test]
fn cycles_and_depth_are_survived() {
    #[derive(Reflect)]
    struct Node(RefCell<HashMap<u8, Rc<Node>>>, u8);
    let node = Rc::new(Node(HashMap::new().into(), 7));
    node.0.borrow_mut().insert(0, node.clone());
    assert_eq!(sprintf!("%v", node), "&{map[0:<cycle>] 7}");
    node.0.take();
    on_small_stack(|| assert_eq!(sprintf!("%v", Link::chain(many())), "<nil>"));
}

#[test]
fn paths_and_c_strings_print_as_strings_do() {
    use std::ffi::{CString, OsStr, OsString};
    use std::path::{Path, PathBuf};

    let text = "C:\\new \"é\"\n";
    let (path, os, c) = (PathBuf::from(text), OsString::from(text), CString::new(text).unwrap());
    let sized = [value_of(&path), value_of(&os), value_of(&c)];
    let slices = [value_of(Path::new(text)), value_of(OsStr::new(text)), value_of(c.as_c_str())];
    let format = "%v %+[1]v %#[1]v %[1]s %[1]q %+[1]q % [1]x %-20.3[1]s|";
    for value in sized.into_iter().chain(slices) {
        assert_eq!(sprintf(format, &[value]), sprintf(format, &[value_of(text)]), "{value:?}");
    }
    assert_eq!(sprintf("%d", &[value_of(&PathBuf::from("a"))]), "%!d(PathBuf=a)");
    assert_eq!(sprintf!("%s %[1]q %[1]x", c"a\xff"), sprintf!("%s %[1]q %[1]x", b"a\xff".to_vec()));

    #[derive(Reflect)]
    struct Paths(Box<Path>, #[reflect(redact)] PathBuf, #[reflect(format = "***")] PathBuf);
    let paths = Paths(Path::new("a").into(), "b".into(), "c".into());
    assert_eq!(sprintf!("%q", paths), r#"{"a" <redacted> "***"}"#);
    assert_eq!(reflect_fmt::json(&paths).to_string(), r#"["a","<redacted>","***"]"#);
}

#[test]
fn a_foreign_string_is_quoted_once() {
    struct Text(&'static str);
    impl fmt::Debug for Text {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.fmt(f)
        }
    }
    impl fmt::Display for Text {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.fmt(f)
        }
    }
    #[derive(Reflect)]
    struct Holder(Text, u8);
    let (holder, plain) = (Holder(Text("a\\\"b"), 1), ("a\\\"b", 1u8));
    assert_eq!(sprintf!("%v %[1]q", holder), sprintf!("%v %[1]q", plain));
    assert_eq!(reflect_fmt::json(&holder).to_string(), serde_json::to_string(&plain).unwrap());
}

#[test]
fn a_nested_error_prints_its_message_unless_its_debug_masks() {
    use std::error::Error;

    #[derive(Reflect)]
    struct Errors<'a>(
        Option<Box<dyn Error>>,
        Vec<std::sync::Arc<dyn Error + Send + Sync>>,
        &'a (dyn Error + 'a),
    );
    let cause = "x".parse::<u8>().unwrap_err();
    let errors =
        Errors(Some(cause.clone().into()), vec![std::sync::Arc::new(cause.clone())], &cause);
    assert_eq!(sprintf!("%v", errors), format!("{{{cause} [{cause}] {cause}}}"));
    assert_eq!(
        reflect_fmt::json(&errors).to_string(),
        format!(r#"["{cause}",["{cause}"],"{cause}"]"#)
    );
    assert!(sprintf!("%#v", errors).contains(&format!("{cause:?}")));

    #[derive(Reflect, reflect_fmt::Debug)]
    struct Denied(#[reflect(redact)] &'static str);
    impl fmt::Display for Denied {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "wrong password {}", self.0)
        }
    }
    impl Error for Denied {}
    let errors = Errors(None, vec![], &Denied("hunter2"));
    assert_eq!(sprintf!("%v", errors), "{<nil> [] Denied(<redacted>)}");
}
