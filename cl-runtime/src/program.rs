//! Built programs, kept by their context so that each text is compiled once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use crate::driver::{self, DeviceId};
use crate::sync::lock;
use crate::{Context, Device, Error};

/// A build that did not succeed.
#[derive(Clone)]
pub(crate) struct Rejection {
    pub error: Error,
    /// What the compiler said. Its line numbers are those of the text that it was given.
    pub log: String,
}

type Outcome = Result<Arc<driver::Program>, Rejection>;

#[derive(PartialEq, Eq, Hash)]
struct Key {
    device: DeviceId,
    options: String,
    text: String,
}

/// A cell is shared by the threads that want the same program, and one of them builds it.
#[derive(Default)]
struct Programs(Mutex<HashMap<Key, Arc<OnceLock<Outcome>>>>);

impl Context {
    /// How many programs the context has had the driver compile, successfully or not.
    ///
    /// Each distinct text counts once for each device that it ran on.
    pub fn builds(&self) -> usize {
        lock(&self.attachments().get::<Programs>().0).len()
    }

    /// The program for `text`, which is built unless it has been.
    pub(crate) fn program(&self, device: &Device, text: &str, options: &str) -> Outcome {
        let programs = &self.attachments().get::<Programs>().0;
        let key = || Key { device: device.id(), options: options.into(), text: text.into() };
        let cell = lock(programs).entry(key()).or_default().clone();
        let outcome = cell.get_or_init(|| {
            let program = driver::Program::from_source(self.raw(), text);
            let program = program.map_err(|error| Rejection { error, log: String::new() })?;
            match program.build(device.id(), &with_workarounds(device, options)) {
                Ok(()) => Ok(Arc::new(program)),
                Err(error) => Err(Rejection { error, log: program.log(device.id()) }),
            }
        });
        // Without a word from the compiler the cause is not the text, and it may pass.
        if outcome.as_ref().is_err_and(|rejection| rejection.log.is_empty()) {
            lock(programs).remove(&key());
        }
        outcome.clone()
    }
}

fn with_workarounds(device: &Device, options: &str) -> String {
    // PoCL 7 declares the image functions under a macro that it defines only for OpenCL C 3.0.
    let lacks_macro =
        device.is_pocl() && device.limits().images.is_some() && options.starts_with("-cl-std=CL1.");
    format!("{options}{}", if lacks_macro { " -D__opencl_c_images=1" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Buffer, Queue};

    #[test]
    fn a_program_is_freed_with_the_last_user_of_its_context() {
        let queue = Queue::best().unwrap();
        let buffer = Buffer::<u8>::zeroed(&queue, 1).unwrap();
        let built =
            queue.context().program(queue.device(), "kernel void idle() {}", "-cl-std=CL1.2");
        let program = Arc::downgrade(&built.ok().unwrap());
        drop(queue);
        assert_eq!(program.strong_count(), 1);
        drop(buffer);
        assert_eq!(program.strong_count(), 0);
    }
}
