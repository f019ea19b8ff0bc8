//! A ray tracer: a scene of derived structs, an included header, and images as arguments.
//!
//! `cargo run --example raytracer -- [FILE]` writes a PNG, by default `raytracer.png`.

#![forbid(unsafe_code)]

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

use cl_runtime::prelude::*;
use cl_runtime::{Addressing, Enum, Image2d, ImageFormat, Sampler};

const SIZE: [usize; 2] = [800, 360];

#[derive(Clone, Copy, ClEnum)]
#[repr(u8)]
enum Finish {
    Matte,
    Glossy,
    Mirror,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Material {
    finish: Enum<Finish>,
    color: Float3,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Sphere {
    center: Float3,
    radius: f32,
    material: Material,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Scene {
    eye: Float3,
    target: Float3,
    /// The direction of the sun, of length 1.
    sun: Float3,
    sky: Float3,
    haze: Float3,
}

#[cl_kernel("examples/raytracer/raytracer.cl")]
fn render(
    scene: Scene,
    spheres: &[Sphere],
    #[cl(value = spheres.len())] count: u32,
    tiles: &Image2d,
    tiling: Sampler,
    picture: &mut Image2d,
);

const SCENE: Scene = Scene {
    eye: Float3::new(0.0, 2.0, 8.0),
    target: Float3::new(0.0, 0.9, 0.0),
    sun: Float3::new(-0.48, 0.64, 0.6),
    sky: Float3::new(0.2, 0.4, 0.9),
    haze: Float3::new(0.85, 0.88, 0.95),
};

/// A sphere that rests on the floor.
fn ball([x, z]: [f32; 2], radius: f32, finish: Finish, color: [f32; 3]) -> Sphere {
    let material = Material { finish: finish.into(), color: color.into() };
    Sphere { center: Float3::new(x, radius, z), radius, material }
}

/// The picture's pixels, row by row.
fn picture(queue: &Queue, spheres: &[Sphere]) -> cl_runtime::Result<Vec<[u8; 4]>> {
    let (light, dark) = ([200u8, 195, 185, 255], [40, 45, 55, 255]);
    let tiles =
        Image2d::from_slice(queue, [2, 2], ImageFormat::RGBA_UNORM8, &[light, dark, dark, light])?;
    let tiling = Sampler::NEAREST.normalized().addressing(Addressing::Repeat);
    let spheres = Buffer::from_slice(queue, spheres)?;
    let mut picture = Image2d::zeroed(queue, SIZE, ImageFormat::RGBA_UNORM8)?;
    launch!(queue, SIZE, render(SCENE, &spheres, &tiles, tiling, &mut picture))?;
    picture.to_vec(queue)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("raytracer.png".into());
    let spheres = [
        ball([0.0, -0.5], 1.2, Finish::Mirror, [0.9, 0.9, 0.9]),
        ball([-2.4, 0.2], 0.9, Finish::Glossy, [0.8, 0.1, 0.05]),
        ball([2.3, 0.4], 0.8, Finish::Mirror, [0.95, 0.7, 0.3]),
        ball([-0.9, 2.0], 0.4, Finish::Matte, [0.1, 0.55, 0.25]),
        ball([1.0, 2.3], 0.35, Finish::Glossy, [0.05, 0.2, 0.8]),
    ];
    let queue = Queue::best()?;
    let pixels = picture(&queue, &spheres)?;

    let file = File::create(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut encoder = png::Encoder::new(BufWriter::new(file), SIZE[0] as u32, SIZE[1] as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    println!("{} rendered {}", queue.device(), path.display());
    Ok(())
}

#[test]
fn a_red_ball_is_as_wide_as_geometry_says() -> cl_runtime::Result<()> {
    // Its center is the camera's target, and so the picture's.
    let ball = ball([0.0, 0.0], SCENE.target.y, Finish::Matte, [1.0, 0.0, 0.0]);
    let pixels = picture(&Queue::best()?, &[ball])?;
    let middle_row = &pixels[SIZE[1] / 2 * SIZE[0]..][..SIZE[0]];
    let red = middle_row.iter().filter(|[r, g, _, _]| r / 2 > *g).count();

    let sight = SCENE.target - SCENE.eye;
    let half_angle = (ball.radius / sight.dot(sight).sqrt()).asin();
    assert!((red as f32 - 2.0 * half_angle.tan() * SIZE[0] as f32).abs() < 20.0, "{red} pixels");
    Ok(())
}
