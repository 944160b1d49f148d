//! RFC 3339 text for the dates and times whose `Display` is missing or has another form.

use alloc::string::String;

use crate::value::Value;

impl Value<'_> {
    /// Formats a supported date or time in RFC 3339, for `reflect-fmt`. The text has an offset only
    /// if the type has one.
    #[doc(hidden)]
    pub fn __rfc3339(self) -> Option<String> {
        let formats: &[fn(Value<'_>) -> Option<String>] = &[
            #[cfg(feature = "std")]
            of_system_time,
            #[cfg(feature = "chrono")]
            of_chrono,
            #[cfg(any(feature = "jiff02", feature = "jiff1"))]
            of_jiff,
            #[cfg(feature = "time")]
            of_time,
        ];
        formats.iter().find_map(|format| format(self))
    }
}

/// Formats a `SystemTime`. Returns `None` outside the years 0 to 9999, which RFC 3339 requires.
#[cfg(feature = "std")]
fn of_system_time(value: Value<'_>) -> Option<String> {
    use core::fmt::Write;
    use std::time::{Duration, SystemTime, UNIX_EPOCH};

    let time = *value.printable::<SystemTime>()?;
    // humantime panics before 1970, so shift such a time forward by 2,000 years and correct the
    // year afterwards. The calendar repeats every 400 years, which are 146,097 days.
    let cycles = if time < UNIX_EPOCH { 5 } else { 0 };
    let time = time.checked_add(Duration::from_hours(cycles * 146_097 * 24));
    let mut text = String::new();
    write!(text, "{}", humantime::format_rfc3339(time.filter(|&time| time >= UNIX_EPOCH)?)).ok()?;
    let year = text[..4].parse::<u64>().ok()?.checked_sub(cycles * 400)?;
    Some(alloc::format!("{year:04}{}", &text[4..]))
}

/// Formats chrono's types. An RFC 3339 offset cannot have seconds, so this function and those below
/// convert a time with such an offset to UTC.
#[cfg(feature = "chrono")]
fn of_chrono(value: Value<'_>) -> Option<String> {
    use chrono::{DateTime, FixedOffset, NaiveDateTime, SecondsFormat, Utc};

    if let Some(naive) = value.printable::<NaiveDateTime>() {
        return Some(alloc::format!("{naive:?}"));
    }
    let time = match value.printable::<DateTime<FixedOffset>>() {
        Some(time) if time.offset().local_minus_utc() % 60 == 0 => *time,
        Some(time) => time.to_utc().into(),
        None => value.printable::<DateTime<Utc>>()?.fixed_offset(),
    };
    Some(time.to_rfc3339_opts(SecondsFormat::AutoSi, true))
}

#[cfg(any(feature = "jiff02", feature = "jiff1"))]
fn of_jiff(value: Value<'_>) -> Option<String> {
    macro_rules! try_format {
        ($zoned:ty) => {
            if let Some(zoned) = value.printable::<$zoned>() {
                return Some(match (zoned.timestamp(), zoned.offset()) {
                    (time, offset) if offset.seconds() % 60 != 0 => alloc::format!("{time}"),
                    (time, offset) => alloc::format!("{}", time.display_with_offset(offset)),
                });
            }
        };
    }
    #[cfg(feature = "jiff02")]
    try_format!(jiff02::Zoned);
    #[cfg(feature = "jiff1")]
    try_format!(jiff1::ZonedDateTime);
    None
}

/// Formats the `time` crate's types by hand, because its own formatter needs `std`.
#[cfg(feature = "time")]
fn of_time(value: Value<'_>) -> Option<String> {
    use alloc::format;

    use time::{OffsetDateTime, PrimitiveDateTime, Time, UtcOffset};

    let clock = |time: Time| {
        let (hour, minute, second, nanos) = time.as_hms_nano();
        let fraction = format!(".{nanos:09}");
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        format!("{hour:02}:{minute:02}:{second:02}{fraction}")
    };
    if let Some(&time) = value.printable::<Time>() {
        return Some(clock(time));
    } else if let Some(local) = value.printable::<PrimitiveDateTime>() {
        return Some(format!("{}T{}", local.date(), clock(local.time())));
    }
    let time = value.printable::<OffsetDateTime>()?;
    let (time, offset) = match time.offset().as_hms() {
        (0, 0, 0) | (_, _, ..0 | 1..) => (time.checked_to_offset(UtcOffset::UTC)?, "Z".into()),
        (hours, minutes, 0) => {
            let sign = if time.offset().is_negative() { '-' } else { '+' };
            (*time, format!("{sign}{:02}:{:02}", hours.abs(), minutes.abs()))
        }
    };
    Some(format!("{}T{}{offset}", time.date(), clock(time.time())))
}
