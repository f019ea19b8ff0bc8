//! Runs a test in a process of its own, for what a process reads from its environment.

use std::env;
use std::process::{Child, Command, Stdio};

/// The command for one test of this file.
pub fn test(name: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", name, "--nocapture"]).stdout(Stdio::piped()).stderr(Stdio::piped());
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
