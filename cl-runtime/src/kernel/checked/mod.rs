//! A checked kernel on one device: proves each launch, and has a variant with just the guards that are left.
//!
//! The driver never sees the source itself, so what has been examined is what runs.

use cl_check::{Entry, Facts, Guarded, Input, Kept, Prover};

use super::object::{KernelLimits, KernelObject};
use super::parameter::Parameter;
use crate::{Context, ErrorKind, Result};

mod recent;
mod source;
mod variant;

pub(crate) use recent::Numbers;
use recent::Recent;
pub(crate) use source::{CheckedSource, Scrutiny, written};
pub(super) use source::{Unguarded, unreadable};
use variant::Plan;
pub(crate) use variant::Variant;

/// So many variants are made to measure. Further launches share one without guards or one with all.
const VARIANTS: usize = 6;

/// What becomes of a kernel's guards.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Guarding {
    AsNeeded,
    /// A launch that needs one is an error.
    Never,
    Always,
}

pub(crate) struct CheckedObject {
    pub source: CheckedSource,
    /// The limits that hold of any variant. Each has its own, which can be narrower.
    pub limits: KernelLimits,
    demands_proof: bool,
    prover: Prover,
    /// The prover's inputs, with `None` for bytes that the host may have left uninitialized.
    inputs: Vec<Option<Input>>,
    variants: Vec<Variant>,
    recent: Recent,
    /// Each launch fills these anew. They are kept so that it does not allocate.
    words: Vec<Option<u64>>,
    wanted: Plan,
    retried: Kept,
    facts: Facts,
}

/// One of a kernel's recent launches. It is good until that kernel's next launch.
#[derive(Clone, Copy)]
pub(crate) struct Recalled(usize);

/// The variant for one launch.
pub(crate) struct Choice<'c> {
    pub variant: &'c mut Variant,
    pub source: &'c CheckedSource,
    /// Room for the launch's facts.
    pub facts: &'c mut Facts,
    /// Where to put its grid once the facts are set, if [`CheckedObject::repeat`] may give that.
    pub grouped: Option<&'c mut Option<[usize; 10]>>,
}

impl CheckedObject {
    pub(super) fn new(unguarded: Unguarded, guarding: Guarding) -> Result<Self> {
        let (source, prover) = unguarded.examine()?;
        let is_readable = |input: &Input| match *input {
            Input::Integer { parameter, offset, size } => {
                source.parameters[parameter].layout.initializes(offset..offset + size)
            }
            _ => true,
        };
        let inputs = prover.inputs().map(|input| Some(input).filter(is_readable)).collect();
        let limits = KernelLimits {
            max_group_size: source.device.limits().max_group_size,
            preferred_multiple: 1,
            required_group_size: source.tree[source.kernel]
                .group_size
                .map(|sizes| sizes.map(|size| size as usize)),
            local_memory: 0,
            private_memory: 0,
        };
        let (demands_proof, variants, recent, words, wanted, retried, facts) = Default::default();
        let mut object = Self {
            source,
            limits,
            demands_proof,
            prover,
            inputs,
            variants,
            recent,
            words,
            wanted,
            retried,
            facts,
        };
        object.set_guarding(guarding);
        Ok(object)
    }

    pub fn set_guarding(&mut self, guarding: Guarding) {
        self.wanted.kept = (guarding != Guarding::Always).then(Kept::default);
        (self.demands_proof, self.recent) = (guarding == Guarding::Never, Recent::default());
    }

    /// Fails if no variant could be printed.
    pub(super) fn check(&self) -> Result<()> {
        self.print(&Plan::default()).map(drop)
    }

    /// The limits of the first variant. If there is none yet, this builds the one that a launch is likely to take.
    pub fn built_limits(&mut self, context: &Context) -> Result<&KernelLimits> {
        if self.variants.is_empty() {
            let mut plan = Plan {
                entry: Entry {
                    pads: self.source.outline.ignores_groups,
                    has_offsets: false,
                    has_aliases: false,
                },
                ..self.wanted.clone()
            };
            plan.kept.iter_mut().for_each(|kept| self.prover.expect(kept));
            let guarded = self.print(&plan)?;
            self.add(context, plan, guarded)?;
        }
        Ok(&self.variants[0].object.limits)
    }

    /// The recent launch whose proof holds for this one, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn recall(&self, launch: &impl Numbers) -> Option<Recalled> {
        self.recent.find(launch).map(Recalled)
    }

    /// The object and the grid to enqueue a launch with as if it were unchecked, if it needs nothing more.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn repeat(&mut self, known: Recalled) -> Option<(&mut KernelObject, &[usize; 10])> {
        let recent = &self.recent.launches[known.0];
        Some((&mut self.variants[recent.variant].object, recent.grouped.as_ref()?))
    }

    /// The variant for a launch that needs this `entry`, and of which `answer` tells each input.
    pub fn choose(
        &mut self,
        context: &Context,
        launch: &impl Numbers,
        known: Option<Recalled>,
        entry: Entry,
        answer: impl Fn(&[Parameter], Input) -> u64,
    ) -> Result<Choice<'_>> {
        let (index, recent) = match known {
            Some(Recalled(recent)) => (self.recent.launches[recent].variant, Some(recent)),
            None => {
                let answer =
                    |input: &Option<Input>| Some(answer(&self.source.parameters, (*input)?));
                self.words.clear();
                self.words.extend(self.inputs.iter().map(answer));
                self.prove(context, launch, entry)?
            }
        };
        if self.variants[index].takes_facts {
            self.recent.outdate_facts(index, launch);
        }
        let grouped = recent.map(|recent| &mut self.recent.launches[recent].grouped);
        Ok(Choice {
            variant: &mut self.variants[index],
            source: &self.source,
            facts: &mut self.facts,
            grouped,
        })
    }

    /// For the launch that `words` describes: the index of its variant, and its own among the recent ones.
    fn prove(
        &mut self,
        context: &Context,
        launch: &impl Numbers,
        entry: Entry,
    ) -> Result<(usize, Option<usize>)> {
        self.wanted.entry = entry;
        // An empty grid runs nothing. So any variant will do, and a new one should suit later launches.
        match (&mut self.wanted.kept, launch.is_empty()) {
            (Some(kept), false) => self.prover.prove(&self.words, kept),
            (Some(kept), true) => {
                self.prover.expect(kept);
                if self.demands_proof {
                    kept.clear();
                }
            }
            (None, _) => {}
        }
        let suits = |plan: &Plan| *plan == self.wanted || launch.is_empty() && plan.entry == entry;
        let index = match self.find(suits) {
            Some(index) => index,
            None => {
                // Such a driver would wait for the gate while it loads another variant.
                let is_held_up = self.source.device.quirks().waits_to_load_kernels
                    && context.raw().gates().any_is_closed();
                if let Some(index) = self.find(|plan| is_held_up && plan.covers(&self.wanted)) {
                    return Ok((index, None));
                }
                self.settle(context)?
            }
        };
        // The sanitizer's variant also rests on which arguments overlap, and that is not among the numbers.
        let is_plain = self.source.scrutiny == Scrutiny::Checked;
        Ok((index, is_plain.then(|| self.remember(launch, index))))
    }

    /// Puts the launch that has just been proved among the recent ones, and gives its index there.
    fn remember(&mut self, launch: &impl Numbers, variant: usize) -> usize {
        let Self { inputs, prover, words, wanted, retried, recent, .. } = self;
        let is_scalar = |input: &Input| matches!(input, Input::Integer { .. });
        let holds_with_only = |is_given: &dyn Fn(Input) -> bool| {
            for (word, input) in words.iter_mut().zip(&*inputs) {
                word.take_if(|_| input.is_some_and(|input| is_scalar(&input) && !is_given(input)));
            }
            prover.prove(words, retried);
            wanted.kept.as_ref().is_none_or(|kept| kept.covers(retried))
        };
        // With a guard, another value of a scalar might prove more.
        if self.variants[variant].guards.is_empty()
            && let Some(widened) = recent.widen(launch, variant, holds_with_only)
        {
            return widened;
        }
        recent.add(launch, inputs.iter().flatten().copied().filter(is_scalar), variant)
    }

    /// The first variant that may be launched, and whose plan `suits`.
    fn find(&self, suits: impl Fn(&Plan) -> bool) -> Option<usize> {
        self.variants
            .iter()
            .position(|one| suits(&one.plan) && (!self.demands_proof || one.guards.is_empty()))
    }

    /// Builds the wanted variant. Once there are too many, it finds or builds one that more launches can share.
    #[cold]
    fn settle(&mut self, context: &Context) -> Result<usize> {
        let mut plan = self.wanted.clone();
        if self.variants.len() >= VARIANTS {
            plan.entry = Entry::default();
            plan.kept.take_if(|kept| !self.demands_proof && !self.prover.is_unguarded(kept));
            plan.kept.iter_mut().for_each(|kept| self.prover.generalize(kept));
            if let Some(index) = self.find(|known| *known == plan) {
                return Ok(index);
            }
        }
        let guarded = self.print(&plan)?;
        if let Some((span, reason)) = guarded.guards().next().filter(|_| self.demands_proof) {
            let place = self.source.tree.point_at(span, &reason.to_string());
            return Err(unreadable(
                ErrorKind::Contract,
                "it is to be `proved`, and this launch needs a guard",
                &place,
            ));
        }
        self.add(context, plan, guarded)
    }

    fn print(&self, plan: &Plan) -> Result<Guarded> {
        let proof = plan.kept.as_ref().map(|kept| self.prover.proof(kept));
        self.source.print(proof.unwrap_or_default(), plan.entry)
    }

    fn add(&mut self, context: &Context, plan: Plan, guarded: Guarded) -> Result<usize> {
        self.variants.push(self.source.build(context, plan, guarded)?);
        Ok(self.variants.len() - 1)
    }
}
