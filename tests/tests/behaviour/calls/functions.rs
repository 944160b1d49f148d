//! Associated functions, closures and methods that take `self` can be called by reflection.

use std::borrow::Cow;
use std::cell::Cell;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use reflect_core::serde::Codec;
use reflect_core::{
    Arg, Builder, ErrorKind, Kind, Owned, Reflect, type_of, value_of, value_of_mut,
};
use serde_json::json;

pub struct NoDebug(u8);

#[derive(Debug, serde::Deserialize)]
pub struct Borrowing<'a, T>(&'a str, T);

#[derive(Reflect)]
pub struct Tool {
    name: String,
    uses: u32,
}

#[reflect_core::methods]
#[allow(dead_code, elided_lifetimes_in_paths, mismatched_lifetime_syntaxes)]
impl Tool {
    /// Makes a tool.
    pub fn new(name: &str) -> Result<Tool, Box<dyn Error>> {
        if name.is_empty() {
            Err("no name".into())
        } else {
            Ok(Tool { name: name.into(), uses: 0 })
        }
    }
    pub fn into_name(self, suffix: &str) -> String {
        self.name + suffix
    }
    pub fn name(&self) -> &str {
        &self.name
    }
    pub fn first_word(text: &str) -> Cow<str> {
        text.split(' ').next().unwrap_or("").into()
    }
    pub fn token() -> NoDebug {
        NoDebug(4)
    }
    pub fn redeem(&mut self, token: NoDebug, log: Option<&mut Vec<u8>>) {
        self.uses += u32::from(token.0);
        log.into_iter().for_each(|log| log.push(token.0));
    }
    pub fn describe(path: &Path, label: Option<&str>, sizes: &[(u8, u8)]) -> String {
        format!("{} {label:?} {sizes:?}", path.display())
    }
    pub fn hides_a_lifetime(pair: Borrowing<u8>) -> usize {
        pair.0.len() + usize::from(pair.1)
    }
    pub fn generic(_: impl Into<String>) {}
    pub fn write_to(_: &mut dyn std::io::Write) {}
    pub fn keeps<'a>(list: &mut Vec<&'a str>, item: &'a str) {
        list.push(item);
    }
    pub async fn later(&self) {}
    #[expect(clippy::boxed_local, reason = "the test is about this receiver")]
    pub fn boxed(self: Box<Self>) {}
    #[deprecated]
    pub fn old() {}
}

fn tool() -> Owned<'static> {
    let name = String::from("saw");
    let made = Builder::of::<Tool>().function("new").unwrap().call(&[value_of(&name)]).unwrap();
    made.into_static().unwrap().into_fields().unwrap().remove(0)
}

#[test]
fn functions_are_listed_apart_from_methods() {
    let names: Vec<_> = Builder::of::<Tool>().functions().map(|it| it.name()).collect();
    assert_eq!(names, ["describe", "first_word", "hides_a_lifetime", "new", "old", "token"]);
    let names: Vec<_> = type_of::<Tool>().methods().iter().map(|it| it.name()).collect();
    assert_eq!(names, ["into_name", "name", "redeem"]);
    assert_eq!(Builder::of::<Tool>().function("new").unwrap().doc(), "Makes a tool.");
}

#[test]
fn asking_for_what_is_left_out_gives_the_reason() {
    let function = |name| Builder::of::<Tool>().function(name).unwrap_err().to_string();
    let method = |name| type_of::<Tool>().method_by_name(name).unwrap_err().to_string();
    for (message, reason) in [
        (function("generic"), "it is generic"),
        (function("write_to"), "an unsized type that does not reflect"),
        (function("keeps"), "a named lifetime"),
        (function("name"), "takes `self`"),
        (function("nw"), "did you mean `new`?"),
        (method("later"), "it is `async`"),
        (method("boxed"), "only `self`, `&self` or `&mut self`"),
        (method("new"), "takes no `self`"),
    ] {
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_generic_type_keeps_its_methods_beside_functions_that_need_more() {
    #[derive(Reflect)]
    pub struct Id<T>(pub u8, std::marker::PhantomData<T>);
    #[reflect_core::methods]
    #[allow(dead_code)]
    impl<T> Id<T> {
        pub fn of(_: &T) -> Self {
            Id(1, std::marker::PhantomData)
        }
        pub fn fresh() -> T
        where
            T: Default,
        {
            T::default()
        }
        pub fn many(_: Vec<T>) -> Id<Vec<T>> {
            Id(2, std::marker::PhantomData)
        }
        pub fn none() -> &'static [T] {
            &[]
        }
        pub fn sendable(_: &(dyn std::fmt::Debug + Send), #[cfg(any())] _: Missing) {}
        pub fn shown(&self, _: Option<&(dyn reflect_core::Any + Send)>) {}
        #[cfg_attr(all(), cfg(any()))]
        pub fn absent(_: Missing) {}
        pub fn getter<'a>(text: &'a str) -> Box<dyn Fn() -> &'a str + 'a> {
            #![allow(unused)]
            Box::new(move || text)
        }
        pub fn get(&self) -> u8 {
            self.0
        }
    }
    let id = Builder::of::<Id<NoDebug>>().function("of").unwrap();
    let token = Builder::of::<Tool>().function("token").unwrap().call(&[]).unwrap();
    let id = id.call(&[token.value()]).unwrap();
    assert_eq!(
        id.value().method_by_name("get").unwrap().call(&[]).unwrap().take::<u8>().unwrap(),
        1
    );
    assert!(Builder::of::<Id<u8>>().function("fresh").is_err());
}

#[test]
fn a_method_that_takes_self_gets_the_value_or_a_copy() {
    let suffix = || [Arg::from(Owned::new(String::from("!")))];
    let uncopyable =
        tool().value().method_by_name("into_name").unwrap().call_with(suffix()).unwrap_err();
    assert!(uncopyable.to_string().contains("call_by_value"), "{uncopyable}");
    assert_eq!(
        tool().call_by_value("into_name", suffix()).unwrap().take::<String>().unwrap(),
        "saw!"
    );
    assert_eq!(tool().call_by_value("name", []).unwrap_err().kind(), ErrorKind::WrongPassing);

    #[derive(Reflect)]
    pub struct Held(pub Rc<u8>);
    #[reflect_core::methods]
    impl Held {
        pub fn open(self, add: u8) -> u8 {
            *self.0 + add
        }
    }
    let held = Held(Rc::new(2));
    let result = value_of(&held).method_by_name("open").unwrap().call(&[value_of(&1u8)]).unwrap();
    assert_eq!(result.take::<u8>().unwrap(), 3);
    assert!(Owned::new(Held(held.0.clone())).call_by_value("open", []).is_err());
    Owned::new(Held(held.0.clone())).call_by_value("open", [value_of(&1u8).into()]).unwrap();
    assert_eq!(Rc::strong_count(&held.0), 1);
}

#[test]
fn borrowed_parameters_take_owned_arguments() {
    let describe = Builder::of::<Tool>().function("describe").unwrap();
    let load = |(index, input)| {
        Codec::new().build_with(describe.parameter(index).unwrap(), input).unwrap().into()
    };
    let arguments = [json!("a/b"), json!("x"), json!([[1, 2]])].into_iter().enumerate().map(load);
    assert_eq!(
        describe.call_with(arguments).unwrap().take::<String>().unwrap(),
        r#"a/b Some("x") [(1, 2)]"#
    );

    let (path, sizes) = (PathBuf::from("c"), Vec::<(u8, u8)>::new());
    for (label, shown) in
        [(value_of(&None::<String>), "None"), (value_of(&Some("y")), r#"Some("y")"#)]
    {
        let text = describe.call(&[value_of(&path), label, value_of(&sizes)]).unwrap();
        assert_eq!(text.take::<String>().unwrap(), format!("c {shown} []"));
    }
    assert!(describe.call(&[value_of(&path), value_of(&Some(1)), value_of(&sizes)]).is_err());

    let first_word = Builder::of::<Tool>().function("first_word").unwrap();
    let refused = first_word.call_with([Owned::new(String::from("a b")).into()]).unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::WrongPassing);
}

#[test]
fn a_type_without_debug_is_returned_and_passed_on() {
    let token = || Builder::of::<Tool>().function("token").unwrap().call(&[]).unwrap();
    assert_eq!(reflect_fmt::sprintf!("%v", token().value()), "<hidden>");
    let (mut tool, mut log) = (tool(), Some(Vec::<u8>::new()));
    for log in [value_of_mut(&mut log).into(), value_of(&None::<u8>).into()] {
        tool.value_mut()
            .method_by_name("redeem")
            .unwrap()
            .call_with([token().into(), log])
            .unwrap();
    }
    assert_eq!((tool.take::<Tool>().unwrap().uses, log), (8, Some(vec![4])));
}

#[test]
fn only_a_result_that_borrows_nothing_is_kept() {
    let tool = tool();
    let name = tool.value().method_by_name("name").unwrap().call(&[]).unwrap();
    assert_eq!(name.into_static().unwrap_err().value().string().unwrap(), "saw");
}

#[test]
fn into_fields_moves_each_field_once_and_keeps_secrets() {
    #[derive(Reflect)]
    pub struct Login(pub Rc<u8>, #[reflect(redact)] pub String);
    #[derive(Reflect)]
    pub struct Guard(pub u8);
    impl Drop for Guard {
        fn drop(&mut self) {}
    }
    let shared = Rc::new(1);
    let fields = Owned::new(Login(shared.clone(), "pw".into())).into_fields().unwrap();
    assert_eq!((Rc::strong_count(&shared), fields[1].value().is_redacted()), (2, true));
    drop(fields);
    assert_eq!(Rc::strong_count(&shared), 1);
    assert!(Owned::new(None::<u8>).into_fields().unwrap().is_empty());
    assert_eq!(Owned::new(Guard(1)).into_fields().unwrap_err().kind(), ErrorKind::NotBuildable);
    assert_eq!(tool().into_fields().unwrap_err().kind(), ErrorKind::Unexported);
}

#[test]
fn closures_are_called_printed_and_made() {
    #[derive(Reflect, reflect_fmt::Debug)]
    pub struct Hooks {
        pub measure: Arc<dyn Fn(&str, &mut u8) -> usize + Send + Sync>,
        hidden: Box<dyn Fn()>,
    }
    let hooks = Hooks {
        measure: Arc::new(|text, n| usize::from(std::mem::take(n)) + text.len()),
        hidden: Box::new(|| ()),
    };
    assert_eq!(format!("{hooks:?}"), "Hooks { measure: <closure>, hidden: <closure> }");
    let (measure, mut number) = (value_of(&hooks).field(0).unwrap(), 2u8);
    let result =
        measure.call_with([value_of("abc").into(), value_of_mut(&mut number).into()]).unwrap();
    assert_eq!((measure.kind(), result.take::<usize>().unwrap(), number), (Kind::Func, 5, 0));
    assert_eq!(
        value_of(&hooks).field(1).unwrap().call(&[]).unwrap_err().kind(),
        ErrorKind::Unexported
    );
    let copy = measure.deep_copy().unwrap();
    assert_eq!((Arc::strong_count(&hooks.measure), copy.ty().num_in().unwrap()), (2, 2));
    assert_eq!(value_of(&hooks.hidden).deep_copy().unwrap_err().kind(), ErrorKind::NotCopyable);

    let calls = Rc::new(Cell::new(0));
    let body = |calls: Rc<Cell<u8>>| {
        move |arguments: &[reflect_core::Value<'_>]| {
            calls.set(calls.get() + 1);
            Owned::new(arguments[0].string().unwrap().repeat(2))
        }
    };
    type Local = Rc<dyn Fn(String) -> String>;
    let twice: Local =
        Builder::of::<Local>().make_local_func(body(calls.clone())).unwrap().take().unwrap();
    assert_eq!((twice("ab".into()).as_str(), calls.get()), ("abab", 1));
    let sent = Builder::of::<Box<dyn Fn(String) -> String + Send>>().make_local_func(body(calls));
    assert_eq!(sent.unwrap_err().kind(), ErrorKind::NotBuildable);
    assert!(Builder::of::<fn()>().make_func(|_| Owned::new(())).is_err());
}

#[test]
#[should_panic(expected = "the body returned the wrong result")]
fn a_made_closure_checks_its_result() {
    let made = Builder::of::<Box<dyn Fn() -> String>>().make_func(|_| Owned::new(1u8)).unwrap();
    made.take::<Box<dyn Fn() -> String>>().unwrap()();
}

#[test]
fn errorf_moves_only_the_wrapped_argument_and_evaluates_each_once() {
    let (name, count) = (String::from("db"), Cell::new(0));
    let cause: Box<dyn Error + Send + Sync> = Box::new(std::fmt::Error);
    let error = reflect_fmt::errorf!(
        "%s try %d: %w (%v)",
        name,
        count.replace(count.get() + 1),
        cause,
        vec![1]
    );
    assert_eq!(error.to_string(), format!("db try 0: {} ([1])", std::fmt::Error));
    assert!(error.source().unwrap().is::<std::fmt::Error>() && name == "db" && count.get() == 1);
    assert!(reflect_fmt::errorf!("100%% %s", "%w").source().is_none());
}
