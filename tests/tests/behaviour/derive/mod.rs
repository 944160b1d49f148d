//! Tests of `derive(Reflect)` and the tables that it generates.

mod edge_cases;
mod embedding;
mod foreign_types;
mod tables;
