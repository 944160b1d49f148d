//! A record with enums, options and lists, as a service would log it.

pub const COUNT: usize = 2000;

macro_rules! orders {
    ($($module:ident: $($derive:path),*;)*) => {$(
        pub mod $module {
            #[derive($($derive),*)]
            pub struct Orders(pub Vec<Order>);

            #[derive($($derive),*)]
            pub struct Order {
                pub id: u64,
                pub customer: String,
                pub status: Status,
                pub payment: Payment,
                pub lines: Vec<Line>,
                pub coupon: Option<String>,
                pub address: Option<Address>,
                pub tags: Vec<String>,
                pub is_gift: bool,
            }

            #[derive($($derive),*)]
            pub enum Status {
                Open,
                Packed,
                Shipped { carrier: String, days: u8 },
                Returned(Option<u32>),
            }

            #[derive($($derive),*)]
            pub enum Payment {
                Cash,
                Card { last_digits: u16, expires: (u8, u16) },
                Invoice(String),
            }

            #[derive($($derive),*)]
            pub struct Line {
                pub article: u32,
                pub quantity: u16,
                pub price: f64,
                pub note: Option<String>,
            }

            #[derive($($derive),*)]
            pub struct Address {
                pub street: String,
                pub city: String,
                pub zip: u32,
            }

            pub fn list() -> Orders {
                let mut rng = fastrand::Rng::with_seed(7);
                Orders((0..super::COUNT).map(|_| order(&mut rng)).collect())
            }

            fn order(rng: &mut fastrand::Rng) -> Order {
                let word = |rng: &mut fastrand::Rng| (0..rng.usize(3..24)).map(|_| rng.lowercase()).collect::<String>();
                let line = |rng: &mut fastrand::Rng| Line {
                    article: rng.u32(..1_000_000),
                    quantity: rng.u16(1..12),
                    price: f64::from(rng.u32(..50_000)) / 100.0,
                    note: (rng.u8(..5) == 0).then(|| word(rng)),
                };
                Order {
                    id: rng.u64(..1 << 40),
                    customer: word(rng),
                    status: match rng.u8(..4) {
                        0 => Status::Open,
                        1 => Status::Packed,
                        2 => Status::Shipped { carrier: word(rng), days: rng.u8(..30) },
                        _ => Status::Returned(rng.bool().then(|| rng.u32(..9000))),
                    },
                    payment: match rng.u8(..3) {
                        0 => Payment::Cash,
                        1 => Payment::Card { last_digits: rng.u16(..10_000), expires: (rng.u8(1..13), rng.u16(2025..2035)) },
                        _ => Payment::Invoice(word(rng)),
                    },
                    lines: (0..rng.usize(1..5)).map(|_| line(rng)).collect(),
                    coupon: rng.bool().then(|| word(rng)),
                    address: rng.bool().then(|| Address { street: word(rng), city: word(rng), zip: rng.u32(..99_999) }),
                    tags: (0..rng.usize(..3)).map(|_| word(rng)).collect(),
                    is_gift: rng.bool(),
                }
            }
        }
    )*};
}
orders! {
    ours: reflect_core::Reflect, reflect_fmt::Debug;
    plain: Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize;
    by_bevy: bevy_reflect::Reflect;
}
