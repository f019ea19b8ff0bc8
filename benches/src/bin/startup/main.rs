//! How soon a new process has its first result, with and without the disk cache.
//!
//! An argument gives the number of rounds. Each round starts with all caches empty.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use cl_benches::{Result, median};
use cl_runtime::Device;

mod child;

/// What a process finds in the driver's cache and in ours, and the folders that it is given for them.
const CASES: [(&str, &str, [&str; 2]); 6] = [
    ("cold", "off", ["a", "off"]),
    ("cold", "cold", ["b", "x"]),
    ("cold", "warm", ["c", "x"]),
    ("warm", "off", ["a", "off"]),
    ("warm", "cold", ["a", "y"]),
    ("warm", "warm", ["a", "y"]),
];

/// As it was at the start. Some OpenCL loaders cut their list of drivers short in place.
static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

/// The milliseconds that the process reports, and those that it takes in all.
fn measure(task: &str, root: &Path, [drivers, ours]: [&str; 2], is_hit: bool) -> Result<[f64; 2]> {
    let mut command = Command::new(env::current_exe()?);
    command.envs(ENVIRONMENT.iter().cloned());
    command.args(["child", task]).current_dir(root).env("CL_RUNTIME_CACHE", ours);
    command.env("POCL_CACHE_DIR", root.join(drivers)).env("CUDA_CACHE_PATH", root.join(drivers));
    let start = Instant::now();
    let output = command.output()?;
    let whole = start.elapsed().as_secs_f64();
    match String::from_utf8(output.stdout)?.trim().split_once(' ') {
        Some((seconds, hits)) if output.status.success() && (hits == "1") == is_hit => {
            Ok([seconds.parse()?, whole].map(|seconds| seconds * 1e3))
        }
        other => {
            Err(format!("{task}: {other:?} {}", String::from_utf8_lossy(&output.stderr)).into())
        }
    }
}

fn main() -> Result<()> {
    let rounds = match &Vec::from_iter(env::args().skip(1))[..] {
        [_, task] => return child::run(task),
        [rounds] => rounds.parse::<std::num::NonZeroU32>()?.get(),
        _ => 9,
    };
    LazyLock::force(&ENVIRONMENT);
    println!("{}: milliseconds, each the median of {rounds} processes", Device::best()?);
    let mut speeds = [Vec::new(), Vec::new()];
    for task in ["one", "one, checked", "thirty"] {
        let mut samples = CASES.map(|_| [Vec::new(), Vec::new()]);
        for _ in 0..rounds {
            let root = tempfile::tempdir()?;
            for ((_, ours, folders), [first, whole]) in CASES.into_iter().zip(&mut samples) {
                let times = measure(task, root.path(), folders, ours == "warm")?;
                first.push(times[0]);
                whole.push(times[1]);
            }
            // With the driver's cache empty, and on another grid than the one before the program was saved.
            for (folders, samples) in
                [["d", "off"], ["e", "x"]].into_iter().zip(&mut speeds).filter(|_| task == "one")
            {
                samples.push(measure("speed", root.path(), folders, folders[1] != "off")?[0]);
            }
        }
        println!(
            "\nThe file of {task}\ndriver's  ours   first result  of `off`  whole process  of `off`"
        );
        for (index, (drivers, ours, _)) in CASES.into_iter().enumerate() {
            let [[first, whole], off] = [index, index / 3 * 3]
                .map(|case| samples[case].each_ref().map(|times| median(times)));
            println!(
                "{drivers:10}{ours:5}{first:14.2}{:10.3}{whole:15.0}{:10.2}",
                first / off[0],
                whole / off[1]
            );
        }
    }
    let [source, cached] = speeds.map(|samples| median(&samples));
    println!(
        "\nA launch over 2^22 elements: {source:.3} from source, {cached:.3} from the cache, {:.3} times that",
        cached / source
    );
    Ok(())
}
