//! Draw lists to pictures, through wgpu. The only module that knows of a GPU.
//!
//! Without a GPU pixels cost and vertices do not, so a frame is drawn as:
//!
//! 1. the key light's shadow map, and from it a small, soft mask for the floor;
//! 2. the meshes, multisampled, over their own rectangle of the picture only;
//! 3. one single-sampled pass over the picture: floor, shadow, the resolved meshes, then lines and markers.

mod bindings;
mod cache;
pub mod draw;
mod gpu;
mod layout;
mod material;
mod meshes;
mod passes;
mod pipelines;
mod readback;
mod recipe;
mod sheet;
mod targets;
pub mod text;
mod textures;
mod tiles;
mod uniforms;

pub use gpu::adapter_names;
pub(crate) use sheet::SheetInFlight;

use crate::base::diagnostic::{Error, Result};
use crate::model::picture::Raster;
use crate::render::draw::DrawList;
use crate::render::text::Typesetter;
use gpu::Gpu;
use layout::Layout;
use meshes::Meshes;
use pipelines::Pipelines;
use readback::{Drawn, Readback, Readbacks};
use targets::Targets;

/// A device, with the pipelines and buffers that it keeps between frames.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    meshes: Meshes,
    targets: Targets,
    readbacks: Readbacks,
    typesetter: Typesetter,
}

/// A panel that the device is still drawing.
struct InFlight {
    copies: Vec<Readback>,
    size: [u32; 2],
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
            readbacks: Readbacks::default(),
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
        let Self { gpu, pipelines, meshes, targets, readbacks, .. } = self;
        let most = gpu.device.limits().max_texture_dimension_2d;
        if list.size.iter().any(|&side| side * layout.supersampling > most) {
            return Err(Error::machine(format!("{} draws pictures of at most {most} pixels a side", gpu.name)));
        }

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let draws = &meshes.prepare(gpu, pipelines, list, layout);
        let textures = &mut meshes.materials.textures;
        let reflections = layout
            .environment
            .as_ref()
            .map_or(textures.white.clone(), |environment| textures.reflections(gpu, environment));
        let uniforms = gpu.buffer(wgpu::BufferUsages::UNIFORM, &[layout.uniforms]);
        let frame = gpu.bind(&pipelines.layouts.frame, 0, &[uniforms.as_entire_binding()]);
        let drawn = passes::Recorder { gpu, pipelines, targets, encoder: &mut encoder, list, layout, draws, frame }
            .record(&reflections);
        let copies = drawn.iter().map(|target| readbacks.start(gpu, &mut encoder, target)).collect();
        let submission = gpu.queue.submit([encoder.finish()]);
        gpu.check()?;
        Ok(InFlight { copies, size: list.size, submission, has_alpha: !list.background.is_opaque() })
    }

    fn finish_panel<P: Drawn>(&mut self, panel: InFlight) -> Result<Raster<P>> {
        let waited = self.gpu.device.poll(wgpu::PollType::Wait { submission_index: panel.submission, timeout: None });
        self.gpu.check()?;
        waited.map_err(|error| self.gpu.failure(error))?;
        let mut pixels = self.readbacks.take::<P>(panel.copies, panel.size).map_err(|error| self.gpu.failure(error))?;
        if panel.has_alpha {
            pixels.iter_mut().for_each(|pixel| *pixel = pixel.unpremultiplied());
        }
        Ok(Raster { size: panel.size, pixels })
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Renderer({})", self.gpu.name)
    }
}
