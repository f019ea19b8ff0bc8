use cl_runtime::prelude::*;

#[cl_module("$UI/mistakes.cl", checked)]
mod bodies {}

fn run(queue: &Queue, x: &mut Buffer<i32>) -> cl_runtime::Result<()> {
    launch!(queue, 1, bodies::sound(x))?;
    launch!(queue, 1, bodies::recursive(x))
}

fn main() {}
