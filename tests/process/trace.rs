//! `CL_RUNTIME_TRACE`, and the events for the `tracing` crate.

use std::fmt::{Debug, Write};
use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, mem};

use cl_runtime::prelude::*;
use cl_runtime::{Program, Result};
use serde_json::Value;
use support::child;
use tracing::{Event, Metadata, span};

// SAFETY: the one work-item touches the one element.
#[cl_kernel(source = "kernel void count(global uint *x) { ++*x; }", requires(grid.end(0) == 1, x.len() == 1), unsafe(in_bounds))]
fn count(x: &mut [u32]);

#[cl_kernel(source = "kernel void follow(global uint *x) { x[*x - 100] = 100; }")]
fn follow(x: &mut [u32]);

const AWKWARD: &str = "a \"name\"\\\n\u{1}é";

#[test]
fn a_program_that_knows_nothing_of_a_trace_runs() -> Result<()> {
    let first = Queue::new(&Context::new(&child::device()?)?)?;
    let second = Queue::builder(first.context()).out_of_order().build()?;
    Program::builder(first.context()).source(AWKWARD, "kernel void idle() {}").build()?;
    let mut x = Buffer::zeroed(&first, 1)?;
    for _ in 0..100 {
        launch!(second, 1, count(&mut x))?;
    }
    println!("launched at {}:{}:", file!(), line!() - 2);
    launch!(second, 1, follow(&mut x))?;
    assert_eq!(x.to_vec(&first)?, [100]);
    assert!(first.take_profile().is_err());
    // As for queues in a `static`, nothing is dropped.
    mem::forget((first, second));
    Ok(())
}

fn traced(path: &Path) -> Result<String, String> {
    let mut command = child::test("trace::a_program_that_knows_nothing_of_a_trace_runs");
    child::outcome(
        command.env("CL_RUNTIME_TRACE", path).env("CL_RUNTIME_CACHE", "off").spawn().unwrap(),
    )
}

fn events(path: &Path) -> Vec<Value> {
    let trace: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    trace["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn a_trace_has_a_track_for_each_queue_and_the_call_site_of_each_command() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    fs::write(&path, "an earlier trace ".repeat(10_000)).unwrap();
    let (printed, events) = (traced(&path).unwrap(), events(&path));
    let named = |name: &str| Vec::from_iter(events.iter().filter(|event| event["name"] == name));
    let track = |slice: &Value| {
        let naming = named("thread_name").into_iter().find(|naming| naming["tid"] == slice["tid"]);
        naming.unwrap()["args"]["name"].as_str().unwrap()
    };

    let (fill, launches, read) = (named("fill")[0], named("count"), named("read")[0]);
    assert_eq!((launches.len(), read["args"]["bytes"].as_u64()), (100, Some(4)));
    assert!(track(fill).starts_with("queue 1: ") && track(read) == track(fill));
    for launch in &launches {
        let (call_site, _column) =
            launch["args"]["call_site"].as_str().unwrap().rsplit_once(':').unwrap();
        assert!(
            track(launch).starts_with("queue 2: ")
                && printed.contains(&format!("launched at {call_site}:")),
            "{launch}"
        );
    }
    let guarded = &named("follow")[0]["args"];
    assert_eq!(guarded["guards"], 1);
    assert_eq!(guarded["guarded"][0], "<source>:1: the index comes from data");
    let build = named(&format!("build {AWKWARD}"))[0];
    assert!(track(build).starts_with("host: "));
    let starts =
        [build, launches[0], launches[99], read].map(|slice| slice["ts"].as_f64().unwrap());
    assert!(starts.is_sorted(), "{starts:?}");
}

#[test]
fn a_trace_that_another_process_is_writing_is_left_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    fs::write(&path, "theirs").unwrap();
    let theirs = fs::File::open(&path).unwrap();
    theirs.lock().unwrap();
    traced(&path).unwrap();
    let beside = fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .find(|found| *found != path);
    assert!(events(&beside.unwrap()).len() > 100 && fs::read(&path).unwrap() == b"theirs");
}

#[test]
fn a_trace_that_cannot_be_written_is_an_error_that_names_it() {
    let error = traced(&env::temp_dir().join("no such folder/run.json")).unwrap_err();
    assert!(
        error.contains("CL_RUNTIME_TRACE: cannot write a trace to ")
            && error.contains("no such folder/run.json"),
        "{error}"
    );
}

/// Writes down the fields of each event.
#[derive(Default)]
struct Transcript(Mutex<String>);

impl tracing::Subscriber for Transcript {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target() == "cl_runtime::program"
    }

    fn event(&self, event: &Event) {
        let mut text = self.0.lock().unwrap();
        event.record(&mut |field: &tracing::field::Field, value: &dyn Debug| {
            write!(text, "{field}={value:?} ").unwrap()
        });
    }

    fn new_span(&self, _: &span::Attributes) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[test]
fn a_build_goes_to_tracing() -> Result<()> {
    let transcript = std::sync::Arc::new(Transcript::default());
    // One for this thread alone could miss an event that another thread is the first to reach.
    tracing::subscriber::set_global_default(transcript.clone()).unwrap();
    let context = Context::new(&child::device()?)?;
    Program::builder(&context).source("good.cl", "kernel void idle() {}").build()?;
    Program::builder(&context).source("bad.cl", "?").build().unwrap_err();
    let text = transcript.0.lock().unwrap().clone();
    assert!(
        text.contains(&format!(
            "failed build program=\"bad.cl\" device={:?} seconds=",
            context.devices()[0].name()
        )),
        "{text}"
    );
    println!("{text}");
    Ok(())
}

#[test]
fn a_cache_hit_goes_to_tracing() {
    let cache = tempfile::tempdir().unwrap();
    for action in ["build", "cache hit"] {
        let child = child::test("trace::a_build_goes_to_tracing")
            .env("CL_RUNTIME_CACHE", cache.path())
            .spawn();
        let printed = child::outcome(child.unwrap()).unwrap();
        assert!(printed.contains(&format!("message={action} program=\"good.cl\"")), "{printed}");
    }
}
