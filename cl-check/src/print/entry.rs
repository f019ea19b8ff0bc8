//! The kernel that the host launches, which calls the source's kernel, and the text around all functions.

use cl_syntax::tree::VariableId;
use cl_syntax::{Space, Type};

use super::builtin::LOCAL_LINEAR_ID;
use super::pointer::Pointer;
use super::types::{layout, qualifier};
use super::variable::Home;
use super::{Printer, identifier};
use crate::finding::Object;
use crate::{Facts, Guarded, Result, refuse};

/// One parameter of the source's kernel, on its way from the host.
struct Parameter {
    /// Its declaration in the entry kernel.
    declaration: String,
    /// Code for what the source's kernel is called with.
    argument: String,
}

impl Printer<'_> {
    /// Prints the entry kernel, and puts the whole text together.
    pub(super) fn program(mut self) -> Result<Guarded> {
        let variables = self.survey.functions.iter().flat_map(|function| &function.variables);
        self.frame.tables.clear();
        let lodged = Vec::from_iter(variables.copied().filter(|&id| self.home(id) == Home::Entry));
        let mut state = String::from(if self.has_votes {
            "work_item me; ballot votes; "
        } else {
            "work_item me; "
        });
        for &id in &lodged {
            let space = self.tree[id].ty.space.map_or("private", Space::keyword);
            state += &format!("{space} {} *{}; ", self.declared_type(id)?, self.variable_name(id));
        }
        let name = identifier('k', "", &self.tree[self.survey.kernel().id].name);
        // PoCL before 7 crashes if an `image1d_buffer_t` is a launch's only memory, so the record comes along.
        let has_handles =
            self.survey.kernel().body.parameters.iter().any(|&id| self.home(id) == Home::Nowhere);
        let takes_record = has_handles
            || self.watch.is_some()
            || self.reads_record
            || self.has_votes
            || !self.sites.is_empty();
        let takes_facts = takes_record || self.needs_facts(&lodged);
        let fact_words = self.entry(&name, &lodged, [takes_facts, takes_record])?;

        let extensions = self.tree.extensions.iter().filter(|name| {
            name.starts_with("cl_")
                && !name.starts_with("cl_clang")
                && cl_syntax::names::is_identifier(name)
        });
        let mut text = String::from_iter(
            extensions.map(|name| format!("#pragma OPENCL EXTENSION {name} : enable\n")),
        );
        if self.options.avoids_merged_ids {
            text += "size_t __attribute__((overloadable, nomerge)) get_global_id(uint);\n";
        }
        text += if self.watch.is_some() { "#define SANITIZED\n" } else { "" };
        text += include_str!("prelude.cl");
        text += &self.watch_prelude();
        state += &self.watch_fields(&lodged);
        text += if self.has_votes { include_str!("votes.cl") } else { "" };
        text += &format!("\n{}typedef struct {{ {state}}} state;\n", self.types.definitions);
        text += &format!("typedef struct {{ ulong w[{fact_words}]; }} launch_facts;\n");
        text += &self.watch_lookups(&lodged);
        let (shadow, mark_bytes, names) = self.finish_watch();
        text.extend(self.helpers.into_values().chain([self.constants]));
        let mut origins = vec![None; text.lines().count()];
        for (line, origin) in self.out.lines {
            text.extend([&line, "\n"]);
            origins.push(origin);
        }
        let mut objects = Vec::from_iter(self.objects);
        objects.sort_by_key(|&(_, number)| number);
        Ok(Guarded {
            text,
            name,
            origins,
            fact_words,
            takes_facts,
            takes_record,
            shadow,
            mark_bytes,
            names,
            sites: self.sites,
            objects: objects.into_iter().map(|(object, _)| object).collect(),
        })
    }

    /// Prints the entry kernel, and gives the number of words in its [`Facts`].
    fn entry(
        &mut self,
        name: &str,
        lodged: &[VariableId],
        [takes_facts, takes_record]: [bool; 2],
    ) -> Result<usize> {
        let (reached, mut words) = (self.survey.kernel(), Facts::HEAD);
        let kernel = &self.tree[reached.id];
        let (mut declarations, mut arguments) = (Vec::new(), vec!["s".to_owned()]);
        arguments.extend(self.has_masks.then(|| "0".into()));
        for (index, &id) in reached.body.parameters.iter().enumerate() {
            let Parameter { declaration, argument } = self.parameter(index, id, &mut words)?;
            declarations.push(declaration);
            arguments.push(argument);
        }
        declarations.extend(takes_facts.then(|| "launch_facts facts".into()));
        declarations.extend(takes_record.then(|| "volatile global uint *record".into()));
        declarations.extend(self.takes_shadow().then(|| "volatile global ulong *shadows".into()));

        let group = kernel
            .group_size
            .map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) "));
        let sub_group = kernel
            .sub_group_size
            .map(|size| format!("__attribute__((intel_reqd_sub_group_size({size}))) "));
        let attributes = String::from_iter(group.into_iter().chain(sub_group));
        self.out.line(&format!("kernel {attributes}void {name}({}) {{", declarations.join(", ")));
        if !takes_facts {
            self.out.line("launch_facts facts = { { 0, get_global_size(0), get_global_size(1), get_global_size(2) } };");
        }
        if self.is_padded() {
            self.skip_padding();
        }
        let (record, grid) =
            (if takes_record { "record" } else { "0" }, "facts.w[1], facts.w[2], facts.w[3]");
        self.out.line(&format!(
            "state all = {{ {{ 0, 0, 0, 0, {record}, facts.w[0], {{ {grid} }} }} }};"
        ));
        self.out.line("private state *s = &all;");
        for &id in lodged {
            let (declaration, name) = (self.declaration(id)?, self.variable_name(id));
            if self.tree[id].ty.space.is_none() {
                self.out.line(&format!("{declaration} = {};", self.zero_initializer(id)));
            } else {
                self.out.line(&format!("local {declaration};"));
            }
            self.out.line(&format!("s->{name} = &{name};"));
            self.declare_marks(id);
            // After the body, PoCL 3.1 would crash on that write in some kernels with barriers.
            self.expose(id)?;
        }
        if self.has_votes {
            self.out.line("local ulong slots[6];");
            self.out.line("s->votes.slots = slots;");
            // From 0, it could be a counter that has to be hidden.
            self.out.line("s->votes.count = 2;");
            self.out.line(&format!(
                "if ({LOCAL_LINEAR_ID} == 0) for (int slot = 0; slot < 6; slot++) slots[slot] = 0;"
            ));
            self.out.line("barrier(CLK_LOCAL_MEM_FENCE);");
        }
        self.start_watch(lodged, &mut words)?;
        self.out.line(&format!("{}({});", self.function_name(reached.id), arguments.join(", ")));
        self.publish();
        self.end_watch();
        self.out.line("}");
        Ok(words)
    }

    /// Makes it look as if a local variable might be written. A compiler takes what is read from one that
    /// nothing writes for undefined, and could then drop the test of such an index.
    fn expose(&mut self, id: VariableId) -> Result<()> {
        let (variable, name) = (&self.tree[id], self.variable_name(id));
        if variable.ty.space.is_some() && layout(&variable.ty.ty, variable.span)?.size > 0 {
            self.out.line(&match self.options.takes_assembly {
                true => format!("__asm__ volatile(\"\" :: \"r\"((uint)(size_t)&{name}));"),
                // No launch has this number.
                false => format!(
                    "if (RARELY((uint)facts.w[0] == ~0u)) *(volatile local char *)&{name} = 0;"
                ),
            });
        }
        Ok(())
    }

    fn is_padded(&self) -> bool {
        self.report.outline.ignores_groups && self.options.entry.pads
    }

    /// Whether a text without guards still has to be told something of its launch.
    fn needs_facts(&self, lodged: &[VariableId]) -> bool {
        self.is_padded()
            || self.options.entry.has_offsets
            || self.tests_bounds
            || !self.options.takes_assembly
                && lodged.iter().any(|&id| self.tree[id].ty.space.is_some())
    }

    /// Has the work-items return that are past the end of the user's grid.
    fn skip_padding(&mut self) {
        let any = |last_id: fn(usize) -> String| {
            let axes = 0..*self.report.outline.dimensions.end();
            let each = axes.map(|axis| format!("({} >= facts.w[{}])", last_id(axis), 1 + axis));
            Vec::from_iter(each).join(" | ")
        };
        let own = any(|axis| format!("get_global_id({axis}) - get_global_offset({axis})"));
        let group = any(|axis| format!("(get_group_id({axis}) + 1) * get_local_size({axis}) - 1"));
        // On a CPU a group is a loop, and so whole groups get one without the test. With two `if`s, PoCL 7
        // would have the added work-items run the body's loops.
        let edge =
            if self.options.prefers_branches { format!("({group}) & ") } else { String::new() };
        self.out.line(&format!("if ({edge}({own})) return;"));
    }

    /// `words` counts the words of the facts that earlier parameters have taken.
    fn parameter(&mut self, index: usize, id: VariableId, words: &mut usize) -> Result<Parameter> {
        let (variable, name) = (&self.tree[id], self.variable_name(id));
        let mut word = || format!("facts.w[{}]", std::mem::replace(words, *words + 1));
        let object = |unit| Object { name: variable.name.to_string(), unit, is_part: false };
        let (declaration, argument) = match variable.ty.ty.unaligned() {
            Type::Pointer(pointee) if pointee.space.is_none() => {
                return refuse(
                    variable.span,
                    "a kernel's pointer must be `global`, `constant` or `local`",
                );
            }
            Type::Pointer(pointee) => {
                let (offset, size, space) = (word(), word(), qualifier(pointee.space));
                let tag = self.tag(object(pointee.ty.layout().map_or(1, |layout| layout.size)));
                let offset = if self.options.entry.has_offsets { &offset } else { "0UL" };
                let is_null = format!("({offset} == {}UL)", Facts::NULL);
                let start = format!("({is_null} ? 0 : {offset})");
                let at = if self.options.offset_parameters.contains(&index) {
                    format!("0 - {start}")
                } else {
                    "0".into()
                };
                let pointer = Pointer {
                    space: pointee.space,
                    base: format!("({space}char *){name} + {start}"),
                    at,
                    size,
                    tag: format!("{tag} - {is_null}"),
                };
                self.watch_parameter(index, id, &pointer);
                let declaration = match pointee.space {
                    // A driver aligns local memory for the parameter's type. Kernels read it as vectors too.
                    Some(Space::Local) => format!(
                        "local uint{} *{name}",
                        pointee.ty.layout().map_or(4, |layout| layout.align / 4).clamp(4, 16)
                    ),
                    _ => format!("{space}char *{name}"),
                };
                (declaration, pointer.code())
            }
            Type::Sampler => (self.handle_parameter(id, false), format!("{name}, {}", word())),
            Type::Image(_) => {
                let (format, tag) = (word(), self.tag(object(1)));
                let sizes = [word(), word(), word()].map(|size| format!("(uint){size}")).join(", ");
                (
                    self.handle_parameter(id, false),
                    format!("{name}, (uint4)({sizes}, (uint){format} + 4u * {tag})"),
                )
            }
            Type::Record(_) => {
                // Some drivers misread a packed or an aligned struct by value, and none misreads plain words.
                let (size, ty) = (
                    layout(&variable.ty.ty, variable.span)?.size,
                    self.types.in_memory(&variable.ty.ty, variable.span)?,
                );
                let width = size.trailing_zeros().min(3);
                let wire = self.types.typedef(format!(
                    "struct {{ {} w[{}]; }}",
                    ["uchar", "ushort", "uint", "ulong"][width as usize],
                    size >> width
                ));
                let both = self.types.typedef(format!("union {{ {wire} wire; {ty} value; }}"));
                (format!("{wire} {name}"), format!("(({both}){{ {name} }}).value"))
            }
            ty => (format!("{} {name}", self.types.in_memory(ty, variable.span)?), name),
        };
        Ok(Parameter { declaration, argument })
    }
}
