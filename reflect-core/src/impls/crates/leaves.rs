//! Types whose parts are private: they print, compare, copy, parse and load through their own traits.
//!
//! Each table states that its type holds no cell, so check that before adding a type here.

macro_rules! leaves {
    ($($feature:literal $module:literal { $($name:literal $ty:ty),* $(,)? })*) => {$($(
        #[cfg(feature = $feature)]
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
    "glam" "glam" { "Quat" glam::Quat, "Mat2" glam::Mat2, "Affine2" glam::Affine2, "Affine3A" glam::Affine3A }
    "jiff" "jiff" {
        "Timestamp" jiff::Timestamp, "Span" jiff::Span, "SignedDuration" jiff::SignedDuration,
    }
    "jiff" "jiff::civil" {
        "Date" jiff::civil::Date, "Time" jiff::civil::Time, "DateTime" jiff::civil::DateTime, "Weekday" jiff::civil::Weekday,
    }
    "jiff" "jiff::tz" { "TimeZone" jiff::tz::TimeZone, "Offset" jiff::tz::Offset }
    "ordered-float" "ordered_float" { "NotNan" ordered_float::NotNan<f32>, "NotNan" ordered_float::NotNan<f64> }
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

// jiff 1 renamed this type. The name that a version lacks finds its stand-in here.
#[cfg(feature = "jiff")]
#[allow(dead_code)]
const _: () = {
    #[derive(Debug)]
    struct Zoned;
    #[derive(Debug)]
    struct ZonedDateTime;
    {
        use jiff::*;
        leaves!("jiff" "jiff" { "Zoned" Zoned, "ZonedDateTime" ZonedDateTime });
    }
};

#[cfg(feature = "arrayvec")]
// SAFETY: the table is made for `Self`.
unsafe impl<const N: usize> crate::Reflect for arrayvec::ArrayString<N> {
    const TYPE: &'static crate::Type =
        &crate::Type::leaf("arrayvec", "ArrayString", crate::traits_of!(Self))
            .with(crate::table::flags::CELL_FREE);
}
