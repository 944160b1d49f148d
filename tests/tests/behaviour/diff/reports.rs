//! `diff` and `assert_equal!` report each difference with its path.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::{Rc, Weak};

use insta::assert_snapshot;
use reflect_core::{Any, Reflect, deep_equal, value_of};
use reflect_fmt::{DifferenceKind, assert_equal, diff, pretty};
use reflect_tests::random::{Random, Rng};
use reflect_tests::{Link, many, on_small_stack};

#[derive(Reflect, Debug, Clone)]
struct User {
    id: u32,
    email: String,
}

fn users(ids: impl IntoIterator<Item = u32>) -> Vec<User> {
    ids.into_iter().map(|id| User { id, email: format!("{id}@x") }).collect()
}

#[test]
fn one_insertion_is_one_difference() {
    let (before, mut after) = (users(1..1000), users(0..1000));
    assert_eq!(diff(&before, &after).to_string(), r#"[0]: added User { id: 0, email: "0@x" }"#);
    after[500].email = "new".into();
    assert_eq!(
        diff(&after, &before).iter().nth(1).unwrap().to_string(),
        r#"[500].email: "new" -> "500@x""#
    );
    assert_eq!(diff(&vec![0, 0, 0, 0], &vec![0, 1, 0, 0]).to_string(), "[1]: 0 -> 1");
}

#[test]
fn every_kind_of_change() {
    #[derive(Reflect)]
    struct All {
        variant: Result<u8, &'static str>,
        option: Option<u8>,
        map: HashMap<String, u8>,
        by_pair: BTreeMap<(u8, u8), u8>,
        set: BTreeSet<u8>,
        any: Box<dyn Any>,
        cell: RefCell<u8>,
        range: std::ops::Range<u8>,
        text: String,
        long: String,
    }
    let all = |n: u8| All {
        variant: if n == 0 { Ok(1) } else { Err("no") },
        option: n.checked_sub(1),
        map: [("both".into(), n), (format!("only {n}"), 0)].into(),
        by_pair: [((1, 2), n)].into(),
        set: [5, n].into(),
        any: if n == 0 { Box::new(1u8) } else { Box::new(1i64) },
        cell: n.into(),
        range: 0..n,
        text: format!("1\n2\n3\n4\n{}\n6\n7\n8\n", ["five", "five\r"][usize::from(n)]),
        long: format!("{}{n}", "x".repeat(5000)),
    };
    assert_snapshot!(diff(&all(0), &all(1)));
}

reflect_tests::random_types! {
    [Reflect]
    enum Tree {
        Leaf(bool),
        Text(String),
        List(Vec<Tree>),
        Maybe { inner: Option<Box<Tree>>, cell: RefCell<Vec<bool>> },
        Maps(BTreeMap<String, Tree>, BTreeMap<(bool, bool), bool>, BTreeMap<char, bool>, BTreeSet<i8>),
    }
}

#[test]
fn every_path_leads_to_what_it_reports() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..3000 {
        let [left, right] = [(); 2].map(|()| Vec::<Tree>::random(&mut rng, 4));
        assert_eq!(diff(&left, &right).is_empty(), deep_equal(&left, &right).unwrap());
        for difference in diff(&left, &right) {
            let at = |side| {
                value_of(side)
                    .with_path(&difference.path, |value| pretty(&value).to_string())
                    .unwrap()
            };
            match &difference.change {
                DifferenceKind::Added(shown) => assert_eq!(&at(&right), shown),
                DifferenceKind::Removed(shown) => assert_eq!(&at(&left), shown),
                // A path does not spell the step into `Some`.
                DifferenceKind::Changed(shown, _) => {
                    assert!(at(&left) == *shown || difference.path.ends_with("inner"))
                }
                _ => assert!(at(&left).starts_with('"'), "{difference}"),
            }
        }
    }
}

#[test]
fn paths_can_be_ignored() {
    let side = |id| (HashMap::from([("a]\"", users([id]))]), id);
    let (left, right) = (side(1), side(2));
    let paths = |ignored: &[&str]| {
        let remaining = ignored.iter().fold(diff(&left, &right), |diff, path| diff.ignore(path));
        remaining.iter().map(|difference| difference.path).collect::<Vec<_>>()
    };
    assert_eq!(paths(&["0[*][*].id"]), [r#"0["a]\""][0].email"#, "1"]);
    assert_eq!(paths(&[".0", "1"]), [""; 0]);
    assert_eq!(paths(&["0[*][1]"]).len(), 3);
}

#[test]
fn display_counts_what_it_leaves_out() {
    assert!(diff(&[0; 250], &[1; 250]).to_string().ends_with("[99]: 0 -> 1\n… 150 more"));
}

#[test]
fn cycles_sharing_and_depth_are_survived() {
    #[derive(Reflect)]
    struct Node(u8, RefCell<Vec<Rc<Node>>>, Weak<Node>);
    let node = |n, children: Vec<_>| Rc::new_cyclic(|me| Node(n, children.into(), me.clone()));
    let doubling =
        |n| (0..60).fold(node(n, vec![]), |below, _| node(0, vec![below.clone(), below]));
    assert_eq!(diff(&doubling(1), &doubling(2)).iter().count(), 1);
    assert_eq!(diff(&*node(1, vec![]), &*node(2, vec![])).to_string(), "0: 1 -> 2");
    on_small_stack(|| {
        assert_eq!(
            diff(&Link::chain(many()), &Link::chain(many() + 1)).iter().next().unwrap().path.len(),
            many() * 2 + 1
        )
    });
}

#[test]
fn a_held_cell_is_reported() {
    let (left, right) = ((RefCell::new(1),), (RefCell::new(1),));
    let _held = left.0.borrow_mut();
    assert!(matches!(
        diff(&left, &right).iter().next().unwrap().change,
        DifferenceKind::Unknown(_)
    ));
}

#[test]
fn assert_equal_panics_with_the_diff() {
    #[derive(Reflect)]
    struct Bare(u8, fn());
    fn nothing() {}
    let function: fn() = nothing;
    assert_equal!(Bare(1, function), Bare(1, function));
    let panic = std::panic::catch_unwind(|| {
        assert_equal!(Bare(1, function), Bare(2, function), "case {}", 7)
    })
    .unwrap_err();
    assert_eq!(panic.downcast_ref::<String>().unwrap(), "assertion failed: case 7\n0: 1 -> 2");
}

#[test]
fn no_lock_is_held_while_a_debug_that_takes_it_runs() {
    use std::sync::{Arc, Mutex};

    #[derive(Reflect)]
    struct Counter(Mutex<u8>);
    impl std::fmt::Debug for Counter {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "#{}", self.0.try_lock().expect("it is free"))
        }
    }
    assert_eq!(diff(&Counter(1.into()), &Counter(2.into())).to_string(), "#1 -> #2");

    let locks = |numbers: &[u8]| numbers.iter().map(|&n| Mutex::new(n)).collect::<Vec<_>>();
    assert_eq!(
        diff(&locks(&[1, 2, 3, 4]), &locks(&[2, 3, 4])).to_string(),
        "[0]: removed Mutex(1)"
    );

    let [a, b] = [7, 8].map(|n| Arc::new(Mutex::new(n)));
    let (left, right) = ((a, vec![]), (b.clone(), vec![b]));
    assert_eq!(diff(&left, &right).to_string(), "0: 7 -> 8\n1[0]: added Mutex(8)");
}

#[test]
fn a_cycle_does_not_lead_back_to_what_is_ignored() {
    use std::cell::RefCell;
    use std::rc::Rc;

    #[derive(Reflect)]
    struct Node {
        stamp: u8,
        me: RefCell<Option<Rc<Node>>>,
    }
    let [a, b] = [1, 2].map(|stamp| Rc::new(Node { stamp, me: None.into() }));
    _ = [&a, &b].map(|node| node.me.replace(Some(node.clone())));
    assert_eq!(diff(&a, &b).ignore("stamp").to_string(), "");
    _ = [a, b].map(|node| node.me.take());
}

#[test]
fn a_cell_is_hidden_only_on_the_way_that_is_redacted() {
    #[derive(Reflect)]
    struct Both<'a>(#[reflect(redact)] &'a std::cell::RefCell<u8>, &'a std::cell::RefCell<u8>);
    let (a, b) = (1.into(), 2.into());
    assert_eq!(
        diff(&Both(&a, &a), &Both(&b, &b)).to_string(),
        "0: differs, and is hidden\n1: 1 -> 2"
    );
}
