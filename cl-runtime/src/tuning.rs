//! Finds the fastest of several ways to do some work, and remembers it.

use std::fmt::{self, Debug};
use std::time::Duration;

use crate::error::fail;
use crate::program::Note;
use crate::{Error, Kernel, Queue, Result};

/// How often a candidate is timed, after one run that builds its kernels.
const ROUNDS: usize = 7;
/// A candidate whose best time is over twice that of another is given up after two rounds.
const HOPELESS: (u32, usize) = (2, 2);

/// What [`Queue::tune`] has found. It prints as a table.
#[derive(Clone, Debug)]
#[must_use = "`best` has the candidate to use"]
pub struct Tuning<C> {
    /// At least one has a time.
    trials: Vec<Trial<C>>,
    is_from_cache: bool,
}

/// How one candidate has fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial<C> {
    /// The candidate.
    pub candidate: C,
    /// The median time that its commands took on the device, unless it was refused.
    pub time: Option<Duration>,
    /// Why it was refused. The disk cache does not keep that.
    pub refusal: Option<Error>,
}

impl Queue {
    /// Finds the candidate with which `run` takes the least time on the device.
    ///
    /// **`run` is called many times,** up to eight for each candidate, or not at all. So give it buffers whose contents may be lost.
    /// Only what it enqueues to the queue that it is given is timed. A candidate for which it fails is passed over.
    ///
    /// The disk cache keeps the times, under the device, its driver, the sources of `kernels`, the candidates' `Debug` text and `key`.
    /// Put into `key` whatever else decides, such as the size of the problem.
    ///
    /// ```
    /// use cl_runtime::prelude::*;
    ///
    /// #[cl_kernel(source = "kernel void clear(global int *x) { x[get_global_id(0)] = 0; }")]
    /// fn clear(x: &mut [i32]);
    ///
    /// let queue = Queue::best()?;
    /// let mut x = Buffer::zeroed(&queue, 1024)?;
    /// let tuning = queue.tune([kernel!(clear)], "1024", [32, 64, 100], |queue, &group| {
    ///     launch!(queue, (1024, group), clear(&mut x))
    /// })?;
    /// assert_ne!(*tuning.best(), 100, "that does not divide the grid");
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no candidate, all are refused, or `run` enqueues nothing to its queue. Also as for [`Queue::finish`], so a fault ends the tuning.
    pub fn tune<C: Debug>(
        &self,
        kernels: impl IntoIterator<Item = Kernel>,
        key: &str,
        candidates: impl IntoIterator<Item = C>,
        mut run: impl FnMut(&Self, &C) -> Result<()>,
    ) -> Result<Tuning<C>> {
        let candidates = Vec::from_iter(candidates);
        let sources = String::from_iter(kernels.into_iter().map(|kernel| kernel.recipe()));
        // Instrumented kernels say nothing about the plain ones.
        let note = Note::find(self.device(), &format!("{key:?} {candidates:?}\n{sources}"))
            .filter(|_| !self.context().is_sanitizing());
        let known =
            note.as_ref().and_then(Note::read).and_then(|bytes| decode(&bytes, candidates.len()));
        let is_from_cache = known.is_some();
        let outcomes = match known {
            Some(times) => Vec::from_iter(times.into_iter().map(|time| (time, None))),
            None => self.with_timed_twin(|twin| {
                measure(twin, candidates.len(), &mut |index| run(twin, &candidates[index]))
            })?,
        };
        let trials = candidates.into_iter().zip(outcomes);
        let trials = Vec::from_iter(trials.map(|(candidate, (time, refusal))| Trial {
            candidate,
            time,
            refusal,
        }));
        if trials.iter().all(|trial| trial.time.is_none()) {
            let Some(Trial { candidate, refusal: Some(error), .. }) = trials.into_iter().next()
            else {
                fail!(InvalidInput, "there is no candidate to tune");
            };
            return Err(
                error.during(format_args!("every candidate is refused, first {candidate:?}"))
            );
        }
        if let Some(note) = note.filter(|_| !is_from_cache) {
            note.write(encode(trials.iter().map(|trial| trial.time)));
        }
        Ok(Tuning { trials, is_from_cache })
    }

    /// Lends `work` a profiling queue on the same device.
    fn with_timed_twin<R>(&self, work: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        self.finish()?;
        self.context().schedule().with_second_queue(|| {
            work(&Self::builder(self.context()).device(self.device()).profiling().build()?)
        })
    }
}

/// The time or the refusal of each of `count` candidates. They take turns, so that a device's drift falls on all.
fn measure(
    queue: &Queue,
    count: usize,
    run: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<Vec<(Option<Duration>, Option<Error>)>> {
    let mut samples: Vec<Result<Vec<Duration>>> = vec![Ok(Vec::new()); count];
    for round in 0..=ROUNDS {
        let best = samples.iter().flatten().flatten().min().copied().filter(|_| round > HOPELESS.1);
        for (index, own) in samples.iter_mut().enumerate() {
            let Ok(times) = own else { continue };
            if best.is_some_and(|best| times.iter().all(|&time| time > best * HOPELESS.0)) {
                continue;
            }
            let (outcome, profile) = (run(index), queue.take_profile()?);
            match outcome {
                Err(refusal) => *own = Err(refusal),
                Ok(()) if profile.commands().is_empty() => {
                    fail!(
                        InvalidInput,
                        "the closure of `tune` has enqueued nothing to the queue that it is given; use that queue, also for arrays"
                    );
                }
                Ok(()) => times.extend((round > 0).then(|| profile.total())),
            }
        }
    }
    let outcomes = samples.into_iter().map(|own| match own {
        Ok(mut times) => {
            times.sort_unstable();
            (Some(times[times.len() / 2]), None)
        }
        Err(refusal) => (None, Some(refusal)),
    });
    Ok(outcomes.collect())
}

/// Nanoseconds for each candidate, and all ones for one that was refused.
fn encode(times: impl Iterator<Item = Option<Duration>>) -> Vec<u8> {
    times
        .flat_map(|time| time.map_or(u64::MAX, |time| time.as_nanos() as u64).to_le_bytes())
        .collect()
}

fn decode(bytes: &[u8], count: usize) -> Option<Vec<Option<Duration>>> {
    let numbers = bytes.as_chunks().0.iter().map(|&number| u64::from_le_bytes(number));
    let times = Vec::from_iter(
        numbers.map(|number| (number != u64::MAX).then(|| Duration::from_nanos(number))),
    );
    (times.len() == count && times.iter().any(Option::is_some)).then_some(times)
}

impl<C> Tuning<C> {
    /// The fastest candidate.
    pub fn best(&self) -> &C {
        &self.trials[self.fastest()].candidate
    }

    /// As [`Tuning::best`], by value.
    pub fn into_best(mut self) -> C {
        self.trials.swap_remove(self.fastest()).candidate
    }

    /// All candidates, in the order in which they were given.
    pub fn trials(&self) -> &[Trial<C>] {
        &self.trials
    }

    /// Whether the times are those of an earlier call, so that nothing has run.
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    fn fastest(&self) -> usize {
        let times =
            self.trials.iter().enumerate().filter_map(|(index, trial)| Some((trial.time?, index)));
        times.min().map_or(0, |(_, index)| index)
    }
}

impl<C: Debug> fmt::Display for Tuning<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            Vec::from_iter(self.trials.iter().map(|trial| format!("{:?}", trial.candidate)));
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        for (name, Trial { time, refusal, .. }) in names.iter().zip(&self.trials) {
            match (time, refusal) {
                (Some(time), _) => writeln!(f, "{name:width$}  {time:>9.1?}"),
                (_, Some(why)) => writeln!(
                    f,
                    "{name:width$}  refused: {}",
                    why.to_string().lines().next().unwrap_or_default()
                ),
                _ => writeln!(f, "{name:width$}  refused"),
            }?;
        }
        write!(
            f,
            "{} is the fastest{}",
            names[self.fastest()],
            if self.is_from_cache { ", by the disk cache" } else { "" }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Buffer;

    #[test]
    fn a_context_is_not_left_with_the_cost_of_a_second_queue() -> Result<()> {
        let queue = Queue::best()?;
        let (mut x, was_tracked) = (Buffer::zeroed(&queue, 4)?, queue.timeline().is_tracked());
        for value in 1..3u32 {
            queue.with_timed_twin(|twin| x.fill(twin, value))?;
            assert_eq!(
                (queue.timeline().is_tracked(), queue.context().schedule().is_concurrent()),
                (was_tracked, false)
            );
            assert_eq!(x.to_vec(&queue)?, [value; 4]);
        }
        let kept = queue.with_timed_twin(|twin| Ok(twin.clone()))?;
        assert!(queue.timeline().is_tracked() && kept.context().schedule().is_concurrent());
        Ok(())
    }
}
