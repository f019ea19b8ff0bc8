//! One context over two devices, which PoCL makes of one CPU.
//!
//! This is a binary of its own because it sets `POCL_DEVICES`, which must happen before a driver loads.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Memory, Program, Result};
use support::{assert_refused, model};

/// A queue on each.
fn queues() -> Result<[Queue; 2]> {
    static SET: std::sync::Once = std::sync::Once::new();
    // PoCL 7 calls the driver `cpu`, and both versions ignore a name that they do not know.
    // SAFETY: each test starts here, so no driver is loaded yet that could read the environment.
    SET.call_once(|| unsafe { std::env::set_var("POCL_DEVICES", "pthread pthread cpu cpu") });
    let devices = [Device::select("portable:0")?, Device::select("portable:1")?];
    let context = Context::with_devices(&devices)?;
    Ok(devices.map(|device| Queue::builder(&context).device(&device).build().unwrap()))
}

#[test]
fn borrows_order_commands_across_two_devices() -> Result<()> {
    let queues = queues()?;
    let context = queues[0].context();

    let belongs_to_one = [Memory::UsmDevice, Memory::UsmShared];
    let kinds =
        Vec::from_iter(Memory::ALL.iter().copied().filter(|kind| !belongs_to_one.contains(kind)));
    (0..6).try_for_each(|seed| model::run(seed, 300, &queues, &kinds, true))?;

    for kind in belongs_to_one {
        let elsewhere =
            Buffer::<u32>::zeroed_in(&queues[0], 1, kind).and_then(|one| one.to_vec(&queues[1]));
        let why = if context.supports(kind) { ErrorKind::Context } else { ErrorKind::Unsupported };
        assert_refused(elsewhere, why, &[&format!("Memory::{kind:?}")]);
    }
    Ok(())
}

#[test]
fn a_program_is_built_saved_and_loaded_for_both_of_two_devices() -> Result<()> {
    let queues = queues()?;
    let context = queues[0].context();
    // The disk cache, if it is on, must not stand in for the build.
    let built = Program::builder(context).define("PROCESS", std::process::id());
    let built = built.source("scale.cl", include_str!("fixtures/scale.cl")).build()?;
    // SAFETY: the bytes are the program's own.
    let (saved, raw) = unsafe {
        (
            Program::from_bytes(context, &built.to_bytes()?)?,
            Program::from_binaries(context, &built.binaries()?)?,
        )
    };
    let mut x = Buffer::from_slice(&queues[0], &[1.0])?;
    for program in [&built, &saved, &raw] {
        let scale = program.kernel::<(&mut [f32], f32)>("scale")?;
        // SAFETY: there is one work-item for the one element.
        queues.iter().try_for_each(|queue| unsafe { scale.launch(queue, 1, (&mut x, 2.0)) })?;
    }
    assert_eq!(x.get(&queues[0], 0)?, 64.0);

    // SAFETY: the first is the driver's own, and PoCL is known to reject the second.
    let mixed =
        unsafe { Program::from_binaries(context, &[&built.binaries()?[0], &vec![b'?'; 64]]) };
    assert_refused(mixed, ErrorKind::Build, &["device 1, ", "rejects its binary"]);
    assert_eq!(Device::select(&queues[1].device().filter())?, *queues[1].device());
    Ok(())
}

#[cl_kernel(source = "kernel void put(global uint *x, uint at) { x[at] += 1; }")]
fn put(x: &mut [u32], at: u32);

#[test]
fn a_fault_on_one_of_two_devices_is_reported_on_the_other() -> Result<()> {
    let [first, second] = queues()?;
    let mut x = Buffer::zeroed(&first, 1)?;
    launch!(first, 1, put(&mut x, 0))?;
    launch!(second, 1, put(&mut x, 1))?;
    assert_refused(x.to_vec(&first), ErrorKind::Fault, &["`x[1]`"]);
    first.context().clear_fault()?;
    launch!(second, 1, put(&mut x, 0))?;
    assert_eq!(x.to_vec(&first)?, [2]);
    Ok(())
}
