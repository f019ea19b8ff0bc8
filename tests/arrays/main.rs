//! Arrays: their shapes, views and casts, arrays as kernels' arguments, and arithmetic on them.

mod array_casts;
mod array_model;
mod arrays;
mod expression_model;
mod expressions;
mod functions;
mod operations;
mod random;
mod reductions;
mod twins;
