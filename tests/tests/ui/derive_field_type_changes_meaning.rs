use reflect_core::Reflect;

// A `ty` fragment is opaque in the item, but matches `u8` after it has passed through a derive.
macro_rules! subtype {
    (u8) => { Vec<fn(&'static String)> };
    ($other:ty) => { Vec<for<'a> fn(&'a String)> };
}
macro_rules! sized {
    (u8) => { [u64] };
    ($other:ty) => { [u64; 1] };
}
macro_rules! declare {
    ($ty:ty) => {
        #[derive(Reflect)]
        struct InStruct(subtype!($ty));

        #[derive(Reflect)]
        enum InEnum {
            Only(subtype!($ty)),
        }

        #[derive(Reflect)]
        struct InGeneric<T>(T, subtype!($ty));

        #[derive(Reflect)]
        #[repr(packed)]
        struct InPacked(subtype!($ty));

        #[derive(Reflect)]
        enum Unsized {
            Only(sized!($ty), #[reflect(skip)] ()),
        }
    };
}
declare!(u8);

// In a field's serde function, the derive replaces `Self` with the name that is on another line.
#[derive(Reflect, serde::Serialize)]
struct WithDefault {
    #[serde(default = "Default::default")]
    pub field: [u8; Self::line() % 8],
}
impl WithDefault {
    #[track_caller]
    const fn line() -> usize {
        std::panic::Location::caller().line() as usize
    }
}

fn main() {}
