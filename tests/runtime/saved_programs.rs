//! Programs that are saved and loaded again.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Program, Result};
use support::{assert_refused, container};

const SCALE: &str = include_str!("../fixtures/scale.cl");

fn load(queue: &Queue, bytes: &[u8]) -> Result<Program> {
    // SAFETY: each binary here is a driver's own, or one that drivers are known to reject.
    unsafe { Program::from_bytes(queue.context(), bytes) }
}

#[track_caller]
fn assert_scales(queue: &Queue, kernel: cl_runtime::TypedKernel<(&mut [f32], f32)>) -> Result<()> {
    let mut x = Buffer::from_slice(queue, &[1.0, 2.0])?;
    // SAFETY: there is one work-item for each element.
    unsafe { kernel.launch(queue, 2, (&mut x, 3.0)) }?;
    assert_eq!(x.to_vec(queue)?, [3.0, 6.0]);
    Ok(())
}

#[test]
fn a_saved_program_runs_in_another_context_with_no_build_from_source() -> Result<()> {
    let first = Program::from_source(Queue::best()?.context(), SCALE)?;
    let queue = Queue::best()?;
    let loaded = load(&queue, &first.to_bytes()?)?;
    assert_eq!((loaded.kernels(), loaded.source()), (first.kernels(), first.source()));
    assert_refused(
        loaded.kernel::<(&mut [f32], i32)>("scale"),
        ErrorKind::Mismatch,
        &["`float factor`"],
    );
    assert_scales(&queue, loaded.kernel("scale")?)?;
    assert_scales(&queue, load(&queue, &loaded.to_bytes()?)?.kernel("scale")?)?;
    assert_eq!(queue.context().builds(), 0);
    Ok(())
}

#[test]
fn typedefs_are_checked_in_a_saved_program_and_trusted_on_request_in_a_raw_binary() -> Result<()> {
    let queue = Queue::best()?;
    let program = Program::from_source(
        queue.context(),
        format!("typedef float real;\n{}", SCALE.replace("float", "real")),
    )?;
    let loaded = load(&queue, &program.to_bytes()?)?;
    assert_refused(loaded.kernel::<(&mut [i32], i32)>("scale"), ErrorKind::Mismatch, &["real"]);
    assert_scales(&queue, loaded.kernel("scale")?)?;

    // SAFETY: the binary is the driver's own, and no other reaches the driver.
    let from_binaries =
        |binaries: &[Vec<u8>]| unsafe { Program::from_binaries(queue.context(), binaries) };
    let raw = from_binaries(&program.binaries()?)?;
    assert_refused(
        raw.kernel::<(&mut [f32], f32)>("scale"),
        ErrorKind::Unsupported,
        &["kernel_unchecked"],
    );
    assert_refused(from_binaries(&[]), ErrorKind::InvalidInput, &["0 binaries"]);
    assert_scales(&queue, raw.kernel_unchecked("scale")?)
}

#[test]
fn no_cut_and_no_flipped_bit_reaches_the_driver() -> Result<()> {
    let (queue, bytes) = (Queue::best()?, include_bytes!("../fixtures/scale-v1.clp"));
    for index in 0..bytes.len() {
        assert_refused(load(&queue, &bytes[..index]), ErrorKind::InvalidInput, &["cut short"]);
        let mut flipped = bytes.to_vec();
        flipped[index] ^= 1 << (index % 8);
        let kind =
            if (8..12).contains(&index) { ErrorKind::Unsupported } else { ErrorKind::InvalidInput };
        assert_refused(load(&queue, &flipped), kind, &[]);
    }
    Ok(())
}

#[test]
fn a_refusal_says_what_is_wrong_and_for_which_device() -> Result<()> {
    let queue = Queue::best()?;
    let (device, program) = (queue.device(), Program::from_source(queue.context(), SCALE)?);
    let (bytes, invalid) = (program.to_bytes()?, ErrorKind::InvalidInput);
    let refused =
        |bytes: &[u8], kind, parts: &[&str]| assert_refused(load(&queue, bytes), kind, parts);

    refused(&program.binaries()?[0], invalid, &["from_binaries"]);
    refused(&[&bytes[..], b"\n"].concat(), invalid, &["something after it"]);
    refused(String::from_utf8_lossy(&bytes).as_bytes(), invalid, &["copied as text"]);
    refused(&container::seal([&bytes[..20], &[0xFF; 16]].concat()), invalid, &["do not fit"]);
    refused(
        &container::seal([&bytes[..8], &[2], &bytes[9..]].concat()),
        ErrorKind::Unsupported,
        &["version 2"],
    );
    for fact in [device.name(), device.driver_version(), device.version(), device.platform().name()]
    {
        let saved_for = format!("~{}", &fact[1..]);
        refused(
            &container::misspell(&bytes, fact),
            ErrorKind::Unsupported,
            &["device 0", device.name(), &saved_for],
        );
    }
    let rejected = load(&queue, &container::with_junk(&bytes)).unwrap_err().to_string();
    assert!(
        rejected.starts_with(&format!("device 0, {device}"))
            && rejected.contains("rejects its binary"),
        "{rejected}"
    );
    Ok(())
}

/// It was saved on Oclgrind, whose binaries do not depend on the machine.
#[test]
fn a_file_of_format_version_1_opens() -> Result<()> {
    let queue = Queue::best()?;
    let loaded = load(&queue, include_bytes!("../fixtures/scale-v1.clp"));
    if queue.device().driver_version() != "Oclgrind 21.10" {
        let saved_for = "only for Oclgrind Simulator (Oclgrind) with driver Oclgrind 21.10";
        assert_refused(loaded, ErrorKind::Unsupported, &[saved_for]);
        return Ok(());
    }
    let program = loaded?;
    assert_eq!(program.kernels()[0].to_string(), "scale(global float* x, float factor)");
    assert_scales(&queue, program.kernel("scale")?)
}
