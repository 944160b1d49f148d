//! A record with enums, options and lists, as a service would log it.

pub const COUNT: usize = 2000;

macro_rules! orders {
    ($($module:ident $debug:path;)*) => {$(
        pub mod $module {
            use reflect_core::Reflect;
            use $debug;

            #[derive(Reflect, Debug)]
            pub struct Orders(pub Vec<Order>);

            #[derive(Reflect, Debug)]
            pub struct Order {
                id: u64,
                customer: String,
                status: Status,
                payment: Payment,
                lines: Vec<Line>,
                coupon: Option<String>,
                address: Option<Address>,
                tags: Vec<String>,
                is_gift: bool,
            }

            #[derive(Reflect, Debug)]
            enum Status {
                Open,
                Packed,
                Shipped { carrier: String, days: u8 },
                Returned(Option<u32>),
            }

            #[derive(Reflect, Debug)]
            enum Payment {
                Cash,
                Card { last_digits: u16, expires: (u8, u16) },
                Invoice(String),
            }

            #[derive(Reflect, Debug)]
            struct Line {
                article: u32,
                quantity: u16,
                price: f64,
                note: Option<String>,
            }

            #[derive(Reflect, Debug)]
            struct Address {
                street: String,
                city: String,
                zip: u32,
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
    ours reflect_fmt::Debug;
    plain std::fmt::Debug;
}
