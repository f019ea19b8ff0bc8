//! Barriers that a whole work-group reaches work, and any other is a fault at its line.

use cl_runtime::FaultKind;
use cl_runtime::prelude::*;

use crate::harness::{assert_faults, kernel, run};

const SUM: &str = "local int part[64];
    int me = get_local_id(0);
    part[me] = y[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);";

fn sums(text: &str, n: i32) -> cl_runtime::Result<Vec<i32>> {
    run(text, (128, 64), &[0; 2], &Vec::from_iter(0..128), n)
}

#[test]
fn a_tree_sum_is_right() {
    for first in ["32", "get_local_size(0) / 2", "y[n]"] {
        let body = format!(
            "{SUM} for (int span = {first}; span > 0; span /= 2) {{
                if (me < span) part[me] += part[me + span];
                barrier(CLK_LOCAL_MEM_FENCE);
            }}
            if (me == 0) x[get_group_id(0)] = part[0];"
        );
        assert_eq!(sums(&kernel("", &body), 32).unwrap(), [2016, 6112], "{first}");
    }
}

#[test]
fn a_barrier_that_half_a_group_reaches_is_a_fault() {
    let body = format!(
        "{SUM} for (int span = 32; span > 0; span /= 2) if (me < span) {{
            part[me] += part[me + span];
            barrier(CLK_LOCAL_MEM_FENCE); // FAULT
        }}"
    );
    let text = kernel("", &body);
    let fault = assert_faults(sums(&text, 0), &text, "with only a part of its group");
    assert_eq!(fault.kind(), FaultKind::Barrier);
}

#[test]
fn an_early_return_is_right_unless_it_splits_a_group() {
    let body = "if (get_global_id(0) >= n) return;
        local int seen;
        if (get_local_id(0) == 63) seen = 5;
        barrier(CLK_LOCAL_MEM_FENCE); // FAULT
        if (get_local_id(0) == 0) x[get_group_id(0)] = seen;";
    let text = kernel("", body);
    assert_eq!(sums(&text, 64).unwrap(), [5, 0]);
    assert_faults(sums(&text, 100), &text, "`barrier`");
}

#[test]
fn two_sides_of_a_branch_do_not_share_a_barrier() {
    let text = kernel(
        "void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); } // FAULT",
        "if (get_global_id(0) < n) wait(); else wait();",
    );
    assert_eq!(sums(&text, 64).unwrap(), [0, 0]);
    assert_faults(sums(&text, 3), &text, "`barrier`");
}

#[test]
fn loops_and_switches_around_a_barrier_keep_their_meaning() {
    let helpers = "int swap(local int *slot, int v) {
        if (get_local_id(0) == 7) *slot = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        v = *slot;
        barrier(CLK_LOCAL_MEM_FENCE);
        return v;
    }";
    let body = "local int slot;
        int total = 0;
        for (int i = 0;; i++) {
            if (y[i] == 1) continue;
            switch (y[i] + get_group_id(0)) {
            case 0: total += swap(&slot, 1);
            case 2: total += swap(&slot, 10); break;
            default: total += y[i] > 3 && swap(&slot, 1) ? 100 : 1000;
            }
            if (y[i] == n) break;
        }
        if (get_local_id(0) == 0) x[get_group_id(0)] = total;";
    assert_eq!(sums(&kernel(helpers, body), 4).unwrap(), [1121, 3100]);
}

#[test]
fn a_group_leaves_an_endless_loop_together_after_a_fault() {
    for test in ["i < n - 1UL", "y[i] >= 0"] {
        let body = format!(
            "for (ulong i = 0; {test}; i++) {{ int v = y[i]; // FAULT
                barrier(CLK_LOCAL_MEM_FENCE);
            }}"
        );
        let text = kernel("", &body);
        assert_faults(sums(&text, 0), &text, "`y[128]`");
    }
}

#[cl_kernel(source = "kernel void swap(global int *x, uint flags) {
    const int other = x[get_global_id(0) ^ 1];
    mem_fence(flags);
    barrier(flags | CLK_GLOBAL_MEM_FENCE);
    x[get_global_id(0)] = other;
}")]
fn swap(x: &mut [i32], flags: u32);

/// Rusticl's compiler aborts on this source as it is.
#[test]
fn the_flags_of_a_barrier_can_be_an_argument() -> cl_runtime::Result<()> {
    let queue = crate::harness::queue();
    let mut x = Buffer::from_slice(&queue, &[1, 2])?;
    launch!(queue, (2, 2), swap(&mut x, 1))?;
    assert_eq!(x.to_vec(&queue)?, [2, 1]);
    Ok(())
}
