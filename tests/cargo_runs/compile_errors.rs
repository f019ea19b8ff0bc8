//! Each mistake that must not compile, with the whole text of its error.
//!
//! With no passing case among them, trybuild runs `cargo check`, so every error shows that early.
//! After a change to a message, `TRYBUILD=overwrite` writes the `.stderr` files anew.

#[test]
fn mistakes_do_not_compile() {
    crate::set_environment();
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
