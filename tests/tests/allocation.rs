//! What must not allocate, and how memory grows, under an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Write;

use reflect_core::{Error, Path, Reflect, deep_equal, type_of, value_of, value_of_mut};

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });
thread_local!(static BYTES: Cell<usize> = const { Cell::new(0) });

// SAFETY: it only forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce() -> Result<(), Error>) -> usize {
    let before = ALLOCATIONS.get();
    work().unwrap();
    ALLOCATIONS.get() - before
}

#[derive(Reflect, reflect_fmt::Debug, Default)]
struct Base {
    pub id: u8,
    pub ratio: f32,
}

#[derive(Reflect, Default)]
struct Record {
    #[reflect(embed)]
    pub base: Base,
    pub name: String,
    pub list: Vec<Result<Option<Box<i32>>, ()>>,
    pub map: BTreeMap<u8, bool>,
    pub named: BTreeMap<String, u8>,
    pub cell: RefCell<u8>,
    private: u8,
}

#[reflect_core::methods]
impl Record {
    pub fn add(&self, a: u8, b: i128) -> i128 {
        i128::from(a) + b
    }
}

fn record() -> Record {
    Record {
        name: "name".into(),
        list: vec![Ok(Some(1.into()))],
        map: [(1, true)].into(),
        named: [("a".into(), 1)].into(),
        ..Record::default()
    }
}

#[test]
fn the_counter_counts() {
    assert_eq!(allocations(|| value_of(&String::from("a")).deep_copy().map(drop)), 2);
}

#[test]
fn navigation_getters_and_scalar_setters_allocate_nothing() {
    let (mut record, path) = (record(), Path::parse("named[\"a\"]").unwrap());
    let count = allocations(|| {
        let value = value_of(&record);
        type_of::<Record>().field_by_name("id")?;
        value.field_by_name("id")?.uint()?;
        value.field(1)?.string()?;
        value.path("list[0].0")?.elem()?.elem()?.interface::<i32>()?;
        value.path("map[1]")?.bool()?;
        value.at(&path)?.uint()?;
        value.path("cell")?.borrow()?.value().uint()?;
        assert_eq!(
            value.fields()?.count()
                + value.field(2)?.iter()?.count()
                + value.field(3)?.map_range()?.count(),
            9
        );

        let mut value = value_of_mut(&mut record);
        value.reborrow().path("base.ratio")?.set_float(0.5)?;
        value.reborrow().path("map[1]")?.set(false)?;
        value.reborrow().path("id")?.parse("7")?;
        value.field(1)?.set_string("same")
    });
    assert_eq!(count, 0);
}

#[test]
fn a_miss_allocates_nothing() {
    let mut record = record();
    let count = allocations(|| {
        let value = value_of(&record);
        assert!(
            value.field_by_name("nope").is_err()
                && value.path("list[9]").is_err()
                && value.method_by_name("nope").is_err()
        );
        assert!(value_of_mut(&mut record).path("private")?.set_uint(1).is_err());
        assert!(value_of_mut(&mut record).path("id")?.set_uint(999).is_err());
        Ok(())
    });
    assert_eq!(count, 0);
}

#[test]
fn a_call_with_scalars_allocates_nothing() {
    let record = record();
    let call = || {
        value_of(&record)
            .method_by_name("add")?
            .call(&[value_of(&1u8), value_of(&2i128)])?
            .take::<i128>()
    };
    assert_eq!(allocations(|| call().map(|sum| assert_eq!(sum, 3))), 0);
}

#[test]
fn a_flat_struct_is_printed_and_compared_without_allocating() {
    let (base, mut text) = (Base::default(), String::with_capacity(100));
    let count = allocations(|| {
        write!(text, "{base:?}").unwrap();
        deep_equal(&base, &Base::default()).map(|equal| assert!(equal))
    });
    assert_eq!((count, &*text), (0, "Base { id: 0, ratio: 0.0 }"));
}

#[test]
fn ten_times_the_input_takes_about_ten_times_the_memory() {
    type Rows = Vec<(String, Option<Box<u32>>, BTreeMap<u8, f32>)>;
    let rows = |len| -> Rows {
        (0..len).map(|n| (n.to_string(), Some(n.into()), [(1, 0.5)].into())).collect()
    };
    let jobs: [fn(&Rows, &Rows); 6] = [
        |a, _| drop(reflect_fmt::debug(a).to_string()),
        |a, _| drop(reflect_fmt::pretty(a).unlimited().to_string()),
        |a, _| drop(reflect_fmt::sprintf!("%+v", *a)),
        |a, b| assert_eq!(reflect_fmt::diff(a, b).iter().count(), 1),
        |a, _| drop(value_of(a).deep_copy().unwrap()),
        |a, _| drop(serde_json::to_string(&value_of(a)).unwrap()),
    ];
    for (index, job) in jobs.into_iter().enumerate() {
        let [small, large] = [1000, 10_000].map(|len| {
            let (a, mut b) = (rows(len), rows(len));
            b.remove(500);
            let before = BYTES.get();
            job(&a, &b);
            BYTES.get() - before
        });
        // A buffer that doubles can turn ten times into sixteen.
        assert!(large <= small * 17, "job {index}: {small} bytes, then {large}");
    }
}

#[test]
fn a_copy_or_a_zero_takes_about_its_own_size() {
    const LEN: usize = 1 << 20;
    let bytes = |work: &dyn Fn()| {
        let before = BYTES.get();
        work();
        BYTES.get() - before
    };
    let (plain, mixed): (Box<[u8]>, Box<[Option<u8>]>) =
        (vec![7; LEN].into(), vec![Some(7); LEN / 2].into());
    assert!(bytes(&|| drop(value_of(&plain).deep_copy().unwrap())) < LEN + 4096);
    assert!(bytes(&|| drop(value_of(&mixed).deep_copy().unwrap())) < LEN + 4096);
    assert!(bytes(&|| drop(reflect_core::Owned::zero::<Box<[u8; LEN]>>().unwrap())) < LEN + 4096);
}

#[test]
fn an_error_is_small() {
    assert!(size_of::<Error>() <= 64);
}
