//! The step that only a checked kernel has: tells it the bounds of its arguments.

use super::argument::{Argument, Payload, Quality};
use super::enqueue::Launch;
use super::window::Windows;
use crate::kernel::{Guards, Parameter, written};
use crate::ordering::Access;
use crate::{Result, driver};

impl Launch<'_> {
    /// Sets the last argument of a guarded text, after all others have been set.
    ///
    /// It fails if the kernel may write what is only borrowed with `&`.
    ///
    /// # Safety
    ///
    /// `raw` is the kernel that `guards` and `parameters` belong to.
    pub(super) unsafe fn set_facts(
        self,
        raw: &mut driver::Kernel,
        parameters: &[Parameter],
        guards: &mut Guards,
        windows: Option<&Windows>,
    ) -> Result<()> {
        let Guards { accused, record, writes, facts, .. } = guards;
        facts.start(
            accused.launch(self.label.call_site, self.grid.global().len()),
            self.grid.shape().0,
        );
        for (index, (argument @ Argument(payload), parameter)) in
            self.arguments.iter().zip(parameters).enumerate()
        {
            let size = parameter.layout.size;
            match payload {
                Payload::Memory(region, access) => {
                    if let (Access::Read, Some(write)) = (access, &writes[index]) {
                        return Err(parameter.blame(written(write)));
                    }
                    let (bytes, start) = (
                        region.bytes_of(size),
                        windows.and_then(|all| all.of(index)).map_or(0, |window| window.start),
                    );
                    facts.memory(bytes.offset.saturating_sub(start), bytes.size);
                }
                Payload::Null => {
                    // Some drivers refuse a null buffer, or read through it ahead of a guard.
                    // SAFETY: the parameter is a pointer, and the kernel object keeps the record alive.
                    unsafe { raw.set_memory(index as u32, Some(&record.memory)) }?;
                    facts.null();
                }
                Payload::Local(len) => facts.memory(0, len * size),
                Payload::Image(..) => facts.image(
                    argument.has(Quality::Int),
                    argument.has(Quality::Uint),
                    [0, 1, 2].map(|axis| argument.extent(axis)),
                ),
                Payload::Sampler(_) => {
                    facts.sampler(argument.has(Quality::Linear), argument.has(Quality::Normalized))
                }
                Payload::Value(..) | Payload::Number(..) | Payload::Text(_) => {}
            }
        }
        let (slot, words) = (parameters.len() as u32 + 1, facts.words());
        // SAFETY: the guarded text takes a struct of these words by value, after the record.
        unsafe { raw.set_value(slot, words.as_ptr().cast(), size_of_val(words)) }
    }
}
