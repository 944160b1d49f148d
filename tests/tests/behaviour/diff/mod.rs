//! Tests of `diff` and `assert_equal!`.

mod options;
mod reports;
