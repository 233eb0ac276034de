//! Works out, on the CPU, what the passes need to know of a draw list: its projections, the rectangles that the meshes and
//! their shadows cover, and the shaders' uniforms. All of it depends on the draw list alone, and never on earlier frames.

mod bounds;
mod depth;
mod panel;
mod shadow;
mod uniforms;

pub use panel::PanelLayout;
pub use shadow::MASK_REDUCTION;
#[cfg(test)]
pub use uniforms::FrameUniforms;
