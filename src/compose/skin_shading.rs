//! Colours an actor's skin by its `shading`: a heat map of some measure, joint colours, or a checker.

use super::ramp::ColorRamp;
use super::subject::Subject;
use crate::base::color::{Color, to_byte};
use crate::character::deform::DeformedPart;
use crate::eval::SkinAnalysis;
use crate::model::Material;
use crate::render::draw::{MeshDraw, Paint, ShadingModel};
use crate::scene::Shading;
use glam::{Vec2, Vec3, Vec4};
use std::sync::{Arc, LazyLock};

/// The number of checker cells along the model's longest side.
pub const CHECKER_CELLS: f32 = 36.0;
/// The checker is shifted by this part of a cell, so that a flat face at zero does not flicker between two cells.
const CHECKER_SHIFT: f32 = 0.37;
/// Steps of the golden ratio round the hue circle keep the hues of neighbouring joints far apart.
const HUE_STEP: f32 = 0.618_034;
/// Each channel of a joint's colour runs from this minimum over this range, so that light and shade still show on it.
const MIN_CHANNEL: f32 = 0.25;
const CHANNEL_RANGE: f32 = 0.7;

/// How a heat map turns its values into colours.
pub struct HeatMap {
    pub ramp: ColorRamp,
    /// The values at the two ends of the ramp, in `unit`.
    pub range: [f32; 2],
    pub title: String,
    /// The text that follows a number in the legend.
    pub unit: &'static str,
}

impl HeatMap {
    /// Gives `None` if the actor's shading is not a heat map.
    pub fn of(subject: &Subject, skin: &SkinAnalysis) -> Option<Self> {
        let actor = subject.actor();
        let max = skin.range;
        let new = |ramp, range, title, unit| Some(Self { ramp, range, title, unit });
        match actor.look.shading {
            Shading::Difference if let Some(view) = &actor.look.against_view => {
                new(ColorRamp::Heat, [0.0, max], format!("distance to {view}"), " mm")
            }
            Shading::Difference => {
                let others: Vec<&str> = actor.look.other_methods.iter().map(|rival| rival.name.as_str()).collect();
                new(ColorRamp::Heat, [0.0, max], format!("{} to {}", actor.rigging.name, others.join(", ")), " mm")
            }
            Shading::Volume => new(ColorRamp::Diverging, [-max, max], "volume lost and gained".into(), "%"),
            Shading::Stretch => new(ColorRamp::Diverging, [-max, max], "compression and stretch".into(), "%"),
            Shading::Weights => {
                let joint = &subject.shown.model.skeleton.nodes()[actor.look.joint?];
                new(ColorRamp::Weights, [0.0, 1.0], format!("weight of {}", joint.name), "")
            }
            Shading::Influences => new(ColorRamp::Weights, [1.0, max], "joints a vertex".into(), ""),
            Shading::Material | Shading::Joints | Shading::Checker => None,
        }
    }

    pub fn paint(&self, values: Vec<f32>) -> Paint {
        let [low, high] = self.range;
        Paint::Uvs(values.into_iter().map(|value| Vec2::new((value - low) / (high - low), 0.5)).collect())
    }
}

/// `draw` is the mesh of `part`. It is left as it is under the default shading.
pub fn apply(subject: &Subject, part: &DeformedPart, draw: &mut MeshDraw) {
    let shading = subject.actor().look.shading;
    if shading == Shading::Material {
        return;
    }
    let Some(skin) = subject.baked.skin(subject.shot) else { return };
    let (material, paint) = match HeatMap::of(subject, skin) {
        Some(map) => (map.ramp.material(), map.paint(heat_values(subject, skin, part))),
        None if shading == Shading::Checker => (white_material(), rest_checker(skin, part)),
        None => (white_material(), joint_colors(subject, part)),
    };
    draw.material = material;
    draw.paint = Some(Arc::new(paint));
    draw.shading_model = ShadingModel::Studio;
    draw.is_overlay = true;
}

/// The material of a mesh that takes all its colour from its paint.
pub fn white_material() -> Arc<Material> {
    static WHITE: LazyLock<Arc<Material>> =
        LazyLock::new(|| Arc::new(Material { double_sided: true, ..Material::plain(Vec4::ONE) }));
    WHITE.clone()
}

/// `cells` has each vertex's position, measured in cells of the checker.
pub fn checker_paint(cells: impl Iterator<Item = Vec3>) -> Paint {
    Paint::Checker(cells.map(|cell| (cell + CHECKER_SHIFT).extend(1.0)).collect())
}

/// A checker that is regular in the rest pose, and so shows how the skin has deformed.
fn rest_checker(skin: &SkinAnalysis, part: &DeformedPart) -> Paint {
    let rest = &skin.metrics.bones.parts[part.part];
    let in_cells = |&position: &Vec3| rest.model_from_vertices.transform_point3(position) * CHECKER_CELLS / skin.size;
    checker_paint(rest.vertices.positions.iter().map(in_cells))
}

pub fn joint_color(joint: usize) -> Color {
    let hue = (joint as f32 * HUE_STEP).fract();
    // This is the usual conversion from hue to RGB: each channel is the same wave, a third of a turn apart.
    let channel = |phase: f32| {
        let wave = (((hue + phase).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
        MIN_CHANNEL + CHANNEL_RANGE * wave
    };
    Color([channel(0.0), channel(2.0 / 3.0), channel(1.0 / 3.0), 1.0].map(to_byte))
}

/// Blends the joints' colours by their skin weights.
fn joint_colors(subject: &Subject, part: &DeformedPart) -> Paint {
    Paint::Colors(map_weights(subject, part, |weights| {
        weights.map(|(joint, weight)| joint_color(joint).linear() * weight).sum()
    }))
}

/// Gives the heat map's value at each vertex, in the unit of its legend.
fn heat_values(subject: &Subject, skin: &SkinAnalysis, part: &DeformedPart) -> Vec<f32> {
    let look = &subject.actor().look;
    let deformed = &subject.shown.deformed;
    let percent_change = |ratios: Vec<f32>| ratios.into_iter().map(|ratio| 100.0 * (ratio - 1.0)).collect();
    match look.shading {
        Shading::Difference => deformed.differences(part).into_iter().map(|metres| 1000.0 * metres).collect(),
        Shading::Volume => percent_change(skin.metrics.local_volumes(
            part,
            &deformed.posed.model_from_nodes,
            &deformed.posed.pose.morphs,
        )),
        Shading::Stretch => percent_change(skin.metrics.stretches(part)),
        Shading::Weights => map_weights(subject, part, |weights| {
            weights.filter(|&(joint, _)| Some(joint) == look.joint).map(|(_, weight)| weight).sum()
        }),
        _ => map_weights(subject, part, |weights| weights.count() as f32),
    }
}

/// Calls `value` with the `(joint, weight)` pairs of each vertex. In a rigid part, one joint has the whole weight.
fn map_weights<T>(
    subject: &Subject,
    part: &DeformedPart,
    value: impl Fn(&mut dyn Iterator<Item = (usize, f32)>) -> T,
) -> Vec<T> {
    let model = &subject.shown.model;
    let source = &model.parts[part.part];
    let vertices = 0..part.vertices.positions.len();
    let Some((skin, influences)) = source.skinned() else {
        let joint = model.skeleton.owner(source.node);
        return vertices.map(|_| value(&mut std::iter::once((joint, 1.0)))).collect();
    };
    let weights = |vertex: usize| {
        influences
            .of(vertex)
            .iter()
            .map(|influence| (model.skeleton.principal(skin.joints[influence.joint as usize]), influence.weight))
    };
    vertices.map(|vertex| value(&mut weights(vertex))).collect()
}
