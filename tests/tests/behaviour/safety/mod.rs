//! Tests of memory safety and of respect for Rust's privacy rules.

mod lifetimes;
mod private_types;
mod soundness;
