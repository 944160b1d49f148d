//! `{:?}` in published crates. Each is fetched, and built a second time with `Reflect` and our `Debug`
//! wherever it derives std's. The program in `published/` times one against the other.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::{Captures, Regex};

const CRATES: [(&str, &str); 12] = [
    ("cssparser", "0.38.0"),
    ("graphql-parser", "0.4.1"),
    ("jsonc-parser", "0.35.0"),
    ("lang-c", "0.15.1"),
    ("markdown", "1.0.0"),
    ("pulldown-cmark", "0.13.6"),
    ("regex-syntax", "0.8.12"),
    ("sqlparser", "0.64.0"),
    ("svgtypes", "0.16.2"),
    ("toml_edit", "0.25.22"),
    ("xmlparser", "0.13.6"),
    ("yaml-rust2", "0.13.2"),
];

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// Runs with the profile that this program was built with.
pub fn report(filter: &str) {
    let project = Path::new(HERE).join("target/published");
    let mut manifest = format!(
        "[workspace]\nexclude = ['swapped']\n[package]\nname = 'published'\nedition = '2024'\n\
         [[bin]]\nname = 'published'\npath = '{HERE}/published/main.rs'\n[dependencies]\n"
    );
    manifest.extend(CRATES.map(|(name, version)| format!("{name} = '={version}'\n")));
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join("Cargo.toml"), &manifest).unwrap();
    let metadata = cargo(&project).args(["metadata", "--format-version=1"]).output().unwrap();
    assert!(metadata.status.success(), "{}", String::from_utf8_lossy(&metadata.stderr));
    let metadata = serde_json::from_slice(&metadata.stdout).unwrap();

    for (name, version) in CRATES {
        let copy = project.join(format!("swapped/{name}-{version}"));
        if !copy.exists() {
            copy_swapped(&source(&metadata, name), &copy, name);
        }
        manifest += &format!("{name}-swapped.path = '{}'\n", copy.display());
    }
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    assert!(
        cargo(&project)
            .args(["run", "--profile", profile, "--", filter])
            .status()
            .unwrap()
            .success()
    );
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

fn copy_swapped(from: &Path, to: &Path, name: &str) {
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
            fs::write(&copy, &*derive.replace_all(&text, swap)).unwrap();
        }
    }
    // The 2015 edition needs these.
    let root = fs::read_to_string(to.join("src/lib.rs")).unwrap();
    fs::write(to.join("src/lib.rs"), root + "extern crate reflect_core; extern crate reflect_fmt;")
        .unwrap();
    let library = name.replace('-', "_");
    let mut manifest = fs::read_to_string(to.join("Cargo.toml"))
        .unwrap()
        .replacen(&format!("name = \"{name}\""), &format!("name = \"{name}-swapped\""), 1)
        .replace(
            &format!("[lib]\nname = \"{library}\""),
            &format!("[lib]\nname = \"{library}_swapped\""),
        );
    manifest.extend(
        ["reflect-core", "reflect-fmt"]
            .map(|ours| format!("\n[dependencies.{ours}]\npath = '{HERE}/../{ours}'\n")),
    );
    fs::write(to.join("Cargo.toml"), manifest).unwrap();
}
