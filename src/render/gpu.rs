//! Choosing an adapter, and turning its faults into errors.

use crate::base::diagnostic::{Error, Result, listed};
use std::sync::{Arc, OnceLock};
use wgpu::DeviceType;
use wgpu::util::DeviceExt;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
    /// The first fault that wgpu reported. Left to itself, it would panic.
    fault: Arc<OnceLock<String>>,
}

/// Best first.
fn adapters() -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let mut adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::PRIMARY));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    let kind = if info.device_type == DeviceType::Cpu { "CPU" } else { "GPU" };
    format!("{} [{kind}, {:?}, {}]", info.name, info.backend, info.driver_info)
}

/// In the order in which `--adapter` counts them. None at all is an error that names the cure.
pub fn adapter_names() -> Result<Vec<String>> {
    let names: Vec<String> = adapters().iter().map(describe).collect();
    if names.is_empty() { Err(no_adapter()) } else { Ok(names) }
}

fn no_adapter() -> Error {
    Error::machine("no graphics adapter was found").help(
        "without a GPU, install the lavapipe software driver: `apt-get install mesa-vulkan-drivers libvulkan1` \
         on Debian and Ubuntu, or `dnf install mesa-vulkan-drivers vulkan-loader` on Fedora and Rocky",
    )
}

fn choose(adapters: &[wgpu::Adapter], wanted: Option<&str>) -> Result<wgpu::Adapter> {
    let best = adapters.first().ok_or_else(no_adapter)?;
    let Some(wanted) = wanted.map(str::to_lowercase).filter(|wanted| wanted != "auto") else { return Ok(best.clone()) };
    let is_cpu = |adapter: &&wgpu::Adapter| adapter.get_info().device_type == DeviceType::Cpu;
    let found = match (wanted.as_str(), wanted.parse::<usize>()) {
        ("cpu" | "lavapipe", _) => adapters.iter().find(is_cpu),
        ("gpu", _) => adapters.iter().find(|adapter| !is_cpu(adapter)),
        (_, Ok(index)) if index < 100 => adapters.get(index),
        _ => adapters.iter().find(|adapter| describe(adapter).to_lowercase().contains(&wanted)),
    };
    let names: Vec<String> = adapters.iter().map(describe).collect();
    found.cloned().ok_or_else(|| {
        Error::machine(format!("no adapter here matches `{wanted}`"))
            .help(format!("this machine has {}", listed(&names)))
    })
}

impl Gpu {
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        let adapter = choose(&adapters(), wanted)?;
        let name = describe(&adapter);
        // The default limits are lower than the adapter's, and would refuse large meshes.
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let opened = pollster::block_on(adapter.request_device(&descriptor));
        let (device, queue) = opened.map_err(|error| Error::machine(format!("{name} cannot be opened: {error}")))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, reason| drop(on_loss.set(format!("the device was lost: {reason}"))));
        Ok(Self { device, queue, name, fault })
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(self.failure(fault)))
    }

    pub fn failure(&self, cause: impl ToString) -> Error {
        Error::machine(format!(
            "{} failed: {}",
            self.name,
            cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
        ))
    }

    pub fn buffer<T: bytemuck::Pod>(&self, usage: wgpu::BufferUsages, contents: &[T]) -> wgpu::Buffer {
        let contents: &[u8] = bytemuck::cast_slice(contents);
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: contents.len() as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        // Unlike mapping at creation, this reports a failed allocation and does not panic.
        let buffer = self.device.create_buffer(&descriptor);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub fn target(
        &self,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
        read_as: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            sample_count,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | read_as,
            ..plain_texture(size, format)
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// A texture from its mip levels, end to end.
    pub fn texture(
        &self,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        mip_level_count: u32,
        levels: &[u8],
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor { mip_level_count, ..plain_texture(size, format) };
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), levels);
        texture.create_view(&Default::default())
    }

    /// Linear, and clamped at the edges.
    pub fn sampler(&self, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
        let linear = wgpu::FilterMode::Linear;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            compare,
            ..Default::default()
        })
    }

    /// The resources take the bindings from `first` on.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        first: u32,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (first..)
            .zip(resources.iter().cloned())
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

fn plain_texture([width, height]: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
