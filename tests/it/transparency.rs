//! Blended surfaces are drawn from back to front, whatever their order in the file.

use crate::builder::Gltf;
use crate::support::*;
use glam::Vec3;
use serde_json::json;

const ALPHA: f32 = 0.7;

/// A parallelogram from a corner and two sides. The three cards of a list are red, green and blue.
type Card = [Vec3; 3];

fn model(cards: &[Card; 3], is_one_mesh: bool) -> Gltf {
    let mut gltf = Gltf::new(json!([]));
    let material = json!({ "alphaMode": "BLEND", "doubleSided": true, "extensions": { "KHR_materials_unlit": {} } });
    gltf.push("materials", material);
    for group in [0, 1, 2].chunks(if is_one_mesh { 3 } else { 1 }) {
        let corners = |&index: &usize| {
            let [at, across, up] = cards[index];
            [at, at + across, at + across + up, at, at + across + up, at + up].map(Into::into)
        };
        gltf.mesh(&group.iter().flat_map(corners).collect::<Vec<_>>())["material"] = 0.into();
        let colors: Vec<_> = group.iter().flat_map(|&index| [Vec3::AXES[index].extend(ALPHA).to_array(); 6]).collect();
        let colors = gltf.floats(&colors);
        gltf.attribute("COLOR_0", colors);
        gltf.push("nodes", json!({ "mesh": group[0] }));
    }
    gltf
}

/// Blends the cards along a ray over black.
fn traced(cards: &[Card; 3], from: Vec3, direction: Vec3) -> Vec3 {
    let mut hits = Vec::new();
    for (&[at, across, up], color) in cards.iter().zip(Vec3::AXES) {
        let hit = glam::Mat3::from_cols(across, up, -direction).inverse() * (from - at);
        let inside = hit.truncate().min(1.0 - hit.truncate()).min_element();
        if inside > 0.0 {
            hits.push((hit.z, color));
        }
    }
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    hits.iter().fold(Vec3::ZERO, |behind, &(_, color)| behind.lerp(color, ALPHA))
}

#[test]
fn stacked_and_crossing_cards_are_right_from_every_side() {
    let stacked =
        [(0.1, -0.2), (0.0, 0.0), (-0.1, 0.2)].map(|(z, y)| [Vec3::new(y - 0.5, y - 0.5, z), Vec3::X, Vec3::Y]);
    let crossing = [0.0_f32, 1.0, 2.1].map(|angle| {
        let across = Vec3::new(angle.cos(), 0.0, angle.sin());
        [Vec3::new(0.0, -0.5, 0.1 * angle) - 0.5 * across, across, Vec3::Y]
    });
    let folder = Folder::new();
    let mut random = seeded(3);
    let mut overlaps = 0;
    for (cards, is_one_mesh) in [(stacked, true), (stacked, false), (crossing, true), (crossing, false)] {
        let path = folder.write("a.glb", model(&cards, is_one_mesh).glb());
        for turn in 0..8 {
            let eye = glam::Quat::from_rotation_y(0.3 + 0.8 * turn as f32) * Vec3::new(0.0, 1.5 * random(), 3.0);
            let camera = format!("camera={{position={:?},target=[0,0,0]}}", eye.to_array());
            let shot = shot(&path, &[&camera, "output.size=400x400", "stage={floor=false,background='black'}"]);
            let (frame, picture) = (shot.frame(1).unwrap(), render(&shot, 1));
            for _ in 0..200 {
                let point = 0.4 * Vec3::new(random(), random(), random());
                let wanted = traced(&cards, eye, point - eye);
                // A pixel near an edge or a crossing is a mixture.
                let mut nearby = (0..60).map(|_| point + 0.015 * Vec3::new(random(), random(), random()));
                if nearby.any(|other| traced(&cards, eye, other - eye) != wanted) {
                    continue;
                }
                let [red, green, blue, _] = pixel(&picture, frame.project(point.into()).unwrap()).map(f32::from);
                assert_near(Vec3::new(red, green, blue), wanted * 255.0, 4.0);
                overlaps += usize::from(wanted.element_sum() > ALPHA + 0.1);
            }
        }
    }
    assert!(overlaps > 1000, "{overlaps}");
}
