//! Names one command, for as long as others may have to wait for it.

use std::sync::{Arc, Weak};

use super::Timeline;
use crate::Result;
use crate::driver::Event;
use crate::sync::lock;

/// A command, by its queue and its number there.
///
/// A stamp holds neither the queue nor the command's event, which would hold the driver's queue. So
/// a buffer does not keep alive the queues that it has been used on. A timeline lives until its
/// commands have ended, so if a stamp's timeline is gone, the stamp's command has ended.
#[derive(Clone)]
pub(crate) struct Stamp {
    timeline: Weak<Timeline>,
    pub(super) number: u64,
}

impl Stamp {
    pub(super) fn new(timeline: &Arc<Timeline>, number: u64) -> Self {
        Self { timeline: Arc::downgrade(timeline), number }
    }

    /// Whether this command is on `timeline` and that is in order, so that a new command there runs
    /// after this one without a wait list.
    pub(in crate::ordering) fn precedes(&self, timeline: &Arc<Timeline>) -> bool {
        timeline.in_order && self.timeline.as_ptr() == Arc::as_ptr(timeline)
    }

    /// Whether the command has ended. If it has failed, the context records that.
    pub fn has_ended(&self) -> bool {
        self.timeline.upgrade().is_none_or(|timeline| {
            lock(&timeline.backlog).has_ended(self.number, &timeline.common.failure)
        })
    }

    /// The command's timeline and its event, unless the command is known to have ended.
    pub fn event(&self) -> Result<Option<(Arc<Timeline>, Event)>> {
        let Some(timeline) = self.timeline.upgrade() else { return Ok(None) };
        let event = lock(&timeline.backlog).get(self.number).map(Event::try_clone);
        let Some(event) = event.transpose()? else { return Ok(None) };
        // An event of another queue may never end unless that queue is flushed.
        timeline.queue.flush()?;
        Ok(Some((timeline, event)))
    }

    /// Waits for the command, and fails if any command of its context is known to have failed.
    pub fn wait(&self) -> Result<()> {
        self.event()?.map_or(Ok(()), |(timeline, event)| timeline.report(event.wait()))
    }
}
