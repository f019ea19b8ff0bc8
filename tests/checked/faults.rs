//! Each kind of access gives C's result when it is in bounds, and a fault at its line when it is not.

use cl_runtime::FaultKind;

use crate::harness::{assert_faults, kernel, run};

const X: [i32; 8] = [0; 8];
const Y: [i32; 8] = [10, 11, 12, 13, 14, 15, 16, 17];

/// With `n` as `good`, the body must leave `result` in `x[0]`. With `bad`, it must fault with `words`.
#[track_caller]
fn check(helpers: &str, body: &str, (good, result): (i32, i32), (bad, words): (i32, &str)) {
    let text = kernel(helpers, body);
    assert_eq!(run(&text, 1, &X, &Y, good).unwrap()[0], result, "{text}");
    assert_faults(run(&text, 1, &X, &Y, bad), &text, words);
}

#[test]
fn a_slice_has_its_own_bounds_and_not_those_of_its_buffer() {
    check("", "x[0] = y[n]; // FAULT", (7, 17), (8, "it reads `y[8]`, and `y` has 8 elements"));
    check("", "x[0] = y[n]; // FAULT", (0, 10), (-1, "it reads `y[-1]`"));
    check("", "x[n] = 1; // FAULT", (0, 1), (8, "it writes `x[8]`, and `x` has 8 elements"));
    check("", "x[n] += 2; // FAULT", (0, 2), (i32::MIN, "it writes `x[-2147483648]`"));
}

#[test]
fn a_huge_index_does_not_wrap_around_to_a_valid_one() {
    check(
        "",
        "x[0] = y[(long)n << 62]; // FAULT",
        (0, 10),
        (1, "it reads `y[4611686018427387904]`"),
    );
    check("", "x[0] = *(y + ((long)n << 62)); // FAULT", (0, 10), (1, "it reads `y["));
}

#[test]
fn arrays_are_guarded_in_each_address_space() {
    check("", "int a[3] = {4, 5, 6};\nx[0] = a[n]; // FAULT", (2, 6), (3, "`a[3]`, and `a` has 3"));
    check("", "local int a[3];\na[n] = 9; // FAULT\nx[0] = a[2];", (2, 9), (3, "it writes `a[3]`"));
    check("constant int a[] = {4, 5};", "x[0] = a[n]; // FAULT", (1, 5), (2, "`a` has 2 elements"));
    check("", "const int a[] = {4, 5};\nx[0] = a[n]; // FAULT", (1, 5), (2, "`a` has 2 elements"));
    check("", "x[0] = \"ab\"[n]; // FAULT", (1, 98), (3, "has 3 elements"));
}

#[test]
fn each_dimension_of_an_array_has_its_own_length() {
    let body = "int a[2][3] = {1, 2, 3, 4, 5, 6};\nx[0] = a[0][n]; // FAULT";
    check("", body, (2, 3), (3, "has 3 elements"));
    let flat = "int a[2][3] = {1, 2, 3, 4, 5, 6}, *p = &a[0][0];\nx[0] = p[n]; // FAULT";
    check("", flat, (5, 6), (6, "it reads `a[6]`, and `a` has 6 elements"));
}

#[test]
fn an_array_in_a_struct_does_not_reach_the_next_field() {
    let pair = "typedef struct { int a[2], after; } S;";
    check(pair, "S s = {{1, 2}, 3};\nx[0] = s.a[n]; // FAULT", (1, 2), (2, "`s.a` has 2"));
    check(
        pair,
        "S s = {{1, 2}, 3};\nint *p = s.a;\nx[0] = p[n]; // FAULT",
        (1, 2),
        (2, "`s.a` has 2"),
    );
    check(pair, "x[0] = ((global const S *)y)[1].a[n]; // FAULT", (1, 14), (2, "has 2 elements"));
    let outside = "global const int *p = ((global const S *)y)[n].a;\nx[0] = *p; // FAULT";
    check(pair, outside, (1, 13), (2, "part of an element that is out of bounds"));
}

#[test]
fn a_vector_subscript_is_guarded() {
    check("", "int3 v = (int3)(1, 2, 3);\nx[0] = v[n]; // FAULT", (2, 3), (3, "`v` has 3"));
    check("", "int4 v = 0;\nv.wz[n] = 5; // FAULT\nx[0] = v.z;", (1, 5), (2, "has 2 elements"));
}

#[test]
fn a_pointer_keeps_its_bounds_wherever_it_goes() {
    check("", "y += n; y--;\nx[0] = *y; // FAULT", (8, 17), (0, "`y[-1]`"));
    check(
        "",
        "global const int *p = n < 5 ? y : x;\nx[0] = p[2 * n]; // FAULT",
        (3, 16),
        (5, "`x[10]`"),
    );
    let helpers = "global const int *at(global const int *p, int i) { return &p[i]; }";
    check(helpers, "x[0] = *at(at(y, n), -2); // FAULT", (9, 17), (10, "`y[8]`"));
    let kept = "global const int *both[2] = {x, y};\nx[0] = both[1][n]; // FAULT";
    check("", kept, (1, 11), (8, "`y[8]`"));
    let view = "typedef struct { global const int *p; int i; } V;\nint get(V *v) { return v->p[v->i]; } // FAULT";
    check(view, "V v = {y, n}, w = v;\nx[0] = get(&w);", (2, 12), (9, "`y[9]`"));
}

#[test]
fn a_pointer_that_outlives_its_variable_still_points_to_that_variable_alone() {
    let helpers = "int *gone(int v) { int a[2] = {v, v}; return a; }";
    check(helpers, "int *p = gone(4);\np[n] = 1; // FAULT\nx[0] = p[1];", (1, 1), (2, "`a` has 2"));
}

#[test]
fn a_cast_pointer_is_guarded_over_its_whole_width() {
    check("", "x[0] = ((global const uchar *)y)[n]; // FAULT", (28, 17), (32, "`y[8]`"));
    let wide = "typedef struct { int a, b, c; } S;";
    check(wide, "x[0] = ((global const S *)(y + n))->a; // FAULT", (5, 15), (6, "`y[8]`"));
}

#[test]
fn a_misaligned_access_is_a_fault() {
    // The slice starts 37 elements into its buffer.
    let text = kernel("", "x[0] = (*(global const int4 *)(y + n)).y; // FAULT");
    assert_eq!(run(&text, 1, &X, &Y, 3).unwrap()[0], 14);
    let fault = assert_faults(run(&text, 1, &X, &Y, 0), &text, "not aligned to the 16 bytes");
    assert_eq!(fault.kind(), FaultKind::Misaligned);
}

#[test]
fn a_null_pointer_is_a_fault() {
    check(
        "",
        "global const int *p = n ? y : 0;\nx[0] = *p; // FAULT",
        (1, 10),
        (0, "null pointer"),
    );
    check("", "global int *p;\nif (n) p = x;\n*p = 3; // FAULT", (1, 3), (0, "null pointer"));
}

#[test]
fn vector_loads_and_stores_are_guarded() {
    check("", "x[0] = vload3(1, y + n).z; // FAULT", (2, 17), (3, "it reads `y[8]`"));
    check("", "vstore4((int4)(6), n, x); // FAULT", (0, 6), (2, "it writes `x[8]`"));
    let halves = "vstore_half(2.0f, 15, (global half *)x);\nx[0] = vload_half(n, (global half *)x); // FAULT";
    check("", halves, (15, 2), (16, "it reads `x[8]`"));
}

#[test]
fn atomics_and_outputs_are_guarded() {
    check("", "atomic_add(x + n, 4); // FAULT", (0, 4), (8, "it writes `x[8]`"));
    check("", "frexp(8.0f, &x[n]); // FAULT", (0, 4), (-1, "it writes `x[-1]`"));
}

#[test]
fn an_asynchronous_copy_is_guarded_at_both_ends() {
    let copy = |length| {
        format!(
            "local int a[{length}];\nevent_t e = async_work_group_strided_copy(a, y, n, 2, 0); // FAULT\nwait_group_events(1, &e);\nx[0] = a[2];"
        )
    };
    check("", &copy(9), (4, 14), (5, "it reads `y[8]`"));
    check("", &copy(3), (3, 14), (4, "it writes `a[3]`"));
}

#[test]
fn a_loop_that_a_fault_makes_endless_ends() {
    let search = "int i = n;\nwhile (y[i] != 17) i++; // FAULT\nx[0] = i;";
    check("", search, (0, 7), (8, "`y[8]`"));
    let underflow = "for (ulong i = 0; i < n - 1UL; i++)\nx[0] += y[i]; // FAULT";
    check("", underflow, (3, 21), (0, "`y[8]`"));
    let jump = "int i = n;\nagain: if (y[i++] != 17) goto again; // FAULT\nx[0] = i;";
    check("", jump, (0, 8), (8, "`y[8]`"));
}

#[test]
fn a_long_chain_of_else_ifs_is_guarded_in_each_link() {
    let links =
        String::from_iter((0..400).map(|link| format!("if (n == {link}) x[0] = {link}; else ")));
    check("", &format!("{links}\nx[n] = 1; // FAULT"), (399, 399), (400, "`x[400]`"));
}

#[test]
fn a_loop_that_only_reads_names_its_first_fault_with_the_true_index() {
    let body = "int sum = 1, turns = 0;
        for (int i = 0; i < n; i++, turns++) sum += y[i] % 2;
        for (int i = 0; i < 4; i++) {
            sum += y[sum + i]; // FAULT
            sum -= y[y[sum - 1] - 10];
        }
        x[0] = sum;";
    let text = kernel("", body);
    assert_faults(run(&text, 1, &X, &[1; 8], 7), &text, "it reads `y[8]`");
    let sum =
        "int sum = 0;\nfor (int i = 1; i <= n; i += 2) sum += y[i] * i; // FAULT\nx[0] = sum;";
    check("", sum, (7, 11 + 39 + 75 + 119), (9, "it reads `y[9]`"));
    check("", sum, (0, 0), (i32::MAX, "it reads `y[9]`"));
    let text = kernel("", sum);
    assert_faults(run(&text, 1, &X, &[], 1), &text, "`y` has 0 elements");
}

#[test]
fn a_value_with_several_reads_has_its_effects_once() {
    let body = "int i = n;\nx[0] = y[i++] ? y[i++] + 16 : 0; // FAULT\nx[0] += 100 * i;";
    check("", body, (6, 833), (7, "it reads `y[8]`"));
}
