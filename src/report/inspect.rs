//! The report of `sweatbox inspect`: what a model's file holds.

use super::document::{Report, add_fields, columns};
use super::publish;
use super::shape::{measurements, shape_json};
use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Result};
use crate::base::escape::figure;
use crate::base::math::Aabb;
use crate::character::anim::{Pose, left_out};
use crate::character::deform::Hull;
use crate::eval::Shot;
use crate::model::{Clip, Model, ModelCamera, Part};
use crate::physics::Masses;
use crate::scene::Actor;
use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

/// A published file with more rigid meshes than this is a set, which takes long to weigh.
const MAX_WEIGHED_MESHES: usize = 200;

impl Shot {
    /// Describes an actor's model: meshes, joints, morphs, clips, cameras and masses. `None` takes the first actor.
    pub fn inspect(&self, actor: Option<&str>) -> Result<Report> {
        let found = self.cast().iter().find(|baked| actor.is_none_or(|name| name == baked.motion.actor.name));
        let baked = found.ok_or_else(|| {
            Error::unknown("actor", actor.unwrap_or(""), self.plan.actors.iter().map(|actor| &actor.name))
        })?;
        let actor = &baked.motion.actor;
        let (model, hidden) = &without_hidden(actor);
        let size = rest_size(model);
        let fps = model.rate.unwrap_or(self.plan.rate).fps();

        let mut lines = overview(model, size, fps);
        let mut fields = model_json(model, size);
        if let Some(shape) = &actor.shape {
            let components = shape.coefficients.len();
            lines.push(format!("shape     {components} components; {}", measurements(&shape.measurements)));
        }
        lines.extend(contents(model, fps));
        if !hidden.is_empty() {
            lines.push(String::new());
            lines.push(format!("left out ({}); `show` brings them back", hidden.len()));
            lines.extend(columns(hidden));
        }
        fields["left_out"] = hidden.iter().map(|row| json!({ "name": row[0], "reason": row[1] })).collect();
        let (published_lines, published_fields) = publish::describe(model);
        lines.extend(published_lines);
        add_fields(&mut fields, published_fields);
        lines.push(String::new());
        let has_characters = model.parts.iter().any(|part| part.carriers().is_some());
        if model.publish.is_some() && model.parts.len() > MAX_WEIGHED_MESHES && !has_characters {
            lines.push("masses: not measured, since this looks like a set; choose a prop with `prim`".into());
        } else if let Ok(masses) = baked.masses(self) {
            let scale = Affine3A::from_scale(actor.scale.at(self.plan.frames.first));
            let rest = Pose::rest(model).model_from_nodes(model);
            let nodes: Vec<Affine3A> = rest.into_iter().map(|matrix| scale * matrix).collect();
            let (table, figures) = describe_masses(model, &masses, &nodes);
            lines.push("masses at rest".into());
            lines.extend(table);
            add_fields(&mut fields, figures);
        } else {
            lines.push("masses: none, since the meshes enclose no volume".into());
        }
        fields["shape"] = actor.shape.as_ref().map(shape_json).into();
        Ok(Report::new(lines, fields))
    }
}

/// The actor's model without the meshes that are never shown, and a row for each of those: its name and the reason.
fn without_hidden(actor: &Actor) -> (Model, Vec<Vec<String>>) {
    let mut model = (*actor.model).clone();
    let mut rows = Vec::new();
    for (part, reason) in left_out(&actor.model, &actor.playback).into_iter().rev() {
        rows.push(vec![model.parts.remove(part).name, reason]);
    }
    rows.reverse();
    rows.dedup();
    (model, rows)
}

/// The size of the model's bounding box in its rest pose, in metres.
fn rest_size(model: &Model) -> Vec3 {
    let rest = Pose::rest(model);
    let morph_ranges: Vec<_> = rest.morphs.iter().map(|&weight| [weight; 2]).collect();
    let hull = Hull::new(model, &morph_ranges);
    Aabb::of(hull.points(&rest.model_from_nodes(model), &rest.shown(model))).size()
}

fn overview(model: &Model, size: Vec3, fps: f64) -> Vec<String> {
    let basis = model.basis;
    let guessed = if basis.guessed { " (guessed)" } else { "" };
    let rate = match model.rate {
        Some(rate) => format!("{rate} fps"),
        None => format!("not stated; frames below are at {fps}"),
    };
    vec![
        format!("size      {:.3} x {:.3} x {:.3} m at rest", size.x, size.y, size.z),
        format!("unit      {} m, {} up{guessed}", basis.unit, basis.up_name()),
        format!("rate      {rate}"),
        format!("geometry  {} vertices, {} triangles", model.vertex_count(), model.triangle_count()),
    ]
}

/// Lists the model's clips, meshes, morphs, cameras and joints. A list that would be empty is left out.
fn contents(model: &Model, fps: f64) -> Vec<String> {
    let lists: [(&str, Vec<Vec<String>>); 5] = [
        ("clips", model.clips.iter().enumerate().map(|(index, clip)| clip_row(index, clip, fps)).collect()),
        ("meshes", model.parts.iter().map(part_row).collect()),
        ("morphs", model.morphs.iter().map(|morph| vec![morph.name.clone()]).collect()),
        ("cameras", model.cameras.iter().map(camera_row).collect()),
        ("joints", model.skeleton.joints().map(|joint| joint_row(model, joint)).collect()),
    ];
    let mut lines = Vec::new();
    for (title, rows) in lists.iter().filter(|(_, rows)| !rows.is_empty()) {
        lines.push(String::new());
        lines.push(format!("{title} ({})", rows.len()));
        lines.extend(columns(rows));
    }
    lines
}

fn clip_row(index: usize, clip: &Clip, fps: f64) -> Vec<String> {
    vec![
        index.to_string(),
        clip.name.clone(),
        format!("frames {:.0}-{:.0}", clip.start * fps, clip.end * fps),
        format!("{:.2} s", clip.end - clip.start),
    ]
}

fn part_row(part: &Part) -> Vec<String> {
    let binding = match part.skinned() {
        Some((skin, influences)) => {
            format!("{}, up to {} influences", name_of(skin.method), influences.max_per_vertex())
        }
        None if part.mesh.cache().is_some() => "cache".into(),
        None => "rigid".into(),
    };
    let texture = match part.mesh.material.base_texture.as_ref().and_then(|texture| texture.picture.size().ok()) {
        Some([width, height]) => format!("{width}x{height} texture"),
        None => String::new(),
    };
    let name = face_set(part).map_or(part.name.clone(), |set| format!("{} ({set})", part.name));
    vec![name, format!("{} triangles", part.mesh.triangles().len()), binding, texture]
}

fn face_set(part: &Part) -> Option<&str> {
    Some(part.mesh.source.as_ref()?.face_set_name.as_str()).filter(|name| !name.is_empty())
}

fn camera_row(camera: &ModelCamera) -> Vec<String> {
    let lens = camera.lens;
    let description = if lens.orthographic {
        "orthographic".into()
    } else {
        format!("{:.1} mm on {:.1} x {:.1} mm", lens.focal_length, lens.film_back.x, lens.film_back.y)
    };
    vec![camera.name.clone(), description]
}

/// The joint's name is indented by its depth in the skeleton.
fn joint_row(model: &Model, joint: usize) -> Vec<String> {
    let nodes = model.skeleton.nodes();
    let depth = model.skeleton.ancestors(joint).filter(|&ancestor| nodes[ancestor].is_joint).count();
    vec![format!("{}{}", " ".repeat(depth), nodes[joint].name)]
}

/// Gives the masses of each joint and of the whole body, as the lines of a table and as JSON fields.
/// Inertia is about each row's own centre of mass, in the model's axes.
fn describe_masses(model: &Model, masses: &Masses, nodes: &[Affine3A]) -> (Vec<String>, Value) {
    let header = ["joint", "litres", "kg", "centre, m", "inertia about x, y, z, kg m²"];
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    let mut entries = Vec::new();
    for (joint, joint_masses) in &masses.by_joint(&model.skeleton) {
        let name = model.skeleton.nodes()[*joint].name.as_str();
        rows.push(mass_row(name, joint_masses, nodes));
        let mut entry = mass_json(joint_masses, nodes);
        entry["joint"] = name.into();
        entries.push(entry);
    }
    rows.push(mass_row("(all)", masses, nodes));
    let mut fields = mass_json(masses, nodes);
    fields["masses"] = entries.into();
    (columns(&rows), fields)
}

fn mass_row(name: &str, masses: &Masses, nodes: &[Affine3A]) -> Vec<String> {
    let center = masses.center(nodes);
    let moments = masses.inertia(nodes).diagonal().to_array();
    vec![
        name.to_owned(),
        figure(masses.volume() * 1000.0),
        figure(masses.mass()),
        format!("{:6.3} {:6.3} {:6.3}", center.x, center.y, center.z),
        moments.map(|moment| format!("{:9}", figure(moment))).concat(),
    ]
}

fn mass_json(masses: &Masses, nodes: &[Affine3A]) -> Value {
    json!({
        "volume_m3": masses.volume(),
        "mass_kg": masses.mass(),
        "center_of_mass": masses.center(nodes).to_array(),
        "inertia": masses.inertia(nodes).to_cols_array_2d(),
    })
}

fn model_json(model: &Model, size: Vec3) -> Value {
    let clip_json = |clip: &Clip| json!({ "name": clip.name, "start_s": clip.start, "end_s": clip.end });
    json!({
        "size_m": size.to_array(),
        "unit": model.basis.unit,
        "up": model.basis.up_name(),
        "unit_and_up_guessed": model.basis.guessed,
        "fps": model.rate.map(|rate| rate.fps()),
        "vertices": model.vertex_count(),
        "triangles": model.triangle_count(),
        "clips": model.clips.iter().map(|clip| clip_json(clip)).collect::<Value>(),
        "meshes": model.parts.iter().map(part_json).collect::<Value>(),
        "morphs": model.morphs.iter().map(|morph| morph.name.as_str()).collect::<Value>(),
        "cameras": model.cameras.iter().map(camera_json).collect::<Value>(),
        "joints": model.skeleton.joints().map(|joint| joint_json(model, joint)).collect::<Value>(),
    })
}

fn part_json(part: &Part) -> Value {
    json!({
        "name": part.name,
        "face_set": face_set(part),
        "vertices": part.mesh.vertices.positions.len(),
        "triangles": part.mesh.triangles().len(),
        "skinning": part.skinned().map(|(skin, _)| skin.method),
        "max_influences": part.skinned().map_or(0, |(_, influences)| influences.max_per_vertex()),
    })
}

fn camera_json(camera: &ModelCamera) -> Value {
    let lens = camera.lens;
    let is_perspective = !lens.orthographic;
    json!({
        "name": camera.name,
        "orthographic": lens.orthographic,
        "focal_length_mm": is_perspective.then_some(lens.focal_length),
        "film_back_mm": is_perspective.then_some(lens.film_back.to_array()),
    })
}

fn joint_json(model: &Model, joint: usize) -> Value {
    let nodes = model.skeleton.nodes();
    let parent = model.skeleton.parent_joint(joint).map(|parent| &nodes[parent].name);
    json!({ "name": nodes[joint].name, "parent": parent })
}
