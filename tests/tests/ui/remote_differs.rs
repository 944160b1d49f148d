use reflect_core::Reflect;

mod other {
    pub struct Account {
        pub name: String,
        pin: u16,
    }

    pub struct Hook(pub for<'a> fn(&'a u8));

    pub enum Mode {
        On,
        Off,
    }

    pub union Bits {
        pub float: f32,
    }
}

#[derive(Reflect)]
#[reflect(remote = other::Account)]
struct Pries {
    pub name: String,
    pub pin: u16,
}

#[derive(Reflect)]
#[reflect(remote = other::Account)]
struct LeavesOut {
    pub name: String,
}

#[derive(Reflect)]
#[reflect(remote = other::Hook)]
struct Weakens(pub fn(&'static u8));

#[derive(Reflect)]
#[reflect(remote = other::Mode)]
enum Forgets {
    On,
}

#[derive(Reflect)]
#[reflect(remote = other::Bits)]
struct TakesAUnion {
    pub float: f32,
}

fn main() {}
