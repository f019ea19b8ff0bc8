//! Finds out what an OpenCL kernel's body does, and prints the kernel with a guard on each access that is not proved.
//!
//! It takes a typed [`Tree`](cl_syntax::tree::Tree) from `cl-syntax`, and knows no driver.
//!
//! 1. [`outline()`] tells how a kernel uses its grid, and how much private memory it takes.
//! 2. [`examine`] also follows each pointer, and refuses a kernel that cannot be checked.
//! 3. [`Report::prover`] gives a [`Prover`], which finds the guards that one launch needs.
//! 4. [`Report::guard`] prints the text for a driver, with the sanitizer's tests if those are asked for.
//! 5. [`Guarded::explain`] turns what a work-item has recorded into a [`Finding`].
//!
//! ```
//! use cl_syntax::{Dialect, Input, Settings};
//!
//! let text = "kernel void copy(global int *from, global int *to) { *to = from[get_global_id(1)]; }";
//! let source = cl_syntax::embed(&[Input::text("copy.cl", text)], &Settings::default())?;
//! let tree = cl_syntax::read(&source, &Settings::default(), &mut Dialect::default())?;
//! let report = cl_check::examine(&tree, tree.kernels().next().unwrap()).unwrap();
//! assert_eq!(report.outline.dimensions, 2..=2);
//! assert!(report.write_to(0).is_none() && report.write_to(1).is_some());
//! assert_eq!(report.guard(&cl_check::Options::default()).unwrap().guards().count(), 2);
//! # Ok::<(), cl_syntax::Error>(())
//! ```

#![forbid(unsafe_code)]

mod axes;
mod finding;
mod interface;
mod intervals;
mod loops;
mod misjudged;
mod outline;
mod pointers;
mod print;
mod prove;
mod refusals;
mod report;
mod shadow;
mod shape;
mod survey;
mod uniform;

pub use finding::{FaultKind, Finding, OtherAccess, RaceCause};
pub use interface::{Facts, Guarded, Record, Records, build_options};
pub use outline::{Outline, outline};
pub use prove::{GuardReason, Input, Kept, Proof, Prover};
pub use report::{Entry, Options, Report, examine};
pub use shadow::{Reach, Shadow, ShadowSize};

use cl_syntax::tree::{Flaw, Span};

/// Most steps fail with the reason why a kernel cannot be checked.
type Result<T> = std::result::Result<T, Flaw>;

fn refuse<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Flaw { span, message: message.into() })
}
