//! Picks a device by a filter such as `nvidia:gpu:0`.

use super::rank::{KINDS, Rank};
use super::{Device, DeviceKind};
use crate::Result;
use crate::error::fail;

/// The term that selects a kind.
pub(super) fn term(kind: DeviceKind) -> &'static str {
    match kind {
        DeviceKind::Gpu => "gpu",
        DeviceKind::Accelerator => "accelerator",
        DeviceKind::Cpu => "cpu",
        DeviceKind::Other => "other",
    }
}

pub(super) fn select(filter: &str, devices: &[Device]) -> Result<Device> {
    let lowercase = filter.to_lowercase();
    let mut terms: Vec<&str> =
        lowercase.split(':').map(str::trim).filter(|term| !term.is_empty()).collect();
    // A longer number is a model, as in `rtx:4090`.
    let index =
        terms.last().filter(|last| last.len() <= 2).and_then(|last| last.parse::<usize>().ok());
    terms.truncate(terms.len() - usize::from(index.is_some()));

    let mut matching =
        devices.iter().filter(|device| terms.iter().all(|term| matches(device, term)));
    let chosen = match index {
        Some(index) => matching.nth(index),
        None => matching.min_by_key(|device| Rank::of(device)),
    };
    let Some(chosen) = chosen else {
        let line = |(index, device)| format!("\n  {index}: {device}");
        let list: String = devices.iter().enumerate().map(line).collect();
        fail!(NoDevice, "no OpenCL device matches `{filter}`; there are:{list}");
    };
    Ok(chosen.clone())
}

/// A filter that selects `device` among `devices`.
pub(super) fn of(device: &Device, devices: &[Device]) -> String {
    let platform = device.platform().name().to_lowercase();
    let mut words = platform.split(|c: char| !c.is_alphanumeric());
    let word = words.find(|word| matches(device, word) && !word.is_empty());
    let terms = Vec::from_iter(word.into_iter().chain([term(device.kind())]));
    let matching = devices.iter().filter(|other| terms.iter().all(|term| matches(other, term)));
    format!("{}:{}", terms.join(":"), matching.take_while(|other| *other != device).count())
}

fn matches(device: &Device, wanted: &str) -> bool {
    if KINDS.into_iter().any(|kind| term(kind) == wanted) {
        return term(device.kind()) == wanted;
    }
    let platform = device.platform();
    let names = [device.name(), device.vendor(), platform.name(), platform.vendor()];
    names.iter().any(|name| name.to_lowercase().contains(wanted))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::device::Facts;

    /// The names that `filters` select on a laptop with a CPU driver, a built-in GPU and two others.
    fn selected<const N: usize>(filters: [&str; N]) -> [Option<String>; N] {
        let real = Device::best().unwrap();
        let device = |name: &str, kind, shares_host_memory, compute_units| {
            let mut facts =
                Facts { name: name.into(), kind, shares_host_memory, ..Facts::clone(&real.0) };
            (facts.vendor, facts.platform.name, facts.platform.vendor) = Default::default();
            facts.limits.compute_units = compute_units;
            Device(Arc::new(facts))
        };
        let devices = [
            device("Acme CPU", DeviceKind::Cpu, true, 128),
            device("Acme Graphics", DeviceKind::Gpu, true, 96),
            device("Zenith 3060", DeviceKind::Gpu, false, 28),
            device("Zenith 4090", DeviceKind::Gpu, false, 64),
        ];
        filters.map(|filter| select(filter, &devices).ok().map(|device| device.name().into()))
    }

    #[test]
    fn the_best_is_the_largest_gpu_with_its_own_memory() {
        let names = selected(["", "gpu", "ACME"]).map(Option::unwrap);
        assert_eq!(names, ["Zenith 4090", "Zenith 4090", "Acme Graphics"]);
    }

    #[test]
    fn a_short_number_counts_among_the_matches_and_a_long_one_is_a_model() {
        let names = selected(["0", "gpu:0", " zenith : GPU : 0 ", "3060"]).map(Option::unwrap);
        assert_eq!(names, ["Acme CPU", "Acme Graphics", "Zenith 3060", "Zenith 3060"]);
        assert_eq!(selected(["zenith:2", "zenith:cpu"]), [None, None]);
    }

    #[test]
    fn mutated_filters_select_a_device_or_list_them() {
        let devices = Device::all().unwrap();
        let own = devices[0].filter();
        let selected =
            stress::fuzz(20_000, &[own.as_bytes(), b"0"], ": gpu cpu other + İ", |bytes| {
                let outcome = select(&String::from_utf8_lossy(bytes), &devices);
                outcome
                    .inspect_err(|error| assert!(error.to_string().contains(devices[0].name())))
                    .is_ok()
            });
        assert!(selected > 100, "{selected}");
    }
}
