//! The hash that names a program's file in the cache. It covers all that can change the binary.

use std::env;
use std::hash::Hasher;

use twox_hash::XxHash64;

use crate::Device;
use crate::program::container::{self, Target};
use crate::program::recipe::Recipe;

/// PoCL and Oclgrind add these variables to the options of each build.
const ADDED_OPTIONS: [&str; 2] = ["POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS"];

/// How the names begin of the other variables that change what a driver's compiler makes.
const SETTINGS: &[&str] = &[
    // AMD
    "AMD_OCL_",
    "GPU_ENABLE_WAVE32_MODE",
    "GPU_ENABLE_WGP_MODE",
    "HSA_OVERRIDE_GFX_VERSION",
    // Intel's GPU driver and its CPU runtime
    "IGC_",
    "InjectApiBuildOptions",
    "InjectInternalBuildOptions",
    "NEO",
    "OverrideDefaultFP64Settings",
    "CL_CONFIG_",
    // clvk and Mesa
    "CLVK_",
    "CLOVER_",
    "RUSTICL_",
    // PoCL
    "POCL_BITCODE_FINALIZER",
    "POCL_CUDA_GPU_ARCH",
    "POCL_IGNORE_CL_STD",
    "POCL_KERNELLIB_NAME",
    "POCL_LLVM_CPU_NAME",
    "POCL_WORK_GROUP_METHOD",
];

pub(super) struct Key {
    pub hash: u64,
    /// The name that release 0.1.0 gave the same program, where such an entry is sure to be right.
    ///
    /// That hash covers neither the device's abilities nor [`SETTINGS`].
    pub first_release: Option<u64>,
}

impl Key {
    pub fn of(device: &Device, target: &Target, Recipe { text, options, .. }: Recipe) -> Self {
        let mut hasher = XxHash64::with_seed(container::VERSION.into());
        let mut add = |part: &str| {
            hasher.write(part.as_bytes());
            hasher.write(&[0]);
            hasher.finish()
        };
        target.0.iter().for_each(|part| _ = add(part));
        ADDED_OPTIONS.into_iter().for_each(|name| _ = add(&env::var(name).unwrap_or_default()));
        add(options);
        let first_release = add(text);

        let settings = settings();
        let mut abilities = Vec::from_iter(device.extensions().map(String::from));
        abilities.extend(device.standards());
        abilities.extend(device.limits().images.as_ref().map(|_| "images".into()));
        add(&abilities.join(" "));
        let hash = add(&settings.join("\0"));
        let is_sure = settings.is_empty() && device.quirks().is_described_by_its_versions;
        Self { hash, first_release: is_sure.then_some(first_release) }
    }
}

/// Each of the [`SETTINGS`] that this process has, as `name=value`, in order.
fn settings() -> Vec<String> {
    let all = env::vars_os().map(|(name, value)| format!("{}={value:?}", name.display()));
    let mut settings =
        Vec::from_iter(all.filter(|one| SETTINGS.iter().any(|start| one.starts_with(start))));
    settings.sort_unstable();
    settings
}
