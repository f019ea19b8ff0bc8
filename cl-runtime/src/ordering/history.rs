//! The commands that an allocation's next user may have to wait for.

use std::sync::{Arc, Mutex};

use super::Timeline;
use crate::Result;
use crate::driver::Event;
use crate::sync::lock;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub(crate) struct History(Mutex<Uses>);

#[derive(Default)]
struct Uses {
    writer: Option<Use>,
    /// The readers since then: the last of each in-order queue, and others that may still run.
    readers: Vec<Use>,
}

pub(super) struct Use {
    pub event: Event,
    pub timeline: Arc<Timeline>,
}

impl History {
    /// Visits the commands that must end before one with this `access` starts.
    pub(super) fn conflicts(
        &self,
        access: Access,
        visit: impl FnMut(&Use) -> Result<()>,
    ) -> Result<()> {
        let uses = lock(&self.0);
        let readers = if access == Access::Write { &uses.readers[..] } else { &[] };
        uses.writer.iter().chain(readers).try_for_each(visit)
    }

    /// Notes a command that was ordered after its [`History::conflicts`].
    pub(super) fn record(&self, access: Access, latest: Use) {
        let Uses { writer, readers } = &mut *lock(&self.0);
        if access == Access::Write {
            readers.clear();
            *writer = Some(latest);
        } else if let Some(earlier) =
            readers.iter_mut().find(|reader| latest.timeline.follows(reader))
        {
            *earlier = latest;
        } else {
            if readers.len() == readers.capacity() {
                readers.retain(|reader| !reader.event.has_ended().unwrap_or(false));
                // Room for as many again keeps the cost of these sweeps constant per command.
                readers.reserve(readers.len());
            }
            readers.push(latest);
        }
    }
}
