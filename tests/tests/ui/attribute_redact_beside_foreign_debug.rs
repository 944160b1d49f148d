use reflect_core::Reflect;

#[derive(Reflect, Debug)]
struct Login {
    #[reflect(redact)]
    password: String,
}

#[derive(Reflect, Debug)]
struct Generic<T>(#[reflect(redact)] T);

fn main() {}
