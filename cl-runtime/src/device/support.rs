//! Refuses what a device is known to lack, in better words than its compiler or its driver would have.

use std::fmt;

use super::{Device, ImageLimits, standard_name};
use crate::error::fail;
use crate::types::layout::{Kind, Scalar};
use crate::{Layout, Result};

impl Device {
    /// Fails unless it compiles this version of OpenCL C, which is 120 for 1.2.
    pub(crate) fn check_standard(&self, standard: u32) -> Result<()> {
        if !self.0.standards.contains(&standard) {
            let (wanted, known) =
                (standard_name(standard), Vec::from_iter(self.standards()).join(", "));
            fail!(Unsupported, "it asks for `-cl-std={wanted}`, and {self} compiles only {known}");
        }
        Ok(())
    }

    /// The limits on its images, or an error if it has none.
    pub(crate) fn images(&self) -> Result<&ImageLimits> {
        match &self.limits().images {
            Some(limits) => Ok(limits),
            None => fail!(Unsupported, "{self} has no images; use a buffer, or another device"),
        }
    }

    /// Fails if `what`, which has the type `layout`, holds a kind of number that the device lacks.
    pub(crate) fn check_numbers(
        &self,
        layout: &Layout,
        by_value: bool,
        what: fmt::Arguments,
    ) -> Result<()> {
        // Any device can store a `half` behind a pointer.
        let is_half = matches!(layout.bare().kind, Kind::Scalar(Scalar::Half));
        let needs_half = layout.has_half_vector || by_value && is_half;
        for (is_needed, number, extension) in
            [(layout.has_double, "double", "cl_khr_fp64"), (needs_half, "half", "cl_khr_fp16")]
        {
            if is_needed && !self.has_extension(extension) {
                fail!(
                    Unsupported,
                    "{what} needs `{number}`, and {self} lacks `{extension}`; use `f32`, or another device"
                );
            }
        }
        Ok(())
    }

    /// Fails if a kernel's arguments, which take this many bytes, are more than the device allows.
    pub(crate) fn check_argument_bytes(&self, bytes: usize) -> Result<()> {
        let limit = self.limits().max_argument_bytes;
        if bytes > limit {
            fail!(
                Unsupported,
                "its arguments take {bytes} bytes, and {self} allows {limit}; pass the large ones in buffers"
            );
        }
        Ok(())
    }
}
