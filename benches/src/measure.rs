//! Runs cases under divan, in rounds so that the contenders interleave, and keeps each one's best.

use std::cell::RefCell;
use std::process::Command;
use std::{env, fmt};

const ROUNDS: usize = 5;

/// Does its work once, and returns a checksum. Text goes to the buffer.
pub type Work = Box<dyn FnMut(&mut String) -> u64>;

pub struct Case {
    pub row: String,
    pub contender: &'static str,
    /// How many operations one run of the work is.
    pub count: usize,
    /// Whether its text is in a format of its own, and so cannot be checked against the others'.
    pub has_own_format: bool,
    pub work: RefCell<Work>,
}

#[derive(Default)]
pub struct Cases(pub Vec<Case>);

impl Cases {
    pub fn add(
        &mut self,
        row: &str,
        contender: &'static str,
        count: usize,
        work: impl FnMut(&mut String) -> u64 + 'static,
    ) -> &mut Case {
        self.0.push_mut(Case {
            row: row.into(),
            contender,
            count,
            has_own_format: false,
            work: RefCell::new(Box::new(work)),
        })
    }

    /// For an operation that is too quick to time alone.
    pub fn repeat(
        &mut self,
        row: &str,
        contender: &'static str,
        mut operation: impl FnMut(&mut String) -> u64 + 'static,
    ) {
        const TIMES: usize = 1000;
        self.add(row, contender, TIMES, move |text| {
            (0..TIMES).fold(0, |sum: u64, _| sum.wrapping_add(operation(text)))
        });
    }
}

#[derive(Clone)]
pub struct Timing {
    pub row: String,
    pub contender: String,
    pub nanoseconds: f64,
    pub checksum: u64,
}

fn cases() -> Vec<Case> {
    let all = if env::var("PART").as_deref() == Ok("wide") {
        crate::wide::cases()
    } else {
        crate::speed::cases()
    };
    let filter = env::var("FILTER").unwrap_or_default();
    all.0.into_iter().filter(|case| case.row.contains(&filter)).collect()
}

thread_local!(static CASES: Vec<Case> = cases());

#[derive(Clone, Copy)]
struct Number(usize);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

#[divan::bench(args = (0..CASES.with(Vec::len)).map(Number), sample_count = 40, max_time = 0.08)]
fn case(bencher: divan::Bencher<'_, '_>, number: Number) {
    CASES.with(|cases| {
        let case = &cases[number.0];
        let (mut work, mut text) = (case.work.borrow_mut(), String::new());
        let sum = work(&mut text);
        let checksum = if case.has_own_format { 0 } else { checksum(sum, &text) };
        eprintln!("{number}\t{}\t{}\t{}\t{checksum}", case.row, case.contender, case.count);
        bencher.bench_local(|| {
            text.clear();
            work(&mut text)
        });
    });
}

/// FNV-1a, which the Go program computes too.
fn checksum(sum: u64, text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
        .wrapping_add(sum)
}

/// The fastest sample in a row of divan's table.
fn fastest(table: &str, number: &str) -> f64 {
    let words =
        |line| str::split_whitespace(line).skip_while(|word| *word != number).collect::<Vec<_>>();
    let row =
        table.lines().map(words).find(|words| !words.is_empty()).expect("divan lists every case");
    let unit = ["ps", "ns", "µs", "ms", "s"]
        .iter()
        .position(|unit| *unit == row[2])
        .expect("a unit of time");
    row[1].parse::<f64>().expect("a time") * 1000f64.powi(unit as i32 - 1)
}

pub fn time(part: &str, filter: &str) -> Vec<Timing> {
    let round = || {
        let mut command = Command::new(env::current_exe().unwrap());
        let output =
            command.arg("--bench").env("PART", part).env("FILTER", filter).output().unwrap();
        let [table, described] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{described}");
        let timing = |line: &str| {
            let [number, row, contender, count, checksum] =
                line.split('\t').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let nanoseconds = fastest(&table, number) / count.parse::<f64>().ok()?;
            Some(Timing {
                row: row.into(),
                contender: contender.into(),
                nanoseconds,
                checksum: checksum.parse().ok()?,
            })
        };
        described.lines().filter_map(timing).collect::<Vec<_>>()
    };
    let mut best = round();
    for _ in 1..ROUNDS {
        best.iter_mut()
            .zip(round())
            .for_each(|(best, next)| best.nanoseconds = best.nanoseconds.min(next.nanoseconds));
    }
    for timing in best.iter().filter(|timing| timing.checksum != 0) {
        let first =
            best.iter().find(|first| first.row == timing.row && first.checksum != 0).unwrap();
        assert_eq!(
            timing.checksum, first.checksum,
            "{}: {} and {} disagree",
            timing.row, timing.contender, first.contender
        );
    }
    best
}
