//! Four classic programs of Go's `reflect`, in Rust.

use std::error::Error;

use reflect_core::{Reflect, Value, View, type_of, value_of, value_of_mut};
use reflect_fmt::{printf, sprintf};

#[derive(Reflect)]
struct Student {
    pub name: String,
    pub age: isize,
}

#[derive(Reflect)]
struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Reflect)]
struct P {
    pub a: i32,
    pub b: &'static str,
    pub c: f64,
    pub at: Point,
    note: String,
}

/// What `%+v` does, for the kinds in `P`.
fn show(value: Value<'_>) -> String {
    match value.view() {
        View::Bool(truth) => truth.to_string(),
        View::Int(number) => number.to_string(),
        View::Uint(number) => number.to_string(),
        View::F64(number) => number.to_string(),
        View::String(text) => text.to_string(),
        View::Pointer(target) => show(target),
        View::List(elements) => format!("[{}]", elements.map(show).collect::<Vec<_>>().join(" ")),
        View::Struct(fields) => {
            let named = fields.map(|(field, value)| format!("{}:{}", field.name(), show(value)));
            format!("{{{}}}", named.collect::<Vec<_>>().join(" "))
        }
        _ => format!("<{}>", value.ty()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("1. Set a field through a pointer");
    let mut student = Box::new(Student { name: String::new(), age: 0 });
    let ty = value_of(&student).ty();
    printf!("%v\n%v\n", ty, ty.elem()?);
    value_of_mut(&mut student).elem()?.field(0)?.set_string("66")?;
    printf!("%#v\n", *student);

    println!("\n2. Write a printer");
    let mut p = P { a: 1, b: "hi", c: 2.5, at: Point { x: 3, y: 4 }, note: "secret".into() };
    println!("{}\n{}", show(value_of(&p)), sprintf!("%+v", p));

    println!("\n3. List the fields");
    for field in type_of::<P>().fields()? {
        let (name, offset, exported) = (field.name(), field.offset(), field.is_exported());
        printf!("%-4s %-11v offset %-2d exported %t\n", name, field.ty(), offset, exported);
    }

    println!("\n4. An unexported field is read, and never taken or set");
    let note = value_of(&p).field_by_name("note")?;
    println!("{}", note.string()?);
    println!("{}", note.interface::<String>().unwrap_err());
    println!("{}", value_of_mut(&mut p).field_by_name("note")?.set_string("out").unwrap_err());
    println!("{}", value_of(&p).elem().unwrap_err());
    Ok(())
}
