//! Turns draw lists into pictures. This is the only folder that uses wgpu.
//!
//! One set of shaders serves GPUs and software rasterisers. Without a GPU most of the cost is in pixels, so only the
//! rectangle that the meshes cover is multisampled. The floor and the overlays are anti-aliased analytically.
//!
//! - [`draw`] is the input: plain data that describes a picture.
//! - `layout` works out on the CPU where the meshes and their shadows fall.
//! - `cull` finds the triangles that can show, which are all that a software rasteriser gets.
//! - `resources` keeps meshes, materials and textures on the device.
//! - `passes` has one Rust file and one WGSL file for each pass. `wgsl/` holds the shader code that several files share.
//! - `panel` records the passes in order, and `renderer` puts the panels together. [`text`] then draws the labels,
//!   where `placement` finds room for them.
//! - Under a view, or for a linear EXR, a panel is drawn as light. `display` finishes it, and `overlay_layer` keeps its
//!   overlays apart.
//! - `device` wraps wgpu's adapters, pipelines, render targets and readback.

mod cull;
mod device;
mod display;
pub mod draw;
mod layout;
mod overlay_layer;
mod panel;
mod pass_context;
mod passes;
mod placement;
mod renderer;
mod resources;
#[cfg(test)]
mod shader_tests;
pub mod text;

pub use device::adapter_names;
pub use renderer::Renderer;
pub(crate) use renderer::SheetInFlight;
