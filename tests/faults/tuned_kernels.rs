//! A device of NVIDIA's on which the tuned kernels of `algo` do not build.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, algo};
use faulty_driver::{Disguise, FAILURE, Fault, Plan};
use support::assert_refused;
use support::faulty::{driver, in_front};

use crate::own_kernels::{folds, sort};

/// No tuned kernel gets as far as its arguments, so a null buffer would be a portable kernel's.
const WITHOUT_PTX: Disguise =
    Disguise { lacks_ptx: true, rejects_null_buffers: true, ..crate::NVIDIA };

#[test]
fn portable_kernels_take_over_and_the_failed_builds_are_not_repeated() {
    in_front(WITHOUT_PTX, || {
        let queue = Queue::best()?;
        folds(&queue).and_then(|()| sort(&queue))?;
        let builds = queue.context().builds();
        algo::release_scratch(&queue);
        folds(&queue).and_then(|()| sort(&queue))?;
        assert_eq!(queue.context().builds(), builds);
        Ok(())
    });
}

#[test]
fn a_shortage_in_a_tuned_build_is_an_error_and_the_next_call_tries_again() {
    in_front(WITHOUT_PTX, || {
        let queue = Queue::best()?;
        let numbers = Buffer::from_slice(&queue, &[1u32, 2])?;
        for _ in 0..2 {
            driver().plan = Some(Plan { fault: Fault::Refusal, calls: "clBuildProgram", after: 0 });
            let outcome = algo::sum(&queue, &numbers);
            assert_eq!(outcome.as_ref().unwrap_err().code(), Some(FAILURE));
            assert_refused(outcome, ErrorKind::Driver, &["reduce_at_once"]);
        }
        assert_eq!(algo::sum(&queue, &numbers)?, 3);
        Ok(())
    });
}
