//! A launch does not wait for the build of another program.
//!
//! This is a binary of its own because the test holds up the driver's compiler. PoCL has one for the
//! process, and another test's first launch would wait for it while holding a lock that every launch needs.

#![cfg(unix)]

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use cl_runtime::prelude::*;
use cl_runtime::{Program, Result};

#[cl_kernel(source = "kernel void assign(global float *x) { *x = 1; }", unsafe(in_bounds), requires(x.len() > 0, grid.end(0) == 1))]
fn assign(x: &mut [f32]);

/// The compiler is held up by an include that is a pipe, which the library leaves to the driver.
#[test]
fn a_kernel_runs_while_another_program_is_being_built() -> Result<()> {
    let (queue, folder) = (Queue::best()?, tempfile::tempdir().unwrap());
    let (pipe, is_built) = (folder.path().join("pipe.h"), AtomicBool::new(false));
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut numbers = Buffer::from_slice(&queue, &[0.0])?;
    // PoCL compiles a kernel at its first run.
    launch!(queue, 1, assign(&mut numbers))?;
    numbers.write(&queue, &[0.0])?;

    thread::scope(|scope| {
        let building = scope.spawn(|| {
            let program = Program::builder(queue.context()).include_dir(folder.path());
            let outcome =
                program.source("slow.cl", "#include \"pipe.h\"\nkernel void k() {}").build();
            is_built.store(true, Ordering::SeqCst);
            // If the compiler has not opened the pipe, the test is to fail rather than hang.
            let _ = fs::File::open(&pipe);
            outcome
        });
        // This returns once the compiler has opened the other end.
        let held = fs::File::create(&pipe).unwrap();
        launch!(queue, 1, assign(&mut numbers))?;
        let seen = (numbers.get(&queue, 0)?, is_built.load(Ordering::SeqCst));
        // A compiler that reads the header again finds an ordinary file.
        fs::remove_file(&pipe).and_then(|()| fs::write(&pipe, "")).unwrap();
        drop(held);
        assert_eq!(seen, (1.0, false));
        building.join().unwrap().map(drop)
    })
}
