//! The habits of each driver that need special treatment. `docs/drivers.md` lists them for users.
//!
//! This is the only file that asks which driver a device has. All other code asks for one habit.

use std::ffi::CStr;

use super::{DeviceKind, Platform};

/// PoCL 7 reads these whenever it compiles a kernel, and has no build option for them.
const POCL_7_SETTINGS: &[&CStr] = &[
    // Without this it reads memory again after a barrier, in place of keeping what it has read before.
    c"POCL_PREGION_VALUE_REMAT=0",
    // Without this it also misjudges the loops of kernels that have no barrier.
    c"POCL_FORCE_PARALLEL_OUTER_LOOP=0",
];

/// How one device's driver departs from what OpenCL promises, or from what is usual.
///
/// A driver that is not named in [`Quirks::of`] has none of these habits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Quirks {
    // What sort of driver it is.
    /// It is software that passes for a GPU or an accelerator, and is slower than a CPU's driver.
    pub is_simulator: bool,
    /// It reaches its device through another driver, such as Vulkan's.
    pub is_layered: bool,
    /// It reports half of its compute units.
    pub counts_units_in_pairs: bool,
    /// Its compiler takes inline PTX, which the tuned kernels of `algo` are written in.
    pub takes_ptx: bool,

    // Queues and events.
    /// `clFinish` and blocking reads fail after a command has failed, so commands need no events.
    ///
    /// OpenCL does not promise that, and on PoCL and AMD only the command's event tells. So this
    /// is set only where it has been tested.
    pub reports_failures_without_events: bool,
    /// A wait for a command of an out-of-order queue can hang, because the waiting thread runs the
    /// queue and can come to wait for itself.
    pub hangs_out_of_order: bool,
    /// A queue needs a `clFinish` before its release, even if all its commands have ended.
    /// Otherwise a worker thread can be the last to hold the queue, and then waits for itself.
    pub must_finish_before_release: bool,
    /// A command counts as submitted even while a closed gate holds it up.
    pub submits_gated_commands: bool,
    /// An event keeps the events of its wait list alive after its command has ended.
    pub events_keep_wait_lists: bool,
    /// Loading a kernel can wait for all commands of the context, even those behind a closed gate.
    pub waits_to_load_kernels: bool,

    // Launches.
    /// It compiles a kernel at its first launch, on a thread of its own, and crashes if the process
    /// exits meanwhile.
    pub compiles_at_launch: bool,
    /// It aborts if launches of one kernel overlap. `ordering::timeline::turns` has the details.
    pub miscounts_launches: bool,
    /// Kernels run in larger work-groups than it says they can.
    pub understates_group_size: bool,
    /// The private memory of a whole work-group lies on one thread's stack, and the work-groups of
    /// a launch are counted in 32 bits.
    pub runs_groups_on_threads: bool,
    /// It runs a load past a loop's last turn if the address is the same for all work-items, which
    /// can crash a kernel whose work-groups have one work-item.
    #[cfg_attr(not(any(feature = "algo", feature = "array")), expect(dead_code))]
    pub loads_past_loops: bool,

    // Arguments.
    /// It crashes on a launch whose only memory is an `image1d_buffer_t`.
    pub crashes_on_a_lone_image: bool,
    /// An image or a sampler arrives damaged if its type is named through a typedef.
    pub damages_aliased_images: bool,
    /// A struct by value can arrive as garbage if an attribute has changed its alignment.
    pub misplaces_aligned_values: bool,
    /// A packed struct or a union by value can arrive as garbage.
    pub misreads_packed_values: bool,

    // Memory.
    /// It loses data, or crashes, if two sub-buffers overlap in part. It does let commands use
    /// distinct bytes of one buffer at once, so the buffer itself is used wherever it can be.
    pub avoids_sub_buffers: bool,
    /// It counts a fill's patterns in an `int`, and past that hangs, faults or fills another place.
    pub overflows_in_long_fills: bool,
    /// Its check for uninitialized values takes all but one pattern of a fill for uninitialized.
    pub loses_track_of_fills: bool,

    // Builds.
    /// It ignores `-Werror`, or keeps that option and `-w` for all later builds of the process.
    pub mishandles_werror: bool,
    /// After one build without optimization, each later build of the process loads a packed field as
    /// if it were aligned, which faults on the device.
    pub breaks_after_unoptimized_build: bool,
    /// A build that succeeds has no log.
    pub hides_warnings: bool,
    /// It declares the image functions only under a macro that it defines for OpenCL C 3.0 alone.
    pub hides_image_functions: bool,
    /// It cannot run a kernel into which a function that returns a struct was inlined.
    pub breaks_on_inlining: bool,
    /// It cannot make a kernel in which its optimizer has recognized a rotation of bits.
    pub lacks_rotations: bool,
    /// It can miscompile a barrier that a branch passes over, even if whole groups branch alike.
    pub miscompiles_branches_around_barriers: bool,
    /// In a kernel with a barrier, it can have a whole group run a loop that only some work-items have come to.
    pub misjudges_loops: bool,
    /// In a kernel with a barrier, a loop that counts up by one can make a whole group share some unrelated value.
    pub is_confused_by_counters: bool,
    /// The environment variables that turn off optimizations with which it miscompiles ordinary kernels.
    #[cfg_attr(not(unix), expect(dead_code))]
    pub needed_settings: &'static [&'static CStr],
    /// It cannot load a kernel in which its optimizer has merged calls of `get_global_id` for different dimensions.
    pub breaks_on_merged_ids: bool,
    /// It can drop a write to a struct's field if only a copy of the whole struct reads that.
    pub drops_writes_before_copies: bool,
    /// Its compiler aborts the process if the flags of a barrier or a fence are not a constant.
    pub aborts_on_computed_fences: bool,
    /// It renames each built-in function with a macro, and so also a kernel called `step`.
    pub renames_built_ins: bool,

    // Binaries and the disk cache.
    /// Asking for a program's binary compiles each of its kernels.
    pub compiles_for_a_binary: bool,
    /// A binary names the folder that it is unpacked into, so two programs can share one by mistake.
    pub binaries_name_a_folder: bool,
    /// It compiles in milliseconds, and its reports on a program from a binary lack the source.
    pub prefers_source: bool,
    /// Its names and versions settle its extensions, and it reads no build options from a variable
    /// that the cache key of release 0.1.0 left out. So entries of that release are safe to use.
    pub is_described_by_its_versions: bool,
}

impl Quirks {
    /// The habits of the device called `name`.
    pub(super) fn of(
        platform: &Platform,
        name: &str,
        kind: DeviceKind,
        driver_version: &str,
    ) -> Self {
        let usual = Self::default();
        let numbers = driver_version.split(|c: char| !c.is_ascii_digit());
        let version = Vec::from_iter(numbers.map_while(|number| number.parse::<u32>().ok()));
        let is_before = |major| version < vec![major];
        let mut quirks = match platform.name() {
            "NVIDIA CUDA" => Self {
                takes_ptx: true,
                reports_failures_without_events: true,
                waits_to_load_kernels: true,
                understates_group_size: true,
                avoids_sub_buffers: true,
                overflows_in_long_fills: true,
                breaks_after_unoptimized_build: true,
                mishandles_werror: true,
                is_described_by_its_versions: true,
                ..usual
            },
            "Portable Computing Language" => Self {
                is_layered: kind == DeviceKind::Gpu,
                compiles_at_launch: true,
                miscounts_launches: is_before(6),
                runs_groups_on_threads: true,
                crashes_on_a_lone_image: is_before(7),
                damages_aliased_images: true,
                misplaces_aligned_values: is_before(7),
                hides_image_functions: true,
                miscompiles_branches_around_barriers: true,
                misjudges_loops: true,
                is_confused_by_counters: !is_before(4) && is_before(7),
                needed_settings: if is_before(7) { &[] } else { POCL_7_SETTINGS },
                breaks_on_merged_ids: !is_before(7),
                renames_built_ins: true,
                compiles_for_a_binary: true,
                binaries_name_a_folder: true,
                is_described_by_its_versions: true,
                ..usual
            },
            // Intel's CPU runtime. The platform of its GPU driver has a longer name.
            "Intel(R) OpenCL" => Self {
                hangs_out_of_order: true,
                must_finish_before_release: true,
                submits_gated_commands: true,
                is_described_by_its_versions: true,
                ..usual
            },
            "Oclgrind" => Self {
                is_simulator: true,
                loses_track_of_fills: true,
                mishandles_werror: true,
                breaks_on_inlining: true,
                lacks_rotations: true,
                prefers_source: true,
                is_described_by_its_versions: true,
                ..usual
            },
            "rusticl" => Self {
                is_layered: true,
                events_keep_wait_lists: true,
                loads_past_loops: kind == DeviceKind::Cpu,
                misreads_packed_values: true,
                hides_warnings: true,
                aborts_on_computed_fences: true,
                // That is the oldest version that is known to be right.
                drops_writes_before_copies: version < vec![26, 1, 6],
                ..usual
            },
            // Mesa's older driver, and those over Vulkan and Direct3D.
            "Clover" | "clvk" | "OpenCLOn12" => Self { is_layered: true, ..usual },
            _ => usual,
        };
        quirks.is_simulator |=
            platform.name().contains("FPGA Emulation") || name == "Microsoft Basic Render Driver";
        // AMD's driver calls the devices of its RDNA architecture `gfx1010` and up.
        let model = name.strip_prefix("gfx").and_then(|rest| rest.split(':').next());
        quirks.counts_units_in_pairs = model.is_some_and(|model| model.len() == 4);
        quirks
    }
}
