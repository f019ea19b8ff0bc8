//! Which of several devices is the best.

use std::cmp::Reverse;

use super::{Device, DeviceKind};

/// The kinds, best first.
pub(super) const KINDS: [DeviceKind; 4] =
    [DeviceKind::Gpu, DeviceKind::Accelerator, DeviceKind::Cpu, DeviceKind::Other];

/// The lowest rank is the best. The fields are compared in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    cannot_build: bool,
    is_simulated: bool,
    kind: Option<usize>,
    /// This comes before the next two, on which the drivers of one card disagree. For example,
    /// Mesa 25 says that an APU has memory of its own.
    is_layered: bool,
    shares_host_memory: bool,
    compute_units: Reverse<usize>,
}

impl Rank {
    pub fn of(device: &Device) -> Self {
        let facts = &device.0;
        let units_in_one = if facts.quirks.counts_units_in_pairs { 2 } else { 1 };
        Self {
            // Mesa's Clover has only OpenCL C 1.1.
            cannot_build: !facts.has_compiler || facts.standards.iter().all(|&known| known < 120),
            is_simulated: facts.quirks.is_simulator,
            kind: KINDS.iter().position(|&kind| kind == device.kind()),
            is_layered: facts.quirks.is_layered,
            shares_host_memory: facts.shares_host_memory,
            compute_units: Reverse(facts.limits.compute_units.saturating_mul(units_in_one)),
        }
    }
}
