//! Tells the trace, and the `tracing` crate, of each build and of the disk cache's work.

use std::time::Duration;

use crate::{Device, profile};

/// Work on a program that is under way.
pub(super) struct Step<'a> {
    program: &'a str,
    device: &'a Device,
    start: Duration,
}

impl<'a> Step<'a> {
    pub fn start(program: &'a str, device: &'a Device) -> Self {
        Self { program, device, start: profile::now() }
    }

    pub fn end(self, action: &str) {
        let Self { program, device, start } = self;
        profile::host_span(action, program, device, start);
        #[cfg(feature = "tracing")]
        tracing::info!(
            target: "cl_runtime::program",
            program,
            device = device.name(),
            seconds = (profile::now() - start).as_secs_f64(),
            "{action}"
        );
    }
}
