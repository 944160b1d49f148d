//! Tests of reading, changing, building and comparing values.

mod assigning;
mod building;
mod channels;
mod containers;
mod equality;
mod parsing;
mod paths;
mod random_operations;
mod registry;
mod scalars;
mod trait_objects;
mod walks;
