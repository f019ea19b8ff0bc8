//! Which kernels are sanitized, and what is said of one that cannot be.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, FaultKind, Program, Result};
use support::assert_refused;

use super::{queue, verdict};

#[cl_kernel(
    source = "kernel void in_c(global int *x) { int zero; x[0] = zero + 5; }",
    name = "in_c"
)]
fn in_rust(x: &mut [i32]);

#[test]
fn a_list_chooses_kernels_by_either_name() -> Result<()> {
    let lists = [
        ("in_c", true),
        ("other, in_rust", true),
        ("-other", true),
        ("other", false),
        ("1,-in_c", false),
    ];
    for (list, is_chosen) in lists {
        let queue = Queue::best()?;
        queue.context().sanitize_kernels(list)?;
        launch!(queue, 1, in_rust(&mut Buffer::zeroed(&queue, 1)?))?;
        let kind = verdict(&queue).map(|fault| fault.kind());
        assert_eq!(kind, is_chosen.then_some(FaultKind::Uninitialized), "{list}");
    }
    Ok(())
}

#[test]
fn a_choice_that_comes_too_late_or_has_no_names_is_refused() -> Result<()> {
    let queue = Queue::best()?;
    let context = queue.context();
    assert_refused(
        context.sanitize_kernels("a b"),
        ErrorKind::InvalidInput,
        &["\"a b\" is not a kernel's name"],
    );
    context.sanitize_kernels("other")?;
    context.sanitize_kernels("other")?;
    assert_refused(context.sanitize(), ErrorKind::InvalidInput, &["before its first kernel"]);
    Ok(())
}

#[cl_kernel(
    source = "kernel void forged(global int *x) {
        *(global int *)((ulong)x + 4) = 7;
    }",
    unsafe(in_bounds),
    requires(x.len() >= 2)
)]
fn forged(x: &mut [i32]);

#[test]
fn a_kernel_that_cannot_be_instrumented_is_an_error_until_it_is_left_out() -> Result<()> {
    let queue = queue();
    let outcome = launch!(queue, 1, forged(&mut Buffer::zeroed(&queue, 2)?));
    let words = ["<source>:2", "a pointer from an integer", "`CL_RUNTIME_SANITIZE=-forged`"];
    assert_refused(outcome, ErrorKind::Build, &words);

    let queue = Queue::best()?;
    queue.context().sanitize_kernels("-forged")?;
    let mut x = Buffer::zeroed(&queue, 2)?;
    launch!(queue, 1, forged(&mut x))?;
    assert_eq!(x.to_vec(&queue)?, [0, 7]);
    Ok(())
}

#[test]
fn a_kernel_without_source_is_an_error_until_it_is_left_out() -> Result<()> {
    for (list, is_refused) in [("1", true), ("-set", false)] {
        let queue = Queue::best()?;
        let context = queue.context();
        context.sanitize_kernels(list)?;
        let text = "kernel void set(global int *x) { *x = 7; }";
        let binaries = Program::from_source(context, text)?.binaries()?;
        // SAFETY: this driver has just made the binaries.
        let program = unsafe { Program::from_binaries(context, &binaries) }?;
        let kernel = program.kernel_unchecked::<&mut [i32]>("set");
        if is_refused {
            let words = ["has no source", "`CL_RUNTIME_SANITIZE=-set`"];
            assert_refused(kernel, ErrorKind::Unsupported, &words);
            continue;
        }
        let mut x = Buffer::zeroed(&queue, 1)?;
        // SAFETY: the kernel takes this argument, and writes its one element.
        unsafe { kernel?.launch(&queue, 1, &mut x) }?;
        assert_eq!(x.to_vec(&queue)?, [7]);
    }
    Ok(())
}

#[cl_kernel(source = "kernel void bump(global uchar *x) { x[get_global_id(0)]++; }")]
fn bump(x: &mut [u8]);

#[test]
fn a_shadow_that_does_not_fit_is_an_error_with_its_size() -> Result<()> {
    let queue = queue();
    let len = (queue.device().limits().max_allocation / 32).next_multiple_of(4);
    // SAFETY: the launch on all of it is refused, and the other reads only what has been filled.
    let mut x = unsafe { Buffer::uninit_in(&queue, len, cl_runtime::Memory::Device) }?;
    let sizes = format!("a shadow of {} bytes for the {len} bytes", 40 * len);
    assert_refused(launch!(queue, 8, bump(&mut x)), ErrorKind::OutOfMemory, &[&sizes]);
    let mut some = x.slice_mut(..8);
    some.fill(&queue, 4)?;
    launch!(queue, 8, bump(&mut some))?;
    assert_eq!(some.to_vec(&queue)?, [5; 8]);
    Ok(())
}
