use reflect_core::Reflect;

#[derive(Reflect)]
struct Inner<T>(T);

#[derive(Reflect, reflect_fmt::Debug)]
struct Outer<T>(Inner<T>);

fn main() {}
