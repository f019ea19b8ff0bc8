//! What a kernel's body says about the work-groups that it can be launched in.
//!
//! OpenCL 1.2 needs the group's size to divide the grid, so a grid of a prime size gets groups of one. If
//! a body cannot tell how it is grouped, the grid is *padded* instead: it is rounded up to whole groups,
//! and the added work-items return at once.
//!
//! A checked kernel is told the true size with its facts. Any other kernel gets a *padded twin* when it
//! first needs one. The twin has the same parameters, so it is told the padding as the grid's offset.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cl_check::Outline;
use cl_syntax::tree::{FunctionId, Tree};

use super::bodies::{Bodies, standard};
use crate::program::{Built, Recipe};
use crate::source::DriverText;
use crate::{Context, Result, driver};

/// Goes in front of a twin. Inside its functions, the names still mean the driver's own.
const SHIFTED: &str = "\
static inline size_t __cl_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }
static inline size_t __cl_size(uint d) { return get_global_size(d) - get_global_offset(d); }
static inline int __cl_is_edge(uint d) { return (get_group_id(d) + 1) * get_local_size(d) > __cl_size(d); }
static inline int __cl_is_added(uint d) { return __cl_id(d) >= __cl_size(d); }
#undef get_global_id
#undef get_global_size
#undef get_global_offset
#define get_global_id(d) __cl_id(d)
#define get_global_size(d) __cl_size(d)
#define get_global_offset(d) ((void)(d), (size_t)0)
";
const SHIFTED_SINCE_2: &str = "\
#undef get_global_linear_id
#define get_global_linear_id() (__cl_id(0) + __cl_size(0) * (__cl_id(1) + __cl_size(1) * __cl_id(2)))
";

pub(crate) struct Grouping {
    /// How many of a grid's first dimensions may be padded. It is 0 if the body can tell its groups.
    pub paddable: usize,
    /// The bytes of one work-item's private arrays, at least and at most. They are 0 if not known or not needed.
    pub private_bytes: RangeInclusive<u64>,
    twin: Twin,
}

enum Twin {
    /// The kernel is checked and cannot tell its groups, so it takes the padded grid itself.
    Needless,
    Impossible,
    /// The program, and the kernel's name in it.
    Untried(Arc<Built>, String),
    Ready(driver::Kernel),
}

impl Grouping {
    /// For a kernel whose body is not known.
    pub(super) const UNKNOWN: Self =
        Self { paddable: 0, private_bytes: 0..=0, twin: Twin::Impossible };

    /// `pads` says whether its text has the added work-items return. The sanitizer adds `marks` bytes to each.
    pub(super) fn of_checked(outline: &Outline, pads: bool, marks: u64) -> Self {
        let paddable = if outline.ignores_groups && pads { *outline.dimensions.end() } else { 0 };
        // The guarded text copies a struct that is read under a guard.
        let (least, most) = outline.private_bytes.clone().into_inner();
        let twin = if outline.ignores_groups { Twin::Needless } else { Twin::Impossible };
        Self {
            paddable,
            private_bytes: least.saturating_add(marks)..=most.saturating_mul(2 + marks.min(1)),
            twin,
        }
    }

    /// Whether the kernel itself takes any work-groups, and as much padding as `paddable` says.
    pub fn needs_no_twin(&self) -> bool {
        matches!(self.twin, Twin::Needless)
    }

    /// For a kernel that is built from its own source. Only a driver that needs its private bytes has it read now.
    pub(super) fn of_unchecked(context: &Context, program: &Arc<Built>, name: &str) -> Self {
        let Some((text, options)) = &program.source else { return Self::UNKNOWN };
        let (device, twin) = (&program.device, Twin::Untried(program.clone(), name.into()));
        if !device.quirks().runs_groups_on_threads {
            return Self { paddable: 3, twin, ..Self::UNKNOWN };
        }
        let tree = Bodies { context, device, text: &DriverText::generated(text), options }.guess();
        match tree.and_then(|tree| outline(&tree, name)) {
            Some((_, Outline { ignores_groups, private_bytes, .. })) => {
                Self { paddable: 3 * usize::from(ignores_groups), private_bytes, twin }
            }
            None => Self::UNKNOWN,
        }
    }

    /// Whether there is a padded twin. The first call builds it, with work-groups of up to `group_size`.
    #[inline]
    pub fn has_twin(&mut self, context: &Context, group_size: usize) -> Result<bool> {
        if let Twin::Untried(program, name) = &self.twin {
            // Such a driver would wait for the gate while it loads the twin.
            if program.device.quirks().waits_to_load_kernels
                && context.raw().gates().any_is_closed()
            {
                return Ok(false);
            }
            (self.twin, self.paddable) = match build_twin(context, program, name, group_size)? {
                Some((twin, dimensions)) => (Twin::Ready(twin), dimensions),
                None => (Twin::Impossible, 0),
            };
        }
        Ok(matches!(self.twin, Twin::Ready(_)))
    }

    #[inline]
    pub fn twin(&mut self) -> Option<&mut driver::Kernel> {
        if let Twin::Ready(twin) = &mut self.twin { Some(twin) } else { None }
    }
}

fn outline(tree: &Tree, name: &str) -> Option<(FunctionId, Outline)> {
    let kernel = tree.kernel(name)?;
    Some((kernel, cl_syntax::with_deep_stack(|| cl_check::outline(tree, kernel)).ok()?))
}

/// The twin, and how many dimensions it can be padded in.
///
/// It is `None` if the body can tell its groups, if it cannot be read, or if the twin does not build.
#[cold]
fn build_twin(
    context: &Context,
    program: &Built,
    name: &str,
    group_size: usize,
) -> Result<Option<(driver::Kernel, usize)>> {
    let (Some((text, options)), device) = (&program.source, &program.device) else {
        return Ok(None);
    };
    let tree =
        match (Bodies { context, device, text: &DriverText::generated(text), options }).read() {
            Ok(Ok(tree)) => tree,
            Err(error) if error.is_shortage() => return Err(error),
            _ => return Ok(None),
        };
    let kernel = outline(&tree, name).filter(|(_, outline)| outline.ignores_groups);
    let Some(((before, after), dimensions)) = kernel.and_then(|(kernel, outline)| {
        Some((tree.split_at_body(kernel)?, *outline.dimensions.end()))
    }) else {
        return Ok(None);
    };
    let more = if standard(options) >= 200 { SHIFTED_SINCE_2 } else { "" };
    let any =
        |test| Vec::from_iter((0..dimensions).map(|dim| format!("{test}({dim})"))).join(" | ");
    let mut test = any("__cl_is_added");
    if device.quirks().runs_groups_on_threads {
        // There a group is a loop, and so whole groups get one without the test. With two `if`s, PoCL 7
        // would have the added work-items run the body's loops.
        test = format!("({}) & ({test})", any("__cl_is_edge"));
    }
    let text = &format!("{SHIFTED}{more}#line 1\n{before} if ({test}) return; {after}");
    let Some(twin) = context.variant(program, Recipe { name, text, options })? else {
        return Ok(None);
    };
    let kernel = twin.kernel(name)?;
    context.cache(&twin);
    Ok((kernel.max_group_size(device.id())? >= group_size).then_some((kernel, dimensions)))
}
