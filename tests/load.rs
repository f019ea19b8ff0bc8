//! Many threads, launches and contexts. Our heap and the number of the driver's objects stay flat.

use std::sync::{Barrier, OnceLock};
use std::thread;

use cl_runtime::prelude::*;
use cl_runtime::{DeviceKind, Memory, Result, algo};
use faulty_driver::Disguise;
use stress::heap::live_bytes;

#[path = "support/faulty.rs"]
mod faulty;
#[path = "support/memory.rs"]
mod memory;

use faulty::{driver, in_front, settle};
use memory::kernels::bump;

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
            let context = Context::new(&faulty::child::device()?)?;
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
