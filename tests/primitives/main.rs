//! The reductions, scans, sorts and permutations of `algo`.

mod bins;
mod folds;
mod long_buffers;
mod permutations;
mod segments;
mod sorts;
