//! The launches of one turn, and what they compute.

/// Launches in a turn. Few enough that no driver's queue fills up and holds the host back.
pub const LAUNCHES: u32 = 500;
/// The size of a work-group, and the rows of the stencil.
pub const GROUP: usize = 64;
const ROWS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// `n` goes round three values, on a grid of one size that has no work-group size.
    MixIn,
    /// In these two, each launch of a turn has another `n`, and a grid that covers it.
    Saxpy,
    Stencil,
}

/// The arguments of one launch. The buffers swap roles each time.
#[derive(Clone, Copy)]
pub struct Step {
    pub to: usize,
    pub salt: u32,
    pub n: u32,
    pub global: [usize; 2],
}

impl Work {
    pub fn kernel(self) -> &'static str {
        ["mix_in", "saxpy", "stencil"][self as usize]
    }

    /// The elements in each of the two buffers.
    pub fn len(self) -> usize {
        if self == Self::MixIn { GROUP } else { ROWS * (GROUP + LAUNCHES as usize) }
    }

    pub fn steps(self) -> impl Iterator<Item = Step> {
        (0..LAUNCHES).map(move |index| {
            let n =
                if self == Self::MixIn { GROUP as u32 - index % 3 } else { GROUP as u32 + index };
            let global = [
                (n as usize).next_multiple_of(GROUP),
                if self == Self::Stencil { ROWS } else { 1 },
            ];
            Step { to: index as usize % 2, salt: index, n, global }
        })
    }

    /// What the buffers hold after so many turns, if each has started as ones.
    pub fn expected(self, turns: usize) -> [Vec<u32>; 2] {
        let mut buffers = [(); 2].map(|()| vec![std::num::Wrapping(1u32); self.len()]);
        for Step { to, salt, n, .. } in (0..turns).flat_map(|_| self.steps()) {
            let [to, from] = buffers.get_disjoint_mut([to, 1 - to]).unwrap();
            let (n, [salt, four, odd]) = (n as usize, [salt, 4, 31].map(std::num::Wrapping));
            match self {
                Self::MixIn => (0..n).for_each(|i| to[i] = from[i] * odd + salt),
                Self::Saxpy => (0..n).for_each(|i| to[i] += salt * from[i]),
                Self::Stencil => {
                    for i in (1..ROWS - 1).flat_map(|y| y * n + 1..y * n + n - 1) {
                        to[i] = from[i - 1] + from[i + 1] + from[i - n] + from[i + n]
                            - four * from[i]
                            + salt;
                    }
                }
            }
        }
        buffers.map(|buffer| buffer.into_iter().map(|one| one.0).collect())
    }
}
