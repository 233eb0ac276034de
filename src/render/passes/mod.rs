//! The render passes. Each is one Rust file, with its pipelines, targets and recording, beside one WGSL file.
//! `panel.rs` runs them in this order:
//!
//! | Pass | Draws |
//! | --- | --- |
//! | `shadow_map` | The meshes' depth from the key light |
//! | `shadow_mask` | The floor's soft shadow, from the shadow map |
//! | `depth_prepass` | The meshes' depth from the camera, for ambient occlusion |
//! | `shading` | The meshes, multisampled, into targets that cover only the mesh rectangle |
//! | `floor` | The background, the floor and its grid, into the picture |
//! | `floor_shadow` | The shadow mask over the floor |
//! | `resolve` | The shaded meshes over that |
//! | `overlay` | Lines and markers over that |
//! | `downsample` | A supersampled picture at its final size |
//! | `distance` | Each pixel's distance, for a float picture |

mod depth_prepass;
mod distance;
mod downsample;
mod floor;
mod floor_shadow;
mod overlay;
mod resolve;
mod shading;
mod shadow_map;
mod shadow_mask;

pub use depth_prepass::DepthPrepass;
pub use distance::DistancePass;
pub use downsample::DownsamplePass;
pub use floor::FloorPass;
pub use floor_shadow::FloorShadowPass;
pub use overlay::OverlayPass;
pub use resolve::ResolvePass;
pub use shading::{ShadingInputs, ShadingPass};
pub use shadow_map::ShadowMapPass;
pub use shadow_mask::ShadowMaskPass;

/// Gives the variants of every pass's pipelines.
#[cfg(test)]
pub fn all_pipelines() -> Vec<super::device::PipelineSpec> {
    use super::device::{PipelineKey, PipelineSpec};
    fn specs<K: PipelineKey>() -> Vec<PipelineSpec> {
        K::variants().into_iter().map(K::spec).collect()
    }
    let passes = [
        specs::<shadow_map::ShadowMapKey>(),
        specs::<shadow_mask::ShadowMaskKey>(),
        specs::<depth_prepass::DepthPrepassKey>(),
        specs::<shading::ShadingKey>(),
        specs::<floor::FloorKey>(),
        specs::<floor_shadow::FloorShadowKey>(),
        specs::<resolve::ResolveKey>(),
        specs::<overlay::OverlayKey>(),
        specs::<downsample::DownsampleKey>(),
        specs::<distance::DistanceKey>(),
    ];
    passes.into_iter().flatten().collect()
}
