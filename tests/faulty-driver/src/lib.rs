//! A library that stands in front of the real OpenCL, counts live handles, and fails on demand.
//!
//! A test names the shared form of this crate in `OPENCL_DYLIB_PATH`, and steers it through
//! [`attach`]. It has only the entry points that `cl-runtime` calls.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use libloading::Library;

#[macro_use]
mod forward;
mod answers;
mod commands;
mod devices;
mod disguise;
mod kernels;
mod objects;
mod platforms;
mod queries;
mod usage;

pub use disguise::Disguise;
pub use platforms::Platform;
use usage::{USAGE, Usage};

/// The status of a call or a command that is made to fail: `CL_OUT_OF_RESOURCES`.
pub const FAILURE: i32 = opencl_sys::CL_OUT_OF_RESOURCES;

/// How the driver goes wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// One call does nothing, and says so. A release is carried out all the same.
    Refusal,
    /// The device ends its work and is gone: this call and all later ones are refused.
    Loss,
    /// One command is accepted and never runs. Only waiting for its event tells, as on PoCL.
    HiddenInStatus,
    /// The same, but only its event's status tells, as on NVIDIA.
    HiddenInWait,
    /// The same, but only its event tells, in both ways, as on AMD. Blocking reads, maps and
    /// `clFinish` succeed, so nothing ever tells of a command that has no event.
    OnlyInEvent,
}

/// A fault that is still to come.
#[derive(Clone, Copy)]
pub struct Plan {
    /// What happens.
    pub fault: Fault,
    /// Only calls whose names start with this are counted.
    pub calls: &'static str,
    /// How many of them go well first.
    pub after: usize,
}

/// All that the library knows, and is told.
pub struct Driver {
    /// The next fault.
    pub plan: Option<Plan>,
    /// The call that the last one has struck.
    pub struck: Option<&'static str>,
    /// What it pretends to be.
    pub disguise: Disguise,
    /// The calls on objects that were not live, the releases that came too early, and the like.
    pub violations: Vec<String>,
    /// How many commands have been enqueued without an event.
    pub commands_without_events: usize,
    /// The count in the shared library, which a test's own copy of this crate cannot name.
    usage: &'static Usage,
    live: BTreeMap<usize, Object>,
    failed_events: BTreeSet<usize>,
    /// Each user event that has not been set, and its context once a command waits for it.
    unset_events: BTreeMap<usize, Option<usize>>,
    /// The fault that is in force.
    lasting: Option<Fault>,
    /// A command has failed that has no event, so each later wait fails, as on NVIDIA.
    is_broken: bool,
}

struct Object {
    /// The call that has made it, unless that was before the last recovery.
    origin: &'static str,
    context: usize,
    references: usize,
    bytes: usize,
    /// The bytes of each sub-buffer that it has had.
    parts: Vec<Range<usize>>,
    /// It is a program whose source has inline PTX.
    has_ptx: bool,
}

#[unsafe(no_mangle)]
static FAULTY_DRIVER: Mutex<Driver> = Mutex::new(Driver::new());

fn driver() -> MutexGuard<'static, Driver> {
    FAULTY_DRIVER.lock().unwrap()
}

/// The state of the shared library at `path`.
///
/// # Safety
///
/// It is this crate, from the same build.
pub unsafe fn attach(path: &Path) -> &'static Mutex<Driver> {
    // SAFETY: this crate runs nothing when it is loaded.
    let library = Box::leak(Box::new(unsafe { Library::new(path) }.unwrap()));
    // SAFETY: the symbol is the static above, and the library is never closed.
    unsafe { &**library.get::<*const Mutex<Driver>>("FAULTY_DRIVER").unwrap() }
}

impl Driver {
    const fn new() -> Self {
        Self {
            plan: None,
            struck: None,
            disguise: Disguise::NONE,
            violations: Vec::new(),
            commands_without_events: 0,
            usage: &USAGE,
            live: BTreeMap::new(),
            failed_events: BTreeSet::new(),
            unset_events: BTreeMap::new(),
            lasting: None,
            is_broken: false,
        }
    }

    /// Starts afresh, in the same disguise. The objects that are still live are not counted any more.
    pub fn recover(&mut self) {
        let mut live = std::mem::take(&mut self.live);
        live.values_mut().for_each(|object| object.origin = "");
        *self = Self { live, disguise: self.disguise, usage: self.usage, ..Self::new() };
    }

    /// For each live object, the call that has made it.
    pub fn live(&self) -> Vec<&'static str> {
        self.live.values().map(|object| object.origin).filter(|origin| !origin.is_empty()).collect()
    }

    /// The most bytes that buffers, SVM and USM have taken at once.
    ///
    /// A released buffer counts until the real driver destroys it, which is after its last command.
    pub fn peak_bytes(&self) -> usize {
        self.usage.peak()
    }

    /// Starts [the peak](Self::peak_bytes) again from the bytes that are taken now.
    pub fn reset_peak_bytes(&mut self) {
        self.usage.reset_peak();
    }

    /// Counts a call toward the plan, if that is for one of `faults`, and says whether it is struck.
    fn strikes(&mut self, call: &'static str, faults: &[Fault]) -> bool {
        let applies =
            |plan: &&mut Plan| faults.contains(&plan.fault) && call.starts_with(plan.calls);
        let Some(plan) = self.plan.as_mut().filter(applies) else { return false };
        if plan.after > 0 {
            plan.after -= 1;
            return false;
        }
        (self.lasting, self.struck, self.plan) = (Some(plan.fault), Some(call), None);
        true
    }

    /// Only a context has no parent.
    fn add(&mut self, handle: usize, origin: &'static str, parent: Option<usize>, bytes: usize) {
        let context = parent.map_or(handle, |parent| self.live[&parent].context);
        let (parts, has_ptx) = Default::default();
        self.live.insert(handle, Object { origin, context, references: 1, bytes, parts, has_ptx });
        self.usage.add(bytes);
        if origin == "clCreateUserEvent" {
            self.unset_events.insert(handle, None);
        }
    }

    /// NVIDIA's driver does not survive sub-buffers that overlap in part.
    fn add_part(&mut self, buffer: usize, new: Range<usize>) {
        let parts = &mut self.live.get_mut(&buffer).unwrap().parts;
        let clashes = |old: &&Range<_>| **old != new && old.start < new.end && new.start < old.end;
        let complain = |old| format!("the sub-buffers of bytes {old:?} and {new:?} overlap");
        self.violations.extend(parts.iter().filter(clashes).map(complain));
        parts.push(new);
    }

    /// Notes that a command waits for `event`, which is live.
    fn wait_for(&mut self, event: usize) {
        self.unset_events.entry(event).and_modify(|held| *held = Some(self.live[&event].context));
    }

    /// Notes a violation unless the object is live.
    fn find(&mut self, call: &str, handle: usize) -> Option<&mut Object> {
        if !self.live.contains_key(&handle) {
            self.violations.push(format!("{call} on {handle:#x}, which is not live"));
        }
        self.live.get_mut(&handle)
    }

    /// Gives up a reference, and says whether there was one.
    fn remove(&mut self, call: &str, handle: usize) -> bool {
        let Some(object) = self.find(call, handle) else { return false };
        object.references -= 1;
        let Object { origin, context, references, bytes, .. } = *object;
        // The specification's note on `clSetUserEventStatus` makes this undefined.
        if call != "clReleaseEvent" && self.unset_events.values().any(|&held| held == Some(context))
        {
            self.violations
                .push(format!("{call} after {origin}, while a command waits for a user event"));
        }
        if references == 0 {
            self.live.remove(&handle);
            // SVM and USM are gone at once. The real driver tells when a buffer is.
            if call != "clReleaseMemObject" {
                self.usage.remove(bytes);
            }
            self.failed_events.remove(&handle);
            self.unset_events.retain(|&event, held| event != handle || held.is_some());
        }
        true
    }
}
