//! Roundabout ways past a guard, each of which must end in a fault or a refusal.

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

use crate::harness::{kernel, program};
use crate::subject::Outcome::{Faults, Gives};
use crate::subject::{Subject, Y, assert_uncheckable, cases, newest_standard};

#[test]
fn a_pointer_that_changes_midway_keeps_its_own_bounds() {
    let helpers = "int aim(int **p, int *to) { *p = to; return 5; }
        void leak(int **out) { int a[2] = {7, 8}; *out = a; }
        int *same(int *p) { return p; }
        int *own(int v) { return same(&v); }";
    let all = [
        ("int a[2], b[9] = {[5] = 3}, *p = b; x[0] = p[aim(&p, a)];", Gives(3)),
        ("int a[2], b[9] = {[5] = 3}, *p = b; x[0] = p[(p = a, 5)];", Gives(3)),
        ("int a[2], b[9], *p = b; p[5] = aim(&p, a);", Faults("`a[5]`")),
        ("int a[2][2], i = 1; a[i][({ i = 100; 1; })] = 4; x[0] = a[1][1];", Gives(4)),
        ("int *p; leak(&p); x[0] = p[1];", Gives(8)),
        ("int *p; leak(&p); p[y[2]] = 1;", Faults("`a[2]`")),
        ("own(1)[y[1]] = 1;", Faults("`v[1]`")),
        ("int *p = ({ int a[2] = {1, 2}; a; }); x[0] = p[y[2]];", Faults("`a[2]`")),
        ("x[0] = (int[]){1, 2}[y[2]];", Faults("has 2 elements")),
        ("global int *a[2] = {x, x}, **p = a; *p[y[2]] = 1;", Faults("`a[2]`")),
        ("struct { int i; global int *p; } s = {1, x}; (&s.i)[y[2]] = 1;", Faults("`s.i[2]`")),
    ];
    cases("", helpers, &all);
}

#[test]
fn odd_types_are_guarded_over_their_whole_size() {
    let helpers = "typedef struct __attribute__((packed)) { char c; int i, a[2]; } Packed;
        typedef struct __attribute__((aligned(64))) { int i; } Wide;
        typedef int __attribute__((aligned(1))) loose;
        struct S { int a; };
        int first(global const struct S *p) { return p->a; }";
    let all = [
        ("x[0] = ((global const Packed *)y)[2].c;", Faults("`y[8]`")),
        ("x[0] = *((global const Packed *)y)->a;", Gives(0x0200_0000)),
        ("atomic_inc(&((global Packed *)x)->i);", Faults("not aligned")),
        ("atomic_inc(((global Packed *)x)->a);", Faults("not aligned")),
        ("x[0] = ((global const Wide *)y)->i;", Faults("`y[8]`")),
        ("*(global loose *)((global char *)x + 29) = 1;", Faults("`x[8]`")),
        ("struct S { int a[9]; } s = *(global const struct S *)y;", Faults("`y[8]`")),
        ("union { char c[3]; int i; } u; u.c[y[3]] = 1;", Faults("`u.c[3]`")),
        ("x[0] = ((global const int3 *)(y + 4))[1].x;", Faults("`y[8]`")),
        ("char c; *(int *)&c = 1;", Faults("`c` has 1 element")),
    ];
    cases("", helpers, &all);
}

#[cl_kernel(source = "typedef struct { int count, rest[]; } List;
kernel void empty_arrays(global int *x, int n) {
    struct { int a[0]; global int *p; } s;
    x[0] = ((global List *)x)->rest[1];
    if (n > 0) s.a[x[1]] = 1;
}")]
fn empty_arrays(x: &mut [i32], n: i32);

/// Intel's compiler refuses this source as it is, and Rusticl's ends the process.
#[test]
fn an_array_of_length_0_has_no_element() -> Result<()> {
    let queue = Queue::best()?;
    let mut x = Buffer::from_slice(&queue, &[0, 0, 7])?;
    launch!(queue, 1, empty_arrays(&mut x, 0))?;
    assert_eq!(x.get(&queue, 0)?, 7);
    launch!(queue, 1, empty_arrays(&mut x, 1))?;
    assert_refused(queue.finish(), ErrorKind::Fault, &["has 0 elements"]);
    Ok(())
}

#[test]
fn an_array_without_a_length_reaches_as_far_as_the_pointer_to_its_struct() {
    let all = [
        ("x[0] = ((global const List *)y)->rest[y[2]];", Gives(3)),
        ("x[0] = ((global const List *)y)->rest[7];", Faults("`y[8]`")),
        ("global int *p = ((global List *)x)->rest; p[6] = 2; x[0] = x[7];", Gives(2)),
        ("*&((global List *)x)->rest[7] = 1;", Faults("`x[8]`")),
        ("struct { List l; int *p; } s; (&s.l)->rest[0] = 1;", Faults("it writes `s.l[1]`")),
    ];
    cases("", "typedef struct { int count, rest[]; } List;", &all);
}

#[test]
fn the_rest_of_a_constant_union_is_zero() {
    let helpers = "typedef union { char c; int all[8]; } U;
        constant U one = {1}, two[2] = {{.c = 2}, {.all = {3}}};";
    let all = [
        ("x[0] = 7 + one.all[5];", Gives(7)),
        ("x[one.all[5]] = 1;", Gives(1)),
        ("x[0] = two[0].all[0] + two[0].all[3] + two[1].all[0];", Gives(5)),
        ("const U own = {1}; x[0] = 7 + own.all[5];", Gives(7)),
    ];
    cases("", helpers, &all);
}

#[test]
fn a_loop_that_is_entered_in_its_middle_ends_after_a_fault() {
    let all = [
        (
            "int i = 0; switch (y[1]) for (i = 1; i < 8; i *= 2) { case 1: x[8] = 1; }",
            Faults("`x[8]`"),
        ),
        ("int i = 0; goto in; for (i = 1; i < 8; i *= 2) { in: x[8] = 1; }", Faults("`x[8]`")),
        ("x[8] = 1; while (y[0] == 0) {}", Faults("`x[8]`")),
    ];
    cases("", "", &all);
}

#[test]
fn a_split_group_is_noticed_however_its_work_items_come_to_differ() {
    let helpers = "int me(void) { return get_local_id(0); }
        void set(int *p) { *p = me(); }
        int early(void) { if (me()) return 1; return 0; }";
    let ways = [
        "v = me();",
        "set(&v);",
        "v = early();",
        "me() && (v = 1);",
        "int a[2] = {0}; a[me() & 1] = 1; v = a[0];",
        "for (int i = 0; i < 2; i++) { if (me()) continue; v++; }",
        "for (v = 0; v < 2; v++) if (me()) break;",
        "switch (me()) { case 0: v = 1; }",
        "v = ({ int w = 0; if (me()) w = 1; w; });",
        "v = (int[]){0, me()}[1];",
        "v = !atomic_inc(x);",
        "int w = 0; for (int i = 0; i < 2; i++) { v = w; w = me(); }",
    ];
    // Each needs a kernel of its own, since one doubtful barrier makes a kernel vote at all of
    // them.
    for way in ways {
        let body = format!("int v = 0; {way}\nif (v) barrier(CLK_LOCAL_MEM_FENCE); // FAULT");
        let subject = Subject::new(kernel(helpers, &body), "");
        subject.assert_faults(subject.run((2, 2), &[0], &Y, 0), "// FAULT", "only a part");
    }
}

#[test]
fn a_fault_of_one_group_ends_the_loop_of_another() {
    let body = "if (get_group_id(0) == 0) x[1] = 1; // FAULT
        else for (ulong i = 0; i < n - 1UL; i++) barrier(CLK_LOCAL_MEM_FENCE);";
    let subject = Subject::new(kernel("", body), "");
    subject.assert_faults(subject.run((4, 2), &[0], &Y, 0), "// FAULT", "`x[1]`");
}

#[test]
fn the_newest_standard_of_the_device_is_guarded() {
    let helpers = "#if __OPENCL_C_VERSION__ == 200 || defined __opencl_c_generic_address_space
        typedef int *Any;
        #else
        typedef global int *Any;
        #endif
        #if __OPENCL_C_VERSION__ >= 200
        #define ADD(p) atomic_fetch_add_explicit((global atomic_int *)(p), 1, \
            memory_order_relaxed, memory_scope_work_group)
        #else
        #define ADD(p) atomic_inc(p)
        #endif
        #ifdef __opencl_c_work_group_collective_functions
        #define GROUP() work_group_reduce_add(1)
        #else
        #define GROUP() barrier(CLK_LOCAL_MEM_FENCE)
        #endif
        #ifdef __opencl_c_subgroups
        #define SUB_GROUP() sub_group_reduce_add(1)
        #else
        #define SUB_GROUP() barrier(CLK_LOCAL_MEM_FENCE)
        #endif";
    let body = "Any p = x;
        if (n == 0) p[1] = 1; // 0
        if (n == 1) ADD(x + 1); // 1
        if (n == 2 && get_local_id(0) == 1) GROUP(); // 2
        if (n == 3 && get_local_id(0) == 1) SUB_GROUP(); // 3";
    let subject = Subject::new(kernel(helpers, body), &newest_standard());
    for (n, words) in (0..).zip(["`x[1]`", "`x[1]`", "only a part", "only a part"]) {
        subject.assert_faults(subject.run((4, 4), &[0], &Y, n), &format!("// {n}"), words);
    }
}

#[test]
fn a_shuffle_gives_the_value_of_some_work_item_of_the_sub_group() {
    let body = "int own = 7 + get_local_id(0);
        #if defined __opencl_c_subgroups && defined cl_khr_subgroup_shuffle
        own = n & 1 ? sub_group_shuffle_xor(own, n) : sub_group_shuffle(own, n);
        #endif
        x[get_local_id(0)] = own;";
    let subject = Subject::new(kernel("", body), &newest_standard());
    for n in [1, 3, 4, 1000, -1] {
        let x = subject.run((3, 3), &[0; 3], &Y, n).unwrap();
        assert!(x.iter().all(|value| (7..10).contains(value)), "{n}: {x:?}");
    }
}

#[test]
fn a_write_to_a_shared_argument_is_found_behind_any_detour() -> Result<()> {
    let writes = [
        "*(global int *)y = 1;",
        "struct { global int *p[2]; } s = {{x, W}}, t; t = s; *t.p[n] = 1;",
        "global int *p = x, **q = &p; *q = W; (*p)++;",
        "*({ global int *p = W; p; }) = 1;",
        "*(global int *[]){x, W}[n] = 1;",
        "*wrap(W).p = 1;",
        "(n ? wrap(x) : wrap(W)).p[0] = 1;",
        "((global int4 *)W)->xy[n] = 1;",
        "vstore2((int2)(1), 0, W);",
        "frexp(1.0f, W);",
        "atomic_inc(W);",
        "local int a[1]; async_work_group_copy(W, a, 1, 0);",
    ];
    let mut text = String::from(
        "#define W ((global int *)y)
        typedef struct Box Box;
        struct Box { global int *p; };
        Box wrap(global int *p) { return (Box){p}; }",
    );
    for (index, write) in writes.iter().enumerate() {
        text += &kernel("", write).replace("void k(", &format!("void k{index}("));
    }
    let queue = Queue::best()?;
    let (program, mut x, y) =
        (program(&queue, &text), Buffer::zeroed(&queue, 4)?, Buffer::zeroed(&queue, 4)?);
    for index in 0..writes.len() {
        let kernel = program.checked_kernel::<(&mut [i32], &[i32], i32)>(&format!("k{index}"));
        let outcome = kernel.and_then(|kernel| kernel.launch(&queue, 1, (&mut x, &y, 1)));
        assert_refused(outcome, ErrorKind::Mismatch, &["the kernel may write it here"]);
    }
    Ok(())
}

#[test]
fn copies_of_large_structs_and_arrays_of_pointers_do_not_overflow_the_stack() {
    // Only PoCL keeps a whole group on one stack, and Rusticl is slow to compile large copies.
    let is_pocl = Device::best().unwrap().platform().name().contains("Portable Computing");
    let words = if is_pocl { 8192 } else { 64 };
    let helpers = format!("#define WORDS {words}\ntypedef struct {{ int a[WORDS]; }} Big;");
    let bodies = [
        "global Big *all = (global Big *)x;
        for (int i = 0; i < 2; i++) if (get_global_id(0) == n) all[i + 1] = all[i];",
        "global int *all[WORDS / 4];
        all[get_global_id(0) % (WORDS / 4)] = x;
        if (get_global_id(0) == n) all[n][2 * WORDS] = 5;",
    ];
    for body in bodies {
        let subject = Subject::new(kernel(&helpers, body), "");
        let x = [vec![5], vec![0; 3 * words - 1]].concat();
        assert_eq!(subject.run(2048, &x, &Y, 7).unwrap()[2 * words], 5);
    }
}

#[test]
fn a_jump_into_an_expression_is_refused() {
    assert_uncheckable("", "goto in; x[100] += ({ in: 1; });", 3, "inside an expression");
    let case = "switch (y[0]) { x[100] += ({ case 0: 1; }); }";
    assert_uncheckable("", case, 3, "inside an expression");
}
