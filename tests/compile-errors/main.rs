//! The compile errors that need the compiler. The derive's own messages are unit tests of the derive.

#[test]
fn misuse_is_a_compile_error_that_names_the_fix() {
    // The compiler words the other cases, so they are pinned to one release of it.
    let files = if rustversion::cfg!(stable(1.95)) {
        "cases/*.rs"
    } else {
        "cases/unreadable_options.rs"
    };
    trybuild::TestCases::new().compile_fail(files);
}
