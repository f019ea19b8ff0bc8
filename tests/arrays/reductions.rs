//! Reductions: their accuracy, their edges, and results that stay on the device.

use cl_runtime::array::{Array, Array0, Array1, Array2};
use cl_runtime::ndarray::{self as nd, Axis, array, s};
use cl_runtime::prelude::*;
use cl_runtime::{CommandKind, ErrorKind, Result};
use support::assert_refused;
use support::primitives::long;

#[test]
fn floats_are_summed_to_the_last_place_and_alike_in_each_run() -> Result<()> {
    let (queue, mut rng) = (Queue::best()?, fastrand::Rng::with_seed(3));
    // Large terms that cancel would swallow the small ones of a plain or a pairwise sum.
    let mut terms = Vec::from_iter((0..long(&queue)).flat_map(|_| {
        let large = rng.f32() * 1e4;
        [large, -large, rng.f32()]
    }));
    rng.shuffle(&mut terms);
    let exact = terms.iter().map(|&term| f64::from(term)).sum::<f64>();
    let x = Array::from_ndarray(&queue, &nd::Array::from(terms))?;
    let sum = x.sum()?;
    assert!(
        (f64::from(sum) - exact).abs() <= exact * f64::from(f32::EPSILON),
        "{sum} is not {exact}"
    );
    assert!((0..5).all(|_| x.sum().unwrap() == sum));

    let odd =
        Array::from_ndarray(&queue, &array![f32::INFINITY, 1.0, f32::MAX, f32::MAX, f32::NAN])?;
    assert_eq!([odd.slice(s![..2]).sum()?, odd.slice(s![2..4]).sum()?], [f32::INFINITY; 2]);
    assert!(odd.sum()?.is_nan());
    Ok(())
}

#[test]
fn rounding_errors_that_all_point_one_way_do_not_add_up() -> Result<()> {
    let queue = Queue::best()?;
    let (tenths, len) = (Array::from_elem(&queue, 2, 0.1f32)?, 100 * long(&queue));
    let exact = len as f64 * f64::from(0.1f32);
    let sum = tenths.broadcast((len, 2))?.sum_axis(Axis(0))?.get(1)?;
    assert!(
        (f64::from(sum) - exact).abs() <= exact * f64::from(f32::EPSILON),
        "{sum} is not {exact}"
    );
    Ok(())
}

#[test]
fn long_and_short_axes_are_summed_in_either_direction() -> Result<()> {
    let queue = Queue::best()?;
    let len = long(&queue);
    for shape in [(len, 3), (2, len), (len / 500, 517)] {
        let host = nd::Array::from_shape_fn(shape, |(i, j)| (i * 31 + j * j) as u32 % 1000);
        let x = Array::from_ndarray(&queue, &host)?;
        for axis in [Axis(0), Axis(1)] {
            assert_eq!(
                x.t().sum_axis(axis)?.to_ndarray()?,
                host.t().sum_axis(axis),
                "{shape:?}, {axis:?}"
            );
        }
        assert_eq!(x.slice(s![1.., 1..]).t().sum()?, host.slice(s![1.., 1..]).sum());
    }
    Ok(())
}

#[test]
fn an_accumulator_can_be_wider_than_the_elements() -> Result<()> {
    let ones = Array::from_elem(&Queue::best()?, 1000, 1u8)?;
    assert_eq!(
        (ones.sum()?, ones.sum_as::<u32>()?, ones.gt(0).sum_as::<u64>()?),
        (232, 1000, 1000)
    );
    assert_eq!((ones.slice(s![..40]) * 2).cast::<u64>().product()?, 1 << 40);
    Ok(())
}

#[test]
fn a_small_variance_survives_a_large_mean() -> Result<()> {
    let queue = Queue::best()?;
    let host = nd::Array::from_shape_fn((6, 50), |(i, j)| 10_000.0 + ((i * j) % 7) as f32 / 4.0);
    let (x, exact) = (Array::from_ndarray(&queue, &host)?, host.mapv(f64::from));
    let is_near =
        |found: f32, expected: f64| (f64::from(found) - expected).abs() <= 1e-5 * expected;
    assert!(is_near(x.mean()?, exact.mean().unwrap()) && is_near(x.var(1.0)?, exact.var(1.0)));
    let found = [x.mean_axis(Axis(0))?.to_ndarray()?, x.var_axis(Axis(1), 0.0)?.to_ndarray()?];
    for (found, expected) in
        found.iter().zip([exact.mean_axis(Axis(0)).unwrap(), exact.var_axis(Axis(1), 0.0)])
    {
        assert!(
            nd::Zip::from(found).and(&expected).all(|&a, &b| is_near(a, b)),
            "{found} is not {expected}"
        );
    }
    assert_refused(
        x.var_axis(Axis(0), 7.0),
        ErrorKind::InvalidInput,
        &["`ddof` is 7", "6 elements"],
    );
    Ok(())
}

#[test]
fn extremes_pass_over_nans_and_name_the_first_of_equals() -> Result<()> {
    let (queue, nan, top) = (Queue::best()?, f32::NAN, f32::INFINITY);
    let rows = vec![[nan, 2.0, -1.0], [nan; 3], [nan, top, top], [-1.0, 0.0, 0.0]];
    let x = Array::from_ndarray(&queue, &nd::Array2::from(rows))?;
    assert_eq!((x.min()?, x.max()?, x.argmin()?, x.t().argmin()?), (-1.0, top, (0, 2), (0, 3)));
    assert_eq!(x.argmin_axis(Axis(1))?.to_ndarray()?, array![2, 0, 1, 0]);
    assert!(x.slice(s![1, ..]).max()?.is_nan());

    let edges = Array::from_ndarray(&queue, &array![[i16::MIN, i16::MIN], [i16::MAX, i16::MAX]])?;
    assert_eq!(edges.min_axis(Axis(1))?.to_ndarray()?, array![i16::MIN, i16::MAX]);
    assert_eq!(edges.max_axis(Axis(1))?.to_ndarray()?, array![i16::MIN, i16::MAX]);
    assert_eq!(
        x.is_nan().all_axis(Axis(1))?.to_ndarray()?.mapv(bool::from),
        array![false, true, false, false]
    );
    assert!(x.is_nan().any()? && !x.lt(-1.0).any()?);
    Ok(())
}

#[test]
fn nothing_has_a_sum_and_a_product_and_no_mean_or_extreme() -> Result<()> {
    let none = Array2::<f32>::zeros(&Queue::best()?, (0, 3))?;
    assert_eq!((none.sum()?, none.product()?, none.is_nan().all()?), (0.0, 1.0, true));
    assert_eq!(none.sum_axis(Axis(0))?.to_ndarray()?, array![0.0, 0.0, 0.0]);
    assert_eq!(none.min_axis(Axis(1))?.shape(), [0]);
    assert_refused(none.mean(), ErrorKind::InvalidInput, &["no mean of no elements", "[0, 3]"]);
    assert_refused(none.argmax_axis(Axis(0)), ErrorKind::InvalidInput, &["no elements"]);
    Ok(())
}

#[cl_kernel(source = "#include <cl_runtime/array.h>
    kernel void divide(global float *x, ARRAY(const float, 0, by)) { x[get_global_id(0)] /= AT0(by); }")]
fn divide(x: &mut [f32], by: &Array0<f32>);

#[test]
fn a_result_on_the_device_broadcasts_and_reaches_a_kernel_without_a_read() -> Result<()> {
    let queue = Queue::builder(&Context::new(&Device::best()?)?).profiling().build()?;
    let mut x: Array1<f32> = Array::from_ndarray(&queue, &array![1.0, 3.0, 5.0, 7.0])?;
    let ((), profile) = queue.timed(|| {
        let mean = x.mean_on_device()?;
        x.update(|x| x - &mean)?;
        let length = (x.dot_on_device(&x)?.expr() - 4.0).sqrt().eval()?;
        launch!(queue, 4, divide(&mut x, &length))
    })?;
    assert!(
        profile.commands().iter().all(|command| command.kind != CommandKind::Read),
        "{profile}"
    );
    assert_eq!(x.to_ndarray()?, array![-0.75, -0.25, 0.25, 0.75]);
    Ok(())
}
