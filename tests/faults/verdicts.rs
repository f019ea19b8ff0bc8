//! What a checked launch adds to the next wait.

use cl_runtime::prelude::*;
use faulty_driver::{Disguise, FAILURE, Fault, Plan};
use support::faulty::{driver, in_front};

#[cl_kernel(
    source = "kernel void mark(global uint *x, int follows) { if (follows) x[*x] = 0; else *x = 0; }"
)]
fn mark(x: &mut [u32], follows: i32);

#[test]
fn only_a_launch_with_guards_makes_the_next_wait_read_the_record() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let mut x = Buffer::zeroed(&queue, 1)?;
        driver().plan =
            Some(Plan { fault: Fault::Refusal, calls: "clEnqueueReadBuffer", after: 0 });
        launch!(queue, 1, mark(&mut x, 0))?;
        queue.finish()?;
        launch!(queue, 1, mark(&mut x, 1))?;
        assert_eq!(queue.finish().unwrap_err().code(), Some(FAILURE));
        Ok(())
    });
}
