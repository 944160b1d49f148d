//! A dispatcher for JSON requests, one to a line of standard input. It makes objects by name, calls their
//! methods and keeps the results. No code in `Server` knows their types.
//!
//! ```text
//! {"call": "Order.new", "args": ["ada"], "keep": "order"}
//! {"call": "order.add", "args": ["tea", 3, null]}
//! {"call": "order.close", "keep": "receipt"}
//! ```

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, BufRead};

use reflect_core::serde::Codec;
use reflect_core::{Arg, Builder, Owned, Passing, Reflect, Registry, Signature, Value};
use serde_json::{Value as Json, json};

#[derive(Reflect)]
pub struct Order {
    pub customer: String,
    pub lines: Vec<(String, u32)>,
}

#[derive(Reflect)]
pub struct Receipt {
    pub customer: String,
    pub items: u64,
}

#[reflect_core::methods]
impl Order {
    pub fn new(customer: &str) -> Result<Order, String> {
        match customer.trim() {
            "" => Err("an order needs a customer".into()),
            customer => Ok(Order { customer: customer.into(), lines: Vec::new() }),
        }
    }

    pub fn add(&mut self, item: &str, count: u32, note: Option<&str>) -> usize {
        self.lines.push((note.map_or(item.into(), |note| format!("{item} ({note})")), count));
        self.lines.len()
    }

    pub fn customer(&self) -> &str {
        &self.customer
    }

    pub fn close(self) -> Receipt {
        Receipt {
            customer: self.customer,
            items: self.lines.iter().map(|line| u64::from(line.1)).sum(),
        }
    }
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// `Type.function` or `object.method`.
    call: String,
    #[serde(default)]
    args: Vec<Json>,
    /// The name to keep the result under.
    keep: Option<String>,
}

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Server {
    types: Registry,
    objects: BTreeMap<String, Owned<'static>>,
}

impl Server {
    fn handle(&mut self, line: &[u8]) -> Outcome<Json> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let Request { call, args, keep } = serde_json::from_slice(line)?;
        let (target, name) =
            call.rsplit_once('.').ok_or("`call` is `Type.function` or `object.method`")?;
        let result = if let Some(object) = self.objects.get_mut(target) {
            let method = object.value_mut().method_by_name(name)?;
            let args = build(method.method().signature(), |index| method.parameter(index), args)?;
            match method.method().receiver() {
                Passing::Value => {
                    self.objects.remove(target).expect("it was found").call_by_value(name, args)?
                }
                _ => method.call_with(args)?,
            }
        } else {
            let builder = self
                .types
                .builder(target)
                .map_err(|error| format!("no such object, and {error}"))?;
            let function = builder.function(name)?;
            function.call_with(build(
                function.signature(),
                |index| function.parameter(index),
                args,
            )?)?
        };
        let result = unwrap(result)?;
        let reply = to_json(result.value())?;
        if let Some(name) = keep {
            let kept = result
                .into_static()
                .map_err(|_| "the call was made, but its result borrows and cannot be kept")?;
            self.objects.insert(name, kept);
        }
        Ok(reply)
    }
}

/// Loads each argument as the type that its parameter takes.
fn build(
    signature: &Signature,
    parameter: impl Fn(usize) -> Result<Builder, reflect_core::Error>,
    args: Vec<Json>,
) -> Outcome<Vec<Arg<'static>>> {
    if args.len() != signature.num_in() {
        return Err(format!("{} arguments do not fit `{signature}`", args.len()).into());
    }
    let load = |(index, arg)| -> Outcome<_> {
        let loaded = Codec::new().build_with(parameter(index)?, arg);
        Ok(loaded.map_err(|error| format!("`{}`: {error}", signature.params()[index]))?.into())
    };
    args.into_iter().enumerate().map(load).collect()
}

/// The content of an `Ok`, or an `Err` as an error. Any other result is returned as it is.
fn unwrap(result: Owned<'_>) -> Outcome<Owned<'_>> {
    match (result.ty().pkg_path(), result.value().variant_name()) {
        ("core::result", Ok("Ok")) => Ok(result.into_fields()?.remove(0)),
        ("core::result", _) => Err(reflect_fmt::sprintf!("%v", result.value().elem()?).into()),
        _ => Ok(result),
    }
}

fn to_json(value: Value<'_>) -> Outcome<Json> {
    Ok(serde_json::to_value(Codec::new().serializable(value))?)
}

fn main() -> Outcome<()> {
    let mut server = Server::default();
    server.types.add::<Order>()?;
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            match server.handle(&line) {
                Ok(result) => println!("{}", json!({ "result": result })),
                Err(error) => println!("{}", json!({ "error": error.to_string() })),
            }
        }
    }
    Ok(())
}
