//! No printer, diff, error or serializer shows a value hidden by `redact` or by a custom `Debug`.

use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::rc::{Rc, Weak};

use reflect_core::{Any, Reflect, value_of, value_of_mut};
use reflect_fmt::{debug, diff, pretty, sprintf};
use reflect_tests::{message, on_small_stack};

const SECRET: u16 = 4821;

/// Checks every printer on what `make` builds around the secret, and returns `pretty`'s text.
#[track_caller]
fn assert_hidden<T: Reflect>(make: impl Fn(u16) -> T) -> String {
    let (value, other) = (make(SECRET), make(1));
    let changes = format!("{}{}", diff(&value, &other), diff(&other, &value));
    let texts = [
        format!("{0:?} {0:#?} {0:8?}", debug(&value)),
        format!("{} {}", pretty(&value).width(0), pretty(&value).unlimited()),
        sprintf!("%v %+[1]v %#[1]v %[1]d %[1]s %[1]q %[1]p", value),
        sprintf("", &[reflect_core::value_of_borrowed(&value)]),
        changes.clone(),
    ];
    assert!(
        !changes.is_empty()
            && texts.iter().all(|text| !text.contains("4821") && !text.contains("0x12d5,")),
        "{texts:#?}"
    );
    pretty(&value).to_string()
}

#[derive(Reflect, reflect_fmt::Debug, PartialEq, Eq, Hash)]
struct Pin4(#[reflect(redact)] pub u16);

#[derive(Reflect, PartialEq, Eq, Hash)]
struct Token(u16);

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[test]
fn redact_holds_everywhere() {
    #[derive(Reflect, Debug)]
    enum Login {
        With(Pin4),
    }
    assert_eq!(
        assert_hidden(|n| HashMap::from([(Pin4(n), Login::With(Pin4(n)))])),
        "{ Pin4(<redacted>): With(Pin4(<redacted>)) }"
    );

    let (pin, mut other) = (Pin4(SECRET), Pin4(0));
    let field = value_of(&pin).field(0).unwrap();
    let copies =
        [field.deep_copy().unwrap(), reflect_core::Builder::of::<String>().convert(field).unwrap()];
    assert_eq!(
        format!(
            "{field:?} {} {}",
            debug(&field),
            sprintf!("%d %v %v", field, copies[0], copies[1])
        ),
        "Value(u16) <redacted> <redacted> <redacted> <redacted>"
    );
    assert_eq!(debug(&value_of(&pin).deep_copy().unwrap()).to_string(), "Pin4(<redacted>)");
    let mut slot = value_of_mut(&mut other).field(0).unwrap();
    let errors = [
        message(slot.set_uint(484_821)),
        message(slot.parse("4821x")),
        message(slot.parse("484821")),
        message(serde_json::to_string(&field)),
    ];
    assert!(errors.iter().all(|error| !error.contains("4821")), "{errors:?}");
    assert_eq!(serde_json::to_string(&value_of(&(1, pin))).unwrap(), "[1,null]");
}

#[test]
fn a_masking_debug_is_honoured_and_its_parents_keep_their_form() {
    #[derive(Reflect, Debug)]
    struct Session {
        ids: Vec<u32>,
        token: Option<Token>,
    }
    #[derive(Reflect, Debug)]
    struct Outer(HashMap<Token, u8>, Session);
    let outer = |n| Outer([(Token(n), 1)].into(), Session { ids: vec![1], token: Some(Token(n)) });
    assert_eq!(assert_hidden(outer), "Outer({ ***: 1 }, Session { ids: [1], token: Some(***) })");
    assert_eq!(sprintf!("%+v", outer(SECRET).1), "{ids:[1] token:***}");
    assert_eq!(diff(&outer(1).1, &outer(2).1).to_string(), "token: differs, and is hidden");
    assert_eq!(sprintf!("%v", Token(7)), "7");
}

#[test]
fn an_equal_prefix_proves_nothing() {
    #[derive(Reflect)]
    struct Late {
        filler: Vec<u32>,
        secret: u16,
    }
    impl fmt::Debug for Late {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.debug_struct("Late").field("filler", &self.filler).finish()
        }
    }
    assert_hidden(|secret| Late { filler: vec![7; 5000], secret });
}

#[test]
fn a_debug_that_says_nothing_of_a_target_vouches_for_nothing() {
    #[derive(Reflect, Debug)]
    struct Veiled(Box<dyn Any>, Weak<Token>);
    let strong = [Rc::new(Token(SECRET)), Rc::new(Token(1))];
    let veiled = |n| Veiled(Box::new(Token(n)), Rc::downgrade(&strong[usize::from(n == 1)]));
    assert_eq!(assert_hidden(veiled), "Veiled(***, <weak>)");

    #[reflect_core::interface]
    trait Vault {}
    impl Vault for u16 {}
    impl fmt::Debug for dyn Vault + '_ {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("vault")
        }
    }
    assert_eq!(assert_hidden(|n| [Box::new(n) as Box<dyn Vault>]), "[vault]");
}

#[test]
fn a_generic_types_mask_is_never_missed() {
    macro_rules! masked {
        ($name:ident<T> $fields:tt where $($bound:tt)*) => {
            #[derive(Reflect)]
            struct $name<T> $fields;
            impl<T: $($bound)*> fmt::Debug for $name<T> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.write_str("***")
                }
            }
        };
    }
    masked!(Usual<T>(T) where fmt::Debug);
    masked!(Marked<T>(u16, PhantomData<T>) where fmt::Debug);
    #[derive(Reflect)]
    #[reflect(bound = "T: Reflect + fmt::Display")]
    struct Strict<T>(T);
    impl<T: fmt::Display> fmt::Debug for Strict<T> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("***")
        }
    }
    #[derive(Reflect, reflect_fmt::Debug)]
    struct Parent(Strict<u16>, Vec<(Strict<u16>,)>);
    assert_eq!(
        assert_hidden(|n| (Usual(n), Marked::<u8>(n, PhantomData), Strict(n))),
        "(***, ***, ***)"
    );
    assert_eq!(assert_hidden(|n| Parent(Strict(n), vec![(Strict(n),)])), "Parent(***, [(***,)])");
}

#[test]
fn a_debug_may_print_its_own_fields() {
    #[derive(Reflect)]
    struct Me(u8, Token);
    impl fmt::Debug for Me {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            match self.0 {
                0 => write!(f, "{}", pretty(self)),
                1 => write!(f, "me: {}", pretty(self).by_fields()),
                _ => debug(self).fmt(f),
            }
        }
    }
    on_small_stack(|| {
        let all = [0, 1, 2].map(|mode| Me(mode, Token(SECRET)));
        assert_eq!(format!("{all:?}"), "[Me(0, ***), me: Me(1, ***), Me(2, ***)]");
        assert_eq!(pretty(&all).to_string(), format!("{all:?}"));
    });
}
