//! Rebuilds an unchecked kernel in which PoCL could have a whole group run a loop of only some work-items.
//!
//! `cl-check/src/misjudged.rs` has the cause. The rebuilt kernel starts with a test that never fails, and
//! behind which PoCL takes no code for that of a whole group.

use std::collections::BTreeSet;

use cl_check::{ALWAYS, MisjudgedLoops};
use cl_syntax::tree::Tree;

use super::bodies::Bodies;
use crate::program::{Built, Recipe};
use crate::source::DriverText;
use crate::{Context, Result, driver};

/// The kernel to launch in place of `name`. It is `None` if there is no need, or if the source cannot be rewritten.
pub(super) fn rebuild(
    context: &Context,
    program: &Built,
    name: &str,
) -> Result<Option<driver::Kernel>> {
    let device = &program.device;
    let is_needed = device.quirks().misjudged_loops == MisjudgedLoops::Anywhere;
    let Some((text, options)) = program.source.as_ref().filter(|_| is_needed) else {
        return Ok(None);
    };
    let tree = Bodies { context, device, text: &DriverText::generated(text), options }.guess();
    let Some(text) = tree.filter(|tree| is_exposed(tree, name)).and_then(|tree| rewritten(&tree))
    else {
        return Ok(None);
    };
    let Some(rebuilt) = context.variant(program, Recipe { name, text: &text, options })? else {
        return Ok(None);
    };
    let kernel = rebuilt.kernel(name)?;
    context.cache(&rebuilt);
    Ok(Some(kernel))
}

fn is_exposed(tree: &Tree, name: &str) -> bool {
    let is_exposed =
        |kernel| cl_check::examine(tree, kernel).is_ok_and(|report| report.has_exposed_loop());
    tree.kernel(name).is_some_and(|kernel| cl_syntax::with_deep_stack(|| is_exposed(kernel)))
}

/// The text with the test in each kernel, so that one build serves all that need it.
fn rewritten(tree: &Tree) -> Option<String> {
    let splits = Vec::from_iter(tree.kernels().filter_map(|kernel| tree.split_at_body(kernel)));
    let (before, after) = splits.first()?;
    let (original, mut text, mut copied) = (format!("{before}{after}"), String::new(), 0);
    for start in BTreeSet::from_iter(splits.iter().map(|(before, _)| before.len())) {
        text += &format!("{} if (!({ALWAYS})) return; ", &original[copied..start]);
        copied = start;
    }
    Some(text + &original[copied..])
}
