//! What evaluating an expression launches and builds, what can be an operand, and what is refused.

use cl_runtime::array::{Array, Array1, Array2, IntoExpr};
use cl_runtime::ndarray::{self as nd, Axis, ShapeBuilder, array, s};
use cl_runtime::prelude::*;
use cl_runtime::{CommandKind, ErrorKind, Result};
use support::assert_refused;

fn profiling() -> Result<Queue> {
    Queue::builder(&Context::new(&Device::best()?)?).profiling().build()
}

#[test]
fn an_expression_is_one_launch_and_new_values_and_lengths_build_nothing() -> Result<()> {
    let queue = profiling()?;
    for (round, len) in [1000, 1000, 7, 4099].into_iter().enumerate() {
        let host = nd::Array::from_shape_fn((len, 3), |(i, j)| (i + 5 * j) as i32);
        let (x, factor) = (Array::from_ndarray(&queue, &host)?, round as i32 + 2);
        let (y, profile) = queue
            .timed(|| (factor * &x + x.slice(s![..;-1, ..]) * x.slice(s![0, ..]) - 1).eval())?;
        assert_eq!(y.to_ndarray()?, factor * &host + &host.slice(s![..;-1, ..]) * &host.row(0) - 1);
        let kinds = Vec::from_iter(profile.commands().iter().map(|command| command.kind));
        let launches = kinds.iter().filter(|&&kind| kind == CommandKind::Kernel).count();
        assert!(launches == 1 && (round == 0 || kinds.len() == 1), "{profile}");
    }
    Ok(())
}

#[test]
fn buffers_and_slices_are_operands_and_targets() -> Result<()> {
    let queue = Queue::best()?;
    let mut numbers = Buffer::from_slice(&queue, &[1i32, 2, 3, 4, 5])?;
    let x = Array::from_ndarray(&queue, &array![[10, 20], [30, 40]])?;
    assert_eq!((&x + numbers.slice(3..)).eval()?.to_ndarray()?, array![[14, 25], [34, 45]]);
    assert_refused((2 * &numbers).eval(), ErrorKind::InvalidInput, &["no array", "as_array"]);

    let (mut first, second) = numbers.split_at_mut(2);
    first.as_array_mut(&queue)?.update(|own| own * second.slice(1..))?;
    assert_eq!(numbers.to_vec(&queue)?, [4, 10, 3, 4, 5]);
    assert_eq!((&numbers * numbers.as_array(&queue)?).sum()?, 166);
    Ok(())
}

#[test]
fn an_array_is_updated_from_its_own_reduction_and_is_free_once_an_expression_is_last_used()
-> Result<()> {
    let queue = Queue::best()?;
    let mut x = Array::from_ndarray(&queue, &array![1.0f32, 4.0, 2.0])?;
    x.update(|x| &x / x.max().unwrap())?;
    let doubled = &x * 2.0;
    let mut y = Array1::zeros(&queue, 3)?;
    y.assign(&doubled)?;
    x.assign(&Box::new(&y))?;
    assert_eq!(x.to_ndarray()?, array![0.5, 2.0, 1.0]);
    Ok(())
}

#[test]
fn a_result_lies_in_memory_as_its_operands_do() -> Result<()> {
    let queue = Queue::best()?;
    let (c, f) = (Array2::<u8>::zeros(&queue, (2, 3))?, Array2::<u8>::zeros(&queue, (2, 3).f())?);
    assert_eq!((&f + c.slice(s![0, ..])).eval()?.strides(), [1, 2]);
    assert_eq!((&f + &c).eval()?.strides(), [3, 1]);
    Ok(())
}

#[test]
fn shapes_that_do_not_fit_are_an_error_with_both() -> Result<()> {
    let queue = Queue::best()?;
    let (mut x, y) = (Array2::<f32>::zeros(&queue, (2, 3))?, Array1::<f32>::zeros(&queue, 4)?);
    let both = ["[2, 3]", "[4]"];
    assert_refused((x.sin() + &y).eval(), ErrorKind::InvalidInput, &both);
    assert_refused((&x * &y).sum(), ErrorKind::InvalidInput, &both);
    assert_refused((&x * &y).flat_index().max(), ErrorKind::InvalidInput, &both);
    assert_refused(x.assign(&(&y + 1.0)), ErrorKind::InvalidInput, &both);
    assert_refused(y.dot(y.slice(s![..1])), ErrorKind::InvalidInput, &["[4]", "[1]"]);
    assert_refused(x.sum_axis(Axis(2)), ErrorKind::InvalidInput, &["[2, 3] has no axis 2"]);
    assert_refused(x.index_along(Axis(2)).eval(), ErrorKind::InvalidInput, &["no axis 2"]);

    let other = Array1::<f32>::zeros(&Queue::best()?, 4)?;
    assert_refused((&y + &other).eval(), ErrorKind::Context, &["another context"]);
    Ok(())
}

#[test]
fn a_long_expression_has_more_values_and_views_than_a_kernel_has_room_for_arguments() -> Result<()>
{
    let queue = Queue::best()?;
    let host = nd::Array::from_iter((0..610u64).map(|x| x * x));
    let x = Array::from_ndarray(&queue, &host)?;
    let (mut ours, mut expected) = (x.slice(s![..10]).into_expr(), host.slice(s![..10]).to_owned());
    for step in 0..queue.device().limits().max_argument_bytes.min(4800) / 16 {
        ours = (ours + x.slice(s![step..step + 10])) ^ step as u64;
        expected = (expected + host.slice(s![step..step + 10])) ^ step as u64;
    }
    assert_eq!(ours.eval()?.to_ndarray()?, expected);
    Ok(())
}

#[test]
fn a_shared_part_is_computed_once_and_an_endless_expression_is_refused() -> Result<()> {
    let queue = Queue::best()?;
    let x = Array::from_ndarray(&queue, &array![3u64, 5])?;
    let doubled = (0..60).fold(x.expr(), |sum, _| &sum + &sum);
    assert_eq!(doubled.eval()?.to_ndarray()?, array![3 << 60, 5 << 60]);

    let chain = |len| (0..len).fold(x.expr(), |sum, _| sum + 1);
    assert_eq!(chain(2048).shape()?, [2]);
    assert_refused(chain(1_000_000).eval(), ErrorKind::InvalidInput, &["2048 operations deep"]);
    let wide = chain(2000) * chain(2000) + chain(2000);
    assert_refused(wide.eval(), ErrorKind::InvalidInput, &["8192 operands and operations"]);
    Ok(())
}

#[test]
fn ranges_are_those_of_ndarray() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(Array::arange(&queue, 250u8, 255, 2)?.to_ndarray()?, array![250, 252, 254]);
    assert_eq!(Array::arange(&queue, 100i8, -128, -100)?.to_ndarray()?, array![100, 0, -100]);
    for (start, end, step) in [(0.0f32, 0.3, 0.1), (1.0, -1.0, -0.25), (2.0, 2.0, 1.0)] {
        let expected = nd::Array::range(start, end, step);
        assert_eq!(Array::arange(&queue, start, end, step)?.to_ndarray()?, expected);
    }
    assert!(Array::arange(&queue, 2.0f32, 1.0, 1.0)?.is_empty());
    assert_refused(Array::arange(&queue, 1, 5, 0), ErrorKind::InvalidInput, &["in steps of 0"]);
    assert_refused(Array::arange(&queue, 0.0f32, f32::NAN, 1.0), ErrorKind::InvalidInput, &["NaN"]);
    assert_refused(Array::arange(&queue, 0, u64::MAX, 1), ErrorKind::InvalidInput, &["overflows"]);

    for len in [0, 1, 2, 5] {
        assert_eq!(
            Array::linspace(&queue, -1.0f32, 2.0, len)?.to_ndarray()?,
            nd::Array::linspace(-1.0, 2.0, len)
        );
    }
    assert_eq!(Array::linspace(&queue, 0.1f32, 0.7, 50)?.get(49)?, 0.7);
    Ok(())
}

#[test]
fn a_range_or_its_step_can_span_nearly_all_floats() -> Result<()> {
    let (queue, unit) = (Queue::best()?, 2f32.powi(126));
    let expected = array![-3.0, -1.5, 0.0, 1.5, 3.0] * unit;
    assert_eq!(Array::linspace(&queue, -3.0 * unit, 3.0 * unit, 5)?.to_ndarray()?, expected);
    let stepped = Array::arange(&queue, -3.0 * unit, 3.5 * unit, 1.5 * unit)?;
    assert_eq!(stepped.to_ndarray()?, expected);
    assert_eq!(Array::arange(&queue, 0.0, 1.0 / unit, unit)?.to_ndarray()?, array![0.0]);
    assert_refused(
        Array::linspace(&queue, 1.0, f32::INFINITY, 1),
        ErrorKind::InvalidInput,
        &["inf"],
    );
    Ok(())
}

#[test]
fn arrays_print_their_elements() -> Result<()> {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    struct Cell {
        tag: u8,
        at: Float3,
        counts: [i16; 2],
    }

    let queue = Queue::best()?;
    let host = nd::Array::from_shape_fn((40, 30), |(i, j)| i as f32 - 0.25 * j as f32);
    let x = Array::from_ndarray(&queue, &host)?;
    assert_eq!(
        format!("{:6.1}", x.slice(s![..;-1, 1..])),
        format!("{:6.1}", host.slice(s![..;-1, 1..]))
    );
    assert_eq!(format!("{}", x.slice(s![..0, ..])), format!("{}", host.slice(s![..0, ..])));
    assert_eq!(
        format!("{:?}", x.slice(s![..2, 2])),
        "[-0.5, 0.5], shape=[2], strides=[30], offset=2"
    );

    let cells =
        Array::from_elem(&queue, 1, Cell { tag: 7, at: Float3::splat(1.0), counts: [2, -3] })?;
    assert!(
        format!("{cells:?}").starts_with("[Cell { tag: 7, at: [1.0, 1.0, 1.0], counts: [2, -3] }]")
    );
    Ok(())
}
