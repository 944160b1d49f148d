//! `assign_from` copies fields by name, and copies use a type's `Clone` where that is correct.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use reflect_core::{ErrorKind, Owned, Reflect, value_of, value_of_mut};

fn assign<T: Reflect + 'static, S: Reflect + 'static>(
    target: &mut T,
    source: &S,
) -> Result<Vec<String>, ErrorKind> {
    value_of_mut(target).assign_from(value_of(source)).map_err(|error| error.kind())
}

fn converted<T: Reflect + 'static, S: Reflect + 'static>(mut target: T, source: S) -> Option<T> {
    assign(&mut target, &source).ok().map(|_| target)
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Email(String);

#[derive(Reflect, Debug, PartialEq)]
pub enum Role {
    Guest,
    Admin { level: u8 },
}

#[derive(Reflect, Debug, PartialEq)]
pub struct Line {
    pub role: Role,
    pub count: u16,
}

#[derive(Reflect, Debug, PartialEq)]
pub struct User {
    pub name: Arc<str>,
    pub email: Email,
    pub nick: Option<Box<String>>,
    pub lines: Vec<Line>,
    pub limits: HashMap<String, u8>,
    pub password: String,
    id: u64,
}

#[derive(Reflect)]
pub enum RoleRow {
    Admin { level: i64, since: u32 },
}

#[derive(Reflect)]
pub struct LineRow {
    pub role: RoleRow,
    pub price: u8,
}

#[derive(Reflect)]
pub struct Names {
    pub name: &'static str,
    pub nick: String,
}

#[derive(Reflect)]
pub struct Row {
    #[reflect(embed)]
    pub names: Names,
    pub email: Option<Email>,
    pub lines: [LineRow; 1],
    pub limits: BTreeMap<&'static str, f64>,
    #[reflect(redact)]
    pub password: String,
    pub id: u64,
    note: u8,
}

fn user() -> User {
    let (email, limits) =
        (Email("old".into()), HashMap::from([("disk".into(), 1), ("cpu".into(), 1)]));
    User {
        name: "".into(),
        email,
        nick: None,
        lines: Vec::new(),
        limits,
        password: String::new(),
        id: 1,
    }
}

fn row(cpu: f64) -> Row {
    Row {
        names: Names { name: "ada", nick: "a".into() },
        email: Some(Email("new".into())),
        lines: [LineRow { role: RoleRow::Admin { level: 3, since: 0 }, price: 0 }],
        limits: BTreeMap::from([("cores", 8.0), ("cpu", cpu)]),
        password: "hunter2".into(),
        id: 2,
        note: 0,
    }
}

#[test]
fn it_copies_by_name_and_lists_what_it_left() {
    let mut target = user();
    let unmatched = assign(&mut target, &row(2.0)).unwrap();
    assert_eq!(unmatched, ["lines[0].role.since", "lines[0].price", "password", "id", "note"]);
    let expected = User {
        name: "ada".into(),
        email: Email("new".into()),
        nick: Some(Box::new("a".into())),
        lines: vec![Line { role: Role::Admin { level: 3 }, count: 0 }],
        limits: HashMap::from([("disk".into(), 1), ("cpu".into(), 2), ("cores".into(), 8)]),
        ..user()
    };
    assert_eq!(target, expected);
}

#[test]
fn a_failure_changes_nothing() {
    let mut target = user();
    assert_eq!(assign(&mut target, &row(2.5)), Err(ErrorKind::Overflow));
    assert_eq!(assign(&mut target, &7), Err(ErrorKind::WrongType));
    assert_eq!(target, user());
}

#[test]
fn numbers_convert_only_without_loss() {
    assert_eq!((converted(0f32, 0.5f64), converted(0f32, 0.1f64)), (Some(0.5), None));
    assert_eq!(
        (converted(0f64, 1u64 << 53), converted(0f64, (1u64 << 53) + 1)),
        (Some(2f64.powi(53)), None)
    );
    assert_eq!(
        (converted(0u8, -1), converted(0u8, 'a'), converted(0u8, true), converted(0u8, "1")),
        (None, None, None, None)
    );
    assert_eq!(
        (converted([0u8; 2], vec![1, 2]), converted([0u8; 2], vec![1, 2, 3])),
        (Some([1, 2]), None)
    );
    assert_eq!(converted(BTreeSet::from([9u8]), vec![1, 2]), Some(BTreeSet::from([1, 2])));
    assert_eq!(
        (converted(Some(1u8), None::<i8>), converted(vec![1u8], vec![None::<u8>])),
        (Some(None), None)
    );
}

#[test]
fn a_secret_goes_only_into_a_secret() {
    #[derive(Reflect, Default)]
    pub struct Vault {
        #[reflect(redact)]
        pub password: Option<String>,
    }
    let (mut vault, mut record) = (Vault::default(), BTreeMap::<String, Owned<'static>>::new());
    assign(&mut vault, &row(1.0)).unwrap();
    assert_eq!(vault.password.as_deref(), Some("hunter2"));
    assert_eq!(assign(&mut record, &vault).unwrap(), ["password"]);
    assert!(record.is_empty());
    let mut text = String::new();
    assert!(
        value_of_mut(&mut text).assign_from(value_of(&vault).field(0).unwrap()).is_err()
            && text.is_empty()
    );
}

#[test]
fn a_record_of_owned_values_is_filled_and_read() {
    let mut record = BTreeMap::from([("nick".to_string(), Owned::new(0))]);
    assign(&mut record, &row(1.0).names).unwrap();
    let mut target = user();
    assert!(assign(&mut target, &record).unwrap().is_empty());
    assert_eq!((&*target.name, target.nick), ("ada", Some(Box::new("a".into()))));
}

#[test]
fn shared_cells_are_written_in_place_and_cycles_end() {
    let mut shared = Rc::new(RefCell::new((1u8, 2u8)));
    let other_owner = shared.clone();
    assign(&mut shared, &(Cell::new(5),)).unwrap();
    assert_eq!(*other_owner.borrow(), (5, 2));

    #[derive(Reflect)]
    pub struct Ring(pub u8, pub RefCell<Option<Rc<Ring>>>);
    #[derive(Reflect)]
    pub struct Chain(pub u8, pub Option<Box<Chain>>);
    let ring = Rc::new(Ring(1, RefCell::new(None)));
    *ring.1.borrow_mut() = Some(ring.clone());
    assert_eq!(assign(&mut Chain(0, None), &ring), Err(ErrorKind::TooDeep));
    ring.1.take();
}

#[test]
fn deep_copy_uses_clone_unless_that_would_share_a_cell() {
    #[derive(Reflect, Clone)]
    pub struct Counter(Cell<u8>);
    #[derive(Reflect, Clone)]
    pub struct Handle(Rc<Cell<u8>>);
    #[derive(Reflect, Clone)]
    pub struct Wrapped<T>(T);
    #[derive(Reflect)]
    pub struct Both(pub Counter, pub Wrapped<u8>);
    let copy: Both =
        value_of(&Both(Counter(1.into()), Wrapped(2))).deep_copy().unwrap().take().unwrap();
    assert_eq!((copy.0.0.get(), copy.1.0), (1, 2));
    assert_eq!(
        value_of(&Handle(Rc::default())).deep_copy().unwrap_err().kind(),
        ErrorKind::NotCopyable
    );
}

#[test]
fn embedded_fields_follow_the_rules_of_promotion() {
    #[derive(Reflect)]
    pub struct Base {
        pub id: u32,
        pub ip: std::net::Ipv4Addr,
    }
    #[derive(Reflect)]
    pub struct Outer {
        pub id: u32,
        #[reflect(embed)]
        pub base: Base,
    }
    #[derive(Reflect)]
    pub struct Flat {
        pub id: u32,
        pub ip: std::net::Ipv4Addr,
    }
    let mut flat = vec![Flat { id: 0, ip: 0.into() }];
    assert_eq!(
        assign(&mut flat[0], &Outer { id: 1, base: Base { id: 2, ip: 3.into() } }).unwrap(),
        ["base.id"]
    );
    assert_eq!((flat[0].id, flat[0].ip), (1, 3.into()));
    assert_eq!(
        converted(Vec::<Outer>::new(), flat).unwrap()[0].base.ip,
        std::net::Ipv4Addr::from(3)
    );
}

#[test]
fn nested_options_and_private_fields_of_one_type_keep_their_meaning() {
    assert_eq!(converted(Some(Some(1u8)), Some(None::<u8>)), Some(Some(None)));
    assert_eq!(converted(None::<Option<u8>>, Some(None::<i8>)), Some(Some(None)));
    #[derive(Reflect, Clone, Default)]
    pub struct Account {
        pub id: u8,
        is_admin: bool,
    }
    let mut target = Vec::<Account>::new();
    assert_eq!(
        assign(&mut target, &vec![Account { id: 1, is_admin: true }]).unwrap(),
        ["[0].is_admin"]
    );
    assert_eq!((target[0].id, target[0].is_admin), (1, false));
}
