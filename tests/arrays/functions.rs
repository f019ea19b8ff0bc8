//! `#[cl_function]`, in expressions and as the operator of a reduction or a scan.

use cl_runtime::algo::Operator;
use cl_runtime::array::Array;
use cl_runtime::ndarray::array;
use cl_runtime::prelude::*;
use cl_runtime::{Bool, Enum, FaultKind, Result};
use support::primitives::{assert_same, lengths};

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Line {
    scale: u32,
    shift: u16,
}

#[derive(Clone, Copy, ClEnum)]
#[repr(u32)]
enum Side {
    Scale,
    Shift,
}

#[cl_function(source = "#define STEP 1
    typedef struct { uint scale; ushort shift; } Line;
    constant uint weights[] = { 10, 100 };
    static uint helper(uint x) { return x * weights[STEP]; }
    Line line(uint x) { return (Line){ helper(x), x }; }")]
fn line(x: u32) -> Line;

#[cl_function(source = "#define STEP 0
    #define v1 broken
    #define target broken
    constant uint weights[] = { 2, 3 };
    uint helper(uint x) { return x * weights[STEP]; }
    uint part(Line of, Side side) { return helper(side == Side_Scale ? of.scale : of.shift); }
    kernel void assign(global int *unrelated) {}")]
fn part(of: Line, side: Enum<Side>) -> u32;

#[cl_function(source = "uint one(void) { return 1; }")]
fn one() -> u32;

#[test]
fn functions_of_two_sources_keep_their_names_apart_and_pass_structs() -> Result<()> {
    let queue = Queue::best()?;
    let x = Array::from_ndarray(&queue, &array![1, 2])?;
    let sides =
        Array::from_ndarray(&queue, &array![[Side::Scale], [Side::Shift]].mapv(Enum::from))?;
    assert_eq!((part(line(&x), &sides) + one()).eval()?.to_ndarray()?, array![[201, 401], [3, 5]]);
    assert_eq!(part(Line { scale: 4, shift: 5 }, &sides).sum()?, 18);
    let lines = x.gt(1).select(line(&x), Line { scale: 0, shift: 9 }).eval()?;
    assert_eq!(
        lines.to_ndarray()?,
        array![Line { scale: 0, shift: 9 }, Line { scale: 200, shift: 2 }]
    );
    Ok(())
}

#[cl_function(
    source = "uchar is_within(T x, T limit) { return x * x <= limit * limit * N; }",
    name = "is_within"
)]
fn within<T, const N: u32>(x: T, limit: T) -> Bool;

#[cl_function(source = "T twice(T x) { return x + x; }")]
fn twice<T>(x: T) -> T;

#[test]
fn a_generic_function_has_several_instances_in_one_expression() -> Result<()> {
    let x = Array::from_ndarray(&Queue::best()?, &array![1i16, -3, 7])?;
    let chosen = within::<_, 4, _, _>(&x, 2).select(twice(twice(&x).cast::<f32>()), 0.5);
    assert_eq!(chosen.eval()?.to_ndarray()?, array![4.0, -12.0, 0.5]);
    Ok(())
}

#[cl_function(source = "int prime(int n) {
    const int primes[] = { 2, 3, 5 };
    return primes[n];
}")]
fn prime(n: i32) -> i32;

#[test]
fn an_index_out_of_bounds_in_a_function_is_a_fault_at_its_line() -> Result<()> {
    let queue = Queue::best()?;
    let n = Array::from_ndarray(&queue, &array![2, 0, 1])?;
    assert_eq!(prime(&n).product()?, 30);
    let error = prime(&n + 1).product().unwrap_err();
    let fault = error.fault().unwrap();
    assert_eq!(
        (fault.kind(), fault.line(), fault.index()),
        (FaultKind::Read, 3, Some(3)),
        "{error}"
    );
    assert!(
        error.to_string().contains("<source>:3") && error.to_string().contains(file!()),
        "{error}"
    );
    Ok(())
}

#[cl_function(
    source = "Line then(Line a, Line b) { return (Line){ a.scale * b.scale, a.shift * b.scale + b.shift }; }"
)]
fn then(a: Line, b: Line) -> Line;

#[test]
fn a_function_that_does_not_commute_reduces_and_scans_in_order() -> Result<()> {
    let (queue, mut rng) = (Queue::best()?, fastrand::Rng::with_seed(8));
    let identity = Line { scale: 1, shift: 0 };
    let operator = Operator::of::<then>(identity);
    for len in lengths(&queue) {
        let lines =
            Vec::from_iter((0..len).map(|_| Line { scale: rng.u32(..) | 1, shift: rng.u16(..) }));
        let mut running = vec![identity];
        for b in &lines {
            let a = running[running.len() - 1];
            let shift = a.shift.wrapping_mul(b.scale as u16).wrapping_add(b.shift);
            running.push(Line { scale: a.scale.wrapping_mul(b.scale), shift });
        }
        let (mut x, mut y) = (Buffer::from_slice(&queue, &lines)?, Buffer::zeroed(&queue, len)?);
        assert_eq!(operator.reduce(&queue, &x)?, running[len]);
        operator.exclusive_scan(&queue, &x, &mut y)?;
        assert_same(&y.to_vec(&queue)?, &running[..len]);
        operator.inclusive_scan_in_place(&queue, &mut x)?;
        assert_same(&x.to_vec(&queue)?, &running[1..]);
    }
    Ok(())
}
