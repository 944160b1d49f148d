//! What a format can hold, so that we write nothing that would load as something else.
//!
//! serde's API tells only whether a format is human-readable. The crate of its error type tells the rest for
//! the formats below. That is only a hint, so it only ever makes us write more, or refuse.

use super::MAX_DEPTH;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub is_human_readable: bool,
    /// Whether a field is found by its name, so that one can be left out.
    pub names_fields: bool,
    /// Whether a field that no row has can be left out all the same, as under a header.
    pub names_columns: bool,
    /// Whether input can be read without knowing its type, and so can be buffered.
    pub describes_itself: bool,
    /// Whether a field that is `None` is written, and not left out.
    pub has_null: bool,
    /// Whether `Some(None)` and `Some(())` differ from `None`.
    pub nests_options: bool,
    pub has_nan: bool,
    /// The depth at which nothing more may be opened.
    pub max_depth: usize,
}

impl Format {
    /// That of the data in a JSON Patch or a Merge Patch.
    pub fn json() -> Format {
        Format::of_error(None, true, "serde_json::")
    }

    /// That of a buffer, which holds anything.
    pub fn buffer(is_human_readable: bool) -> Format {
        Format::of_error(Some(true), is_human_readable, "")
    }

    /// `names_fields` is what the caller said, if anything.
    pub fn of<Error>(names_fields: Option<bool>, is_human_readable: bool) -> Format {
        Format::of_error(names_fields, is_human_readable, core::any::type_name::<Error>())
    }

    fn of_error(names_fields: Option<bool>, is_human_readable: bool, error: &str) -> Format {
        let is = |name: &str| error.starts_with(name);
        let (is_json, is_toml, is_csv) = (is("serde_json::"), is("toml"), is("csv::"));
        let is_guessed = names_fields.is_none();
        let names_fields =
            names_fields.unwrap_or((is_human_readable && !is_csv) || is("ciborium::"));
        Format {
            is_human_readable,
            names_fields,
            names_columns: names_fields || (is_csv && is_guessed),
            describes_itself: names_fields || is("rmp_serde::"),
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
