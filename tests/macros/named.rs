//! Named arguments of `launch!`.

use cl_runtime::prelude::*;
use cl_runtime::{Result, Writable};

#[cl_kernel(
    source = "kernel void note(global float *out, global const float *in, float dt, float dx, uint n, uint len) {
    out[0] = dt; out[1] = dx; out[2] = n; out[3] = len; out[4] = in ? in[0] : -1;
}"
)]
fn note(
    out: &mut [f32],
    r#in: Option<&[f32]>,
    dt: f32,
    dx: f32,
    n: u32,
    #[cl(value = out.len())] len: u32,
);

#[test]
fn names_in_any_order_and_after_positions_mean_what_positions_do() -> Result<()> {
    let queue = Queue::best()?;
    let (mut out, nine) = (Buffer::zeroed(&queue, 6)?, Buffer::from_slice(&queue, &[9.0])?);
    launch!(queue, 1, note(n = 3, dx = 2.0, r#in = Some(&nine), dt = 1.0, out = &mut out))?;
    assert_eq!(out.to_vec(&queue)?, [1.0, 2.0, 3.0, 6.0, 9.0, 0.0]);
    launch!(queue, 1, self::note(&mut out.slice_mut(1..), None, dx = 7.0, n = 8, dt = 0.5,))?;
    assert_eq!(out.to_vec(&queue)?, [1.0, 0.5, 7.0, 8.0, 5.0, -1.0]);
    let (dt, dx) = (2.0, 3.0);
    launch!(queue, 1, note(&mut out, None, n = 4, dx, dt))?;
    assert_eq!(out.slice(..3).to_vec(&queue)?, [2.0, 3.0, 4.0]);
    Ok(())
}

#[test]
fn arguments_are_evaluated_as_written_and_borrow_as_in_a_call() -> Result<()> {
    let queue = Queue::best()?;
    let (mut buffer, mut count) = (Buffer::zeroed(&queue, 5)?, 0.0);
    let out: &mut dyn Writable<f32> = &mut buffer;
    let mut next = || -> Result<f32> {
        count += 1.0;
        Ok(count)
    };
    for _ in 0..2 {
        launch!(
            queue,
            out.len().min(1),
            note(out = out, dx = next()?, dt = next()?, r#in = None, n = out.len() as u32)
        )?;
    }
    assert_eq!(buffer.to_vec(&queue)?, [4.0, 3.0, 5.0, 5.0, -1.0]);
    Ok(())
}

#[cl_module(source = "kernel void setAll(global T *x, T newValue) { for (int k = 0; k < N; k++) x[k] = newValue; }", generic(T: Default, const N: usize))]
mod generic {}

fn set_two<T: ClType + Default>(queue: &Queue, x: &mut Buffer<T>, value: T) -> Result<()> {
    // SAFETY: the callers' buffers have two elements or more.
    unsafe { launch!(queue, 1, generic::set_all::<T, 2>(new_value = value, x = x)) }
}

#[test]
fn a_generic_unsafe_kernel_of_a_module_takes_names_under_any_alias() -> Result<()> {
    use generic::set_all as renamed;
    let queue = Queue::best()?;
    let mut x = Buffer::zeroed(&queue, 3)?;
    set_two(&queue, &mut x, 4u8)?;
    // SAFETY: it writes the first element.
    unsafe { launch!(queue, 1, renamed::<_, 1>(&mut x, new_value = 5)) }?;
    assert_eq!(x.to_vec(&queue)?, [5, 4, 0]);
    Ok(())
}

#[cl_kernel(source = "kernel void spill(global int *x) { x[1] = 1; }")]
fn spill(x: &mut [i32]);

#[test]
fn a_fault_names_the_line_of_a_launch_with_names() -> Result<()> {
    let queue = Queue::best()?;
    let line = launch!(queue, 1, spill(x = &mut Buffer::zeroed(&queue, 1)?)).map(|()| line!())?;
    assert!(queue.finish().unwrap_err().to_string().contains(&format!("named.rs:{line}")));
    Ok(())
}
