//! Our `Debug` derive and std's print the same text for random values of identical types.

use std::fmt::Debug;

use reflect_fmt::{debug, pretty};
use reflect_tests::random::{Random, Rng};

/// Hand-written, over several lines, and sensitive to flags.
struct Written(u8);

impl Debug for Written {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("written\n\n")?;
        self.0.fmt(f)?;
        f.write_str(if self.0.is_multiple_of(2) { "\n" } else { "" })
    }
}

impl Random for Written {
    fn random(rng: &mut Rng, _: usize) -> Written {
        Written(rng.u8(..))
    }
}

macro_rules! twins {
    ($($module:ident $derives:tt)*) => {$(
        #[allow(dead_code)]
        mod $module {
            use std::cell::{Cell, RefCell};
            use std::collections::{BTreeMap, BTreeSet, VecDeque};
            use std::rc::Rc;
            use std::sync::{Mutex, RwLock};

            reflect_tests::random_types! {
                $derives
                unit Unit;
                struct NoFields {}
                struct NoElements ()
                struct Integers (i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize)
                struct Scalars { single: f32, double: f64, truth: bool, letter: char, text: String, nothing: () }
                struct Cells (Cell<u8>, RefCell<Option<f32>>, Mutex<(u8,)>, RwLock<Vec<char>>)
                enum Node {
                    Leaf,
                    Empty(),
                    Bare {},
                    Odd(Unit, NoFields, NoElements),
                    Integers(Integers),
                    Scalars(Box<Scalars>),
                    Cells(Cells),
                    Written(super::Written, Option<super::Written>),
                    Lists { list: Vec<Node>, queue: VecDeque<(f64, String)>, array: [u8; 2], none: [u8; 0] },
                    Maps { map: BTreeMap<(i8, String), Node>, set: BTreeSet<Option<char>> },
                    Pointers(Option<Rc<Node>>, Result<Vec<Node>, (bool,)>),
                }
            }
        }
    )*};
}
twins! {
    theirs [Debug]
    ours [reflect_core::Reflect, reflect_fmt::Debug]
    both [reflect_core::Reflect, Debug]
    bare [reflect_core::Reflect]
}

#[track_caller]
fn assert_same(ours: &dyn Debug, theirs: &dyn Debug) {
    macro_rules! each {
        ($($format:literal)*) => {$(assert_eq!(format!($format, ours), format!($format, theirs), "{}", $format);)*};
    }
    each!("{:?}" "{:#?}" "{:x?}" "{:#06X?}" "{:#x?}" "{:7?}" "{:*<5?}" "{:é^#9.2?}" "{:>+08.3?}" "{:+?}" "{:.0?}" "{:-?}" "{:0?}");
}

fn value<T: Random>(seed: u64) -> T {
    T::random(&mut Rng::with_seed(seed), 4)
}

#[test]
fn every_shape_prints_as_std_prints_it() {
    for seed in 0..600 {
        let (theirs, ours) = (value::<theirs::Node>(seed), value::<ours::Node>(seed));
        assert_same(&ours, &theirs);
        assert_same(&Some([&ours]), &Some([&theirs]));
        assert_eq!(format!("{ours:\n>#3?}"), format!("{theirs:\n>#3?}"));
        assert_same(&debug(&(0, value::<bare::Node>(seed))), &(0, &theirs));
        assert_same(&debug(&[value::<both::Node>(seed)]), &[&theirs]);
    }
}

#[test]
fn every_class_of_float_prints_as_std_prints_it() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..reflect_tests::many() / 10 {
        let floats = <(f32, f64)>::random(&mut rng, 0);
        assert_eq!(debug(&floats).to_string(), format!("{floats:?}"));
    }
}

#[test]
fn stds_derive_looks_as_good_as_ours() {
    for seed in 0..600 {
        let (both, ours) = (value::<both::Node>(seed), value::<ours::Node>(seed));
        assert_eq!(pretty(&both).to_string(), pretty(&ours).to_string());
        assert_eq!(reflect_fmt::sprintf!("%+v", both), reflect_fmt::sprintf!("%+v", ours));
    }
}

#[test]
fn width_changes_only_the_layout() {
    let content = |text: String| text.replace([' ', '\n', ','], "");
    for seed in 0..300 {
        let lists = value::<Vec<(Vec<Option<i32>>, Result<ours::Integers, [bool; 3]>)>>(seed);
        let flat = content(pretty(&lists).width(usize::MAX).to_string());
        for width in [0, 17, 64, 80] {
            let text = pretty(&lists).width(width).to_string();
            assert!(
                width < 64 || text.lines().all(|line| line.len() <= width && !line.ends_with(' ')),
                "{text}"
            );
            assert_eq!(content(text), flat);
        }
    }
}
