//! Lists the OpenCL devices, what each can do, and the filter that selects it.

use std::fmt::Display;

use cl_runtime::{Device, Memory, Result};

fn main() -> Result<()> {
    let devices = Device::all()?;
    // A filter that matches nothing is a reason to run this, so it must not end it.
    let best = Device::best().inspect_err(|error| eprintln!("{error}\n")).ok();
    for device in &devices {
        println!("{device}{}", if Some(device) == best.as_ref() { ", the default" } else { "" });
        for (title, text) in facts(device) {
            println!("  {title:16}{text}");
        }
        println!();
    }
    Ok(())
}

fn facts(device: &Device) -> [(&'static str, String); 14] {
    let limits = device.limits();
    let floats = [
        ("half", device.has_extension("cl_khr_fp16")),
        ("float", true),
        ("double", device.has_extension("cl_khr_fp64")),
    ];
    let memory = Memory::ALL.iter().filter(|&&memory| device.supports(memory));
    let images = limits
        .images
        .iter()
        .map(|images| format!("2D up to {:?}, 3D up to {:?}", images.max_2d, images.max_3d));
    [
        ("select with", format!("CL_RUNTIME_DEVICE={}", device.filter())),
        ("vendor", device.vendor().into()),
        ("driver", format!("{}, {}", device.driver_version(), device.version())),
        ("OpenCL C", list(device.standards())),
        (
            "SPIR-V",
            list(device.spirv_versions().iter().map(|(major, minor)| format!("{major}.{minor}"))),
        ),
        ("floats", list(floats.into_iter().filter_map(|(name, has)| has.then_some(name)))),
        ("compute units", limits.compute_units.to_string()),
        (
            "work-group",
            format!("{} work-items, within {:?}", limits.max_group_size, limits.max_group_extent),
        ),
        (
            "global memory",
            format!(
                "{} MiB, up to {} MiB a buffer",
                limits.global_memory >> 20,
                limits.max_allocation >> 20
            ),
        ),
        ("local memory", format!("{} KiB", limits.local_memory >> 10)),
        ("slices start at", format!("multiples of {} bytes", limits.slice_alignment)),
        ("kinds of memory", list(memory.map(|memory| format!("{memory:?}")))),
        ("images", list(images)),
        ("extensions", list(device.extensions())),
    ]
}

fn list(items: impl Iterator<Item: Display>) -> String {
    let items = Vec::from_iter(items.map(|item| item.to_string()));
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

#[test]
fn each_device_is_selected_by_the_filter_that_is_shown() -> Result<()> {
    for device in Device::all()? {
        let [(_, setting), ..] = facts(&device);
        assert_eq!(Device::select(setting.trim_start_matches("CL_RUNTIME_DEVICE="))?, device);
    }
    Ok(())
}
