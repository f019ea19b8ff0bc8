//! A kernel without a fault gives the same result checked as unchecked.

use crate::harness::{kernel, run};
use crate::subject::{Subject, Y, newest_standard};

/// Each of the four work-items of a group has this many elements of `x` to put its results in.
const ROOM: usize = 256;

/// Runs each body in two groups. `PUT` adds a value to the results, and `PUT4` four.
#[track_caller]
fn assert_same(options: &str, helpers: &str, bodies: &[&str]) {
    let helpers = format!(
        "#define PUT(value) {{ int put = (int)(value); out[count++] = put; }}
        #define PUT4(value) {{ vstore4(convert_int4(value), 0, out + count); count += 4; }}
        {helpers}"
    );
    let blocks =
        bodies.iter().enumerate().map(|(index, body)| format!("{{\n{body}\n}} PUT({index})\n"));
    let body = format!(
        "local int shared[16];
        int me = get_local_id(0), count = 0, a = y[me], b = y[me + 4];
        global int *out = x + {ROOM} * get_global_id(0);
        {}",
        String::from_iter(blocks)
    );
    let subject = Subject::new(kernel(&helpers, &body), options);
    let (x, y) = ([-7; 8 * ROOM], [3, -5, 200, 0, 7, 2, -9, 31, 1, 2, 3, 4, 5, 6, 7, 8]);
    let checked = subject.run((8, 4), &x, &y, 2).unwrap_or_else(|error| panic!("{error}"));
    // SAFETY: the bodies are written to be defined, and the checked launch has had no fault.
    let unchecked = unsafe { subject.unchecked((8, 4), &x, &y, 2) };
    for (checked, unchecked) in checked.chunks(ROOM).zip(unchecked.chunks(ROOM)) {
        assert_eq!(checked, unchecked);
    }
}

#[test]
fn scalars_convert_as_in_c() {
    let helpers = "typedef enum { LOW = -1, HIGH = 5 } Level;
        char narrow(char c, ushort u, bool b) { return c * u + b; }";
    let bodies = [
        "char c = a; c += 200; PUT(c) c >>= 1; PUT(c) c /= b; PUT(c) PUT(c++) PUT(--c) PUT(-c)",
        "uchar c = a; c <<= 3; PUT(c) c -= b; PUT(c) PUT(~c) PUT(c % b) PUT(!c)",
        "bool t = a; PUT(t) t += 2; PUT(t) t -= 1; PUT(t) t ^= b; PUT(t) PUT((bool)0.5f) PUT(-t)",
        "int i = a; i *= 1.5f; PUT(i) i /= 2u; PUT(i) i -= 1L << 33; PUT(i)",
        "PUT(a < 1u) PUT(a < 1L) PUT(-1 / 2u) PUT((a + 0UL) >> 40) PUT(a >> b)
        PUT((long)b << 33 >> 30)",
        "PUT(narrow(a, b, a)) PUT(sizeof(a ? 'a' : 1L)) PUT('\\377') PUT(INT_MIN / 3)
        PUT(LONG_MIN >> 60)",
        "Level l = a > 0 ? HIGH : LOW; PUT(l) PUT(l < 0) l++; PUT(l)",
        "float f = a; f++; PUT(as_int(f / 4)) PUT(as_int(-(f - f))) PUT(as_int(0x1.8p1f * M_PI_F))",
        "PUT(abs((char)a)) PUT(abs_diff((short)a, (short)b)) PUT(mad_hi(a << 20, b << 20, 1))",
        "PUT(min((uchar)a, (uchar)9)) PUT(clz((short)b)) PUT(rotate((uchar)a, (uchar)3))
        PUT(mad24(a, b, 1))",
        "PUT(convert_int_rte(a / 2.0f)) PUT(convert_uchar_sat(a * 2))
        PUT(convert_short_sat_rtn(a / 8.0f))",
        "PUT(upsample((char)a, (uchar)b)) PUT(select(a, b, a > 0))
        PUT(mad_hi((char)a, (char)b, (char)1))",
    ];
    assert_same("", helpers, &bodies);
}

/// Rusticl 25 gets each of these wrong in an unchecked kernel.
#[test]
fn a_copy_keeps_what_was_written_before_it() {
    let helpers = "typedef struct { int a, b; } P; P add(P p, P q) { p.a += q.a; return p; }";
    let twice = |turn: &str| format!("P s = {{}}, t = s; for (int i = 2; i < 4; i++) {{ {turn} }}");
    let bodies = [
        "P s, t; s.a = y[2]; t = s; s.a = y[3]; x[0] = t.a + s.a;".into(),
        twice("s = (P){ y[i] }; x[0] += s.a;"),
        twice("s.a = y[i]; t = add(t, s); x[0] = t.a;"),
        twice("global const int *p = y + i; x[0] += *p;"),
    ];
    for body in bodies {
        assert_eq!(run(&kernel(helpers, &body), 1, &[0], &Y, 0).unwrap(), [5], "{body}");
    }
}

#[test]
fn vectors_keep_their_lanes() {
    let helpers = "int3 turn(int3 v) { return v.yzx; }
        typedef struct { char c; float3 v; bool b; } Mixed;";
    let bodies = [
        "int4 v = {a, b, 1, 2}; v.wx = v.xy; PUT4(v) v.odd += 3; PUT4(v) v.hi.x--; PUT4(v)
        PUT4(v++)",
        "int3 v = turn((int3)(a, b, 4)); v *= 2; v.s2 = v.lo.y; PUT4((int4)(v, v[me % 3]))",
        "char4 c = (char4)(a, b, 100, -3); PUT4(c >> (char)1) PUT4(c << c) PUT4(c / (char4)(3))
        PUT4(-c)",
        "uchar4 c = (uchar4)(a); c >>= 2; PUT4(c) PUT4(c % (uchar4)(b)) PUT4(c > (uchar)9)
        PUT4(!c)",
        "short4 s = (short4)(a, b, 0, -1); PUT4(s << s) PUT4(abs(s)) PUT4(s ? s : (short4)(9))",
        "long4 l = (long4)(a, b, 5, 6); PUT4(l << 35 >> 34) PUT4(l % b) PUT4(l && l - 5)",
        "float4 f = (float4)(a, b, 0, 1); PUT4(f > 1 ? f : -f) PUT4(!f)
        PUT4(isless(f, (float4)(2)))",
        "PUT4((int4)(a > 0)) bool t = a; PUT4((int4)t)",
        "PUT4(shuffle(vload8(0, y), (uint4)(a, b, 9, 2))) PUT4(as_uchar4(a))
        PUT(any((int2)(a, b)))",
        "Mixed m[2] = {{1, (float3)(a), 7}}; m[1] = m[0]; m[1].v.y += b; PUT(m[1].v.y + m[1].b)",
        "int16 v = vload16(0, y); v.sfa = v.s01; PUT4(v.hi.odd) PUT(v.even[me])
        PUT(turn(v.s123).z)",
        "float3 w, f = fract((float3)(a, b, 1) / 4, &w); PUT4((float4)(f * 4, w.y))",
        "int3 v = (int3)(a, b, 2); PUT4((int4)(v * 2, 0)) PUT4((int4)(as_int3(abs(v)), 0))",
    ];
    assert_same("", helpers, &bodies);
}

/// NVIDIA's compiler refuses or miscompiles these unchecked, so the results are written out.
#[test]
fn vectors_of_three_divide_and_constants_can_be_computed() {
    let helpers = "constant int two = 2, twice[] = {two * 2, -1};";
    let body = "const float4 parts[2] = {(float4)(8) / (float4)(4), -(float4)(1)};
        int3 v = (int3)(y[0], y[1], 2);
        vstore4((int4)(v / 2, twice[n - 2]), 0, x);
        x[4] = parts[n - 2].w;
        x[5] = parts[n - 1].x;";
    let found = Subject::new(kernel(helpers, body), "").run((1, 1), &[0; 6], &[3, -7], 2);
    assert_eq!(found.unwrap(), [1, -3, 1, 4, 2, -1]);
}

/// Unchecked, NVIDIA's driver misreads the table, and PoCL 5 cannot link the wait.
#[test]
fn a_table_of_vectors_of_three_and_an_asynchronous_copy_keep_their_meaning() {
    let helpers = "constant int3 steps[2] = {(int3)(1, 2, 3), (int3)(4)};";
    let body = "local int shared[4];
        event_t copied = async_work_group_copy(shared, y, 4, 0);
        wait_group_events(1, &copied);
        int me = get_local_id(0);
        x[me] = steps[me].z + shared[3 - me];";
    let found = Subject::new(kernel(helpers, body), "").run((2, 2), &[0; 2], &[10, 20, 30, 40], 0);
    assert_eq!(found.unwrap(), [43, 34]);
}

#[test]
fn effects_happen_once_and_in_order() {
    let helpers = "int bump(int *p) { return ++*p; }";
    let bodies = [
        "int i = 0, v[3] = {0}; v[i++] += 5; v[bump(&i)]--; PUT(i) PUT(v[0]) PUT(v[2])",
        "int i = a; PUT(i > 0 && bump(&i)) PUT(i) PUT(i < 0 || i++) PUT(i) PUT(i ? i-- : bump(&i))",
        "int i, j; char c; i = c = j = a; PUT(i) PUT((i++, j += i, j)) PUT(sizeof(i++)) PUT(i)",
        "PUT(a < 16 && a >= 0 ? y[a] : -1) PUT(a > 15 || a < 0 || y[a])",
        "int i = 0; PUT(({ int t = a; for (; i < 3; i++) t += i; t; })) PUT(i)",
        "int s = 0; for (int i = 0; i < 3; i++) { int v[2] = {i}; v[1] += a; s += v[1]; } PUT(s)",
        "int s = 0, i = 0; do { if (++i == 2) continue; s += i; } while (i < b); PUT(s)",
        "int s = 0;
        switch (a) { default: s++; case 3: s += 2; break; case -5: if (b) { case 0: s = 9; } }
        PUT(s)",
        "int i = 0; again: if (++i < b) goto again; PUT(i)",
        "int s = 0; for (int i = 0; i < 4; i++)
        switch (i) { case 1: continue; case 2: break; default: s += i; } PUT(s)",
        "volatile int v = a; v += b; PUT(v) a ? (void)0 : (void)v++; PUT(v)",
        "float f = a / 3.0f, g = b / 7.0f; PUT(as_int(f * g + f)) f += g * g; PUT(as_int(f))",
    ];
    assert_same("", helpers, &bodies);
}

#[test]
fn pointers_and_aggregates_mean_what_they_do_in_c() {
    let helpers = r#"typedef struct Node { struct Node *next; int value; } Node;
        typedef struct Late Late;
        struct Late { short s[3]; union { int i; uchar c[4]; }; };
        typedef struct __attribute__((packed)) { char c; union { char d; int i; } u; } Packed;
        typedef union __attribute__((packed)) { char c[5]; int i; } Odd;
        constant Late lates[] = {{{1, 2}, {0x01020304}}, [2] = {.c = {9, 8}}};
        constant float half_of = 0.5f, scaled[] = {0.5f * 4, -1};
        constant char word[] = "a\"b?";
        constant Odd odd[2] = {{.i = 5}, {.i = 6}};
        Late make(int v) { Late l = {{v}, {v + 1}}; return l; }
        int rows(int m[][3], int i) { return m[i][2] + **m; }
        int second(Late *l) { Late *p = l; p++; return (l + 1)->i + (p - l); }"#;
    let bodies = [
        "Node c = {0, a}, d = {&c, b}; int s = 0; for (Node *p = &d; p; p = p->next) s += p->value;
        PUT(s)",
        "Node l[2] = {{l + 1, a}, {l, b}}; PUT(l[0].next->next[1].value)
        PUT((l[1].next + 1)->value)",
        "Node l[2] = {{l, a}, {l, b}}; l[0].next++; PUT(l[0].next->value)
        PUT(l[0].next - l[1].next)",
        "PUT(lates[me % 3].c[1]) PUT(lates[0].s[me % 3]) PUT(scaled[me & 1])",
        "PUT(word[me]) char own[6] = \"xyz\"; PUT(own[me]) PUT(make(a).s[0])
        PUT((a ? make(1) : make(b)).i)",
        "int m[2][3] = {1, 2, 3, {a, b, 6}}, (*r)[3] = m; r++; PUT((*r)[1]) PUT(rows(m, me & 1))",
        "global const int *p = y + 16, *q = &y[me]; PUT(p - q) PUT(q - p) PUT(q < p) PUT(p[-1])
        PUT(2[q])",
        "global const void *v = y + me; PUT(*(global const short *)v) PUT(v == y) PUT(!v)
        PUT((size_t)v % 4)",
        "Late l[2] = {make(a), make(b)}; PUT(second(l)) PUT((size_t)&((global Late *)0)->i)
        PUT(sizeof l)",
        "Packed p[2] = {{1}, {2, {.i = a}}}; p[1].u.i += b; PUT(p[1].u.i) PUT(sizeof p)
        PUT(odd[me & 1].i)",
        "const float t[] = {1, 2.5f, -3, M_E_F}; const short2 u[] = {1, (short2)(2, 3)};
        PUT(t[me] * u[1].y)",
        "int v[2] = {a, b}, *p[2] = {v + 1, v}, **q = p; PUT(**q++) PUT(*q[0]) PUT(q - p)
        PUT(sizeof p)",
        "ushort h[4]; vstore_half4((float4)(a), 0, (half *)h); PUT(vload_half(me, (half *)h))",
    ];
    assert_same("", helpers, &bodies);
}

/// Each body has a side for the devices that lack its feature, and the device's compiler picks one.
#[test]
fn the_newest_standard_of_the_device_keeps_its_meaning() {
    let helpers = "#if __OPENCL_C_VERSION__ == 200 || defined __opencl_c_generic_address_space
        #define GENERIC
        int read(const int *p, int i) { return p[i]; }
        #endif";
    let bodies = [
        "#ifdef GENERIC
        int own[2] = {a, b};
        shared[me] = a;
        const int *all[3] = {y, own, shared + me};
        PUT(read(all[me % 3], 0)) PUT(((global const int *)all[0])[1])
        PUT(all[0] == y) PUT(vload2(0, all[1]).y)
        #else
        PUT(y[1])
        #endif",
        "#if __OPENCL_C_VERSION__ >= 200
        volatile local atomic_int *slot = (volatile local atomic_int *)shared + 4 + me;
        atomic_store_explicit(slot, a, memory_order_relaxed, memory_scope_work_group);
        PUT(atomic_fetch_add_explicit(slot, b, memory_order_relaxed, memory_scope_work_group))
        int seen = 1;
        for (int i = 0; i < 2; i++) PUT(atomic_compare_exchange_strong_explicit(slot, &seen, 4,
            memory_order_relaxed, memory_order_relaxed, memory_scope_work_group))
        PUT(seen) PUT(get_global_linear_id()) PUT(get_local_linear_id())
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
        #else
        shared[4 + me] = a;
        PUT(atomic_add(shared + 4 + me, b))
        #endif",
        "#ifdef __opencl_c_work_group_collective_functions
        PUT(work_group_reduce_add(a)) PUT(work_group_broadcast(b, 2)) PUT(work_group_any(a > 9))
        if (y[0]) PUT(work_group_scan_inclusive_max(a))
        #else
        PUT(a)
        #endif",
        "#ifdef __opencl_c_subgroups
        PUT(sub_group_reduce_add(a)) PUT(sub_group_broadcast(b, 0)) PUT(get_sub_group_local_id())
        if (y[0]) PUT(sub_group_scan_inclusive_add(a))
        #else
        PUT(b)
        #endif",
        "#if defined __opencl_c_subgroups && defined cl_khr_subgroup_shuffle
        PUT(sub_group_shuffle(a, 3 - me)) PUT(sub_group_shuffle_xor(a, 1))
        #else
        PUT(b)
        #endif",
    ];
    assert_same(&newest_standard(), helpers, &bodies);
}
