//! The open device. It creates buffers, textures and bind groups, and turns the device's faults into errors.

use super::adapter::{adapter_name, choose_adapter, is_lavapipe};
use super::bindings::{FRAME_BINDINGS, UNIFORM_BINDINGS, WRITABLE_STORAGE};
use super::format::DEPTH_FORMAT;
use crate::base::diagnostic::{Error, Result};
use std::sync::{Arc, OnceLock};
use wgpu::{BindingType, ShaderStages, TextureFormat, TextureUsages, TextureView};

const NATIVE_BACKEND: &str = "every native backend of wgpu runs on wgpu-core";

/// The number of some work that was given to the device. It is `None` if the work was finished at once.
pub struct Submission(Option<u64>);

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The adapter's name, for messages.
    pub name: String,
    /// This filters linearly, and clamps at the edges.
    pub linear_sampler: wgpu::Sampler,
    nearest_sampler: wgpu::Sampler,
    /// No texture may be wider or higher than this.
    pub max_texture_side: u32,
    /// This is true for Mesa's software rasteriser.
    pub is_lavapipe: bool,
    /// The first fault that wgpu has reported. Without a handler that keeps it, wgpu would panic.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        let adapter = choose_adapter(wanted)?;
        let name = adapter_name(&adapter);
        // The default limits are lower than the adapter's, and would refuse large meshes.
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let opened = pollster::block_on(adapter.request_device(&descriptor));
        let (device, queue) = opened.map_err(|error| Error::machine(format!("{name} cannot be opened: {error}")))?;
        let fault = catch_faults(&device);
        let linear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let linear_sampler = device.create_sampler(&linear);
        let nearest_sampler = device.create_sampler(&Default::default());
        Ok(Self {
            nearest_sampler,
            device,
            queue,
            name,
            linear_sampler,
            max_texture_side: adapter.limits().max_texture_dimension_2d,
            is_lavapipe: is_lavapipe(&adapter),
            fault,
        })
    }

    /// Fails if the device has reported a fault at any time.
    pub fn check(&self) -> Result<()> {
        match self.fault.get() {
            Some(fault) => Err(self.failure(fault)),
            None => Ok(()),
        }
    }

    /// Starts the recorded work, and returns without waiting for it.
    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<Submission> {
        self.queue.submit([encoder.finish()]);
        // `wait` needs the submission's number, which `wgpu::SubmissionIndex` hides. This call also gives it.
        let queue = self.queue.as_core().expect(NATIVE_BACKEND);
        let submission = Submission(queue.on_submitted_work_done(Box::new(|| {})));
        self.check()?;
        Ok(submission)
    }

    /// Waits until the device has finished a submission, and has mapped its readback buffers.
    pub fn wait(&self, submission: Submission) -> Result<()> {
        let poll = match submission.0 {
            Some(index) => wgpu::wgt::PollType::Wait { submission_index: Some(index), timeout: None },
            None => wgpu::wgt::PollType::Poll,
        };
        // `wgpu::Device::poll` panics if the device is lost. The call in wgpu-core that it wraps returns an error.
        let waited = self.device.as_core().expect(NATIVE_BACKEND).poll(poll);
        self.check()?;
        waited.map_err(|error| self.failure(error))?;
        Ok(())
    }

    /// Makes an error of one line that names the adapter.
    pub fn failure(&self, cause: impl ToString) -> Error {
        let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Error::machine(format!("{} failed: {cause}", self.name))
    }

    pub fn buffer<T: bytemuck::Pod>(&self, usage: wgpu::BufferUsages, contents: &[T]) -> wgpu::Buffer {
        let contents: &[u8] = bytemuck::cast_slice(contents);
        // `create_buffer_init` would panic if the allocation failed. These two calls report a fault.
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: contents.len() as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    /// Creates a texture to draw into. `usage` is what else it is used for.
    pub fn target(
        &self,
        size: [u32; 2],
        format: TextureFormat,
        sample_count: u32,
        usage: TextureUsages,
    ) -> TextureView {
        let usage = usage | TextureUsages::RENDER_ATTACHMENT;
        let descriptor = wgpu::TextureDescriptor { sample_count, usage, ..texture_descriptor(size, format) };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// Creates a depth texture with several layers, to draw into and to read.
    pub fn depth_array(&self, size: [u32; 2], layers: u32) -> wgpu::Texture {
        let mut descriptor = texture_descriptor(size, DEPTH_FORMAT);
        descriptor.size.depth_or_array_layers = layers;
        descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        self.device.create_texture(&descriptor)
    }

    /// Creates a texture to sample, from the bytes of its mip levels. The largest comes first.
    pub fn texture(&self, size: [u32; 2], format: TextureFormat, levels: &[&[u8]]) -> wgpu::Texture {
        let mut descriptor = texture_descriptor(size, format);
        descriptor.mip_level_count = levels.len() as u32;
        descriptor.usage |= TextureUsages::COPY_DST;
        let texture = self.device.create_texture(&descriptor);
        for (mip_level, bytes) in (0..).zip(levels) {
            let extent = descriptor.size.mip_level_size(mip_level, descriptor.dimension);
            let bytes_per_row = Some((bytes.len() / extent.height as usize) as u32);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            let destination = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            self.queue.write_texture(destination, bytes, layout, extent);
        }
        texture
    }

    /// Waits for all uploads, which frees the copies that wgpu has made for them.
    pub fn finish_uploads(&self) -> Result<()> {
        self.wait(self.submit(self.device.create_command_encoder(&Default::default()))?)
    }

    /// Binds group 0 of `frame.wgsl`.
    pub fn bind_frame<T: bytemuck::Pod>(&self, uniforms: &T) -> wgpu::BindGroup {
        let buffer = self.buffer(wgpu::BufferUsages::UNIFORM, std::slice::from_ref(uniforms));
        self.bind(FRAME_BINDINGS, &[buffer.as_entire_binding(), wgpu::BindingResource::Sampler(&self.nearest_sampler)])
    }

    /// Binds a group that holds only these uniforms.
    pub fn bind_uniforms<T: bytemuck::Pod>(&self, uniforms: &T) -> wgpu::BindGroup {
        let buffer = self.buffer(wgpu::BufferUsages::UNIFORM, std::slice::from_ref(uniforms));
        self.bind(UNIFORM_BINDINGS, &[buffer.as_entire_binding()])
    }

    /// wgpu pools equal layouts, so this is only a look-up while a pipeline uses the same one.
    pub fn bind_group_layout(&self, types: &[BindingType]) -> wgpu::BindGroupLayout {
        // A vertex shader could write to storage only with an optional feature.
        let stages = |ty| if ty == WRITABLE_STORAGE { ShaderStages::FRAGMENT } else { ShaderStages::VERTEX_FRAGMENT };
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility: stages(ty), ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    /// Creates a bind group, with one resource for each of `types`.
    pub fn bind(&self, types: &[BindingType], resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let layout = self.bind_group_layout(types);
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries })
    }
}

/// Gives the cell that receives the device's first fault.
fn catch_faults(device: &wgpu::Device) -> Arc<OnceLock<String>> {
    let fault = Arc::new(OnceLock::new());
    let on_error = fault.clone();
    device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
        on_error.get_or_init(|| error.to_string());
    }));
    let on_loss = fault.clone();
    device.set_device_lost_callback(move |_, reason| {
        on_loss.get_or_init(|| format!("the device was lost: {reason}"));
    });
    fault
}

fn texture_descriptor([width, height]: [u32; 2], format: TextureFormat) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
