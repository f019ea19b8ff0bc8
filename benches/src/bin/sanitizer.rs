//! What the sanitizer costs, beside the same kernels without it and beside other tools.
//!
//! `sanitizer [--peers FOLDER]` has compute-sanitizer's memcheck beside it if `benches/peers/build` has made the
//! kernels in CUDA. `sanitizer --oclgrind LIBRARY` has Oclgrind, on sizes that suit it. Times are by the wall clock,
//! from a launch until its verdict.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use cl_benches::everyday::{Everyday, Parameters, Sizes, agree};
use cl_benches::{Result, median, paired};
use cl_runtime::prelude::*;

const ROUNDS: usize = 9;
const FOR_OCLGRIND: Sizes = Sizes { side: 512, matrix: 96, bodies: 768 };

/// For each side, the milliseconds of each round and what it has written.
fn time<const N: usize>(
    sides: [&Everyday; N],
    (name, grid, n): (&str, Grid, usize),
    rounds: usize,
) -> Result<[(Vec<f64>, Vec<f32>); N]> {
    let mut results = [(); N].map(|()| (Vec::new(), Vec::new()));
    let mut prepared = Vec::new();
    for side in sides {
        prepared.push((
            side.program.kernel::<Parameters>(name)?,
            Buffer::zeroed(&side.queue, side.a.len())?,
        ));
    }
    for round in 0..=rounds {
        for ((side, (kernel, out)), (samples, written)) in
            sides.iter().zip(&mut prepared).zip(&mut results)
        {
            let Everyday { queue, a, b, index, .. } = side;
            out.fill(queue, 0.0).and_then(|()| queue.finish())?;
            let start = Instant::now();
            // SAFETY: the benchmark `guards` runs the same launches checked.
            unsafe { kernel.launch(queue, grid, (out, a, b, index, n as i32)) }?;
            queue.finish()?;
            match round {
                0 => *written = out.to_vec(queue)?,
                _ => samples.push(start.elapsed().as_secs_f64() * 1e3),
            }
        }
    }
    Ok(results)
}

fn sum(written: &[f32]) -> f64 {
    written.iter().map(|&value| f64::from(value)).sum()
}

/// What a peer prints: for each kernel its name, its milliseconds and the sum of what it has written.
fn run_peer(command: &mut Command) -> Result<HashMap<String, [f64; 2]>> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(
            format!("{command:?} has failed: {}", String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    let row = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [name, time, sum] => Some((name.into(), [time.parse().ok()?, sum.parse().ok()?])),
        _ => None,
    };
    Ok(String::from_utf8(output.stdout)?.lines().filter_map(row).collect())
}

fn as_peer() -> Result<()> {
    let everyday = Everyday::new(Queue::best()?, FOR_OCLGRIND.elements())?;
    for launch in FOR_OCLGRIND.launches() {
        let [(samples, written)] = time([&everyday], launch, 3)?;
        println!("{} {} {:e}", launch.0, median(&samples), sum(&written));
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let (device, mut peers) =
        (Device::best()?, PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/target/peers")));
    let (mut sizes, mut peer) = (Sizes::of(&device), None);
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => {}
        ["--as-peer"] => return as_peer(),
        ["--peers", folder] => peers = folder.into(),
        ["--oclgrind", library] => {
            let mut command = Command::new(env::current_exe()?);
            command
                .arg("--as-peer")
                .env("OCL_ICD_VENDORS", library)
                .env("CL_RUNTIME_DEVICE", "oclgrind");
            command.env("OCLGRIND_DATA_RACES", "1");
            (sizes, peer) = (FOR_OCLGRIND, Some(("Oclgrind", run_peer(&mut command)?)));
        }
        _ => return Err("usage: sanitizer [--peers FOLDER | --oclgrind LIBRARY]".into()),
    }
    if peer.is_none() && device.vendor().contains("NVIDIA") && peers.join("everyday").exists() {
        let mut command = Command::new("compute-sanitizer");
        command.args(["--tool", "memcheck", "--error-exitcode", "1"]).arg(peers.join("everyday"));
        peer = Some(("memcheck", run_peer(&mut command)?));
    }

    let [plain, sanitized] = [Context::new(&device)?, Context::new(&device)?];
    sanitized.sanitize()?;
    let plain = Everyday::new(Queue::new(&plain)?, sizes.elements())?;
    let sanitized = Everyday::new(Queue::new(&sanitized)?, sizes.elements())?;
    println!(
        "{device}, driver {}: milliseconds, each the median of {ROUNDS}",
        device.driver_version()
    );
    let peers_name =
        peer.as_ref().map_or(String::new(), |(name, _)| format!("{name:>12}   over ours"));
    println!("{:16}{:>10}{:>12}{:>12}{peers_name}", "", "plain", "sanitized", "over plain");
    let mut product = 1.0;
    for launch @ (name, ..) in sizes.launches() {
        let [(plain, expected), (own, written)] = time([&plain, &sanitized], launch, ROUNDS)?;
        let theirs = peer
            .as_ref()
            .map(|(_, rows)| rows.get(name).ok_or("the peer lacks a kernel"))
            .transpose()?;
        if !agree(&written, &expected)
            || theirs.is_some_and(|[_, total]| (total / sum(&expected) - 1.0).abs() > 1e-2)
        {
            return Err(format!("{name}: the results differ, or are empty").into());
        }
        let ratio = median(&paired(&own, &plain));
        let theirs = theirs.map_or(String::new(), |[time, _]| {
            format!("{time:12.1}{:10.1} ×", time / median(&own))
        });
        println!("{name:16}{:10.3}{:12.3}{ratio:10.1} ×{theirs}", median(&plain), median(&own));
        product *= ratio;
    }
    println!("{:38}{:10.1} ×", "geometric mean", product.powf(0.1));
    Ok(())
}
