//! Which of several devices is the best.

use std::cmp::Reverse;

use super::{Device, DeviceKind};

/// The kinds, best first.
pub(super) const KINDS: [DeviceKind; 4] =
    [DeviceKind::Gpu, DeviceKind::Accelerator, DeviceKind::Cpu, DeviceKind::Other];

/// The platforms that reach a device through a graphics driver: Mesa's two, and those over Vulkan
/// and Direct3D.
const LAYERED: [&str; 4] = ["rusticl", "Clover", "clvk", "OpenCLOn12"];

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
        Self {
            // Mesa's Clover has only OpenCL C 1.1.
            cannot_build: !facts.has_compiler || facts.standards.iter().all(|&known| known < 120),
            is_simulated: is_simulated(device),
            kind: KINDS.iter().position(|&kind| kind == device.kind()),
            is_layered: LAYERED.contains(&device.platform().name())
                || device.is_pocl() && device.kind() == DeviceKind::Gpu,
            shares_host_memory: facts.shares_host_memory,
            compute_units: Reverse(compute_units(device)),
        }
    }
}

/// Whether it is software that can pass for a GPU or an accelerator, and is slower than a CPU's driver.
fn is_simulated(device: &Device) -> bool {
    device.is_oclgrind()
        || device.platform().name().contains("FPGA Emulation")
        || device.name() == "Microsoft Basic Render Driver"
}

/// AMD's driver counts compute units in pairs on RDNA, whose devices it calls `gfx1010` and up.
fn compute_units(device: &Device) -> usize {
    let model = device.name().strip_prefix("gfx").and_then(|rest| rest.split(':').next());
    let is_rdna = model.is_some_and(|model| model.len() == 4);
    device.limits().compute_units.saturating_mul(if is_rdna { 2 } else { 1 })
}
