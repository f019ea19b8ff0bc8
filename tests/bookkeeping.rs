//! What waiting and reading cost the process. Each test measures all of it, so they take turns.
//!
//! This is a binary of its own because any other test would add to the CPU time and the memory.

#![cfg(target_os = "linux")]

use std::fs;
use std::sync::Mutex;
use std::time::Duration;

use cl_runtime::prelude::*;
use cl_runtime::{Gate, Result};

static TURN: Mutex<()> = Mutex::new(());

/// A field of `/proc/self/stat`, counted from 1.
fn stat(field: usize) -> u64 {
    let text = fs::read_to_string("/proc/self/stat").unwrap();
    text.rsplit_once(") ").unwrap().1.split(' ').nth(field - 3).unwrap().parse().unwrap()
}

#[test]
fn a_wait_with_a_timeout_behind_a_gate_takes_under_a_tenth_of_a_core() -> Result<()> {
    let _turn = TURN.lock();
    let queue = Queue::best()?;
    let gate = Gate::new(queue.context())?;
    queue.wait_for(gate.event())?;
    let (done, hundredths) = (queue.mark()?, || stat(14) + stat(15));
    let before = hundredths();
    assert!(!done.wait_timeout(Duration::from_secs(2))?);
    assert!(hundredths() - before < 20, "it took {} hundredths of a second", hundredths() - before);
    Ok(())
}

#[test]
fn a_million_reads_of_one_buffer_leave_memory_flat() -> Result<()> {
    let _turn = TURN.lock();
    let context = Context::new(&Device::best()?)?;
    let queues = [Queue::new(&context)?, Queue::builder(&context).out_of_order().build()?];
    let source = Buffer::from_slice(&queues[0], &[7u32])?;
    let mut targets = [Buffer::zeroed(&queues[0], 1)?, Buffer::zeroed(&queues[0], 1)?];
    let mut resident = Vec::new();
    for _ in 0..10 {
        (0..100_000)
            .try_for_each(|turn| targets[turn % 2].copy_from(&queues[turn % 2], &source))?;
        resident.push(stat(24) * 4096);
    }
    // An event kept for each read would take several times this.
    assert!(resident[9] < resident[0] + (64 << 20), "{resident:?}");
    assert_eq!(targets[1].get(&queues[0], 0)?, 7);
    Ok(())
}
