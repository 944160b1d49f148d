//! Checks a JSON file against the rules in `validate` tags, and reports each broken one by path.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use reflect_core::serde::from_deserializer;
use reflect_core::{Reflect, Value, View, value_of};

#[derive(Reflect)]
struct Member {
    #[reflect(tag(validate = "required,max=20"))]
    pub name: String,
    #[reflect(tag(validate = "min=18,max=130"))]
    pub age: u8,
    #[reflect(tag(validate = "contains=@"))]
    pub email: Option<String>,
}

#[derive(Reflect)]
struct Team {
    #[reflect(tag(validate = "required"))]
    pub name: String,
    #[reflect(tag(validate = "min=1"))]
    pub members: Vec<Member>,
}

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A number itself, the characters of a string, or the length of a container.
fn size(value: Value<'_>) -> Outcome<f64> {
    let count = value.string().map(|text| text.chars().count()).or_else(|_| value.len());
    Ok(count.map(|count| count as f64).or_else(|_| value.convert())?)
}

fn holds(rule: &str, value: Value<'_>) -> Outcome<bool> {
    Ok(match (rule.split_once('='), value.view()) {
        (None, _) if rule == "required" => !value.is_zero(),
        (_, View::Option(payload)) => payload.map_or(Ok(true), |payload| holds(rule, payload))?,
        (Some(("min", limit)), _) => size(value)? >= limit.parse()?,
        (Some(("max", limit)), _) => size(value)? <= limit.parse()?,
        (Some(("contains", part)), _) => value.string()?.contains(part),
        _ => return Err(format!("there is no rule `{rule}`").into()),
    })
}

fn check(path: &str, value: Value<'_>, broken: &mut Vec<String>) -> Outcome<()> {
    match value.view() {
        View::Struct(fields) | View::Enum(_, fields) => {
            for (field, value) in fields {
                let path = format!("{path}.{}", field.name());
                for rule in field.tag("validate").into_iter().flat_map(|rules| rules.split(',')) {
                    if !holds(rule, value)? {
                        broken.push(format!("{}: breaks `{rule}`", &path[1..]));
                    }
                }
                check(&path, value, broken)?;
            }
            Ok(())
        }
        View::List(elements) => elements
            .enumerate()
            .try_for_each(|(at, element)| check(&format!("{path}[{at}]"), element, broken)),
        View::Option(Some(inner)) | View::Pointer(inner) => check(path, inner, broken),
        _ => Ok(()),
    }
}

fn run() -> Outcome<Vec<String>> {
    let bytes = fs::read(env::args_os().nth(1).ok_or("usage: validate TEAM.json")?)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err("the file is not UTF-8".into());
    }
    let (mut json, mut broken) = (serde_json::Deserializer::from_str(&text), Vec::new());
    let team: Team = from_deserializer(&mut json)?;
    json.end()?;
    check("", value_of(&team), &mut broken)?;
    Ok(broken)
}

fn main() -> ExitCode {
    match run() {
        Ok(broken) if broken.is_empty() => {
            println!("valid");
            return ExitCode::SUCCESS;
        }
        Ok(broken) => println!("{}", broken.join("\n")),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}
