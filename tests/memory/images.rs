//! Images of every kind, their formats, and samplers.

use cl_runtime::image_kind::OwningKind;
use cl_runtime::prelude::*;
use cl_runtime::{
    Addressing, ChannelOrder, ChannelType, ErrorKind, Image, Image1dBuffer, Image2d, Image3d,
    ImageFormat, Program, Result, Sampler,
};
use support::assert_refused;

const BYTES: ImageFormat = ImageFormat::new(ChannelOrder::Rgba, ChannelType::U8);

#[cl_module("tests/kernels/images.cl")]
mod kernels {
    // SAFETY: the grid is within both images.
    #[cl_kernel(
        dims = 2,
        requires(grid.end(0) <= from.width().min(to.width())),
        requires(grid.end(1) <= from.height().min(to.height())),
        requires(from.is_uint(), to.is_uint()),
        unsafe(in_bounds)
    )]
    pub fn plane(from: &Image2d, to: &mut Image2d);

    // SAFETY: one work-item writes one element, and a sampler allows any coordinates.
    #[cl_kernel(requires(grid.end(0) == 1, out.len() == 1, from.is_float()), unsafe(in_bounds))]
    pub fn sample(from: &Image2d, how: Sampler, at: Float2, out: &mut [Float4]);
}

/// 24 distinct pixels, with `red` added.
fn pixels(red: u8) -> Vec<[u8; 4]> {
    (0..24).map(|index| [index + red, 2 * index, 3 * index, 255 - index]).collect()
}

fn brighten<K: OwningKind>(
    queue: &Queue,
    size: K::Size,
    launch: impl Fn(&Image<K>, &mut Image<K>) -> Result<()>,
) -> Result<()> {
    let from = Image::from_slice(queue, size, BYTES, &pixels(0))?;
    let mut to = Image::zeroed(queue, size, BYTES)?;
    assert_eq!(to.to_vec::<u8>(queue)?, [0; 96]);
    launch(&from, &mut to)?;
    assert_eq!(to.to_vec::<[u8; 4]>(queue)?, pixels(1), "{to:?}");
    to.copy_from(queue, &from)?;
    assert_eq!(to.to_vec::<[u8; 4]>(queue)?, pixels(0), "{to:?}");
    Ok(())
}

#[test]
fn a_kernel_reads_and_writes_each_kind_of_image() -> Result<()> {
    let queue = &Queue::best()?;
    let (volume, mut out) =
        (Image3d::from_slice(queue, [4, 3, 2], BYTES, &pixels(0))?, Buffer::zeroed(queue, 24)?);
    // SAFETY: each grid has the size of its images, and of the buffer.
    unsafe {
        brighten(queue, 24, |from, to| kernels::line(queue, 24, from, to))?;
        brighten(queue, [8, 3], |from, to| kernels::lines(queue, [8, 3], from, to))?;
        brighten(queue, [6, 4], |from, to| kernels::plane(queue, [6, 4], from, to))?;
        brighten(queue, [4, 3, 2], |from, to| kernels::planes(queue, [4, 3, 2], from, to))?;
        launch!(queue, volume.size(), kernels::volume(&volume, &mut out))?;
    }
    assert_eq!(out.cast::<[u8; 4]>()?.to_vec(queue)?, pixels(1));
    Ok(())
}

#[test]
fn an_image_over_a_buffer_shares_its_memory_and_its_order() -> Result<()> {
    let queue = Queue::best()?;
    let source = Buffer::from_slice(&queue, &pixels(0))?;
    let mut target = Buffer::<u8>::zeroed(&queue, 96)?;
    let mut from = Image1dBuffer::over(&queue, &source, BYTES)?;
    let mut to = Image1dBuffer::over_mut(&queue, &mut target, BYTES)?;
    // SAFETY: the grid has the size of both images.
    unsafe {
        let backwards = launch!(queue, 24, kernels::over_buffer(&to, &mut from));
        assert_refused(backwards, ErrorKind::InvalidInput, &["argument `to`", "over_mut"]);
        launch!(queue, to.size(), kernels::over_buffer(&from, &mut to))?;
    }
    drop(to);
    assert_eq!(target.to_vec(&Queue::new(queue.context())?)?, pixels(1).concat());

    let odd = Buffer::<u8>::zeroed(&queue, 5)?;
    assert_refused(
        Image1dBuffer::over(&queue, &odd, BYTES),
        ErrorKind::InvalidInput,
        &["4 `u8`", "has 5"],
    );
    Ok(())
}

#[test]
fn a_sampler_filters_scales_and_addresses() -> Result<()> {
    let queue = Queue::best()?;
    let ramp = [1.0, 2.0, 4.0, 8.0].map(Float4::splat);
    let image = Image2d::from_slice(&queue, [4, 1], ImageFormat::RGBA_F32, &ramp)?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    let mut red = |how, x| {
        launch!(queue, 1, kernels::sample(&image, how, Float2::new(x, 0.5), &mut out))?;
        Ok(out.get(&queue, 0)?.x)
    };
    assert_eq!([red(Sampler::NEAREST, 2.1)?, red(Sampler::LINEAR, 2.0)?], [4.0, 3.0]);
    let outside = |rule| Sampler::NEAREST.normalized().addressing(rule);
    assert_eq!(red(outside(Addressing::ClampToEdge), 1.3)?, 8.0);
    assert_eq!(red(outside(Addressing::Border), 1.3)?, 0.0);
    assert_eq!(red(outside(Addressing::Repeat), 1.3)?, 2.0);
    assert_eq!(red(outside(Addressing::MirroredRepeat), 1.3)?, 4.0);
    let unscaled = Sampler::NEAREST.addressing(Addressing::Repeat);
    assert_refused(red(unscaled, 0.0), ErrorKind::InvalidInput, &["argument `how`", "normalized"]);
    Ok(())
}

#[test]
fn a_box_of_pixels_is_read_and_written_in_place() -> Result<()> {
    let queue = Queue::best()?;
    let mut image = Image2d::zeroed(&queue, [3, 3], ImageFormat::R_F32)?;
    image.write_rect(&queue, [1, 1], [2, 2], &[1.0f32, 2.0, 3.0, 4.0])?;
    let mut column = [9.0f32; 3];
    image.read_rect(&queue, [2, 0], [1, 3], &mut column)?;
    assert_eq!(column, [0.0, 2.0, 4.0]);
    for origin in [[2, 1], [usize::MAX, 0]] {
        assert_refused(
            image.read_rect(&queue, origin, [1, 3], &mut column),
            ErrorKind::InvalidInput,
            &["do not fit"],
        );
    }
    Ok(())
}

#[test]
fn every_listed_format_keeps_its_bytes_and_another_is_refused_with_the_list() -> Result<()> {
    fn round_trip<P: ClType + bytemuck::Pod + From<u8>>(
        queue: &Queue,
        format: ImageFormat,
    ) -> Result<()> {
        let data: Vec<P> =
            (1..).map(P::from).take(6 * format.pixel_size() / size_of::<P>()).collect();
        let back: Vec<P> = Image2d::from_slice(queue, [3, 2], format, &data)?.to_vec(queue)?;
        assert_eq!(bytemuck::cast_slice::<P, u8>(&back), bytemuck::cast_slice(&data), "{format}");
        Ok(())
    }
    let queue = Queue::best()?;
    let formats = Image2d::formats(&queue)?;
    assert!(formats.contains(&ImageFormat::RGBA_UNORM8));
    for format in formats {
        use ChannelType::*;
        match format.data {
            Unorm8 | U8 => round_trip::<u8>(&queue, format)?,
            Snorm16 | I16 => round_trip::<i16>(&queue, format)?,
            Unorm16 | U16 | F16 | Unorm565 | Unorm555 => round_trip::<u16>(&queue, format)?,
            U32 | Unorm101010 => round_trip::<u32>(&queue, format)?,
            I32 => round_trip::<i32>(&queue, format)?,
            F32 => round_trip::<f32>(&queue, format)?,
            _ => assert!(
                Image2d::zeroed(&queue, [3, 2], format)?
                    .to_vec::<i8>(&queue)?
                    .iter()
                    .all(|&byte| byte == 0)
            ),
        }
    }
    let three_floats = ImageFormat::new(ChannelOrder::Rgb, ChannelType::F32);
    assert_refused(
        Image2d::zeroed(&queue, [1, 1], three_floats),
        ErrorKind::Unsupported,
        &["Rgb F32", "\n  Rgba: ", "Unorm8"],
    );
    Ok(())
}

#[test]
fn wrong_sizes_types_and_contexts_are_errors() -> Result<()> {
    let queue = Queue::best()?;
    let create = |data: &[u8]| Image2d::from_slice(&queue, [2, 2], BYTES, data);
    assert_refused(create(&[0; 15]), ErrorKind::InvalidInput, &["16 `u8`", "has 15"]);
    let (from, mut to) = (create(&[0; 16])?, Image2d::zeroed(&queue, [2, 1], BYTES)?);
    assert_refused(from.to_vec::<f32>(&queue), ErrorKind::InvalidInput, &["4 `u8`", "`f32`"]);
    assert_refused(
        to.copy_from(&queue, &from),
        ErrorKind::InvalidInput,
        &["[2, 1, 1]", "[2, 2, 1]"],
    );
    assert_refused(
        Image2d::zeroed(&queue, [usize::MAX, 1], BYTES),
        ErrorKind::Unsupported,
        &["largest"],
    );
    assert_refused(
        launch!(queue, [2, 2], kernels::plane(&from, &mut to)),
        ErrorKind::Contract,
        &["to.height() = 1"],
    );
    assert_refused(
        launch!(Queue::best()?, [2, 1], kernels::plane(&from, &mut to)),
        ErrorKind::Context,
        &["argument `from`"],
    );
    Ok(())
}

#[test]
fn an_empty_image_is_no_mistake() -> Result<()> {
    let queue = Queue::best()?;
    let from = Image2d::from_slice::<u8>(&queue, [0, 5], BYTES, &[])?;
    let mut to = Image2d::zeroed(&queue, [0, 5], BYTES)?;
    launch!(queue, to.size(), kernels::plane(&from, &mut to))?;
    assert_eq!(to.to_vec::<u8>(&queue)?, []);
    Ok(())
}

#[cl_module(source = "
    typedef sampler_t How;
    typedef read_only image2d_t Picture;
    kernel void by_sampler(image2d_t from, How how, global uint4 *out) {
        *out = read_imageui(from, how, (int2)(0));
    }
    kernel void by_image(Picture from, sampler_t how, global uint4 *out) {
        *out = read_imageui(from, how, (int2)(0));
    }
    kernel void alone(write_only image1d_buffer_t to, uint value, local int *unused) {
        write_imageui(to, 0, (uint4)(value));
    }")]
mod fragile {}

/// The major version of the queue's driver, if that is PoCL.
fn pocl_version(queue: &Queue) -> Option<u32> {
    let device = queue.device();
    let major = device.driver_version().split('.').next()?.parse().ok();
    major.filter(|_| device.platform().name() == "Portable Computing Language")
}

#[test]
fn a_typedef_for_an_image_or_a_sampler_crashes_no_driver() -> Result<()> {
    let queue = Queue::best()?;
    let from = Image2d::from_slice(&queue, [1, 1], BYTES, &[9u8; 4])?;
    for kernel in [fragile::by_sampler, fragile::by_image] {
        let mut out = Buffer::zeroed(&queue, 1)?;
        // SAFETY: one work-item, and one element.
        let launched = unsafe { kernel(&queue, 1, &from, Sampler::NEAREST, &mut out) };
        match pocl_version(&queue) {
            Some(_) => assert_refused(launched, ErrorKind::Unsupported, &["PoCL", "typedef"]),
            None => assert_eq!(launched.and_then(|()| out.get(&queue, 0))?.x, 9),
        }
    }
    Ok(())
}

#[test]
fn an_image_over_a_buffer_can_be_the_only_memory() -> Result<()> {
    let queue = Queue::best()?;
    let mut buffer = Buffer::<u8>::zeroed(&queue, 4)?;
    let mut to = Image1dBuffer::over_mut(&queue, &mut buffer, BYTES)?;
    // SAFETY: one work-item, and one pixel.
    unsafe { launch!(queue, 1, fragile::alone(&mut to, 7, Local::new(1))) }?;
    drop(to);
    assert_eq!(buffer.get(&queue, 0)?, 7);
    Ok(())
}

#[test]
fn an_image_over_a_buffer_can_be_the_only_memory_of_a_kernel_without_guards() -> Result<()> {
    let queue = Queue::best()?;
    let text = "kernel void idle(read_only image1d_buffer_t image) {}";
    let program = Program::builder(queue.context()).source("idle.cl", text).build()?;
    let buffer = Buffer::from_slice(&queue, &[1u8, 2, 3, 4])?;
    let image = Image1dBuffer::over(&queue, &buffer, BYTES)?;
    program.checked_kernel::<&Image1dBuffer>("idle")?.launch(&queue, 1, &image)?;
    queue.finish()?;
    assert_eq!(buffer.to_vec(&queue)?, [1, 2, 3, 4]);
    Ok(())
}

// SAFETY: the one work-item writes the first pixel, which is of floats.
#[cl_kernel(
    source = "kernel void paint(write_only image1d_buffer_t to, global const float *gain) {
        write_imagef(to, 0, (float4)(gain ? gain[get_global_id(0)] : 1));
    }",
    requires(grid.end(0) == 1, to.width() > 0, to.is_float(), gain.is_none() || gain.len() > 0),
    unsafe(in_bounds)
)]
fn paint(to: &mut Image1dBuffer, gain: Option<&[f32]>);

#[test]
fn an_image_over_a_buffer_works_beside_a_none() -> Result<()> {
    let queue = Queue::best()?;
    let (mut pixel, two) =
        (Buffer::<Float4>::zeroed(&queue, 1)?, Buffer::from_slice(&queue, &[2.0])?);
    let mut to = Image1dBuffer::over_mut(&queue, &mut pixel, ImageFormat::RGBA_F32)?;
    launch!(queue, 1, paint(&mut to, None))?;
    assert_eq!(to.to_vec::<f32>(&queue)?, [1.0; 4]);

    let source = Program::from_source(queue.context(), kernel!(paint).source())?;
    // SAFETY: the driver has just made them.
    let binary = unsafe { Program::from_binaries(queue.context(), &source.binaries()?) }?;
    for program in [source, binary] {
        let paint = program.kernel_unchecked::<(&mut Image1dBuffer, Option<&[f32]>)>("paint")?;
        // SAFETY: as for the declared kernel.
        unsafe { paint.launch(&queue, 1, (&mut to, Some(&two))) }?;
        assert_eq!(to.to_vec::<f32>(&queue)?, [2.0; 4]);
        // SAFETY: as above.
        let launched = unsafe { paint.launch(&queue, 1, (&mut to, None)) };
        match (pocl_version(&queue), program.source()) {
            (Some(..7), None) => {
                assert_refused(launched, ErrorKind::Unsupported, &["only buffer or image"])
            }
            _ => assert_eq!(launched.and_then(|()| to.to_vec::<f32>(&queue))?, [1.0; 4]),
        }
    }
    Ok(())
}
