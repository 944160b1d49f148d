//! `{:?}` and build cost in published crates. Each is fetched, and built a second time with `Reflect` and our `Debug`
//! wherever it derives std's. The program in `published/` times one against the other.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::{Captures, Regex};

use crate::build_cost::cpu_seconds;

const CRATES: [(&str, &str); 15] = [
    ("cssparser", "0.38.0"),
    ("fluent-syntax", "0.12.0"),
    ("graphql-parser", "0.4.1"),
    ("hcl-rs", "0.20.0"),
    ("jsonc-parser", "0.35.0"),
    ("lang-c", "0.15.1"),
    ("markdown", "1.0.0"),
    ("pulldown-cmark", "0.13.6"),
    ("quick-xml", "0.43.0"),
    ("regex-syntax", "0.8.12"),
    ("sqlparser", "0.64.0"),
    ("svgtypes", "0.16.2"),
    ("toml_edit", "0.25.22"),
    ("xmlparser", "0.13.6"),
    ("yaml-rust2", "0.13.2"),
];

const FORMS: [&str; 2] = ["published", "swapped"];

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// Fetches the crates, and writes a project that depends on two copies of each: `NAME-published` and
/// `NAME-swapped`.
fn prepare() -> PathBuf {
    let project = Path::new(HERE).join("target/published");
    let mut manifest = format!(
        "[workspace]\nexclude = ['copies']\n[package]\nname = 'published'\nedition = '2024'\n\
         [[bin]]\nname = 'published'\npath = '{HERE}/published/main.rs'\n[dependencies]\n"
    );
    manifest.extend(CRATES.map(|(name, version)| format!("{name} = '={version}'\n")));
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join("Cargo.toml"), &manifest).unwrap();
    let metadata = cargo(&project).args(["metadata", "--format-version=1"]).output().unwrap();
    assert!(metadata.status.success(), "{}", String::from_utf8_lossy(&metadata.stderr));
    let metadata = serde_json::from_slice(&metadata.stdout).unwrap();

    for (name, _) in CRATES {
        for form in FORMS {
            let copy = project.join(format!("copies/{name}-{form}"));
            if !copy.exists() {
                copy_crate(&source(&metadata, name), &copy, name, form);
            }
            manifest += &format!("{name}-{form}.path = '{}'\n", copy.display());
        }
    }
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    project
}

/// Times `{:?}`, with the profile that this program was built with.
pub fn report(filter: &str) {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    assert!(
        cargo(&prepare())
            .args(["run", "--profile", profile, "--", filter])
            .status()
            .unwrap()
            .success()
    );
}

/// Prints the CPU time to build each swapped crate, over that of the crate as published.
pub fn report_build_cost(filter: &str) {
    let project = prepare();
    let steps = [("check", "0"), ("build", "0"), ("check", "1")];
    println!(
        "| Crate | check, as published (s) | check | debug build | check after an edit |\n|---|--:|--:|--:|--:|"
    );
    let mut all = Vec::new();
    for (name, _) in
        CRATES.into_iter().filter(|(name, _)| filter.split(',').any(|part| name.contains(part)))
    {
        let [before, after] = FORMS.map(|form| {
            let package = format!("{name}-{form}");
            let root = project.join(format!("copies/{package}/src/lib.rs"));
            let original = fs::read_to_string(&root).unwrap();
            let times = steps.map(|(command, is_incremental)| {
                let time = |round: usize| {
                    fs::write(&root, format!("{original}\npub fn edited() -> usize {{ {round} }}"))
                        .unwrap();
                    cpu_seconds(
                        cargo(&project)
                            .args([command, "--lib", "-p", &package])
                            .env("CARGO_INCREMENTAL", is_incremental),
                    )
                };
                // The first round builds the dependencies, and fills the incremental cache.
                time(0);
                time(1).min(time(2))
            });
            fs::write(&root, original).unwrap();
            times
        });
        let ratios: [f64; 3] = std::array::from_fn(|at| after[at] / before[at]);
        println!(
            "| {name} | {:.2} | {:.2} | {:.2} | {:.2} |",
            before[0], ratios[0], ratios[1], ratios[2]
        );
        all.push(ratios);
    }
    let mean = |at: usize| {
        (all.iter().map(|ratios| ratios[at].ln()).sum::<f64>() / all.len() as f64).exp()
    };
    println!("| geometric mean | | {:.2} | {:.2} | {:.2} |\n", mean(0), mean(1), mean(2));
}

fn cargo(project: &Path) -> Command {
    let mut cargo = Command::new("cargo");
    cargo
        .arg("-q")
        .current_dir(project)
        .env("RUSTFLAGS", "--cap-lints=allow")
        .env_remove("CARGO_TARGET_DIR");
    cargo
}

fn source(metadata: &serde_json::Value, name: &str) -> PathBuf {
    let package = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|package| package["name"] == name)
        .unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("")
}

fn copy_crate(from: &Path, to: &Path, name: &str, form: &str) {
    let derive = Regex::new(r"(?m)^(\s*#\[derive\((?:[^)]*[\s,])?)Debug\b").unwrap();
    for file in walkdir::WalkDir::new(from)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let copy = to.join(file.path().strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file.path(), &copy).unwrap();
        if copy.starts_with(to.join("src"))
            && copy.extension().is_some_and(|extension| extension == "rs")
        {
            let swap = |found: &Captures<'_>| {
                format!("{}::reflect_core::Reflect, ::reflect_fmt::Debug", &found[1])
            };
            let text = fs::read_to_string(&copy)
                .unwrap()
                .replace(&format!("#![crate_name = \"{name}\"]"), "");
            fs::write(
                &copy,
                if form == "swapped" {
                    derive.replace_all(&text, swap)
                } else {
                    text.as_str().into()
                }
                .as_bytes(),
            )
            .unwrap();
        }
    }
    // The 2015 edition needs these.
    let root = fs::read_to_string(to.join("src/lib.rs")).unwrap();
    let ours = if form == "swapped" { &["reflect-core", "reflect-fmt"][..] } else { &[] };
    let imports: String =
        ours.iter().map(|it| format!("extern crate {};", it.replace('-', "_"))).collect();
    fs::write(to.join("src/lib.rs"), root + &imports).unwrap();
    let library = name.trim_end_matches("-rs").replace('-', "_");
    let mut manifest = fs::read_to_string(to.join("Cargo.toml"))
        .unwrap()
        .replacen(&format!("name = \"{name}\""), &format!("name = \"{name}-{form}\""), 1)
        .replace(
            &format!("[lib]\nname = \"{library}\""),
            &format!("[lib]\nname = \"{library}_{form}\""),
        );
    manifest.extend(
        ours.iter().map(|ours| format!("\n[dependencies.{ours}]\npath = '{HERE}/../{ours}'\n")),
    );
    fs::write(to.join("Cargo.toml"), manifest).unwrap();
}
