//! `CL_RUNTIME_SANITIZE`, on a program that knows nothing of it.

use cl_runtime::Result;
use cl_runtime::prelude::*;
use support::child;

#[cl_kernel(source = "kernel void count(global uint *total) {
    get_global_id(0) == 7;
    *total += 1;
}")]
fn count(total: &mut [u32]);

#[test]
fn a_racy_program_runs() -> Result<()> {
    let queue = Queue::new(&Context::new(&child::device()?)?)?;
    launch!(queue, 2, count(&mut Buffer::zeroed(&queue, 1)?))?;
    queue.finish()
}

fn run_with(value: &str) -> Result<String, String> {
    let mut command = child::test("sanitizer::a_racy_program_runs");
    child::outcome(command.env("CL_RUNTIME_SANITIZE", value).spawn().unwrap())
}

#[test]
fn the_variable_makes_a_race_fail_the_program_and_shows_warnings() {
    for value in ["1", "other,count"] {
        let printed = run_with(value).unwrap_err();
        assert!(printed.contains("<source>:3:5: a race"), "{printed}");
        assert!(printed.contains("use an atomic function"), "{printed}");
        assert!(printed.contains("<source>:2:22: warning"), "{printed}");
    }
    for value in ["0", "", "-count"] {
        run_with(value).unwrap();
    }
    let printed = run_with("count;other").unwrap_err();
    assert!(
        printed.contains("`CL_RUNTIME_SANITIZE`: \"count;other\" is not a kernel's name"),
        "{printed}"
    );
}

#[test]
fn a_name_that_no_kernel_has_is_reported_at_the_end() {
    let mut command = child::test("sanitizer::a_racy_program_runs");
    let output = command.env("CL_RUNTIME_SANITIZE", "count,cuont,-count").output().unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{printed}");
    assert!(printed.contains("names `cuont`, but") && !printed.contains("`count`"), "{printed}");
}
