//! What must not compile, with the message that a newcomer gets.

#[test]
fn misuse_is_refused() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/*.rs");
    // With a passing case, trybuild builds rather than checks, which the verbs' type check needs.
    cases.pass("tests/ui/accepted/*.rs");
}
