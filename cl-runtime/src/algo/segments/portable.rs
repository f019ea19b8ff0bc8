//! Launches `segments.cl`, which is checked, and so can take a `#[cl_function]` as its operator.

use crate::algo::operator::Combine;
use crate::algo::scratch::Scratch;
use crate::algo::spans::Spans;
use crate::error::fail;
use crate::kernel::declared::MacroValue;
use crate::kernel::generated::Template;
use crate::launch::generated::Call;
use crate::memory::Region;
use crate::memory::sealed::Write;
use crate::ordering::Access;
use crate::types::layout::{Kind, Scalar};
use crate::{ClType, Grid, Layout, Queue, Result, SliceMut, group_size};

static SEGMENTS: Template = Template {
    name: "segments",
    files: &[
        ("total.h", include_str!("total.h")),
        ("group.h", include_str!("../include/group.h")),
        ("segments.cl", include_str!("segments.cl")),
    ],
};

/// The elements that a CPU scans by themselves.
const CPU_RUN: usize = 4096;

/// What one launch writes, in the order of `segments.cl`. Those after the first two rest on both.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::algo) enum Step {
    Totals,
    Running,
    Inclusive,
    Exclusive,
    /// The key and the total of each run.
    Collect,
}

/// The input of a scan by key. Without keys, all elements are one run.
#[derive(Clone, Copy)]
pub(in crate::algo) struct Segments<'a, T> {
    pub queue: &'a Queue,
    pub len: usize,
    pub keys: Option<(Region<'a>, &'static Layout)>,
    pub values: Option<Region<'a>>,
    pub identity: &'a T,
    pub combine: &'a Combine,
}

/// For each span, the number of runs and the fold of the last run, from the first element to that span's last.
pub(in crate::algo) struct Running<'a, T> {
    spans: Spans,
    pub heads: SliceMut<'a, u64>,
    pub values: SliceMut<'a, T>,
}

impl<T: ClType> Segments<'_, T> {
    #[track_caller]
    pub fn totals<'s>(self, scratch: &'s mut Scratch) -> Result<Running<'s, T>> {
        let (queue, device) = (self.queue, self.queue.device());
        let spans = Spans::of::<(u64, T)>(device, self.len);
        let heads = scratch.counts.take(queue, spans.count)?;
        let mut running =
            Running { spans, heads, values: scratch.folding.totals.take(queue, spans.count)? };
        self.launch(Step::Totals, spans, &mut running, [None; 2])?;
        if spans.count > 1 {
            let of_spans = Self { len: spans.count, keys: None, values: None, ..self };
            let one = Spans::one::<(u64, T)>(device, spans.count);
            of_spans.launch(Step::Running, one, &mut running, [None; 2])?;
        }
        Ok(running)
    }

    /// Writes the keys and the values that `step` gives. The latter may be the input.
    #[track_caller]
    pub fn write(
        self,
        step: Step,
        running: &mut Running<T>,
        out: [Option<Region>; 2],
    ) -> Result<()> {
        self.launch(step, running.spans, running, out)
    }

    #[track_caller]
    fn launch(
        self,
        step: Step,
        spans: Spans,
        running: &mut Running<T>,
        [out_keys, out]: [Option<Region>; 2],
    ) -> Result<()> {
        let Self { queue, keys, values, combine, .. } = self;
        let is_in_place =
            values.zip(out).is_some_and(|(values, out)| values.identity() == out.identity());
        let mut call = Call::new(&SEGMENTS);
        call.count("n", self.len);
        call.count("span", spans.len);
        call.value("identity", self.identity);
        call.memory("all_heads", running.heads.region_mut(), u64::LAYOUT, Access::Write);
        call.memory("all_values", running.values.region_mut(), T::LAYOUT, Access::Write);
        let optional = [
            ("keys", keys, Access::Read),
            ("values", values.filter(|_| !is_in_place).zip(Some(T::LAYOUT)), Access::Read),
            ("out_keys", out_keys.zip(keys.map(|(_, layout)| layout)), Access::Write),
            ("out", out.zip(Some(T::LAYOUT)), Access::Write),
        ];
        for (name, memory, access) in optional {
            call.key(memory.is_some().into());
            memory.inspect(|&(region, layout)| call.memory(name, region, layout, access));
        }
        call.define_type("Element", T::LAYOUT);
        call.define_text("VALUES", if is_in_place { "out" } else { "values" });
        let is_serial = group_size::is_serial(queue.device());
        call.define("STEP", step as usize);
        call.define("HAS_KEYS", keys.is_some().into());
        call.define("HAS_VALUES", values.is_some().into());
        call.define("IS_SERIAL", is_serial.into());
        call.define("LARGEST_GROUP", spans.group);
        call.define("RUN", if is_serial { CPU_RUN } else { spans.run });
        let ready = match combine {
            Combine::Text(_) if matches!(T::LAYOUT.bare().kind, Kind::Scalar(Scalar::Half)) => {
                fail!(
                    Unsupported,
                    "an operator's text cannot compute with `f16` by key; use `f32`, or `Operator::of`"
                )
            }
            Combine::Text(text) => {
                let body = MacroValue::text_body("OPERATE", text)?;
                body.bytes().for_each(|byte| call.key(byte.into()));
                call.prepare(queue, |generator| generator.define("OPERATE", body))
            }
            #[cfg(feature = "array")]
            Combine::Function(declaration) => {
                call.key(std::ptr::from_ref(*declaration).addr() as u64);
                call.prepare(queue, |generator| {
                    let function = generator.function(declaration);
                    generator.define("OPERATE", format!("return {function}(a, b);"));
                })
            }
        }?;
        let group = ready.group_size(spans.group)?;
        ready.launch(Grid::of_groups(spans.count, group))
    }
}
