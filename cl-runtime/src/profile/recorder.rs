//! Keeps each command's event until the device has timed it.

use std::collections::{HashSet, VecDeque};
use std::mem;
use std::ops::Range;
use std::panic::Location;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::clock::{Clock, now};
use super::trace::{self, Track};
use super::{CommandKind, Guard, Profile, TimedCommand};
use crate::driver::{self, Event};
use crate::sync::lock;
use crate::{Device, Result};

/// The most commands that are kept for a profile.
const KEPT: usize = 1 << 20;
/// With this many events, enqueueing collects as waiting does.
const BATCH: usize = 64;

/// What a command is called in a profile.
///
/// Each function between the user's code and a label has `#[track_caller]`, and no closure is one.
#[derive(Clone, Copy)]
pub(crate) struct Label<'a> {
    pub kind: CommandKind,
    pub name: &'a str,
    pub bytes: usize,
    pub guards: Option<&'a Arc<[Guard]>>,
    pub call_site: &'static Location<'static>,
}

impl Label<'static> {
    #[track_caller]
    pub fn new(kind: CommandKind, bytes: usize) -> Self {
        Self { kind, name: kind.name(), bytes, guards: None, call_site: Location::caller() }
    }
}

impl<'a> Label<'a> {
    #[inline]
    #[track_caller]
    pub fn kernel(name: &'a str) -> Self {
        Self {
            kind: CommandKind::Kernel,
            name,
            bytes: 0,
            guards: None,
            call_site: Location::caller(),
        }
    }
}

/// One queue's commands, numbered from 0.
pub(crate) struct Recorder {
    /// Whether the user wants profiles. Otherwise it only serves the trace.
    pub(super) is_asked_for: bool,
    clock: Clock,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each has the host's times until its event tells better.
    running: VecDeque<(TimedCommand, Option<Event>)>,
    ended: VecDeque<TimedCommand>,
    /// The number of the first that is running.
    collected: u64,
    omitted: u64,
    names: HashSet<Arc<str>>,
    track: Option<Track>,
}

impl Recorder {
    /// Whether a new queue needs one. It fails if the trace cannot be written.
    pub fn is_needed(is_asked_for: bool) -> Result<bool> {
        Ok(trace::is_on()? || is_asked_for)
    }

    /// `idle` is the queue, which profiles, if it has no work that a wait would be held up by.
    pub fn new(device: &Device, idle: Option<&driver::Queue>, is_asked_for: bool) -> Self {
        let state = State { track: Track::new(device), ..State::default() };
        Self { is_asked_for, clock: Clock::of(device.id(), idle), state: Mutex::new(state) }
    }

    /// Notes a command that the host began at `start`. One without an event has just ended.
    pub fn add(&self, label: Label, start: Duration, event: Option<Event>) {
        let Label { kind, name, bytes, guards, call_site } = label;
        let end = if event.is_some() { start } else { now() };
        let mut state = lock(&self.state);
        let name = state.names.get(name).cloned().unwrap_or_else(|| name.into());
        state.names.insert(name.clone());
        let (queued, submitted, guards) = (start, start, guards.cloned());
        let command =
            TimedCommand { name, guards, kind, bytes, queued, submitted, start, end, call_site };
        state.running.push_back((command, event));
        if state.running.len().is_multiple_of(BATCH) {
            drop(state);
            self.collect();
        }
    }

    /// Takes the times of the commands up to the first that has not ended.
    pub fn collect(&self) {
        let state = &mut *lock(&self.state);
        let has_ended = |(_, event): &mut (_, Option<Event>)| {
            event.as_ref().is_none_or(|event| event.has_ended().unwrap_or(true))
        };
        while let Some((mut command, event)) = state.running.pop_front_if(has_ended) {
            if let Some(times) = event.and_then(|event| event.times()) {
                [command.queued, command.submitted, command.start, command.end] =
                    self.clock.translate(command.queued, times);
            }
            state.collected += 1;
            if let Some(track) = &mut state.track {
                track.add(&command);
            }
            if self.is_asked_for {
                if state.ended.len() == KEPT {
                    state.ended.pop_front();
                    state.omitted += 1;
                }
                state.ended.push_back(command);
            }
        }
        if let Some(track) = &mut state.track {
            track.flush();
        }
    }

    /// The number of the next command.
    pub(super) fn count(&self) -> u64 {
        let state = lock(&self.state);
        state.collected + state.running.len() as u64
    }

    pub(super) fn copy(&self, numbers: Range<u64>) -> Profile {
        let state = lock(&self.state);
        let oldest = state.collected - state.ended.len() as u64;
        let index = |number: u64| (number.clamp(oldest, state.collected) - oldest) as usize;
        let commands = state.ended.range(index(numbers.start)..index(numbers.end)).cloned();
        let omitted = numbers.end - numbers.start - commands.len() as u64;
        Profile { commands: commands.collect(), omitted }
    }

    pub(super) fn take(&self) -> Profile {
        let State { ended, omitted, .. } = &mut *lock(&self.state);
        Profile { commands: mem::take(ended).into(), omitted: mem::take(omitted) }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_commands_are_kept_and_the_others_are_counted() {
        let recorder =
            Recorder { is_asked_for: true, clock: Clock::default(), state: Mutex::default() };
        for bytes in 0..KEPT + 3 {
            recorder.add(Label::new(CommandKind::Create, bytes), Duration::ZERO, None);
        }
        recorder.collect();
        let summary = |profile: Profile| (profile.omitted, profile.commands[0].bytes);
        assert_eq!(summary(recorder.copy(1..10)), (2, 3));
        assert_eq!(summary(recorder.take()), (3, 3));
        assert_eq!(recorder.take(), Profile::default());
    }
}
