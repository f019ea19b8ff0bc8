//! What the benchmarks share.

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
