//! Remembers a kernel's last few launches, so that a repeated one needs no proof.

use cl_check::Input;

/// How many launches are remembered.
const LAUNCHES: usize = 8;

/// What one launch tells of itself.
pub(crate) trait Numbers {
    /// All that its grid consists of.
    fn grid(&self) -> [usize; 10];
    fn is_empty(&self) -> bool;
    /// For each argument, where its elements start and how many there are.
    fn extents(&self) -> impl Iterator<Item = [usize; 2]>;
    /// The value of an [`Input::Integer`] that the kernel's prover has asked for.
    fn scalar(&self, input: Input) -> u64;
}

#[derive(Default)]
pub(super) struct Recent {
    pub launches: Vec<Remembered>,
    /// The index of the launch that has been added last.
    newest: usize,
    /// The scalars that a proof has been seen to need.
    needed: Vec<Input>,
}

#[derive(Default)]
pub(super) struct Remembered {
    grid: [usize; 10],
    extents: Vec<[usize; 2]>,
    /// The scalars that its proof rests on.
    scalars: Vec<(Input, u64)>,
    pub variant: usize,
    /// The grid as the driver has got it, if a repetition needs none of a checked kernel's own steps.
    ///
    /// It is there only while the variant holds this launch's facts. Those follow from the grid and the
    /// extents alone, so they are right for a repetition with other buffers.
    pub grouped: Option<[usize; 10]>,
}

impl Remembered {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_sizes_of(&self, launch: &impl Numbers) -> bool {
        launch.extents().zip(&self.extents).all(|(given, own)| given == *own)
            && launch.grid() == self.grid
    }

    /// The scalars that `launch` has other values of.
    #[inline]
    fn differences(&self, launch: &impl Numbers) -> impl Iterator<Item = Input> {
        self.scalars.iter().filter(|&&(input, own)| launch.scalar(input) != own).map(|one| one.0)
    }
}

impl Recent {
    /// The index of a launch whose proof holds for this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find(&self, launch: &impl Numbers) -> Option<usize> {
        self.launches
            .iter()
            .position(|one| one.differences(launch).next().is_none() && one.has_sizes_of(launch))
    }

    /// Notes that `variant` is about to get the facts of `launch`, in place of those of another launch.
    pub fn outdate_facts(&mut self, variant: usize, launch: &impl Numbers) {
        for one in &mut self.launches {
            if one.variant == variant && one.grouped.is_some() && !one.has_sizes_of(launch) {
                one.grouped = None;
            }
        }
    }

    /// Remembers a launch that rests on these `scalars`, in place of the oldest, and gives its index.
    pub fn add(
        &mut self,
        launch: &impl Numbers,
        scalars: impl Iterator<Item = Input>,
        variant: usize,
    ) -> usize {
        if self.launches.len() < LAUNCHES {
            self.newest = self.launches.len();
            self.launches.push(Remembered::default());
        } else {
            self.newest = (self.newest + 1) % LAUNCHES;
        }
        let new = &mut self.launches[self.newest];
        (new.grid, new.variant, new.grouped) = (launch.grid(), variant, None);
        new.extents.clear();
        new.extents.extend(launch.extents());
        new.scalars.clear();
        new.scalars.extend(scalars.map(|input| (input, launch.scalar(input))));
        self.newest
    }

    /// Makes an earlier launch of `variant` stand for this one too, and gives its index.
    ///
    /// A scalar such as a seed can change each time and not matter. So if the two differ only in scalars,
    /// `holds` is asked whether the proof holds without those. It is given a test for the scalars that are left.
    pub fn widen(
        &mut self,
        launch: &impl Numbers,
        variant: usize,
        holds: impl FnOnce(&dyn Fn(Input) -> bool) -> bool,
    ) -> Option<usize> {
        let is_alike = |one: &Remembered| {
            one.variant == variant
                && one.has_sizes_of(launch)
                && one.differences(launch).all(|input| !self.needed.contains(&input))
        };
        let alike = self.launches.iter_mut().enumerate().filter(|(_, one)| is_alike(one));
        let (index, alike) = alike.min_by_key(|(_, one)| one.differences(launch).count())?;
        if holds(&|input| alike.scalars.contains(&(input, launch.scalar(input)))) {
            alike.scalars.retain(|&(input, own)| launch.scalar(input) == own);
            return Some(index);
        } else if alike.differences(launch).count() == 1 {
            self.needed.extend(alike.differences(launch));
        }
        None
    }
}
