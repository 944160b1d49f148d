//! Prints timings as Markdown tables.

use crate::measure::Timing;

/// Each row, and whom it is held against: the fastest peer if nobody.
const ROWS: &[(&str, Option<&str>)] = &[
    ("read a field by index", None),
    ("set a field by index", None),
    ("read a field by name", None),
    ("set a field by name", None),
    ("three-step path, as text", None),
    ("three-step path, parsed once", None),
    ("visit every leaf, per leaf", None),
    ("deep equality, per leaf", None),
    ("deep equality of an order", None),
    ("deep equality of a profile", None),
    ("deep copy of an order", None),
    ("deep copy of a profile", None),
    ("call a two-argument method", None),
    ("call a constructor, and keep the result", None),
    ("call a closure", None),
    ("call a closure made at run time", None),
    ("take a tuple apart", None),
    ("copy five fields by name", None),
    ("{:?} of a record", Some("std")),
    ("{:?} of an order", Some("std")),
    ("{:#?} of a record", Some("std")),
    ("{:#?} of an order", Some("std")),
    ("pretty of a record", None),
    ("%+v of a record", None),
    ("%+v of a profile", None),
    ("json for logs, per record", Some("serde")),
    ("JSON write, per record", Some("serde")),
    ("JSON write, per order", Some("serde")),
    ("JSON read, per record", Some("serde")),
    ("JSON read, per order", Some("serde")),
];

pub struct Ratio {
    pub row: &'static str,
    pub peer: String,
    pub times_faster: f64,
}

fn nanoseconds(time: f64) -> String {
    format!("{time:.*}", usize::from(time < 100.0))
}

pub fn speed(timings: &[Timing]) -> Vec<Ratio> {
    println!(
        "| Operation | Ours (ns) | Against | Times faster | Others (ns) |\n|---|--:|---|--:|---|"
    );
    let mut ratios = Vec::new();
    for &(row, against) in ROWS {
        let mut all: Vec<_> = timings.iter().filter(|timing| timing.row == row).collect();
        all.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        let is_peer =
            |name: &str| against.map_or(!name.starts_with("ours"), |against| against == name);
        let mut take = |wanted: &dyn Fn(&str) -> bool| {
            all.iter().position(|timing| wanted(&timing.contender)).map(|at| all.remove(at))
        };
        let (Some(ours), Some(peer)) = (take(&|name| name == "ours"), take(&is_peer)) else {
            continue;
        };
        let named =
            |timing: &Timing| format!("{} {}", timing.contender, nanoseconds(timing.nanoseconds));
        let (times_faster, others) =
            (peer.nanoseconds / ours.nanoseconds, all.into_iter().map(named).collect::<Vec<_>>());
        println!(
            "| {row} | {} | {} | {times_faster:.2} | {} |",
            nanoseconds(ours.nanoseconds),
            named(peer),
            others.join("; ")
        );
        ratios.push(Ratio { row, peer: peer.contender.clone(), times_faster });
    }
    println!();
    ratios
}

/// A row whose name ends in a size is timed per element, and its sizes share a line.
pub fn wide(timings: &[Timing]) {
    let name = |timing: &Timing| match timing.row.rsplit_once(", ") {
        Some((name, size)) if size.parse::<usize>().is_ok() => name.to_string(),
        _ => timing.row.clone(),
    };
    println!("| Operation | Ours (ns) | Compiled Rust (ns) |\n|---|--:|--:|");
    for (at, first) in timings.iter().enumerate() {
        if timings[..at].iter().all(|earlier| name(earlier) != name(first)) {
            let column = |contender: &str| {
                let same = timings
                    .iter()
                    .filter(|timing| name(timing) == name(first) && timing.contender == contender);
                same.map(|timing| nanoseconds(timing.nanoseconds)).collect::<Vec<_>>().join(" / ")
            };
            println!("| {} | {} | {} |", name(first), column("ours"), column("std"));
        }
    }
    println!();
}
