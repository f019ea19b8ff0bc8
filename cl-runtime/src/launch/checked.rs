//! The steps that only a checked kernel has: picks the variant for the launch, and tells it the bounds
//! of its arguments.

use cl_check::{Entry, Facts, Input};

use super::argument::{Argument, Payload, Quality};
use super::enqueue::Launch;
use super::grid::Grid;
use super::window::Windows;
use super::{admit, shadow};
use crate::Result;
use crate::kernel::{
    CheckedObject, CheckedSource, Choice, Numbers, Parameter, Recalled, Scrutiny, Variant, written,
};
use crate::ordering::Access;

/// The guarded text declares local memory as vectors of at least this size, which a driver aligns.
const LOCAL_ALIGNMENT: u64 = 16;

/// A launch whose arguments have the types of a checked kernel's parameters.
#[derive(Clone, Copy)]
struct Typed<'a>(Launch<'a>);

impl Numbers for Typed<'_> {
    #[inline]
    fn grid(&self) -> [usize; 10] {
        self.0.grid.words()
    }

    fn is_empty(&self) -> bool {
        self.0.grid.is_empty()
    }

    #[inline]
    fn extents(&self) -> impl Iterator<Item = [usize; 2]> {
        self.0.arguments.iter().map(|argument| match argument.0 {
            Payload::Memory(region, _) => [region.start, region.len],
            Payload::Null => [usize::MAX, 0],
            _ => [0, argument.len()],
        })
    }

    #[inline]
    fn scalar(&self, input: Input) -> u64 {
        let Input::Integer { parameter, offset, size } = input else { return 0 };
        let start = match &self.0.arguments[parameter].0 {
            Payload::Value(value, _) => *value,
            Payload::Number(_, bytes) => bytes.as_ptr(),
            _ => unreachable!("the parameter is passed by value"),
        };
        // SAFETY: the argument borrows a value of its parameter's type, and the kernel asks only for
        // bytes that each value of that type has initialized.
        unsafe {
            let start = start.add(offset);
            match size {
                1 => start.read().into(),
                2 => start.cast::<u16>().read_unaligned().into(),
                4 => start.cast::<u32>().read_unaligned().into(),
                _ => start.cast::<u64>().read_unaligned(),
            }
        }
    }
}

impl Typed<'_> {
    /// The value of one of a proof's inputs.
    fn answer(self, parameters: &[Parameter], input: Input) -> u64 {
        let (payload, grid) = (|index: usize| &self.0.arguments[index].0, self.0.grid);
        let offset_of = |index| match payload(index) {
            Payload::Memory(region, _) => region.start * parameters[index].layout.size,
            _ => 0,
        };
        (match input {
            Input::Dimensions => grid.global().len(),
            Input::GlobalSize(dim) => grid.shape().0[dim],
            Input::GlobalOffset(dim) => grid.offset().get(dim).map_or(0, |&offset| offset),
            Input::GroupSize(dim) => grid.group_size_along(dim).unwrap_or(0),
            // Too much local memory is refused later.
            Input::Size(index) => {
                self.0.arguments[index].len().saturating_mul(parameters[index].layout.size)
            }
            Input::Offset(index) => offset_of(index),
            Input::Alignment(index) if matches!(payload(index), Payload::Local(_)) => {
                return LOCAL_ALIGNMENT;
            }
            Input::Alignment(index) => {
                1 << (offset_of(index) | self.0.queue.device().limits().slice_alignment.min(128))
                    .trailing_zeros()
            }
            Input::IsPresent(index) => usize::from(!matches!(payload(index), Payload::Null)),
            Input::Integer { .. } => return self.scalar(input),
        }) as u64
    }
}

impl Launch<'_> {
    /// As [`Launch::enqueue`]. It also fails if the kernel may write what is only borrowed with `&`.
    ///
    /// # Safety
    ///
    /// There is one argument for each of the kernel's parameters, of that parameter's kind and type. The
    /// grid has been fitted to the kernel's limits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub(super) unsafe fn enqueue_checked(self, kernel: &mut CheckedObject) -> Result<()> {
        let known = kernel.recall(&Typed(self));
        // SAFETY: the caller vouches for the arguments. A launch that is repeated has been proved for these
        // sizes and scalars, has passed each check of `enqueue_anew`, and has left its facts with the driver.
        unsafe {
            match known.and_then(|known| kernel.repeat(known)) {
                Some((object, grid)) => {
                    Launch { grid: &Grid::of_words(grid), ..self }.enqueue(object)
                }
                None => self.enqueue_anew(kernel, known),
            }
        }
    }

    /// The launch of a kernel that is not declared as a checked one, and runs as one for the sanitizer.
    ///
    /// # Safety
    ///
    /// As for [`Launch::enqueue_checked`].
    #[cold]
    #[track_caller]
    pub(super) unsafe fn enqueue_sanitized(self, kernel: &mut CheckedObject) -> Result<()> {
        // SAFETY: the caller's promise is the same, and nothing is recalled.
        unsafe { self.enqueue_anew(kernel, None) }
    }

    /// # Safety
    ///
    /// As for [`Launch::enqueue_checked`], and `known` is what the kernel has recalled of this launch.
    #[track_caller]
    unsafe fn enqueue_anew(
        self,
        kernel: &mut CheckedObject,
        known: Option<Recalled>,
    ) -> Result<()> {
        let scrutiny = kernel.source.scrutiny;
        if scrutiny != Scrutiny::Sanitized {
            self.refuse_shared_writes(&kernel.source)?;
        }
        let (queue, arguments, mut grid) = (self.queue, self.arguments, *self.grid);
        let has_offset = |Argument(payload): &Argument| match payload {
            Payload::Memory(region, _) => region.start > 0,
            other => matches!(other, Payload::Null),
        };
        let entry = Entry {
            pads: kernel.source.outline.ignores_groups && grid.may_need_padding(queue.device()),
            has_offsets: arguments.iter().any(has_offset),
            has_aliases: scrutiny != Scrutiny::Checked
                && shadow::has_aliases(self, &kernel.source.parameters),
        };
        let answer = |parameters: &[Parameter], input| Typed(self).answer(parameters, input);
        let Choice { variant, source, facts, grouped } =
            kernel.choose(queue.context(), &Typed(self), known, entry, answer)?;

        grid.fit(queue.device(), &variant.object.limits)?;
        let needs_windows = admit::all(&variant.object, arguments, queue, !grid.is_empty())?;
        let (grid, _) = grid.grouped(queue, &mut variant.object)?;
        let windows = needs_windows
            .then(|| Windows::open(&source.parameters, arguments, queue))
            .transpose()?;
        let windows = windows.as_ref();
        let launch = Launch { grid: &grid, ..self };
        // SAFETY: the arguments have been admitted, and go without windows only if none may need one.
        // The variant has a guard on each access that has not been proved for this grid and these
        // arguments. If `grouped` has added work-items, the variant has those return at once.
        unsafe {
            self.set_arguments(&mut variant.object.raw, &source.parameters, windows)?;
            self.gather_facts(variant, source, facts, windows)?;
            if variant.shadow.is_some() {
                launch.submit_with_shadow(variant, facts, windows)?;
            } else {
                launch.submit_with_facts(variant, facts, windows)?;
            }
        }
        // The facts of an image or a sampler are not among a launch's sizes, and a null pointer needs a stand-in.
        let is_plain = |Argument(payload): &Argument| {
            !matches!(payload, Payload::Image(..) | Payload::Sampler(_) | Payload::Null)
        };
        if let Some(grouped) =
            grouped.filter(|_| variant.accused.is_none() && arguments.iter().all(is_plain))
        {
            *grouped = Some(grid.words());
        }
        if grid.is_empty() {
            return Ok(());
        } else if variant.accused.is_some() {
            queue.context().verdicts().count_launch();
        }
        windows.map_or(Ok(()), |windows| windows.write_back(arguments, queue))
    }

    /// Fails if the kernel may write what is borrowed with `&`. The signature settles that for all its launches.
    fn refuse_shared_writes(self, source: &CheckedSource) -> Result<()> {
        for (index, (argument, write)) in self.arguments.iter().zip(&source.writes).enumerate() {
            if let (Payload::Memory(_, Access::Read), Some(write)) = (&argument.0, write) {
                return Err(source.parameters[index].blame(written(write)));
            }
        }
        Ok(())
    }

    /// Puts what a guarded text is told of the grid and the arguments into `facts`, and sets each null pointer.
    ///
    /// # Safety
    ///
    /// `variant` has been built from `source`, whose parameters the arguments are for.
    unsafe fn gather_facts(
        self,
        variant: &mut Variant,
        source: &CheckedSource,
        facts: &mut Facts,
        windows: Option<&Windows>,
    ) -> Result<()> {
        let (raw, dims) = (&mut variant.object.raw, self.grid.global().len());
        let number = variant
            .accused
            .as_ref()
            .map_or(0, |accused| accused.launch(self.label.call_site, dims));
        facts.start(number, self.grid.shape().0);
        for (index, (argument @ Argument(payload), parameter)) in
            self.arguments.iter().zip(&source.parameters).enumerate()
        {
            let size = parameter.layout.size;
            match payload {
                Payload::Memory(region, _) => {
                    let (bytes, start) = (
                        region.bytes_of(size),
                        windows.and_then(|all| all.of(index)).map_or(0, |window| window.start),
                    );
                    facts.memory(bytes.offset.saturating_sub(start), bytes.size);
                }
                Payload::Null => {
                    // Some drivers refuse a null buffer, or read through it ahead of a guard.
                    let stand_in = variant.record.as_ref().map(|record| &record.memory);
                    // SAFETY: the parameter is a pointer, and the variant keeps the record alive.
                    unsafe { raw.set_memory(index as u32, stand_in) }?;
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
        Ok(())
    }
}
