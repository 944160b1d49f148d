//! One record, declared once for each library.

pub const COUNT: usize = 10_000;
pub const LEAVES: usize = 13;

/// Each module names its derive `Derive`, since valuable's cannot come from a macro's argument.
macro_rules! records {
    ($($module:ident: $derive:path $(, #[$attribute:meta])*;)*) => {$(
        pub mod $module {
            use $derive as Derive;

            #[derive(Derive)]
            $(#[$attribute])*
            #[allow(dead_code)]
            pub struct Point {
                pub x: f64,
                pub y: f64,
            }

            #[derive(Derive)]
            $(#[$attribute])*
            #[allow(dead_code)]
            pub struct Record {
                pub id: u64,
                pub age: u8,
                pub count: i32,
                pub balance: i64,
                pub flags: u16,
                pub visits: u32,
                pub score: f64,
                pub ratio: f32,
                pub active: bool,
                pub name: String,
                pub email: String,
                pub at: Point,
            }

            #[derive(Derive)]
            $(#[$attribute])*
            #[allow(dead_code)]
            pub struct Account {
                pub number: u32,
                pub owner: Record,
            }

            #[derive(Derive)]
            $(#[$attribute])*
            #[allow(dead_code)]
            pub struct Tiny {
                pub x: i32,
                pub y: i32,
            }

            /// The Go program builds the same values.
            pub fn record(n: u64) -> Record {
                let mixed = n.wrapping_mul(2_654_435_761) % 1_000_003;
                Record {
                    id: n * 7919,
                    age: (mixed % 90) as u8,
                    count: (mixed % 2000) as i32 - 1000,
                    balance: mixed as i64 * 37 - 5_000_000,
                    flags: (mixed % 65_536) as u16,
                    visits: mixed as u32,
                    score: (mixed as f64 + 0.5) / 1000.0,
                    ratio: ((mixed % 997) as f32 + 0.5) / 100.0,
                    active: mixed % 2 == 0,
                    name: format!("User number {n}"),
                    email: format!("user{n}@example.com"),
                    at: Point { x: ((mixed % 360_000) as f64 + 0.5) / 2000.0, y: ((mixed % 7919) as f64 + 0.5) / -7.0 + 0.125 },
                }
            }

            #[allow(dead_code)]
            pub fn list(len: usize) -> &'static Vec<Record> {
                crate::records::leak((0..len as u64).map(record).collect())
            }

            #[allow(dead_code)]
            pub fn account() -> &'static Account {
                crate::records::leak(Account { number: 1, owner: record(1) })
            }
        }
    )*};
}

records! {
    ours: reflect_core::Reflect, #[derive(reflect_fmt::Debug)];
    plain: reflect_core::Reflect, #[derive(Debug, serde::Serialize, serde::Deserialize, Clone, PartialEq)];
    by_facet: facet::Facet, #[facet(pod)];
    by_bevy: bevy_reflect::Reflect;
    by_valuable: valuable::Valuable;
}

#[reflect_core::methods]
impl ours::Record {
    pub fn tiny(x: i32, y: i32) -> ours::Tiny {
        ours::Tiny { x, y }
    }

    pub fn add(&self, a: i64, b: i64) -> i64 {
        self.balance + a + b
    }
}

impl by_bevy::Record {
    pub fn tiny(x: i32, y: i32) -> by_bevy::Tiny {
        by_bevy::Tiny { x, y }
    }

    pub fn add(&self, a: i64, b: i64) -> i64 {
        self.balance + a + b
    }
}

/// Some of a record's fields in another order, to copy by name.
#[derive(reflect_core::Reflect, bevy_reflect::Reflect)]
pub struct Update {
    pub name: String,
    pub balance: i64,
    pub score: f64,
    pub age: u8,
    pub active: bool,
}

pub fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}
