//! Other crates' types whose fields are private. They are opaque leaves, which are printed,
//! compared, copied, parsed and deserialized through their own traits.
//!
//! Each table states that its type holds no cell, so check that before adding a type here.

use crate::impls::each_version;

macro_rules! leaves {
    ($($feature:literal $module:literal $types:tt)*) => {$(
        #[cfg(feature = $feature)]
        leaves!($module $types);
    )*};
    ($($module:literal { $($name:literal $ty:ty),* $(,)? })*) => {$($(
        // SAFETY: the table is made for `Self`.
        unsafe impl crate::Reflect for $ty {
            const TYPE: &'static crate::Type = &crate::Type::leaf($module, $name, crate::traits_of!(Self))
                .with(crate::table::flags::CELL_FREE);
        }
    )*)*};
}

leaves! {
    "camino" "camino" { "Utf8PathBuf" camino::Utf8PathBuf }
    "chrono" "chrono" {
        "DateTime" chrono::DateTime<chrono::Utc>, "DateTime" chrono::DateTime<chrono::FixedOffset>,
        "NaiveDate" chrono::NaiveDate, "NaiveTime" chrono::NaiveTime, "NaiveDateTime" chrono::NaiveDateTime,
        "TimeDelta" chrono::TimeDelta, "FixedOffset" chrono::FixedOffset, "Utc" chrono::Utc,
        "Weekday" chrono::Weekday, "Month" chrono::Month,
    }
    "rust_decimal" "rust_decimal" { "Decimal" rust_decimal::Decimal }
    "semver" "semver" {
        "Version" semver::Version, "VersionReq" semver::VersionReq, "Prerelease" semver::Prerelease,
        "BuildMetadata" semver::BuildMetadata,
    }
    "serde_json" "serde_json" { "Number" serde_json::Number }
    "time" "time" {
        "Date" time::Date, "Time" time::Time, "PrimitiveDateTime" time::PrimitiveDateTime,
        "OffsetDateTime" time::OffsetDateTime, "UtcOffset" time::UtcOffset, "Duration" time::Duration,
        "Month" time::Month, "Weekday" time::Weekday,
    }
    "url" "url" { "Url" url::Url }
    "uuid" "uuid" { "Uuid" uuid::Uuid }
}

const _: () = {
    each_version!(glam, {
        leaves! { "glam" { "Quat" glam::Quat, "Mat2" glam::Mat2, "Affine2" glam::Affine2, "Affine3A" glam::Affine3A } }
    });
    each_version!(jiff, {
        use jiff::{civil, tz};
        leaves! {
            "jiff" { "Timestamp" jiff::Timestamp, "Span" jiff::Span, "SignedDuration" jiff::SignedDuration }
            "jiff::civil" { "Date" civil::Date, "Time" civil::Time, "DateTime" civil::DateTime, "Weekday" civil::Weekday }
            "jiff::tz" { "TimeZone" tz::TimeZone, "Offset" tz::Offset }
        }
    });
    each_version!(ordered_float, {
        leaves! { "ordered_float" { "NotNan" ordered_float::NotNan<f32>, "NotNan" ordered_float::NotNan<f64> } }
    });
};

// jiff 1 renamed this type.
leaves! {
    "jiff02" "jiff" { "Zoned" jiff02::Zoned }
    "jiff1" "jiff" { "ZonedDateTime" jiff1::ZonedDateTime }
}

#[cfg(feature = "arrayvec")]
// SAFETY: the table is made for `Self`.
unsafe impl<const N: usize> crate::Reflect for arrayvec::ArrayString<N> {
    const TYPE: &'static crate::Type =
        &crate::Type::leaf("arrayvec", "ArrayString", crate::traits_of!(Self))
            .with(crate::table::flags::CELL_FREE);
}
