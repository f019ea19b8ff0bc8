//! Each mistake that must not compile, with the whole text of its error.
//!
//! With no passing case among them, trybuild runs `cargo check`, so every error shows that early.
//! After a change to a message, `TRYBUILD=overwrite` writes the `.stderr` files anew.

#[test]
fn mistakes_do_not_compile() {
    // trybuild compiles the cases in a package of its own, so their paths start with a variable.
    // SAFETY: this is the only test of its process, so no other thread reads the environment.
    unsafe { std::env::set_var("UI", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui")) };
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
