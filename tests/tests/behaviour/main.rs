//! Behaviour, in one binary so that it links once and runs whole under a memory checker.

// The derives must pass this too.
#![forbid(unsafe_code)]
#![expect(
    clippy::type_complexity,
    clippy::vec_box,
    clippy::box_collection,
    reason = "awkward types are the subject"
)]

mod assigning;
mod building;
mod calls;
mod channels;
mod containers;
mod debug;
mod debug_random;
mod derives;
mod diff_options;
mod diffs;
mod edit_model;
mod edits;
mod embedding;
mod equality;
mod foreign_types;
mod forms;
mod functions;
mod go_oracle;
mod hiding;
mod hiding_generics;
mod json;
mod lifetimes;
mod masks;
mod masks_random;
mod model;
mod patches;
mod paths;
mod pretty;
mod privacy;
mod run_time;
mod scalars;
mod serde_authors;
mod serde_building;
mod serde_description;
mod serde_formats;
mod serde_merge_model;
mod serde_patches;
mod serde_round_trips;
mod serde_secrets;
mod serde_stored;
mod serde_whole;
mod soundness;
mod tables;
mod trait_objects;
mod verbs;
mod walks;

/// Has the name of a type in `reflect_tests`.
type Id = String;
