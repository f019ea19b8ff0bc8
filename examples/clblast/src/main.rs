//! A layer of a neural network: our kernel, CLBlast's matrix product, and our kernel again.
//!
//! Each step is on a queue of its own, and only the borrows order them.

use cl_runtime::Result;
use cl_runtime::prelude::*;

mod blas;

const SAMPLES: usize = 48;
const INPUTS: usize = 100;
const OUTPUTS: usize = 30;

#[cl_kernel("src/layer.cl")]
fn center(pixels: &[u8], inputs: &mut [f32]);

#[cl_kernel("src/layer.cl")]
fn activate(outputs: &mut [f32], biases: &[f32], #[cl(value = biases.len())] columns: u32);

fn main() -> Result<()> {
    // With small whole numbers, the device and the host are both exact.
    let pixels = Vec::from_iter((0..SAMPLES * INPUTS).map(|i| (i * 37 % 251) as u8));
    let weights = Vec::from_iter((0..INPUTS * OUTPUTS).map(|i| (i % 7) as f32 - 3.0));
    let biases = Vec::from_iter((0..OUTPUTS).map(|i| i as f32));

    let first = Queue::best()?;
    let (second, third) = (Queue::new(first.context())?, Queue::new(first.context())?);
    let (mut inputs, mut outputs) =
        (Buffer::zeroed(&first, pixels.len())?, Buffer::zeroed(&first, SAMPLES * OUTPUTS)?);
    launch!(first, inputs.len(), center(&Buffer::from_slice(&first, &pixels)?, &mut inputs))?;
    blas::multiply(
        &second,
        &inputs,
        &Buffer::from_slice(&second, &weights)?,
        &mut outputs,
        [SAMPLES, INPUTS, OUTPUTS],
    )?;
    launch!(third, outputs.len(), activate(&mut outputs, &Buffer::from_slice(&third, &biases)?))?;

    for (index, &found) in outputs.map(&first)?.iter().enumerate() {
        let (row, column) = (index / OUTPUTS, index % OUTPUTS);
        let term =
            |k| (f32::from(pixels[row * INPUTS + k]) - 128.0) * weights[k * OUTPUTS + column];
        assert_eq!(found, ((0..INPUTS).map(term).sum::<f32>() + biases[column]).max(0.0));
    }
    println!("On {}, all {} outputs are those of the host.", first.device(), outputs.len());
    Ok(())
}
