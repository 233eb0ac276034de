//! What a turntable shows beside the model: a ruler, counts, and grey and chrome balls.

use super::TEXT;
use crate::base::color::Color;
use crate::eval::Shot;
use crate::import::builtin;
use crate::model::{CameraView, Material, Mesh, Physical, Projection};
use crate::render::draw::{Canvas, DrawList, LabelStyle, Lighting, MeshDraw, Pen, ShadingModel};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use std::sync::{Arc, LazyLock};

pub fn draw(shot: &Shot, canvas: &mut Canvas) {
    let Some(turntable) = &shot.plan.turntable else { return };
    if turntable.has_counts {
        let models = || shot.plan.actors.iter().map(|actor| &actor.model);
        let counts = [
            ("triangle", "triangles", models().map(|model| model.triangle_count()).sum::<usize>()),
            ("joint", "joints", models().map(|model| model.skeleton.joints().count()).sum()),
        ];
        for (one, many, count) in counts {
            canvas.legend(
                format!("{} {}", crate::base::escape::grouped(count), if count == 1 { one } else { many }),
                TEXT,
            );
        }
    }
    if turntable.has_ruler {
        draw_ruler(shot, canvas);
    }
}

/// It stands level with the axis, just clear of the turn, so that heights read true on the model.
fn draw_ruler(shot: &Shot, canvas: &mut Canvas) {
    let (staging, right) = (&shot.staging, canvas.view.forward().cross(Vec3::Y).normalize_or(Vec3::X));
    let height = staging.bounds.max.y - staging.floor_height;
    if height <= 1e-6 {
        return;
    }
    // The bounds hold room for the ruler and its labels.
    let room = staging.bounds.size().xz().max_element() / 2.0;
    let foot = staging.turn_center.with_y(staging.floor_height) + right * (0.94 * room - 0.14 * height);
    let decade = 10_f32.powf((height / 8.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|step| step * decade)
        .find(|step| height / step <= 8.0)
        .unwrap_or(10.0 * decade);
    let (unit, per_metre) = if step < 0.0099 {
        ("mm", 1000.0)
    } else if step < 0.099 {
        ("cm", 100.0)
    } else {
        ("m", 1.0)
    };
    let tick = |level: f32, length: f32| [0.0, length].map(|along| foot + Vec3::Y * level + right * along * height);
    let ticks = (0..=(5.0 * height / step) as u32)
        .map(|index| tick(index as f32 * step / 5.0, if index % 5 == 0 { 0.025 } else { 0.012 }));
    canvas.segments(Pen::new(TEXT, 2.0), ticks.chain([[foot, foot + Vec3::Y * height], tick(height, -0.06)]));
    let rounds = (0..).map(|index| index as f32 * step).take_while(|&level| level < 0.95 * height);
    let texts = rounds.map(|level| (level, format!("{}", (level * per_metre * 1e3).round() / 1e3), 19.0));
    for (level, text, size) in
        [(height, format!("{} {unit}", crate::base::escape::figure(height * per_metre)), 22.0)].into_iter().chain(texts)
    {
        if let Some(at) = canvas.place(tick(level, 0.035)[1]) {
            canvas.label(text, TEXT, at.xy(), Vec2::new(0.0, 0.5), size, LabelStyle::Floating);
        }
    }
}

/// An inset of an 18% grey ball and a chrome one, seen from the same side as `main` and under its lights.
pub fn reference_balls(shot: &Shot, main: &DrawList) -> DrawList {
    static BALLS: LazyLock<[Arc<Mesh>; 2]> = LazyLock::new(|| {
        [(0.18, 0.0, 0.9), (0.92, 1.0, 0.0)].map(|(grey, metallic, roughness)| {
            let physical = Physical { metallic, roughness, ..Physical::default() };
            Arc::new(builtin::sphere(Arc::new(Material { physical, ..Material::plain(Vec3::splat(grey).extend(1.0)) })))
        })
    });
    let (center, radius, turn) =
        (shot.staging.turn_center, 0.02 * shot.staging.subject_size, main.view.world_from_camera.matrix3);
    let ball = |(mesh, side): (&Arc<Mesh>, f32)| {
        let placed = Affine3A::from_translation(center + Vec3::from(turn.x_axis) * side * radius)
            * Affine3A::from_scale(Vec3::splat(radius));
        MeshDraw { shading_model: ShadingModel::Physical, ..MeshDraw::new(mesh.clone(), mesh.vertices.clone(), placed) }
    };
    let side = (main.size[0].min(main.size[1]) / 7).max(1);
    DrawList {
        size: [2 * side, side],
        view: CameraView {
            world_from_camera: Affine3A {
                matrix3: turn,
                translation: glam::Vec3A::from(center) + turn.z_axis * 4.0 * radius,
            },
            projection: Projection {
                half_extent: Vec2::new(2.2, 1.1) * radius,
                center: Vec2::ZERO,
                orthographic: true,
            },
        },
        background: Color::TRANSPARENT,
        floor: None,
        lighting: Lighting { casts_shadows: false, has_occlusion: false, ..main.lighting.clone() },
        quality: main.quality,
        meshes: BALLS.iter().zip([-1.1, 1.1]).map(ball).collect(),
        shapes: Vec::new(),
    }
}
