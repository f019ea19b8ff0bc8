//! A driver that fails. Each run ends in the right answer or in an error that names the cause.
//!
//! This is a binary of its own because its tests run again in child processes, on the faulty driver.
//! Outside a child, each test must get its device from `child::device`.

use std::panic::catch_unwind;
use std::thread;
use std::time::Duration;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Gate, Result};
use faulty_driver::{Disguise, FAILURE, Fault, Plan};
use support::faulty::{self, driver, in_front, leftovers};
use support::{assert_refused, child};

mod best_device;
mod cache_key;
mod gates;
mod own_kernels;
mod poor_devices;
mod tuned_kernels;
mod verdicts;
mod workload;

use workload::{PARTS, Part};

const GPU: Disguise = Disguise { is_gpu: true, ..Disguise::NONE };
/// There a context's only queue uses no events.
const NVIDIA: Disguise = Disguise { is_nvidia: true, ..GPU };
/// There each command needs an event, because nothing else tells that it has failed.
const AMD: Disguise = Disguise { is_amd: true, ..GPU };

/// The best device. Under AMD's name NVIDIA's driver would get sub-buffers that crash it, so then
/// PoCL stands in for it.
fn device() -> Result<Device> {
    let best = child::device()?;
    let is_unsafe = driver().disguise.is_amd && best.vendor().contains("NVIDIA");
    if is_unsafe { Device::select("portable") } else { Ok(best) }
}

/// Runs each part with the fault in its first call, then in its second, until it makes no more.
fn sweep(fault: Fault, parts: &[Part]) -> Result<()> {
    let (device, mut complaints) = (device()?, Vec::new());
    driver().disguise.recycles_contexts = device.vendor().contains("NVIDIA");
    for (name, part) in parts {
        eprint!("\n{name}, with the fault in call ");
        part(&device)?;
        let mut errors = 0;
        for after in 0.. {
            // The parent shows this only if the process fails, and a crash leaves no other trace.
            eprint!("{after} ");
            driver().plan = Some(Plan { fault, calls: "cl", after });
            let outcome = catch_unwind(|| part(&device));
            let Some(call) = driver().struck else { break };
            let mut complain =
                |what: String| complaints.push(format!("{name}, call {after}, {call}: {what}"));
            match outcome {
                Err(_) => complain("a panic".into()),
                Ok(Err(error)) if !names_the_cause(&error) => complain(error.to_string()),
                // A failed map or unmap leaves the right data here, which it need not on AMD.
                Ok(Ok(())) if fault == Fault::OnlyInEvent && has_effect(call) => {
                    complain("its failure is not reported".into())
                }
                Ok(outcome) => errors += usize::from(outcome.is_err()),
            }
            // Nothing tells when a lost device has let go of the host's memory, so that is kept.
            let left = if fault == Fault::Loss { driver().violations.clone() } else { leftovers() };
            left.into_iter().for_each(&mut complain);
            driver().recover();
        }
        driver().plan = None;
        println!("{name}: {errors} runs have ended in an error");
        assert!(errors > 0);
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    Ok(())
}

/// Whether the command does more than to mark a place in its queue.
fn has_effect(call: &str) -> bool {
    !call.ends_with("WithWaitList")
}

/// Two entry points have no status, and a wait has its own for a command that has failed.
fn names_the_cause(error: &cl_runtime::Error) -> bool {
    let is_of_the_driver =
        matches!(error.kind(), ErrorKind::Driver) && matches!(error.code(), Some(FAILURE | -14));
    is_of_the_driver
        || ["clSVMAlloc", "INTEL`", "NV`"].iter().any(|name| error.to_string().contains(name))
}

macro_rules! sweeps {
    ($($test:ident: $fault:ident, $disguise:expr, $parts:expr;)+) => {$(
        #[test]
        fn $test() {
            in_front($disguise, || sweep(Fault::$fault, $parts));
        }
    )+};
}

sweeps! {
    any_call_can_be_refused: Refusal, Disguise::NONE, PARTS;
    any_call_can_be_refused_on_nvidia: Refusal, NVIDIA, PARTS;
    any_call_can_be_refused_where_sub_buffers_must_not_overlap:
        Refusal, NVIDIA, &[("slices", workload::overlapping_slices)];
    any_call_of_a_build_can_be_refused: Refusal, Disguise::NONE, &[("compiling", workload::compiling)];
    the_device_can_be_lost_at_any_call: Loss, Disguise::NONE, PARTS;
    any_command_can_fail_while_its_status_says_complete: HiddenInStatus, Disguise::NONE, PARTS;
    any_command_can_fail_on_nvidia_while_waiting_for_it_succeeds: HiddenInWait, NVIDIA, PARTS;
    any_command_can_fail_on_amd_where_only_its_event_tells: OnlyInEvent, AMD, PARTS;
}

/// The commands that get no event, of a launch and a read on a context's only queue.
fn commands_without_events() -> Result<usize> {
    let queue = Queue::new(&Context::new(&device()?)?)?;
    let mut numbers = Buffer::from_slice(&queue, &[1])?;
    launch!(queue, 1, workload::bump(&mut numbers))?;
    assert_eq!(numbers.get(&queue, 0)?, 2);
    Ok(driver().commands_without_events)
}

#[test]
fn the_only_queue_asks_for_no_events_on_nvidia() {
    in_front(NVIDIA, || commands_without_events().map(|count| assert_eq!(count, 2)));
}

#[test]
fn each_command_has_an_event_on_another_gpu() {
    in_front(AMD, || commands_without_events().map(|count| assert_eq!(count, 0)));
}

#[test]
fn any_call_of_the_discovery_can_be_refused() {
    let Some(after) = faulty::role() else {
        let calls = (0..).take_while(|after| {
            faulty::spawn(&faulty::library(), &after.to_string()).contains("struck")
        });
        return assert!(calls.count() > 30);
    };
    driver().plan =
        Some(Plan { fault: Fault::Refusal, calls: "cl", after: after.parse().unwrap() });
    match Device::all() {
        Ok(devices) => assert!(devices.iter().all(|device| !device.name().is_empty())),
        Err(error) => assert!(names_the_cause(&error), "{error}"),
    }
    if driver().plan.take().is_none() {
        println!("struck");
    }
    assert!(!Device::all().unwrap().is_empty());
}

#[test]
fn a_release_that_fails_changes_nothing() {
    in_front(Disguise::NONE, || {
        let device = child::device()?;
        for after in 0.. {
            driver().plan = Some(Plan { fault: Fault::Refusal, calls: "clRelease", after });
            workload::saved_programs(&device)?;
            if driver().plan.take().is_some() {
                assert!(after >= 5);
                break;
            }
        }
        Ok(())
    });
}

#[test]
fn a_scope_outlasts_its_transfer_even_if_the_wait_is_refused() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let (numbers, gate, mut back) =
            (Buffer::from_slice(&queue, &[7])?, Gate::new(queue.context())?, [0]);
        queue.wait_for(gate.event())?;
        let opener = thread::spawn(|| {
            thread::sleep(Duration::from_millis(100));
            gate.open()
        });
        driver().plan = Some(Plan { fault: Fault::Refusal, calls: "clWaitForEvents", after: 0 });
        let outcome = cl_runtime::scope(|scope| scope.read(&queue, &numbers, &mut back));
        assert_eq!(back, [7]);
        assert_refused(outcome, ErrorKind::Driver, &["clWaitForEvents"]);
        opener.join().unwrap()
    });
}
