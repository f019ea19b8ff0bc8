//! More than 2^31 elements, more than 4 GiB, and more than the device has.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result, algo};

/// Both paths, of which a device may have only one.
fn queues() -> Result<[Queue; 2]> {
    let queues = [Queue::best()?, Queue::best()?];
    algo::force_portable(&queues[1], true);
    Ok(queues)
}

fn check_bytes(n: usize) -> Result<()> {
    for queue in &queues()? {
        let mut x = Buffer::<u8>::zeroed(queue, n)?;
        for (at, value) in [(7, 1), (1 << 31, 20), (n - 2, 100)] {
            x.slice_mut(at..=at).fill(queue, value)?;
        }
        assert_eq!((algo::sum(queue, &x)?, algo::max(queue, &x)?), (121, Some(100)));
        let mut out = Buffer::zeroed(queue, 3)?;
        assert_eq!(
            (algo::compact(queue, &x, &x, &mut out)?, out.to_vec(queue)?),
            (3, vec![1, 20, 100])
        );
        algo::exclusive_scan_in_place(queue, &mut x)?;
        let places = Buffer::from_slice(queue, &[1 << 31, n as u64 - 2, n as u64 - 1])?;
        algo::gather(queue, &x, &places, &mut out)?;
        assert_eq!(out.to_vec(queue)?, [1, 21, 121]);
    }
    Ok(())
}

#[test]
fn bytes_past_2_to_the_31_are_summed_compacted_and_scanned_or_refused() -> Result<()> {
    const N: usize = (1 << 31) + 5;
    if Device::best()?.limits().max_allocation < N {
        assert_eq!(check_bytes(N).unwrap_err().kind(), ErrorKind::OutOfMemory);
        return Ok(());
    }
    check_bytes(N)
}

#[test]
#[ignore = "needs a buffer of 4 GiB"]
fn bytes_past_2_to_the_32_are_summed_compacted_and_scanned() -> Result<()> {
    check_bytes((1 << 32) + 5)
}

// SAFETY: each work-item touches only element `i`, and the grid is within the buffer.
#[cl_kernel(
    source = "kernel void shuffled(global uint *x, ulong n) { x[get_global_id(0)] = get_global_id(0) * 1000003 % n; }",
    requires(grid.end(0) <= x.len()),
    unsafe(in_bounds)
)]
fn shuffled(x: &mut [u32], #[cl(value = x.len())] n: u64);

// SAFETY: as above.
#[cl_kernel(
    source = "kernel void less_index(global uint *x) { x[get_global_id(0)] -= get_global_id(0); }",
    requires(grid.end(0) <= x.len()),
    unsafe(in_bounds)
)]
fn less_index(x: &mut [u32]);

#[test]
#[ignore = "needs three buffers of 8 GiB"]
fn words_past_2_to_the_31_are_sorted_scattered_and_scanned() -> Result<()> {
    const N: usize = (1 << 31) + 4096;
    for queue in &queues()? {
        let mut x = Buffer::<u32>::zeroed(queue, N)?;
        let assert_counts_up = |x: &mut Buffer<u32>| {
            launch!(queue, N, less_index(x))?;
            algo::max(queue, x).map(|most| assert_eq!(most, Some(0)))
        };
        launch!(queue, N, shuffled(&mut x))?;
        let mut y = Buffer::zeroed(queue, N)?;
        algo::scatter(queue, &x, &x, &mut y)?;
        assert_counts_up(&mut y)?;
        drop(y);
        algo::sort(queue, &mut x)?;
        assert_counts_up(&mut x)?;
        x.fill(queue, 1)?;
        algo::exclusive_scan_in_place(queue, &mut x)?;
        assert_counts_up(&mut x)?;
        algo::release_scratch(queue);
    }
    Ok(())
}

#[test]
#[ignore = "needs a buffer of 5 GiB, and twice as much on the host"]
fn a_buffer_past_4_gib_is_written_launched_on_mapped_and_read() -> Result<()> {
    const N: usize = 5 << 28;
    let (queue, data) = (Queue::best()?, Vec::from_iter((0..N as u32).map(|i| i + 7)));
    let mut x = Buffer::zeroed(&queue, N)?;
    x.write(&queue, &data)?;
    launch!(queue, N, less_index(&mut x))?;
    x.slice_mut(N - 2..).map_mut(&queue)?[1] += 1;
    launch!(queue, 2, less_index(&mut x.slice_mut(N - 1024..)))?;
    let others = x.to_vec(&queue)?.into_iter().enumerate().filter(|&(_, found)| found != 7);
    assert_eq!(Vec::from_iter(others), [(N - 1023, 6), (N - 1, 8)]);
    Ok(())
}

#[test]
#[ignore = "fills the device, which for a CPU is the host"]
fn a_full_device_refuses_a_buffer_and_then_carries_on() -> Result<()> {
    let queue = Queue::best()?;
    let (mut first, mut held) = (Buffer::from_slice(&queue, &[5, 5])?, Vec::new());
    let len = queue.device().limits().max_allocation / 8;
    let refusal = loop {
        match Buffer::<u32>::zeroed(&queue, len) {
            Ok(buffer) => held.push(buffer),
            Err(error) => break error,
        }
        assert!(4 * (held.len() * len) as u64 <= queue.device().limits().global_memory);
    };
    assert_eq!(refusal.kind(), ErrorKind::OutOfMemory, "{refusal}");
    assert_eq!(algo::sort(&queue, &mut held[0]).unwrap_err().kind(), ErrorKind::OutOfMemory);
    launch!(queue, 2, less_index(&mut first))?;
    assert_eq!(first.to_vec(&queue)?, [5, 4]);
    held.truncate(1);
    algo::sort(&queue, &mut held[0])?;
    assert_eq!(Buffer::<u32>::zeroed(&queue, len)?.get(&queue, len - 1)?, 0);
    Ok(())
}
