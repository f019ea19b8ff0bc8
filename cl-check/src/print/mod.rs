//! Prints a kernel with a guard on each access, unless a [proof](crate::prove) has removed that guard.
//!
//! An expression becomes statements for whatever can fault or has an effect, and then *code*: a C
//! expression that has no effect and is defined for all values. So the printed text has no undefined
//! behaviour from which a compiler could conclude that a guard is needless:
//!
//! - signed integers wrap, division is total, and a float saturates when it becomes an integer;
//! - all variables start at zero, and types have no padding that could be uninitialized;
//! - a pointer carries its bounds, and becomes an address only under its guard;
//! - each loop that could be endless has an effect, and ends once there is a fault.
//!
//! A work-item that fails a guard notes the fault, reads zero or skips the write, and goes on. Code that
//! only reads has a quicker copy in front of it, which [`region`] describes.
//!
//! Every name in the text is made here, so none of the source's can collide with one.

use std::collections::{BTreeMap, HashMap, HashSet};

use cl_syntax::tree::{ExprId, Span, Stmt, Tree, VariableId};

use crate::finding::{Object, Site, Test};
use crate::prove::Guard;
use crate::survey::Survey;
use crate::{GuardReason, Guarded, Options, Report, Result, misjudged};

mod access;
mod arithmetic;
mod array;
mod builtin;
mod collective;
mod copies;
mod entry;
mod expression;
mod function;
mod image;
mod place;
mod pointer;
mod region;
mod sanitize;
mod statement;
mod transfer;
mod types;
mod variable;
mod writer;

use function::Frame;
pub(crate) use pointer::FARTHEST;
use sanitize::Watch;
pub(crate) use transfer::extent;
use types::Types;
pub(crate) use variable::ARRAY_ALIGNMENT;
use writer::Writer;

pub(crate) fn kernel(report: &Report, options: &Options) -> Result<Guarded> {
    let may_split = report.may_split && !options.proof.removed.contains(&Guard::Barriers);
    let can_mask = report.survey.functions.iter().all(|one| !(one.is_collective && one.has_goto));
    let has_masks = may_split
        || options.avoids_branches_around_barriers
            && can_mask
            && report.survey.has_branch_around_barrier();
    let mut printer = Printer {
        tree: report.survey.tree,
        survey: &report.survey,
        report,
        options,
        types: Types::default(),
        helpers: BTreeMap::new(),
        constants: String::new(),
        printed_constants: HashMap::new(),
        samplers: HashMap::new(),
        out: Writer::default(),
        frame: Frame::default(),
        sites: Vec::new(),
        objects: HashMap::new(),
        harmless: HashMap::new(),
        may_split,
        has_masks,
        has_votes: has_masks,
        hidden_loops: misjudged::hidden_loops(report, options),
        hides_counters: options.hides_counters && report.has_barriers(options),
        watch: options.sanitizes.then(|| Watch::new(report)),
        reads_record: false,
        tests_bounds: false,
        numbered: 0,
    };
    for function in &report.survey.functions {
        printer.function(function)?;
    }
    printer.program()
}

struct Printer<'r> {
    tree: &'r Tree,
    survey: &'r Survey<'r>,
    report: &'r Report<'r>,
    options: &'r Options,
    types: Types,
    /// The definitions of the small functions and macros that the text needs, by their names.
    helpers: BTreeMap<String, String>,
    /// The definitions of the variables in constant memory.
    constants: String,
    printed_constants: HashMap<VariableId, String>,
    /// The number of each constant sampler, by the code of its flags.
    samplers: HashMap<String, usize>,
    out: Writer,
    frame: Frame,
    sites: Vec<Site>,
    /// Each object with its number, counted from 1.
    objects: HashMap<Object, usize>,
    /// What [`Printer::is_harmless`] has found out.
    harmless: HashMap<ExprId, bool>,
    /// Whether only a part of a group may come to a barrier, in the launches that the text is for.
    may_split: bool,
    /// Whether work-items go through barriers idle, as [`collective`] describes.
    has_masks: bool,
    /// Whether the text needs `votes.cl`.
    has_votes: bool,
    /// The loops that the compiler must not take for those of a whole group, as [`misjudged`] describes.
    hidden_loops: HashSet<*const Stmt>,
    /// Whether a sum with 1 is printed so that the compiler sees no counter, as [`misjudged`] describes.
    hides_counters: bool,
    /// It is there if the text is [sanitized](sanitize).
    watch: Option<Watch>,
    /// Whether a loop looks for faults.
    reads_record: bool,
    /// Whether a pointer is made to a place that may be out of bounds, which is no fault yet.
    tests_bounds: bool,
    /// The last number that a name or a label has been given.
    numbered: usize,
}

/// One guard.
#[derive(Clone)]
struct Check {
    /// Code that is true if the access must not be made.
    fails: String,
    span: Span,
    test: Test,
    /// Code for the tag of the memory, the index and the length.
    details: [String; 3],
    reason: GuardReason,
}

impl Printer<'_> {
    fn number(&mut self) -> usize {
        self.numbered += 1;
        self.numbered
    }

    /// Why the accesses of an expression need their guards, if they do.
    fn reason(&self, access: ExprId) -> Option<GuardReason> {
        self.options.proof.reason(access)
    }

    /// The number by which a fault names a new guard.
    fn site(&mut self, span: Span, is_write: bool, test: Test, reason: GuardReason) -> usize {
        self.sites.push(Site { span, is_write, test, reason });
        self.sites.len()
    }

    /// The tag of a pointer into `object` that is not null.
    fn tag(&mut self, object: Object) -> usize {
        let next = self.objects.len() + 1;
        2 * *self.objects.entry(object).or_insert(next) + 1
    }

    /// Has the work-item publish its fault, if it has one.
    fn publish(&mut self) {
        self.out.line("if (RARELY(s->me.site)) publish_fault(&s->me);");
    }

    /// Prints `access`, which runs only if it passes all `checks`.
    fn guarded(&mut self, checks: Vec<Check>, is_write: bool, access: &str) {
        let mut keyword = "";
        for Check { fails, span, test, details: [tag, index, length], reason } in checks {
            let site = self.site(span, is_write, test, reason);
            self.out.line(&format!("{keyword}if (RARELY({fails})) note_fault(&s->me, {site}, {tag}, {index}, {length});"));
            keyword = "else ";
        }
        self.out.line(&format!("{keyword}{access}"));
    }
}

/// A name for the text: `prefix` and `number` make it unique, and `name` makes it readable.
fn identifier(prefix: char, number: impl std::fmt::Display, name: &str) -> String {
    let readable =
        String::from_iter(name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(40));
    format!("{prefix}{number}_{readable}")
}
