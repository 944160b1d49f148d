//! Tests that data hidden by `redact` or by a custom `Debug` is never shown.

mod custom_debug_detection;
mod every_output;
mod generic_and_dyn_types;
mod random_nesting;
