//! Many threads, launches and contexts. Our heap and the number of the driver's objects stay flat.
//!
//! This is a binary of its own because `stress` replaces the global allocator with one that counts.
//! Its tests start child processes, so outside a child each gets its device from `child::device`.

use std::sync::{Barrier, OnceLock};
use std::thread;

use cl_runtime::prelude::*;
use cl_runtime::{DeviceKind, Memory, Result, algo};
use faulty_driver::Disguise;
use stress::heap::live_bytes;
use support::child;
use support::faulty::{driver, in_front, settle};
use support::memory::kernels::bump;

mod allocations;

/// Runs `tenth` ten times. After each there may be `objects`, and the heap does not grow.
fn assert_flat(objects: usize, mut tenth: impl FnMut() -> Result<()>) -> Result<()> {
    let mut least = usize::MAX;
    for _ in 0..10 {
        tenth()?;
        let live = driver().live().len();
        assert!(live <= objects, "{live} objects are live");
        // A driver may destroy a buffer later, on its own thread, and only that frees its host pages.
        let limit = least.saturating_add(1024);
        settle(|| live_bytes() <= limit);
        let heap = live_bytes();
        assert!(heap <= limit, "the heap has grown from {least} to {heap} bytes");
        least = least.min(heap);
    }
    Ok(())
}

#[test]
fn thirty_two_threads_discover_build_and_launch_from_a_cold_start() {
    in_front(Disguise::NONE, || {
        let (start, shared) = (Barrier::new(32), OnceLock::new());
        let work = |id: u32| {
            start.wait();
            let context = Context::new(&child::device()?)?;
            // A quarter keep their own context, and the others share one.
            let queue = Queue::new(if id.is_multiple_of(4) {
                &context
            } else {
                shared.get_or_init(|| context.clone())
            })?;
            drop(context);
            let mut numbers = Buffer::from_slice(&queue, &[id; 8])?;
            (0..100).try_for_each(|_| launch!(queue, 8, bump(&mut numbers)))?;
            algo::sum(&queue, &numbers).map(|sum| assert_eq!(sum, 8 * (id + 100)))
        };
        thread::scope(|scope| {
            let threads = Vec::from_iter((0..32).map(|id| scope.spawn(move || work(id))));
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })?;
        assert_eq!(shared.get().unwrap().builds(), 2);
        Ok(())
    });
}

#[test]
fn a_million_launches_without_a_wait_leave_nothing_behind() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let mut count = Buffer::zeroed(&queue, 1)?;
        // A queue holds the events of up to 16,384 commands.
        assert_flat(16_384 + 10, || {
            (0..100_000).try_for_each(|_| launch!(queue, 1, bump(&mut count)))
        })?;
        assert_eq!(count.get(&queue, 0)?, 1_000_000);
        assert!(driver().live().len() < 10);
        Ok(())
    });
}

#[test]
fn ten_thousand_contexts_come_and_go() {
    in_front(Disguise::NONE, || {
        let device = Device::best()?;
        // A GPU's driver takes a tenth of a second for each.
        let count = if device.kind() == DeviceKind::Cpu { 1000 } else { 10 };
        assert_flat(0, || {
            (0..count).try_for_each(|turn| {
                let queue = Queue::new(&Context::new(&device)?)?;
                let kind = if turn % 2 == 0 { Memory::Device } else { Memory::Host };
                let (mut number, launches) =
                    (Buffer::from_slice_in(&queue, &[turn], kind)?, u32::from(turn % 100 == 0));
                (0..launches).try_for_each(|_| launch!(queue, 1, bump(&mut number)))?;
                number.map(&queue).map(|map| assert_eq!(map[0], turn + launches))
            })
        })
    });
}

// SAFETY: the one work-item touches only the first element of each.
#[cl_kernel(
    source = "kernel void add_slowly(global const uint *x, global uint *sum, uint rounds) {
        for (volatile uint turns = 0; turns < rounds; turns++) {}
        *sum += *x;
    }",
    requires(grid.end(0) == 1, x.len() > 0, sum.len() > 0),
    unsafe(in_bounds)
)]
fn add_slowly(x: &[u32], sum: &mut [u32], rounds: u32);

/// How many objects that `call` has made are live.
fn live(call: &str) -> usize {
    driver().live().iter().filter(|&&origin| origin == call).count()
}

/// On NVIDIA, a context's only queue uses no events.
const WITHOUT_EVENTS: Disguise = Disguise { is_gpu: true, is_nvidia: true, ..Disguise::NONE };

fn slide_a_window(kind: Memory) -> Result<()> {
    let queue = Queue::best()?;
    let step = queue.device().limits().slice_alignment / 4;
    let kind = if queue.context().supports(kind) { kind } else { Memory::Device };
    let ones = Buffer::from_slice_in(&queue, &vec![1; 3002 * step], kind)?;
    let mut sum = Buffer::zeroed(&queue, 1)?;
    for start in (1..=3000).map(|turn| turn * step) {
        launch!(queue, 1, add_slowly(&ones.slice(start..start + 2 * step), &mut sum, 50_000))?;
        // A buffer keeps 512, and those that the driver has not let go of yet.
        assert!(live("clCreateSubBuffer") <= 2 * 512);
    }
    sum.get(&queue, 0).map(|sum| assert_eq!(sum, 3000))
}

#[test]
fn a_window_that_slides_on_a_busy_queue_leaves_no_sub_buffers_behind() {
    in_front(Disguise::NONE, || slide_a_window(Memory::Device).and(slide_a_window(Memory::Svm)));
}

#[test]
fn a_kept_buffer_does_not_keep_its_queue() {
    in_front(Disguise::NONE, || {
        let context = Context::new(&Device::best()?)?;
        let first = Queue::new(&context)?;
        let use_once = |number: u32| {
            let queue = Queue::new(&context)?;
            let mut x = Buffer::from_slice(&queue, &[number])?;
            launch!(queue, 1, bump(&mut x))?;
            assert_eq!(x.map(&queue)?[0], number + 1);
            Ok(x)
        };
        use_once(0)?;
        let before = live_bytes();
        let kept = (0..200).map(use_once).collect::<Result<Vec<_>>>()?;
        assert_eq!((live("clCreateCommandQueue"), live("clEnqueueNDRangeKernel")), (1, 0));
        assert!(live_bytes() - before < 200 * 2048, "{} bytes", live_bytes() - before);
        kept[199].get(&first, 0).map(|number| assert_eq!(number, 200))
    });
}

/// Makes 100 temporaries of 1 MiB faster than the device uses them.
///
/// The count of bytes falls only when the driver calls back, which a busy machine delays. So each
/// kernel runs for longer than such a delay.
fn dropped_buffers_stay_within_a_quarter_of(disguise: Disguise) {
    in_front(Disguise { reported_memory: Some(64 << 20), ..disguise }, || {
        let (queue, ones) = (Queue::best()?, vec![1; 1 << 18]);
        for kind in [Memory::Device, Memory::Host] {
            let mut sum = Buffer::zeroed(&queue, 1)?;
            for _ in 0..100 {
                let temporary = Buffer::from_slice_in(&queue, &ones, kind)?;
                launch!(queue, 1, add_slowly(&temporary, &mut sum, 20_000_000))?;
            }
            assert_eq!(sum.get(&queue, 0)?, 100);
            let peak = driver().peak_bytes();
            assert!(peak <= 16 << 20, "{peak} bytes of {kind:?}");
        }
        Ok(())
    });
}

#[test]
fn dropped_buffers_stay_within_a_quarter_of_the_device() {
    dropped_buffers_stay_within_a_quarter_of(Disguise::NONE);
}

#[test]
fn dropped_buffers_stay_within_a_quarter_of_a_device_without_events() {
    dropped_buffers_stay_within_a_quarter_of(WITHOUT_EVENTS);
}

#[test]
fn uploads_that_nobody_waits_for_stay_within_a_quarter_of_the_device() {
    in_front(Disguise { reported_memory: Some(64 << 20), ..Disguise::NONE }, || {
        let queue = Queue::best()?;
        let (mut x, mut sum) = (Buffer::zeroed(&queue, 1 << 18)?, Buffer::zeroed(&queue, 1)?);
        launch!(queue, 1, add_slowly(&x, &mut sum, 0))?;
        let before = live_bytes();
        for _ in 0..100 {
            drop(x.start_write(&queue, vec![1; 1 << 18])?);
            launch!(queue, 1, add_slowly(&x, &mut sum, 1_000_000))?;
            assert!(live_bytes() <= before + (16 << 20));
        }
        sum.get(&queue, 0).map(|sum| assert_eq!(sum, 100))
    });
}

#[test]
fn a_spare_can_make_way_while_a_dropped_transfer_holds_another() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let temporary = || {
            // SAFETY: it is filled before it is read.
            let mut ones = unsafe { Buffer::uninit_in(&queue, 1 << 18, Memory::Device) }?;
            ones.fill(&queue, 1).map(|()| ones)
        };
        let temporaries = (0..5).map(|_| temporary()).collect::<Result<Vec<_>>>()?;
        let (mapped, mut x) = (temporary()?.into_mapped(&queue)?, temporary()?);
        let mut sum = Buffer::zeroed(&queue, 1)?;
        launch!(queue, 1, add_slowly(&x, &mut sum, 5_000_000))?;
        drop(x.start_write(&queue, mapped)?);
        let written = queue.mark()?;
        launch!(queue, 1, add_slowly(&temporaries[0], &mut sum, 20_000_000))?;
        written.wait()?;
        // The fifth pushes out the first, which is in use. Counting that frees the transfer's memory.
        drop(temporaries);
        sum.get(&queue, 0).map(|sum| assert_eq!(sum, 2))
    });
}
