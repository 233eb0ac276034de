//! The stage's look, applied to an actor's meshes.

use super::Subject;
use super::skin::{self, CHECKER_CELLS};
use crate::base::color::Color;
use crate::character::deform::DeformedPart;
use crate::model::picture::Picture;
use crate::model::{Material, Texture};
use crate::render::draw::{MeshDraw, Paint, ShadingModel};
use crate::scene::{Look, Role, Shading};
use glam::{Vec3, Vec4};
use std::sync::{Arc, LazyLock};

/// A ghost keeps its tint, and a heat map its colours.
pub fn apply(subject: &Subject, draws: &mut [(&DeformedPart, MeshDraw)]) {
    let (actor, look) = (&subject.baked.motion.actor, subject.shot.plan.look_at(subject.number));
    let takes_look = actor.role != Role::Ghost && actor.look.shading == Shading::Material;
    for (_, draw) in draws {
        draw.has_wireframe = actor.look.wireframe || look == Look::Wire && actor.role != Role::Ghost;
        match look {
            _ if !takes_look => {}
            Look::Shaded => {}
            Look::Clay | Look::Wire => draw.shading_model = ShadingModel::Clay,
            Look::Silhouette => draw.shading_model = ShadingModel::Silhouette,
            Look::Normals => draw.shading_model = ShadingModel::Normals,
            Look::Pbr => {
                draw.shading_model = if draw.material.unlit { ShadingModel::Studio } else { ShadingModel::Physical }
            }
            Look::Checker if draw.mesh.uvs.is_empty() => {
                let scale = CHECKER_CELLS / subject.shot.staging.subject_size
                    * draw.world_from_vertices.matrix3.x_axis.length();
                let cell = |&position: &Vec3| (position * scale + 0.37).extend(1.0);
                draw.paint = Some(Arc::new(Paint::Checker(draw.mesh.vertices.positions.iter().map(cell).collect())));
                draw.material = skin::material(None);
            }
            Look::Checker => {
                draw.paint = Some(Arc::new(Paint::Uvs(draw.mesh.uvs.clone())));
                draw.material = uv_grid();
            }
        }
    }
}

/// Light and dark cells whose tint runs with U and V, so that seams and flips show as well as stretch.
fn uv_grid() -> Arc<Material> {
    const CELLS: u32 = 32;
    const SIDE: u32 = 1024;
    static GRID: LazyLock<Arc<Material>> = LazyLock::new(|| {
        let pixel = |at: u32| {
            let [u, v] = [at % SIDE, at / SIDE].map(|texel| texel * CELLS / SIDE);
            let [across, down] = [u, v].map(|cell| (cell / 4 * 4) as f32 / CELLS as f32);
            let tint = Vec3::new(0.3 + 0.7 * across, 0.95 - 0.6 * down, 1.0 - 0.75 * across);
            Color::from_linear(if (u + v) % 2 == 0 { tint.lerp(Vec3::ONE, 0.6) * 0.9 } else { tint * 0.26 }.extend(1.0))
                .0
        };
        let picture = Picture { width: SIDE, height: SIDE, pixels: (0..SIDE * SIDE).map(pixel).collect() };
        Arc::new(Material {
            base_texture: Some(Texture::repeating(Arc::new(picture))),
            double_sided: true,
            ..Material::plain(Vec4::ONE)
        })
    });
    GRID.clone()
}
