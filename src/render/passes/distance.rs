//! Draws the Z channel of a float picture: each pixel's distance ahead of the camera, in metres.

use crate::model::picture::FloatPixel;
use crate::render::device::{
    PipelineCache, PipelineKey, PipelineSpec, Shader, TargetCache, TargetFormat, mesh_target_bindings, wgsl,
};
use crate::render::pass_context::{PassContext, draw_quad};
use glam::Vec4;
use wgpu::{BindGroup, CommandEncoder, TextureFormat, TextureUsages, TextureView};

const FILES: &[&str] = &[wgsl::FLOOR_PLANE, wgsl::MESH_TARGETS, include_str!("distance.wgsl")];
const FORMAT: TextureFormat = TextureFormat::R32Float;

#[derive(Default)]
pub struct DistancePass {
    pipelines: PipelineCache<DistanceKey>,
    targets: TargetCache,
}

impl DistancePass {
    /// Gives the distances at the picture's final size, or `None` if it is not a float picture.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        mesh_targets: &BindGroup,
    ) -> Option<TextureView> {
        let PassContext { gpu, list, layout, .. } = *context;
        let format = layout.format;
        if !layout.has_distances {
            return None;
        }
        let target = self.targets.get(gpu, list.size, FORMAT, TextureUsages::COPY_SRC);
        let mut pass = context.begin_color(encoder, &target, Some(Vec4::splat(FloatPixel::FAR)));
        // Over a transparent background the floor is only a shadow catcher, and has no distance.
        if layout.shows_floor && list.background.is_opaque() {
            pass.set_pipeline(self.pipelines.get(gpu, DistanceKey::Floor { format }));
            draw_quad(&mut pass);
        }
        pass.set_pipeline(self.pipelines.get(gpu, DistanceKey::Meshes { format, supersampling: layout.supersampling }));
        pass.set_bind_group(1, mesh_targets, &[]);
        draw_quad(&mut pass);
        Some(target)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DistanceKey {
    Floor { format: TargetFormat },
    Meshes { format: TargetFormat, supersampling: u32 },
}

impl PipelineKey for DistanceKey {
    fn spec(self) -> PipelineSpec {
        let quad = |format| PipelineSpec::quad(Shader::new(FILES).with_mesh_targets(format), FORMAT);
        match self {
            Self::Floor { format } => {
                PipelineSpec { vertex_entry: "floor_vertex", fragment_entry: Some("floor_fragment"), ..quad(format) }
            }
            Self::Meshes { format, supersampling } => PipelineSpec {
                vertex_entry: "mesh_vertex",
                fragment_entry: Some("mesh_fragment"),
                overrides: vec![("SUPERSAMPLING", supersampling.into())],
                bind_groups: vec![mesh_target_bindings(format)],
                ..quad(format)
            },
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        let meshes = |format, supersampling| Self::Meshes { format, supersampling };
        let keys = |format| [Self::Floor { format }, meshes(format, 1), meshes(format, 2)];
        TargetFormat::ALL.into_iter().flat_map(keys).collect()
    }
}
