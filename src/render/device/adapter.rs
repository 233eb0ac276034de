//! Lists the machine's graphics adapters, and finds the one that the user asked for.

use crate::base::diagnostic::{Error, Result, listed};
use std::cmp::Reverse;
use wgpu::{Adapter, DeviceType};

/// A number below this is an index into the list. A larger one is part of a name, such as `4090`.
const INDEX_LIMIT: usize = 100;

/// Gives the adapters' names, in the order in which `--adapter` counts them. It is an error if there is none.
pub fn adapter_names() -> Result<Vec<String>> {
    Ok(adapters()?.iter().map(adapter_name).collect())
}

/// Finds the adapter that `wanted` names. `None` and `"auto"` take the fastest kind.
pub fn choose_adapter(wanted: Option<&str>) -> Result<Adapter> {
    let adapters = adapters()?;
    let wanted = wanted.unwrap_or("auto").to_lowercase();
    let found = match (wanted.as_str(), wanted.parse::<usize>()) {
        ("auto", _) => adapters.first(),
        ("cpu" | "lavapipe", _) => adapters.iter().find(|adapter| is_cpu(adapter)),
        ("gpu", _) => adapters.iter().find(|adapter| !is_cpu(adapter)),
        (_, Ok(index)) if index < INDEX_LIMIT => adapters.get(index),
        _ => adapters.iter().find(|adapter| adapter_name(adapter).to_lowercase().contains(&wanted)),
    };
    found.cloned().ok_or_else(|| {
        let names: Vec<String> = adapters.iter().map(adapter_name).collect();
        Error::machine(format!("no adapter here matches `{wanted}`"))
            .help(format!("this machine has {}", listed(&names)))
    })
}

pub fn adapter_name(adapter: &Adapter) -> String {
    let info = adapter.get_info();
    let kind = if is_cpu(adapter) { "CPU" } else { "GPU" };
    format!("{} [{kind}, {:?}, {}]", info.name, info.backend, info.driver_info)
}

pub fn is_lavapipe(adapter: &Adapter) -> bool {
    is_cpu(adapter) && adapter.get_info().name.starts_with("llvmpipe")
}

fn is_cpu(adapter: &Adapter) -> bool {
    adapter.get_info().device_type == DeviceType::Cpu
}

/// Gives at least one adapter, with the fastest kind first.
fn adapters() -> Result<Vec<Adapter>> {
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let mut adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::PRIMARY));
    if adapters.is_empty() {
        return Err(Error::machine("no graphics adapter was found").help(
            "without a GPU, install the lavapipe software driver: `apt-get install mesa-vulkan-drivers libvulkan1` \
             on Debian and Ubuntu, or `dnf install mesa-vulkan-drivers vulkan-loader` on Fedora and Rocky",
        ));
    }
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        match info.device_type {
            DeviceType::DiscreteGpu => (0, None),
            DeviceType::IntegratedGpu => (1, None),
            DeviceType::VirtualGpu | DeviceType::Other => (2, None),
            // The conda package's Mesa then wins over a node's older one, so all nodes draw the same bytes.
            DeviceType::Cpu => (3, Some(Reverse(version_numbers(&info.driver_info)))),
        }
    });
    Ok(adapters)
}

/// The numbers in a text such as `Mesa 22.3.6 (LLVM 15.0.6)`, in their order.
fn version_numbers(driver: &str) -> Vec<u32> {
    driver.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_by_their_numbers() {
        let [old, new] = ["Mesa 24.3.9 (LLVM 19.1.7)", "Mesa 24.10.0-devel (LLVM 15.0.6)"].map(version_numbers);
        assert!(old < new);
    }
}
