#[derive(reflect_core::Reflect, Debug)]
struct Login<Role> {
    #[reflect(redact)]
    password: String,
    role: std::marker::PhantomData<Role>,
}

fn main() {}
