//! Onion skins: tinted, transparent copies of the poses before and after the displayed one.

use super::subject::{Subject, mesh_draw};
use crate::base::color::Color;
use crate::model::{Alpha, Material, Topology};
use crate::render::draw::MeshDraw;
use std::sync::{Arc, LazyLock};

pub const BEFORE: Color = Color::hex(0xFF_8A3C);
pub const AFTER: Color = Color::hex(0x3C_D6A0);
/// The most poses that are shown on each side.
const MAX_POSES: usize = 8;
/// The opacity of the nearest pose. It is low enough for the actor to stand out.
const OPACITY: f32 = 0.36;
/// Each further pose adds this to the divisor of the opacity.
const FADE: f32 = 0.6;

/// The materials of the poses before and after, each from the nearest to the farthest.
static TINTS: LazyLock<[[Arc<Material>; MAX_POSES]; 2]> = LazyLock::new(|| {
    let tint = |color: Color, distance: usize| {
        let opacity = OPACITY / (1.0 + FADE * distance as f32);
        Arc::new(Material { alpha: Alpha::Blend, ..Material::plain(color.linear().with_w(opacity)) })
    };
    [BEFORE, AFTER].map(|color| std::array::from_fn(|distance| tint(color, distance)))
});

/// Each pose is drawn where it is shown on its own frame, and so without sticking.
pub fn meshes(subject: &Subject) -> Vec<MeshDraw> {
    let poses = &subject.baked.poses;
    let now = subject.shown.pose_frame;
    let [count_before, count_after] = subject.actor().onion;
    let [tints_before, tints_after] = &*TINTS;
    let before = poses.before(now).take(count_before).zip(tints_before);
    let after = poses.after(now).take(count_after).zip(tints_after);

    let mut draws = Vec::new();
    for (frame, tint) in before.chain(after) {
        let deformed = subject.baked.deformed(subject.shot, frame);
        let placement = subject.baked.shown_from_posed(subject.shot, frame).transform * deformed.posed.world_from_model;
        let acting = deformed.parts.iter().filter(|part| !subject.actor().is_set_part(part.part));
        for part in acting.filter(|part| part.mesh.topology == Topology::Triangles) {
            let casts_shadow = subject.actor().casts_shadow != Some(false);
            draws.push(MeshDraw {
                material: tint.clone(),
                casts_shadow,
                is_overlay: true,
                ..mesh_draw(part, placement)
            });
        }
    }
    draws
}
