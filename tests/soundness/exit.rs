//! A process that ends while the driver is at work.

use std::time::Duration;
use std::{env, process, thread};

use cl_runtime::prelude::*;
use cl_runtime::{Gate, Result};

use crate::child;
use crate::memory::kernels::bump;

/// The milliseconds from the launch to the exit, or `gate`.
const ENDING: &str = "SOUNDNESS_ENDING";

#[test]
fn exit_with_work_in_flight_is_clean() -> Result<()> {
    let device = child::device()?;
    let Ok(ending) = env::var(ENDING) else {
        for ending in ["0", "1", "3", "10", "20", "30", "40", "gate"] {
            // With nothing in its cache, PoCL is still compiling at the exit.
            let (mut test, cache) = (
                child::test("exit::exit_with_work_in_flight_is_clean"),
                tempfile::tempdir().unwrap(),
            );
            let process =
                test.env(ENDING, ending).env("POCL_CACHE_DIR", cache.path()).spawn().unwrap();
            assert_eq!(
                child::outcome(process).map(|printed| printed.contains("launched")),
                Ok(true),
                "{ending}"
            );
        }
        return Ok(());
    };
    // The harness keeps the real main thread to itself.
    let main =
        thread::Builder::new().name("main".into()).spawn(move || launch_and_exit(&device, &ending));
    main.unwrap().join().unwrap()
}

fn launch_and_exit(device: &Device, ending: &str) -> Result<()> {
    let queue = Queue::new(&Context::new(device)?)?;
    let mut x = Buffer::zeroed(&queue, 1 << 12)?;
    let gate = (ending == "gate").then(|| Gate::new(queue.context())).transpose()?;
    gate.iter().try_for_each(|gate| queue.wait_for(gate.event()))?;
    launch!(queue, x.len(), bump(&mut x))?;
    println!("launched");
    thread::sleep(Duration::from_millis(ending.parse().unwrap_or(0)));
    process::exit(0)
}
