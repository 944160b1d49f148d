//! Tests of the public API, with one folder for each feature. They form a single binary so that
//! they link once and can all run under a memory checker.

// The derives must pass this too.
#![forbid(unsafe_code)]
#![expect(
    clippy::type_complexity,
    clippy::vec_box,
    clippy::box_collection,
    reason = "awkward types are the subject"
)]

mod calls;
mod derive;
mod diff;
mod edits;
mod printing;
mod safety;
mod secrets;
mod serde;
mod values;

/// Has the name of a type in `reflect_tests`.
type Id = String;
