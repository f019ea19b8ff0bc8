//! Fits the work-groups of the kernels in `algo` and `array` to what each kernel allows.
//!
//! A driver can allow a kernel fewer work-items than the device's limit, and tells so only once
//! the kernel is built.

use crate::{Device, DeviceKind, Kernel, Queue, Result};

/// Whether a work-group is best one work-item that loops over many elements, as on a CPU.
pub(crate) fn is_serial(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu && !device.quirks().loads_past_loops
}

/// The largest power of two, up to `wanted`, that the device allows as a one-dimensional work-group.
pub(crate) fn for_device(device: &Device, wanted: usize) -> usize {
    let limits = device.limits();
    power_of_two_within(wanted.min(limits.max_group_size).min(limits.max_group_extent[0]))
}

/// The same for a kernel that runs in work-groups of any size. This builds the kernel.
pub(crate) fn for_kernel(queue: &Queue, wanted: usize, kernel: &Kernel) -> Result<usize> {
    Ok(for_device(queue.device(), wanted.min(kernel.limits(queue)?.max_group_size)))
}

/// The same for a kernel that has a build for each work-group size, which `kernel` gives.
///
/// Each build has a limit of its own, so the size shrinks until its build allows it. The queue
/// keeps those builds, so a later call only looks their limits up.
pub(crate) fn for_builds(
    queue: &Queue,
    wanted: usize,
    kernel: impl Fn(usize) -> Kernel,
) -> Result<usize> {
    let mut group = for_device(queue.device(), wanted);
    while group > 1 {
        let allowed = for_kernel(queue, group, &kernel(group))?;
        if allowed == group {
            break;
        }
        group = allowed;
    }
    Ok(group)
}

fn power_of_two_within(limit: usize) -> usize {
    1 << limit.max(1).ilog2()
}
