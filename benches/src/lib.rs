//! What the benchmarks share.

pub mod everyday;

/// Any error ends a benchmark.
pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// The value that this `fraction` of the samples lies below.
pub fn quantile(samples: &[f64], fraction: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * fraction).round() as usize]
}

/// The middle sample.
pub fn median(samples: &[f64]) -> f64 {
    quantile(samples, 0.5)
}

/// The platform and the device that have the name of ours.
pub fn same_device(device: &cl_runtime::Device) -> Result<(ocl::Platform, ocl::Device)> {
    for platform in ocl::Platform::list() {
        for candidate in ocl::Device::list_all(platform)? {
            if candidate.name()?.trim() == device.name() {
                return Ok((platform, candidate));
            }
        }
    }
    Err(format!("ocl does not find {device}").into())
}

/// The ratios of samples that were taken side by side, which cancels a host's drift.
pub fn paired(own: &[f64], other: &[f64]) -> Vec<f64> {
    own.iter().zip(other).map(|(own, other)| own / other).collect()
}
