//! What a model's file holds.

use super::{Report, columns};
use crate::anim::Pose;
use crate::deform::Hull;
use crate::diagnostic::{Error, Result};
use crate::eval::Shot;
use crate::math::Aabb;
use crate::model::{Model, Part};
use crate::scene::name_of;
use serde_json::{Value, json};

impl Shot {
    /// Describes an actor's model: meshes, joints, morphs, clips and cameras. `None` takes the first actor.
    pub fn inspect(&self, actor: Option<&str>) -> Result<Report> {
        let actors = &self.plan.actors;
        let found = actors.iter().find(|known| actor.is_none_or(|name| name == known.name));
        let actor = found
            .ok_or_else(|| Error::unknown("actor", actor.unwrap_or(""), actors.iter().map(|actor| &actor.name)))?;
        let model = &*actor.model;
        let rest = Pose::rest(model);
        let hull = Hull::new(model, &rest.morphs.iter().map(|&weight| [weight; 2]).collect::<Vec<_>>());
        let size = Aabb::of(hull.points(&rest.model_from_nodes(model), &rest.shown(model))).size();
        let (basis, fps) = (model.basis, model.rate.unwrap_or(self.plan.rate).fps());
        let guessed = if basis.guessed { " (guessed)" } else { "" };

        let mut lines = vec![
            format!("size      {:.3} x {:.3} x {:.3} m at rest", size.x, size.y, size.z),
            format!("unit      {} m, {} up{guessed}", basis.unit, basis.up_name()),
            format!(
                "rate      {}",
                model.rate.map_or(format!("not stated; frames below are at {fps}"), |rate| format!("{rate} fps"))
            ),
            format!("geometry  {} vertices, {} triangles", model.vertex_count(), model.triangle_count()),
        ];
        let mut section = |title: &str, rows: Vec<Vec<String>>| {
            if !rows.is_empty() {
                lines.extend([String::new(), format!("{title} ({})", rows.len())]);
                lines.extend(columns(&rows));
            }
        };
        let clip_row = |(index, clip): (usize, &std::sync::Arc<crate::model::Clip>)| {
            vec![
                index.to_string(),
                clip.name.clone(),
                format!("frames {:.0}-{:.0}", clip.start * fps, clip.end * fps),
                format!("{:.2} s", clip.end - clip.start),
            ]
        };
        section("clips", model.clips.iter().enumerate().map(clip_row).collect());
        section("meshes", model.parts.iter().map(part_row).collect());
        section("morphs", model.morphs.iter().map(|morph| vec![morph.name.clone()]).collect());
        let lens = |lens: crate::model::Lens| {
            if lens.orthographic {
                "orthographic".into()
            } else {
                format!("{:.1} mm on {:.1} x {:.1} mm", lens.focal_length, lens.film_back.x, lens.film_back.y)
            }
        };
        section("cameras", model.cameras.iter().map(|camera| vec![camera.name.clone(), lens(camera.lens)]).collect());
        let (skeleton, nodes) = (&model.skeleton, model.skeleton.nodes());
        let depth = |joint| skeleton.ancestors(joint).filter(|&above| nodes[above].is_joint).count();
        section(
            "joints",
            skeleton.joints().map(|joint| vec![format!("{}{}", " ".repeat(depth(joint)), nodes[joint].name)]).collect(),
        );
        Ok(Report::new(lines, model_json(model, size.to_array())))
    }
}

fn part_row(part: &Part) -> Vec<String> {
    let binding = part.skinned().map_or("rigid".into(), |(skin, influences)| {
        format!("{}, up to {} influences", name_of(skin.method), influences.most_per_vertex())
    });
    let texture = part
        .mesh
        .material
        .base_texture
        .as_ref()
        .map(|texture| format!("{}x{} texture", texture.picture.width, texture.picture.height));
    vec![part.name.clone(), format!("{} triangles", part.mesh.triangles().len()), binding, texture.unwrap_or_default()]
}

fn model_json(model: &Model, size: [f32; 3]) -> Value {
    let (skeleton, nodes) = (&model.skeleton, model.skeleton.nodes());
    let mesh = |part: &Part| {
        json!({
            "name": part.name,
            "vertices": part.mesh.vertices.positions.len(),
            "triangles": part.mesh.triangles().len(),
            "skinning": part.skinned().map(|(skin, _)| skin.method),
            "max_influences": part.skinned().map_or(0, |(_, influences)| influences.most_per_vertex()),
        })
    };
    let joint = |joint: usize| json!({ "name": nodes[joint].name, "parent": skeleton.parent_joint(joint).map(|parent| &nodes[parent].name) });
    let camera = |camera: &crate::model::ModelCamera| {
        let lens = Some(camera.lens).filter(|lens| !lens.orthographic);
        json!({ "name": camera.name, "orthographic": lens.is_none(), "focal_length_mm": lens.map(|lens| lens.focal_length), "film_back_mm": lens.map(|lens| lens.film_back.to_array()) })
    };
    json!({
        "size_m": size,
        "unit": model.basis.unit,
        "up": model.basis.up_name(),
        "unit_and_up_guessed": model.basis.guessed,
        "fps": model.rate.map(|rate| rate.fps()),
        "vertices": model.vertex_count(),
        "triangles": model.triangle_count(),
        "clips": model.clips.iter().map(|clip| json!({ "name": clip.name, "start_s": clip.start, "end_s": clip.end })).collect::<Value>(),
        "meshes": model.parts.iter().map(mesh).collect::<Value>(),
        "morphs": model.morphs.iter().map(|morph| morph.name.as_str()).collect::<Value>(),
        "cameras": model.cameras.iter().map(camera).collect::<Value>(),
        "joints": skeleton.joints().map(joint).collect::<Value>(),
    })
}
