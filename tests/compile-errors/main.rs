//! The compile errors that need the compiler. The derive's own messages are unit tests of the derive.

#[rustversion::attr(
    not(stable(1.95)),
    ignore = "needs Rust 1.95, whose wording the cases pin"
)]
#[test]
fn misuse_is_a_compile_error_that_names_the_fix() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
