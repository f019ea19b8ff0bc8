//! The tests that run cargo on a package of their own.
//!
//! This is a binary of its own because it sets a variable, which is unsound once a driver's threads
//! can read the environment. No test here may call OpenCL, and each starts with [`set_environment`].

use std::env;
use std::sync::Once;

mod compile_errors;
mod package;
mod tutorial;
mod user_package;

/// trybuild compiles the cases in a package of its own, so their paths start with the variable `UI`.
fn set_environment() {
    static SET: Once = Once::new();
    // SAFETY: each test starts here, so no other test reads the environment meanwhile.
    SET.call_once(|| unsafe {
        env::set_var("UI", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui"))
    });
}
