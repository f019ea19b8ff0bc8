//! One launch of `reduce.cl`, and how it divides its work.
//!
//! That depends only on the shapes, the strides, the offsets and the device, so floats give the same bits in each run.

use super::formula::Formula;
use super::source::{Evaluation, Packets};
use super::walk::Walk;
use crate::kernel::generated::Template;
use crate::launch::generated::{Call, Value};
use crate::memory::Region;
use crate::ordering::Access;
use crate::{Device, Grid, Layout, Queue, Result, group_size};

static REDUCE: Template = Template {
    name: "reduce",
    files: &[
        ("convert.h", include_str!("../convert.h")),
        ("operations.h", include_str!("operations.h")),
        ("reduce.cl", include_str!("reduce.cl")),
    ],
};

/// The most terms that are folded one after the other. A sum's rounding errors are themselves added up plainly, and
/// what that loses grows with the square of their number. At 2^12 it can reach the last place of an `f32`.
const LONGEST_CHAIN: usize = 1 << 12;

/// On a CPU: the elements that are worth a thread's while, the fewest of one axis, and the work-items for each core.
const CPU_SPAN: usize = 1 << 15;
const SHORTEST_PART: usize = 256;
const ITEMS_PER_CORE: usize = 16;
/// The bytes of a work-item's lanes, if they are for one output and if they are for many.
const LANE_BYTES: [usize; 2] = [512, 16 << 10];

/// On a GPU: the work-items of a group, and the groups for each compute unit.
const LARGEST_GROUP: usize = 256;
const GROUPS_PER_UNIT: usize = 8;
/// The elements of the widest packet. A formula of more steps has no packets, since it is compiled for each element of one.
const WIDEST_PACKET: usize = 4;
const MOST_UNROLLED_STEPS: usize = 32;
/// If the folded axis is the innermost and if not: the packets that a work-item has under way at once, and the most
/// work-items of a group that lie side by side for different outputs.
const PACKETS_AT_ONCE: [usize; 2] = [2, 4];
const MOST_BESIDE: [usize; 2] = [8, 16];
/// The fewest turns of a work-item's loop that are worth a further part.
const FEWEST_TURNS: usize = 4;

/// A fold that commutes, in the words of `reduce.cl`.
pub(super) struct Fold<'a> {
    /// The type `Element` of the texts.
    pub element: &'static Layout,
    pub combine: &'static str,
    /// The macro `START`, an `Element` that `identity` is made of.
    pub start: &'static str,
    pub identity: &'static str,
    pub finish: &'static str,
    /// The variable `divisor` of `finish`.
    pub divisor: Option<&'a dyn Value>,
}

pub(super) struct Pass {
    walk: Walk,
    /// Whether neighbours in memory lie along the axis that is folded.
    is_along: bool,
    pub outputs: usize,
    pub parts: usize,
    packets: Packets,
    /// On a CPU, a work-item's lanes. On a GPU, the packets that it has under way at once.
    each: usize,
    /// On a CPU, the outputs of a work-item. On a GPU, the work-items of a group that share an output.
    breadth: usize,
    /// The most work-items of a group.
    group: usize,
}

impl Pass {
    /// The first axis of `walk` is the one to fold.
    pub fn new(device: &Device, formula: &Formula, walk: Walk) -> Self {
        let outputs = walk.count_from(1);
        let largest = formula.arrays().map(|(_, view)| &view.geometry).max_by_key(|one| one.len());
        let is_along = outputs <= 1 || largest.and_then(|one| walk.innermost_of(one)) == Some(0);
        let packets = Packets::NONE;
        let whole =
            Self { walk, is_along, outputs, parts: 1, packets, each: 1, breadth: 1, group: 1 };
        match (outputs, group_size::is_serial(device)) {
            (0, _) => whole,
            (_, true) => whole.for_cpu(device, formula),
            (_, false) => whole.for_gpu(device, formula),
        }
    }

    fn for_cpu(mut self, device: &Device, formula: &Formula) -> Self {
        let (len, width) = (self.walk.len(0), self.walk.len(1));
        self.each = (LANE_BYTES[usize::from(!self.is_along)] / formula.layout().size).max(1);
        self.breadth = if self.is_along { CPU_SPAN.div_ceil(len.max(1)) } else { self.each };
        let shortest = CPU_SPAN.div_ceil(self.breadth.min(width)).max(SHORTEST_PART);
        let wanted = device.limits().compute_units * ITEMS_PER_CORE;
        let (parts, chains) = (
            (wanted / self.cpu_tiles()).min(len / shortest),
            if self.is_along { self.each } else { 1 },
        );
        self.with_parts(parts, chains)
    }

    fn cpu_tiles(&self) -> usize {
        self.walk.len(1).div_ceil(self.breadth) * self.walk.count_from(2)
    }

    fn for_gpu(mut self, device: &Device, formula: &Formula) -> Self {
        let (len, total_bytes, way) =
            (self.walk.len(0), formula.layout().size, usize::from(!self.is_along));
        if formula.steps.len() <= MOST_UNROLLED_STEPS {
            let largest = formula.arrays().map(|(step, _)| formula.steps[step].layout.size).max();
            let width = largest
                .map_or(1, |size| 1 << (Packets::BYTES / size).clamp(1, WIDEST_PACKET).ilog2());
            if self.is_along
                || self.walk.len(1).is_multiple_of(width) && total_bytes <= Packets::BYTES
            {
                self.packets = Packets { axis: way, width };
            }
            self.each = (PACKETS_AT_ONCE[way] / formula.arrays().count().max(1)).max(1);
        }
        let fitting = device.limits().local_memory / 2 / (self.own_outputs() * total_bytes);
        self.group = group_size::for_device(device, fitting.min(LARGEST_GROUP));

        let wanted = device.limits().compute_units * GROUPS_PER_UNIT;
        let (columns, turn) = (
            self.outputs / self.own_outputs(),
            self.each * self.packets.width / self.own_outputs(),
        );
        let beside =
            if self.is_along { columns / wanted } else { columns }.clamp(1, MOST_BESIDE[way]);
        let useful = len.div_ceil(turn).next_power_of_two();
        self.breadth = useful.min(self.group / beside.next_power_of_two()).max(1);
        let most = len / (FEWEST_TURNS * self.breadth * turn);
        let (parts, chains) = ((wanted / self.gpu_tiles(self.group)).min(most), self.breadth);
        self.with_parts(parts, chains)
    }

    /// Divides the axis into `parts`, or into more if each of a part's `chains` would be too long.
    fn with_parts(self, parts: usize, chains: usize) -> Self {
        let fewest = self.walk.len(0).div_ceil(chains * LONGEST_CHAIN);
        Self { parts: parts.max(fewest).max(1), ..self }
    }

    /// The outputs of a GPU's work-item.
    fn own_outputs(&self) -> usize {
        if self.is_along { 1 } else { self.packets.width }
    }

    fn gpu_tiles(&self, group: usize) -> usize {
        (self.outputs / self.own_outputs()).div_ceil(group / self.breadth.min(group))
    }

    /// Writes `outputs` results for each part. They are totals unless it `is_last`.
    #[track_caller]
    pub fn launch<'e>(
        &self,
        queue: &'e Queue,
        formula: &Formula<'e>,
        fold: &Fold<'e>,
        (results, layout): (Region<'e>, &'static Layout),
        is_last: bool,
    ) -> Result<()> {
        let &Self { ref walk, is_along, outputs, parts, packets, each, breadth, group } = self;
        if outputs == 0 {
            return Ok(());
        }
        let (is_serial, mut call) = (group_size::is_serial(queue.device()), Call::new(&REDUCE));
        let evaluation = Evaluation::new(formula, walk, None, packets, &mut call);
        call.memory("results", results, layout, Access::Write);
        call.count("outputs", outputs);
        call.count("parts", parts);
        call.count(if is_serial { "wide" } else { "across" }, breadth);
        if is_serial {
            call.count("span", walk.len(0).div_ceil(parts));
        }
        if let (Some(divisor), true) = (fold.divisor, is_last) {
            call.value("divisor", divisor);
        }
        call.define_type("Total", formula.layout());
        call.define_type("Element", fold.element);
        call.define_text("COMBINE", fold.combine);
        call.define_text("START", fold.start);
        call.define_text("IDENTITY", fold.identity);
        call.define_text("FINISH", if is_last { fold.finish } else { "a" });
        call.define("IS_SERIAL", is_serial.into());
        call.define("IS_ALONG", is_along.into());
        call.define(if is_serial { "LANES" } else { "EACH" }, each);
        call.define("GROUP", group);
        let ready = call.prepare(queue, |generator| evaluation.define(generator))?;
        let group = ready.group_size(group)?;
        let tiles = if is_serial { self.cpu_tiles() } else { self.gpu_tiles(group) };
        ready.launch(Grid::of_groups(tiles * parts, group))
    }
}
