//! The same rows in Go, when it is installed.

use std::process::Command;

use crate::measure::Timing;

/// Times the rows that `ours` has, and checks that Go's results are the same.
pub fn time(ours: &[Timing]) -> Vec<Timing> {
    let rows = ours.iter().filter(|timing| timing.contender == "ours");
    let mut go = Command::new("go");
    go.args(["run", "."]).args(rows.clone().map(|timing| &timing.row)).env("CGO_ENABLED", "0");
    let Ok(output) = go.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/go")).output() else {
        println!("Go is not installed, so its column is left out.\n");
        return Vec::new();
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let timing = |line: &str| {
        let [row, nanoseconds, checksum] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let timing = Timing {
            row: row.into(),
            contender: "Go".into(),
            nanoseconds: nanoseconds.parse().unwrap(),
            checksum: checksum.parse().unwrap(),
        };
        assert!(
            rows.clone().any(|ours| ours.row == row && ours.checksum == timing.checksum),
            "{row}: Go disagrees"
        );
        timing
    };
    String::from_utf8(output.stdout).unwrap().lines().map(timing).collect()
}
