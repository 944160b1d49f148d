//! Go-style templates over any value: `{{.field}}`, `{{.method argument}}`, `{{range}}` and `{{if}}`.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use reflect_core::{ErrorKind, Kind, Owned, Reflect, Value, value_of};
use reflect_fmt::sprintf;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const MAX_NESTING: usize = 64;

enum Node<'t> {
    Text(&'t str),
    /// With its line, its words and, for `if` and `range`, what comes before and after the `else`.
    Action(usize, Vec<String>, [Vec<Node<'t>>; 2]),
}

/// Reads nodes up to an `else` or an `end`, which it gives too.
fn parse<'t>(
    rest: &mut &'t str,
    line: &mut usize,
    depth: usize,
) -> Outcome<(Vec<Node<'t>>, String)> {
    let mut nodes = Vec::new();
    while let Some((text, after)) = rest.split_once("{{") {
        nodes.push(Node::Text(text));
        *line += text.matches('\n').count();
        // Braces in quotes do not end it.
        let mut ends = after.match_indices("}}").map(|(end, _)| end);
        let action = ends.find_map(|end| Some((end, shlex::split(&after[..end])?)));
        let (end, words) = action.ok_or(format!("line {line}: `{{{{` or a quote is not closed"))?;
        let (start, mut branches) = (*line, [Vec::new(), Vec::new()]);
        (*rest, *line) = (&after[end + 2..], start + after[..end].matches('\n').count());
        match words.first().map_or("", String::as_str) {
            word @ ("else" | "end") if depth > 0 && words.len() == 1 => {
                return Ok((nodes, word.into()));
            }
            "if" | "range" if depth == MAX_NESTING => {
                return Err(format!("line {start}: it nests too deeply").into());
            }
            word @ ("if" | "range") => {
                let mut closer;
                (branches[0], closer) = parse(rest, line, depth + 1)?;
                if closer == "else" {
                    (branches[1], closer) = parse(rest, line, depth + 1)?;
                }
                if closer != "end" {
                    return Err(format!("line {start}: `{word}` has no `{{{{end}}}}`").into());
                }
            }
            _ => {}
        }
        nodes.push(Node::Action(start, words, branches));
    }
    nodes.push(Node::Text(std::mem::take(rest)));
    Ok((nodes, String::new()))
}

/// Gives `then` the value of a chain such as `.first.total`, whose last method takes the arguments.
fn evaluate(
    dot: Value<'_>,
    words: &[String],
    then: &mut dyn FnMut(Value<'_>) -> Outcome,
) -> Outcome {
    let chain =
        words.first().and_then(|chain| chain.strip_prefix('.')).ok_or("expected `.` or `.name`")?;
    let names: Vec<_> = chain.split_terminator('.').collect();
    if names.len() > MAX_NESTING {
        return Err("the chain is too long".into());
    }
    follow(dot, &names, (dot, &words[1..]), then)
}

fn follow(
    value: Value<'_>,
    names: &[&str],
    (dot, arguments): (Value<'_>, &[String]),
    then: &mut dyn FnMut(Value<'_>) -> Outcome,
) -> Outcome {
    let [name, rest @ ..] = names else {
        return match value.is_exported() {
            true if arguments.is_empty() => then(value),
            true => Err("only a method takes arguments".into()),
            false => Err("the field is not exported".into()),
        };
    };
    let no_field = match value.with_path(name, |field| follow(field, rest, (dot, arguments), then))
    {
        Ok(outcome) => return outcome,
        Err(error) => error,
    };
    value.with_path("", |receiver| {
        let method = receiver
            .method_by_name(name)
            .map_err(|error| if error.kind() == ErrorKind::NotFound { no_field } else { error })?;
        let (ours, later) =
            if rest.is_empty() { (arguments, &[][..]) } else { (&[][..], arguments) };
        let mut values = Vec::new();
        for (index, word) in ours.iter().enumerate() {
            let parameter = method.parameter(index)?;
            match word.starts_with('.') && word.parse::<f64>().is_err() {
                true => evaluate(dot, &ours[index..=index], &mut |value| {
                    values.push(parameter.convert_checked(shown(value)?)?);
                    Ok(())
                })?,
                false => values.push(parameter.parse(word)?),
            }
        }
        let result = method.call(&values.iter().map(Owned::value).collect::<Vec<_>>())?;
        follow(result.value(), rest, (dot, later), then)
    })?
}

/// What a template does with a value would tell something of it.
fn shown(value: Value<'_>) -> Outcome<Value<'_>> {
    if value.indirect().is_redacted() {
        Err("the value is `redact`".into())
    } else {
        Ok(value.indirect())
    }
}

fn render(nodes: &[Node<'_>], dot: Value<'_>, out: &mut String) -> Outcome {
    for node in nodes {
        let (line, words, [body, otherwise]) = match node {
            Node::Action(line, words, branches) => (line, words, branches),
            Node::Text(text) => {
                out.push_str(text);
                continue;
            }
        };
        // An error in a branch has its own line.
        let mut inner = Ok(());
        let outcome = match words.first().map(String::as_str) {
            Some("if") => evaluate(dot, &words[1..], &mut |value| {
                inner = render(if shown(value)?.is_zero() { otherwise } else { body }, dot, out);
                Ok(())
            }),
            Some("range") => evaluate(dot, &words[1..], &mut |value| {
                let parts: Vec<_> = match shown(value)? {
                    map if map.kind() == Kind::Map => {
                        map.map_range()?.map(|(_, part)| part).collect()
                    }
                    list => list.iter()?.collect(),
                };
                inner = match parts.is_empty() {
                    true => render(otherwise, dot, out),
                    false => parts.into_iter().try_for_each(|part| render(body, part, out)),
                };
                Ok(())
            }),
            _ => evaluate(dot, words, &mut |value| {
                out.push_str(&sprintf!("%v", value));
                Ok(())
            }),
        };
        outcome.map_err(|error| format!("line {line}: {error}"))?;
        inner?;
    }
    Ok(())
}

#[derive(Reflect)]
struct Item {
    pub name: &'static str,
    pub count: u32,
    pub price: f64,
    pub note: Option<&'static str>,
}

#[reflect_core::methods]
impl Item {
    pub fn total(&self) -> f64 {
        f64::from(self.count) * self.price
    }

    pub fn discounted(&self, percent: u8) -> f64 {
        self.total() * (100.0 - f64::from(percent)) / 100.0
    }
}

#[derive(Reflect)]
struct Customer {
    pub name: String,
    #[reflect(redact)]
    pub card: String,
}

#[reflect_core::methods]
impl Customer {
    pub fn greet(&self, greeting: &str) -> String {
        format!("{greeting}, {}", self.name)
    }
}

#[derive(Reflect)]
struct Order {
    pub customer: Customer,
    pub items: Vec<Item>,
    pub rebate: i64,
    margin: f64,
}

#[reflect_core::methods]
impl Order {
    pub fn first(&self) -> Option<&Item> {
        self.items.first()
    }
}

const SAMPLE: &str = "\
{{.customer.greet Hello}}. We charged your card {{.customer.card}} for:
{{range .items}}- {{.count}} {{.name}}{{if .note}} ({{.note}}){{end}}: {{.total}}
{{end}}With your rebate, the first line comes to {{.first.discounted .rebate}}.
";

fn run() -> Outcome {
    let bytes = env::args_os().nth(1).map_or(Ok(SAMPLE.into()), fs::read)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err("the template is not UTF-8".into());
    }
    let order = Order {
        customer: Customer { name: "Ada".into(), card: "4111 1111".into() },
        items: vec![
            Item { name: "Tea", count: 2, price: 4.5, note: Some("green") },
            Item { name: "Cup", count: 1, price: 7.0, note: None },
        ],
        rebate: 10,
        margin: 0.3,
    };
    let mut out = String::new();
    render(&parse(&mut &*text, &mut 1, 0)?.0, value_of(&order), &mut out)?;
    print!("{out}");
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
