use reflect_core::Reflect;

#[derive(Reflect)]
struct Name(str);

fn main() {
    reflect_core::type_of::<Name>();
}
