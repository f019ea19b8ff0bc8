//! Programs from SPIR-V.

use std::sync::Arc;

use super::built::Built;
use super::handle::{Origin, Program};
use super::recipe::{DESCRIBE, Rejection};
use super::report::Step;
use crate::error::fail;
use crate::source::DriverText;
use crate::{Context, ErrorKind, Result, driver};

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
/// `OpCapability Kernel`.
const KERNEL_CAPABILITY: [u32; 2] = [2 << 16 | 17, 6];
/// `OpFunctionEnd`.
const FUNCTION_END: [u32; 1] = [1 << 16 | 56];

impl Program {
    /// Builds a SPIR-V module for each device of the context.
    ///
    /// # Safety
    ///
    /// If the module is whole and for OpenCL, which is checked, it is valid. Drivers crash on one that is not.
    ///
    /// # Errors
    ///
    /// If it is not, if a device does not take [its version](crate::Device::spirv_versions), or if a driver refuses it.
    pub unsafe fn from_spirv(context: &Context, module: &[u8]) -> Result<Self> {
        let words = words(module)?;
        let [_, major, minor, _] = words[1].to_be_bytes();
        let mut builds = Vec::new();
        for device in context.devices() {
            match device.spirv_versions().last() {
                None => fail!(Unsupported, "{device} takes no SPIR-V; give it OpenCL C"),
                Some(&(most, latest)) if (most, latest) < (major, minor) => {
                    fail!(
                        Unsupported,
                        "the module is SPIR-V {major}.{minor}, and {device} takes up to {most}.{latest}"
                    )
                }
                Some(_) => {}
            }
            let step = Step::start("SPIR-V", device);
            // SAFETY: the caller vouches for the module, and the device takes it.
            let raw = unsafe { driver::Program::from_spirv(context.raw(), &words) };
            let built =
                raw.map_err(Rejection::from).and_then(|raw| Built::new(raw, device, DESCRIBE));
            step.end(if built.is_ok() { "build" } else { "failed build" });
            builds.push(Arc::new(built.map_err(|rejection| {
                let what = format!("the SPIR-V module does not build for {device}");
                rejection.explain(ErrorKind::Build, &what, &DriverText::default())
            })?));
        }
        Ok(Self::new(context, builds, DESCRIBE.into(), String::new(), Origin::Spirv))
    }
}

/// The module in the host's byte order, once it is seen to be whole and for OpenCL.
fn words(module: &[u8]) -> Result<Vec<u32>> {
    let (chunks, remainder) = module.as_chunks();
    let read = match chunks.first().copied() {
        Some(magic) if magic == MAGIC.to_le_bytes() => u32::from_le_bytes,
        Some(magic) if magic == MAGIC.to_be_bytes() => u32::from_be_bytes,
        _ => fail!(InvalidInput, "these bytes are not SPIR-V, which starts with {MAGIC:#010x}"),
    };
    let words = Vec::from_iter(chunks.iter().copied().map(read));
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    let (mut last, mut is_for_opencl) = (&[][..], false);
    // The high half of an instruction's first word is its length.
    while let Some(&first @ 0x1_0000..) = rest.first()
        && let Some(instruction) = rest.split_off(..(first >> 16) as usize)
    {
        is_for_opencl |= instruction == KERNEL_CAPABILITY;
        last = instruction;
    }
    if !remainder.is_empty() || !rest.is_empty() || last != FUNCTION_END {
        fail!(
            InvalidInput,
            "the SPIR-V module is cut short or damaged: its {} bytes do not end with a function",
            module.len()
        );
    } else if !is_for_opencl {
        fail!(
            InvalidInput,
            "the SPIR-V module lacks the `Kernel` capability; OpenCL does not run Vulkan's shaders"
        );
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutated_modules_are_refused_or_whole() {
        let sample = [
            &[MAGIC, 0x1_0000, 0, 9, 0][..],
            &KERNEL_CAPABILITY,
            &[3 << 16 | 14, 2, 2],
            &FUNCTION_END,
        ]
        .concat();
        let accepted =
            stress::fuzz(20_000, &[bytemuck::cast_slice(&sample)], "\0\0\u{1}\0", |bytes| {
                words(bytes)
                    .map(|words| {
                        assert_eq!(
                            (4 * words.len(), words.last()),
                            (bytes.len(), FUNCTION_END.last())
                        )
                    })
                    .is_ok()
            });
        assert!(accepted > 100, "{accepted}");
    }
}
