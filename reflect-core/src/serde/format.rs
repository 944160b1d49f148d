//! What a format can hold, so that we write nothing that would load as something else.
//!
//! serde's API tells only whether a format is for people. The crate of its error type tells the rest for
//! the formats below. That is only a hint, so it only ever makes us write more, or refuse.

use super::{Choices, MAX_DEPTH};

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub is_for_people: bool,
    /// Whether a field is found by its name, so that one can be left out.
    pub names_fields: bool,
    /// Whether a field that no row has can be left out all the same, as under a header.
    pub names_columns: bool,
    /// Whether a field that is `None` is written, and not left out.
    pub has_null: bool,
    /// Whether `Some(None)` and `Some(())` differ from `None`.
    pub nests_options: bool,
    pub has_nan: bool,
    /// The depth at which nothing more may be opened.
    pub max_depth: usize,
}

impl Format {
    pub fn of<Error>(codec: &Choices<'_>, is_for_people: bool) -> Format {
        Format::of_error(codec, is_for_people, core::any::type_name::<Error>())
    }

    fn of_error(codec: &Choices<'_>, is_for_people: bool, error: &str) -> Format {
        let is = |name: &str| error.starts_with(name);
        let (is_json, is_toml, is_csv) = (is("serde_json::"), is("toml"), is("csv::"));
        let names_fields =
            codec.names_fields.unwrap_or((is_for_people && !is_csv) || is("ciborium::"));
        Format {
            is_for_people,
            names_fields,
            names_columns: names_fields || (is_csv && codec.names_fields.is_none()),
            has_null: !is_toml,
            nests_options: !(is_json
                || is_toml
                || is_csv
                || is("rmp_serde::")
                || is("ciborium::")
                || is("serde_yaml")),
            has_nan: !is_json,
            // serde_json loads one level fewer than it takes.
            max_depth: if is_json { MAX_DEPTH - 1 } else { MAX_DEPTH + 1 },
        }
    }
}
