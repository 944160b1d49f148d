//! CPU seconds to build two generated programs with each library, and the size of the result.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::program::{self, Form};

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
        dependencies: "facet = { version = '=0.50.0-rc.7', features = ['net'] }\nfacet-pretty = '=0.50.0-rc.7'",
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

/// Runs a command, and returns the CPU time that it and its children used.
pub fn cpu_seconds(command: &mut Command) -> f64 {
    let used = || {
        getrusage(UsageWho::RUSAGE_CHILDREN)
            .map(|usage| (usage.user_time() + usage.system_time()).num_microseconds())
            .unwrap()
    };
    let before = used();
    assert!(command.status().unwrap().success());
    (used() - before) as f64 / 1e6
}

fn time_cargo(project: &Path, arguments: &str) -> f64 {
    let mut cargo = Command::new("cargo");
    cargo.arg("-q").args(arguments.split(' ')).current_dir(project);
    cpu_seconds(cargo.env("CARGO_INCREMENTAL", "0").env_remove("CARGO_TARGET_DIR"))
}

impl Library {
    fn write(&self, form: Form, types: usize) -> PathBuf {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("target/build-cost")
            .join(self.name.replace([' ', '\''], "-"));
        fs::create_dir_all(project.join("src")).unwrap();
        let manifest = "[workspace]\n[package]\nname = 'program'\nedition = '2024'\n[profile.release]\nstrip = true\n[dependencies]\n";
        fs::write(project.join("Cargo.toml"), format!("{manifest}{}\n", self.dependencies))
            .unwrap();
        fs::write(
            project.join("src/main.rs"),
            program::source(form, types, self.derive, self.bound, self.print),
        )
        .unwrap();
        project
    }

    /// A debug build of one struct, with its dependencies.
    fn clean_build(&self) -> f64 {
        let project = self.write(Form::Plain, 1);
        time_cargo(&project, "fetch");
        time_cargo(&project, "clean --profile dev");
        time_cargo(&project, "build")
    }

    /// Check, debug and release with the dependencies built, and megabytes.
    fn costs(&self, form: Form) -> [f64; 4] {
        let time = |types, command| time_cargo(&self.write(form, types), command);
        let [check, debug, release] = ["check", "build", "build --release"].map(|command| {
            time(1, command);
            let first = time(300, command);
            // A long build is steady enough, and too slow to repeat.
            (0..if first < 15.0 { 2 } else { 0 }).map(|_| time(300, command)).fold(first, f64::min)
        });
        let program = fs::metadata(self.write(form, 300).join("target/release/program"));
        [check, debug, release, program.unwrap().len() as f64 / 1e6]
    }
}

/// `filter` lists the libraries to build, with commas, or is empty for all.
pub fn report(filter: &str) {
    println!("| | clean build |\n|---|--:|");
    rows(filter, |library| [library.clean_build()]);
    for form in [Form::Plain, Form::Varied] {
        println!("| {form:?} | check | debug | release | stripped MB |\n|---|--:|--:|--:|--:|");
        // The varied program is written for these alone.
        let filter = if form == Form::Varied { "no derive,std,ours,facet" } else { filter };
        rows(filter, |library| library.costs(form));
    }
}

fn rows<const N: usize>(filter: &str, measure: impl Fn(&Library) -> [f64; N]) {
    let row = |name: &str, costs: [f64; N]| {
        println!("| {name} | {} |", costs.map(|cost| format!("{cost:.2}")).join(" | "))
    };
    let wanted = LIBRARIES
        .iter()
        .filter(|library| filter.split(',').any(|name| library.name.contains(name)));
    let costs: Vec<_> = wanted
        .map(|library| (library.name, measure(library)))
        .inspect(|(name, costs)| row(name, *costs))
        .collect();
    let of = |wanted| costs.iter().find(|(name, _)| *name == wanted).map(|(_, costs)| costs);
    if let (Some(none), Some(ours), Some(facet)) = (of("no derive"), of("ours"), of("facet")) {
        row(
            "what we add, over what facet adds",
            std::array::from_fn(|at| (ours[at] - none[at]) / (facet[at] - none[at])),
        );
    }
    println!();
}
