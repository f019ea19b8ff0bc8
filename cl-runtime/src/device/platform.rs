//! Platforms.

/// One vendor's driver, which has any number of devices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Platform {
    /// Tells two copies of one driver apart.
    pub(super) index: usize,
    pub(super) name: String,
    pub(super) vendor: String,
    pub(super) version: String,
}

impl Platform {
    /// Its name, such as `NVIDIA CUDA`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Who makes it.
    pub fn vendor(&self) -> &str {
        &self.vendor
    }

    /// Its version, as the driver words it.
    pub fn version(&self) -> &str {
        &self.version
    }
}
