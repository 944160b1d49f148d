//! Tests of the printers in `reflect-fmt`.

mod customizing;
mod debug;
mod debug_random;
mod json;
mod pretty;
mod verbs;
mod verbs_against_go;
