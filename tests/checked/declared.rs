//! Checked kernels from `#[cl_kernel]` and `#[cl_module]`, with each kind of parameter and macro.

use cl_runtime::array::Array2;
use cl_runtime::ndarray::{arr2, s};
use cl_runtime::prelude::*;
use cl_runtime::{
    ChannelOrder, ChannelType, Enum, ErrorKind, FaultKind, Image1dArray, Image2d, Image3d,
    ImageFormat, Memory, Result, Sampler,
};
use support::assert_refused;

#[derive(Clone, Copy, Debug, PartialEq, ClEnum)]
#[repr(u32)]
enum Phase {
    Solid,
    Liquid,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Particle {
    phase: Enum<Phase>,
    velocity: Float3,
    mass: f32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C, packed)]
struct Heat {
    tag: u8,
    amount: f32,
}

#[cl_kernel(source = "kernel void melt(global Particle *all, global float3 *force, Heat heat) {
    Particle one = all[get_global_id(0)];
    one.velocity += force[get_global_id(0)] * heat.amount / one.mass;
    if (one.velocity.y > heat.tag) one.phase = Phase_Liquid;
    all[get_global_id(0)] = one;
}")]
fn melt(all: &mut [Particle], force: &[Float3], heat: Heat);

#[test]
fn rusts_structs_and_enums_reach_a_checked_kernel() -> Result<()> {
    let queue = Queue::best()?;
    let cold =
        Particle { phase: Phase::Solid.into(), velocity: Float3::new(0.0, 0.0, 0.0), mass: 2.0 };
    let mut all = Buffer::from_slice(&queue, &[cold; 2])?;
    let force =
        Buffer::from_slice(&queue, &[Float3::new(0.0, 1.0, 0.0), Float3::new(0.0, 4.0, 2.0)])?;
    launch!(queue, 2, melt(&mut all, &force, Heat { tag: 3, amount: 3.0 }))?;
    let all = all.to_vec(&queue)?;
    assert_eq!([all[0].velocity.y, all[1].velocity.y, all[1].velocity.z], [1.5, 6.0, 3.0]);
    assert_eq!([all[0].phase, all[1].phase], [Phase::Solid, Phase::Liquid].map(Enum::from));
    Ok(())
}

#[cl_kernel(source = "kernel void window(global T *out, global const T *in) {
    T sum = 0, copy[N];
    for (int k = 0; k < N; k++) copy[k] = in[get_global_id(0) + k * STEP];
    for (int k = 0; k < N; k++) sum += (T)WEIGHT * copy[k];
#if defined(cl_khr_no_such_extension) || __OPENCL_VERSION__ < 100 || defined(__NO_SUCH_VENDOR__)
    sum = 0;
#endif
    out[get_global_id(0)] = OP(sum);
}", define(WEIGHT = 2, OP(v) = "v + 1"))]
fn window<T, const N: usize>(out: &mut [T], r#in: &[T], #[cl(define)] step: u32);

#[test]
fn generics_macros_and_device_conditions_are_closed_before_the_check() -> Result<()> {
    let queue = Queue::best()?;
    let (numbers, mut sums) =
        (Buffer::from_slice(&queue, &[1u16, 2, 3, 4])?, Buffer::zeroed(&queue, 2)?);
    launch!(queue, 2, window::<u16, 2>(&mut sums, &numbers, 2))?;
    assert_eq!(sums.to_vec(&queue)?, [9, 13]);
    launch!(queue, 2, window::<u16, 2>(&mut sums, &numbers, 3))?;
    assert_refused(sums.to_vec(&queue), ErrorKind::Fault, &["<source>:3:", "it reads `in[4]`"]);
    Ok(())
}

#[cl_kernel(source = "kernel void apply(global int *x) { STATEMENT }")]
fn apply(x: &mut [i32], #[cl(define)] statement: &str);

#[test]
fn a_callers_text_is_checked_like_the_rest() -> Result<()> {
    let queue = Queue::best()?;
    let mut x = Buffer::zeroed(&queue, 1)?;
    launch!(queue, 1, apply(&mut x, "x[0] = 4;"))?;
    assert_eq!(x.to_vec(&queue)?, [4]);
    let forged = launch!(queue, 1, apply(&mut x, "*(global int *)64 = 1;"));
    assert_refused(forged, ErrorKind::Build, &["cannot be checked", "a pointer from an integer"]);
    launch!(queue, 1, apply(&mut x, "x[1] = 4;"))?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["`x[1]`"]);
    Ok(())
}

#[cl_kernel(
    source = "kernel void add(global int *out, constant int *table, global const int *extra, local int *scratch) {
    size_t i = get_global_id(0);
    scratch[get_local_id(0)] = table[i] + (extra ? extra[i] : 0);
    out[i] = scratch[get_local_id(0)];
}"
)]
fn add(out: &mut [i32], table: &[i32], extra: Option<&[i32]>, scratch: Local<i32>);

#[test]
fn slices_of_every_kind_of_memory_start_anywhere() -> Result<()> {
    let queue = Queue::best()?;
    let mut kinds = 0;
    for memory in [
        Memory::Device,
        Memory::Pinned,
        Memory::Host,
        Memory::Svm,
        Memory::SvmFine,
        Memory::UsmDevice,
        Memory::UsmShared,
    ] {
        let make = || Buffer::<i32>::from_slice_in(&queue, &[1, 2, 3, 4, 5], memory);
        let (mut out, table) = match make() {
            Err(error) if error.kind() == ErrorKind::Unsupported => continue,
            first => (first?, make()?),
        };
        let (mut front, mut back) = out.split_at_mut(3);
        launch!(queue, (2, 2), add(&mut back, &table.slice(1..), None, Local::new(2)))?;
        launch!(queue, (2, 2), add(&mut front, &table.slice(3..), Some(&back), Local::new(2)))?;
        assert_eq!(out.to_vec(&queue)?, [6, 8, 3, 2, 3], "{memory:?}");
        kinds += 1;
    }
    assert!(kinds >= 3);
    Ok(())
}

#[test]
fn empty_and_short_arguments_fault() -> Result<()> {
    let queue = Queue::best()?;
    let (mut out, table, empty) =
        (Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, 0)?);
    launch!(queue, (2, 2), add(&mut out, &table, None, Local::new(1)))?;
    assert_refused(
        queue.finish(),
        ErrorKind::Fault,
        &["`scratch[1]`, and `scratch` has 1 element"],
    );
    queue.context().clear_fault()?;
    launch!(queue, (2, 2), add(&mut out, &table, Some(&empty), Local::new(2)))?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["`extra` has 0 elements"]);
    Ok(())
}

#[cl_kernel(
    source = "kernel void mark(global int *x) { x[get_global_id(1) * get_global_size(0) + get_global_id(0)]++; }"
)]
fn mark(x: &mut [i32]);

#[test]
fn a_grid_has_as_many_dimensions_as_the_body_asks_about() -> Result<()> {
    let queue = Queue::best()?;
    let mut x = Buffer::zeroed(&queue, 6)?;
    launch!(queue, [3, 2], mark(&mut x))?;
    assert_eq!(x.to_vec(&queue)?, [1; 6]);
    assert_refused(launch!(queue, 6, mark(&mut x)), ErrorKind::Grid, &["has 1 dimensions"]);
    Ok(())
}

#[cl_kernel(source = "#include <cl_runtime/array.h>
kernel void shift(ARRAY(int, 2, from), ARRAY(int, 2, to), int by) {
    size_t i = get_global_id(0), j = get_global_id(1);
    AT2(to, i, j) = AT2(from, i, j + by) + NTH(from, 1 - by);
}")]
fn shift(from: &Array2<i32>, to: &mut Array2<i32>, by: i32);

#[test]
fn each_axis_of_an_array_is_guarded() -> Result<()> {
    let queue = Queue::best()?;
    let from = Array2::from_ndarray(&queue, &arr2(&[[1, 2, 3], [4, 5, 6], [7, 8, 9]]))?;
    let (view, mut to) = (from.slice(s![1..;-1, 1..]), Array2::zeros(&queue, (2, 2))?);
    launch!(queue, [2, 2], shift(&view, &mut to, 0))?;
    assert_eq!(to.to_ndarray()?, arr2(&[[17, 18], [14, 15]]));
    launch!(queue, [2, 2], shift(&from.slice(s![..2, ..2]), &mut to, 1))?;
    assert_refused(
        queue.finish(),
        ErrorKind::Fault,
        &[":4:", "it reads `from` at index 2 of axis 1, which has 2"],
    );
    queue.context().clear_fault()?;
    launch!(queue, [1, 1], shift(&from, &mut to, 2))?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["it reads `from[-1]`, and `from` has 9"]);
    Ok(())
}

#[cl_kernel(
    source = "constant sampler_t bare = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
float4 pixel(read_only image2d_t image, sampler_t sampler, int2 at) { return read_imagef(image, sampler, at); }
kernel void blend(read_only image2d_t from, write_only image2d_t to, sampler_t given, int4 by) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = read_imagef(from, at + by.x) + pixel(from, bare, at + by.y) + pixel(from, given, at + by.z);
    write_imagef(to, at + by.w, sum);
}"
)]
fn blend(from: &Image2d, to: &mut Image2d, given: Sampler, by: Int4);

#[test]
fn images_are_guarded_by_their_sizes_formats_and_samplers() -> Result<()> {
    let queue = Queue::best()?;
    let format = |data| ImageFormat::new(ChannelOrder::Rgba, data);
    let from =
        Image2d::from_slice(&queue, [1, 1], format(ChannelType::F32), &[[1f32, 2.0, 3.0, 4.0]])?;
    let mut to = Image2d::zeroed(&queue, [1, 1], format(ChannelType::F32))?;
    let nearest = Sampler::NEAREST;
    launch!(queue, [1, 1], blend(&from, &mut to, nearest, Int4::new(0, 0, 9, 0)))?;
    assert_eq!(to.to_vec::<[f32; 4]>(&queue)?, [[3.0, 6.0, 9.0, 12.0]]);

    let whole = Image2d::from_slice(&queue, [1, 1], format(ChannelType::U32), &[[0u32; 4]])?;
    for (from, sampler, by, kind, words) in [
        (&from, nearest, [1, 0, 0, 0], FaultKind::Read, "it reads `from` at x = 1"),
        (&from, nearest, [0, -1, 0, 0], FaultKind::Read, "it reads `from` at x = -1"),
        (&from, nearest, [0, 0, 0, 1], FaultKind::Write, "it writes `to` at x = 1"),
        (&from, Sampler::LINEAR, [0; 4], FaultKind::ImageFormat, "a sampler that does not suit it"),
        (&whole, nearest, [0; 4], FaultKind::ImageFormat, "whose pixels are unsigned integers"),
    ] {
        launch!(queue, [1, 1], blend(from, &mut to, sampler, Int4::from(by)))?;
        let error = to.to_vec::<[f32; 4]>(&queue).unwrap_err();
        assert!(
            error.fault().unwrap().kind() == kind && error.to_string().contains(words),
            "{error}"
        );
        queue.context().clear_fault()?;
    }
    Ok(())
}

#[cl_module(
    source = "global float *at(global float *p, int i) { return p + i; }
kernel void halve(global float *from, global float *to) { *at(to, get_global_id(0)) = *at(from, get_global_id(0)) / 2; }
kernel void forge(ulong address) { *(global int *)address = 1; }",
    checked
)]
mod halving {}

#[test]
fn a_checked_module_takes_what_a_kernel_only_reads_by_shared_reference() -> Result<()> {
    let queue = Queue::best()?;
    let (from, mut to) = (Buffer::from_slice(&queue, &[2.0, 5.0])?, Buffer::zeroed(&queue, 2)?);
    launch!(queue, 2, halving::halve(&from, &mut to))?;
    assert_eq!(to.to_vec(&queue)?, [1.0, 2.5]);
    Ok(())
}

#[cl_kernel(source = "kernel void chase(global const int *from, global int *to) {
    to[0] = from[0] + 1;
    to[1] = from[0];
}")]
fn chase(from: &[i32], to: &mut [i32]);

#[test]
fn a_buffer_that_is_passed_twice_on_purpose_shows_its_own_writes() -> Result<()> {
    let queue = Queue::best()?;
    let both = Buffer::from_slice(&queue, &[5, 0])?;
    // SAFETY: only this launch uses the alias, and it has one work-item.
    launch!(queue, 1, chase(&both, &mut unsafe { both.alias_mut() }))?;
    assert_eq!(both.to_vec(&queue)?, [6, 6]);
    Ok(())
}

#[cl_kernel(
    source = "kernel void measure(read_only image3d_t volume, read_only image1d_array_t rows, global int4 *out) {
    out[0] = get_image_dim(volume);
    out[1] = (int4)(get_image_height(volume), get_image_depth(volume), get_image_width(rows), (int)get_image_array_size(rows));
}"
)]
fn measure(volume: &Image3d, rows: &Image1dArray, out: &mut [Int4]);

#[test]
fn an_image_has_its_sizes() -> Result<()> {
    let (queue, format) = (Queue::best()?, ImageFormat::RGBA_UNORM8);
    let (volume, rows) = (
        Image3d::zeroed(&queue, [2, 3, 4], format)?,
        Image1dArray::zeroed(&queue, [5, 6], format)?,
    );
    let mut out = Buffer::zeroed(&queue, 2)?;
    launch!(queue, 1, measure(&volume, &rows, &mut out))?;
    assert_eq!(out.to_vec(&queue)?, [Int4::new(2, 3, 4, 0), Int4::new(3, 4, 5, 6)]);
    Ok(())
}
