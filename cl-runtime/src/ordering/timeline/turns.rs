//! Makes the launches of one kernel take turns, where PoCL before version 6 would abort the
//! process.
//!
//! That driver keeps one list of loaded machine code for the whole process. A launch that starts
//! adds one to the count of an entry that suits its grid, and first makes a new entry if its grid
//! is wider than any before. A launch that ends subtracts one from the kernel's *newest* entry. So
//! if two launches of a kernel run at once with different grids, a count can go below zero, and an
//! assertion fails. That happens even if the launches are of different contexts or different
//! programs.
//!
//! So each kernel name has a [`Line`]. The launches that a line lets run together either all have
//! one [`Shape`], or are all on one in-order queue. Any other launch is enqueued behind a user
//! event, which the dispatcher thread sets when the launch's turn has come. The host never blocks,
//! and a launch that meets no other launch gets no user event.
//!
//! A launch that may be stuck behind a gate must not hold up the others. It waits in line until
//! the commands that it comes after have ended, and other launches overtake it meanwhile.
//!
//! Unlike a gate, these user events do not delay the release of any object, because PoCL retains
//! the objects of each command.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use super::Timeline;
use crate::Result;
use crate::driver::{Event, Gates, pause};
use crate::error::fail;
use crate::sync::lock;

/// A kernel's handle to its [`Line`]. Two different kernels of one name share a line, which is safe
/// though PoCL would tell them apart.
pub(crate) struct Rota(Arc<Key>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    name: String,
    requires_group_size: bool,
}

/// The global size of a grid, and whether it has an offset. Launches of one shape use one entry of
/// PoCL's.
pub(crate) type Shape = ([usize; 3], bool);

/// One launch's request for a turn.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub rota: &'a Rota,
    pub shape: Shape,
}

struct Lines {
    by_kernel: BTreeMap<Arc<Key>, Line>,
    /// Whether the [`dispatcher`] thread is running.
    has_dispatcher: bool,
}

static LINES: Mutex<Lines> =
    Mutex::new(Lines { by_kernel: BTreeMap::new(), has_dispatcher: false });

/// The launches of one kernel that are running, or are waiting for their turn.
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
    /// What all these launches have in common.
    shared: Likeness,
}

/// Launches may be let go together if they all have the same `shape`, or all the same `queue`.
#[derive(Clone, Copy, Default)]
struct Likeness {
    shape: Option<Shape>,
    /// The address of the launch's timeline, if its queue is in order.
    queue: Option<usize>,
}

struct Waiting {
    likeness: Likeness,
    gates: Arc<Gates>,
    /// The commands that the launch comes after.
    after: Vec<Event>,
    /// The user event that the launch waits for.
    go: Event,
    launch: Event,
}

/// Has `send` enqueue a launch on `timeline`, after `wait_list` and once its turn has come.
///
/// `barrier` is the queue's latest barrier, if the queue is out of order.
pub(super) fn take<T>(
    turn: Turn,
    timeline: &Arc<Timeline>,
    barrier: Option<&Event>,
    wait_list: &mut Vec<Event>,
    send: impl FnOnce(&[Event]) -> Result<(T, Event)>,
) -> Result<(T, Event)> {
    let queue = timeline.in_order.then_some(Arc::as_ptr(timeline).addr());
    let (likeness, gates) = (Likeness { shape: Some(turn.shape), queue }, &timeline.common.gates);
    let Lines { by_kernel, has_dispatcher } = &mut *lock(&LINES);
    let line = by_kernel.entry(turn.rota.0.clone()).or_default();
    let is_first = line.waiting.is_empty() && line.running.allows(likeness);
    let is_free = is_first && !gates.any_is_closed();
    let after = if is_free { Vec::new() } else { timeline.predecessors(barrier, wait_list)? };
    // Cloning the launch's event fails only if the device is lost. Then the launch does not run,
    // and the line need not know of it.
    if is_first && line.running.covers(&after) {
        let (value, launch) = send(wait_list)?;
        launch.try_clone().into_iter().for_each(|launch| line.running.add(likeness, launch));
        return Ok((value, launch));
    }

    if !*has_dispatcher
        && let Err(error) = thread::Builder::new().name("cl-runtime turns".into()).spawn(dispatcher)
    {
        fail!(OutOfMemory, "cannot start the thread that lets launches take turns: {error}");
    }
    *has_dispatcher = true;
    let go = timeline.queue.user_event()?;
    wait_list.push(go.try_clone()?);
    let (value, launch) = send(wait_list).inspect_err(|_| drop(go.end(0)))?;
    let _ = timeline.report(timeline.flush());
    match launch.try_clone() {
        Ok(launch) => {
            line.waiting.push_back(Waiting { likeness, gates: gates.clone(), after, go, launch })
        }
        Err(_) => drop(go.end(0)),
    }
    Ok((value, launch))
}

impl Timeline {
    /// The commands that the queue's next command directly comes after, if it has this wait list.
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

    /// Calls `compile` at a moment when none of the kernels in `names` is running.
    ///
    /// `compile` asks for a program's binary, which makes PoCL add an entry for each kernel. A
    /// launch can mistake that entry for its own only if the kernel requires a work-group size, so
    /// only such kernels are waited for.
    pub fn between_launches<T>(names: &[String], compile: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        loop {
            let mut locked = lock(&LINES);
            let lines = &mut locked.by_kernel;
            // The dispatcher needs the lock that is held here. So blocking on a running launch is
            // safe only while no launch waits for the dispatcher.
            let can_wait = lines.values().all(|line| line.waiting.is_empty());
            let mut lines = lines
                .iter_mut()
                .filter(|(key, _)| key.requires_group_size && names.contains(&key.name));
            if lines.all(|(_, Line { running, .. })| {
                running.events.iter().filter(|_| can_wait).for_each(|event| drop(event.wait()));
                running.is_over()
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

/// The thread that lets waiting launches go, and ends when none is left. It polls, because PoCL
/// calls no event callback after a failure.
fn dispatcher() {
    let mut latest = Instant::now();
    loop {
        thread::sleep(pause(latest.elapsed()));
        let mut lines = lock(&LINES);
        if lines.advance() {
            latest = Instant::now();
        }
        lines.has_dispatcher = lines.by_kernel.values().any(|line| !line.waiting.is_empty());
        if !lines.has_dispatcher {
            return;
        }
    }
}

impl Lines {
    /// Advances every line, and says whether any launch was let go.
    fn advance(&mut self) -> bool {
        self.by_kernel.values_mut().fold(false, |any, line| line.advance() | any)
    }
}

impl Line {
    /// Lets go each waiting launch whose turn has come, and says whether there was any.
    ///
    /// Other launches wait for a launch that is let go, so that launch must be able to end without
    /// the host's help. It can in two cases:
    ///
    /// - Each command that it comes after has ended, or is the latest launch that was let go.
    /// - Its context has no closed gate, and it is first in line. A launch further back may depend
    ///   on one that it would overtake.
    fn advance(&mut self) -> bool {
        let (before, mut index) = (self.waiting.len(), 0);
        // The in-order queues whose launches have been found not to be ready.
        let mut stuck = Vec::new();
        while let Some(Waiting { likeness, gates, after, .. }) = self.waiting.get(index) {
            if likeness.queue.is_some_and(|queue| stuck.contains(&queue)) {
                index += 1;
                continue;
            }
            if (index > 0 || gates.any_is_closed()) && !self.running.covers(after) {
                stuck.extend(likeness.queue);
                index += 1;
                continue;
            }
            if !self.running.allows(*likeness) {
                break;
            }
            let Some(Waiting { likeness, go, launch, .. }) = self.waiting.remove(index) else {
                break;
            };
            let _ = go.end(0);
            self.running.add(likeness, launch);
        }
        self.waiting.len() < before
    }
}

impl Running {
    /// Whether a launch with the likeness `new` may start now.
    fn allows(&mut self, new: Likeness) -> bool {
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

    fn add(&mut self, likeness: Likeness, launch: Event) {
        let shared = self.shared.and(likeness);
        // If the earlier launches have ended, the new launch need not be compared with them any
        // more. The driver is asked about them only if they differ from the new launch in shape.
        let is_alone = (self.events.is_empty() || shared.shape.is_none()) && self.is_over();
        self.shared = if is_alone { likeness } else { shared };
        if self.shared.queue.is_some() {
            // All launches are on one in-order queue, so the new launch ends after all the others.
            self.events.clear();
        } else if self.events.len() == self.events.capacity() {
            self.events.retain(|event| !has_ended(event));
            // With the capacity at least twice the length, these sweeps cost a constant time per
            // launch.
            self.events.reserve(self.events.len());
        }
        self.events.push(launch);
    }
}

impl Likeness {
    /// The shape and the queue, each only if both launches agree in it.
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

/// If the driver cannot tell, it has lost its device and runs nothing any more, so the answer is
/// yes.
fn has_ended(event: &Event) -> bool {
    event.has_ended().unwrap_or(true)
}
