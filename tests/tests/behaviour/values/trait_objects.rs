//! Trait objects work with `Send` and `Sync`, inside cells, and as the values of a map.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

use reflect_core::{
    Any, Builder, ErrorKind, Owned, Patch, Reflect, deep_equal, value_of, value_of_mut,
};

#[reflect_core::interface]
pub trait Part: fmt::Debug {
    fn size(&self) -> u64;
}

#[derive(Reflect, Debug)]
#[reflect(implements(Part))]
pub struct Bolt {
    pub size: u128,
}

#[derive(Reflect, Debug)]
#[reflect(implements(Part))]
pub struct Local(pub Rc<u64>);

#[derive(Reflect, Debug)]
struct Private(pub u64);

impl Part for Bolt {
    fn size(&self) -> u64 {
        self.size as u64
    }
}

impl Part for Local {
    fn size(&self) -> u64 {
        *self.0
    }
}

impl Part for Private {
    fn size(&self) -> u64 {
        self.0
    }
}

#[test]
fn only_a_send_type_goes_behind_dyn_send() {
    let sendable = Builder::of::<Arc<dyn Part + Send + Sync>>();
    let part: Arc<dyn Part + Send + Sync> =
        sendable.wrap(Owned::new(Bolt { size: 3 })).unwrap().take().unwrap();
    assert_eq!(std::thread::spawn(move || part.size()).join().unwrap(), 3);
    let refused = sendable.wrap(Owned::new(Local(Rc::new(1)))).unwrap_err();
    assert!(refused.to_string().contains("`Send` and `Sync`"), "{refused}");
    assert!(value_of(&Local(Rc::new(1))).cast::<dyn Part + Send>().is_err());
    assert!(Builder::of::<Box<dyn Any + Send>>().wrap(Owned::new(Rc::new(1))).is_err());
    assert!(Builder::of::<Box<dyn Any + Send>>().wrap(Owned::new(1)).is_ok());
}

#[derive(Reflect, Debug)]
pub struct Rig {
    pub cell: Rc<RefCell<dyn Part>>,
    pub lock: Arc<Mutex<dyn Part + Send>>,
    pub shared: Box<RwLock<dyn Part>>,
}

fn rig(size: u128) -> Rig {
    let bolt = || Bolt { size };
    Rig {
        cell: Rc::new(RefCell::new(bolt())),
        lock: Arc::new(Mutex::new(bolt())),
        shared: Box::new(RwLock::new(bolt())),
    }
}

#[test]
fn a_cell_of_a_dyn_value_is_read_set_compared_and_patched() {
    let (mut first, second) = (rig(1), rig(2));
    let other_owner = first.cell.clone();
    assert_eq!(format!("{:?}", reflect_fmt::debug(&first)), format!("{first:?}"));
    assert!(!deep_equal(&first, &second).unwrap());
    Patch::between(&first, &second).unwrap().apply(value_of_mut(&mut first)).unwrap();
    assert!(deep_equal(&first, &second).unwrap() && other_owner.borrow().size() == 2);
    for path in ["cell.size", "lock.size", "shared.size"] {
        value_of_mut(&mut first).parse_at(path, "7").unwrap();
    }
    assert!(deep_equal(&first, &rig(7)).unwrap());
    let _held = other_owner.borrow_mut();
    assert_eq!(
        value_of(&first).with_path("cell.size", |_| ()).unwrap_err().kind(),
        ErrorKind::WouldBlock
    );
    assert_eq!(value_of(&second.lock).deep_copy().unwrap_err().kind(), ErrorKind::NotBuildable);
}

#[test]
fn a_cell_keeps_a_private_type_private_and_a_masking_debug_in_use() {
    let mut private: Rc<RefCell<dyn Part>> = Rc::new(RefCell::new(Private(1)));
    assert_eq!(
        value_of_mut(&mut private).parse_at("0", "2").unwrap_err().kind(),
        ErrorKind::Unexported
    );

    #[reflect_core::interface]
    pub trait Key {}
    impl Key for Bolt {}
    impl fmt::Debug for dyn Key + '_ {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("***")
        }
    }
    let key: Rc<RefCell<dyn Key>> = Rc::new(RefCell::new(Bolt { size: 4711 }));
    assert_eq!(format!("{:?}", reflect_fmt::debug(&key)), format!("{key:?}"));
    let weak = Rc::downgrade(&key);
    let shown = format!(
        "{} {} {}",
        reflect_fmt::pretty(&(&key, &weak)),
        reflect_fmt::json(&key),
        reflect_fmt::sprintf!("%+v %v", key, *key)
    );
    assert!(!shown.contains("4711"), "{shown}");
}

#[test]
fn an_owned_value_becomes_a_dyn_any() {
    let counted = Rc::new(5u8);
    let mut any =
        Owned::new((counted.clone(), 1u128, String::new(), [0u8; 64])).into_any().unwrap();
    value_of_mut(&mut any).parse_at("2", "text").unwrap();
    let copy = value_of(&any).deep_copy().unwrap().take::<Box<dyn Any>>().unwrap();
    let shared: Rc<dyn Any> = any.into();
    assert!(value_of(&*shared).deep_equal(value_of(&*copy)).unwrap());
    assert_eq!(value_of(&copy).path("2").unwrap().string().unwrap(), "text");
    drop(shared);
    assert_eq!(Rc::strong_count(&counted), 1);
    assert!(value_of(&*Owned::new(()).into_any().unwrap()).ty().is::<()>());
}

type Record = BTreeMap<String, Owned<'static>>;

#[test]
fn a_map_of_owned_values_is_copied_patched_and_set() {
    #[derive(Reflect)]
    pub struct Login(#[reflect(redact)] pub String);
    let secret = Owned::new(Login("hunter2".into())).into_fields().unwrap().remove(0);
    let mut old = Record::from([("age".into(), Owned::new(36u8)), ("password".into(), secret)]);
    let mut new: Record = value_of(&old).deep_copy().unwrap().take().unwrap();
    value_of_mut(&mut new).parse_at("age", "37").unwrap();
    value_of_mut(&mut new).build_at("tags", |slot| slot.wrap(Owned::new(vec![1]))).unwrap();
    assert!(value_of_mut(&mut new).parse_at("age", "old").is_err());
    let patch = Patch::between(&old, &new).unwrap();
    patch.apply(value_of_mut(&mut old)).unwrap();
    assert_eq!(
        reflect_fmt::sprintf!("%v %v", old, new),
        ["map[age:37 password:<redacted> tags:[1]]"; 2].join(" ")
    );
    patch.inverse().apply(value_of_mut(&mut old)).unwrap();
    assert_eq!(reflect_fmt::sprintf!("%v", old), "map[age:36 password:<redacted>]");
}
