//! The processes that are measured. Each prints its seconds and its cache hits.

use std::time::Instant;

use cl_benches::{Result, median};
use cl_runtime::prelude::*;

#[cl_kernel("kernels/one.cl", name = "stir")]
unsafe fn of_one(x: &mut [u32]);

#[cl_kernel("kernels/one.cl", name = "stir")]
fn checked(x: &mut [u32]);

#[cl_kernel("kernels/thirty.cl", name = "stir")]
unsafe fn of_thirty(x: &mut [u32]);

pub fn run(task: &str) -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let start = Instant::now();
    let queue = Queue::new(&context)?;
    let (len, launches) = if task == "speed" { (1 << 22, 11) } else { (1024, 1) };
    let (mut x, mut samples) = (Buffer::from_slice(&queue, &vec![0; len])?, Vec::new());
    for _ in 0..launches {
        let start = Instant::now();
        // SAFETY: there is one work-item for each element.
        unsafe {
            match task {
                "thirty" => launch!(queue, len, of_thirty(&mut x)),
                "one, checked" => launch!(queue, len, checked(&mut x)),
                _ => launch!(queue, len, of_one(&mut x)),
            }
        }?;
        queue.finish()?;
        samples.push(start.elapsed().as_secs_f64());
    }
    let results = x.to_vec(&queue)?;
    let seconds = if task == "speed" { median(&samples) } else { start.elapsed().as_secs_f64() };

    let stir = |i: u32, value: u32| {
        (0..32).fold(value.wrapping_add(i), |value, round| {
            value.wrapping_mul(3).rotate_left(5) ^ round
        })
    };
    let is_right =
        |(i, result): (u32, u32)| result == (0..launches).fold(0, |value, _| stir(i, value));
    if !(0..).zip(results).step_by(len / 1024).all(is_right) {
        return Err("a result is wrong".into());
    }
    println!("{seconds} {}", context.cache_hits());
    Ok(())
}
