//! Programs from SPIR-V.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Program, Result};
use support::assert_refused;

#[test]
fn spirv_runs_where_the_device_takes_it_and_is_refused_elsewhere() -> Result<()> {
    let (queue, module) = (Queue::best()?, include_bytes!("../fixtures/scale.spv"));
    // SAFETY: the module is from a compiler. What is changed below is refused before a driver sees it.
    let load = |bytes: &[u8]| unsafe { Program::from_spirv(queue.context(), bytes) };
    assert_refused(load(b"kernel void k() {}"), ErrorKind::InvalidInput, &["not SPIR-V"]);
    for length in 4..module.len() - 1 {
        // A cut after the first of its two functions cannot be told from the whole.
        if !module[..length].ends_with(&[56, 0, 1, 0]) {
            assert_refused(load(&module[..length]), ErrorKind::InvalidInput, &["cut short"]);
        }
    }
    if queue.device().spirv_versions().is_empty() {
        assert_refused(
            load(module),
            ErrorKind::Unsupported,
            &[queue.device().name(), "takes no SPIR-V"],
        );
        return Ok(());
    }
    let program = load(module)?;
    assert_refused(
        program.kernel::<&mut [f32]>("scale"),
        ErrorKind::Mismatch,
        &["has 2 parameters"],
    );
    let scale = program.kernel_unchecked::<(&mut [f32], f32)>("scale")?;
    let mut x = Buffer::from_slice(&queue, &[1.0, 2.0])?;
    // SAFETY: `fixtures/scale.cl` has this signature, and there is one work-item for each element.
    unsafe { scale.launch(&queue, 2, (&mut x, 3.0)) }?;
    assert_eq!(x.to_vec(&queue)?, [3.0, 6.0]);
    Ok(())
}
