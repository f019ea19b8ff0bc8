//! Unwritten memory, signed overflow, division by zero, and writes to what is only borrowed.

use cl_runtime::FaultKind::{DivisionByZero, Overflow, Race, ReadOnly, Uninitialized};
use cl_runtime::prelude::*;
use cl_runtime::{Program, Result};

use super::{cases, queue, verdict};

const PAIR: &str = "typedef struct { uchar tag; int value; } Pair;
void set(int *to, int when) { if (when) *to = 1; }
int get(const int *from) { return *from; }
int sometimes(int when) { int v; set(&v, when); return v; }";

#[test]
fn a_private_variable_is_read_only_after_it_is_written() {
    let unwritten = |words| Some((Uninitialized, words));
    cases(
        PAIR,
        "",
        &[
            ("int v; x[i] = v;", unwritten("reads `v`, which has not been written")),
            ("int v; if (y[1]) v = 1; x[i] = v;", None),
            ("int v; if (i != 5) v = 1; x[i] = v;", unwritten("work-item (5)")),
            ("int v; v += 1;", unwritten("`v`")),
            ("int v; (void)v; x[i] = y[0] ? v : y[0] && v;", None),
            (
                "for (int k = 0; k < 2; k++) { int v; if (k == 0) v = 1; x[i] = v; }",
                unwritten("`v`"),
            ),
            ("int a[2][3]; a[1][y[1]] = 1; x[i] = a[1][1];", None),
            ("int a[2][3]; a[1][y[1]] = 1; x[i] = a[1][2];", unwritten("`a[1][2]`")),
            ("int a[4] = {1}; x[i] = a[y[3]];", None),
            ("int a[4]; set(a + 2, 1); x[i] = get(a + y[2]);", None),
            ("int a[4]; set(a + 2, 1); x[i] = get(a + y[3]);", unwritten("`a[3]`")),
            ("x[i] = sometimes(1);", None),
            ("x[i] = sometimes(1) + sometimes(y[0]);", unwritten("`v`")),
            ("int v; *(char *)&v = 1; x[i] = v;", unwritten("`v`")),
            ("Pair p, q; p.tag = 1; p.value = 2; q = p; ((global Pair *)x)[i] = q;", None),
            ("Pair p; p.tag = 1; x[i] = p.value;", unwritten("byte 4 of `p`")),
            ("Pair p, q; q = p;", unwritten("`p`")),
            ("int4 v; v.xy = 1; v.z = 2; x[i] = v.zx.x + v.xyz.y;", None),
            ("int4 v; v.xy = 1; v.z = 2; x[i] = (v + v).y;", unwritten("`v`")),
            ("int3 v; v.xy = 1; v.z = 2; x[i] = (v + v).y;", None),
            ("int4 v; v.xy = 1; x[i] = v.z;", unwritten("byte 8 of `v`")),
            ("global int *p; if (y[0]) p = x; x[i] = p == x;", unwritten("`p`")),
            ("int a[4]; a[0] = 1; x[i] = vload4(0, a).w;", unwritten("`a[0]`")),
            ("float whole; fract(1.5f, &whole); x[i] = whole;", None),
            ("int a[4]; vstore2((int2)(1), 1, a); x[i] = a[2] + vload2(1, a).y;", None),
        ],
    );
}

#[test]
fn local_memory_is_read_only_after_it_is_written() {
    let start = "local int tile[8], count; local Pair pairs[4];
        tile[me] = me; pairs[me].tag = 1; pairs[me].value = 2;
        if (n == 4) atomic_xchg(&count, 0);
        barrier(CLK_LOCAL_MEM_FENCE);";
    cases(
        PAIR,
        start,
        &[
            ("x[i] = tile[3 - me]; ((global Pair *)x)[8 + i] = pairs[3 - me];", None),
            (
                "x[i] = tile[me + 1];",
                Some((Uninitialized, "reads `tile[4]`, which has not been written")),
            ),
            ("tile[4 + me] += 0x7fffffff;", Some((Uninitialized, "`tile["))),
            ("atomic_inc(&count);", Some((Uninitialized, "`count`"))),
            ("atomic_inc(&count);", None),
            // What another group has written is not in this group's memory.
            ("if (i < 4) tile[4 + me] = 1; x[i] = tile[4 + me];", Some((Uninitialized, "`tile["))),
        ],
    );
}

#[test]
fn signed_arithmetic_stays_in_its_type_and_no_divisor_is_zero() {
    let overflow = |words| Some((Overflow, words));
    cases(
        "",
        "int zero = y[0], one = y[1], minus = y[4], least = y[6], most = y[7];",
        &[
            (
                "x[i] = (most + least) * (most * minus) ^ (minus - most) ^ -most ^ least / one;",
                None,
            ),
            ("x[i] = most + one;", overflow("2147483647 + 1, which overflows `int`")),
            ("x[i] = least - one;", overflow("-2147483648 - 1")),
            ("x[i] = 65536 * one * 32768;", overflow("65536 * 32768")),
            ("x[i] = 65536 * minus * 32768;", None),
            ("x[i] = -least;", overflow("0 - -2147483648")),
            ("most++;", overflow("2147483647 + 1")),
            ("x[i] = least; x[i] -= one;", overflow("`int`")),
            ("x[i] = least / minus;", overflow("-2147483648 / -1")),
            ("x[i] = least % minus;", overflow("-2147483648 % -1")),
            ("x[i] = (long)most * most * 2 > 0;", None),
            ("x[i] = (long)most * most * 4 > 0;", overflow("`long`")),
            (
                "x[i] = ((int2)(one, most) + one).x;",
                overflow("a `+` on vectors, which overflows `int2`"),
            ),
            ("x[i] = ((char4)(100) * (char)(one + one)).x;", overflow("`char4`")),
            ("char c = 127; c++; x[i] = c + ((uint)most + 2u * most) + (one << 31);", None),
            ("x[i] = one / zero;", Some((DivisionByZero, "divides an integer by zero"))),
            ("x[i] = 5u; x[i] %= (uint)zero;", Some((DivisionByZero, ""))),
            ("x[i] = (8u / (uint2)(one, zero)).x;", Some((DivisionByZero, ""))),
            ("x[i] = (zero ? one / zero : zero && most + one) + (1.0f / zero > 0);", None),
        ],
    );
}

#[cl_kernel(source = "kernel void peek(global int *x, global int *table, int how) {
    if (how == 1) table[2] = 7;
    if (how == 2) atomic_inc(table + 3);
    x[0] = table[1];
}")]
unsafe fn peek(x: &mut [i32], #[cl(read_only)] table: &[i32], how: i32);

#[test]
fn a_write_through_a_read_only_parameter_is_found_and_not_made() -> Result<()> {
    let queue = queue();
    let (mut x, table) = (Buffer::zeroed(&queue, 1)?, Buffer::from_slice(&queue, &[0, 1, 2, 3])?);
    for (how, expected) in
        [(0, None), (1, Some((ReadOnly, 2, Some(2)))), (2, Some((ReadOnly, 3, Some(3))))]
    {
        // SAFETY: the sanitizer skips the writes to `table`.
        unsafe { launch!(queue, 1, peek(&mut x, &table, how)) }?;
        assert_eq!(
            verdict(&queue).map(|fault| (fault.kind(), fault.line(), fault.index())),
            expected
        );
        assert_eq!((x.to_vec(&queue)?, table.to_vec(&queue)?), (vec![1], vec![0, 1, 2, 3]));
    }
    Ok(())
}

/// From OpenCL C 2.0 on, the helpers' pointers can be generic. Otherwise each has the space of its argument.
#[test]
fn a_pointer_is_followed_into_any_memory_under_the_newest_standard() -> Result<()> {
    let text = "#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
        void add(int *to) { *to += 1; }
        #else
        #define add(to) (*(to) += 1)
        #endif
        kernel void k(global int *x, int n) {
            local int shared[2];
            int own, me = get_local_id(0);
            shared[me] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (n != 1) own = 0;
            add(&own); add(shared + (n == 2 ? 0 : me)); add(x + (n == 3 ? 0 : me));
        }
        kernel void padded(global int *x) { add(x + get_global_id(0)); }";
    let queue = queue();
    let builder = Program::builder(queue.context()).options(&crate::subject::newest_standard());
    let program = builder.source("k.cl", text).build()?;
    let mut x = Buffer::zeroed(&queue, 2039)?;
    program.checked_kernel::<&mut [i32]>("padded")?.launch(&queue, 2039, &mut x)?;
    assert_eq!(x.to_vec(&queue)?, [1; 2039]);

    let kernel = program.checked_kernel::<(&mut [i32], i32)>("k")?;
    for (n, expected) in
        (0..).zip([None, Some((Uninitialized, "own")), Some((Race, "shared")), Some((Race, "x"))])
    {
        kernel.launch(&queue, (2, 2), (&mut x, n))?;
        let fault = verdict(&queue);
        assert_eq!(fault.as_ref().map(|fault| (fault.kind(), fault.argument().unwrap())), expected);
    }
    Ok(())
}
