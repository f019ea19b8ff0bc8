//! Arrays: their shapes, views and casts, and arrays as kernels' arguments.

mod array_casts;
mod array_model;
mod arrays;
