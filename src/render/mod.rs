//! Draw lists to pictures, through wgpu. The only module that knows of a GPU.
//!
//! Without a GPU pixels cost and vertices do not, so a frame is drawn as:
//!
//! 1. the key light's shadow map, and from it a small, soft mask for the floor;
//! 2. the meshes, multisampled, over their own rectangle of the picture only;
//! 3. one single-sampled pass over the picture: floor, shadow, the resolved meshes, then lines and markers.

mod cache;
mod gpu;
mod layout;
mod material;
mod meshes;
mod passes;
mod pipelines;
mod sheet;
mod targets;

pub use gpu::adapter_names;

use crate::diagnostic::{Error, Result};
use crate::draw::DrawList;
use crate::picture::Picture;
use crate::text::Typesetter;
use gpu::Gpu;
use layout::Layout;
use meshes::Meshes;
use pipelines::Pipelines;
use targets::{Readback, Targets};

/// A device, with the pipelines and buffers that it keeps between frames.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    meshes: Meshes,
    targets: Targets,
    typesetter: Typesetter,
}

/// A panel that the device is still drawing.
struct InFlight {
    readback: Readback,
    submission: Option<wgpu::SubmissionIndex>,
    has_alpha: bool,
}

impl Renderer {
    /// Opens an adapter: `"cpu"`, `"gpu"`, an index or part of a name. `None` takes a GPU if there is
    /// one, and the software rasteriser otherwise.
    pub fn new(adapter: Option<&str>) -> Result<Self> {
        let gpu = Gpu::open(adapter)?;
        let pipelines = Pipelines::new(&gpu);
        let renderer = Self {
            meshes: Meshes::new(&gpu),
            targets: Targets::default(),
            typesetter: Typesetter::default(),
            pipelines,
            gpu,
        };
        renderer.gpu.check()?;
        Ok(renderer)
    }

    /// The adapter's name.
    pub fn adapter(&self) -> &str {
        &self.gpu.name
    }

    fn submit_panel(&mut self, list: &DrawList, layout: &Layout) -> Result<InFlight> {
        let Self { gpu, pipelines, meshes, targets, .. } = self;
        let most = gpu.device.limits().max_texture_dimension_2d;
        if list.size.iter().any(|&side| side > most) {
            return Err(Error::machine(format!("{} draws pictures of at most {most} pixels a side", gpu.name)));
        }

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let draws = meshes.prepare(gpu, pipelines, list, layout);
        let picture = passes::record(gpu, pipelines, targets, &mut encoder, list, layout, &draws);
        let readback = targets.read_back(gpu, &mut encoder, &picture);
        let submission = gpu.queue.submit([encoder.finish()]);
        gpu.check()?;
        readback.start_mapping();
        Ok(InFlight { readback, submission, has_alpha: !list.background.is_opaque() })
    }

    fn finish_panel(&mut self, frame: InFlight) -> Result<Picture> {
        let waited = self.gpu.device.poll(wgpu::PollType::Wait { submission_index: frame.submission, timeout: None });
        self.gpu.check()?;
        waited.map_err(|error| self.gpu.failure(error))?;
        let mut picture = self.targets.take_picture(frame.readback).map_err(|error| self.gpu.failure(error))?;
        if frame.has_alpha {
            picture.pixels.iter_mut().filter(|pixel| (1..255).contains(&pixel[3])).for_each(unpremultiply);
        }
        Ok(picture)
    }
}

fn unpremultiply(pixel: &mut [u8; 4]) {
    let alpha = u32::from(pixel[3]);
    for channel in &mut pixel[..3] {
        *channel = ((u32::from(*channel) * 255 + alpha / 2) / alpha).min(255) as u8;
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Renderer({})", self.gpu.name)
    }
}
