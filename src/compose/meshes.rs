//! Gathers the triangle meshes that are drawn for an actor.

use super::subject::Subject;
use super::{look, onion_skins, skin_shading};
use crate::model::Topology;
use crate::render::draw::{MeshDraw, ShadingModel};
use crate::scene::{Overlay, Role};

/// Gives the actor's own meshes with their final materials, and then its onion skins.
pub fn actor_meshes(subject: &Subject) -> Vec<MeshDraw> {
    let mut draws = Vec::new();
    for part in subject.shown.deformed.parts.iter().filter(|part| part.mesh.topology == Topology::Triangles) {
        let mut draw = subject.part_draw(part);
        look::apply(subject, part.part, &mut draw);
        skin_shading::apply(subject, part, &mut draw);
        let shows_data = matches!(draw.shading_model, ShadingModel::Silhouette | ShadingModel::Normals);
        draw.is_overlay |= shows_data || subject.actor().role == Role::Ghost;
        draws.push(draw);
    }
    if subject.overlays.contains(&Overlay::Onion) {
        draws.extend(onion_skins::meshes(subject));
    }
    draws
}
