//! glam's vectors and matrices.

use alloc::boxed::Box;

use crate::impls::each_version;
use crate::{PointerContainer, Reflect, Type, traits_of};

macro_rules! structs {
    ($($name:ident $part:ty { $($field:ident)* })*) => {$(
        const _: () = {
            #[derive(Reflect)]
            #[reflect(crate = crate, remote = glam::$name)]
            pub struct Description {
                $(pub $field: $part,)*
            }

            super::described!(glam::$name => Description);
        };
    )*};
}

/// Reflects SIMD types, which have no public fields, as pointers to an array of floats.
macro_rules! arrays {
    ($($name:ident $len:literal),*) => {$(
        impl PointerContainer for glam::$name {
            type Target = [f32; $len];
            const NEW: Option<fn(Box<Self::Target>) -> Self> = Some(|array| Self::from_array(*array));
            const TARGET_MUT: Option<fn(&mut Self) -> &mut Self::Target> = Some(Self::as_mut);

            fn target(&self) -> &Self::Target {
                self.as_ref()
            }
        }

        // SAFETY: the table is made for `Self`.
        unsafe impl Reflect for glam::$name {
            // SAFETY: as above, and any floats are valid.
            const TYPE: &'static Type = &unsafe { Type::pointer::<Self>("glam", stringify!($name)).with_traits(traits_of!(Self)) };
        }
    )*};
}

const _: () = {
    each_version!(glam, {
        structs! {
            Vec2 f32 { x y } Vec3 f32 { x y z }
            DVec2 f64 { x y } DVec3 f64 { x y z } DVec4 f64 { x y z w } DQuat f64 { x y z w }
            IVec2 i32 { x y } IVec3 i32 { x y z } IVec4 i32 { x y z w }
            UVec2 u32 { x y } UVec3 u32 { x y z } UVec4 u32 { x y z w }
            BVec2 bool { x y } BVec3 bool { x y z } BVec4 bool { x y z w }
            Mat3 glam::Vec3 { x_axis y_axis z_axis }
            Mat3A glam::Vec3A { x_axis y_axis z_axis }
            Mat4 glam::Vec4 { x_axis y_axis z_axis w_axis }
        }
        arrays!(Vec3A 3, Vec4 4);
    });
};
