//! What a guarded kernel takes from the host, and what it gives back.
//!
//! It takes the parameters of the original, then the [`Facts`] by value, then a pointer to the
//! [`Records`], and last a pointer to the sanitizer's [`Shadow`]. A text can end after any of those.

use cl_syntax::tree::Span;

use crate::finding::{How, Named, Object, Site};
use crate::{GuardReason, Shadow};

/// A kernel with its guards.
pub struct Guarded {
    /// The OpenCL C for the driver. It has none of the source's macros or conditionals.
    pub text: String,
    /// The name of the kernel in that text.
    pub name: String,
    /// For each line of the text, the statement of the source that it comes from.
    pub origins: Vec<Option<Span>>,
    /// How many words its [`Facts`] have.
    pub fact_words: usize,
    /// Whether it takes them.
    pub takes_facts: bool,
    /// Whether it takes the [`Record`]. One with a guard, a loop that looks for faults or an image does.
    pub takes_record: bool,
    /// The shadow that it takes, if it is sanitized and may write global or local memory.
    pub shadow: Option<Shadow>,
    /// The bytes of private memory that the sanitizer adds to each work-item.
    pub mark_bytes: u64,
    /// What the sanitizer's findings name, counted from 0.
    pub(crate) names: Vec<Named>,
    /// A [`Record`] names these by their indices, counted from 1.
    pub(crate) sites: Vec<Site>,
    pub(crate) objects: Vec<Object>,
}

impl Guarded {
    /// Only what it takes to [explain](Self::explain) a fault.
    #[must_use]
    pub fn without_text(self) -> Self {
        Self { text: String::new(), origins: Vec::new(), ..self }
    }

    /// Where each of its guards is, and why it is there. The sanitizer's tests are not among them.
    pub fn guards(&self) -> impl Iterator<Item = (Span, GuardReason)> {
        let guards = self.sites.iter().filter(|site| site.reason != GuardReason::Sanitizer);
        guards.map(|site| (site.span, site.reason))
    }

    /// Whether it has a guard, or a test of the sanitizer.
    pub fn can_fault(&self) -> bool {
        !self.sites.is_empty()
    }
}

/// What a guarded kernel is told of one launch: a struct of `ulong`s.
///
/// Start it, and then add each parameter that is a pointer, an image or a sampler, in their order.
#[derive(Default, PartialEq, Eq)]
pub struct Facts(Vec<u64>);

impl Facts {
    /// How many words come before those of the parameters.
    pub(crate) const HEAD: usize = 4;
    /// The offset of a null pointer.
    pub(crate) const NULL: u64 = u64::MAX;

    /// Starts over. A fault gives `launch` back. `grid` has the sizes that the user has asked for.
    ///
    /// If the kernel [ignores its groups](crate::Outline::ignores_groups), it may be launched on a larger grid.
    #[inline]
    pub fn start(&mut self, launch: u64, [x, y, z]: [usize; 3]) {
        self.0.clear();
        self.0.extend([launch, x as u64, y as u64, z as u64]);
    }

    /// The kernel may touch `size` bytes, from byte `offset` on, of the memory that it is passed.
    #[inline]
    pub fn memory(&mut self, offset: usize, size: usize) {
        self.0.extend([offset as u64, size as u64]);
    }

    /// The kernel is to take the pointer for null, whatever memory it is passed.
    #[inline]
    pub fn null(&mut self) {
        self.0.extend([Self::NULL, 0]);
    }

    /// An image: whether its pixels are signed or unsigned integers, and its size along each axis.
    pub fn image(&mut self, is_int: bool, is_uint: bool, sizes: [usize; 3]) {
        self.0.push(u64::from(is_int) + 2 * u64::from(is_uint));
        self.0.extend(sizes.map(|size| size as u64));
    }

    /// A sampler, whose addressing mode is not `CLK_ADDRESS_NONE`.
    pub fn sampler(&mut self, is_linear: bool, is_normalized: bool) {
        self.0.push(u64::from(is_linear) + 2 * u64::from(is_normalized));
    }

    pub(crate) fn extend(&mut self, words: impl IntoIterator<Item = u64>) {
        self.0.extend(words);
    }

    /// Leaves no words, and so facts that no launch has.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The value of the kernel's argument.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.0
    }
}

/// What work-items have recorded since the host has zeroed these words, which lie in global memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Records {
    /// The first fault.
    pub fault: Record,
    /// The first read of local memory that nothing had written, unless a fault had come before it.
    pub doubt: Record,
}

impl Records {
    /// The one to report, if any is claimed. A write that has come too late makes a race, and a doubt as well.
    pub fn first(&self) -> Option<&Record> {
        let is_race = How::of(self.fault.how()).is_some_and(How::is_race);
        [(&self.doubt, !is_race), (&self.fault, true)]
            .into_iter()
            .find_map(|(record, counts)| (counts && record.is_claimed()).then_some(record))
    }
}

/// One fault. Only a sanitized text writes the words from the thirteenth on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Record([u64; 19]);

impl Record {
    /// Whether some work-item has had a fault.
    pub fn is_claimed(&self) -> bool {
        self.0[0] != 0
    }

    /// Whether that work-item has finished writing the other words.
    pub fn is_complete(&self) -> bool {
        let [first, second, third, fourth, ..] = self.0[0].to_ne_bytes();
        u32::from_ne_bytes([first, second, third, fourth]) == 2
    }

    /// The number that [`Facts::start`] was given.
    pub fn launch(&self) -> u64 {
        self.0[1]
    }

    /// The grid that [`Facts::start`] was given.
    pub fn grid(&self) -> [usize; 3] {
        [2, 3, 4].map(|word| self.0[word] as usize)
    }

    /// The global id of the work-item.
    pub fn work_item(&self) -> [usize; 3] {
        [5, 6, 7].map(|word| self.0[word] as usize)
    }

    /// The guard, the pointer's tag, the index and the length.
    pub(crate) fn details(&self) -> [u64; 4] {
        [8, 9, 10, 11].map(|word| self.0[word])
    }

    /// A [`How`] in the low byte, and above it the site of a race's other access.
    pub(crate) fn how(&self) -> u64 {
        self.0[12]
    }

    /// The global id of the work-item that the high bits of a witness name: its group, and then its place in that.
    pub(crate) fn work_item_of(&self, witness: u64) -> Option<[usize; 3]> {
        let ([sizes, offsets], grid) = ([13, 16].map(|word| &self.0[word..word + 3]), self.grid());
        let items = sizes
            .iter()
            .try_fold(1, |all: u64, &size| all.checked_mul(size).filter(|_| size > 0))?;
        let room = items.checked_next_power_of_two()?;
        let (mut group, mut item, mut id) = (witness / room, witness % room, [0; 3]);
        for (axis, id) in id.iter_mut().enumerate() {
            let (size, groups) = (sizes[axis], (grid[axis] as u64).div_ceil(sizes[axis]).max(1));
            *id = offsets[axis]
                .checked_add((group % groups).checked_mul(size)?.checked_add(item % size)?)?
                as usize;
            (group, item) = (group / groups, item / size);
        }
        Some(id)
    }
}

/// The options to build a guarded text with, in place of those for its source.
///
/// An option that lets the compiler assume that no float is NaN or infinite also lets it delete the
/// guard on an index that comes from one.
pub fn build_options(options: &str) -> String {
    let kept = options.split_whitespace().filter_map(|option| match option {
        "-cl-fast-relaxed-math" => Some("-cl-unsafe-math-optimizations"),
        "-cl-denorms-are-zero"
        | "-cl-fp32-correctly-rounded-divide-sqrt"
        | "-cl-mad-enable"
        | "-cl-no-signed-zeros"
        | "-cl-opt-disable"
        | "-cl-single-precision-constant"
        | "-cl-unsafe-math-optimizations"
        | "-g" => Some(option),
        _ => ["-cl-std=", "-cl-nv-"]
            .iter()
            .any(|prefix| option.starts_with(prefix))
            .then_some(option),
    });
    Vec::from_iter(kept.chain(["-w"])).join(" ")
}
