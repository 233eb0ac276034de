//! Works out, on the CPU, what the passes need to know of a draw list: its projections, the rectangle that the meshes
//! cover, the shadow map's layers, the order of blended triangles and the shaders' uniforms. All of it depends on the
//! draw list alone, and never on earlier frames.

mod blend_order;
mod bounds;
mod depth;
mod panel;
mod polygon;
mod raster_view;
mod shadow;
mod sight;
mod uniforms;

pub use blend_order::{BlendedPiece, blended_batches};
pub use bounds::PixelRect;
pub use panel::PanelLayout;
pub use polygon::{clip, fan};
pub use raster_view::RasterView;
#[cfg(test)]
pub use shadow::KeyShadow;
pub use shadow::{FloorShadow, ShadowLayer, ShadowLookups, Slab, Window};
pub use sight::Sight;
pub use uniforms::FrameUniforms;
