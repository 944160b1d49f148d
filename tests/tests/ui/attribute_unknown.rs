use reflect_core::Reflect;

#[derive(Reflect, reflect_fmt::Debug)]
#[reflect(skip)]
enum Auth {
    #[reflect(embed)]
    Key(#[reflect(redcat)] String),
    Basic {
        #[reflect(rename = "pw", redact)]
        password: String,
    },
}

fn main() {}
