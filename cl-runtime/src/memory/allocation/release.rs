//! Gives back to the driver what an allocation holds: its maps, and on drop its memory.

use std::{iter, mem};

use super::backing::Backing;
use super::maps::{MapId, Mapping};
use super::pool::Spare;
use super::state::Allocation;
use crate::Result;
use crate::driver::{self, Command, Place};
use crate::ordering::Access;
use crate::profile::{CommandKind, Label};
use crate::sync::lock;

impl Allocation {
    /// Undoes one map, if it is in force.
    ///
    /// # Safety
    ///
    /// The host does not use the map's bytes again.
    pub(in crate::memory) unsafe fn unmap(&self, id: MapId) -> Result<()> {
        let found = lock(&self.maps).in_force.extract_if(.., |(known, _)| *known == id).next();
        found.map_or(Ok(()), |(_, mapping)| self.undo(mapping))
    }

    /// Undoes the maps of forgotten guards. The exclusive borrow proves that no guard is in use.
    #[inline]
    pub fn reclaim_maps(&mut self) {
        if self.history.reunite() {
            self.undo_all();
        }
    }

    #[cold]
    fn undo_all(&self) {
        let in_force = mem::take(&mut lock(&self.maps).in_force);
        // `undo` records a failure in the context, so the next command reports it.
        in_force.into_iter().for_each(|(_, mapping)| drop(self.undo(mapping)));
    }

    /// Enqueues the command that ends `mapping`, whose bytes the host no longer uses.
    fn undo(&self, mapping: Mapping) -> Result<()> {
        let Mapping { mapped, offset, size, access, call_site, ref timeline, .. } = mapping;
        let was_written = mapping.is_ready && access == Access::Write;
        if let Some(copy) = mapping.realigned().filter(|_| was_written) {
            // SAFETY: the map is ready and still in force, so `mapped` is valid for writing `size`
            // bytes. `copy` is a separate block of that size.
            unsafe { copy.copy_to_nonoverlapping(mapped, size) };
        }
        self.note_if_pinned(&mapping, false);

        let touch = self.history.touch(access).despite_maps();
        let submit = |enqueue: &dyn Fn(Command) -> Result<()>| {
            // An unmap names its map only by an address, which several read maps can share. So the
            // unmap waits for each map command that returned this address. It goes to the queue of
            // the latest such command, so that it holds up no other queue.
            let mut maps = lock(&self.maps);
            let running = maps.running_at(mapped.addr()).filter_map(|map| map.event().transpose());
            let running: Vec<_> = running.collect::<Result<_>>()?;
            let timeline = running.last().map_or(timeline, |(theirs, _)| theirs);
            running.iter().try_for_each(|(_, event)| timeline.hold_until(event))?;
            let label = Label { call_site, ..Label::new(CommandKind::Unmap, size) };
            timeline.submit(label, iter::once(touch), enqueue)
        };
        let outcome = match (self.place().plus(offset), &mapping.copy) {
            (Place::Object(object, _), _) => {
                // SAFETY: mapping `object` returned `mapped`, and the host no longer uses the
                // bytes.
                submit(&|command| unsafe { command.unmap(object, mapped) })
            }
            (place, Some(copy)) if mapped.is_null() && was_written => {
                // SAFETY: `copy` has `size` bytes. It is retired below, so it outlives the command.
                submit(&|command| unsafe { command.write(place, copy.bytes.as_ptr(), size) })
            }
            _ => Ok(()),
        };
        self.history.remove_map(access);
        // A failure loses what the host wrote, and a guard's `Drop` cannot return the error.
        let outcome = timeline.report(outcome);
        if let Some(copy) = mapping.copy.filter(|_| mapped.is_null()) {
            self.context.schedule().retire(size, Box::new(copy));
        }
        outcome
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if driver::is_forked() {
            return;
        }
        self.reclaim_maps();
        let (context, size) = (&self.context, self.size);
        let footprint = context.footprint(size, self.alignment);
        // In each tuple the sub-buffers come first, so they are dropped before the memory under
        // them.
        let kept: Box<dyn Send> = match (self.sub_buffers.take(), &self.backing) {
            // A buffer with sub-buffers stays out of the pool, because they would be destroyed
            // while the commands of its next owner run.
            (None, Backing::Pooled(memory)) if !*self.is_exposed.get_mut() => {
                let (options, history) = (self.options, mem::take(&mut self.history));
                return context.keep_spare(Spare { memory: memory.clone(), options, history });
            }
            (None, Backing::Object(_) | Backing::Pooled(_)) => {
                return context.schedule().count_released(footprint, &self.history);
            }
            (sub_buffers, Backing::Object(_) | Backing::Pooled(_)) => Box::new(sub_buffers),
            (sub_buffers, Backing::Host(host)) => Box::new((sub_buffers, host.clone())),
            (sub_buffers, Backing::Svm(svm)) => Box::new((sub_buffers, svm.clone())),
            (_, Backing::Usm(usm)) => Box::new(usm.clone()),
        };
        context.schedule().retire(footprint, kept);
    }
}
