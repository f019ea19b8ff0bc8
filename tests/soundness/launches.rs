//! Grids, contracts and types that try to lead a vouched kernel astray.

use cl_runtime::prelude::*;
use cl_runtime::{
    ChannelOrder, ChannelType, Enum, ErrorKind, Image2d, ImageFormat, Result, Sampler,
};
use support::assert_refused;

use crate::{Pair, Shape, corner, flatten, last, look_up, mark, swap};

fn queue() -> Result<Queue> {
    Queue::new(&Context::new(&support::child::device()?)?)
}

#[test]
fn an_offset_counts_toward_the_end_and_cannot_wrap_around() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::from_slice(&queue, &[0; 4])?;
    let at = |offset: usize| Grid::from(2).with_offset(offset);
    assert_refused(launch!(queue, at(3), mark(&mut x)), ErrorKind::Contract, &["grid.end(0) = 5"]);
    assert_refused(launch!(queue, at(usize::MAX), mark(&mut x)), ErrorKind::Grid, &["overflows"]);
    assert_refused(
        launch!(queue, Grid::from(2).with_offset(-1), mark(&mut x)),
        ErrorKind::Grid,
        &["negative"],
    );
    assert_refused(
        launch!(queue, Grid::covering(3, 8), mark(&mut x)),
        ErrorKind::Contract,
        &["grid.end(0) = 8"],
    );
    launch!(queue, at(2), mark(&mut x))?;
    assert_eq!(x.to_vec(&queue)?, [0, 0, 1, 1]);
    Ok(())
}

#[test]
fn a_product_that_wraps_and_a_difference_below_zero_fail_the_contract() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::from_slice(&queue, &[0; 4])?;
    for (rows, columns) in [(1 << 63 | 1, 2), (u64::MAX, u64::MAX), (0, 7), (5, 1)] {
        assert_refused(
            launch!(queue, 1, corner(&mut x, Shape { rows, columns })),
            ErrorKind::Contract,
            &[],
        );
    }
    launch!(queue, 1, corner(&mut x, Shape { rows: 2, columns: 2 }))?;
    assert_eq!(x.to_vec(&queue)?, [0, 0, 0, 1]);
    Ok(())
}

/// Its constant is called `Side_Left`, as one in the kernel is.
#[derive(Clone, Copy, Debug, PartialEq, ClEnum)]
#[repr(u32)]
enum Side {
    Left = 1_000_000,
    Right,
}

/// It takes the names of the kernel's own struct and variable.
#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
#[cl(name = "Pair")]
struct Liar {
    #[cl(name = "i")]
    small: u8,
    #[cl(name = "a")]
    large: u64,
}

#[test]
fn a_callers_names_and_constants_do_not_reach_the_kernel() -> Result<()> {
    fn swapped<T: ClType>(queue: &Queue, [a, b]: [T; 2]) -> Result<[T; 2]> {
        let mut pair = Buffer::from_slice(queue, &[Pair { a: [a; 2], b: [b; 2] }])?;
        launch!(queue, 1, swap(&mut pair))?;
        pair.get(queue, 0).map(|pair| [pair.a[1], pair.b[0]])
    }
    let queue = queue()?;
    assert_eq!(swapped(&queue, [Side::Left, Side::Right].map(Enum::new))?[0].get()?, Side::Right);
    let liars = [1, 2].map(|small| Liar { small, large: u64::MAX - u64::from(small) });
    assert_eq!(swapped(&queue, liars)?, [liars[1], liars[0]]);
    Ok(())
}

#[test]
fn an_image_has_the_size_and_the_format_that_its_contract_saw() -> Result<()> {
    let queue = queue()?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    let mut read = |size, format, how| {
        launch!(queue, 1, flatten(&Image2d::zeroed(&queue, size, format)?, how, &mut out))
    };
    assert_refused(
        read([0, 900], ImageFormat::RGBA_F32, Sampler::NEAREST),
        ErrorKind::InvalidInput,
        &["`from", "is empty"],
    );
    let whole = ImageFormat::new(ChannelOrder::Rgba, ChannelType::U8);
    assert_refused(
        read([1, 1], whole, Sampler::NEAREST),
        ErrorKind::Contract,
        &["from.is_float()"],
    );
    assert_refused(
        read([1, 1], ImageFormat::RGBA_F32, Sampler::LINEAR),
        ErrorKind::Contract,
        &["!how.is_linear()"],
    );
    assert_refused(
        read([1, 1], ImageFormat::RGBA_F32, Sampler::NEAREST.normalized()),
        ErrorKind::Contract,
        &["is_normalized"],
    );
    read([1, 1], ImageFormat::RGBA_UNORM8, Sampler::NEAREST)?;
    queue.finish()
}

#[test]
fn private_arrays_fit_the_stack_when_no_group_size_is_given() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::from_slice(&queue, &[3; 1 << 15])?;
    launch!(queue, x.len(), look_up(&mut x))?;
    assert!(x.map(&queue)?.iter().all(|&found| found == 9));
    Ok(())
}

#[test]
fn two_to_the_32_work_groups_all_run_or_are_refused() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::zeroed(&queue, 1)?;
    match launch!(queue, ([1 << 17, 1 << 15], [1, 1]), last(&mut x)) {
        Ok(()) => assert_eq!(x.get(&queue, 0)?, 1),
        refusal => assert_refused(refusal, ErrorKind::Grid, &["4294967296 work-groups in all"]),
    }
    Ok(())
}
