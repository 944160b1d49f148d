//! Explores a live object graph from standard input. No code here knows the graph's types.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, BufRead, IsTerminal};
use std::rc::Rc;

use reflect_core::{Owned, Reflect, Value, ValueMut, value_of, value_of_mut};
use reflect_fmt::pretty;

const HELP: &str = "\
get [PATH]                   show a value
set PATH VALUE               change one
call PATH.METHOD [ARG ...]   call a method; an argument that has no form as text is a path
type [PATH]                  show a value's type, fields and methods";

#[derive(Reflect)]
struct Account {
    pub owner: String,
    balance: i64,
}

#[reflect_core::methods]
impl Account {
    pub fn deposit(&mut self, amount: u32) -> i64 {
        self.balance += i64::from(amount);
        self.balance
    }

    pub fn greet(&self, greeting: &str) -> String {
        format!("{greeting}, {}", self.owner)
    }
}

#[derive(Reflect)]
struct Bank {
    pub open: bool,
    pub accounts: Vec<Rc<RefCell<Account>>>,
    pub by_name: BTreeMap<String, Rc<RefCell<Account>>>,
}

#[reflect_core::methods]
impl Bank {
    pub fn total(&self) -> i64 {
        self.accounts.iter().map(|account| account.borrow().balance).sum()
    }
}

type Outcome = Result<String, Box<dyn Error>>;

fn describe(value: Value<'_>) -> String {
    let value = value.indirect();
    if let Ok(guard) = value.borrow() {
        return describe(guard.value());
    }
    let fields = value.fields().into_iter().flatten().map(|(field, _)| {
        format!(
            "\n  {}{}: {}",
            if field.is_exported() { "pub " } else { "" },
            field.name(),
            field.ty()
        )
    });
    let methods = value.methods().into_iter().map(|method| format!("\n  fn {method}"));
    format!("{}{}", value.ty(), fields.chain(methods).collect::<String>())
}

fn call(mut root: ValueMut<'_>, target: &str, words: &[&str]) -> Outcome {
    let (path, name) = target.rsplit_once('.').unwrap_or(("", target));
    let parameters = root.reborrow().with_path(path, |on| {
        let method = on.method_by_name(name)?;
        (0..words.len()).map(|index| method.parameter(index)).collect::<Result<Vec<_>, _>>()
    })??;
    let mut arguments = Vec::new();
    for (parameter, word) in parameters.into_iter().zip(words) {
        arguments.push(match parameter.parse(word) {
            Err(error) if error.kind() == reflect_core::ErrorKind::WrongKind => {
                root.as_value().with_path(word, |value| value.deep_copy())??
            }
            parsed => parsed?,
        });
    }
    let arguments: Vec<_> = arguments.iter().map(Owned::value).collect();
    root.with_path(path, |on| Ok(pretty(&on.method_by_name(name)?.call(&arguments)?).to_string()))?
}

fn run<T: Reflect + 'static>(root: &mut T, line: &str) -> Outcome {
    // Quotes group words, except in a path, where they are part of it.
    let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let rest = rest.trim_start();
    let in_brackets =
        |end: usize| rest[..end].matches('[').count() > rest[..end].matches(']').count();
    let path_end =
        rest.match_indices(char::is_whitespace).map(|(at, _)| at).find(|&at| !in_brackets(at));
    let (path, words) = rest.split_at(path_end.unwrap_or(rest.len()));
    let words = shlex::split(words).ok_or("a quote is not closed")?;
    match (command, &words.iter().map(String::as_str).collect::<Vec<_>>()[..]) {
        ("get", []) => Ok(value_of(root).with_path(path, |value| pretty(&value).to_string())?),
        ("type", []) => Ok(value_of(root).with_path(path, describe)?),
        ("set", [text]) => value_of_mut(root).with_path(path, |mut slot| {
            slot.parse(text)?;
            Ok(pretty(&slot).to_string())
        })?,
        ("call", words) if !path.is_empty() => call(value_of_mut(root), path, words),
        _ => Err(format!("the commands are\n{HELP}").into()),
    }
}

fn main() -> io::Result<()> {
    let account =
        |owner: &str, balance| Rc::new(RefCell::new(Account { owner: owner.into(), balance }));
    let accounts = vec![account("Ada", 100), account("Alan", 20)];
    let by_name =
        accounts.iter().map(|account| (account.borrow().owner.clone(), account.clone())).collect();
    let mut bank = Bank { open: true, accounts, by_name };

    if io::stdin().is_terminal() {
        println!("{HELP}");
    }
    for line in io::stdin().lock().lines() {
        match line?.trim_start_matches('\u{feff}').trim() {
            "" => {}
            line => println!(
                "{}",
                run(&mut bank, line).unwrap_or_else(|error| format!("error: {error}"))
            ),
        }
    }
    Ok(())
}
