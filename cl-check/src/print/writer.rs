//! Collects the lines of the text, and keeps idle work-items out of them.

use cl_syntax::tree::Span;

/// Deeper blocks are not indented further, so that the text stays in proportion to the source.
const INDENTS: usize = 16;

#[derive(Default)]
pub(super) struct Writer {
    pub lines: Vec<(String, Option<Span>)>,
    /// The statement of the source that is being printed.
    pub origin: Option<Span>,
    /// Whether the function has a variable `idle`, as [`collective`](super::collective) describes.
    pub is_masked: bool,
    depth: usize,
    /// Whether an `if (!idle) {` is open, and then whether something jumps to its end.
    mask: Option<bool>,
    masks: usize,
}

impl Writer {
    /// A line for the work-items that are not idle.
    pub fn line(&mut self, text: &str) {
        self.open_mask();
        self.push(text);
    }

    /// A line for all work-items.
    pub fn line_for_all(&mut self, text: &str) {
        if let Some(is_jumped_to) = self.mask.take() {
            self.push("}");
            if is_jumped_to {
                self.push(&format!("mask{}:;", self.masks));
            }
        }
        self.push(text);
    }

    /// Puts whole statements before the line with this index, which starts a statement too.
    pub fn insert(&mut self, index: usize, lines: impl Iterator<Item = String>) {
        let indent = "    ".repeat(self.depth.min(INDENTS));
        self.lines.splice(index..index, lines.map(|text| (format!("{indent}{text}"), self.origin)));
    }

    /// Makes the work-item idle until the place that `tag` stands for.
    pub fn idle_until(&mut self, tag: usize) {
        self.open_mask();
        self.mask = Some(true);
        self.push(&format!("{{ idle = {tag}; goto mask{}; }}", self.masks));
    }

    fn open_mask(&mut self) {
        if self.is_masked && self.mask.is_none() {
            self.push("if (!idle) {");
            (self.mask, self.masks) = (Some(false), self.masks + 1);
        }
    }

    fn push(&mut self, text: &str) {
        self.depth -= usize::from(text.starts_with('}'));
        self.lines.push(("    ".repeat(self.depth.min(INDENTS)) + text, self.origin));
        self.depth += usize::from(text.ends_with('{'));
    }
}
