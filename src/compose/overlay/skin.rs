//! The skin coloured by a measure, with its legend; and cross-section rings.

use super::{Subject, TEXT};
use crate::base::color::Color;
use crate::character::deform::DeformedPart;
use crate::eval::SkinAnalysis;
use crate::model::picture::Picture;
use crate::model::{Material, Texture, Wrap};
use crate::render::draw::{Canvas, LabelStyle, MeshDraw, Paint, Pen, ShadingModel};
use crate::scene::{Overlay, Shading};
use glam::{Vec2, Vec3, Vec4};
use std::sync::{Arc, LazyLock};

/// Colours at even steps. Each starts from, or passes through, a pale grey that means "nothing to see".
const HEAT: [u32; 5] = [0xD4_D6D9, 0xFF_E066, 0xFF_9A2E, 0xE8_352B, 0x8A_0F5C];
const DIVERGING: [u32; 5] = [0x1B_4FD8, 0x6C_B4F5, 0xD4_D6D9, 0xFF_9A5C, 0xD0_1C24];
/// Blue to red, as weights are painted.
const WEIGHTS: [u32; 5] = [0x24_3CD6, 0x22_C3E0, 0x4C_D44C, 0xFF_DC30, 0xE8_2A20];
const RAMPS: [[u32; 5]; 3] = [HEAT, DIVERGING, WEIGHTS];
const RAMP_TEXELS: u32 = 256;
/// One for each method of a section.
const METHOD_COLORS: [u32; 6] = [0x4D_A8FF, 0xFF_B340, 0x7B_E08A, 0xE0_8AE8, 0x5F_E0C8, 0xFF_6A5A];
/// The checker's cells across the model's longest side.
pub const CHECKER_CELLS: f32 = 36.0;

fn ramp_color(ramp: usize, share: f32) -> Color {
    let at = share.clamp(0.0, 1.0) * 3.9999;
    let [from, to] = [0, 1].map(|step| Color::hex(RAMPS[ramp][at as usize + step]).encoded());
    Color(from.lerp(to, at.fract()).to_array().map(crate::base::color::to_byte))
}

/// A ramp is a texture, so that a value runs through all its colours across a large triangle.
pub fn material(ramp: Option<usize>) -> Arc<Material> {
    static MATERIALS: LazyLock<[Arc<Material>; 4]> = LazyLock::new(|| {
        std::array::from_fn(|ramp| {
            let picture = || Picture {
                width: RAMP_TEXELS,
                height: 1,
                pixels: (0..RAMP_TEXELS)
                    .map(|texel| ramp_color(ramp, texel as f32 / (RAMP_TEXELS - 1) as f32).0)
                    .collect(),
            };
            let base_texture = (ramp < RAMPS.len()).then(|| Texture {
                wrap: [Wrap::Clamp; 2],
                nearest: true,
                ..Texture::repeating(Arc::new(picture()))
            });
            Arc::new(Material { base_texture, double_sided: true, ..Material::plain(Vec4::ONE) })
        })
    });
    MATERIALS[ramp.unwrap_or(RAMPS.len())].clone()
}

/// Neighbouring joints get hues a golden angle apart.
fn joint_color(joint: usize) -> Color {
    let hue = (joint as f32 * 0.618_034).fract();
    let channel = |turn: f32| 0.25 + 0.7 * (((hue + turn).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
    Color(
        Vec4::new(channel(0.0), channel(2.0 / 3.0), channel(1.0 / 3.0), 1.0)
            .to_array()
            .map(crate::base::color::to_byte),
    )
}

/// A ramp's index, the values at its ends, its title, and its unit.
struct Scale(usize, [f32; 2], String, &'static str);

fn scale(subject: &Subject, skin: &SkinAnalysis) -> Option<Scale> {
    let (actor, range) = (&subject.baked.motion.actor, skin.range);
    let rivals: Vec<&str> = actor.look.other_methods.iter().map(|rival| rival.name.as_str()).collect();
    Some(match actor.look.shading {
        Shading::Difference => {
            Scale(0, [0.0, range], format!("{} to {}", actor.rigging.name, rivals.join(", ")), " mm")
        }
        Shading::Volume => Scale(1, [-range, range], "volume lost and gained".into(), "%"),
        Shading::Stretch => Scale(1, [-range, range], "compression and stretch".into(), "%"),
        Shading::Weights => Scale(
            2,
            [0.0, 1.0],
            format!("weight of {}", subject.shown.model.skeleton.nodes()[actor.look.joint?].name),
            "",
        ),
        Shading::Influences => Scale(2, [1.0, range], "joints a vertex".into(), ""),
        Shading::Material | Shading::Joints | Shading::Checker => return None,
    })
}

/// Repaints an actor's meshes, given with their parts, and draws what goes over them.
pub fn dress(subject: &Subject, draws: &mut [(&DeformedPart, MeshDraw)], canvas: &mut Canvas) {
    let Some(skin) = subject.baked.skin(subject.shot) else { return };
    let (look, figure) = (&subject.baked.motion.actor.look, &subject.shown.deformed);
    let scale = scale(subject, skin);
    for (part, draw) in draws.iter_mut().filter(|_| look.shading != Shading::Material) {
        let paint = match &scale {
            Some(Scale(_, [low, high], ..)) => Paint::Uvs(
                values(subject, skin, part)
                    .into_iter()
                    .map(|value| Vec2::new((value - low) / (high - low), 0.5))
                    .collect(),
            ),
            None if look.shading == Shading::Checker => {
                let rest = &skin.gauge.bones.parts[part.part];
                let cell = |&position: &Vec3| {
                    (rest.model_from_vertices.transform_point3(position) * CHECKER_CELLS / skin.size + 0.37).extend(1.0)
                };
                Paint::Checker(rest.vertices.positions.iter().map(cell).collect())
            }
            None => Paint::Colors(per_vertex(subject, part, |joints| {
                joints.map(|(joint, weight)| joint_color(joint).linear() * weight).sum()
            })),
        };
        (draw.material, draw.paint) = (material(scale.as_ref().map(|scale| scale.0)), Some(Arc::new(paint)));
        draw.shading_model = ShadingModel::Studio;
    }
    if let Some(scale) = &scale {
        let sheets =
            subject.shot.actors.iter().filter(|baked| baked.motion.actor.overlays.contains(&Overlay::Exposure));
        draw_legend(scale, sheets.count() as f32 * super::timing::SHEET_HEIGHT, canvas);
    }
    if look.shading == Shading::Joints {
        draw_joint_names(subject, canvas);
    }
    if let Some(section) = &skin.section {
        let methods = [(&subject.baked.motion.actor.rigging, &figure.parts)]
            .into_iter()
            .chain(look.other_methods.iter().zip(&figure.compared_parts));
        // A method keeps its colour from panel to panel.
        let mut methods: Vec<_> = methods.collect();
        methods.sort_by_key(|(rigging, _)| &rigging.name);
        for ((rigging, parts), rgb) in methods.into_iter().zip(METHOD_COLORS.into_iter().cycle()) {
            let pieces = section
                .on(parts)
                .into_iter()
                .map(|piece| piece.map(|point| subject.shown.world_from_model().transform_point3(point)));
            canvas.segments(Pen::new(Color::hex(rgb), 3.5).when_hidden(0.75), pieces);
            canvas.legend(format!("○ {}", rigging.name), Color::hex(rgb));
        }
    }
}

/// Something of each vertex's `(joint, weight)` pairs. A rigid part is wholly its joint's.
fn per_vertex<T>(
    subject: &Subject,
    part: &DeformedPart,
    of: impl Fn(&mut dyn Iterator<Item = (usize, f32)>) -> T,
) -> Vec<T> {
    let (model, vertices) = (&subject.shown.model, 0..part.vertices.positions.len());
    let source = &model.parts[part.part];
    match source.skinned() {
        Some((skin, influences)) => vertices
            .map(|vertex| {
                of(&mut influences
                    .of(vertex)
                    .iter()
                    .map(|influence| (skin.joints[influence.joint as usize], influence.weight)))
            })
            .collect(),
        None => vertices.map(|_| of(&mut std::iter::once((model.skeleton.owner(source.node), 1.0)))).collect(),
    }
}

/// In the legend's unit.
fn values(subject: &Subject, skin: &SkinAnalysis, part: &DeformedPart) -> Vec<f32> {
    let (look, figure) = (&subject.baked.motion.actor.look, &subject.shown.deformed);
    let percent = |ratios: Vec<f32>| ratios.into_iter().map(|ratio| 100.0 * (ratio - 1.0)).collect();
    match look.shading {
        Shading::Difference => figure.differences(part).into_iter().map(|metres| 1000.0 * metres).collect(),
        Shading::Volume => {
            percent(skin.gauge.local_volumes(part, &figure.posed.model_from_nodes, &figure.posed.pose.morphs))
        }
        Shading::Stretch => percent(skin.gauge.stretches(part)),
        Shading::Weights => per_vertex(subject, part, |joints| {
            joints.filter(|pair| Some(pair.0) == look.joint).map(|pair| pair.1).sum()
        }),
        _ => per_vertex(subject, part, |joints| joints.count() as f32),
    }
}

/// `lift` leaves room below, in pixels of a 1080p picture.
fn draw_legend(Scale(ramp, [low, high], title, unit): &Scale, lift: f32, canvas: &mut Canvas) {
    const STEPS: usize = 64;
    let scale = canvas.scale;
    let [start, end] = canvas.band;
    let width = (420.0 * scale).min(end - start - 150.0 * scale).max(scale);
    let (left, y) = ((start + end - width) / 2.0, canvas.size.y - canvas.margins[1] - (72.0 + lift) * scale);
    let at = |share: f32| Vec2::new(left + width * share, y);
    canvas.path(Pen::new(TEXT, 18.0).when_hidden(1.0), &[0.0, 1.0].map(|share| canvas.at_pixel(at(share))));
    for step in 0..STEPS {
        let ends = [step, step + 1].map(|step| canvas.at_pixel(at(step as f32 / STEPS as f32)));
        canvas
            .path(Pen::new(ramp_color(*ramp, step as f32 / (STEPS - 1) as f32), 18.0).when_hidden(1.0).plain(), &ends);
    }
    canvas.label(title, TEXT, at(0.5) - Vec2::Y * 16.0 * scale, Vec2::new(0.5, 1.0), 21.0, LabelStyle::Boxed);
    for share in [0.0, 0.5, 1.0] {
        let value = low + (high - low) * share;
        let sign = if *low < 0.0 && value > 0.0 { "+" } else { "" };
        canvas.label(
            format!("{sign}{}{unit}", (value * 1e4).round() / 1e4),
            TEXT,
            at(share) + Vec2::Y * 16.0 * scale,
            Vec2::new(0.5, 0.0),
            19.0,
            LabelStyle::Boxed,
        );
    }
}

/// The joints with the longest bones, since a whole skeleton would not fit.
fn draw_joint_names(subject: &Subject, canvas: &mut Canvas) {
    const MOST_NAMES: usize = 12;
    let model = &subject.shown.model;
    let (skeleton, rest) = (&model.skeleton, crate::character::anim::Pose::rest(model).node_positions(model));
    let mut lengths = std::collections::BTreeMap::<usize, f32>::new();
    for (joint, child) in skeleton.joints().filter_map(|child| Some((skeleton.parent_joint(child)?, child))) {
        let length = lengths.entry(joint).or_default();
        *length = length.max(rest[joint].distance(rest[child]));
    }
    // A root's bone is long, and has no skin.
    let mut joints: Vec<usize> = lengths
        .keys()
        .copied()
        .filter(|&joint| lengths.len() <= MOST_NAMES || skeleton.parent_joint(joint).is_some())
        .collect();
    joints.sort_by(|a, b| lengths[b].total_cmp(&lengths[a]));
    joints.truncate(MOST_NAMES);
    joints.sort_unstable();
    for joint in joints {
        canvas.legend(format!("● {}", skeleton.nodes()[joint].name), joint_color(joint));
    }
}
