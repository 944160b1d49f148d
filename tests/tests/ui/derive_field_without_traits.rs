use reflect_core::Reflect;

struct Plain;

#[derive(Reflect, reflect_fmt::Debug)]
struct Holder {
    pub ok: u8,
    pub bad: Option<Plain>,
}

struct Foreign<T>(T);

#[derive(Reflect)]
struct Generic {
    ok: u8,
    foreign: Foreign<u8>,
}

fn main() {}
