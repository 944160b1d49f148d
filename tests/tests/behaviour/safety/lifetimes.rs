//! A borrowed value never reaches a trait impl that exists only for `'static`.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::convert::Infallible;
use std::fmt;

use reflect_core::ErrorKind::{Borrowed, Unexported};
use reflect_core::{Path, Reflect, deep_equal, value_of, value_of_borrowed, value_of_mut};
use reflect_fmt::debug;
use reflect_tests::refusal;

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

#[derive(Reflect, Debug)]
struct Symbol(pub u8);

static ZERO: Symbol = Symbol(0);

/// `&` and `Box` are fundamental, so a crate may order references to its own type.
macro_rules! ordered {
    ($($ty:ty),*) => {$(
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                CALLS.set(CALLS.get() + 1);
                self.0.cmp(&other.0)
            }
        }
        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }
        impl Eq for $ty {}
    )*};
}
ordered!(&'static Symbol, &'static Box<Symbol>);

#[test]
fn a_borrowed_key_reaches_no_impl_of_the_users() {
    macro_rules! check {
        ($lasting:expr, $brief:expr) => {{
            let mut map = BTreeMap::from([($lasting, 1)]);
            let (other, before) = (BTreeSet::from([$lasting]), CALLS.get());
            assert_eq!(refusal(value_of(&map).map_index(value_of_borrowed(&$brief))), Borrowed);
            assert_eq!(refusal(value_of(&other).map_index(value_of_borrowed(&$brief))), Borrowed);
            let removed = value_of_mut(&mut map).remove_map_index(value_of_borrowed(&$brief));
            assert_eq!((refusal(removed), CALLS.get()), (Borrowed, before));
            assert!(value_of(&map).map_index(value_of(&$lasting)).is_ok());
            assert!(value_of_borrowed(&map).map_index(value_of(&$lasting)).is_ok());
        }};
    }
    static BOXED: std::sync::LazyLock<Box<Symbol>> = std::sync::LazyLock::new(|| Symbol(0).into());
    let (brief, boxed) = (Symbol(0), Box::new(Symbol(0)));
    check!(&ZERO, &brief);
    check!(&*BOXED, &boxed);
    check!(Some((1u8, &ZERO)), Some((1u8, &brief)));
    check!(vec![Box::new(&ZERO)], vec![Box::new(&brief)]);
}

#[test]
fn a_borrowed_key_of_stds_types_is_looked_up() {
    let text = String::from("a");
    let map = HashMap::from([((&*text, Cow::from(text.as_bytes()), Some(&1u8)), 7)]);
    let key = ("a", Cow::from(&b"a"[..]), Some(&1u8));
    let found = value_of_borrowed(&map).map_index(value_of_borrowed(&key));
    assert_eq!(found.unwrap().int().unwrap(), 7);
    let names = BTreeMap::from([(&*text, 8)]);
    assert_eq!(value_of_borrowed(&names).path("a").unwrap().int().unwrap(), 8);
}

#[test]
fn a_path_searches_keys_that_may_borrow() {
    #[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Id(pub u8);
    let id = Id(3);
    let map = BTreeMap::from([(&id, 9)]);
    assert_eq!(value_of_borrowed(&map).path("[3]").unwrap().int().unwrap(), 9);
    assert!(deep_equal(&map, &map.clone()).unwrap());
}

#[test]
fn a_parsed_path_gives_a_field_the_table_that_its_parent_has() {
    #[derive(Reflect, Debug)]
    #[reflect(bound = "'a: 'static")]
    struct Page<'a>(&'a str);

    impl fmt::Display for Page<'static> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }
    }

    #[derive(Reflect)]
    struct Id;

    #[derive(Reflect)]
    #[reflect(bound = "T: fmt::Debug")]
    struct Entry<T>(pub (T, Id));

    let path = Path::parse_for::<(Page<'static>, Id)>(".0").unwrap();
    assert!(value_of(&(Page("a"), Id)).at(&path).unwrap().own_display().is_some());
    let text = String::from("brief");
    let entry = Entry((Page(&text), Id));
    let pair = value_of_borrowed(&entry).field(0).unwrap();
    assert!(pair.at(&path).unwrap().own_display().is_none());
}

#[derive(Reflect)]
struct Login {
    pub user: u8,
    pub token: u8,
}

#[test]
fn a_parsed_path_keeps_what_a_description_hides() {
    #[derive(Reflect)]
    #[reflect(remote = Login)]
    struct Guarded {
        #[reflect(readonly)]
        pub user: u8,
        #[reflect(redact)]
        pub token: u8,
    }

    #[derive(Reflect)]
    struct Holder(#[reflect(with = Guarded)] pub Login);

    let mut holder = Holder(Login { user: 1, token: 2 });
    let [user, token] = ["user", "token"].map(|name| Path::parse_for::<Login>(name).unwrap());
    assert!(value_of(&holder).field(0).unwrap().at(&token).unwrap().is_redacted());
    let login = value_of_mut(&mut holder).field(0).unwrap();
    assert_eq!(refusal(login.at(&user).unwrap().set_uint(5)), Unexported);
    assert!(!value_of(&holder.0).at(&token).unwrap().is_redacted());
}

#[test]
fn a_description_does_not_show_what_the_type_itself_redacts() {
    #[derive(Reflect, reflect_fmt::Debug)]
    struct Key {
        #[reflect(redact)]
        pub secret: u32,
    }

    #[derive(Reflect)]
    #[reflect(remote = Key)]
    struct KeyDef {
        pub secret: u32,
    }

    #[derive(Reflect)]
    struct Holder(#[reflect(with = KeyDef)] pub Key);

    let holder = Holder(Key { secret: 1234 });
    for text in [debug(&holder).to_string(), reflect_fmt::json(&holder).to_string()] {
        assert!(text.contains("redacted") && !text.contains("1234"), "{text}");
    }
}

#[test]
fn a_method_takes_slices_of_types_that_do_not_reflect() {
    #[derive(Debug, Clone)]
    struct Foreign(u8);

    #[derive(Reflect)]
    struct Shelf(pub Vec<Foreign>);

    #[derive(Reflect)]
    struct Clerk;

    #[reflect_core::methods]
    impl Clerk {
        pub fn sum(&self, items: &[Foreign]) -> u8 {
            items.iter().map(|item| item.0).sum()
        }

        pub fn reverse(&self, items: &mut [Foreign]) {
            items.reverse();
        }

        pub fn stop(&self, _: &str) -> Infallible {
            std::panic::resume_unwind(Box::new(()))
        }
    }

    let (mut shelf, method) = (Shelf(vec![Foreign(1), Foreign(2)]), |name| {
        value_of(&Clerk).method_by_name(name).unwrap()
    });
    let sum = method("sum").call(&[value_of(&shelf).field(0).unwrap()]).unwrap();
    assert_eq!(sum.take::<u8>().unwrap(), 3);
    let items = value_of_mut(&mut shelf).field(0).unwrap();
    value_of(&Clerk).method_by_name("reverse").unwrap().call_with([items.into()]).unwrap();
    assert_eq!(shelf.0[0].0, 2);
    let stop = || value_of(&Clerk).method_by_name("stop").unwrap().call(&[value_of("a")]).is_ok();
    assert!(std::panic::catch_unwind(stop).is_err());
}

#[test]
fn writing_builds_no_value_of_the_users() {
    #[derive(Reflect, serde::Serialize)]
    struct Ticket<T>(pub T);

    #[derive(Reflect, serde::Serialize)]
    struct Stamp {
        pub at: u8,
    }

    impl<T> Drop for Ticket<T> {
        fn drop(&mut self) {
            CALLS.set(CALLS.get() + 1);
        }
    }

    impl Drop for Stamp {
        fn drop(&mut self) {
            CALLS.set(CALLS.get() + 1);
        }
    }

    #[derive(Reflect, serde::Serialize)]
    struct Session {
        #[reflect(redact)]
        pub pin: u16,
        #[reflect(skip)]
        ticket: Ticket<u32>,
    }

    #[derive(Reflect)]
    struct Log {
        pub session: Session,
        pub last: Ticket<u8>,
        #[reflect(embed)]
        pub stamp: Stamp,
    }

    let session = Session { pin: 1, ticket: Ticket(2) };
    let (log, before) = (Log { session, last: Ticket(3), stamp: Stamp { at: 4 } }, CALLS.get());
    let written = serde_json::to_string(&value_of(&log)).unwrap();
    assert_eq!((&*written, CALLS.get()), (r#"{"session":{"ticket":2},"last":3,"at":4}"#, before));
}

#[test]
fn a_cell_that_is_met_again_gets_no_traits_from_the_first_meeting() {
    use std::rc::{Rc, Weak};

    #[derive(Debug)]
    struct Page<'a>(&'a str);

    impl PartialEq for Page<'static> {
        fn eq(&self, other: &Self) -> bool {
            assert_eq!(other.0, "home", "a borrowed page reached the impl for `'static`");
            self.0 == other.0
        }
    }

    // Only the first field's leaf has `PartialEq`.
    #[derive(Reflect)]
    #[reflect(bound = "T: fmt::Debug")]
    struct Links<'r, T>(pub &'r Weak<Page<'static>>, pub &'r Weak<T>);

    let text = String::from("brief");
    let (homes, brief) = ([Rc::new(Page("home")), Rc::new(Page("home"))], Rc::new(Page(&text)));
    let ([left, right], brief) = (homes.each_ref().map(Rc::downgrade), Rc::downgrade(&brief));
    let verdict = deep_equal(&Links(&left, &left), &Links(&right, &brief));
    assert_eq!(refusal(verdict), reflect_core::ErrorKind::NotComparable);
}
