//! `pretty`, `dbg!`, `diff` and `layout` on one small value.

use std::collections::HashMap;

use reflect_core::Reflect;
use reflect_fmt::{Debug, dbg, diff, layout, pretty};

#[derive(Reflect, Debug, Clone)]
enum Role {
    Guest,
    Admin { since: u16 },
}

#[derive(Reflect, Debug, Clone)]
struct User {
    pub name: String,
    pub role: Role,
    #[reflect(redact)]
    password: String,
}

#[derive(Reflect, Debug, Clone)]
struct Service {
    pub users: Vec<User>,
    pub limits: HashMap<&'static str, f64>,
    pub latency_ms: Vec<u32>,
    greeting: Vec<u8>,
}

#[derive(Reflect)]
#[repr(C)]
struct Header {
    pub tag: u8,
    pub len: u32,
    checksum: u16,
}

fn main() {
    let user = |name: &str, role| User { name: name.into(), role, password: "hunter2".into() };
    let before = Service {
        users: vec![user("Ada", Role::Admin { since: 1843 }), user("Grace", Role::Guest)],
        limits: HashMap::from([("rate", 2.5), ("burst", 10.0)]),
        latency_ms: (1..=24).map(|n| n * n).collect(),
        greeting: b"HTTP/1.1 200 OK\r\nServer: tiny\r\n".to_vec(),
    };
    pretty(&before).width(84).print();

    dbg!(before.limits.len());

    let mut after = before.clone();
    after.users[0].password = "swordfish".into();
    after.users.push(user("Alan", Role::Guest));
    after.limits.insert("rate", 4.0);
    after.latency_ms.remove(3);
    // `anstream` drops the colour where standard output is no terminal.
    anstream::println!("\n{}", diff(&before, &after).color(true));

    println!("\n{}", layout::<Header>());
}
