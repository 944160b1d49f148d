use reflect_core::{Reflect, value_of, value_of_mut};

#[derive(Reflect)]
struct Label<'a> {
    pub text: &'a str,
}

fn take(label: &Label<'_>) -> &'static str {
    value_of(label).field(0).unwrap().interface::<&'static str>().unwrap()
}

fn put(label: &mut Label<'static>, brief: &str) {
    value_of_mut(label).field(0).unwrap().set(brief).unwrap();
}

fn main() {}
