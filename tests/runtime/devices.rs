//! Finding a device, and what is said when there is none.

use std::process::Command;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;

#[test]
fn a_device_is_selected_by_its_number_its_name_or_its_platform() -> Result<()> {
    for (index, device) in Device::all()?.iter().enumerate() {
        assert_eq!(&Device::select(&index.to_string())?, device);
        assert_eq!(Device::select(&device.name().to_uppercase())?.name(), device.name());
        assert_eq!(Device::select(device.platform().name())?.platform(), device.platform());
        assert!(device.limits().max_group_size > 0 && device.limits().local_memory >= 1024);
    }
    Ok(())
}

#[test]
fn a_filter_that_matches_nothing_lists_the_devices() -> Result<()> {
    assert_refused(
        Device::select("abacus:gpu"),
        ErrorKind::NoDevice,
        &["`abacus:gpu`", &format!("0: {}", Device::all()?[0].name())],
    );
    Ok(())
}

#[test]
fn a_context_needs_a_device_and_holds_each_once() -> Result<()> {
    let device = Device::best()?;
    assert_refused(
        Context::with_devices(&[] as &[Device]),
        ErrorKind::InvalidInput,
        &["at least one"],
    );
    let context = Context::with_devices([&device, &device])?;
    assert_eq!(context.devices(), std::slice::from_ref(&device));
    assert_eq!(Queue::builder(&context).device(&device).build()?.device(), &device);
    Ok(())
}

/// The variable that makes [`the_best_device_opens`] print its outcome instead of asserting it.
const CHILD: &str = "CL_TEST_CHILD";

#[test]
fn the_best_device_opens() {
    match Queue::best() {
        Ok(queue) => println!("opened {}", queue.device()),
        Err(error) if std::env::var_os(CHILD).is_some() => println!("{:?}: {error}", error.kind()),
        Err(error) => panic!("{error}"),
    }
}

/// What [`the_best_device_opens`] prints in a process of its own, since discovery happens once.
fn outcome_with(variable: &str, value: impl AsRef<std::ffi::OsStr>) -> String {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "devices::the_best_device_opens", "--nocapture"]).env(CHILD, "1");
    child.env_remove("OPENCL_DYLIB_PATH").env_remove("OCL_ICD_FILENAMES").env(variable, value);
    String::from_utf8(child.output().unwrap().stdout).unwrap()
}

#[test]
fn the_environment_can_choose_the_device() {
    let outcome = outcome_with("CL_RUNTIME_DEVICE", "abacus");
    assert!(
        outcome.contains("NoDevice: CL_RUNTIME_DEVICE: no OpenCL device matches `abacus`"),
        "{outcome}"
    );
    let outcome = outcome_with("CL_RUNTIME_DEVICE", "0");
    assert!(outcome.contains(&format!("opened {}", Device::all().unwrap()[0])), "{outcome}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_the_error_says_what_to_install() {
    let no_vendors = tempfile::tempdir().unwrap();
    let outcome = outcome_with("OCL_ICD_VENDORS", no_vendors.path());
    assert!(outcome.contains("NoPlatform: ") && outcome.contains("pocl-opencl-icd"), "{outcome}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_the_library_the_error_says_what_to_install() {
    // The dynamic linker stops at the first file of that name, even if it is no library.
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libOpenCL.so.1"), "").unwrap();
    let outcome = outcome_with("LD_LIBRARY_PATH", folder.path());
    assert!(outcome.contains("NoLibrary: ") && outcome.contains("ocl-icd-libopencl1"), "{outcome}");
    // The system's own reason names the file.
    assert!(outcome.contains(folder.path().to_str().unwrap()), "{outcome}");
}

#[test]
fn a_named_library_that_is_not_there_is_not_passed_over() {
    let outcome = outcome_with("OPENCL_DYLIB_PATH", "/absent/libOpenCL.so");
    assert!(
        outcome.contains("NoLibrary: OPENCL_DYLIB_PATH is `/absent/libOpenCL.so`"),
        "{outcome}"
    );
}
