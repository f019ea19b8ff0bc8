//! One build of a checked kernel, with some of its guards.

use std::sync::Arc;

use cl_check::{Entry, Facts, Guarded, Kept, Options, Proof, Shadow};
use cl_syntax::tree::Tree;

use super::source::CheckedSource;
use crate::error::fail;
use crate::kernel::grouping::Grouping;
use crate::kernel::object::KernelObject;
use crate::kernel::parameter::Parameter;
use crate::program::Recipe;
use crate::source::DriverText;
use crate::verdicts::{Accused, DeviceRecord};
use crate::{Context, ErrorKind, Guard, Result, sanitizer};

/// The sanitizer changes each word of its shadow atomically.
const WIDE_ATOMICS: &str = "cl_khr_int64_base_atomics";

/// What a variant is printed with. The default suits every launch.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Plan {
    /// The guards that it has, or `None` for all.
    pub kept: Option<Kept>,
    pub entry: Entry,
}

impl Plan {
    /// Whether it suits each launch that `other` suits. A variant that cannot pad gets groups that divide the grid.
    pub fn covers(&self, other: &Self) -> bool {
        let has_guards = |own: &Kept| other.kept.as_ref().is_some_and(|other| own.covers(other));
        self.entry.has_offsets >= other.entry.has_offsets
            && self.entry.has_aliases >= other.entry.has_aliases
            && self.kept.as_ref().is_none_or(has_guards)
    }
}

pub(crate) struct Variant {
    pub(super) plan: Plan,
    pub object: KernelObject,
    pub guards: Arc<[Guard]>,
    /// What explains its faults, if it can have any.
    pub accused: Option<Arc<Accused>>,
    /// It has one if it is sanitized and may write global or local memory.
    pub shadow: Option<Shadow>,
    /// It has one if its text takes the record, or a null pointer, for which the record stands in.
    pub record: Option<Arc<DeviceRecord>>,
    /// Whether its text takes facts, and those that the driver has been given last.
    pub takes_facts: bool,
    pub facts: Facts,
}

impl CheckedSource {
    pub(super) fn print(&self, proof: Proof, entry: Entry) -> Result<Guarded> {
        let options = Options { proof, entry, ..self.options.clone() };
        cl_syntax::with_deep_stack(|| cl_check::examine(&self.tree, self.kernel)?.guard(&options))
            .map_err(|flaw| self.scrutiny.refusal(&self.name, &self.tree.explain(&flaw)))
    }

    /// Builds `guarded`, which has been printed for `plan`.
    pub(super) fn build(&self, context: &Context, plan: Plan, guarded: Guarded) -> Result<Variant> {
        let Self { device, name, tree, parameters, .. } = self;
        let own_bytes: usize = parameters.iter().map(Parameter::argument_bytes).sum();
        let pointers = 1 + usize::from(guarded.shadow.is_some());
        device.check_argument_bytes(
            own_bytes + guarded.fact_words * size_of::<u64>() + pointers * size_of::<usize>(),
        )?;
        if guarded.shadow.is_some() && !device.has_extension(WIDE_ATOMICS) {
            fail!(Unsupported, "{}: {device} lacks `{WIDE_ATOMICS}`", sanitizer::refusal(name));
        }
        let recipe = Recipe { name, text: &guarded.text, options: &self.build_options };
        let program = if self.is_shared {
            context.program(device, recipe)
        } else {
            context.build(device, recipe)
        };
        let program = program.map_err(|rejection| {
            let what = format!("its guarded text does not build for {device}");
            rejection.explain(ErrorKind::Build, &what, &with_origins(&guarded, tree))
        })?;
        let mut raw = program.kernel(&guarded.name)?;
        let record = (guarded.takes_record || plan.entry.has_offsets)
            .then(|| context.verdicts().record(context, device))
            .transpose()?;
        context.cache(&program);
        if let Some(record) = record.as_ref().filter(|_| guarded.takes_record) {
            // SAFETY: such a text has a `global` pointer after the facts, and the variant keeps the record alive.
            unsafe { raw.set_memory(parameters.len() as u32 + 1, Some(&record.memory)) }?;
        }
        let object = KernelObject::around(raw, &guarded.name, device, parameters.clone())?;
        let object = KernelObject {
            grouping: Grouping::of_checked(&self.outline, plan.entry.pads, guarded.mark_bytes),
            ..object
        };
        let guards = Arc::from_iter(guarded.guards().map(|(span, reason)| {
            let place = tree.place(span);
            Guard { file: (*place.file).into(), line: place.line, reason }
        }));
        let (takes_facts, shadow) = (guarded.takes_facts, guarded.shadow.clone());
        let accused =
            guarded.can_fault().then(|| context.verdicts().admit(name, tree.clone(), guarded));
        Ok(Variant {
            plan,
            object,
            guards,
            accused,
            shadow,
            record,
            takes_facts,
            facts: Facts::default(),
        })
    }
}

/// The guarded text, with the user's file and line for each of its statements.
fn with_origins(guarded: &Guarded, tree: &Tree) -> DriverText {
    let mut text = DriverText::default();
    for (line, origin) in guarded.text.split_inclusive('\n').zip(&guarded.origins) {
        let place = origin.map(|span| tree.place(span));
        text.push(line, place.as_ref().map(|place| (&*place.file, place.line)));
    }
    text
}
