//! One context over two devices, which PoCL makes of one CPU.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Memory, Result};

#[path = "support/memory.rs"]
mod memory;
#[path = "support/model.rs"]
mod model;
mod support;
use support::assert_refused;

#[test]
fn borrows_order_commands_across_two_devices() -> Result<()> {
    // PoCL 7 calls the driver `cpu`, and both versions ignore a name that they do not know.
    // SAFETY: this is the only test of its process, so no other thread reads the environment.
    unsafe { std::env::set_var("POCL_DEVICES", "pthread pthread cpu cpu") };
    let devices = [Device::select("portable:0")?, Device::select("portable:1")?];
    let context = Context::with_devices(&devices)?;
    let queues =
        [0, 1].map(|index| Queue::builder(&context).device(&devices[index]).build().unwrap());

    let belongs_to_one = [Memory::UsmDevice, Memory::UsmShared];
    let kinds =
        Vec::from_iter(Memory::ALL.iter().copied().filter(|kind| !belongs_to_one.contains(kind)));
    (0..6).try_for_each(|seed| model::run(seed, &queues, &kinds, true))?;

    for kind in belongs_to_one {
        let elsewhere =
            Buffer::<u32>::zeroed_in(&queues[0], 1, kind).and_then(|one| one.to_vec(&queues[1]));
        let why = if context.supports(kind) { ErrorKind::Context } else { ErrorKind::Unsupported };
        assert_refused(elsewhere, why, &[&format!("Memory::{kind:?}")]);
    }
    Ok(())
}
