use cl_runtime::prelude::*;

fn transfers(queue: &Queue, numbers: &mut Buffer<u32>) -> cl_runtime::Result<()> {
    let mut out = [0; 4];
    cl_runtime::scope(|scope| {
        let short_lived = [1; 4];
        scope.write(queue, numbers, &short_lived)?;
        scope.read(queue, numbers, &mut out)?;
        println!("{}", out[0]);
        Ok(())
    })
}

fn main() {}
