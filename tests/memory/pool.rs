//! The memory of dropped buffers, which new ones reuse.

use cl_runtime::prelude::*;
use cl_runtime::{Memory, Result};

/// Each size is whole, so that no device rounds it.
const LEN: usize = 1024;

fn leave_spare(queue: &Queue, len: usize) -> Result<()> {
    Buffer::zeroed(queue, len)?.fill(queue, u32::MAX)
}

#[test]
fn a_spare_is_reused_and_shows_nothing_of_its_last_owner() -> Result<()> {
    let queue = &Queue::best()?;
    let context = queue.context();
    leave_spare(queue, LEN)?;
    assert_eq!(context.spare_bytes(), 4 * LEN);
    let zeros = Buffer::<u16>::zeroed(queue, 2 * LEN)?;
    assert_eq!((context.spare_bytes(), zeros.to_vec(queue)?), (0, vec![0; 2 * LEN]));
    drop(zeros);

    let mut numbers = Vec::from_iter(0..LEN as u32);
    let copy = Buffer::from_slice(queue, &numbers)?;
    numbers.fill(0);
    assert_eq!(context.spare_bytes(), 0);
    assert!(copy.to_vec(queue)?.into_iter().eq(0..LEN as u32));
    drop(copy);
    assert_eq!([context.release_spares(), context.spare_bytes()], [4 * LEN, 0]);
    Ok(())
}

#[test]
fn buffers_of_changing_sizes_keep_their_own_elements() -> Result<()> {
    for queues in [1, 2] {
        let context = Context::new(&Device::best()?)?;
        let queues = (0..queues).map(|_| Queue::new(&context)).collect::<Result<Vec<_>>>()?;
        let (mut rng, mut alive) = (fastrand::Rng::with_seed(1), Vec::new());
        for round in 1..200u32 {
            let (queue, len) = (&queues[rng.usize(..queues.len())], 16 * rng.usize(4..12));
            let mut model = vec![round * u32::from(rng.bool()); len];
            let mut buffer = match model[0] {
                0 => Buffer::zeroed(queue, len)?,
                _ => Buffer::from_slice(queue, &model)?,
            };
            if rng.bool() {
                model.fill(!round);
                buffer.fill(queue, !round)?;
            }
            alive.push((buffer, model));
            if alive.len() > 4 {
                let (buffer, model) = alive.swap_remove(rng.usize(..alive.len()));
                // The others are dropped with their commands under way.
                assert!(rng.bool() || buffer.to_vec(queue)? == model, "round {round}");
            }
        }
        assert!(context.spare_bytes() > 0);
    }
    Ok(())
}

#[test]
fn the_pool_keeps_256_spares_at_most() -> Result<()> {
    let queue = &Queue::best()?;
    drop((0..300).map(|_| Buffer::<u32>::zeroed(queue, LEN)).collect::<Result<Vec<_>>>()?);
    assert_eq!(queue.context().spare_bytes(), 256 * 4 * LEN);
    Ok(())
}

#[test]
fn what_other_code_may_hold_is_not_kept_and_neither_is_other_memory() -> Result<()> {
    let queue = &Queue::best()?;
    let lent = Buffer::<u32>::zeroed(queue, LEN)?;
    queue.lend(|loan| loan.read(&lent).map(drop))?;
    drop((lent, Buffer::<u32>::zeroed_in(queue, LEN, Memory::Host)?));
    assert_eq!(queue.context().spare_bytes(), 0);
    Ok(())
}
