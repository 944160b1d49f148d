//! Methods, function pointers and interface methods can be called by reflection.

use std::borrow::Cow;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use reflect_core::ErrorKind::{
    Ambiguous, Borrowed, NotFound, NotSettable, Unexported, WrongPassing, WrongType,
};
use reflect_core::{
    Any, Arg, Kind, Owned, Passing, Reflect, Value, type_of, value_of, value_of_borrowed,
    value_of_mut,
};
use reflect_fmt::{Debug, pretty, sprintf};
use reflect_tests::{Counted, Life, message, refusal};

#[derive(Reflect, Debug, Default)]
struct Student {
    pub name: String,
    age: u8,
    calls: Cell<u8>,
}

#[reflect_core::methods]
#[allow(non_snake_case, mismatched_lifetime_syntaxes)]
impl Student {
    pub fn new(name: &str) -> Student {
        Student { name: name.into(), age: 20, calls: 0.into() }
    }
    pub fn older(&self, years: u8) -> u8 {
        self.count();
        self.age + years
    }
    pub fn rename(&mut self, name: String) -> String {
        std::mem::replace(&mut self.name, name)
    }
    pub fn name(&self) -> &str {
        &self.name
    }
    pub fn name_mut(&mut self) -> &mut String {
        &mut self.name
    }
    pub fn cow(&self) -> Cow<str> {
        Cow::Borrowed(&self.name)
    }
    pub fn fixed(&self) -> Cow<'static, str> {
        "fixed".into()
    }
    pub fn longer<'a>(&'a self, other: &'a str) -> &'a str {
        if other.len() > self.name.len() { other } else { &self.name }
    }
    pub fn keep(&self, text: &'static str) -> &'static str {
        text
    }
    pub fn sum(&self, start: i64, #[reflect(variadic)] rest: &[i64]) -> i64 {
        start + rest.iter().sum::<i64>()
    }
    pub fn append(&self, to: &mut Vec<String>) {
        to.push(self.name.clone());
    }
    pub fn is_like(&self, other: &Self) -> bool {
        self.name == other.name
    }
    pub fn explode(&self, _first: Counted, _second: Counted) {
        panic!("on purpose");
    }
    pub fn Zed(&self) {}
    #[reflect(skip)]
    #[allow(dead_code)]
    pub fn generic<T>(&self, _: T) {}
    #[cfg(false)]
    pub fn absent(&self) {}
    fn count(&self) {
        self.calls.set(self.calls.get() + 1);
    }
}

fn call<'a>(
    on: Value<'a>,
    name: &str,
    arguments: &[Value<'a>],
) -> Result<Owned<'a>, reflect_core::Error> {
    on.method_by_name(name)?.call(arguments)
}

#[test]
fn only_pub_methods_are_listed_in_byte_order() {
    let ty = type_of::<Student>();
    let names: Vec<_> = ty.methods().iter().map(|method| method.name()).collect();
    assert_eq!(
        names.join(" "),
        "Zed append cow explode fixed is_like keep longer name name_mut older rename sum"
    );
    assert!(
        names.iter().enumerate().all(|(index, name)| ty.method(index).unwrap().name() == *name
            && ty.method_by_name(name).is_ok())
    );
    let sum = ty.method_by_name("sum").unwrap();
    assert_eq!(
        (sum.to_string(), sum.signature().is_variadic()),
        ("sum(start: i64, rest: &[i64]) -> i64".into(), true)
    );
    assert_eq!(
        (ty.method_by_name("rename").unwrap().receiver(), type_of::<Box<Student>>().num_method()),
        (Passing::Mut, 13)
    );
    assert!(
        message(ty.method_by_name("oldre")).ends_with("no method `oldre`; did you mean `older`?")
    );
    assert_eq!(refusal(ty.method_by_name("count")), NotFound);
}

#[test]
fn arguments_are_borrowed_copied_or_moved() {
    let (mut ada, mut names, numbers) = (Student::new("Ada"), Vec::<String>::new(), vec![2i64, 3]);
    let on = value_of(&ada);
    assert_eq!(call(on, "older", &[value_of(&2u8)]).unwrap().take::<u8>().unwrap(), 22);
    assert_eq!(
        call(on, "longer", &[value_of(&String::from("Grace"))]).unwrap().value().string().unwrap(),
        "Grace"
    );
    assert!(
        call(on, "is_like", &[value_of(&Rc::new(Student::new("Ada")))])
            .unwrap()
            .take::<bool>()
            .unwrap()
    );
    let sums = [&[1i64][..], &[1, 2, 3]].map(|all| {
        call(on, "sum", &all.iter().map(value_of).collect::<Vec<_>>())
            .unwrap()
            .take::<i64>()
            .unwrap()
    });
    assert_eq!(sums, [1, 6]);
    assert_eq!(
        on.method_by_name("sum")
            .unwrap()
            .call_slice(&[value_of(&1i64), value_of(&numbers)])
            .unwrap()
            .take::<i64>()
            .unwrap(),
        6
    );
    on.method_by_name("append").unwrap().call_with([value_of_mut(&mut names).into()]).unwrap();
    assert_eq!(names, ["Ada"]);

    let old = value_of_mut(&mut ada)
        .method_by_name("rename")
        .unwrap()
        .call_with([Owned::new(String::from("Bea")).into()]);
    assert_eq!(old.unwrap().take::<String>().unwrap(), "Ada");
    value_of_mut(&mut ada)
        .method_by_name("name_mut")
        .unwrap()
        .call(&[])
        .unwrap()
        .value_mut()
        .elem()
        .unwrap()
        .set_string("Cy")
        .unwrap();
    assert_eq!(ada.name, "Cy");
}

#[test]
fn a_wrong_call_names_the_parameter_and_runs_nothing() {
    let ada = Student::new("Ada");
    let on = value_of(&ada);
    assert_eq!(
        message(call(on, "older", &[value_of(&2i64)])),
        "`call`, parameter `years: u8`, on `u8`: a `i64` was given"
    );
    assert!(message(call(on, "older", &[])).contains("(years: u8)"));
    assert_eq!(
        [
            refusal(call(on, "sum", &[])),
            refusal(call(on, "sum", &[value_of(&1i64), value_of(&1u8)]))
        ],
        [WrongType; 2]
    );
    assert_eq!(refusal(call(on, "older", &[on.field(1).unwrap()])), Unexported);
    assert_eq!(
        [
            refusal(call(on, "rename", &[])),
            refusal(call(on, "append", &[value_of(&Vec::<String>::new())]))
        ],
        [WrongPassing; 2]
    );
    assert_eq!(
        refusal(value_of_mut(&mut Rc::new(Student::default())).method_by_name("rename")),
        NotSettable
    );
    assert_eq!(ada.calls.get(), 0);

    #[derive(Reflect)]
    struct Private(Student, fn());
    let private = Private(ada, || {});
    assert_eq!(refusal(value_of(&private).field(0).unwrap().method_by_name("older")), Unexported);
    assert_eq!(refusal(value_of(&private).field(1).unwrap().call(&[])), Unexported);
}

#[test]
fn no_borrow_is_taken_for_static() {
    let (ada, local) = (Student::new("Ada"), String::from("local"));
    let on = value_of(&ada);
    assert_eq!(refusal(call(on, "name", &[]).unwrap().take::<&'static str>()), Borrowed);
    assert_eq!(refusal(call(on, "cow", &[]).unwrap().take::<Cow<'static, str>>()), Borrowed);
    assert_eq!(
        refusal(call(on, "longer", &[value_of(&"")]).unwrap().value().interface::<&'static str>()),
        Borrowed
    );
    assert_eq!(call(on, "fixed", &[]).unwrap().take::<Cow<'static, str>>().unwrap(), "fixed");
    assert_eq!(
        call(on, "keep", &[value_of(&"kept")]).unwrap().take::<&'static str>().unwrap(),
        "kept"
    );

    let (brief, keep): (&str, fn(&'static str)) = (&local, |_| {});
    assert_eq!(refusal(call(on, "keep", &[value_of_borrowed(&brief)])), Borrowed);
    assert_eq!(refusal(call(on, "keep", &[value_of(&local)])), WrongType);
    assert_eq!(refusal(value_of(&keep).call(&[value_of_borrowed(&brief)])), Borrowed);
    assert_eq!(
        refusal(value_of(&keep).call_with([call(on, "name", &[]).unwrap().into()])),
        Borrowed
    );
    assert_eq!(
        refusal(on.method_by_name("longer").unwrap().call_with([Owned::new(local).into()])),
        WrongPassing
    );
}

#[test]
fn a_panic_or_a_refusal_drops_each_argument_once() {
    let (ada, kept) = (Student::default(), Counted::default());
    let explode = value_of(&ada).method_by_name("explode").unwrap();
    let owned = || Arg::Owned(Owned::new(Counted::default()));
    assert!(
        catch_unwind(AssertUnwindSafe(|| explode.call_with([owned(), value_of(&kept).into()])))
            .is_err()
    );
    assert_eq!(refusal(explode.call_with([owned(), value_of(&1).into()])), WrongType);
    assert_eq!(Life::alive(), 1);
}

#[test]
fn generic_blocks_and_copy_receivers_work() {
    #[derive(Reflect)]
    struct Stack<'a, T>(Vec<T>, &'a str);
    #[reflect_core::methods]
    impl<'a, T> Stack<'a, T> {
        pub fn push(&mut self, item: T, label: &'a str) -> Option<&T> {
            (self.1, ()) = (label, self.0.push(item));
            self.0.last()
        }
    }
    #[derive(Reflect, Clone, Copy)]
    struct Meters(f32);
    #[reflect_core::methods]
    impl Meters {
        pub fn doubled(self) -> Self {
            Meters(self.0 * 2.0)
        }
    }
    let mut stack = Stack(vec![1u8], "");
    let pushed = value_of_mut(&mut stack)
        .method_by_name("push")
        .unwrap()
        .call(&[value_of(&2u8), value_of(&"two")]);
    assert_eq!(pretty(&pushed.unwrap()).to_string(), "Some(2)");
    assert_eq!(
        refusal(reflect_core::value_of_borrowed_mut(&mut stack).method_by_name("push")),
        Borrowed
    );
    assert_eq!(
        call(value_of(&Meters(2.0)), "doubled", &[]).unwrap().take::<Meters>().unwrap().0,
        4.0
    );
}

#[test]
fn methods_are_promoted_through_embed() {
    #[derive(Reflect, Default)]
    struct Graduate(#[reflect(embed)] pub Box<Student>);
    #[reflect_core::methods]
    impl Graduate {
        pub fn name(&self) -> u8 {
            7
        }
    }
    #[derive(Reflect, Default)]
    struct Twins(#[reflect(embed)] pub Student, #[reflect(embed)] pub Student);
    let mut graduate = Graduate::default();
    value_of_mut(&mut graduate)
        .method_by_name("rename")
        .unwrap()
        .call(&[value_of(&String::from("Di"))])
        .unwrap();
    assert_eq!(
        (&*graduate.0.name, call(value_of(&graduate), "name", &[]).unwrap().take::<u8>().unwrap()),
        ("Di", 7)
    );
    assert_eq!((value_of(&graduate).num_method(), type_of::<Twins>().num_method()), (13, 0));
    assert_eq!(refusal(value_of(&Twins::default()).method_by_name("older")), Ambiguous);
}

#[test]
fn function_pointers_are_called() {
    let add: fn(u8, String) -> String = |number, text| format!("{text}{number}");
    let (trim, bump): (fn(&str) -> &str, fn(&mut u8, &[u8])) =
        (str::trim, |total, more| *total += more[0]);
    let ty = value_of(&add).ty();
    assert_eq!(
        (ty.kind(), ty.num_in().unwrap(), ty.num_out().unwrap(), ty.is_variadic().unwrap()),
        (Kind::Func, 2, 1, false)
    );
    assert_eq!(
        (ty.signature().unwrap().params()[0].ty(), ty.out(0).unwrap()),
        (type_of::<u8>(), type_of::<String>())
    );
    assert_eq!(
        value_of(&add)
            .call(&[value_of(&1u8), value_of(&String::from("n"))])
            .unwrap()
            .take::<String>()
            .unwrap(),
        "n1"
    );
    let trimmed = value_of(&trim).call(&[value_of(" a ")]).unwrap();
    assert_eq!((trimmed.value().string().unwrap(), trimmed.value().can_interface()), ("a", false));
    let mut total = 1u8;
    value_of(&bump).call_with([value_of_mut(&mut total).into(), value_of(&[2u8]).into()]).unwrap();
    assert_eq!((total, value_of(&bump).ty().num_out().unwrap()), (3, 0));
}

#[reflect_core::interface]
trait Shape {
    fn area(&self) -> f64;
    fn scale(&mut self, by: f64);
    fn is_bigger(&self, other: &dyn Shape) -> bool {
        self.area() > other.area()
    }
}

#[reflect_core::interface]
trait Named: std::fmt::Debug {
    fn label(&self) -> &str;
}

#[derive(Reflect, std::fmt::Debug)]
#[reflect(implements(Shape, Named))]
pub struct Square(pub f64);

impl Shape for Square {
    fn area(&self) -> f64 {
        self.0 * self.0
    }
    fn scale(&mut self, by: f64) {
        self.0 *= by;
    }
}

impl Named for Square {
    fn label(&self) -> &str {
        "square"
    }
}

#[test]
fn values_are_cast_to_the_interfaces_that_they_list() {
    let (shape, named) = (type_of::<dyn Shape>(), type_of::<dyn Named>());
    assert!(
        type_of::<Square>().implements(shape)
            && type_of::<Box<dyn Shape + Send>>().implements(shape)
    );
    assert!(
        !type_of::<Student>().implements(shape)
            && !shape.implements(named)
            && shape.implements(type_of::<dyn Any>())
    );
    assert_eq!(
        shape.methods().iter().map(|method| method.name()).collect::<Vec<_>>(),
        ["area", "is_bigger", "scale"]
    );

    let mut boxed: Box<dyn Shape> = Box::new(Square(2.0));
    value_of_mut(&mut boxed).cast_mut::<dyn Shape>().unwrap().scale(2.0);
    value_of_mut(&mut boxed).method_by_name("scale").unwrap().call(&[value_of(&0.75)]).unwrap();
    assert_eq!(
        (value_of(&boxed).cast::<dyn Named>().unwrap().label(), boxed.area()),
        ("square", 9.0)
    );
    assert!(
        call(value_of(&boxed), "is_bigger", &[value_of(&Square(1.0))])
            .unwrap()
            .take::<bool>()
            .unwrap()
    );
    assert_eq!(
        [
            refusal(value_of(&1).cast::<dyn Shape>()),
            refusal(value_of(&1).cast::<dyn Shape + Send>())
        ],
        [WrongType; 2]
    );
    assert_eq!(value_of_borrowed(&boxed).cast::<dyn Shape>().unwrap().area(), 9.0);
    assert_eq!(value_of(&boxed).deep_copy().unwrap().take::<Box<dyn Shape>>().unwrap().area(), 9.0);
}

#[test]
fn interface_fields_reflect_their_concrete_value() {
    #[derive(Reflect, Debug)]
    struct Scene<'a> {
        pub brief: Box<dyn Shape + 'a>,
        pub sent: Box<dyn Shape + Send>,
        pub shared: std::sync::Arc<dyn Named + Send + Sync>,
        pub any: Vec<Box<dyn Any>>,
    }
    let (brief, sent, shared) =
        (Box::new(Square(1.0)), Box::new(Square(2.0)), std::sync::Arc::new(Square(3.0)));
    let mut scene = Scene { brief, sent, shared, any: vec![Box::new(4u8)] };
    value_of_mut(&mut scene).path("sent.0").unwrap().set(2.5).unwrap();
    let any = value_of(&scene).path("any[0]").unwrap();
    assert_eq!((any.kind(), any.elem().unwrap().interface::<u8>().unwrap()), (Kind::Interface, &4));
    assert_eq!(
        format!("{scene:?}"),
        "Scene { brief: Square(1.0), sent: Square(2.5), shared: Square(3.0), any: [4] }"
    );
    assert_eq!(
        sprintf!("%T %v", scene.brief, scene),
        "behaviour::calls::methods::Square {1 2.5 3 [4]}"
    );
}

#[test]
fn a_parameter_may_hide_a_borrow_of_a_type_parameter() {
    #[derive(Reflect, Clone, Copy)]
    #[reflect(bound = "T: Reflect + PartialEq + Copy")]
    struct One<T>(T);
    #[reflect_core::methods]
    impl<T: PartialEq + Copy> One<T> {
        #[reflect(skip)]
        fn is(&self, other: &T) -> bool {
            self.0 == *other
        }

        pub fn same(self, cell: std::cell::Cell<&str>) -> std::cell::Cell<&str> {
            cell
        }
    }
    #[derive(Reflect)]
    struct Many<T>(Vec<T>);
    #[reflect_core::methods]
    impl<T> Many<T> {
        pub fn fits(&self, extra: Option<&T>) -> bool {
            extra.is_none() || self.0.is_empty()
        }
    }
    let fits = value_of(&Many(vec![1u8]))
        .method_by_name("fits")
        .unwrap()
        .call(&[value_of(&Some(&1u8))])
        .unwrap()
        .take::<bool>();
    assert!(!fits.unwrap() && One(1).is(&1) && One(1).same("a".into()).get() == "a");
}
