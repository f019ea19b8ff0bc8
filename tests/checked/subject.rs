//! A kernel that is built once and launched many times, with its guards or without.

use cl_runtime::prelude::*;
use cl_runtime::{CheckedKernel, ErrorKind, Program, Result};

use crate::harness::{kernel, program, queue};

/// Elements on each side of a slice. They are so many that a slice is aligned for any vector.
const MARGIN: usize = 64;
const UNTOUCHED: i32 = 0x5a5a_5a5a;

/// What `y` holds for [`cases`]. A compiler cannot know these, and they are the edges of `int`.
pub const Y: [i32; 8] = [0, 1, 2, 3, -1, 100, i32::MIN, i32::MAX];

type Signature<'a> = (&'a mut [i32], &'a [i32], i32);

/// `kernel void k(global int *x, global const int *y, int n)`.
pub struct Subject {
    pub text: String,
    queue: Queue,
    program: Program,
    checked: CheckedKernel<Signature<'static>>,
}

impl Subject {
    #[track_caller]
    pub fn new(text: String, options: &str) -> Self {
        let queue = queue();
        let builder = Program::builder(queue.context()).source("test.cl", &text).options(options);
        let program = builder.build().unwrap_or_else(|error| panic!("{error}\n{text}"));
        let checked = program.checked_kernel("k").unwrap_or_else(|error| panic!("{error}\n{text}"));
        Self { text, queue, program, checked }
    }

    /// Gives [`Subject::unchecked`] a text of its own.
    pub fn with_unchecked(self, text: &str) -> Self {
        Self { program: program(&self.queue, text), ..self }
    }

    /// Has no guard proved away in later launches.
    pub fn with_all_guards(self) -> Self {
        Self { checked: self.checked.with_all_guards(), ..self }
    }

    /// What `x` holds after a checked launch. It asserts that all other memory is as it was.
    #[track_caller]
    pub fn run(&self, grid: impl Into<Grid>, x: &[i32], y: &[i32], n: i32) -> Result<Vec<i32>> {
        let Self { text, queue, checked, .. } = self;
        let framed = |inner: &[i32]| [&[UNTOUCHED; MARGIN], inner, &[UNTOUCHED; MARGIN]].concat();
        let mut all_x = Buffer::from_slice(queue, &framed(x))?;
        let all_y = Buffer::from_slice(queue, &framed(y))?;
        let [in_x, in_y] = [x, y].map(|inner| MARGIN..MARGIN + inner.len());
        checked.launch(queue, grid, (&mut all_x.slice_mut(in_x.clone()), &all_y.slice(in_y), n))?;
        let outcome = queue.finish();
        queue.context().clear_fault()?;
        let after = all_x.to_vec(queue)?;
        assert_eq!(after, framed(&after[in_x.clone()]), "it wrote outside `x`, n = {n}:\n{text}");
        assert_eq!(all_y.to_vec(queue)?, framed(y), "it wrote `y`, n = {n}:\n{text}");
        outcome.map(|()| after[in_x].to_vec())
    }

    /// What `x` holds after a launch of the source as it is.
    ///
    /// # Safety
    ///
    /// With these arguments the kernel does nothing that OpenCL C leaves undefined.
    pub unsafe fn unchecked(
        &self,
        grid: impl Into<Grid>,
        x: &[i32],
        y: &[i32],
        n: i32,
    ) -> Vec<i32> {
        let (queue, kernel) = (&self.queue, self.program.kernel::<Signature>("k").unwrap());
        let [mut x, y] = [x, y].map(|values| Buffer::from_slice(queue, values).unwrap());
        // SAFETY: the caller vouches for the kernel.
        unsafe { kernel.launch(queue, grid, (&mut x, &y, n)) }.unwrap();
        x.to_vec(queue).unwrap()
    }

    /// Asserts that `outcome` is a fault in the line that ends with `mark`, with `words` in its
    /// message.
    #[track_caller]
    pub fn assert_faults(&self, outcome: Result<Vec<i32>>, mark: &str, words: &str) {
        let text = &self.text;
        let Err(error) = outcome else { panic!("`{mark}` has no fault:\n{text}") };
        let fault = error.fault().unwrap_or_else(|| panic!("{error}"));
        let line = text.lines().position(|line| line.ends_with(mark));
        assert_eq!(Some(fault.line() - 1), line, "`{mark}`: {error}\n{text}");
        assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
    }
}

/// The option for the newest version of OpenCL C that the device has.
pub fn newest_standard() -> String {
    format!("-cl-std={}", Device::best().unwrap().standards().max().unwrap())
}

/// What one of the [`cases`] must do.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// It leaves this in `x[0]`.
    Gives(i32),
    /// It faults in its own line, with these words in the message.
    Faults(&'static str),
    /// Its index is unspecified, so it either faults or sets exactly one element of `x` to 1.
    SetsOneOrFaults,
}

/// Runs each one-line body on one work-item, with eight zeros in `x` and [`Y`] in `y`.
///
/// They share one kernel, since a build takes far longer than a launch.
#[track_caller]
pub fn cases(options: &str, helpers: &str, cases: &[(&str, Outcome)]) {
    let numbered = || (0..).zip(cases);
    let lines = numbered().map(|(n, (body, _))| format!("case {n}: {{ {body} }} break; // {n}\n"));
    let body = format!("switch (n) {{\n{}}}", String::from_iter(lines));
    let subject = Subject::new(kernel(helpers, &body), options);
    for (n, &(body, expected)) in numbered() {
        match (subject.run(1, &[0; 8], &Y, n), expected) {
            (Ok(x), Outcome::Gives(first)) => assert_eq!(x[0], first, "{body}"),
            (Err(error), Outcome::Gives(_)) => panic!("{error}"),
            (Ok(x), Outcome::SetsOneOrFaults) => assert_eq!(x.iter().sum::<i32>(), 1, "{body}"),
            (found, Outcome::Faults(words)) => {
                subject.assert_faults(found, &format!("// {n}"), words)
            }
            (found, _) => subject.assert_faults(found, &format!("// {n}"), "it writes `x["),
        }
    }
}

#[cl_kernel(source = "int g(void *p), elsewhere(void); int f(void *p) { HELPER }
int g(void *p) { return f(p); }
kernel void unseen(global int *x, global const int *y) { BODY }")]
fn unseen(x: &mut [i32], y: &[i32], #[cl(define)] helper: &str, #[cl(define)] body: &str);

/// Asserts that a kernel is refused with `words`, in `line`. The body of `f` is line 1, and the
/// kernel's is line 3.
///
/// The driver never sees this source, so it need not be one that the driver accepts.
#[track_caller]
pub fn assert_uncheckable(helper: &str, body: &str, line: usize, words: &str) {
    let queue = queue();
    let [mut x, y] = [(); 2].map(|()| Buffer::zeroed(&queue, 1).unwrap());
    let outcome = launch!(queue, 1, unseen(&mut x, &y, helper, body));
    let place = format!("<source>:{line}");
    support::assert_refused(outcome, ErrorKind::Build, &["cannot be checked", &place, words]);
}
