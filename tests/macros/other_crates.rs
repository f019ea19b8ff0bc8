//! glam, mint, num-complex and tokio.

use std::time::Duration;

use cl_runtime::ndarray::{array, s};
use cl_runtime::num_complex::{Complex32, Complex64};
use cl_runtime::prelude::*;
use cl_runtime::{Array, Gate, Result, verify_layout};
use support::doubles::needs_doubles;

// SAFETY: each work-item touches only its own element.
#[cl_kernel(
    source = "kernel void transform(global float3 *points, float16 m) {
        float3 p = points[get_global_id(0)];
        points[get_global_id(0)] = m.s012 * p.x + m.s456 * p.y + m.s89a * p.z + m.scde;
    }",
    requires(grid.end(0) <= points.len()),
    unsafe(in_bounds)
)]
fn transform(points: &mut [Float3], m: Float16);

#[test]
fn a_kernel_applies_a_glam_matrix_as_glam_does() -> Result<()> {
    let queue = Queue::best()?;
    let matrix = glam::Mat4::from_cols_array(&[
        1., 2., 3., 0., 4., 5., 6., 0., 7., 8., 9., 0., 10., 11., 12., 1.,
    ]);
    let point = glam::vec3(1.0, -2.0, 5.0);
    let mut points = Buffer::from_slice(&queue, &[point.into()])?;
    launch!(queue, 1, transform(&mut points, matrix.into()))?;
    assert_eq!(glam::Vec3::from(points.get(&queue, 0)?), matrix.transform_point3(point));
    assert_eq!(glam::Mat4::from(Float16::from(matrix)), matrix);
    Ok(())
}

#[test]
fn conversions_keep_each_lane_in_its_place() {
    assert_eq!(Float4::from(glam::Quat::IDENTITY), Float4::new(0.0, 0.0, 0.0, 1.0));
    assert_eq!(glam::I16Vec3::from(Short3::new(1, 2, 3)), glam::i16vec3(1, 2, 3));
    assert_eq!(Uint2::from(mint::Point2 { x: 1, y: 2 }), Uint2::new(1, 2));
    let turn = mint::Quaternion::from(Double4::new(1.0, 2.0, 3.0, 4.0));
    assert_eq!((turn.v.x, turn.s), (1.0, 4.0));
    assert_eq!(Float2::from(Complex32::new(1.0, 2.0)).y, 2.0);
}

/// Rust puts `z` where C would not put a `float2`.
#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Wave {
    gain: f32,
    z: Complex32,
}

// SAFETY: the one work-item touches only the first elements.
#[cl_kernel(
    source = "kernel void turn(global float2 *z, global const Wave *wave, float2 shift) {
        float2 w = wave->z;
        *z = wave->gain * (float2)(z->x * w.x - z->y * w.y, z->x * w.y + z->y * w.x) + shift;
    }",
    requires(grid.end(0) == 1, z.len() == 1, wave.len() == 1),
    unsafe(in_bounds)
)]
fn turn(z: &mut [Complex32], wave: &[Wave], shift: Complex32);

#[test]
fn a_complex_number_is_a_float2_in_a_buffer_in_a_struct_and_by_value() -> Result<()> {
    let queue = Queue::best()?;
    verify_layout::<Wave>(&queue)?;
    let [a, b, c] = [(1.0, 2.0), (3.0, -4.0), (0.5, 0.25)].map(|(re, im)| Complex32::new(re, im));
    let mut z = Buffer::from_slice(&queue, &[a])?;
    launch!(queue, 1, turn(&mut z, &Buffer::from_slice(&queue, &[Wave { gain: 2.0, z: b }])?, c))?;
    assert_eq!(z.get(&queue, 0)?, 2.0 * a * b + c);
    Ok(())
}

#[test]
fn real_and_complex_arrays_are_cast_to_complex_ones() -> Result<()> {
    let queue = Queue::best()?;
    let whole = array![[1, -2, 3], [4, i64::MAX, (1 << 53) + (1 << 29) + 1]];
    let on_device = Array::from_ndarray(&queue, &whole)?;
    let single = whole.mapv(|n| Complex32::new(n as f32, 0.0));
    assert_eq!(on_device.cast::<Complex32>()?.to_ndarray()?, single);
    let double = whole.mapv(|n| Complex64::new(n as f64, 0.0));
    if let Some(found) = needs_doubles(&queue, on_device.t().cast::<Complex64>())? {
        assert_eq!(found.to_ndarray()?, double.t());
    }

    let thirds = array![1.0, -2.0, 4.0].mapv(|x: f64| Complex64::new(x / 3.0, -x));
    let narrow = Array::from_ndarray(&queue, &thirds)?.slice(s![..;-1]).cast::<Complex32>();
    let expected = thirds.slice(s![..;-1]).mapv(|z| Complex32::new(z.re as f32, z.im as f32));
    let narrow = match needs_doubles(&queue, narrow)? {
        Some(narrow) => narrow,
        None => Array::from_ndarray(&queue, &expected)?,
    };
    assert_eq!(narrow.to_ndarray()?, expected);
    let wide = expected.mapv(|z| Complex64::new(z.re.into(), z.im.into()));
    if let Some(found) = needs_doubles(&queue, narrow.cast::<Complex64>())? {
        assert_eq!(found.to_ndarray()?, wide);
    }
    Ok(())
}

/// With one thread, the gate would never open if awaiting blocked it.
#[tokio::test(flavor = "current_thread")]
async fn tokio_runs_other_tasks_while_an_event_is_awaited() -> Result<()> {
    let queue = Queue::best()?;
    let gate = Gate::new(queue.context())?;
    queue.wait_for(gate.event())?;
    let event = queue.mark()?;
    assert!(tokio::time::timeout(Duration::from_millis(20), &event).await.is_err());
    let opener = tokio::spawn(async {
        tokio::time::sleep(Duration::from_millis(20)).await;
        gate.open()
    });
    event.await?;
    opener.await.unwrap()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn tasks_on_many_threads_await_their_own_transfers() -> Result<()> {
    let queue = Queue::best()?;
    let tasks = Vec::from_iter((0..32u32).map(|number| {
        let queue = queue.clone();
        tokio::spawn(async move {
            let mut numbers = Buffer::zeroed(&queue, 1000)?;
            numbers.start_write(&queue, vec![number; 1000])?.await?;
            let sum = numbers.start_map(&queue)?.await?.iter().sum::<u32>();
            Result::<u32>::Ok(sum)
        })
    }));
    for (number, task) in (0..).zip(tasks) {
        assert_eq!(task.await.unwrap()?, 1000 * number);
    }
    Ok(())
}
