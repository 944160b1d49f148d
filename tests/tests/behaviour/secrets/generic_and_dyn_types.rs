//! Values hidden by `redact` or by a custom `Debug` stay hidden in generic types and trait objects.

use std::fmt;
use std::rc::Rc;

use reflect_core::{Reflect, interface, value_of};
use reflect_fmt::{debug, diff, pretty, sprint, sprintf};

const SECRET: u16 = 4821;

macro_rules! mask {
    ($($header:tt)*) => {
        $($header)* {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("***")
            }
        }
    };
}

#[track_caller]
fn assert_hidden<T: Reflect>(make: impl Fn(u16) -> T) {
    let (value, other) = (make(SECRET), make(1));
    let texts = [
        format!("{0:?} {0:#?} {1}", debug(&value), pretty(&value)),
        sprintf!("%v %+[1]v %#[1]v %[1]d %[1]s", value),
        sprint!(value),
        format!("{} {}", diff(&value, &other), diff(&other, &value)),
    ];
    assert!(texts.iter().all(|text| !text.contains("4821")), "{texts:#?}");
}

#[test]
#[should_panic = "4821"]
fn the_check_notices_a_secret() {
    assert_hidden(|secret| (secret,));
}

#[test]
fn a_generic_mask_holds_with_the_fix_that_the_derive_names() {
    #[derive(Reflect)]
    #[reflect(without(Debug))]
    struct OnlyText<T>(T);
    mask!(impl fmt::Debug for OnlyText<String>);
    assert_hidden(|secret| OnlyText(secret.to_string()));

    #[derive(Reflect)]
    #[reflect(bound = "T: Reflect + fmt::Display")]
    struct Bounded<'a, T: Clone, const N: usize>(&'a str, [T; N])
    where
        T: Send;
    mask!(impl<T: Clone + Send + fmt::Display, const N: usize> fmt::Debug for Bounded<'_, T, N>);
    assert_hidden(|secret| Bounded("", [secret]));

    #[derive(Reflect)]
    #[reflect(bound = "T: Reflect + fmt::Debug")]
    struct Loose<T>(T);
    mask!(impl<T: fmt::Debug> fmt::Debug for Loose<T>);
    assert_hidden(Loose);

    #[derive(Reflect)]
    #[reflect(bound = "T: Reflect + fmt::Display")]
    struct NamesSelf<T>(T)
    where
        Self: Sized;
    mask!(impl<T: fmt::Display> fmt::Debug for NamesSelf<T>);
    assert_hidden(NamesSelf);
}

#[test]
fn stds_derive_on_a_bounded_type_hides_nothing() {
    #[derive(Reflect, Debug)]
    struct Sum<T: std::ops::Add>(T::Output);
    #[derive(Reflect, Debug)]
    struct Skipping<T: Clone>(u8, #[reflect(skip)] T);

    let both = (Sum::<u32>(1), Skipping(2, 'x'));
    assert_eq!(debug(&both).to_string(), format!("{both:?}"));
}

#[test]
fn a_type_without_debug_is_hidden_in_any_parent() {
    #[derive(Reflect)]
    #[reflect(without(Debug))]
    struct Pin<T>(T);
    mask!(impl fmt::Debug for Pin<u16>);
    type Alias = Pin<u16>;
    type Aliases = Vec<Pin<u16>>;
    #[derive(Reflect, reflect_fmt::Debug)]
    struct Card(Alias, Aliases, Option<Pin<u16>>, (Vec<Alias>, Box<Aliases>));

    let card = |secret| {
        Card(
            Pin(secret),
            vec![Pin(secret)],
            Some(Pin(secret)),
            (vec![Pin(secret)], vec![Pin(secret)].into()),
        )
    };
    assert_eq!(
        format!("{:?}", card(SECRET)),
        "Card(*, [*], Some(*), ([*], [*]))".replace('*', "<hidden>")
    );
    assert_hidden(card);
}

#[test]
fn a_mask_on_a_dyn_type_holds_behind_every_pointer() {
    #[interface]
    trait Vault {}
    impl Vault for u16 {}
    mask!(impl fmt::Debug for dyn Vault + '_);

    assert_hidden(|secret| Box::new(secret) as Box<dyn Vault>);
    assert_hidden(|secret| Rc::new(secret) as Rc<dyn Vault>);
    let strong: [Rc<dyn Vault>; 2] = [Rc::new(1), Rc::new(SECRET)];
    assert_hidden(|secret| (Rc::downgrade(&strong[usize::from(secret == SECRET)]),));
    assert_eq!(pretty(&*strong[1]).to_string(), "<redacted>");
}

#[test]
fn no_impl_of_a_type_with_a_redacted_field_is_called() {
    #[derive(Reflect)]
    #[reflect(without(Debug))]
    struct Login<T> {
        #[reflect(redact)]
        pin: u16,
        role: T,
    }
    impl fmt::Debug for Login<bool> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{}", self.pin)
        }
    }
    impl<T> fmt::Display for Login<T> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{}", self.pin)
        }
    }
    #[derive(Reflect)]
    struct Parent(Login<bool>, Vec<Login<bool>>);
    let login = |pin| Login { pin, role: true };
    assert_hidden(login);
    assert_hidden(|pin| Parent(login(pin), vec![login(pin)]));

    #[derive(Reflect, reflect_fmt::Debug, serde::Serialize)]
    #[reflect(opaque)]
    struct Leaf(#[reflect(redact)] u16);
    assert!(serde_json::to_string(&value_of(&Leaf(SECRET))).is_err());
}

#[test]
#[deny(non_camel_case_types)]
fn generated_code_keeps_the_lint_attributes_of_a_parameter() {
    #[derive(Reflect, reflect_fmt::Debug)]
    struct Lower<#[allow(non_camel_case_types)] t>(t);
    assert_eq!(format!("{:?}", Lower(1)), "Lower(1)");
}
