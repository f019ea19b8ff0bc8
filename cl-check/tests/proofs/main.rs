//! What the prover must prove, and that it stops at the very bound. `tests/checked/bounds` holds it
//! against the guards on a device.

mod kept;
mod proved;

use cl_check::{GuardReason, Input, Kept, Options};
use cl_syntax::{Dialect, Settings};

/// One launch of `k(global float *out, global const float *a, global const int *index, local float *tile, int n, int m)`.
#[derive(Clone, Copy)]
struct Launch {
    grid: [u64; 2],
    /// Zeros leave it to the driver.
    group: [u64; 2],
    /// The elements behind each of the four pointers.
    lengths: [u64; 4],
    scalars: [i32; 2],
}

impl Launch {
    fn on(grid: [u64; 2], group: [u64; 2]) -> Self {
        Self { grid, group, lengths: [0; 4], scalars: [0; 2] }
    }

    fn line(grid: u64, group: u64) -> Self {
        Self::on([grid, 1], [group, group.min(1)])
    }

    fn with(self, lengths: [u64; 4], scalars: [i32; 2]) -> Self {
        Self { lengths, scalars, ..self }
    }

    fn answer(&self, input: Input) -> u64 {
        match input {
            Input::Dimensions => 2,
            Input::GlobalSize(dim) => self.grid.get(dim).map_or(1, |&size| size),
            Input::GroupSize(dim) => self.group.get(dim).map_or(1, |&size| size),
            Input::GlobalOffset(_) | Input::Offset(_) => 0,
            Input::Size(pointer) => 4 * self.lengths[pointer],
            Input::Alignment(_) => 16,
            Input::IsPresent(pointer) => (self.lengths[pointer] > 0).into(),
            Input::Integer { parameter, .. } => (self.scalars[parameter - 4] as u32).into(),
        }
    }

    /// The reason for each guard that is left, and the text. `source` is helpers, a `@`, and the kernel's body.
    fn guards(&self, source: &str) -> (Vec<GuardReason>, String) {
        let (helpers, body) = source.split_once('@').unwrap_or(("", source));
        let text = format!(
            "{helpers}
            kernel void k(global float *out, global const float *a, global const int *index, local float *tile, int n, int m) {{
            const int i = get_global_id(0), j = get_global_id(1), lane = get_local_id(0), size = get_local_size(0);
            {body} }}"
        );
        let settings = Settings::default();
        let source = cl_syntax::embed(&[cl_syntax::Input::text("k.cl", &text)], &settings).unwrap();
        let tree = cl_syntax::read(&source, &settings, &mut Dialect::default()).unwrap();
        cl_syntax::with_deep_stack(|| {
            let report = cl_check::examine(&tree, tree.kernel("k").unwrap());
            let report = report.unwrap_or_else(|flaw| panic!("{}", tree.explain(&flaw)));
            let (mut prover, mut kept) = (report.prover(&Options::default()), Kept::default());
            prover.prove(
                &Vec::from_iter(prover.inputs().map(|one| Some(self.answer(one)))),
                &mut kept,
            );
            let guarded = report
                .guard(&Options { proof: prover.proof(&kept), ..Options::default() })
                .unwrap();
            (guarded.guards().map(|(_, reason)| reason).collect(), guarded.text)
        })
    }

    /// Asserts that no guard is left, and that one is if any buffer has one element less.
    #[track_caller]
    fn proves(self, source: &str) {
        assert_eq!(self.guards(source).0, [], "{source}");
        for pointer in (0..4).filter(|&pointer| self.lengths[pointer] > 1) {
            let mut shorter = self;
            shorter.lengths[pointer] -= 1;
            assert_ne!(
                shorter.guards(source).0,
                [],
                "pointer {pointer} is too short for: {source}"
            );
        }
    }

    #[track_caller]
    fn keeps(self, source: &str, reasons: &[GuardReason]) {
        assert_eq!(self.guards(source).0, reasons, "{source}");
    }

    /// Whether a loop of the text looks for faults.
    fn polls(self, source: &str) -> bool {
        let (_, text) = self.guards(source);
        text.contains("is_over(&s->me)") || text.contains("s->votes.has_stopped")
    }
}
