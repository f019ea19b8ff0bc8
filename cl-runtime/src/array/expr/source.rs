//! Gives a template the arguments and the macros that evaluate a formula.
//!
//! A template finds an element by the variables `at0`, `at1` and so on, one for each axis of the walk. It gets:
//!
//! | Macro | Does |
//! |---|---|
//! | `RANK`, `len_0`, `len_1` | Tell the walk's axes. It has at least these two lengths |
//! | `SPLIT(n)` | Declares the variables from `at2` on, for the nth combination of them |
//! | `HOLD(count)` | Declares room for the operands of so many elements |
//! | `LOAD(k)` | Reads the operands of the current element into the kth room |
//! | `LOAD_PACKET(k)` | Does so for `WIDTH` elements along one axis from the current one on, whose index there is a multiple of that |
//! | `COMPUTE(k, into)` | Assigns the element's value to `into` |
//! | `TARGET` | Is the target's current element, if there is a target |
//!
//! Lengths, offsets, values and most strides are arguments, so new ones need no new kernel.

use std::fmt::Write;

use super::formula::{Formula, Source};
use super::node::{Operation, View};
use super::walk::Walk;
use crate::Layout;
use crate::array::Geometry;
use crate::kernel::generated::Generator;
use crate::launch::generated::{Call, Name};
use crate::memory::Region;
use crate::ordering::Access;
use crate::types::layout::Kind;
use crate::types::message::c_name;

/// The array that an assignment writes. Its elements have the formula's type.
pub(super) type Target<'e> = (Region<'e>, &'e Geometry);

pub(super) struct Evaluation<'f, 'e> {
    formula: &'f Formula<'e>,
    walk: &'f Walk,
    target: Option<Target<'e>>,
    packets: Packets,
    /// Whether some geometry does not start at its storage's first element.
    has_offsets: bool,
}

/// So many elements along this axis of the walk are loaded at once. A GPU's widest loads are its fastest.
#[derive(Clone, Copy)]
pub(super) struct Packets {
    pub axis: usize,
    pub width: usize,
}

impl Packets {
    pub const NONE: Self = Self { axis: 0, width: 1 };
    /// The bytes of a GPU's widest load.
    pub const BYTES: usize = 16;
}

impl<'f, 'e> Evaluation<'f, 'e> {
    /// Adds the arguments to `call`, and all that [`Evaluation::define`] rests on to its key.
    pub fn new(
        formula: &'f Formula<'e>,
        walk: &'f Walk,
        target: Option<Target<'e>>,
        packets: Packets,
        call: &mut Call<'e>,
    ) -> Self {
        let geometries = formula.views().map(|(_, view)| &view.geometry);
        let has_offsets = geometries.chain(target.map(|target| target.1)).any(|one| one.offset > 0);
        let this = Self { formula, walk, target, packets, has_offsets };
        call.key(u64::from_ne_bytes(
            [walk.rank(), packets.axis, packets.width, has_offsets.into(), 0, 0, 0, 0]
                .map(|it| it as u8),
        ));
        (0..walk.rank()).for_each(|axis| call.count(numbered("len", axis), walk.len(axis)));
        if let Some((region, geometry)) = target {
            call.memory("target", region, formula.layout(), Access::Write);
            this.pass_geometry(formula.steps.len(), geometry, call);
        }
        for (index, step) in formula.steps.iter().enumerate() {
            call.key(step.layout.fingerprint);
            match &step.source {
                Source::View(view) => {
                    let pointer = view.region.map(|region| (region, this.pointer(index, region)));
                    call.key(
                        pointer.map_or(0, |(_, name)| name.1[0].map_or(1, |step| step as u64 + 3)),
                    );
                    if let Some((region, name)) =
                        pointer.filter(|(_, name)| name.1[0] == Some(index))
                    {
                        call.memory(name, region, step.layout, Access::Read);
                    }
                    this.pass_geometry(index, &view.geometry, call);
                    call.key(this.has_packets(view, step.layout).into());
                }
                Source::Value(value) => {
                    call.key(2);
                    call.value(numbered("value", index), *value);
                }
                Source::Apply(operation, operands) => {
                    operation.key().into_iter().for_each(|word| call.key(word));
                    formula.operands[operands.clone()]
                        .iter()
                        .for_each(|&step| call.key(step as u64));
                }
            }
        }
        this
    }

    /// The parameter through which a step reads its `region`. Views of the same storage share one.
    fn pointer(&self, step: usize, region: Region) -> Name {
        let Formula { steps, .. } = self.formula;
        let is_same = |other: Region, layout: &Layout| {
            other.identity() == region.identity()
                && layout.fingerprint == steps[step].layout.fingerprint
        };
        if self.target.is_some_and(|(target, _)| is_same(target, self.formula.layout())) {
            return "target".into();
        }
        let mut views = self.formula.views();
        let first = views
            .find(|(other, view)| view.region.is_some_and(|it| is_same(it, steps[*other].layout)));
        numbered("operand", first.map_or(step, |(first, _)| first))
    }

    /// Strides of 0 and 1 go into the text, so that the compiler can hoist a load or vectorize it.
    fn pass_geometry(&self, step: usize, geometry: &Geometry, call: &mut Call) {
        if self.has_offsets {
            call.distance(numbered("first", step), geometry.offset as isize);
        }
        for axis in 0..self.walk.rank() {
            match self.walk.stride(geometry, axis) {
                stride @ (0 | 1) => call.key(stride as u64),
                stride => {
                    call.key(2);
                    call.distance(Name("stride", [Some(step), Some(axis)]), stride);
                }
            }
        }
    }

    /// Whether each packet of a view is one aligned load.
    fn has_packets(&self, View { region, geometry, .. }: &View, layout: &Layout) -> bool {
        let Packets { axis, width } = self.packets;
        let suits = |other| match self.walk.stride(geometry, other) {
            stride if other == axis => stride == 1,
            stride => stride.unsigned_abs().is_multiple_of(width),
        };
        width > 1
            && layout.size.is_power_of_two()
            && width * layout.size <= Packets::BYTES
            && region.is_some_and(|region| (region.start | geometry.offset).is_multiple_of(width))
            && (0..self.walk.rank().max(axis + 1)).all(suits)
    }

    /// C for the position in `geometry` of the element that lies so far `ahead` of the current one in its packet.
    fn position(&self, step: usize, geometry: &Geometry, ahead: usize) -> String {
        let terms = (0..self.walk.rank()).map(|axis| {
            let index =
                format!("((long)at{axis} + {})", if axis == self.packets.axis { ahead } else { 0 });
            match self.walk.stride(geometry, axis) {
                0 => String::new(),
                1 => format!(" + {index}"),
                _ => format!(" + {index} * stride_{step}_{axis}"),
            }
        });
        let first = if self.has_offsets { format!("first_{step}") } else { "0".into() };
        first + &String::from_iter(terms)
    }

    /// Statements that load `count` elements of a view, from the current one on.
    fn load(&self, step: usize, view: &View, ty: &str, count: usize) -> String {
        let element = |ahead| match (view.region, self.position(step, &view.geometry, ahead)) {
            (Some(region), position) => format!("{}[{position}]", self.pointer(step, region)),
            (None, position) => position,
        };
        let each = |value: &dyn Fn(usize) -> String| {
            String::from_iter(
                (0..count).map(|at| format!("held_{step}[(k) + {at}] = {}; ", value(at))),
            )
        };
        if count == 1 || !self.has_packets(view, self.formula.steps[step].layout) {
            return each(&element);
        }
        let (first, items) = (element(0), each(&|at| format!("packet.items[{at}]")));
        format!("{{ LOAD_ALIGNED(packet, {ty}, &{first}) {items}}} ")
    }

    pub fn define(&self, generator: &mut Generator) {
        let (Formula { steps, operands, .. }, rank) = (self.formula, self.walk.rank());
        generator.define("RANK", rank);
        (rank..2).for_each(|axis| generator.define(numbered("len", axis), "1ul"));
        let split = (2..rank).map(|axis| {
            let quotient = String::from_iter((2..axis).map(|inner| format!(" / len_{inner}")));
            format!("const ulong at{axis} = (n){quotient} % len_{axis};")
        });
        generator.define("SPLIT(n)", String::from_iter(split));
        if let Some((_, geometry)) = self.target {
            generator
                .define("TARGET", format!("target[{}]", self.position(steps.len(), geometry, 0)));
        }

        let [mut hold, mut load, mut load_packet, mut compute] = [const { String::new() }; 4];
        for (index, step) in steps.iter().enumerate() {
            let ty = generator.type_name(step.layout);
            let value = match &step.source {
                Source::View(view) => {
                    let _ = write!(hold, "{ty} held_{index}[count]; ");
                    load += &self.load(index, view, &ty, 1);
                    load_packet += &self.load(index, view, &ty, self.packets.width);
                    format!("held_{index}[k]")
                }
                Source::Value(_) => numbered("value", index).to_string(),
                Source::Apply(operation, range) => {
                    self.apply(*operation, step.layout, &operands[range.clone()], generator)
                }
            };
            let _ = write!(compute, "const {ty} v{index} = {value}; ");
        }
        generator.define("HOLD(count)", hold);
        generator.define("LOAD(k)", format!("{{ {load}}}"));
        generator.define("LOAD_PACKET(k)", format!("{{ {load_packet}}}"));
        generator.define("WIDTH", self.packets.width);
        generator
            .define("COMPUTE(k, into)", format!("{{ {compute}into = v{}; }}", steps.len() - 1));
    }

    /// C that applies an operation to the values of some steps.
    fn apply(
        &self,
        operation: Operation,
        result: &'static Layout,
        operands: &[usize],
        generator: &mut Generator,
    ) -> String {
        let variables = Vec::from_iter(operands.iter().map(|step| format!("v{step}")));
        let text = match operation {
            Operation::Function(declaration) => {
                return format!("{}({})", generator.function(declaration), variables.join(", "));
            }
            Operation::Text(text) => text.into(),
            Operation::Written(write) => write(),
        };
        let ty = generator.type_name(result);
        let lane = match result.bare().kind {
            Kind::Vector(lane, _) => c_name(&Layout::scalar(lane)),
            _ => ty.clone(),
        };
        let first = generator.type_name(self.formula.steps[operands[0]].layout);
        let text = text.replace("$T", &ty).replace("$L", &lane).replace("$A", &first);
        (0..)
            .zip(variables)
            .fold(text, |text, (index, name)| text.replace(&format!("${index}"), &name))
    }
}

fn numbered(word: &'static str, number: usize) -> Name {
    Name(word, [Some(number), None])
}
