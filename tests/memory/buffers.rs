//! Reading, writing, filling and copying buffers and their slices.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

#[test]
fn transfers_at_any_offset_do_what_a_vec_does() -> Result<()> {
    const LEN: usize = 300;
    let queue = Queue::best()?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut model = vec![0u16; LEN];
    let mut buffer = Buffer::zeroed(&queue, LEN)?;
    let source: Vec<u16> = (0..LEN as u16).collect();
    let on_device = Buffer::from_slice(&queue, &source)?;
    for _ in 0..300 {
        let start = rng.usize(..=LEN);
        let len = rng.usize(..=LEN - start);
        let (range, from, value) = (start..start + len, rng.usize(..=LEN - len), rng.u16(..));
        let (data, mut slice) = (&source[from..from + len], buffer.slice_mut(range.clone()));
        match rng.u8(..4) {
            0 => slice.fill(&queue, value).map(|()| model[range].fill(value))?,
            1 => slice.write(&queue, data).map(|()| model[range].copy_from_slice(data))?,
            2 => slice
                .copy_from(&queue, &on_device.slice(from..).slice(..len))
                .map(|()| model[range].copy_from_slice(data))?,
            _ => assert_eq!(slice.to_vec(&queue)?, model[range]),
        }
    }
    let mut all = vec![0; LEN];
    buffer.read(&queue, &mut all)?;
    assert_eq!((buffer.get(&queue, 7)?, all), (model[7], model));
    Ok(())
}

fn fill_the_middle<const SIZE: usize>(queue: &Queue, len: usize) -> Result<()> {
    let value: [u8; SIZE] = std::array::from_fn(|index| index as u8 | 1);
    let mut buffer = Buffer::zeroed(queue, len + 2)?;
    buffer.slice_mut(1..=len).fill(queue, value)?;
    let expected = [vec![[0; SIZE]], vec![value; len], vec![[0; SIZE]]].concat();
    assert!(buffer.to_vec(queue)? == expected, "{len} elements of {SIZE} bytes");
    Ok(())
}

#[test]
fn fill_takes_elements_of_any_size() -> Result<()> {
    let queue = Queue::best()?;
    for len in [0, 1, 2, 1000, 70_001] {
        fill_the_middle::<1>(&queue, len)?;
        fill_the_middle::<3>(&queue, len)?;
        fill_the_middle::<16>(&queue, len)?;
        fill_the_middle::<48>(&queue, len)?;
        fill_the_middle::<128>(&queue, len)?;
        fill_the_middle::<256>(&queue, len)?;
    }
    fill_the_middle::<70_000>(&queue, 5)
}

#[test]
fn an_empty_buffer_can_do_everything() -> Result<()> {
    let queue = Queue::best()?;
    let mut empty = Buffer::<Float3>::zeroed(&queue, 0)?;
    empty.fill(&queue, Float3::splat(1.0))?;
    empty.write(&queue, &[])?;
    empty.copy_from(&queue, &Buffer::from_slice(&queue, &[])?)?;
    assert!(
        empty.is_empty() && empty.to_vec(&queue)?.is_empty() && empty.map_mut(&queue)?.is_empty()
    );
    assert!(empty.into_mapped(&queue)?.unmap()?.map(&queue)?.is_empty());
    Ok(())
}

#[test]
fn lengths_that_differ_are_refused_and_nothing_changes() -> Result<()> {
    let queue = Queue::best()?;
    let mut buffer = Buffer::from_slice(&queue, &[1, 2, 3])?;
    assert_refused(
        buffer.write(&queue, &[0; 4]),
        ErrorKind::InvalidInput,
        &["3 elements", "has 4"],
    );
    assert_refused(
        buffer.read(&queue, &mut [0; 2]),
        ErrorKind::InvalidInput,
        &["3 elements", "has 2"],
    );
    assert_refused(
        buffer.copy_from(&queue, &Buffer::zeroed(&queue, 1)?),
        ErrorKind::InvalidInput,
        &["has 1"],
    );
    assert_refused(buffer.get(&queue, 3), ErrorKind::InvalidInput, &["index 3"]);
    assert_eq!(buffer.to_vec(&queue)?, [1, 2, 3]);
    Ok(())
}

#[test]
#[should_panic(expected = "range end index 4 out of range for slice of length 3")]
fn a_slice_out_of_range_panics_as_in_std() {
    Buffer::from_slice(&Queue::best().unwrap(), &[1, 2, 3]).unwrap().slice(1..4);
}

#[test]
fn a_size_that_overflows_or_passes_the_limit_is_refused() -> Result<()> {
    let queue = Queue::best()?;
    let wraps_to_16 = usize::MAX / 16 + 2;
    assert_refused(
        Buffer::<Float4>::zeroed(&queue, wraps_to_16),
        ErrorKind::OutOfMemory,
        &["overflows", &wraps_to_16.to_string(), "16 bytes"],
    );
    let limit = queue.device().limits().max_allocation;
    assert_refused(
        Buffer::<u8>::zeroed(&queue, limit + 1),
        ErrorKind::OutOfMemory,
        &[&limit.to_string()],
    );
    Ok(())
}

#[test]
fn every_command_refuses_a_queue_of_another_context() -> Result<()> {
    let (queue, other) = (Queue::best()?, Queue::best()?);
    let (mut ours, theirs) = (Buffer::from_slice(&queue, &[1])?, Buffer::from_slice(&other, &[2])?);
    let results = [
        ours.to_vec(&other).map(drop),
        ours.write(&other, &[3]),
        ours.fill(&other, 3),
        ours.map_mut(&other).map(drop),
        ours.copy_from(&queue, &theirs),
    ];
    for result in results {
        assert_refused(result, ErrorKind::Context, &["another context"]);
    }
    Ok(())
}

#[test]
fn a_cast_views_the_same_bytes_as_whole_elements_of_another_type() -> Result<()> {
    let queue = Queue::best()?;
    let mut numbers = Buffer::from_slice(&queue, &[1u32, 2, 3, 4, 5])?;
    numbers.slice_mut(2..4).cast_mut()?.fill(&queue, Uint2::new(30, 40))?;
    assert_eq!(numbers.slice(..4).cast::<[u32; 2]>()?.to_vec(&queue)?, [[1, 2], [30, 40]]);
    assert_refused(numbers.cast::<Uint2>(), ErrorKind::InvalidInput, &["20 bytes", "`Uint2`", "8"]);
    assert_refused(numbers.slice(1..).cast::<Uint2>(), ErrorKind::InvalidInput, &["offset 4"]);
    Ok(())
}
