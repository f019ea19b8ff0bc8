//! The primitives of `algo`, beside CUB, Boost.Compute and `sort_unstable`.
//!
//! `primitives [--peers FOLDER] [--plot FILE.svg] [EXPONENT…]`, after `benches/peers/build`.
//! Keys that are not random, and the tasks beyond sums, scans and sorts of `u32`, are tried at 2^26 on a GPU, and at 2^24 on a CPU.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use cl_benches::{Result, median};
use cl_runtime::{Device, DeviceKind};

mod contenders;
mod plot;
mod work;

use contenders::{Contender, Host, Ours, Peer};
use work::{Input, Keys, Output, Task};

/// How often each contender has its turn at a task.
const TURNS: usize = 5;
/// A turn ends after this many runs, or after this long.
const TURN: (usize, Duration) = (21, Duration::from_millis(40));

struct Row {
    task: Task,
    keys: Keys,
    exponent: u32,
    /// For each contender that takes the task.
    seconds: Vec<Option<f64>>,
}

/// The seconds of some runs, and the last sum or count.
fn turn(contender: &mut dyn Contender, task: Task) -> Result<(Vec<f64>, u32)> {
    let mut run = || -> Result<_> {
        contender.reset(task)?;
        let start = Instant::now();
        let sum = contender.run(task)?;
        Ok((start.elapsed().as_secs_f64(), sum))
    };
    // The first run builds kernels, or takes the device back from another context.
    let (mut samples, mut sum, start) = (Vec::new(), run()?.1, Instant::now());
    while samples.is_empty() || samples.len() < TURN.0 && start.elapsed() < TURN.1 {
        (*samples.push_mut(0.0), sum) = run()?;
    }
    Ok((samples, sum))
}

fn measure(
    contenders: &mut [(&str, Box<dyn Contender>)],
    task: Task,
    input: &Input,
) -> Result<Vec<Option<f64>>> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for turns_left in (0..TURNS).rev() {
        for ((name, contender), samples) in contenders.iter_mut().zip(&mut samples) {
            if !contender.takes(task) {
                continue;
            }
            let (seconds, number) = turn(&mut **contender, task)?;
            samples.extend(seconds);
            if turns_left == 0 {
                let [keys, values] =
                    contender.read(task, task.output_lens(input.keys.len(), number))?;
                let output = Output { number, keys, values };
                if !input.is_solved(task, &output) {
                    return Err(format!("the {} of {name} is wrong", task.name()).into());
                }
            }
        }
    }
    Ok(samples.iter().map(|samples| (!samples.is_empty()).then(|| median(samples))).collect())
}

fn main() -> Result<()> {
    let mut peers = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/target/peers"));
    let (mut arguments, mut plot, mut exponents) = (env::args().skip(1), None, Vec::new());
    while let Some(argument) = arguments.next() {
        match (&*argument, argument.parse()) {
            ("--peers", _) => peers = arguments.next().ok_or("`--peers` needs a folder")?.into(),
            ("--plot", _) => plot = Some(arguments.next().ok_or("`--plot` needs a file")?),
            (_, Ok(exponent @ 0..=30)) => exponents.push(exponent),
            _ => {
                return Err(format!(
                    "`{argument}` is not `--peers`, `--plot` or an exponent up to 30"
                )
                .into());
            }
        }
    }
    let device = Device::best()?;
    let is_cpu = device.kind() == DeviceKind::Cpu;
    if exponents.is_empty() {
        exponents = if is_cpu { vec![24] } else { vec![16, 20, 26, 28] };
    }

    let mut contenders: Vec<(_, Box<dyn Contender>)> =
        vec![("cl-runtime", Box::new(Ours::new(&device, false)?))];
    if is_cpu {
        contenders.push(("sort_unstable", Box::<Host>::default()));
    } else {
        contenders.push(("forced portable", Box::new(Ours::new(&device, true)?)));
    }
    for (name, path) in [("CUB", peers.join("cub.so")), ("Boost.Compute", peers.join("boost.so"))] {
        if !path.exists() {
            println!("{name} is left out: benches/peers/build has not made {}", path.display());
        } else if let Some(peer) = Peer::open(&path, &device)? {
            contenders.push((name, Box::new(peer)));
        } else {
            println!("{name} is left out: it cannot use this device");
        }
    }

    let names = Vec::from_iter(contenders.iter().map(|(name, _)| *name));
    println!(
        "{device}, driver {}: median milliseconds, and our time over theirs",
        device.driver_version()
    );
    println!("{:28}{}", "", String::from_iter(names.iter().map(|name| format!("{name:>20}"))));
    let mut rows = Vec::new();
    for exponent in exponents {
        let is_full = exponent == if is_cpu { 24 } else { 26 };
        let all_keys = [Keys::Random, Keys::Sorted, Keys::Equal, Keys::Few];
        for keys in all_keys.into_iter().take(if is_full { 4 } else { 1 }) {
            let input = Input::new(keys, 1 << exponent);
            contenders.iter_mut().try_for_each(|(_, contender)| contender.load(&input))?;
            let tasks: &[Task] = match (keys, is_full) {
                (Keys::Random, true) => &Task::ALL,
                (Keys::Random, false) => &Task::MAIN,
                _ => &[Task::Sort, Task::SortPairs],
            };
            for &task in tasks {
                let seconds = measure(&mut contenders, task, &input)?;
                let cells = seconds.iter().map(|theirs| match (seconds[0], theirs) {
                    (Some(ours), Some(theirs)) => {
                        format!("{:13.4}{:7.3}", theirs * 1e3, ours / theirs)
                    }
                    _ => format!("{:20}", ""),
                });
                println!(
                    "2^{exponent:<3}{:8}{:15}{}",
                    format!("{keys:?}"),
                    task.name(),
                    String::from_iter(cells)
                );
                rows.push(Row { task, keys, exponent, seconds });
            }
        }
    }
    if let Some(path) = plot {
        fs::write(path, plot::svg(device.name(), &names, &rows)?)?;
    }
    Ok(())
}
