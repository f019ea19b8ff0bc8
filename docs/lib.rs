//! Runs the examples in the README and the manual as tests.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident = $path:literal),+ $(,)?) => {$(
        #[doc = include_str!($path)]
        mod $name {}
    )+};
}

pages! {
    readme = "../README.md",
    arrays = "arrays.md",
    checked = "checked.md",
    debugging = "debugging.md",
    existing_code = "existing-code.md",
    expressions = "expressions.md",
    images = "images.md",
    kernels = "kernels.md",
    memory = "memory.md",
    mixing = "mixing.md",
    ordering = "ordering.md",
    primitives = "primitives.md",
    profiling = "profiling.md",
    programs = "programs.md",
    runtime = "runtime.md",
    sources = "sources.md",
    structs = "structs.md",
}
