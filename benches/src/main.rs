//! Times this library beside its peers, and prints the ratios.
//!
//! `cargo run --release -- [speed] [wide] [published] [swapped] [build] [chart] [FILTER]` runs the named parts, or the
//! first five. `chart` redraws the README's chart from that run's `speed`.

mod build_cost;
mod changes;
mod chart;
mod go;
mod measure;
mod orders;
mod profiles;
mod program;
mod published;
mod records;
mod report;
mod speed;
mod wide;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if arguments.iter().any(|argument| argument == "--bench") {
        return divan::main();
    }
    let (parts, filters): (Vec<_>, Vec<_>) =
        arguments.iter().map(String::as_str).partition(|word| {
            ["speed", "wide", "published", "build", "swapped", "chart"].contains(word)
        });
    let wants = |part| parts.is_empty() || parts.contains(&part);
    let filter = filters.first().copied().unwrap_or("");
    if wants("speed") || parts.contains(&"chart") {
        let mut timings = measure::time("speed", filter);
        timings.extend(go::time(&timings));
        let ratios = report::speed(&timings);
        if parts.contains(&"chart") {
            chart::draw(&ratios);
        }
    }
    if wants("wide") {
        report::wide(&measure::time("wide", filter));
    }
    if wants("published") {
        published::report(filter);
    }
    if wants("swapped") {
        published::report_build_cost(filter);
    }
    if wants("build") {
        build_cost::report(filter);
    }
}
