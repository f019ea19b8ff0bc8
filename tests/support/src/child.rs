//! Runs a test in a process of its own, for what a process reads from its environment.

use std::env;
use std::ffi::OsString;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use cl_runtime::{Device, Result};

/// Some OpenCL loaders cut this list short in place, and a child would then lack a driver.
static DRIVERS: LazyLock<Option<OsString>> = LazyLock::new(|| env::var_os("OCL_ICD_FILENAMES"));

/// The best device. A test that runs beside those that start processes must get it here.
pub fn device() -> Result<Device> {
    LazyLock::force(&DRIVERS);
    Device::best()
}

/// The command for one test of this binary. `name` includes its modules, as in `cache::a_test`.
pub fn test(name: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", name, "--nocapture"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.envs(DRIVERS.iter().map(|drivers| ("OCL_ICD_FILENAMES", drivers)));
    command
}

/// What the test has printed, or what it has failed with.
pub fn outcome(child: Child) -> Result<String, String> {
    let output = child.wait_with_output().unwrap();
    let [printed, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() && printed.contains("running 1 test") {
        Ok(printed)
    } else {
        Err(printed + &errors)
    }
}
