//! What a model's file holds.

use super::{Report, columns};
use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Result};
use crate::base::escape::figure;
use crate::base::math::Aabb;
use crate::character::anim::Pose;
use crate::character::deform::Hull;
use crate::eval::Shot;
use crate::model::{Model, Part};
use crate::physics::Masses;
use glam::Affine3A;
use serde_json::{Value, json};

impl Shot {
    /// Describes an actor's model: meshes, joints, morphs, clips, cameras and masses. `None` takes the first actor.
    pub fn inspect(&self, actor: Option<&str>) -> Result<Report> {
        let found = self.cast().iter().find(|known| actor.is_none_or(|name| name == known.motion.actor.name));
        let baked = found.ok_or_else(|| {
            Error::unknown("actor", actor.unwrap_or(""), self.plan.actors.iter().map(|actor| &actor.name))
        })?;
        let model = &*baked.motion.actor.model;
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
        let shape = baked.motion.actor.shape.as_ref();
        lines.extend(shape.map(|shape| {
            format!("shape     {} components; {}", shape.coefficients.len(), super::measurements(&shape.measurements))
        }));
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
        let mut fields = model_json(model, size.to_array());
        match baked.masses(self) {
            Ok(masses) => {
                let scale = Affine3A::from_scale(baked.motion.actor.scale.at(self.plan.frames.first));
                let placed: Vec<Affine3A> =
                    rest.model_from_nodes(model).into_iter().map(|matrix| scale * matrix).collect();
                lines.extend([String::new(), "masses at rest".into()]);
                lines.extend(mass_table(model, &masses, &placed, &mut fields));
            }
            Err(_) => lines.extend([String::new(), "masses: none, since the meshes enclose no volume".into()]),
        }
        fields["shape"] = shape.map(super::shape_json).into();
        Ok(Report::new(lines, fields))
    }
}

/// Gives the table's lines, and adds its figures to `fields`. Inertia is about each row's own centre, in the model's axes.
fn mass_table(model: &Model, masses: &Masses, placed: &[Affine3A], fields: &mut Value) -> Vec<String> {
    let joints = masses.by_joint(&model.skeleton);
    let named = || joints.iter().map(|(joint, masses)| (model.skeleton.nodes()[*joint].name.as_str(), masses));
    let figures = |masses: &Masses| json!({ "volume_m3": masses.volume(), "mass_kg": masses.mass(), "center_of_mass": masses.center(placed).to_array(), "inertia": masses.inertia(placed).to_cols_array_2d() });
    figures(masses).as_object().into_iter().flatten().for_each(|(key, value)| fields[key] = value.clone());
    fields["masses"] = named()
        .map(|(name, masses)| {
            let mut row = figures(masses);
            row["joint"] = name.into();
            row
        })
        .collect();

    let row = |(name, masses): (&str, &Masses)| {
        let (center, inertia) = (masses.center(placed), masses.inertia(placed).diagonal());
        let center = format!("{:6.3} {:6.3} {:6.3}", center.x, center.y, center.z);
        vec![
            name.to_owned(),
            figure(masses.volume() * 1000.0),
            figure(masses.mass()),
            center,
            inertia.to_array().map(|moment| format!("{:9}", figure(moment))).concat(),
        ]
    };
    let header = ["joint", "litres", "kg", "centre, m", "inertia about x, y, z, kg m²"].map(str::to_owned).to_vec();
    columns(&[header].into_iter().chain(named().chain([("(all)", masses)]).map(row)).collect::<Vec<_>>())
}

fn part_row(part: &Part) -> Vec<String> {
    let binding = part.skinned().map_or("rigid".into(), |(skin, influences)| {
        format!("{}, up to {} influences", name_of(skin.method), influences.max_per_vertex())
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
            "max_influences": part.skinned().map_or(0, |(_, influences)| influences.max_per_vertex()),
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
