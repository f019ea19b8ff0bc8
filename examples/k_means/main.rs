//! Finds clusters among points with k-means, and draws them.
//!
//! `cargo run --example k_means -- [FILE]` writes a PNG, by default `k_means.png`.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

use cl_runtime::array::{Array, Array1, Array2};
use cl_runtime::ndarray::{self as nd, s};
use cl_runtime::prelude::*;

const SIZE: usize = 400;
/// The middle of each cloud of points, in pixels.
const CLOUDS: [[f32; 2]; 5] =
    [[90.0, 100.0], [230.0, 80.0], [310.0, 210.0], [190.0, 230.0], [100.0, 310.0]];
const COLOURS: [[u8; 3]; 5] =
    [[11, 98, 164], [214, 96, 77], [77, 146, 33], [230, 171, 2], [117, 112, 179]];

#[cl_kernel("examples/k_means/k_means.cl", requires(points.shape()[1] == centres.shape()[1]))]
fn label(points: &Array2<f32>, centres: &Array2<f32>, labels: &mut Array1<u32>);

#[cl_kernel(
    "examples/k_means/k_means.cl",
    requires(points.shape()[0] == labels.len(), points.shape()[1] == centres.shape()[1])
)]
fn recentre(points: &Array2<f32>, labels: &Array1<u32>, centres: &mut Array2<f32>);

/// Point `i` is from cloud `i % 5`.
fn clouds(count: usize) -> nd::Array2<f32> {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut scatter = || (0..4).map(|_| rng.f32() - 0.5).sum::<f32>() * 42.0;
    nd::Array::from_shape_fn((count, 2), |(i, axis)| CLOUDS[i % CLOUDS.len()][axis] + scatter())
}

/// The centres of `k` clusters, which start at the first points, and each point's cluster.
fn k_means(points: &Array2<f32>, k: usize) -> cl_runtime::Result<(Array2<f32>, Array1<u32>)> {
    let (queue, mut centres) = (points.queue(), points.slice(s![..k, ..]).to_owned()?);
    let mut labels = Array::zeros(queue, points.shape()[0])?;
    for _ in 0..100 {
        let before = centres.to_ndarray()?;
        launch!(queue, labels.shape(), label(points, &centres, &mut labels))?;
        launch!(queue, centres.shape(), recentre(points, &labels, &mut centres))?;
        if centres.to_ndarray()? == before {
            break;
        }
    }
    Ok((centres, labels))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("k_means.png".into());
    let (queue, points) = (Queue::best()?, clouds(4000));
    let (centres, labels) = k_means(&Array::from_ndarray(&queue, &points)?, CLOUDS.len())?;

    let mut picture = nd::Array::from_elem((SIZE, SIZE), [255; 3]);
    let mut dot = |at: nd::ArrayView1<f32>, width: usize, colour| {
        let [x, y] =
            [at[0], at[1]].map(|at| (at as usize).saturating_sub(width / 2).min(SIZE - width));
        picture.slice_mut(s![y..y + width, x..x + width]).fill(colour);
    };
    for (point, &label) in points.rows().into_iter().zip(labels.map()?.iter()) {
        dot(point, 2, COLOURS[label as usize]);
    }
    centres.map()?.rows().into_iter().for_each(|centre| dot(centre, 8, [0; 3]));

    let file = File::create(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut encoder = png::Encoder::new(BufWriter::new(file), SIZE as u32, SIZE as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.into_raw_vec_and_offset().0.as_flattened())?;
    writer.finish()?;
    println!("{} drew {}", queue.device(), path.display());
    Ok(())
}

#[test]
fn each_centre_ends_at_its_cloud_and_at_the_mean_of_its_points() -> cl_runtime::Result<()> {
    let points = clouds(200);
    let (centres, labels) = k_means(&Array::from_ndarray(&Queue::best()?, &points)?, 5)?;
    let labels = labels.to_ndarray()?;
    for (cluster, centre) in centres.map()?.rows().into_iter().enumerate() {
        let members = Vec::from_iter((0..200).filter(|&i| labels[i] as usize == cluster));
        let mean = points.select(nd::Axis(0), &members).mean_axis(nd::Axis(0)).unwrap();
        let off = |axis: usize, from: f32| (centre[axis] - from).abs();
        assert!((0..2).all(|axis| off(axis, mean[axis]) < 1e-2 && off(axis, CLOUDS[cluster][axis]) < 15.0));
    }
    Ok(())
}
