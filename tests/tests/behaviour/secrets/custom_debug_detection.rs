//! Printers detect a custom `Debug` that hides data (a mask) in few calls, even while other threads
//! change the value.

use std::cell::Cell;
use std::fmt::{self, Debug, Formatter};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, RwLock};
use std::thread;

use reflect_core::Reflect;
use reflect_fmt::{diff, json, pretty, sprintf};

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

#[derive(Reflect, Clone)]
struct Pin(u32);

impl Debug for Pin {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        CALLS.set(CALLS.get() + 1);
        f.write_str("***")
    }
}

#[test]
fn each_debug_runs_a_few_times_however_deep_it_lies() {
    #[derive(Reflect, Debug)]
    struct Node(Option<Box<Node>>, Pin);

    let list = (1..100).fold(Node(None, Pin(7)), |next, _| Node(Some(next.into()), Pin(7)));
    assert_eq!(sprintf!("%v", list), format!("{}<nil>{}", "{".repeat(100), " ***}".repeat(100)));
    assert!(CALLS.get() <= 4 * 100, "{}", CALLS.get());
}

#[test]
fn types_that_print_each_other_by_fields_are_called_once_each() {
    #[derive(Reflect)]
    struct Even(Option<Box<Odd>>);
    #[derive(Reflect)]
    struct Odd(Even);
    impl Debug for Even {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            CALLS.set(CALLS.get() + 1);
            write!(f, "{}", pretty(self).by_fields().width(usize::MAX))
        }
    }
    impl Debug for Odd {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            write!(f, "{}", pretty(self).by_fields())
        }
    }

    let list = (1..10).fold(Even(None), |next, _| Even(Some(Odd(next).into())));
    assert_eq!((format!("{list:?}").matches("Even").count(), CALLS.get()), (10, 10));
}

#[test]
fn a_text_longer_than_the_window_is_matched_as_it_is_written() {
    #[derive(Reflect, Debug)]
    struct Row {
        #[reflect(skip)]
        _cache: (char, &'static str),
        hits: AtomicU32,
        note: Mutex<String>,
        pin: Option<Pin>,
    }
    #[derive(Reflect, Debug)]
    struct Table(String, Vec<Row>);

    let row = |index: u32| Row {
        _cache: ('}', "\", "),
        hits: index.into(),
        note: "n".repeat(if index == 5 { 3 << 20 } else { 300 }).into(),
        pin: (index == 3_999).then_some(Pin(4242)),
    };
    let text = json(&Table("t".repeat(2 << 20), (0..4_000).map(row).collect())).to_string();
    assert!(text.starts_with("[\"ttt") && text.ends_with(r#"nn","pin":"***"}]]"#));
    assert_eq!(text.matches(r#"{"hits":"#).count(), 4_000);
}

#[test]
fn a_mask_holds_and_the_form_stays_while_another_thread_writes() {
    #[derive(Reflect, Debug)]
    struct State {
        is_on: AtomicBool,
        count: RwLock<u32>,
        pin: Mutex<Pin>,
    }

    let state = State { is_on: false.into(), count: 0.into(), pin: Pin(4242).into() };
    let stop = AtomicBool::new(false);
    let texts: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| {
            while !stop.load(Relaxed) {
                state.is_on.fetch_not(Relaxed);
                *state.count.write().unwrap() ^= 1;
                drop(state.pin.lock());
                thread::yield_now();
            }
        });
        let texts = (0..500).map(|_| sprintf!("%+v", state)).collect();
        stop.store(true, Relaxed);
        texts
    });
    for text in texts {
        assert!(text.starts_with("{is_on:") && !text.contains("4242"), "{text}");
    }
}

#[test]
fn a_stand_in_for_a_cell_is_a_mask() {
    #[derive(Reflect)]
    struct Vault(AtomicU32, Mutex<u32>, bool);
    impl Debug for Vault {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            let (atomic, lock) = (AtomicU32::new(0), Mutex::new(0));
            let (atomic, lock) = if self.2 { (&atomic, &self.1) } else { (&self.0, &lock) };
            f.debug_tuple("Vault").field(atomic).field(lock).field(&self.2).finish()
        }
    }

    for vault in [Vault(4242.into(), 1.into(), true), Vault(1.into(), 4242.into(), false)] {
        assert_eq!(pretty(&vault).to_string(), format!("{vault:?}"));
    }
}

#[test]
fn a_longer_text_is_blamed_on_the_part_that_wrote_it() {
    #[derive(Reflect)]
    enum Level {
        Warn,
    }
    impl Debug for Level {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            f.write_str("Warning")
        }
    }
    #[derive(Reflect, Debug)]
    struct Entry(Option<Level>, u8);

    assert_eq!(sprintf!("%v", Entry(Some(Level::Warn), 1)), "{Warning 1}");
}

#[test]
fn skip_works_beside_std_debug_wherever_the_field_stands() {
    #[derive(Reflect, Debug)]
    #[expect(dead_code)]
    enum Page {
        Named {
            #[reflect(skip)]
            first: Vec<&'static str>,
            id: u8,
            #[reflect(skip)]
            last: u16,
        },
        Tuple(#[reflect(skip)] u16, u8, #[reflect(skip)] u16),
        Bare(#[reflect(skip)] u16),
    }

    let pages = |id| {
        [
            Page::Named { first: vec!["id: ", "]"], id, last: 7 },
            Page::Tuple(7, id, 7),
            Page::Bare(7),
        ]
    };
    assert_eq!(pretty(&pages(1)).to_string(), "[Named { id: 1, .. }, Tuple(1, ..), Bare(..)]");
    assert_eq!(diff(&pages(1), &pages(2)).to_string(), "[0].id: 1 -> 2\n[1].1: 1 -> 2");
}

#[test]
fn a_mask_over_a_cell_may_change_from_call_to_call() {
    #[derive(Reflect)]
    struct Vault(Mutex<u32>, AtomicU32, bool);
    impl Debug for Vault {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            let calls = CALLS.replace(CALLS.get() + 1);
            match self.2 {
                true => write!(f, "Vault(Mutex({calls} reads), {:?}, true)", self.1),
                false => write!(f, "Vault({:?}, {calls}, false)", self.0),
            }
        }
    }

    for vault in [Vault(4242.into(), 1.into(), true), Vault(1.into(), 4242.into(), false)] {
        assert!(json(&vault).to_string().starts_with("\"Vault("));
    }
}

#[test]
fn a_nested_display_does_not_reveal_a_masked_part() {
    #[derive(Reflect, Debug)]
    struct Dsn(&'static str, Option<Pin>);
    impl fmt::Display for Dsn {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            write!(f, "{}:{}", self.0, self.1.as_ref().map_or(0, |pin| pin.0))
        }
    }

    assert_eq!(sprintf!("%v", [Dsn("a", None), Dsn("b", Some(Pin(4242)))]), "[a:0 {b ***}]");
}

#[test]
fn odd_text_in_a_lock_or_a_skipped_field_keeps_the_form() {
    #[derive(Reflect)]
    struct Smile;
    impl Debug for Smile {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            f.write_str(":)")
        }
    }
    #[derive(Reflect, Debug)]
    struct Odd(#[reflect(skip)] std::marker::PhantomData<Result<fn() -> u8, u8>>, Mutex<Smile>, u8);

    assert_eq!(json(&Odd(Default::default(), Smile.into(), 5)).to_string(), r#"[":)",5]"#);
}

#[test]
fn a_copy_of_a_masked_field_keeps_its_mask() {
    #[derive(Reflect, reflect_fmt::Debug)]
    struct Card(#[reflect(format = "{:.2}")] pub String, #[reflect(format = "***")] pub (u16,));
    let card = Card("SECRET".into(), (1234,));
    for (path, shown) in [("0", "SE"), ("1", "***"), ("1.0", "<hidden>")] {
        let copy = reflect_core::value_of(&card).path(path).unwrap().deep_copy().unwrap();
        assert_eq!(reflect_fmt::sprintf("%v", &[copy.value()]), shown);
    }
}

mod shared_targets {
    use std::collections::HashMap;
    use std::rc::Rc;

    use super::*;

    const LEN: usize = 400;

    #[derive(PartialEq)]
    struct Column;

    impl Debug for Column {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            CALLS.set(CALLS.get() + 1);
            f.write_str("ColumnWithALongName")
        }
    }

    #[derive(Reflect)]
    struct Pin(u16);

    impl Debug for Pin {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            f.write_str("Pin(***)")
        }
    }

    #[derive(Reflect, Debug)]
    struct Schema(Vec<Column>, u8, Pin);

    fn schema(version: u8, pin: u16) -> Rc<Schema> {
        Rc::new(Schema((0..LEN).map(|_| Column).collect(), version, Pin(pin)))
    }

    #[derive(Reflect, Debug)]
    struct Table(u8, Vec<Rc<Schema>>);

    #[derive(Reflect, Debug)]
    struct Root(Table, u8);

    #[test]
    fn a_diff_does_not_format_one_for_each_pointer() {
        #[track_caller]
        fn cheap_diff<T: Reflect>([a, b]: [T; 2]) -> String {
            CALLS.set(0);
            let text = diff(&a, &b).to_string();
            assert!(CALLS.get() < LEN * LEN / 4, "{} calls", CALLS.get());
            text
        }
        let root = |name, schema| Root(Table(name, vec![schema; LEN]), 0);
        assert_eq!(cheap_diff([1, 2].map(|n| root(n, schema(0, 0)))), "0.0: 1 -> 2");
        assert_eq!(
            cheap_diff([1, 2].map(|n| root(0, schema(n, 4820 + u16::from(n))))),
            "0.1[0].1: 1 -> 2\n0.1[0].2: differs, and is hidden"
        );

        #[derive(Reflect, Debug)]
        struct ByKey(HashMap<usize, Rc<Schema>>);
        let text = cheap_diff([1, 2].map(|n| ByKey((0..).zip(vec![schema(n, 0); LEN]).collect())));
        assert!(text.ends_with("].1: 1 -> 2"), "{text}");
    }

    #[test]
    fn a_difference_after_the_repeats_is_shown_only_if_it_is_not_masked() {
        let [a, b] = [1, 2].map(|n| Root(Table(0, vec![schema(n, 0); LEN]), n));
        assert_eq!(diff(&a, &b).to_string(), "0.1[0].1: 1 -> 2\n1: 1 -> 2");

        #[derive(Reflect)]
        struct Vault(Vec<Rc<Schema>>, u16);
        impl Debug for Vault {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                f.debug_tuple("Vault").field(&self.0).field(&"***").finish()
            }
        }
        for version in [1, 2] {
            let [a, b] =
                [(1, 4821), (version, 4822)].map(|(n, pin)| Vault(vec![schema(n, 0); LEN], pin));
            let text = diff(&a, &b).to_string();
            assert!(!text.is_empty() && !text.contains("482"), "{text}");
        }
    }
}
