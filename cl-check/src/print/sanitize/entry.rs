//! What the sanitizer adds to the entry kernel, and in front of all functions.

use std::fmt::Write;

use cl_syntax::Space;
use cl_syntax::tree::VariableId;

use super::{Range, Watch};
use crate::finding::{How, Named};
use crate::print::Printer;
use crate::print::builtin::LOCAL_LINEAR_ID;
use crate::print::pointer::Pointer;
use crate::print::types::layout;
use crate::shadow::Planes;
use crate::{Record, Result, Shadow, outline};

const GROUP: &str = "(get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))";
const GROUPS: &str = "(get_num_groups(0) * get_num_groups(1) * get_num_groups(2))";
const ITEMS: &str = "(get_local_size(0) * get_local_size(1) * get_local_size(2))";
/// With more sites than this, inlining the sanitizer's functions would take a compiler many seconds.
const INLINED_SITES: usize = 24;

impl Printer<'_> {
    /// Whether the text takes a [`Shadow`].
    pub(in crate::print) fn takes_shadow(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.may_have_shadow)
    }

    /// Gives the parameter at `index` a part of the shadow, if the kernel may write what `pointer` reaches.
    pub(in crate::print) fn watch_parameter(
        &mut self,
        index: usize,
        id: VariableId,
        pointer: &Pointer,
    ) {
        let is_local = pointer.space == Some(Space::Local);
        let may_be_written =
            self.options.entry.has_aliases || self.report.write_to(index).is_some();
        if self.takes_shadow()
            && (is_local || pointer.space == Some(Space::Global) && may_be_written)
        {
            let (base, size, name) =
                (pointer.base.clone(), pointer.size.clone(), self.name_of_variable(id));
            self.watch().ranges.push(Range { is_local, base, size, name, source: Ok(index) });
        }
    }

    /// Prints what a work-item does before the body. `words` counts the words of the facts.
    ///
    /// `lodged` has the variables that the entry kernel has declared.
    pub(in crate::print) fn start_watch(
        &mut self,
        lodged: &[VariableId],
        words: &mut usize,
    ) -> Result<()> {
        if !self.takes_shadow() {
            return Ok(());
        }
        for &id in lodged.iter().filter(|&&id| self.tree[id].ty.space.is_some()) {
            let size = layout(&self.tree[id].ty.ty, self.tree[id].span)?.size;
            let (base, name) = (format!("&{}", self.variable_name(id)), self.name_of_variable(id));
            self.watch().ranges.push(Range {
                is_local: true,
                base,
                size: size.to_string(),
                name,
                source: Err(size),
            });
        }
        // These are in the order in which `Shadow::lay_out` adds them.
        let mut word = || format!("facts.w[{}]", std::mem::replace(words, *words + 1));
        let [slots, global_cells, local_cells] = [(); 3].map(|()| word());
        let Watch { planes, ranges, .. } = self.watch.as_ref().expect("it takes a shadow");
        let (has_local, [global, local]) =
            (planes[1].is_some(), planes.map(Option::unwrap_or_default));
        let mut next = 0;
        for (index, Range { base, size, name, source, .. }) in ranges.iter().enumerate() {
            let start = match source {
                Ok(_) => word(),
                Err(size) => {
                    let end = next + Planes::padded(*size);
                    std::mem::replace(&mut next, end).to_string()
                }
            };
            self.out.line(&format!(
                "s->ranges[{index}] = (range){{ (size_t)({base}), {size}, {start}, {name} }};"
            ));
        }
        let shadow = |words: &str, cells: &str, planes: Planes| {
            format!("(shadow){{ {words}, {cells}, {}, {}, 0, 0 }}", planes.grain, planes.firsts())
        };
        let mut lines = vec![
            format!("s->watch.me = first_witness({GROUP}, {GROUPS}, {LOCAL_LINEAR_ID}, {ITEMS});"),
            format!(
                "s->watch.in_global = {};",
                shadow(&format!("shadows + {slots}"), &global_cells, global)
            ),
        ];
        if has_local {
            let (pool, each) = (
                format!("{slots} + {global_cells} * {}", global.count()),
                format!("{local_cells} * {}", local.count()),
            );
            lines.extend([
                "s->watch.doubt = s->me;".into(),
                format!("s->watch.doubt.record += {};", size_of::<Record>() / size_of::<u32>()),
                "local uint claimed;".into(),
                format!("if ({LOCAL_LINEAR_ID} == 0) claimed = claim(shadows, {slots}, {GROUP}, {ITEMS});"),
                "barrier(CLK_LOCAL_MEM_FENCE);".into(),
                "uint slot = claimed;".into(),
                format!("s->watch.in_local = {};", shadow(&format!("shadows + {pool} + slot * {each}"), &local_cells, local)),
                format!("wipe(s->watch.in_local.words, {each}, {LOCAL_LINEAR_ID}, {ITEMS});"),
                "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".into(),
            ]);
        }
        lines.iter().for_each(|line| self.out.line(line));
        Ok(())
    }

    /// Prints what a work-item does after the body.
    pub(in crate::print) fn end_watch(&mut self) {
        if self.watch.as_ref().is_some_and(|watch| watch.planes[1].is_some()) {
            self.out.line("if (RARELY(s->watch.doubt.site)) publish_fault(&s->watch.doubt);");
            self.out.line("atom_dec(shadows + slot);");
        }
    }

    /// The sanitizer's types and functions, which go in front of the work-item's state.
    pub(in crate::print) fn watch_prelude(&self) -> String {
        if self.watch.is_none() {
            return String::new();
        }
        // PoCL would take the loops of an inlined function for those of a whole group.
        let is_inlined = !self.options.prefers_branches && self.sites.len() <= INLINED_SITES;
        let outlined = if is_inlined { "inline" } else { "__attribute__((noinline))" };
        format!(
            "#define OUTLINED static {outlined}\n#define SITE_BITS {}\n#define READ_ONLY {}UL\n{}{}{}",
            self.sites.len().max(1).ilog2() + 1,
            Shadow::READ_ONLY,
            How::DEFINITION,
            include_str!("marks.cl"),
            if self.takes_shadow() { include_str!("shadow.cl") } else { "" }
        )
    }

    /// The sanitizer's fields of the work-item's state.
    pub(in crate::print) fn watch_fields(&self, lodged: &[VariableId]) -> String {
        let marked = lodged.iter().filter(|&&id| self.has_marks(id));
        let marks = String::from_iter(
            marked.map(|&id| format!("private uchar *{}; ", self.marks_name(id))),
        );
        match self.watch.as_ref().filter(|watch| watch.may_have_shadow) {
            Some(watch) => {
                format!("{marks}watcher watch; range ranges[{}]; ", watch.ranges.len().max(1))
            }
            None => marks,
        }
    }

    /// The functions that find the marks or the shadow of an address.
    pub(in crate::print) fn watch_lookups(&mut self, lodged: &[VariableId]) -> String {
        if self.watch.is_none() {
            return String::new();
        }
        let mut text = String::from(
            "static inline int watch_private(private state *s, private char *at, use it) {\n",
        );
        for id in Vec::from_iter(lodged.iter().copied().filter(|&id| self.has_marks(id))) {
            let (variable, marks, name) =
                (self.variable_name(id), self.marks_name(id), self.name_of_variable(id));
            let byte = format!("(size_t)at - (size_t)s->{variable}");
            let _ = writeln!(
                text,
                "    if ({byte} < sizeof(*s->{variable})) return track(&s->me, s->{marks}, {name}, {byte}, it);"
            );
        }
        text += "    return 1;\n}\n";
        if !self.takes_shadow() {
            return text;
        }
        for (space, is_local) in [("global", false), ("local", true)] {
            let _ = writeln!(
                text,
                "static inline int watch_{space}(private state *s, ulong address, use it) {{\n    range at = {{ 0, 0, ~0UL }};"
            );
            for (index, _) in
                self.watch().ranges.iter().enumerate().filter(|(_, one)| one.is_local == is_local)
            {
                let _ = writeln!(
                    text,
                    "    if (suits(s->ranges[{index}], at, address, it)) at = s->ranges[{index}];"
                );
            }
            let _ = writeln!(
                text,
                "    return watch(&s->me, &s->watch, {}, at, address, it);\n}}",
                u8::from(is_local)
            );
        }
        if self.tree.has_generic_pointers {
            // PoCL takes any pointer to be in each space. The address then decides.
            text += "static inline int watch_generic(private state *s, char *at, use it) {\n    \
                return (!to_private(at) || watch_private(s, to_private(at), it))\n        \
                && (!to_global(at) || watch_global(s, (size_t)to_global(at), it))\n        \
                && (!to_local(at) || watch_local(s, (size_t)to_local(at), it));\n}\n";
        }
        text
    }

    /// The shadow that the text takes, the private bytes that it adds to a work-item, and what its findings can name.
    pub(in crate::print) fn finish_watch(&mut self) -> (Option<Shadow>, u64, Vec<Named>) {
        let variables = self.survey.functions.iter().flat_map(|function| &function.variables);
        let marked = variables.filter(|&&id| self.has_marks(id)).map(|&id| &self.tree[id].ty.ty);
        let marks = marked.map(|ty| outline::size(ty, true)).fold(0, u64::saturating_add);
        let Some(Watch {
            planes: [global, local],
            may_have_shadow,
            ranges,
            names,
            value_bytes,
            ..
        }) = self.watch.take()
        else {
            return (None, 0, Vec::new());
        };
        let shadow = Shadow {
            global: global.unwrap_or_default(),
            local,
            parameters: ranges
                .iter()
                .filter_map(|one| Some((one.source.ok()?, one.is_local)))
                .collect(),
            variable_bytes: ranges
                .iter()
                .filter_map(|one| one.source.err())
                .map(Planes::padded)
                .sum(),
        };
        (may_have_shadow.then_some(shadow), marks.saturating_add(value_bytes), names)
    }
}
