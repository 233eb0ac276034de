//! Applies the stage's look, such as clay or checker, to an actor's meshes.

use super::skin_shading::{CHECKER_CELLS, checker_paint, white_material};
use super::subject::Subject;
use crate::base::color::Color;
use crate::model::picture::Picture;
use crate::model::{Material, Texture};
use crate::render::draw::{MeshDraw, Paint, ShadingModel};
use crate::scene::{Look, Role, Shading};
use glam::{Vec3, Vec4};
use std::sync::{Arc, LazyLock};

/// The UV grid has this many cells and texels along each side.
const GRID_CELLS: u32 = 32;
const GRID_TEXELS: u32 = 1024;
/// A square of this many cells on a side shares one tint.
const CELLS_PER_TINT: u32 = 4;

static UV_GRID: LazyLock<Arc<Material>> = LazyLock::new(|| {
    let pixels = (0..GRID_TEXELS * GRID_TEXELS).map(|at| uv_grid_color([at % GRID_TEXELS, at / GRID_TEXELS]).0);
    let picture = Picture { width: GRID_TEXELS, height: GRID_TEXELS, pixels: pixels.collect() };
    let base_texture = Some(Texture::repeating(picture));
    Arc::new(Material { base_texture, double_sided: true, ..Material::plain(Vec4::ONE) })
});

/// Under `silhouette` a set is flat, and a little nearer to grey than the usual background. The first is for a light one.
const SET_TONES: [u32; 2] = [0xD6_D6D6, 0x2E_2E2E];
/// The same limit as `DARK_BACKGROUND_LUMA` in the shader, which chooses the silhouettes' own colour.
const DARK_BACKGROUND_LUMA: f32 = 0.4;
const LUMA_WEIGHTS: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

static SET_MATERIALS: LazyLock<[Arc<Material>; 2]> = LazyLock::new(|| {
    SET_TONES
        .map(|rgb| Arc::new(Material { unlit: true, double_sided: true, ..Material::plain(Color::hex(rgb).linear()) }))
});

/// `part` is the index of the part that `draw` shows.
pub fn apply(subject: &Subject, part: usize, draw: &mut MeshDraw) {
    let actor = subject.actor();
    let look = subject.shot.plan.look_at(subject.number);
    let is_ghost = actor.role == Role::Ghost;
    draw.has_wireframe = actor.look.wireframe || (look == Look::Wire && !is_ghost);
    // A ghost keeps its tint, and a skin shading keeps its colours.
    if is_ghost || actor.look.shading != Shading::Material {
        return;
    }
    match look {
        Look::Shaded => {}
        Look::Clay | Look::Wire => draw.shading_model = ShadingModel::Clay,
        Look::Silhouette if actor.is_set_part(part) => {
            let background = subject.shot.plan.stage.light_background.encoded();
            let is_dark = background.w > 0.0 && background.truncate().dot(LUMA_WEIGHTS) < DARK_BACKGROUND_LUMA;
            draw.material = SET_MATERIALS[usize::from(is_dark)].clone();
        }
        Look::Silhouette => draw.shading_model = ShadingModel::Silhouette,
        Look::Normals => draw.shading_model = ShadingModel::Normals,
        Look::Pbr => {
            draw.shading_model = if draw.material.unlit { ShadingModel::Studio } else { ShadingModel::Physical }
        }
        // A mesh without UVs gets a solid checker through its rest positions.
        Look::Checker if draw.mesh.uvs.is_empty() => {
            let cells_per_unit =
                CHECKER_CELLS / subject.shot.staging.subject_size * draw.world_from_vertices.matrix3.x_axis.length();
            let cells = draw.mesh.vertices.positions.iter().map(|&position| position * cells_per_unit);
            draw.paint = Some(Arc::new(checker_paint(cells)));
            draw.material = white_material();
        }
        Look::Checker => {
            draw.paint = Some(Arc::new(Paint::Uvs(draw.mesh.uvs.clone())));
            draw.material = UV_GRID.clone();
        }
    }
}

/// The cells are light and dark in turn, which shows stretch. Their tint changes with U and V, which shows seams and flips.
fn uv_grid_color(texel: [u32; 2]) -> Color {
    let [column, row] = texel.map(|texel| texel * GRID_CELLS / GRID_TEXELS);
    let [u, v] = [column, row].map(|cell| (cell / CELLS_PER_TINT * CELLS_PER_TINT) as f32 / GRID_CELLS as f32);
    let tint = Vec3::new(0.3 + 0.7 * u, 0.95 - 0.6 * v, 1.0 - 0.75 * u);
    let light = tint.lerp(Vec3::ONE, 0.6) * 0.9;
    let dark = tint * 0.26;
    let linear = if (column + row) % 2 == 0 { light } else { dark };
    Color::from_linear(linear.extend(1.0))
}
