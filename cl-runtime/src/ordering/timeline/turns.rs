//! Makes the launches of one kernel take turns, where PoCL before version 6 would abort the process.
//!
//! That driver keeps one list of loaded machine code for the whole process. When a launch starts,
//! it counts itself on an entry that suits its grid, and adds an entry if its grid is wider than any
//! before. When it ends, it takes itself off the kernel's *newest* entry. So if two launches of a
//! kernel run at once with different grids, a count can go below zero, and an assertion fails. It
//! does not matter whether they are of one context, or even of one program.
//!
//! So each kernel name has a [`Line`]. The launches that it has let go are either all of one
//! [`Shape`], or all on one in-order queue. Any other launch is enqueued behind a user event, which
//! a thread sets when the launch's turn has come. The host never blocks, and nothing is added to a
//! launch that meets no other.
//!
//! A launch that may be stuck behind a gate must not hold up the others. It waits in line until
//! the commands that it comes after have ended, and others overtake it meanwhile.
//!
//! PoCL counts the references of each command. So unlike a gate, these user events hold back no release.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use super::Timeline;
use crate::Result;
use crate::driver::{Event, Gates, pause};
use crate::error::fail;
use crate::sync::lock;

/// Names the line of a kernel. PoCL tells kernels apart by more, so two may share a line needlessly.
pub(crate) struct Rota(Arc<Key>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    name: String,
    requires_group_size: bool,
}

/// The global size of a grid, and whether it has an offset. Launches that agree in it share an entry.
pub(crate) type Shape = ([usize; 3], bool);

/// One launch's request for a turn.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub rota: &'a Rota,
    pub shape: Shape,
}

struct Lines {
    by_kernel: BTreeMap<Arc<Key>, Line>,
    /// Whether the thread that lets waiting launches go is running.
    has_usher: bool,
}

static LINES: Mutex<Lines> = Mutex::new(Lines { by_kernel: BTreeMap::new(), has_usher: false });

#[derive(Default)]
struct Line {
    running: Running,
    /// The oldest is first.
    waiting: VecDeque<Waiting>,
}

/// The launches that have been let go, and may not have ended.
#[derive(Default)]
struct Running {
    events: Vec<Event>,
    /// What all of them have in common.
    shared: Traits,
}

/// Launches cannot go wrong together if they agree in one of these.
#[derive(Clone, Copy, Default)]
struct Traits {
    shape: Option<Shape>,
    /// The address of the timeline, if that is in order.
    queue: Option<usize>,
}

struct Waiting {
    traits: Traits,
    gates: Arc<Gates>,
    /// The commands that the launch comes after.
    after: Vec<Event>,
    /// The user event that the launch waits for.
    go: Event,
    launch: Event,
}

/// Has `send` enqueue a launch on `timeline`, after `wait_list` and once its turn has come.
///
/// `barrier` is the latest one of an out-of-order queue.
pub(super) fn take<T>(
    turn: Turn,
    timeline: &Arc<Timeline>,
    barrier: Option<&Event>,
    wait_list: &mut Vec<Event>,
    send: impl FnOnce(&[Event]) -> Result<(T, Event)>,
) -> Result<(T, Event)> {
    let queue = timeline.in_order.then_some(Arc::as_ptr(timeline).addr());
    let (traits, gates) = (Traits { shape: Some(turn.shape), queue }, &timeline.common.gates);
    let Lines { by_kernel, has_usher } = &mut *lock(&LINES);
    let line = by_kernel.entry(turn.rota.0.clone()).or_default();
    let is_first = line.waiting.is_empty() && line.running.allows(traits);
    let is_free = is_first && !gates.any_is_closed();
    let after = if is_free { Vec::new() } else { timeline.predecessors(barrier, wait_list)? };
    // An event cannot be cloned only if its device is lost, and then its launch does not run.
    if is_first && line.running.covers(&after) {
        let (value, launch) = send(wait_list)?;
        launch.try_clone().into_iter().for_each(|launch| line.running.add(traits, launch));
        return Ok((value, launch));
    }

    if !*has_usher
        && let Err(error) = thread::Builder::new().name("cl-runtime turns".into()).spawn(usher)
    {
        fail!(OutOfMemory, "cannot start the thread that lets launches take turns: {error}");
    }
    *has_usher = true;
    let go = timeline.queue.user_event()?;
    wait_list.push(go.try_clone()?);
    let (value, launch) = send(wait_list).inspect_err(|_| drop(go.end(0)))?;
    let _ = timeline.report(timeline.flush());
    match launch.try_clone() {
        Ok(launch) => {
            line.waiting.push_back(Waiting { traits, gates: gates.clone(), after, go, launch })
        }
        Err(_) => drop(go.end(0)),
    }
    Ok((value, launch))
}

impl Timeline {
    /// The commands that the next one comes after directly, if it has this wait list.
    fn predecessors(&self, barrier: Option<&Event>, wait_list: &[Event]) -> Result<Vec<Event>> {
        let backlog = lock(&self.backlog);
        let previous = if self.in_order { backlog.events().next_back() } else { barrier };
        wait_list.iter().chain(previous).map(Event::try_clone).collect()
    }
}

impl Rota {
    pub fn of(name: &str, requires_group_size: bool) -> Self {
        let key = Arc::new(Key { name: name.into(), requires_group_size });
        let lines = &mut lock(&LINES).by_kernel;
        if let Some((known, _)) = lines.get_key_value(&key) {
            return Self(known.clone());
        }
        lines.insert(key.clone(), Line::default());
        Self(key)
    }

    /// Calls `compile`, which makes the driver load these kernels, while none of them is running.
    ///
    /// Asking for a program's binary adds an entry for each kernel. Only that of a kernel which
    /// requires a work-group size can be mistaken for a launch's.
    pub fn between_launches<T>(names: &[String], compile: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        loop {
            let mut locked = lock(&LINES);
            let lines = &mut locked.by_kernel;
            // While nothing waits for the usher, the running launches end though the lock is held.
            let can_wait = lines.values().all(|line| line.waiting.is_empty());
            let mut lines = lines
                .iter_mut()
                .filter(|(key, _)| key.requires_group_size && names.contains(&key.name));
            if lines.all(|(_, line)| {
                line.running
                    .events
                    .iter()
                    .filter(|_| can_wait)
                    .for_each(|event| drop(event.wait()));
                line.running.is_over()
            }) {
                return compile();
            }
            drop(locked);
            thread::sleep(pause(start.elapsed()));
        }
    }

    /// Lets each launch go whose turn has come.
    pub(in crate::ordering) fn advance_all() {
        lock(&LINES).advance();
    }

    /// Releases the events of launches that have ended, since they hold their queue and context.
    pub(in crate::ordering) fn forget_ended() {
        let mut lines = lock(&LINES);
        lines.advance();
        lines.by_kernel.retain(|key, Line { running, waiting }| {
            running.events.retain(|event| !has_ended(event));
            Arc::strong_count(key) > 1 || !running.events.is_empty() || !waiting.is_empty()
        });
    }
}

/// Lets waiting launches go, and ends when none is left. PoCL calls no callback after a failure.
fn usher() {
    let mut latest = Instant::now();
    loop {
        thread::sleep(pause(latest.elapsed()));
        let mut lines = lock(&LINES);
        if lines.advance() {
            latest = Instant::now();
        }
        lines.has_usher = lines.by_kernel.values().any(|line| !line.waiting.is_empty());
        if !lines.has_usher {
            return;
        }
    }
}

impl Lines {
    /// Whether it has let a launch go.
    fn advance(&mut self) -> bool {
        self.by_kernel.values_mut().fold(false, |any, line| line.advance() | any)
    }
}

impl Line {
    /// Whether it has let a launch go.
    ///
    /// A launch that is let go must end without the host's help, because others wait for it. That
    /// holds if the same is known of each command that it comes after. It also holds if its context
    /// has no closed gate and it overtakes no launch in this line, since it may depend on that one.
    fn advance(&mut self) -> bool {
        let (before, mut index) = (self.waiting.len(), 0);
        // The in-order queues whose launches have been found not to be ready.
        let mut stuck = Vec::new();
        while let Some(Waiting { traits, gates, after, .. }) = self.waiting.get(index) {
            if traits.queue.is_some_and(|queue| stuck.contains(&queue)) {
                index += 1;
                continue;
            }
            if (index > 0 || gates.any_is_closed()) && !self.running.covers(after) {
                stuck.extend(traits.queue);
                index += 1;
                continue;
            }
            if !self.running.allows(*traits) {
                break;
            }
            let Some(Waiting { traits, go, launch, .. }) = self.waiting.remove(index) else {
                break;
            };
            let _ = go.end(0);
            self.running.add(traits, launch);
        }
        self.waiting.len() < before
    }
}

impl Running {
    fn allows(&mut self, new: Traits) -> bool {
        self.shared.and(new).is_any() || self.is_over()
    }

    /// Whether each of these commands has ended, or is the latest launch that has been let go.
    fn covers(&self, commands: &[Event]) -> bool {
        let is_latest = |command| self.events.last().is_some_and(|latest| latest.is(command));
        commands.iter().all(|command| is_latest(command) || has_ended(command))
    }

    fn is_over(&mut self) -> bool {
        while self.events.pop_if(|event| has_ended(event)).is_some() {}
        self.events.is_empty()
    }

    fn add(&mut self, traits: Traits, launch: Event) {
        let shared = self.shared.and(traits);
        // A change of shape on one queue need not be remembered once the earlier shape has ended.
        let is_alone = (self.events.is_empty() || shared.shape.is_none()) && self.is_over();
        self.shared = if is_alone { traits } else { shared };
        if self.shared.queue.is_some() {
            // The new launch ends after all the others.
            self.events.clear();
        } else if self.events.len() == self.events.capacity() {
            self.events.retain(|event| !has_ended(event));
            // Room for as many again keeps the cost of these sweeps constant per launch.
            self.events.reserve(self.events.len());
        }
        self.events.push(launch);
    }
}

impl Traits {
    /// Those that both have.
    fn and(self, other: Self) -> Self {
        Self {
            shape: self.shape.filter(|_| self.shape == other.shape),
            queue: self.queue.filter(|_| self.queue == other.queue),
        }
    }

    fn is_any(self) -> bool {
        self.shape.is_some() || self.queue.is_some()
    }
}

/// A driver that does not tell has lost its device, and runs nothing any more.
fn has_ended(event: &Event) -> bool {
    event.has_ended().unwrap_or(true)
}
