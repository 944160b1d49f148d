//! Reflection can read a private type behind `dyn`, or a private field, but cannot change or build
//! it.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::Duration;

use reflect_core::ErrorKind::{NotFound, Unexported};
use reflect_core::{Any, Builder, Reflect, interface, methods, value_of, value_of_mut};
use reflect_fmt::pretty;
use reflect_tests::{message, refusal};

#[interface]
pub trait Session {
    fn level(&self) -> u8;
}

#[derive(Reflect, Clone)]
#[reflect(implements(Session))]
struct Login {
    pub level: Level,
}

#[derive(Reflect, Clone)]
pub struct Level(pub u8);

#[methods]
impl Level {
    pub fn raise(&mut self) {
        self.0 += 1;
    }

    pub fn of(&self, session: &dyn Session) -> u8 {
        session.level()
    }
}

impl Session for Login {
    fn level(&self) -> u8 {
        self.level.0
    }
}

#[methods]
impl Login {
    pub fn lower(&mut self) {
        self.level.0 = 0;
    }

    pub fn again(&self) -> Self {
        self.clone()
    }

    pub fn same(&self, other: &Self) -> bool {
        self.level.0 == other.level.0
    }
}

fn login() -> Login {
    Login { level: Level(1) }
}

fn session() -> Box<dyn Session> {
    Box::new(login())
}

#[test]
fn a_private_type_behind_dyn_is_read_and_nothing_else() {
    let mut session = session();
    assert_eq!(value_of(&session).path("level.0").unwrap().uint().unwrap(), 1);
    assert_eq!(pretty(&session).to_string(), "Login { level: Level(1) }");
    let refusals = [
        refusal(value_of_mut(&mut session).path("level.0").unwrap().set_uint(9)),
        refusal(value_of_mut(&mut session).path("level.0").unwrap().set(9u8)),
        refusal(value_of_mut(&mut *session).path("level").unwrap().interface_mut::<Level>()),
        refusal(value_of_mut(&mut session).elem().unwrap().set_zero()),
        refusal(value_of_mut(&mut session).path("level").unwrap().method_by_name("raise")),
        refusal(value_of(&session).deep_copy()),
        refusal(value_of(&*session).builder()),
        refusal(value_of(&*session).addr().unwrap().value().elem().unwrap().builder()),
    ];
    assert_eq!((refusals, session.level()), ([Unexported; 8], 1));
    let error = message(value_of(&session).path("level").unwrap().deep_copy());
    assert!(error.contains("private_types::Login` is a private type") && error.contains("`pub`"));

    let strong: Rc<dyn Session> = session.into();
    let weak = Rc::downgrade(&strong);
    assert_eq!(refusal(value_of(&weak).borrow().unwrap().value().builder()), Unexported);
}

#[test]
fn a_type_is_private_if_an_argument_is() {
    #[derive(Reflect)]
    pub struct Tree<T>(pub T, pub Vec<Tree<T>>);
    let all = |private: bool| -> Vec<Box<dyn Any>> {
        fn around<T: Reflect + std::fmt::Debug + 'static>(new: fn() -> T) -> Vec<Box<dyn Any>> {
            vec![
                Box::new(Vec::<T>::new()),
                Box::new((1, None::<T>)),
                Box::new(Mutex::new(new())),
                Box::new(HashMap::<u8, Result<T, ()>>::new()),
                Box::new(Tree(new(), Vec::new())),
            ]
        }
        #[derive(Reflect, Debug)]
        struct Private;
        if private { around(|| Private) } else { around(|| 0u8) }
    };
    assert!(all(true).iter().all(|any| refusal(value_of(&**any).builder()) == Unexported));
    assert!(all(false).iter().all(|any| value_of(&**any).builder().is_ok()));
}

#[test]
fn a_private_type_can_be_named_and_have_its_methods_called() {
    let mut session = session();
    value_of_mut(&mut *session).interface_mut::<Login>().unwrap().level.0 = 4;
    assert_eq!(value_of(&session).cast::<dyn Session>().unwrap().level(), 4);
    value_of_mut(&mut session).method_by_name("lower").unwrap().call(&[]).unwrap();
    assert_eq!(session.level(), 0);
    value_of_mut(&mut *session).set(login()).unwrap();

    let of = value_of(&Level(0)).method_by_name("of").unwrap();
    assert_eq!(of.call(&[value_of(&session)]).unwrap().take::<u8>().unwrap(), 1);
    let same = value_of(&session).method_by_name("same").unwrap();
    assert_eq!(refusal(same.call(&[value_of(&session)])), Unexported);
}

#[test]
fn a_result_of_a_private_type_stays_private() {
    let session = session();
    let again = || value_of(&session).method_by_name("again").unwrap().call(&[]).unwrap();
    assert_eq!(refusal(again().value_mut().path("level.0").unwrap().set_uint(9)), Unexported);
    assert_eq!(refusal(Builder::of::<Box<dyn Session>>().wrap(again())), Unexported);
    assert_eq!(again().take::<Login>().unwrap().level.0, 1);
}

thread_local!(static DROPPED: RefCell<Vec<u32>> = RefCell::default());

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Handle(u32);

impl Drop for Handle {
    fn drop(&mut self) {
        DROPPED.with_borrow_mut(|dropped| dropped.push(self.0));
    }
}

impl std::str::FromStr for Handle {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Handle, Self::Err> {
        text.parse().map(Handle)
    }
}

impl std::fmt::Display for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

#[test]
fn reading_builds_no_private_value() {
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Lease(pub Option<Box<Handle>>);
    #[derive(Reflect, Default)]
    enum Mode {
        #[default]
        Idle,
        Busy,
    }
    #[derive(Reflect)]
    struct Pool {
        leases: BTreeMap<Lease, u8>,
        hosts: BTreeMap<IpAddr, u8>,
        handle: Handle,
        modes: [Mode; 2],
        wait: Duration,
    }
    let pool = Pool {
        leases: [(Lease(Some(Handle(7).into())), 1)].into(),
        hosts: [("::1".parse().unwrap(), 2)].into(),
        handle: Handle(0),
        modes: [Mode::Idle, Mode::Busy],
        wait: Duration::ZERO,
    };
    let at = |path| value_of(&pool).path(path);
    assert_eq!(["leases[7]", "hosts[0::1]"].map(|path| at(path).unwrap().uint().unwrap()), [1, 2]);
    assert_eq!(refusal(at("leases[1234]")), NotFound);
    let zeros = ["handle", "modes[0]", "modes[1]", "wait"].map(|path| at(path).unwrap().is_zero());
    assert_eq!((zeros, DROPPED.take()), ([false, true, false, true], vec![]));
}

#[test]
fn a_private_argument_counts_wherever_it_is_held() {
    #[derive(Reflect, Debug)]
    struct Role;
    #[derive(Reflect)]
    pub struct Slot<T>(T);
    #[derive(Reflect)]
    #[reflect(bound = "T: Reflect")]
    pub struct Permit<T>(pub std::marker::PhantomData<T>);
    let all: [Box<dyn Any>; 3] = [
        Box::new(Slot(Role)),
        Box::new(Permit::<Role>(Default::default())),
        Box::new((|| Role) as fn() -> Role),
    ];
    assert!(all.iter().all(|any| refusal(value_of(&**any).builder()) == Unexported));
    assert_eq!(refusal(value_of(&all[2]).call(&[])), Unexported);
}
