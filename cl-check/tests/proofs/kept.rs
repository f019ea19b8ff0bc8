//! The guards that have to stay, and the reason that each is given.

use cl_check::GuardReason::{Barrier, Complexity, Data, Range};

use crate::Launch;

fn roomy() -> Launch {
    Launch::line(64, 16).with([1000, 1000, 1000, 16], [10, 0])
}

#[test]
fn an_index_from_data_keeps_its_own_guard_and_no_other() {
    roomy().keeps("out[i] = a[index[i]];", &[Data]);
    roomy()
        .keeps("for (int k = i * n; k < (i + 1) * n; k++) out[i] += a[k] * a[index[k]];", &[Data]);
    roomy().keeps("out[(int)a[i]] = 1;", &[Data]);
    // Another work-item can change it between the two loads.
    roomy().keeps("if (index[i] >= 0 && index[i] < n) out[index[i]] = 1;", &[Data]);
    roomy().keeps("void bump(int *k) { *k += 1000; } @ int k = i; bump(&k); out[k] = 1;", &[Data]);
}

#[test]
fn what_may_wrap_keeps_its_guard() {
    let with = |n, m| roomy().with([1000, 0, 0, 0], [n, m]);
    with(i32::MAX - 10, 1000).keeps("if (i + n < m) out[i + n] = 1;", &[Range]);
    with(i32::MAX, 0).keeps("for (int k = 0; k <= n; k++) if (k < 1000) out[k] = 1;", &[Range]);
    with(i32::MAX, 0).keeps("for (int k = 0; k < n; k += 2) if (k < 1000) out[k] = 1;", &[Range]);
    with(5, 0).keeps("for (uint k = n; k >= 0; k--) out[k] = 1;", &[Range]);
    with(300, 0).keeps("for (char k = 0; k < n; k++) out[k] = 1;", &[Range]);
    with(0, 0).keeps("out[i % n] = 1;", &[Range]);
    with(7, 3).keeps("out[clamp(i, n, m)] = 1;", &[Range]);
    with(i32::MIN, 0).keeps("if ((int)abs(n) < 1000) out[(int)abs(n)] = 1;", &[Range]);
    with(0, 0).keeps("out[(1L << 62) + i] = 1;", &[Range]);
    roomy().keeps("long far = (long)index[0] << 31; (out - far)[far] = 1;", &[Data]);
}

#[test]
fn a_negative_number_is_divided_towards_zero() {
    roomy().keeps("out[(i - 1) % 4] = 1;", &[Range]);
    roomy().keeps("out[i - 1 - (i - 1) / 4 * 4] = 1;", &[Range]);
}

#[test]
fn nothing_is_assumed_of_what_a_fault_can_change() {
    // The loop can end early.
    roomy().keeps("int k = 0; while (k < n) k += a[index[k]] > 0; out[k - n] = 1;", &[Data, Range]);
    // An update whose guard fails gives zero.
    roomy().keeps("out[(((global uchar *)out)[index[i]] |= 1) - 1] = 1;", &[Data, Data]);
}

#[test]
fn pointers_into_different_memory_are_not_compared_by_their_offsets() {
    roomy().keeps("if (out != a) out[i + 1000] = 1;", &[Range]);
    roomy().keeps("out[a - out] = 1;", &[Range]);
    roomy().keeps("int x[2], y[2]; if (x != y) out[1000] = 1;", &[Range]);
    roomy().keeps("if (out != a && lane == 0) barrier(CLK_LOCAL_MEM_FENCE);", &[Barrier]);
    assert!(roomy().polls("if (out != a) while (n) {}"));
}

#[test]
fn a_step_over_pointers_is_not_counted_in_the_sources_bytes() {
    for body in [
        "*(global float *)((global float *global *)out + 400) = 1;",
        "int own[4]; *(int *)((int **)own + 1) = 1;",
        "int *two[2]; out[((char *)(two + 2) - (char *)two) * 50] = 1;",
    ] {
        assert_ne!(roomy().guards(body).0, [], "{body}");
    }
}

#[test]
fn an_initializer_can_change_an_earlier_field() {
    roomy().keeps("struct { int a, b; } s = { 999, s.a++ }; out[s.a] = 1;", &[Data]);
}

#[test]
fn a_helper_keeps_a_guard_that_one_of_its_calls_needs() {
    roomy().keeps("float at(global const float *p, int k) { return p[k]; } @ out[i] = at(a, i) + at(a, i - 1);", &[Range]);
}

#[test]
fn a_cast_keeps_its_guards_if_it_may_be_misaligned() {
    roomy().keeps("out[i] = ((global const float4 *)(a + i))->x;", &[Range, Range]);
}

#[test]
fn a_barrier_keeps_its_vote_if_a_group_may_split() {
    roomy().keeps("if (i >= n) return; barrier(CLK_LOCAL_MEM_FENCE);", &[Barrier]);
    roomy().keeps("for (int k = lane; k < n; k += size) barrier(CLK_LOCAL_MEM_FENCE);", &[Barrier]);
    roomy().keeps("if (index[lane] > 0) barrier(CLK_LOCAL_MEM_FENCE);", &[Barrier]);
    roomy().keeps("if (tile[0] > 0) barrier(CLK_LOCAL_MEM_FENCE);", &[Barrier]);
    roomy().keeps("global const float *p = n ? a : out; if (*p > 0) barrier(CLK_LOCAL_MEM_FENCE); out[0] = 1;", &[Barrier]);
}

#[test]
fn a_loop_looks_for_faults_unless_the_launch_bounds_it() {
    assert!(!roomy().polls("for (int k = 0; k < n; k++) out[k] = 1;"));
    assert!(!roomy().polls("for (int k = 0; k < n && a[k] > 0; k++) {}"));
    assert!(roomy().polls("for (int k = 0, end = index[0]; k < end; k++) out[0] = 1;"));
    assert!(roomy().polls("while (a[0] > 0) {}"));
    assert!(roomy().polls("for (int k = 0; k < n; k += m) {}"));
    assert!(roomy().polls("for (int k = 0; k < n; k++) out[index[k]] = 1;"));
}

#[test]
fn a_kernel_that_cannot_be_followed_keeps_all_its_guards() {
    roomy().keeps("if (n) goto end; out[i] = 1; end:;", &[Complexity]);
    roomy().keeps("switch (n) { case 0: if (m) { case 1: out[i] = 1; } }", &[Complexity]);
    let doubled =
        (1..40).map(|k| format!("int f{k}(int x) {{ return f{0}(x) + f{0}(x + 1); }}\n", k - 1));
    let helpers = format!("int f0(int x) {{ return x; }}\n{}", String::from_iter(doubled));
    roomy().keeps(&format!("{helpers} @ out[i] = f39(i);"), &[Complexity]);
}

#[test]
fn past_its_budget_a_proof_ends_with_guards() {
    let steps =
        "if (index[0] > x) { x = y + 1; y = x ^ 1; } else { y = x + 2; x = y | 1; }\n".repeat(300);
    let (guards, _) = roomy().guards(&format!("int x = i, y = j; {steps} out[x] = 1; out[y] = 1;"));
    assert!((1..=2).contains(&guards.len()), "{guards:?}");
}
