//! Splits, chunks and boxes of a buffer.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Memory, Rect, Result};
use support::assert_refused;
use support::memory::kernels::*;

#[test]
fn chunks_cover_a_slice_and_start_where_a_kernel_takes_them() -> Result<()> {
    let queue = Queue::best()?;
    let step = queue.device().limits().slice_alignment / 4;
    let mut numbers = Buffer::zeroed(&queue, 5 * step + 3)?;
    for mut chunk in numbers.chunks_mut(step + 1) {
        launch!(queue, chunk.len(), bump(&mut chunk))?;
    }
    assert!(numbers.map(&queue)?.iter().all(|&number| number == 1));
    let lengths = |from: usize, len| {
        Vec::from_iter(numbers.slice(from..).chunks(len).map(|chunk| chunk.len()))
    };
    assert_eq!(lengths(0, step + 1), [2 * step, 2 * step, step + 3]);
    assert_eq!(lengths(4 * step - 1, 1), [1, step, 3]);
    assert_eq!(lengths(0, usize::MAX), [numbers.len()]);
    assert_eq!(lengths(numbers.len(), 1), []);
    Ok(())
}

#[test]
fn two_halves_are_two_arguments_and_one_object() -> Result<()> {
    let queue = Queue::best()?;
    let mut numbers = Buffer::from_slice(&queue, &[[1; 256], [5; 256]].concat())?;
    let (mut low, mut high) = numbers.split_at_mut(256);
    launch!(queue, 256, stir(&mut low, &high, 100))?;
    high.slice_mut(1..3).copy_from(&queue, &low.slice(7..9))?;
    assert_refused(
        launch!(queue, 1, add_anywhere(&mut low, &high)),
        ErrorKind::InvalidInput,
        &["`to` and `from`", "offset"],
    );

    let map = low.map_mut(&queue)?;
    assert_refused(high.fill(&queue, 0), ErrorKind::Mapped, &["another part"]);
    assert_refused(launch!(queue, 1, bump(&mut high)), ErrorKind::Mapped, &["argument `x`"]);
    drop(map);
    assert_eq!(high.slice(..4).to_vec(&queue)?, [5, 136, 136, 5]);
    Ok(())
}

#[test]
fn slices_can_overlap_from_one_launch_to_the_next_and_in_one() -> Result<()> {
    let (queue, mut rng) = (Queue::best()?, fastrand::Rng::with_seed(1));
    let step = queue.device().limits().slice_alignment / 4;
    for &kind in Memory::ALL.iter().filter(|&&kind| queue.context().supports(kind)) {
        for _ in 0..50 {
            let (mut model, mut total) = (Vec::from_iter(0..8 * step as u32), vec![0; 2 * step]);
            let mut numbers = Buffer::from_slice_in(&queue, &model, kind)?;
            let mut sums = Buffer::from_slice(&queue, &total)?;
            for _ in 0..6 {
                let [a, b] = [(); 2].map(|()| rng.usize(1..6) * step);
                if rng.bool() {
                    let range = a..a + rng.usize(1..=3 * step);
                    launch!(queue, (range.len(), 1), bump(&mut numbers.slice_mut(range.clone())))?;
                    model[range].iter_mut().for_each(|number| *number += 1);
                } else {
                    let slices = [a, b].map(|start| numbers.slice(start..));
                    launch!(queue, total.len(), add_both(&mut sums, &slices[0], &slices[1]))?;
                    (0..total.len()).for_each(|i| total[i] += model[a + i] + model[b + i]);
                }
            }
            assert!(numbers.to_vec(&queue)? == model && sums.to_vec(&queue)? == total, "{kind:?}");
        }
    }
    Ok(())
}

#[test]
fn threads_that_map_and_launch_on_two_halves_are_served_or_refused() -> Result<()> {
    let queue = Queue::best()?;
    let mut numbers = Buffer::<u32>::zeroed(&queue, 512)?;
    let (mut low, mut high) = numbers.split_at_mut(256);
    let served = |step: &mut dyn FnMut() -> Result<()>| {
        let outcomes = (0..300)
            .map(|_| step().inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Mapped)));
        outcomes.flatten().count() as u32
    };
    let counts = std::thread::scope(|scope| {
        let maps = scope.spawn(|| served(&mut || low.map_mut(&queue).map(|mut map| map[0] += 1)));
        let launches = served(&mut || launch!(queue, 1, bump(&mut high)));
        (maps.join().unwrap(), launches)
    });
    assert_eq!((numbers.get(&queue, 0)?, numbers.get(&queue, 256)?), counts);
    Ok(())
}

#[test]
fn a_box_is_read_written_and_copied_at_any_offset() -> Result<()> {
    let queue = Queue::best()?;
    let mut expected: Vec<u16> = (0..63).collect();
    let mut numbers = Buffer::from_slice(&queue, &expected)?;
    let (rect, mut out) = (Rect::new([1, 2, 1], [3, 2, 2], [5, 4, 3]), [0; 12]);
    let indices: Vec<usize> =
        (0..12).map(|i| 3 + (1 + i % 3) + 5 * (2 + i / 3 % 2) + 20 * (1 + i / 6)).collect();
    numbers.slice(3..).read_rect(&queue, rect, &mut out)?;
    assert_eq!(out.map(usize::from)[..], indices);
    numbers.slice_mut(3..).write_rect(&queue, rect, &out.map(|number| number + 100))?;
    indices.iter().for_each(|&index| expected[index] += 100);

    let (mut low, high) = numbers.split_at_mut(10);
    low.copy_rect_from(
        &queue,
        Rect::new([0, 0], [1, 2], [2, 2]),
        &high,
        Rect::new([1, 0], [1, 2], [7, 2]),
    )?;
    (expected[0], expected[2]) = (11, 18);
    assert_eq!(numbers.to_vec(&queue)?, expected);
    Ok(())
}

#[test]
fn a_box_that_does_not_fit_is_an_error() -> Result<()> {
    let queue = Queue::best()?;
    let numbers = Buffer::<u8>::zeroed(&queue, 12)?;
    let refused = |rect, part| {
        assert_refused(
            numbers.read_rect(&queue, rect, &mut [0; 4]),
            ErrorKind::InvalidInput,
            &[part],
        )
    };
    refused(Rect::new([3, 0], [2, 2], [4, 3]), "does not fit in the shape");
    refused(Rect::new([usize::MAX, 0], [2, 2], [4, 3]), "does not fit in the shape");
    refused(Rect::new([0, 0], [2, 2], [4, 4]), "does not fit in 12 elements");
    refused(Rect::new([0, 0], [2, 2], [usize::MAX, 2]), "does not fit in 12 elements");
    refused(Rect::new([0, 0], [3, 2], [4, 3]), "has 6 elements, but the slice has 4");
    numbers.read_rect(&queue, Rect::new([4, 0], [0, 2], [4, 3]), &mut [])
}

#[test]
fn a_thousand_different_slices_in_flight_each_reach_their_own_elements() -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let queues = [Queue::new(&context)?, Queue::new(&context)?];
    let mut numbers = Buffer::zeroed(&queues[0], 1000)?;
    (0..1000).try_for_each(|i| numbers.slice_mut(i..=i).fill(&queues[i / 100 % 2], i as u32))?;
    assert_eq!(numbers.to_vec(&queues[0])?, Vec::from_iter(0..1000));
    Ok(())
}
