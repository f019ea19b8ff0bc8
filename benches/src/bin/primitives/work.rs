//! The tasks, their inputs, and the check of a result.

/// The numbers are those of `peer.h`.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Task {
    Sum,
    Scan,
    Sort,
    SortPairs,
}

impl Task {
    pub const ALL: [Self; 4] = [Self::Sum, Self::Scan, Self::Sort, Self::SortPairs];

    pub fn name(self) -> &'static str {
        ["sum", "exclusive scan", "sort", "sort of pairs"][self as usize]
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
}

/// What is not part of a task's result is empty.
#[derive(Default)]
pub struct Output {
    pub sum: u32,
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
        Self { keys: keys.collect(), values: (0..n).collect() }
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
            Task::Sum => return output.sum == self.keys.iter().copied().fold(0, u32::wrapping_add),
            Task::Scan => {
                let sums = self
                    .keys
                    .iter()
                    .scan(0u32, |sum, &key| Some(std::mem::replace(sum, sum.wrapping_add(key))));
                return sums.eq(output.keys.iter().copied());
            }
            Task::Sort => output.keys.is_sorted(),
            Task::SortPairs => output.keys.iter().zip(&output.values).is_sorted(),
        };
        is_ordered && digest(&output.keys, &output.values) == digest(&self.keys, &self.values)
    }
}
