//! Which device is the best, on machines that have several platforms.

use cl_runtime::Device;
use faulty_driver::Platform;
use opencl3::device::CL_DEVICE_TYPE_ACCELERATOR;
use support::faulty::{self, driver};

const AMD: &str = "AMD Accelerated Parallel Processing";
const POCL: &str = "Portable Computing Language";

const CPU: Platform = Platform::cpu(POCL, "cpu", 16);
/// One card of 96 compute units, as three drivers report it.
const ROCM: Platform = Platform::gpu(AMD, "gfx1100", 48);
const RUSTICL: Platform = Platform::gpu("rusticl", "Radeon on Rusticl", 96);
const CLOVER: Platform =
    Platform { version: "1.1", ..Platform::gpu("Clover", "Radeon on Clover", 96) };
/// One APU, of which only Mesa says that it has memory of its own.
const ROCM_APU: Platform =
    Platform { shares_host_memory: true, ..Platform::gpu(AMD, "gfx1035", 6) };
const RUSTICL_APU: Platform = Platform::gpu("rusticl", "Radeon 680M", 12);
const NVIDIA: Platform = Platform::gpu("NVIDIA CUDA", "GeForce", 28);
const FPGA_EMULATOR: Platform = Platform {
    kind: CL_DEVICE_TYPE_ACCELERATOR,
    ..Platform::cpu("Intel(R) FPGA Emulation Platform for OpenCL(TM)", "emulator", 16)
};

/// The platforms of each machine. The best is the last, so that it never wins by coming first.
const MACHINES: &[&[Platform]] = &[
    &[CLOVER, RUSTICL, CPU, ROCM],
    &[CLOVER, CPU, RUSTICL],
    &[CLOVER, CPU],
    &[CLOVER],
    &[Platform { has_compiler: false, ..NVIDIA }, CPU],
    &[RUSTICL_APU, ROCM_APU],
    &[ROCM_APU, NVIDIA],
    &[Platform::gpu(AMD, "gfx906", 60), ROCM],
    &[ROCM, Platform::gpu(AMD, "gfx90a", 104)],
    &[Platform::gpu("clvk", "GeForce on Vulkan", 28), NVIDIA],
    &[Platform::gpu("OpenCLOn12", "GeForce on Direct3D", 28), NVIDIA],
    &[Platform::gpu(POCL, "GeForce on PoCL", 28), NVIDIA],
    &[CPU, Platform::gpu("clvk", "Mali on Vulkan", 1)],
    &[Platform::cpu("rusticl", "llvmpipe", 32), CPU],
    &[Platform::gpu("Oclgrind", "Oclgrind Simulator", 1), FPGA_EMULATOR, CPU],
    &[Platform::gpu("OpenCLOn12", "Microsoft Basic Render Driver", 1), CPU],
];

#[test]
fn the_best_device_can_build_kernels_and_is_on_its_vendors_own_platform() {
    let Some(machine) = faulty::role() else {
        // Devices are discovered once, so each machine takes a process.
        let best = |machine: usize| {
            let output = faulty::spawn(&faulty::library(), &machine.to_string());
            output.split('`').nth(1).unwrap().to_owned()
        };
        let expected = MACHINES.iter().map(|platforms| platforms.last().unwrap().device);
        return assert_eq!(Vec::from_iter((0..MACHINES.len()).map(best)), Vec::from_iter(expected));
    };
    let platforms = MACHINES[machine.parse::<usize>().unwrap()];
    driver().disguise.platforms = platforms;
    // SAFETY: no driver has been loaded yet, and the other threads only wait.
    unsafe { std::env::remove_var("CL_RUNTIME_DEVICE") };
    println!("`{}`", Device::best().unwrap().name());
    // The others keep their places, and can still be asked for.
    for (index, platform) in platforms.iter().enumerate() {
        assert_eq!(Device::select(&index.to_string()).unwrap().name(), platform.device);
    }
}
