use reflect_core::Reflect;

struct Plain;

#[derive(Reflect, reflect_fmt::Debug)]
struct Holder {
    pub ok: u8,
    pub bad: Option<Plain>,
}

fn main() {}
