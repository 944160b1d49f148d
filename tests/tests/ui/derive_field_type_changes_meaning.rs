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

// The derive replaces `Self` with the type's name in a field's serde function.
macro_rules! by_name {
    (Self) => { Box<u64> };
    ($other:tt) => { usize };
}
#[derive(Reflect, serde::Serialize)]
struct WithDefault {
    #[serde(default = "usize::default")]
    pub field: by_name!(Self),
}

fn main() {}
