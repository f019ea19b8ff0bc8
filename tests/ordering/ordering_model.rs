//! Random commands over every kind of memory give what they would one after the other.

use cl_runtime::prelude::*;
use cl_runtime::{Memory, Result};
use support::model;

#[test]
fn on_one_queue() -> Result<()> {
    let queue = [Queue::best()?];
    (0..4).try_for_each(|seed| model::run(seed, 300, &queue, Memory::ALL, false))
}

#[test]
fn on_several_in_order_queues() -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let queues = [Queue::new(&context)?, Queue::new(&context)?, Queue::new(&context)?];
    (10..14).try_for_each(|seed| model::run(seed, 300, &queues, Memory::ALL, false))
}

#[test]
fn on_queues_that_overtake_each_other_behind_gates() -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let queues = [
        Queue::new(&context)?,
        Queue::new(&context)?,
        Queue::builder(&context).out_of_order().build()?,
    ];
    (20..40).try_for_each(|seed| model::run(seed, 300, &queues, Memory::ALL, true))?;
    // NVIDIA's driver has faults that show only while a buffer is new.
    (40..440).try_for_each(|seed| model::run(seed, 2 + seed % 19, &queues, Memory::ALL, true))
}
