//! CPU seconds to build one generated program with each library, and the size of the result.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::program;

struct Library {
    name: &'static str,
    dependencies: &'static str,
    derive: &'static str,
    bound: &'static str,
    print: &'static str,
}

const BY_DEBUG: Library = Library {
    name: "",
    dependencies: "",
    derive: "",
    bound: "std::fmt::Debug",
    print: r#"println!("{value:?}");"#,
};

const LIBRARIES: [Library; 6] = [
    Library {
        name: "no derive",
        bound: "Sized",
        print: "std::hint::black_box(value);",
        ..BY_DEBUG
    },
    Library { name: "std's Debug", derive: "#[derive(Debug)]", ..BY_DEBUG },
    Library {
        name: "ours",
        dependencies: concat!(
            "reflect-core.path = '",
            env!("CARGO_MANIFEST_DIR"),
            "/../reflect-core'\n",
            "reflect-fmt.path = '",
            env!("CARGO_MANIFEST_DIR"),
            "/../reflect-fmt'"
        ),
        derive: "#[derive(reflect_core::Reflect, reflect_fmt::Debug)]",
        ..BY_DEBUG
    },
    Library {
        name: "valuable",
        dependencies: "valuable = { version = '=0.1.1', features = ['derive'] }",
        derive: "#[derive(valuable::Valuable)]",
        bound: "valuable::Valuable",
        print: r#"println!("{:?}", value.as_value());"#,
    },
    Library {
        name: "facet",
        dependencies: "facet = '=0.50.0-rc.7'\nfacet-pretty = '=0.50.0-rc.7'",
        derive: "#[derive(facet::Facet)]",
        bound: "for<'a> facet::Facet<'a>",
        print: r#"println!("{}", facet_pretty::FacetPretty::pretty(value));"#,
    },
    Library {
        name: "bevy_reflect",
        dependencies: "bevy_reflect = '=0.20.1'",
        derive: "#[derive(bevy_reflect::Reflect)]",
        bound: "bevy_reflect::PartialReflect",
        print: r#"println!("{:?}", value.as_partial_reflect());"#,
    },
];

fn cpu_seconds(project: &Path, arguments: &str) -> f64 {
    let used = || {
        getrusage(UsageWho::RUSAGE_CHILDREN)
            .map(|usage| (usage.user_time() + usage.system_time()).num_microseconds())
            .unwrap()
    };
    let (before, mut cargo) = (used(), Command::new("cargo"));
    cargo
        .arg("-q")
        .args(arguments.split(' '))
        .current_dir(project)
        .env("CARGO_INCREMENTAL", "0")
        .env_remove("CARGO_TARGET_DIR");
    assert!(cargo.status().unwrap().success());
    (used() - before) as f64 / 1e6
}

impl Library {
    fn write(&self, types: usize) -> PathBuf {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("target/build-cost")
            .join(self.name.replace([' ', '\''], "-"));
        fs::create_dir_all(project.join("src")).unwrap();
        let manifest = "[workspace]\n[package]\nname = 'program'\nedition = '2024'\n[profile.release]\nstrip = true\n[dependencies]\n";
        fs::write(project.join("Cargo.toml"), format!("{manifest}{}\n", self.dependencies))
            .unwrap();
        fs::write(
            project.join("src/main.rs"),
            program::source(types, self.derive, self.bound, self.print),
        )
        .unwrap();
        project
    }

    /// Check, debug and release with the dependencies built; megabytes; and a clean build of one struct.
    fn costs(&self) -> [f64; 5] {
        let project = self.write(1);
        cpu_seconds(&project, "fetch");
        cpu_seconds(&project, "clean --profile dev");
        let clean = cpu_seconds(&project, "build");
        let [check, debug, release] = ["check", "build", "build --release"].map(|command| {
            cpu_seconds(&self.write(1), command);
            let first = cpu_seconds(&self.write(300), command);
            // A long build is steady enough, and too slow to repeat.
            (0..if first < 30.0 { 2 } else { 0 })
                .map(|_| cpu_seconds(&self.write(300), command))
                .fold(first, f64::min)
        });
        [
            check,
            debug,
            release,
            fs::metadata(project.join("target/release/program")).unwrap().len() as f64 / 1e6,
            clean,
        ]
    }
}

/// `filter` lists the libraries to build, with commas, or is empty for all.
pub fn report(filter: &str) {
    println!(
        "| | check | debug | release | stripped MB | clean build |\n|---|--:|--:|--:|--:|--:|"
    );
    let row = |name: &str, costs: [f64; 5]| {
        println!("| {name} | {} |", costs.map(|cost| format!("{cost:.2}")).join(" | "))
    };
    let wanted = LIBRARIES
        .iter()
        .filter(|library| filter.split(',').any(|name| library.name.contains(name)));
    let costs: Vec<_> = wanted
        .map(|library| (library.name, library.costs()))
        .inspect(|(name, costs)| row(name, *costs))
        .collect();
    let of = |wanted| costs.iter().find(|(name, _)| *name == wanted).map(|(_, costs)| costs);
    if let (Some(none), Some(ours), Some(facet)) = (of("no derive"), of("ours"), of("facet")) {
        row(
            "what we add, over what facet adds",
            std::array::from_fn(|at| (ours[at] - none[at]) / (facet[at] - none[at])),
        );
        row("target", [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.25]);
    }
}
