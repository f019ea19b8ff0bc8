//! Structs as arguments. The device echoes every number of 40 signatures that `generated/signatures.rs` writes.

use std::fs;
use std::mem::offset_of;

use cl_runtime::prelude::*;
use cl_runtime::{AlignTo, ErrorKind, Program, Result, Unaligned};
use support::assert_refused;

include!(concat!(env!("OUT_DIR"), "/signatures.rs"));

/// One byte of an argument. No float that is made of these is a NaN.
fn byte(parameter: usize, offset: usize) -> u8 {
    (1 + (parameter * 37 + offset * 11) % 113) as u8
}

fn value<T: ClType>(parameter: usize) -> T {
    let bytes = Vec::from_iter((0..size_of::<T>()).map(|offset| byte(parameter, offset)));
    // SAFETY: there are enough bytes, and any bytes are a valid `ClType`.
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}

/// Each leaf is the index of its parameter, its offset in that, and its size.
fn check(
    queue: &Queue,
    name: &str,
    leaves: &[(usize, usize, usize)],
    launch: impl FnOnce(&mut Buffer<u64>) -> Result<()>,
) -> Result<()> {
    let mut out = Buffer::zeroed(queue, leaves.len())?;
    launch(&mut out)?;
    for (found, &(parameter, offset, size)) in out.to_vec(queue)?.into_iter().zip(leaves) {
        let expected =
            std::array::from_fn(|at| if at < size { byte(parameter, offset + at) } else { 0 });
        assert_eq!(
            found,
            u64::from_le_bytes(expected),
            "byte {offset} of `p{parameter}` in `{name}`"
        );
    }
    Ok(())
}

#[test]
fn a_declared_kernel_sees_every_field_of_every_argument() -> Result<()> {
    echo_all(&Queue::best()?, None, usize::MAX)
}

#[test]
fn so_does_a_kernel_of_a_run_time_program() -> Result<()> {
    let queue = Queue::best()?;
    let program = Program::from_source(queue.context(), kernel!(kernels::echo0).source())?;
    echo_all(&queue, Some(&program), 6)
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Range {
    low: f32,
    high: f32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C, align(16))]
struct Gain {
    gain: u32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C, packed)]
struct Bias {
    tag: u8,
    bias: u32,
}

const ARGUMENTS: (Range, Gain, Bias) =
    (Range { low: 0.0, high: 1.0 }, Gain { gain: 7 }, Bias { tag: 1, bias: 9 });

// SAFETY: each work-item writes its own element, and reads what its neighbour wrote before the barrier.
#[cl_kernel(
    source = "__kernel __attribute__((reqd_work_group_size(2, 1, 1)))
    void swap(global uint *out, constant uint *base, local uint *given, Range r, Gain g, Bias b) {
        local uint own[2];
        size_t i = get_local_id(0);
        own[i] = i ? g.gain : b.bias;
        given[i] = *base * get_group_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = own[1 - i] + given[1 - i];
    }",
    requires(grid.end(0) <= out.len(), base.len() > 0, given.len() == 2),
    unsafe(in_bounds)
)]
fn swap(out: &mut [u32], base: &[u32], given: Local<u32>, r: Range, g: Gain, b: Bias);

#[test]
fn a_kernel_that_is_rebuilt_keeps_its_group_size_and_its_local_memory() -> Result<()> {
    let (queue, (r, g, b)) = (Queue::best()?, ARGUMENTS);
    let (mut out, base) = (Buffer::zeroed(&queue, 2000)?, Buffer::from_slice(&queue, &[100])?);
    launch!(queue, out.len(), swap(&mut out, &base, Local::new(2), r, g, b))?;
    let expected = (0..1000).flat_map(|group| [100 * group + 7, 100 * group + 9]);
    assert_eq!(out.to_vec(&queue)?, Vec::from_iter(expected));
    assert_eq!(kernel!(swap).limits(&queue)?.required_group_size, Some([2, 1, 1]));
    Ok(())
}

const OWN_TYPES: &str = "
    typedef struct { float low, high; } Range;
    typedef struct __attribute__((aligned(16))) { uint gain; } Gain;
    typedef struct __attribute__((packed)) { uchar tag; uint bias; } Bias;
    kernel void echo(global uint *out, Range r, Gain g, Bias b) { out[0] = g.gain; out[1] = b.bias; }";

fn echo<G: ClType>(queue: &Queue, program: &Program, g: G) -> Result<Vec<u32>> {
    let echo = program.kernel_unchecked::<(&mut [u32], Range, G, Bias)>("echo")?;
    let (mut out, (r, _, b)) = (Buffer::zeroed(queue, 2)?, ARGUMENTS);
    // SAFETY: one work-item writes two elements, and each caller's `G` has the C struct's layout.
    unsafe { echo.launch(queue, 1, (&mut out, r, g, b)) }?;
    out.to_vec(queue)
}

#[test]
fn a_sources_own_structs_arrive_whole_also_unoptimized_or_saved() -> Result<()> {
    let queue = Queue::best()?;
    let builder = Program::builder(queue.context()).source("echo.cl", OWN_TYPES);
    // SAFETY: the bytes are from `to_bytes`.
    let saved = unsafe { Program::from_bytes(queue.context(), &builder.build()?.to_bytes()?) }?;
    for program in [saved, builder.options("-cl-opt-disable").build()?] {
        assert_eq!(echo(&queue, &program, ARGUMENTS.1)?, [7, 9]);
    }
    Ok(())
}

#[test]
fn an_unoptimized_build_does_not_break_a_later_one() -> Result<()> {
    let queue = Queue::best()?;
    for options in ["-cl-opt-disable", ""] {
        // With a name of its own, the text is in no cache of the driver.
        let text = format!("{OWN_TYPES} typedef int unseen_{};", fastrand::u64(..));
        let program = Program::builder(queue.context()).source("echo.cl", text).options(options);
        assert_eq!(echo(&queue, &program.build()?, ARGUMENTS.1)?, [7, 9]);
    }
    Ok(())
}

#[test]
fn a_kernel_that_asks_not_to_be_inlined_gets_its_structs_too() -> Result<()> {
    let source =
        OWN_TYPES.replace("kernel void", "#undef kernel\nkernel __attribute__((noinline)) void");
    let queue = Queue::best()?;
    let program = Program::from_source(queue.context(), source)?;
    assert_eq!(echo(&queue, &program, ARGUMENTS.1)?, [7, 9]);
    let builds = queue.context().builds();
    assert_eq!(echo(&queue, &program, ARGUMENTS.1)?, [7, 9]);
    // Only the check of the signature is repeated.
    assert_eq!(queue.context().builds(), builds + 1);
    Ok(())
}

#[test]
fn a_header_that_changes_after_the_build_does_not_change_the_kernel() -> Result<()> {
    let (queue, folder) = (Queue::best()?, tempfile::tempdir().unwrap());
    let source = format!("#include \"more.h\"\n{}", OWN_TYPES.replace("g.gain", "g.gain + MORE"));
    let write =
        |more| fs::write(folder.path().join("more.h"), format!("#define MORE {more}\n")).unwrap();
    write(100);
    let builder = Program::builder(queue.context()).source("echo.cl", source);
    let program = builder.include_dir(folder.path()).build()?;
    write(200);
    assert_eq!(echo(&queue, &program, ARGUMENTS.1)?, [107, 9]);
    Ok(())
}

#[test]
fn an_alignment_that_only_the_source_has_does_no_harm() -> Result<()> {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    struct Four {
        gain: u32,
        rest: [u32; 3],
    }
    let (queue, source) = (Queue::best()?, OWN_TYPES.replace("uint gain;", "uint gain, rest[3];"));
    let program = Program::from_source(queue.context(), source)?;
    assert_eq!(echo(&queue, &program, Four { gain: 7, rest: [1, 2, 3] })?, [7, 9]);
    Ok(())
}

#[test]
fn without_its_source_a_kernel_is_right_or_refused() -> Result<()> {
    let queue = Queue::best()?;
    let binaries = Program::from_source(queue.context(), OWN_TYPES)?.binaries()?;
    // SAFETY: the driver has just made them.
    let program = unsafe { Program::from_binaries(queue.context(), &binaries) }?;
    let (echoed, device) = (echo(&queue, &program, ARGUMENTS.1), queue.device());
    let number = match device.platform().name() {
        "Portable Computing Language" if device.driver_version() < "7" => "parameter 3",
        "rusticl" => "parameter 4",
        _ => return echoed.map(|echoed| assert_eq!(echoed, [7, 9])),
    };
    assert_refused(echoed, ErrorKind::Unsupported, &[number, "by value", "`constant` pointer"]);
    Ok(())
}
