//! An expression on 1,000 elements, beside a declared kernel that does the same.

use std::time::Instant;

use cl_benches::{Result, median, paired};
use cl_runtime::array::{Array, Array1};
use cl_runtime::prelude::*;

const LEN: usize = 1000;
const TURNS: usize = 200;
const LAUNCHES: usize = 200;

#[cl_kernel(
    source = "kernel void declared(global float *z, float a, global const float *x, global const float *y) {
    size_t i = get_global_id(0);
    z[i] = a * x[i] + sin(y[i]);
}"
)]
fn declared(z: &mut [f32], a: f32, x: &[f32], y: &[f32]);

type Way = fn(&mut Array1<f32>, f32, &Array1<f32>, &Array1<f32>) -> cl_runtime::Result<()>;

const WAYS: [(&str, Way); 3] = [
    ("a declared kernel", |z, a, x, y| launch!(x.queue(), LEN, declared(z, a, x, y))),
    ("assign", |z, a, x, y| z.assign(&(a * x + y.sin()))),
    ("eval", |z, a, x, y| (a * x + y.sin()).eval().map(|new| *z = new)),
];

pub fn run(queue: &Queue) -> Result<()> {
    let (x, y) = (Array::from_elem(queue, LEN, 3.0)?, Array::from_elem(queue, LEN, 0.5)?);
    let mut z = Array::zeros(queue, LEN)?;
    let mut samples = [const { [Vec::new(), Vec::new()] }; WAYS.len()];
    for turn in 0..=TURNS {
        for ((name, way), [enqueued, ended]) in WAYS.iter().zip(&mut samples) {
            let start = Instant::now();
            (0..LAUNCHES).try_for_each(|launch| way(&mut z, launch as f32, &x, &y))?;
            let each = || start.elapsed().as_secs_f64() * 1e6 / LAUNCHES as f64;
            enqueued.extend((turn > 0).then(each));
            queue.finish()?;
            ended.extend((turn > 0).then(each));
            if (z.get(LEN - 1)? - 3.0 * (LAUNCHES - 1) as f32 - 0.5f32.sin()).abs() > 1e-3 {
                return Err(format!("{name} gives a wrong result").into());
            }
            z.fill(0.0)?;
        }
    }
    println!(
        "\n`a * x + sin y` on {LEN} elements: microseconds until it is enqueued, and until it has ended"
    );
    for ((name, _), own) in WAYS.iter().zip(&samples) {
        let [enqueued, ended] = [0, 1].map(|until| {
            format!(
                "{:7.2} {:5.2} ×",
                median(&own[until]),
                median(&paired(&own[until], &samples[0][until]))
            )
        });
        println!("{name:20}{enqueued}{ended}");
    }
    Ok(())
}
