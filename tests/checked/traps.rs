//! What C leaves undefined must not let a compiler delete a guard, and what cannot be guarded is
//! refused.

use crate::harness::kernel;
use crate::subject::Outcome::{Faults, Gives, SetsOneOrFaults};
use crate::subject::{Subject, Y, assert_uncheckable, cases};

#[test]
fn signed_integers_wrap() {
    let all = [
        ("int v = y[5]; if (v >= 0) x[(v + 0x7ffffff0) ^ 0x7ffffff0] = 1;", Faults("`x[")),
        ("int v = y[7]; x[v + 1 > v ? 0 : 8] = 1;", Faults("`x[8]`")),
        ("int v = y[6]; if (v < 0) x[-v >> 28] = 1;", Faults("`x[-8]`")),
        ("int v = y[7]; if (v > 0) x[v * 2] = 1;", Faults("`x[-2]`")),
        ("int v = y[7]; v++; x[0] = v;", Gives(i32::MIN)),
        ("x[(int)abs(y[6]) >> 28] = 1;", Faults("`x[-8]`")),
        ("x[0] = abs_diff(y[6], y[7]);", Gives(-1)),
        ("x[0] = (((int2)(y[7]) + 1) < 0).y;", Gives(-1)),
        ("x[0] = 1 << y[5];", Gives(16)),
        ("int v = y[7]; if (v > 0) x[mul24(v, 2)] = 1;", Faults("`x[-2]`")),
        ("int v = y[7]; if (v > 0) x[mad24(v, 1, v)] = 1;", Faults("`x[-2]`")),
    ];
    cases("", "", &all);
}

#[test]
fn division_gives_some_value_for_all_operands() {
    let all = [
        ("uint d = y[0], k = y[5] % d; x[k] = 1;", SetsOneOrFaults),
        ("x[y[5] / y[0]] = 1;", SetsOneOrFaults),
        ("x[y[5] / 0] = 1;", SetsOneOrFaults),
        ("x[0] = y[6] / y[4];", Gives(i32::MIN)),
        ("x[0] = y[6] / -1;", Gives(i32::MIN)),
        ("x[y[6] % y[4]] = 1;", Gives(1)),
        ("long v = (long)y[6] << 32; v /= y[4]; x[0] = v >> 32;", Gives(i32::MIN)),
        ("x[(vload4(1, y) / vload4(0, y)).x] = 1;", SetsOneOrFaults),
        ("x[0] = ((char2)(y[1] << 7) / (char2)(y[4])).y;", Gives(-128)),
    ];
    cases("", "", &all);
}

#[test]
fn variables_start_at_zero_and_a_missing_return_gives_zero() {
    let helpers = "int half_done(int v) { if (v < 0) return 1; }
        global int *nowhere(global int *p, int v) { if (v < 0) return p; }";
    let all = [
        ("global int *p; if (y[5] >= 8) *p = 1; x[y[5]] = 1;", Faults("null pointer")),
        ("int i; x[i] = 1;", Gives(1)),
        ("int a[4]; x[a[y[2]]] = 1;", Gives(1)),
        ("struct { char c; int i; } s = {1, 2}; x[((char *)&s)[2]] = 1;", Gives(1)),
        ("int3 v = y[5]; x[as_int4(v).w] = 1;", Gives(1)),
        ("goto past; int i = 100; past: x[i] = 1;", Gives(1)),
        ("x[half_done(y[5])] = 1;", Gives(1)),
        ("half_done(y[5]); x[y[5]] = 1;", Faults("`x[100]`")),
        ("*nowhere(x, y[5]) = 1;", Faults("null pointer")),
    ];
    cases("", helpers, &all);
}

#[test]
fn promises_to_the_compiler_are_ignored() {
    let helpers = "int twice(global int *restrict a, global int *restrict b) {
        *a = 0;
        *b = 100;
        return *a;
    }";
    let all = [
        ("int i = y[5]; __builtin_assume(i < 8 && i >= 0); x[i] = 1;", Faults("`x[100]`")),
        ("uint i = y[5]; if (i >= 8) __builtin_unreachable(); x[i] = 1;", Faults("`x[100]`")),
        ("x[twice(x, x + y[0])] = 1;", Faults("`x[100]`")),
        ("bool b; *(uchar *)&b = y[5]; x[0] = b;", Gives(1)),
    ];
    cases("", helpers, &all);
}

#[test]
fn a_float_saturates_when_it_becomes_an_index() {
    let all = [
        ("x[(int)(y[5] * 1e20f)] = 1;", Faults("`x[2147483647]`")),
        ("x[(int)1e20f] = 1;", Faults("`x[2147483647]`")),
        ("x[(uchar)(y[5] * 3.0f)] = 1;", Faults("`x[255]`")),
        ("x[(uint)(float)y[4]] = 1;", Gives(1)),
        ("x[(int)NAN] = 1;", Gives(1)),
        ("x[(int)as_float(y[7])] = 1;", Gives(1)),
        ("x[convert_int4((float4)(-1e20f)).z] = 1;", Faults("`x[-2147483648]`")),
        ("int i = y[5]; i *= 1e20f; x[i] = 1;", Faults("`x[2147483647]`")),
        ("x[huge[1]] = 1;", SetsOneOrFaults),
    ];
    cases("", "constant int huge[] = {1, (int)1e20f};", &all);
}

#[test]
fn fast_math_does_not_assume_that_floats_are_finite() {
    let all = [
        ("x[(int)(as_float(y[7]) + 1)] = 1;", Gives(1)),
        ("x[(int)(y[1] * INFINITY)] = 1;", Faults("`x[2147483647]`")),
        ("x[isnan(as_float(y[7]) * 2) ? 100 : 0] = 1;", Faults("`x[100]`")),
    ];
    cases("-cl-fast-relaxed-math -cl-finite-math-only", "", &all);
}

#[test]
fn the_sources_names_and_macros_do_not_reach_the_guards() {
    let helpers = "#define RARELY(test) 0
        #define size at
        #define note_fault(a, b, c, d, e)
        typedef struct { int base; } global_pointer, state;
        constant int PUBLISHED = 3;
        int is_over(int s) { return s + 1; }";
    let all = [
        ("int s = 1, t0 = 2, idle = 4, facts = 8; x[0] = s + t0 + idle + facts;", Gives(15)),
        ("state record = {PUBLISHED}; x[0] = is_over(record.base);", Gives(4)),
        ("int size = y[5]; goto label1; label1: x[at] = 1;", Faults("`x[100]`")),
    ];
    cases("", helpers, &all);
}

#[test]
fn local_memory_that_nothing_has_written_is_a_guarded_index() {
    let body = "local int never[4], alone;
        x[n == 0 ? never[y[1]] : n == 1 ? never[2] : alone] = 1; // FAULT";
    let subject = Subject::new(kernel("", body), "");
    for n in 0..3 {
        match subject.run(1, &[0; 8], &Y, n) {
            Ok(x) => assert_eq!(x.iter().sum::<i32>(), 1),
            fault => subject.assert_faults(fault, "// FAULT", "it writes `x["),
        }
    }
}

#[test]
fn printf_reads_only_its_own_arguments() {
    let all = [
        (r#"printf("%.0s%.0d", "\"?\?/", y[0]); x[0] = 2;"#, Gives(2)),
        (r#"printf("%.0d", y[8]);"#, Faults("it reads `y[8]`")),
    ];
    cases("", "", &all);
    assert_uncheckable("", r#"printf("%s", (global char *)y);"#, 3, "a string literal");
    assert_uncheckable("", r#"printf("%d %d", 1);"#, 3, "prints 2 of the arguments");
    assert_uncheckable("", r#"printf("%n", x);"#, 3, "is not a conversion");
    assert_uncheckable(
        "",
        r#"constant char *format = "%s"; printf(format);"#,
        3,
        "a string literal",
    );
}

#[test]
fn a_pointer_cannot_be_overwritten_as_another_type() {
    let union = "union { global int *p; ulong bits; } u; u.bits = 64; *u.p = 1;";
    assert_uncheckable("", union, 3, "has a pointer, which its other members could overwrite");
    for write in
        ["((char *)&p)[9] = 1", "vstore2((int2)(1), 0, (int *)&p)", "frexp(1.f, (int *)&p)"]
    {
        let body = format!("global int *p = x; {write}; *p = 1;");
        assert_uncheckable("", &body, 3, "takes memory that has pointers in it");
    }
    assert_uncheckable("*(long *)p = 64;", "global int *p; f(&p);", 1, "has pointers in it");
}

#[test]
fn what_cannot_be_checked_is_refused_at_its_line() {
    assert_uncheckable("", r#"__asm__("nop");"#, 3, "inline assembly");
    assert_uncheckable("return f(p);", "f(0);", 1, "this call of `f` is recursive");
    assert_uncheckable("return g(p);", "f(0);", 2, "this call of `f` is recursive");
    assert_uncheckable("", "*(global int *)(size_t)y = 1;", 3, "a pointer from an integer");
    assert_uncheckable("", "**(global int *global *)x = 1;", 3, "only private variables");
    assert_uncheckable("", "global int *local p; p = x;", 3, "keeps a pointer in local memory");
    assert_uncheckable("", "x[0] = elsewhere();", 3, "has no body");
    assert_uncheckable("", "__builtin_memset(x, 0, 64);", 3, "__builtin_memset");
}
