//! Races, and the accesses that look like one and are none.

use cl_runtime::FaultKind::{Race, ReadOnly, Write};
use cl_runtime::prelude::*;
use cl_runtime::{RaceCause, Result};

use super::{Subject, cases, queue, verdict};
use crate::harness::kernel;

#[test]
fn global_memory_is_watched_to_the_byte() {
    let helpers = "typedef struct { uchar tag; int value; } Pair;\nvoid put(global int *to, int v) { *to = v; }";
    cases(
        helpers,
        "global uchar *bytes = (global uchar *)x; global int4 *fours = (global int4 *)x; global Pair *pairs = (global Pair *)x;",
        &[
            ("x[i] = x[i] + y[0];", None),
            ("x[i] = x[63];", None),
            ("x[i] = x[i ^ 1];", Some((Race, "a barrier is missing"))),
            ("x[i] = x[i ^ 4];", Some((Race, "another work-group"))),
            ("x[0] += 1;", Some((Race, "`x[0]`"))),
            ("int v = x[9]; if (i == 0) x[9] = v;", Some((Race, "`x[9]`"))),
            ("int v = x[9]; if (i == 7) x[9] = v;", Some((Race, "`x[9]`"))),
            ("put(x + 3, i);", Some((Race, "writes it here"))),
            ("put(x + 3, 7);", None),
            ("x[3] = 7; if (i == 5) x[3] = 8;", Some((Race, "`x[3]`"))),
            ("x[i] = 7; x[i] = 8;", None),
            ("bytes[i] = i;", None),
            ("if (i < 2) bytes[6] = i;", Some((Race, "byte 2 of `x[1]`"))),
            ("if (i == 0) x[1] = 0x05050505; else bytes[7] = 5;", None),
            ("if (i == 0) fours[1].xz = 1; if (i == 1) fours[1].yw = 2;", None),
            ("if (i == 0) fours[1].xz = 1; if (i == 1) fours[1].zw = 2;", Some((Race, "`x[6]`"))),
            ("if (i < 4) fours[0][i] = i;", None),
            ("if (i == 0) pairs[1].tag = 1; if (i == 1) pairs[1].value = 2;", None),
            (
                "if (i == 0) pairs[2] = pairs[1]; if (i == 1) pairs[1].value = 2;",
                Some((Race, "`x[3]`")),
            ),
            ("vstore3(vload3(i, x) + i, i, x);", None),
            ("if (i < 2) vstore3((int3)(i), 0, x + 2 * i);", Some((Race, "`x[2]`"))),
            ("vstore_half(1.0f + i * 1e-6f, 0, (global half *)x);", None),
            ("if (i < 2) fract(i * 0.5f + i, (global float *)x);", Some((Race, "`x[0]`"))),
            ("atomic_inc(x); atomic_max(x, i);", None),
            ("atomic_inc(x); if (i == 2) x[8] = x[0];", Some((Race, "atomically"))),
            ("if (i == 2) x[0] = 0; else atomic_inc(x);", Some((Race, "atomically"))),
            ("x[64 + i] = 1;", Some((Write, "`x` has 64 elements"))),
        ],
    );
}

#[test]
fn a_barrier_orders_only_its_own_group_and_the_memory_that_it_fences() {
    let start = "local int tile[2][4];
        tile[1][me] = i; x[i] = i;
        barrier(n == 2 || n == 3 ? CLK_GLOBAL_MEM_FENCE : n == 4 ? CLK_LOCAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
    cases(
        "",
        start,
        &[
            ("x[8 + i] = tile[1][3 - me] + x[i ^ 1];", None),
            ("x[8 + i] = x[i ^ 4];", Some((Race, "another work-group"))),
            ("x[8 + i] = tile[1][3 - me];", Some((Race, "lacks `CLK_LOCAL_MEM_FENCE`"))),
            ("x[8 + i] = x[i ^ 1];", None),
            ("x[8 + i] = x[i ^ 1];", Some((Race, "lacks `CLK_GLOBAL_MEM_FENCE`"))),
            ("x[i ^ 1] = 9; tile[1][me ^ 1] = 9;", None),
            // Whichever comes first, it is a race and no read of unwritten memory.
            ("tile[0][me] = 1; if (me == 0) x[i] = tile[0][3];", Some((Race, "`tile[0][3]`"))),
            ("tile[0][me] = 1; if (me == 3) x[i] = tile[0][0];", Some((Race, "`tile[0][0]`"))),
            ("atomic_add(&tile[1][0], 1);", None),
            ("tile[0][0] = get_group_id(0);", None),
        ],
    );
}

/// A read of local memory gets no witness if no write can share its interval between barriers. Here each can.
#[test]
fn a_read_meets_a_write_along_any_path_without_a_barrier() {
    let helpers = "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
        #define READ x[get_global_id(0)] = tile[3]
        #define WRITE if (get_local_id(0) == 3) tile[3] = 9
        int leave(int early) { if (early) return 0; SYNC; return 0; }";
    let bodies = [
        "for (int k = 0; k < 2; k++) { WRITE; SYNC; READ; }",
        "for (int k = 0; k < 2; k++) { WRITE; SYNC; READ; if (y[1]) continue; SYNC; }",
        "for (;;) { SYNC; READ; if (y[1]) break; SYNC; } WRITE;",
        "READ; for (int k = 0; k < y[0]; k++) SYNC; WRITE;",
        "READ; leave(y[1]); WRITE;",
        "READ; y[0] && leave(0); WRITE;",
        "READ; switch (y[1]) { case 0: SYNC; case 1: WRITE; }",
        "if (me < 3) READ; else WRITE;",
    ];
    // Each is in intervals of its own.
    let lines =
        (0..).zip(bodies).map(|(n, body)| format!("if (n == {n}) {{ SYNC; {body} SYNC; }}\n"));
    let start = "local int tile[4]; int me = get_local_id(0); tile[me] = 0; SYNC;\n";
    let subject =
        Subject::new(&queue(), kernel(helpers, &format!("{start}{}", String::from_iter(lines))));
    for (n, body) in (0..).zip(bodies) {
        assert_eq!(subject.run((4, 4), n).map(|fault| fault.kind()), Some(Race), "{body}");
    }
}

#[test]
fn only_a_wait_orders_an_asynchronous_copy_and_it_orders_nothing_else() {
    let start = "local int tile[4], other[4];
        other[me] = tile[me] = 1;
        if (n != 1) barrier(CLK_LOCAL_MEM_FENCE);
        if (n == 2) other[me] = 2;
        event_t copied = async_work_group_copy(tile, y, 4, 0);
        if (n == 3) barrier(CLK_LOCAL_MEM_FENCE); else wait_group_events(1, &copied);";
    let subject = Subject::new(
        &queue(),
        kernel(
            "",
            &format!("int me = get_local_id(0);\n{start}\nx[me] = tile[me] + other[me ^ 1];"),
        ),
    );
    let found = [0, 1, 2, 3].map(|n| {
        subject
            .run((4, 4), n)
            .map(|fault| (fault.argument().unwrap().to_owned(), fault.rival().unwrap().cause()))
    });
    let [tile, other] = ["tile", "other"].map(String::from);
    let missing = RaceCause::MissingBarrier;
    assert_eq!(
        found,
        [
            None,
            Some((tile.clone(), missing)),
            Some((other, missing)),
            Some((tile, RaceCause::MissingWait))
        ]
    );
}

#[test]
fn of_a_work_items_two_writes_the_one_with_another_value_is_named() {
    // The barrier has the wrong fence. It keeps the third write from running at the same instant as the others.
    let body = "int i = get_global_id(0);
        if (i == 0) x[5] = 1;
        if (i == 0) x[5] = 2;
        barrier(CLK_LOCAL_MEM_FENCE); if (i == 1) x[5] = n;";
    let subject = Subject::new(&queue(), kernel("", body));
    for (n, line) in [(1, 5), (2, 4)] {
        let fault = subject.run((2, 2), n).unwrap();
        let mut lines = [fault.line(), fault.rival().unwrap().line()];
        lines.sort();
        assert_eq!(lines, [line, 6], "{fault}");
    }
}

#[test]
fn a_race_names_both_lines_and_both_work_items_of_any_grid() {
    let body = "int a = get_global_id(0), b = get_global_id(1), c = get_global_id(2);
        if (a == 15 && b == 22 && c == 31) x[5] = 1;
        if (a == 10 + n && b == 23 && c == 31) x[6] = x[5];";
    let subject = Subject::new(&queue(), kernel("", body));
    let grid = Grid::from(([6, 4, 2], [3, 2, 1])).with_offset([10, 20, 30]);
    for (n, cause) in [(1, RaceCause::OtherGroup), (3, RaceCause::MissingBarrier)] {
        let fault = subject.run(grid, n).unwrap();
        let rival = fault.rival().unwrap();
        let mut both = [(fault.line(), fault.work_item()), (rival.line(), rival.work_item())];
        both.sort();
        assert_eq!(both, [(4, &[15, 22, 31][..]), (5, &[10 + n as usize, 23, 31])], "{fault}");
        assert_eq!((rival.cause(), fault.argument(), fault.index()), (cause, Some("x"), Some(5)));
        let text = fault.to_string();
        assert!(text.contains("test.cl:4") && text.contains("test.cl:5"), "{text}");
    }
}

#[cl_kernel(source = "kernel void shift(global int *to, global const int *from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}")]
fn shift(to: &mut [i32], from: &[i32]);

#[test]
fn two_arguments_race_only_where_they_overlap() -> Result<()> {
    let queue = queue();
    let x = Buffer::from_slice(&queue, &Vec::from_iter(0..4099))?;
    for (start, is_race) in [(2050, false), (0, false), (2038, true), (2039, false)] {
        // SAFETY: the launch that races is a checked one, which then only gives unspecified values.
        let mut alias = unsafe { x.alias_mut() };
        // The grid is a prime, so its groups are padded.
        launch!(queue, 2039, shift(&mut alias.slice_mut(start..start + 2039), &x.slice(..2039)))?;
        assert_eq!(verdict(&queue).map(|fault| fault.kind()), is_race.then_some(Race), "{start}");
    }
    Ok(())
}

#[cl_kernel(
    source = "kernel void first(global int *to, global int *from, global const int *beside, int n) {
    if (n) from[0] = 1;
    *to = vload16(0, from).sf;
}"
)]
unsafe fn first(to: &mut [i32], #[cl(read_only)] from: &[i32], beside: &[i32], n: i32);

#[test]
fn an_access_is_watched_in_an_argument_that_holds_all_of_it() -> Result<()> {
    let queue = queue();
    let x = Buffer::from_slice(&queue, &Vec::from_iter(0..64))?;
    for (n, expected) in [(0, None), (1, Some(ReadOnly))] {
        // SAFETY: there is one work-item, and the sanitizer skips its write to `from`.
        unsafe {
            let mut alias = x.alias_mut();
            launch!(queue, 1, first(&mut alias.slice_mut(..2), &x.slice(3..), &x.slice(..4), n))
        }?;
        assert_eq!(verdict(&queue).map(|fault| fault.kind()), expected);
        assert_eq!(x.slice(..4).to_vec(&queue)?, [18, 1, 2, 3]);
    }
    Ok(())
}

#[cl_kernel(
    source = "kernel void reverse(global int *x, local int *first, local int *second, int flawed) {
    int me = get_local_id(0), last = get_local_size(0) - 1;
    event_t copied = async_work_group_copy(first, x + get_group_id(0) * (last + 1), last + 1, 0);
    wait_group_events(1, &copied);
    second[me] = first[last - me];
    if (get_group_id(0) == flawed) first[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = second[me];
}"
)]
fn reverse(x: &mut [i32], first: Local<i32>, second: Local<i32>, flawed: i32);

/// More groups than any device runs at once, so each shadow of local memory serves several.
#[test]
fn one_flawed_group_among_thousands_is_found_and_the_others_keep_their_results() -> Result<()> {
    let (queue, len) = (queue(), 32 * 10_000);
    let (mut x, room) = (Buffer::from_slice(&queue, &Vec::from_iter(0..len))?, Local::new(32));
    launch!(queue, (len, 32), reverse(&mut x, room, room, -1))?;
    assert!(x.to_vec(&queue)?.into_iter().eq((0..len).map(|i| i ^ 31)));
    launch!(queue, (len, 32), reverse(&mut x, room, room, 9_876))?;
    let fault = verdict(&queue).unwrap();
    assert_eq!(
        (fault.kind(), fault.argument(), fault.work_item()[0] / 32),
        (Race, Some("first"), 9_876)
    );
    Ok(())
}
