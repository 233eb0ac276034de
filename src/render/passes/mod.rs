//! The render passes. Each is one Rust file, with its pipelines, targets and recording, beside one WGSL file.
//! `panel.rs` runs them in this order:
//!
//! | Pass | Draws |
//! | --- | --- |
//! | `shadow_map` | The meshes' depth from each light that casts shadows |
//! | `shadow_mask` | The floor's soft shadows, from the shadow map |
//! | `prepass` | The meshes' distances and normals, at half size |
//! | `occlusion` | Ambient occlusion, from the prepass |
//! | `shading` | The meshes, multisampled, into targets that cover only the mesh rectangle |
//! | `floor` | The background, the floor and its grid, into the picture |
//! | `floor_shadow` | The shadow masks over the floor |
//! | `resolve` | The shaded meshes over that |
//! | `overlay` | Lines and markers over that |
//! | `downsample` | A supersampled picture at its final size |
//! | `distance` | Each pixel's distance, for a float picture |

mod distance;
mod downsample;
mod floor;
mod floor_shadow;
mod occlusion;
mod overlay;
mod prepass;
mod resolve;
mod shading;
mod shadow_map;
mod shadow_mask;

pub use distance::DistancePass;
pub use downsample::DownsamplePass;
pub use floor::FloorPass;
pub use floor_shadow::FloorShadowPass;
pub use occlusion::OcclusionPass;
pub use overlay::OverlayPass;
pub use prepass::Prepass;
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
        specs::<prepass::PrepassKey>(),
        specs::<occlusion::OcclusionKey>(),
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
