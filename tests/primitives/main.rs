//! The reductions, scans, sorts and permutations of `algo`.

mod folds;
mod long_buffers;
mod permutations;
mod sorts;
