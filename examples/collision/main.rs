//! Finds all overlapping pairs among a million spheres, or as many as an argument says.
//!
//! Run it with `--release` for the times.

#![forbid(unsafe_code)]

use std::any::type_name;
use std::time::Instant;

use cl_runtime::prelude::*;
use cl_runtime::{Error, ErrorKind, Float, Result};

mod tree;
use tree::Scene;

const RUNS: usize = 9;

/// Spheres in a cube that has room for about one neighbour each.
///
/// The numbers are multiples of 1/16, so that no distance is rounded.
fn random_spheres(n: usize) -> Vec<([f32; 3], f32)> {
    let (mut rng, side) = (fastrand::Rng::with_seed(n as u64), (n as f32).cbrt() * 32.0);
    let mut sixteenths = |most: f32| (rng.f32() * most).round() / 16.0;
    (0..n).map(|_| ([(); 3].map(|()| sixteenths(side)), 0.25 + sixteenths(10.0))).collect()
}

fn report<R: Float>(queue: &Queue, spheres: &[([f32; 3], f32)]) -> Result<()> {
    let scene = Scene::<R>::new(queue, spheres)?;
    // With no room, it only counts.
    let count = scene.collide(queue, &mut Buffer::zeroed(queue, 0)?)?;
    let (mut pairs, mut times) = (Buffer::zeroed(queue, count as usize)?, Vec::new());
    for _ in 0..RUNS {
        let start = Instant::now();
        scene.collide(queue, &mut pairs)?;
        times.push(start.elapsed());
    }
    times.sort();
    let (pairs, time) = (pairs.map(queue)?, times[RUNS / 2]);
    println!(
        "{}: {count} pairs in {time:.2?}, starting with {:?}",
        type_name::<R>(),
        &pairs[..pairs.len().min(3)]
    );
    Ok(())
}

fn main() -> Result<()> {
    let n = std::env::args().nth(1).map_or(Ok(1_000_000), |n| n.parse());
    let n = n.map_err(|_| {
        Error::new(ErrorKind::InvalidInput, "the argument is the number of spheres")
    })?;
    let (queue, spheres) = (Queue::best()?, random_spheres(n));
    println!("{n} spheres on {}, the median of {RUNS} runs", queue.device());
    report::<f32>(&queue, &spheres)?;
    if !queue.device().has_extension("cl_khr_fp64") {
        println!("f64: the device has no doubles");
        return Ok(());
    }
    report::<f64>(&queue, &spheres)
}

#[cfg(test)]
mod tests {
    use support::doubles::needs_doubles;

    use super::*;

    fn brute_force(spheres: &[([f32; 3], f32)]) -> Vec<[u32; 2]> {
        let touch = |[i, j]: &[usize; 2]| {
            let ((a, r), (b, s)) = (spheres[*i], spheres[*j]);
            (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>() <= (r + s).powi(2)
        };
        let pairs = (0..spheres.len()).flat_map(|i| (i + 1..spheres.len()).map(move |j| [i, j]));
        pairs.filter(touch).map(|pair| pair.map(|i| i as u32)).collect()
    }

    fn found<R: Float>(queue: &Queue, spheres: &[([f32; 3], f32)]) -> Result<Vec<[u32; 2]>> {
        let mut pairs = Buffer::zeroed(queue, 20_000)?;
        let count = Scene::<R>::new(queue, spheres)?.collide(queue, &mut pairs)? as usize;
        let mut found =
            Vec::from_iter(pairs.map(queue)?[..count].iter().map(|pair| pair.to_array()));
        found.sort();
        Ok(found)
    }

    #[test]
    fn the_published_scene_has_its_codes_and_pairs() -> Result<()> {
        let centres = [
            [0., 1., 3.],
            [0., 1., 3.],
            [4., 1., 8.],
            [-4., -6., 3.],
            [-5., 0., -1.],
            [-5., 0.5, -0.5],
        ];
        let (queue, spheres) = (&Queue::best()?, &centres.map(|centre| (centre, 1.0)));
        let codes = [862940378, 862940378, 1073741823, 20332620, 302580864, 306295426];
        assert_eq!(Scene::<f32>::new(queue, spheres)?.codes(queue)?[0].to_vec(queue)?, codes);
        assert_eq!(found::<f32>(queue, spheres)?, [[0, 1], [4, 5]]);
        if let Some(pairs) = needs_doubles(queue, found::<f64>(queue, spheres))? {
            assert_eq!(Scene::<f64>::new(queue, spheres)?.codes(queue)?[0].to_vec(queue)?, codes);
            assert_eq!(pairs, [[0, 1], [4, 5]]);
        }
        Ok(())
    }

    #[test]
    fn random_scenes_with_duplicates_match_brute_force() -> Result<()> {
        let queue = &Queue::best()?;
        let most = if queue.device().platform().name() == "Oclgrind" { 150 } else { 4000 };
        for n in [0, 1, 2, 3, 37, most] {
            let mut spheres = random_spheres(n);
            assert_eq!(found::<f32>(queue, &spheres)?, brute_force(&spheres));
            spheres.extend_from_within(..n / 3);
            spheres.extend(spheres.first().map_or(Vec::new(), |&first| vec![first; 20]));
            // A scene without spheres runs no kernel, so no device refuses it.
            let pairs = match n {
                0 => Some(found::<f64>(queue, &spheres)?),
                _ => needs_doubles(queue, found::<f64>(queue, &spheres))?,
            };
            let pairs = pairs.map_or_else(|| found::<f32>(queue, &spheres), Ok)?;
            assert_eq!(pairs, brute_force(&spheres));
        }
        Ok(())
    }

    #[test]
    fn too_little_room_gives_the_true_count_and_no_overrun() -> Result<()> {
        let (queue, untouched) = (&Queue::best()?, Uint2::splat(u32::MAX));
        let scene = Scene::<f32>::new(queue, &[([1.0; 3], 1.0); 30])?;
        let mut pairs = Buffer::from_slice(queue, &[untouched; 500])?;
        for room in [0, 40] {
            assert_eq!(scene.collide(queue, &mut pairs.slice_mut(..room))?, 30 * 29 / 2);
            let pairs = pairs.map(queue)?;
            assert!(pairs[..room].iter().all(|pair| pair.x < pair.y && pair.y < 30));
            assert!(pairs[room..].iter().all(|&pair| pair == untouched));
        }
        Ok(())
    }
}
