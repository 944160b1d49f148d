//! Tests of calling methods and functions by reflection.

mod arguments_and_results;
mod functions;
mod methods;
