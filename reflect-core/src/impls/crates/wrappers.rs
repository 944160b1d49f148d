//! Types that wrap a single value: small strings, secrets and ordered floats.

use crate::impls::each_version;

macro_rules! string {
    ($module:ident::$name:ident) => {
        each_version!($module, {
            impl crate::PointerContainer for $module::$name {
                type Target = str;
                const NEW: Option<fn(alloc::boxed::Box<str>) -> Self> = Some(Self::from);

                fn target(&self) -> &str {
                    self
                }
            }

            // SAFETY: the table is made for `Self`.
            unsafe impl crate::Reflect for $module::$name {
                // SAFETY: the target is never written.
                const TYPE: &'static crate::Type = &unsafe {
                    crate::Type::pointer::<Self>(stringify!($module), stringify!($name))
                        .of_static::<Self>()
                }
                .with(crate::table::flags::CELL_FREE);
            }
        });
    };
}
const _: () = {
    string!(compact_str::CompactString);
    string!(smol_str::SmolStr);
};

#[cfg(feature = "secrecy")]
const _: () = {
    use alloc::boxed::Box;

    use secrecy::zeroize::Zeroize;
    use secrecy::{ExposeSecret, SecretBox};

    use crate::{PointerContainer, Reflect, Type};

    impl<T: Zeroize + ?Sized> PointerContainer for SecretBox<T> {
        type Target = T;
        const NEW: Option<fn(Box<T>) -> Self> = Some(Self::new);

        fn target(&self) -> &T {
            self.expose_secret()
        }
    }

    // SAFETY: the table is made for `Self`.
    unsafe impl<T: Reflect + Zeroize + ?Sized> Reflect for SecretBox<T> {
        // SAFETY: as above, and the target is never written. A `SecretBox` holds only a `Box<T>`,
        // so its only lifetimes are those of `T`.
        const TYPE: &'static Type = &unsafe {
            Type::pointer::<Self>("secrecy", "SecretBox")
                .secret::<Self>()
                .with(crate::table::flags::OWNING)
        };
    }
};

const _: () = {
    each_version!(ordered_float, {
        use ordered_float::OrderedFloat;

        #[derive(crate::Reflect)]
        #[reflect(crate = crate, remote = ordered_float::OrderedFloat<T>)]
        pub struct Description<T>(pub T);

        super::described!(OrderedFloat<f32> => Description<f32>, OrderedFloat<f64> => Description<f64>);
    });
};
