//! The capabilities of a serde format. The writer uses them to avoid output that would load back as
//! a different value.
//!
//! serde's API reveals only whether a format is human-readable. The other capabilities are guessed
//! from the crate name in the format's error type. A guess can be wrong, so it is only used to
//! write more data or to return an error.

use super::MAX_DEPTH;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub is_human_readable: bool,
    /// Whether the format writes field names, so that a field can be omitted.
    pub names_fields: bool,
    /// Whether a field can be omitted if every value of the type omits it. This is also true of
    /// CSV, whose header names the columns.
    pub names_columns: bool,
    /// Whether input can be read without knowing its type, and so can be buffered.
    pub describes_itself: bool,
    /// Whether a list is known to mark its own end. In CSV, a list runs on into the fields after it.
    pub ends_lists: bool,
    /// Whether the format writes a field that is `None`. TOML omits such a field.
    pub has_null: bool,
    /// Whether `Some(None)` and `Some(())` differ from `None`.
    pub nests_options: bool,
    pub has_nan: bool,
    /// The greatest number of nested records, lists and maps that may be written.
    pub max_depth: usize,
}

impl Format {
    /// Returns the capabilities of JSON, which also apply to the data in both kinds of patch.
    pub fn json() -> Format {
        Format::of_error(None, true, "serde_json::")
    }

    /// Returns the capabilities of a `Content` buffer, which is treated as able to hold any data.
    pub fn buffer(is_human_readable: bool) -> Format {
        Format::of_error(Some(true), is_human_readable, "")
    }

    /// Guesses the capabilities of the format that has this error type. `names_fields` is the
    /// setting from `Codec::field_names`, which overrides the guess.
    pub fn of<Error>(names_fields: Option<bool>, is_human_readable: bool) -> Format {
        Format::of_error(names_fields, is_human_readable, core::any::type_name::<Error>())
    }

    fn of_error(names_fields: Option<bool>, is_human_readable: bool, error: &str) -> Format {
        let is = |name: &str| error.starts_with(name);
        let (is_json, is_toml, is_csv) = (is("serde_json::"), is("toml"), is("csv"));
        let is_guessed = names_fields.is_none();
        let names_fields =
            names_fields.unwrap_or((is_human_readable && !is_csv) || is("ciborium::"));
        Format {
            is_human_readable,
            names_fields,
            names_columns: names_fields || (is_csv && is_guessed),
            describes_itself: names_fields || is("rmp_serde::"),
            ends_lists: names_fields && !is_csv,
            has_null: !is_toml,
            nests_options: !(is_json
                || is_toml
                || is_csv
                || is("rmp_serde::")
                || is("ciborium::")
                || is("serde_yaml")),
            has_nan: !is_json,
            // serde_json's recursion limit of 128 lets it read only 127 levels.
            max_depth: if is_json { MAX_DEPTH - 1 } else { MAX_DEPTH + 1 },
        }
    }
}
