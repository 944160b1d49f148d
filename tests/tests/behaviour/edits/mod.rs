//! Tests of all-or-nothing edits (setting by path and applying patches), and their shared helpers.

mod across_threads;
mod by_path;
mod locks;
mod order;
mod patches;
mod random_edits;
mod sharing;

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::hash::{Hash, Hasher};
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::{Rc, Weak};
use std::str::FromStr;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock};

use indexmap::IndexMap;
use reflect_core::{Any, Error, ErrorKind, Owned, Patch, Reflect, SendPatch, value_of_mut};
use reflect_tests::random::Rng;
use reflect_tests::{many, message, on_small_stack, refusal};

fn set<T: Reflect + 'static>(target: &mut T, path: &str, text: &str) -> Result<(), Error> {
    value_of_mut(target).parse_at(path, text)
}

fn replace<T: Reflect + 'static>(target: &mut T, new: T) -> Result<(), Error> {
    value_of_mut(target).build_at("", |_| Ok(Owned::new(new)))
}

fn patch<T: Reflect + 'static>(target: &mut T, old: &T, new: &T) -> Result<(), Error> {
    Patch::between(old, new).unwrap().apply(value_of_mut(target))
}

fn lock<T>(content: T) -> Arc<Mutex<T>> {
    Arc::new(Mutex::new(content))
}
