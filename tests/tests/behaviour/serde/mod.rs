//! Tests of serializing, deserializing and merging through serde.

mod building;
mod formats;
mod json_patch;
mod own_impls;
mod random_merges;
mod replacing_parts;
mod round_trips;
mod schemas;
mod secrets;
mod secrets_in_own_impls;
mod stored_files;
