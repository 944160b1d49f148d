//! Our `Debug` derive prints what std's prints, and also handles cycles, deep nesting and locks.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::{self, Write};
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use reflect_core::{Reflect, value_of};
use reflect_fmt::{Debug, debug, pretty};
use reflect_tests::{Link, many, on_small_stack};

/// Compares the tables with std's own `Debug`, also as the field of a struct that derives ours.
macro_rules! assert_as_std {
    ($($ty:ty = $value:expr;)*) => {$({
        #[derive(Reflect, Debug)]
        struct Holder<'a>(&'a (), $ty);
        let holder = Holder(&(), $value);
        let theirs = fmt::from_fn(|f| f.debug_tuple("Holder").field(&holder.0).field(&holder.1).finish());
        assert_eq!(format!("{holder:?} {holder:#?} {holder:#06x?}"), format!("{theirs:?} {theirs:#?} {theirs:#06x?}"));
    })*};
}

#[test]
fn stds_types_print_as_std_prints_them() {
    let strong = Rc::new(1);
    assert_as_std! {
        std::mem::ManuallyDrop<u8> = std::mem::ManuallyDrop::new(1);
        (OnceCell<u8>, OnceCell<u8>, OnceLock<u8>, OnceLock<u8>) = (OnceCell::new(), 1.into(), OnceLock::new(), 2.into());
        (Weak<u8>, Weak<u8>, std::pin::Pin<Box<u8>>) = (Weak::new(), Rc::downgrade(&strong), Box::pin(1));
        (std::sync::atomic::AtomicI8, std::num::NonZeroI16, Cell<(u8,)>) = ((-1).into(), std::num::NonZeroI16::MIN, Cell::new((1,)));
        (std::ops::Range<u8>, std::ops::RangeInclusive<u8>, std::marker::PhantomData<str>) = (1..20, 1..=20, std::marker::PhantomData);
        (std::time::Duration, Box<std::path::Path>, &'a std::ffi::CStr) = (std::time::Duration::from_millis(1500), std::path::Path::new("a\n").into(), c"b");
        (*const u8, fn(u8) -> u8, std::sync::mpsc::Sender<u8>) = (std::ptr::dangling(), |x| x, std::sync::mpsc::channel().0);
        (std::borrow::Cow<'a, [u8]>, num_complex::Complex32) = (vec![1].into(), num_complex::Complex32::I);
        (std::collections::HashMap<u8, ()>, indexmap::IndexSet<u8>) = ([(1, ()), (2, ()), (3, ())].into(), [2, 1].into());
        (&'a dyn fmt::Debug, Box<dyn std::error::Error + Send>) = (&(1, 2), Box::new(fmt::Error));
        Option<Option<()>> = Some(None);
    }
}

#[test]
fn held_and_poisoned_locks_print_as_std_prints_them() {
    let all = (Mutex::new(1), RwLock::new(2), RefCell::new(3), Mutex::new(4));
    _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        all.3.lock().map(|_held| panic!("on purpose"))
    }));
    let _held = (all.0.lock(), all.1.write(), all.2.borrow_mut());
    assert_eq!(format!("{0:?} {0:#?} {0:12?}", debug(&all)), format!("{all:?} {all:#?} {all:12?}"));
    assert_eq!(
        pretty(&all).to_string(),
        "(Mutex(<locked>), RwLock(<locked>), RefCell(<borrowed>), Mutex(4))"
    );
}

#[test]
fn generic_code_needs_only_debug() {
    #[derive(Reflect, Debug)]
    struct Pair<A, B: ?Sized>(A, Box<B>);
    #[derive(Reflect, Debug)]
    #[repr(C, packed)]
    struct Packed<T>(u8, T);
    fn show<T: Debug + Copy>(value: T) -> String {
        format!("{:?}", Pair::<_, dyn Debug>(Packed(1, value), Box::new(2)))
    }
    assert_eq!(show(std::num::Wrapping(5u64)), "Pair(Packed(1, 5), 2)");
}

#[test]
fn a_field_with_only_a_table_prints_wherever_it_stands() {
    #[derive(Reflect)]
    struct Silent(u8);
    #[derive(Reflect, Debug)]
    struct Tail(Silent);
    #[derive(Reflect, Debug)]
    struct Generic<T>(T, Silent);
    assert_eq!(
        format!("{:?}", Generic(Tail(Silent(1)), Silent(2))),
        "Generic(Tail(Silent(1)), Silent(2))"
    );
    assert_eq!(
        format!("{:?} {}", value_of(&Silent(1)), debug(&value_of(&1u8))),
        format!("Value({}) 1", value_of(&Silent(1)).ty())
    );
}

#[test]
fn skip_prints_as_stds_non_exhaustive() {
    #[derive(Reflect, Debug)]
    #[allow(dead_code)]
    enum Skips {
        Named {
            a: u8,
            #[reflect(skip)]
            b: u8,
        },
        Tuple(u8, #[reflect(skip)] u8),
        Only {
            #[reflect(skip)]
            b: u8,
        },
        Lone(#[reflect(skip)] u8),
    }
    let ours =
        [Skips::Named { a: 1, b: 2 }, Skips::Tuple(1, 2), Skips::Only { b: 2 }, Skips::Lone(2)];
    let theirs: [&dyn Debug; 4] = [
        &fmt::from_fn(|f| f.debug_struct("Named").field("a", &1).finish_non_exhaustive()),
        &fmt::from_fn(|f| f.debug_tuple("Tuple").field(&1).finish_non_exhaustive()),
        &fmt::from_fn(|f| f.debug_struct("Only").finish_non_exhaustive()),
        &fmt::from_fn(|f| f.debug_tuple("Lone").finish_non_exhaustive()),
    ];
    assert_eq!(format!("{ours:?} {ours:#?}"), format!("{theirs:?} {theirs:#?}"));
}

#[derive(Reflect, Debug)]
struct Node(RefCell<Vec<Rc<Node>>>);

#[test]
fn a_cycle_is_marked_at_any_depth_and_sharing_is_not() {
    let leaf = Rc::new(Node(vec![].into()));
    assert_eq!(
        format!("{:?}", Node(vec![leaf.clone(), leaf.clone()].into())).matches("Node").count(),
        3
    );
    for (outside, inside) in [(0, 0), (0, 40), (40, 0), (40, 40)] {
        let wrap =
            |node, levels| (0..levels).fold(node, |node, _| Rc::new(Node(vec![node].into())));
        let ring = wrap(leaf.clone(), inside);
        leaf.0.borrow_mut().push(ring.clone());
        let text =
            format!("{:?}", Node(vec![wrap(ring.clone(), outside), wrap(ring, outside)].into()));
        assert_eq!(
            (text.matches("<cycle>").count(), text.matches("Node").count()),
            (2, 1 + 2 * (outside + inside + 1))
        );
        leaf.0.take();
    }
}

#[test]
fn a_ring_of_mutexes_ends_where_std_ends_it() {
    #[derive(Reflect, Debug)]
    struct Ring(Mutex<Option<Arc<Ring>>>);
    let ring = Arc::new(Ring(None.into()));
    *ring.0.lock().unwrap() = Some(ring.clone());
    let theirs = fmt::from_fn(|f| f.debug_tuple("Ring").field(&ring.0).finish());
    assert_eq!(format!("{ring:?}"), format!("{theirs:?}"));
    assert_eq!(pretty(&ring).to_string(), "Ring(Mutex(Some(<cycle to the root>)))");
    *ring.0.lock().unwrap() = None;
}

#[test]
fn a_cycle_through_a_mutex_and_a_cell_ends_alike_under_any_number_of_pointers() {
    #[derive(Reflect, Debug, Default)]
    struct Knot(Mutex<Option<Rc<Knot>>>, RefCell<Option<Rc<Knot>>>);
    #[derive(Reflect, Debug)]
    enum Above {
        In(Rc<Above>),
        At(Rc<Knot>),
    }
    let knot = Rc::new(Knot::default());
    *knot.0.lock().unwrap() = Some(knot.clone());
    knot.1.replace(Some(knot.clone()));
    let mut above = Above::At(knot.clone());
    let core = format!("{above:?}");
    for depth in 1..40 {
        above = Above::In(above.into());
        // The room is bounded, so that a text without end is a failure and no hang.
        let (mut room, expected) = ([0; 2000], "In(".repeat(depth) + &core + &")".repeat(depth));
        std::io::Write::write_fmt(&mut &mut room[..], format_args!("{above:?}")).unwrap();
        assert_eq!(str::from_utf8(&room).unwrap().trim_end_matches('\0'), expected);
    }
    *knot.0.lock().unwrap() = None;
    knot.1.take();
}

#[test]
fn a_cycle_of_foreign_types_is_cut() {
    #[derive(Reflect, fmt::Debug)]
    struct Theirs(RefCell<Vec<Rc<Theirs>>>);
    reflect_tests::on_stack(2 << 20, || {
        let theirs = Rc::new(Theirs(vec![].into()));
        theirs.0.replace(vec![theirs.clone(), theirs.clone()]);
        let texts = [
            format!("{:?}", debug(&theirs)),
            format!("{:#?}", debug(&theirs)),
            pretty(&theirs).to_string(),
            reflect_fmt::sprintf!("%v", theirs),
        ];
        assert!(texts.iter().all(|text| text.ends_with("<cut: a cycle, or too much to print>")));
        theirs.0.take();
    });
}

#[test]
fn a_cycle_that_comes_back_through_a_foreign_debug_is_marked() {
    #[derive(fmt::Debug)]
    struct Bridge(#[allow(dead_code)] Rc<Mixed>);
    #[derive(Reflect, Debug)]
    struct Mixed(RefCell<Vec<Bridge>>);
    let mixed = Rc::new(Mixed(vec![].into()));
    mixed.0.replace(vec![Bridge(mixed.clone()), Bridge(mixed.clone())]);
    assert_eq!(
        format!("{mixed:?}"),
        "Mixed(RefCell { value: [Bridge(<cycle>), Bridge(<cycle>)] })"
    );
    mixed.0.take();
}

#[test]
fn a_foreign_debug_in_a_deep_tree_is_never_cut() {
    #[derive(fmt::Debug)]
    struct Spanned<T>(T);
    #[derive(Reflect, Debug)]
    enum Expr {
        One,
        Neg(Box<Spanned<Expr>>),
    }
    reflect_tests::on_stack(8 << 20, || {
        let tree = (0..500).fold(Expr::One, |inner, _| Expr::Neg(Box::new(Spanned(inner))));
        assert!(format!("{tree:?}") == "Neg(Spanned(".repeat(500) + "One" + &"))".repeat(500));
    });
}

/// Counts what it is given, and fails after `room` bytes.
struct Meter {
    room: usize,
    largest: usize,
    calls_after_failure: usize,
}

impl Write for Meter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.calls_after_failure += usize::from(self.room == 0);
        (self.room, self.largest) =
            (self.room.saturating_sub(text.len()), self.largest.max(text.len()));
        if self.room == 0 { Err(fmt::Error) } else { Ok(()) }
    }
}

#[test]
fn a_long_list_streams_whole_and_stops_at_an_error() {
    on_small_stack(|| {
        let (chain, len) =
            (Link::chain(many()), "Link(Some())".len() * many() + "Link(None)".len());
        let mut meter = Meter { room: len + 1, largest: 0, calls_after_failure: 0 };
        assert_eq!(
            (write!(meter, "{chain:?}"), meter.room, meter.largest < 1024),
            (Ok(()), 1, true)
        );
        meter.room = 5000;
        assert_eq!((write!(meter, "{chain:?}"), meter.calls_after_failure), (Err(fmt::Error), 0));
    });
}

#[test]
fn a_leafs_own_error_is_returned() {
    struct Fails;
    impl Debug for Fails {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            Err(fmt::Error)
        }
    }
    #[derive(Reflect, Debug)]
    struct Holder(u8, Fails, u8);
    let mut text = String::new();
    assert_eq!(
        (write!(text, "{:?}", Holder(1, Fails, 2)), &*text),
        (Err(fmt::Error), "Holder(1, ")
    );
}

#[test]
fn pointers_take_every_flag_as_in_std() {
    type Thin = (*const u8, *mut u8, std::ptr::NonNull<u8>, fn(u8) -> u8);
    type Wide = (*const [u8], *const str, std::ptr::NonNull<[u8]>, *const dyn fmt::Debug);
    mod by_std {
        #[derive(Debug)]
        pub struct Pointers<T>(pub T);
    }
    #[derive(Reflect, Debug)]
    struct Pointers((Thin, Wide));

    let (null, bytes) = (std::ptr::null_mut(), std::ptr::NonNull::from(&[1u8, 2][..]));
    let thin: Thin = (std::ptr::dangling(), null, bytes.cast(), |x| x);
    let wide: Wide = (bytes.as_ptr(), "text", bytes, &1);
    let (ours, theirs) = (Pointers((thin, wide)), by_std::Pointers((thin, wide)));
    let all = |value: &dyn fmt::Debug| {
        format!(
            "{0:x?} {0:#x?} {0:#X?} {0:+#?} {0:#.1?} {0:#0x?} {0:*<#x?} {0:#1$x?} {0:*^#24.1x?} {0:+024?}",
            value, 0
        )
    };
    assert_eq!(all(&ours), all(&theirs));
    assert_eq!(all(&debug(&ours)), all(&theirs));
    assert_eq!(all(&debug(&thin.0)), all(&thin.0));
}
