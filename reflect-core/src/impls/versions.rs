//! The crates that have a feature for each major version.
//!
//! To add a version, list it here, in `Cargo.toml` (with the `serde` feature, if that forwards to
//! the crate), in `FEATURES` in `error/message.rs`, in `tests/versions` and in
//! `docs/other-crates.md`. The versions of hashbrown are also listed in `describe/generics.rs`.

/// Repeats a block for each enabled version of a crate. In the block, the crate has its usual name.
macro_rules! each_version {
    (compact_str, $body:block) => { $crate::impls::each_version!(compact_str $body: "compact_str08" compact_str08, "compact_str09" compact_str09, "compact_str010" compact_str010) };
    (glam, $body:block) => { $crate::impls::each_version!(glam $body: "glam027" glam027, "glam029" glam029, "glam030" glam030, "glam032" glam032, "glam033" glam033, "glam034" glam034) };
    (hashbrown, $body:block) => { $crate::impls::each_version!(hashbrown $body: "hashbrown014" hashbrown014, "hashbrown015" hashbrown015, "hashbrown016" hashbrown016, "hashbrown017" hashbrown017) };
    (jiff, $body:block) => { $crate::impls::each_version!(jiff $body: "jiff02" jiff02, "jiff1" jiff1) };
    (ordered_float, $body:block) => { $crate::impls::each_version!(ordered_float $body: "ordered-float4" ordered_float4, "ordered-float5" ordered_float5) };
    (parking_lot, $body:block) => { $crate::impls::each_version!(parking_lot $body: "parking_lot012" parking_lot012, "parking_lot013" parking_lot013) };
    (smol_str, $body:block) => { $crate::impls::each_version!(smol_str $body: "smol_str02" smol_str02, "smol_str03" smol_str03) };
    ($name:ident $body:block: $($feature:literal $version:ident),*) => {$(
        #[cfg(feature = $feature)]
        {
            use $version as $name;
            $body
        }
    )*};
}
pub(super) use each_version;
