//! The tasks, their inputs, and the check of a result.

/// The numbers are those of `peer.h`.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Task {
    Sum,
    Scan,
    Sort,
    SortPairs,
    /// The keys are [`Input::longs`].
    SortLong,
    /// The keys whose flag is set, which is half of them.
    Compact,
    /// The runs are those of [`Input::runs`], and the values that are summed are the keys.
    ReduceByKey,
    Unique,
    /// 256 bins over all of `u32`.
    Histogram,
}

impl Task {
    pub const ALL: [Self; 9] = [
        Self::Sum,
        Self::Scan,
        Self::Sort,
        Self::SortPairs,
        Self::SortLong,
        Self::Compact,
        Self::ReduceByKey,
        Self::Unique,
        Self::Histogram,
    ];
    /// Those that are tried at each size, and that Boost.Compute has here.
    pub const MAIN: [Self; 4] = [Self::Sum, Self::Scan, Self::Sort, Self::SortPairs];

    pub fn name(self) -> &'static str {
        [
            "sum",
            "exclusive scan",
            "sort",
            "sort of pairs",
            "sort of u64",
            "compact",
            "reduce by key",
            "unique",
            "histogram",
        ][self as usize]
    }

    /// How many words of the keys and of the values it leaves, for `n` elements and the number that it has returned.
    pub fn output_lens(self, n: usize, number: u32) -> [usize; 2] {
        match self {
            Self::Sum => [0, 0],
            Self::Scan | Self::Sort => [n, 0],
            Self::SortPairs => [n, n],
            Self::SortLong => [2 * n, 0],
            Self::Compact | Self::Unique => [number as usize, 0],
            Self::ReduceByKey => [number as usize; 2],
            Self::Histogram => [256, 0],
        }
    }
}

/// How the keys are made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keys {
    Random,
    Sorted,
    Equal,
    /// Sixteen random values.
    Few,
}

pub struct Input {
    pub keys: Vec<u32>,
    /// They count up.
    pub values: Vec<u32>,
    /// Each is 0 or 1.
    pub flags: Vec<u32>,
    /// Ascending keys, in runs of four on average.
    pub runs: Vec<u32>,
    pub longs: Vec<u64>,
}

/// What is not part of a task's result is empty.
#[derive(Default)]
pub struct Output {
    /// A sum or a count.
    pub number: u32,
    pub keys: Vec<u32>,
    pub values: Vec<u32>,
}

/// The last step of SplitMix64.
fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ (word >> 31)
}

impl Input {
    pub fn new(keys: Keys, n: u32) -> Self {
        let random = |seed: u32| {
            (mix((u64::from(seed) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15)) >> 32) as u32
        };
        let keys = (0..n).map(|i| match keys {
            Keys::Random => random(i),
            Keys::Sorted => i * (u32::MAX / n),
            Keys::Equal => random(0),
            Keys::Few => random(random(i) % 16),
        });
        let keys = Vec::from_iter(keys);
        let runs = (0..n)
            .scan(0, |run, i| Some(std::mem::replace(run, *run + u32::from(random(i) % 4 == 0))));
        Self {
            values: (0..n).collect(),
            flags: (0..n).map(|i| random(!i) & 1).collect(),
            runs: runs.collect(),
            longs: (0..n)
                .zip(&keys)
                .map(|(i, &key)| u64::from(key) << 32 | u64::from(random(!i)))
                .collect(),
            keys,
        }
    }

    pub fn is_solved(&self, task: Task, output: &Output) -> bool {
        // Two lists that agree in this have the same members, but for a chance of 2^-64.
        let digest = |keys: &[u32], values: &[u32]| {
            let value = |i| values.get(i).filter(|_| task == Task::SortPairs).copied().unwrap_or(0);
            let pairs =
                keys.iter().enumerate().map(|(i, &key)| u64::from(key) << 32 | u64::from(value(i)));
            pairs.map(mix).fold(0, u64::wrapping_add)
        };
        let is_ordered = match task {
            Task::Sum => {
                return output.number == self.keys.iter().copied().fold(0, u32::wrapping_add);
            }
            Task::Scan => {
                let sums = self
                    .keys
                    .iter()
                    .scan(0u32, |sum, &key| Some(std::mem::replace(sum, sum.wrapping_add(key))));
                return sums.eq(output.keys.iter().copied());
            }
            Task::SortLong => {
                let longs = output
                    .keys
                    .chunks(2)
                    .map(|halves| u64::from(halves[1]) << 32 | u64::from(halves[0]));
                let digests = [
                    longs.clone().map(mix).fold(0, u64::wrapping_add),
                    self.longs.iter().copied().map(mix).fold(0, u64::wrapping_add),
                ];
                return longs.is_sorted() && digests[0] == digests[1];
            }
            Task::Compact => {
                let flagged = self.keys.iter().zip(&self.flags).filter(|pair| *pair.1 != 0);
                return flagged.map(|pair| pair.0).eq(&output.keys);
            }
            Task::ReduceByKey | Task::Unique => {
                let (runs, mut keys) = (self.runs.chunk_by(u32::eq), self.keys.iter());
                let sums = runs.clone().map(|run| {
                    keys.by_ref().take(run.len()).fold(0u32, |sum, &key| sum.wrapping_add(key))
                });
                return runs.map(|run| &run[0]).eq(&output.keys)
                    && (task == Task::Unique || sums.eq(output.values.iter().copied()));
            }
            Task::Histogram => {
                let mut counts = vec![0; 256];
                self.keys.iter().for_each(|key| counts[(key >> 24) as usize] += 1);
                return counts == output.keys;
            }
            Task::Sort => output.keys.is_sorted(),
            Task::SortPairs => output.keys.iter().zip(&output.values).is_sorted(),
        };
        is_ordered && digest(&output.keys, &output.values) == digest(&self.keys, &self.values)
    }
}
