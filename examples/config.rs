//! Layered configuration with no code per field: defaults, then a TOML or JSON file, then the
//! environment, then `--set path=value`.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use clap::{Arg, ArgAction, Command};
use reflect_core::serde::{Codec, Form, LoadError, Property};
use reflect_core::{Kind, Reflect, Value, ValueMut, value_of, value_of_mut};
use reflect_fmt::{diff, pretty, sprintf};

#[derive(Reflect)]
enum Level {
    Error,
    Info,
    Debug,
}

#[derive(Reflect)]
struct Server {
    pub host: String,
    pub port: u16,
}

#[derive(Reflect)]
struct Database {
    /// Where the database listens.
    #[reflect(tag(env = "APP_DB_URL"))]
    pub url: String,
    /// The database's password.
    #[reflect(redact, tag(env = "APP_DB_PASSWORD"))]
    pub password: String,
    /// Seconds to wait for a query, if there is a limit.
    pub timeout: Option<f64>,
}

#[derive(Reflect)]
struct Config {
    /// How much to log: Error, Info or Debug.
    #[reflect(tag(env = "APP_LOG"))]
    pub log: Level,
    /// The addresses to serve on.
    pub servers: Vec<Server>,
    pub database: Database,
}

fn defaults() -> Config {
    Config {
        log: Level::Info,
        servers: vec![Server { host: "localhost".into(), port: 8080 }],
        database: Database {
            url: "postgres://localhost".into(),
            password: String::new(),
            timeout: None,
        },
    }
}

type Outcome = Result<(), Box<dyn Error>>;

fn load_file(config: ValueMut<'_>, path: &str) -> Outcome {
    let bytes = fs::read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err("it is not UTF-8".into());
    }
    let located = |error: LoadError| match error.line() {
        Some(line) => format!("line {line}: {error}"),
        None => error.to_string(),
    };
    if path.to_lowercase().ends_with(".json") {
        let mut json = serde_json::Deserializer::from_str(&text);
        Codec::new().merge(config, &mut json).map_err(located)?;
        return Ok(json.end()?);
    }
    // toml's own message quotes the line, which may hold a secret.
    let toml = toml::Deserializer::parse(&text).map_err(|error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        format!("line {line}: {}", error.message())
    })?;
    Ok(Codec::new().merge(config, toml).map_err(located)?)
}

fn load_environment(config: ValueMut<'_>) -> Outcome {
    for (field, mut value) in config.fields()? {
        match field.tag("env").map(|name| (name, env::var(name))) {
            Some((name, Ok(text))) if !text.is_empty() => {
                value.parse(&text).map_err(|error| format!("{name}: {error}"))?
            }
            Some((name, Err(env::VarError::NotUnicode(_)))) => {
                return Err(format!("{name} is not UTF-8").into());
            }
            _ if value.kind() == Kind::Struct => load_environment(value)?,
            _ => {}
        }
    }
    Ok(())
}

/// A line for each setting, under the name that a file uses, with its doc comment and its default.
fn settings(prefix: &str, defaults: Value<'_>) -> String {
    let Form::Struct(body) = Codec::new().describe(defaults.ty()).form() else {
        return String::new();
    };
    let describe = |property: &Property| {
        let (path, field) = (format!("{prefix}{}", property.name()), property.field());
        let value = defaults.field_by_index(property.index()).ok()?;
        if value.kind() == Kind::Struct {
            return Some(settings(&format!("{path}."), value));
        }
        let variable = field.tag("env").map(|name| format!(" (${name})")).unwrap_or_default();
        let default = pretty(&value).to_string();
        Some(sprintf!("  %-18s %s%s\n%21sDefault: %s\n", path, field.doc(), variable, "", default))
    };
    body.properties().iter().filter_map(describe).collect()
}

fn run() -> Outcome {
    let mut config = defaults();
    let set = Arg::new("set").long("set").value_name("PATH=VALUE").action(ArgAction::Append);
    let arguments = Command::new("config")
        .arg(Arg::new("FILE").num_args(..).help("A .toml or .json file"))
        .arg(set.help("Changes one setting"))
        .after_help(format!("Settings:\n{}", settings("", value_of(&config))))
        .get_matches();

    let settings = arguments.get_many::<String>("set").into_iter().flatten();
    let settings: Option<Vec<_>> = settings.map(|setting| setting.split_once('=')).collect();
    let settings = settings.ok_or("`--set` takes PATH=VALUE")?;
    for file in arguments.get_many::<String>("FILE").into_iter().flatten() {
        // A setting that has lost its `--set` or its quotes may hold a secret.
        let is_like_file = [".toml", ".json"].iter().any(|end| file.to_lowercase().ends_with(end));
        if (file.contains('=') || !is_like_file) && !fs::exists(file)? {
            return Err("an argument is no file; a setting needs `--set` before it".into());
        }
        load_file(value_of_mut(&mut config), file)
            .map_err(|error| format!("{}: {error}", file.escape_debug()))?;
    }
    load_environment(value_of_mut(&mut config))?;
    for (path, text) in settings {
        value_of_mut(&mut config)
            .parse_at(path, text)
            .map_err(|error| format!("--set: {error}"))?;
    }

    pretty(&config).print();
    println!("\nChanged from the defaults:\n{}", diff(&defaults(), &config));
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
