//! Layered configuration with no code per field: defaults, then a TOML or JSON file, then the
//! environment, then `--set path=value`.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use reflect_core::serde::Codec;
use reflect_core::{Kind, Reflect, Value, ValueMut, value_of, value_of_mut};
use reflect_fmt::{diff, pretty, printf};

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
    if path.to_lowercase().ends_with(".json") {
        let mut json = serde_json::Deserializer::from_str(&text);
        Codec::new().merge(config, &mut json)?;
        return Ok(json.end()?);
    }
    // toml's own message quotes the line, which may hold a secret.
    let line = |error: &toml::de::Error| {
        error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1
    };
    let toml = toml::Deserializer::parse(&text)
        .map_err(|error| format!("line {}: {}", line(&error), error.message()))?;
    Ok(Codec::new().merge(config, toml)?)
}

fn load_environment(config: ValueMut<'_>) -> Outcome {
    for (field, mut value) in config.fields()? {
        match field.tag("env").map(|name| (name, env::var(name))) {
            Some((name, Ok(text))) => {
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

fn print_help(prefix: &str, defaults: Value<'_>) -> Outcome {
    for (field, value) in defaults.fields()? {
        let path = format!("{prefix}{}", field.name());
        if value.kind() == Kind::Struct {
            print_help(&format!("{path}."), value)?;
            continue;
        }
        let variable = field.tag("env").map(|name| format!(" (${name})")).unwrap_or_default();
        printf!(
            "  %-18s %s%s\n%21sDefault: %s\n",
            path,
            field.doc(),
            variable,
            "",
            pretty(&value).to_string()
        );
    }
    Ok(())
}

fn run() -> Outcome {
    let (mut files, mut settings, mut arguments) = (Vec::new(), Vec::new(), env::args().skip(1));
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--help" | "-h" => {
                println!("usage: config [FILE.toml | FILE.json] [--set PATH=VALUE]...\n");
                return print_help("", value_of(&defaults()));
            }
            "--set" => settings.push(arguments.next().unwrap_or_default()),
            _ => files.push(argument),
        }
    }

    let mut config = defaults();
    for file in &files {
        load_file(value_of_mut(&mut config), file)
            .map_err(|error| format!("{}: {error}", file.escape_debug()))?;
    }
    load_environment(value_of_mut(&mut config))?;
    for setting in &settings {
        let (path, text) = setting.split_once('=').ok_or("`--set` takes PATH=VALUE")?;
        value_of_mut(&mut config).path(path)?.parse(text)?;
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
