//! Memory that its owner has dropped, and that a command may still use.

use std::mem;
use std::sync::Mutex;

use super::timeline::Fence;
use crate::Result;
use crate::sync::lock;

#[derive(Default)]
pub(super) struct Retired(Mutex<Vec<Piece>>);

/// The fences that must be passed first, and the memory.
type Piece = (Vec<Fence>, Box<dyn Send>);

impl Retired {
    pub fn add(&self, fences: Result<Vec<Fence>>, memory: Box<dyn Send>) {
        match fences {
            Ok(fences) => lock(&self.0).push((fences, memory)),
            // Nothing will tell when it is free.
            Err(_) => mem::forget(memory),
        }
        self.sweep();
    }

    pub fn sweep(&self) {
        let is_free = |(fences, _): &mut Piece| are_passed(fences);
        let free: Vec<_> = lock(&self.0).extract_if(.., is_free).collect();
        // Dropping one can retire another, so the lock is released first.
        drop(free);
    }
}

fn are_passed(fences: &[Fence]) -> bool {
    fences.iter().all(|fence| fence.is_passed().unwrap_or(false))
}

impl Drop for Retired {
    fn drop(&mut self) {
        // Each queue has waited for its work, so what is left is a marker or an unmap.
        for (fences, memory) in lock(&self.0).drain(..) {
            fences.iter().for_each(|fence| drop(fence.event.wait()));
            if !are_passed(&fences) {
                mem::forget(memory);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::thread;
    use std::time::Duration;

    use crate::driver::{self, Event};
    use crate::ordering::Timeline;
    use crate::{Context, Device};

    /// An untracked timeline. Its one command lasts until the event is set.
    fn busy_timeline(context: &Context) -> (Arc<Timeline>, Event) {
        let queue = driver::Queue::new(context.raw(), context.devices()[0].id(), true, false);
        let timeline = context.schedule().admit(queue.unwrap(), true, false, None).unwrap();
        let gate = Event::of_user(context.raw()).unwrap();
        context.raw().gates().add(gate.try_clone().unwrap());
        timeline.hold_until_foreign(&gate).unwrap();
        (timeline, gate)
    }

    /// Retires some memory. It must outlive `meanwhile`, and go once `gate` is set.
    fn assert_kept_until(context: &Context, gate: Event, meanwhile: impl FnOnce()) {
        let memory = Arc::new(());
        let is_freed = || {
            context.schedule().free_retired();
            Arc::strong_count(&memory) == 1
        };
        context.schedule().retire(Box::new(memory.clone()));
        meanwhile();
        thread::sleep(Duration::from_millis(50));
        let was_freed_early = is_freed();
        gate.end(0).unwrap();
        assert!(!was_freed_early);
        assert!(driver::poll_until(Duration::from_secs(60), || Ok(is_freed())).unwrap());
    }

    #[test]
    fn memory_outlasts_the_untracked_work_of_a_queue_that_is_gone() {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let (_, gate) = busy_timeline(&context);
        context.schedule().track().unwrap();
        assert_kept_until(&context, gate, || {});
    }

    #[test]
    fn memory_outlasts_the_commands_before_one_that_has_failed() {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let (timeline, gate) = busy_timeline(&context);
        let failing = Event::of_user(context.raw()).unwrap();
        timeline.hold_until_foreign(&failing).unwrap();
        assert_kept_until(&context, gate, || failing.end(-5).unwrap());
    }
}
