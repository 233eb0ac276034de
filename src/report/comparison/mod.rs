//! Skinning methods measured against each other and against the rest pose.

mod html;

use super::{Report, columns};
use crate::base::diagnostic::{Error, Result};
use crate::base::time::FrameSet;
use crate::character::deform::DeformedPart;
use crate::character::rigging::{SkinMetrics, StrayInfluence};
use crate::eval::{BakedActor, Shot};
use crate::scene::Shading;
use glam::Vec3;
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// Frames are measured this many at a time, so that memory does not grow with the shot.
const BATCH: usize = 32;
const MOST_SPOTS: usize = 6;

/// One actor's skin in each of a shot's views: its volume, where it collapses and bulges, and how far the views differ.
#[derive(Debug)]
pub struct Comparison<'a> {
    pub(crate) name: &'a str,
    gauge: SkinMetrics,
    pub(crate) methods: Vec<Measured<'a>>,
    /// For each frame, the largest distance between two methods.
    differences: Vec<Extreme>,
    strays: Vec<StrayInfluence>,
}

#[derive(Debug)]
pub(crate) struct Measured<'a> {
    name: &'a str,
    pub shot: &'a Shot,
    baked: &'a BakedActor,
    /// `(frame, ratio)`.
    volumes: Vec<(i32, Option<f32>)>,
    /// By joint: its least and greatest local volume.
    joints: BTreeMap<usize, [Extreme; 2]>,
}

/// A value, with when and where it is met.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extreme {
    value: f32,
    pub frame: i32,
    joint: usize,
    /// A part, and one of its vertices.
    vertex: [usize; 2],
    /// In the world.
    place: Vec3,
    normal: Vec3,
}

/// A joint's worst moment under any method.
pub(crate) struct Spot {
    pub extreme: Extreme,
    is_collapse: bool,
}

impl<'a> Comparison<'a> {
    /// Measures `actor`, or the first with a skin, in every view that does not show a difference.
    /// [`Scene::make_comparison`](crate::Scene::make_comparison) sets such views up.
    pub fn new(shot: &'a Shot, frames: &FrameSet, actor: Option<&str>) -> Result<Self> {
        shot.require_frames(frames.as_slice())?;
        let is_skinned =
            |baked: &BakedActor| baked.motion.actor.model.parts.iter().any(|part| part.skinned().is_some());
        let index = shot
            .cast()
            .iter()
            .position(|baked| is_skinned(baked) && actor.is_none_or(|name| name == baked.motion.actor.name));
        let index = index.ok_or_else(|| shot.plan.place.error("there is nothing to compare: the model has no skin"))?;
        let model = &shot.cast()[index].motion.actor.model;
        let views = shot
            .views
            .iter()
            .map(|view| (view, &view.content.cast()[index]))
            .filter(|(_, baked)| baked.motion.actor.look.shading != Shading::Difference);
        let methods: Vec<Measured> = views
            .map(|(view, baked)| Measured {
                name: &view.name,
                shot: &view.content,
                baked,
                volumes: Vec::new(),
                joints: BTreeMap::new(),
            })
            .collect();
        if methods.is_empty()
            || methods.iter().any(|method| {
                method.baked.motion.actor.model.files != model.files
                    || method.baked.motion.actor.model.vertex_count() != model.vertex_count()
            })
        {
            return Err(Error::input("a comparison needs views that all show the same model"));
        }
        let gauge = SkinMetrics::new(model.clone());
        let mut comparison = Self {
            name: &shot.plan.name,
            strays: gauge.bones.stray_influences(model),
            gauge,
            methods,
            differences: Vec::new(),
        };
        for batch in frames.as_slice().chunks(BATCH) {
            let measured: Vec<_> = batch.par_iter().map(|&frame| (frame, comparison.measure(frame))).collect();
            for (frame, (by_method, difference)) in measured {
                comparison.differences.push(difference);
                for (method, (volume, joints)) in comparison.methods.iter_mut().zip(by_method) {
                    method.volumes.push((frame, volume));
                    joints.into_values().flatten().for_each(|extreme| widen(&mut method.joints, extreme));
                }
            }
        }
        Ok(comparison)
    }

    fn measure(&self, frame: i32) -> (Vec<FrameFigures>, Extreme) {
        let model = &self.gauge.model;
        let all_shown = vec![true; model.skeleton.nodes().len()];
        let posed: Vec<_> = self.methods.iter().map(|method| method.baked.displayed(method.shot, frame)).collect();
        let parts: Vec<Vec<DeformedPart>> = self
            .methods
            .iter()
            .zip(&posed)
            .map(|(method, posed)| {
                method.baked.motion.actor.rigging.deform(&posed.pose, &posed.model_from_nodes, &all_shown)
            })
            .collect();
        let extreme = |method: usize, part: &DeformedPart, vertex: usize, value: f32| {
            let (source, world) = (&model.parts[part.part], posed[method].world_from_model);
            let joint = source
                .skinned()
                .map_or(source.node, |(skin, influences)| skin.joints[influences.of(vertex)[0].joint as usize]);
            let normal = world.transform_vector3(part.vertices.normals.get(vertex).copied().unwrap_or_default());
            Extreme {
                value,
                frame,
                joint,
                vertex: [part.part, vertex],
                place: world.transform_point3(part.vertices.positions[vertex]),
                normal,
            }
        };
        let is_skinned = |part: &&DeformedPart| model.parts[part.part].skinned().is_some();

        let mut difference = Extreme {
            value: 0.0,
            frame,
            joint: model.skeleton.joints().next().unwrap_or(0),
            vertex: [0; 2],
            place: Vec3::ZERO,
            normal: Vec3::ZERO,
        };
        let figures = (0..parts.len()).map(|method| {
            let mut joints = BTreeMap::new();
            for part in parts[method].iter().filter(is_skinned) {
                let volumes =
                    self.gauge.local_volumes(part, &posed[method].model_from_nodes, &posed[method].pose.morphs);
                volumes
                    .into_iter()
                    .enumerate()
                    .for_each(|(vertex, volume)| widen(&mut joints, extreme(method, part, vertex, volume - 1.0)));
                for other in &parts[..method] {
                    for (vertex, (ours, theirs)) in
                        part.vertices.positions.iter().zip(&other[part.part].vertices.positions).enumerate()
                    {
                        let gap = posed[method].world_from_model.transform_vector3(*ours - *theirs).length();
                        difference =
                            if gap > difference.value { extreme(method, part, vertex, gap) } else { difference };
                    }
                }
            }
            (self.gauge.volume_ratio(&parts[method]), joints)
        });
        (figures.collect(), difference)
    }

    fn joint_name(&self, joint: usize) -> &str {
        &self.gauge.model.skeleton.nodes()[joint].name
    }

    fn largest_difference(&self) -> Option<&Extreme> {
        self.differences.iter().rev().max_by(|a, b| a.value.total_cmp(&b.value))
    }

    /// Worst first. A fault counts by its share of the flesh there, and by how large the joint is, so that fingers do not crowd out elbows.
    pub(crate) fn spots(&self) -> Vec<Spot> {
        let all = self.methods.iter().flat_map(|method| method.joints.values()).flat_map(|&[least, most]| {
            [Spot { extreme: least, is_collapse: true }, Spot { extreme: most, is_collapse: false }]
        });
        let bones = &self.gauge.bones;
        // Halving a thickness is as bad as doubling it.
        let badness = |spot: &Spot| {
            (1.0 + spot.extreme.value).clamp(0.1, 10.0).ln().abs()
                * (bones.bone(spot.extreme.joint).length() / bones.size).min(0.15).sqrt()
        };
        let mut spots: Vec<Spot> = all.filter(|spot| spot.extreme.value.abs() > 0.02).collect();
        spots.sort_by(|a, b| badness(b).total_cmp(&badness(a)));
        let mut ranked: Vec<Spot> = Vec::new();
        for spot in spots {
            // Two joints share the skin between them, so one fault shows up under both.
            let is_same = |other: &Spot| {
                other.extreme.joint == spot.extreme.joint
                    || other.extreme.frame == spot.extreme.frame
                        && other.extreme.place.distance(spot.extreme.place) < 0.05 * bones.size
            };
            if ranked.len() < MOST_SPOTS && !ranked.iter().any(is_same) {
                ranked.push(spot);
            }
        }
        ranked
    }

    /// `(unnormalised, unweighted)` vertices in the file.
    fn weight_faults(&self) -> [usize; 2] {
        let influences = self.gauge.model.parts.iter().filter_map(|part| part.skinned());
        influences
            .fold([0, 0], |sums, (_, influences)| [sums[0] + influences.unnormalised, sums[1] + influences.unweighted])
    }

    /// A summary, whose JSON has every figure.
    pub fn report(&self) -> Report {
        let mut lines = columns(&self.method_table());
        lines.extend(self.notes());
        let extreme = |extreme: &Extreme| json!({ "volume_change": extreme.value, "frame": extreme.frame });
        let method = |method: &Measured| {
            let joints: Map<String, Value> = method
                .joints
                .iter()
                .map(|(&joint, [least, most])| {
                    (self.joint_name(joint).to_owned(), json!({ "collapse": extreme(least), "bulge": extreme(most) }))
                })
                .collect();
            let frames: Value =
                method.volumes.iter().map(|(frame, ratio)| json!({ "frame": frame, "volume_ratio": ratio })).collect();
            (method.name.to_owned(), json!({ "joints": joints, "frames": frames }))
        };
        let stray = |stray: &StrayInfluence| json!({ "joint": self.joint_name(stray.joint), "vertices": stray.vertices, "heaviest": stray.heaviest, "farthest_m": stray.farthest });
        let [unnormalised, unweighted] = self.weight_faults();
        let fields = json!({
            "shot": self.name,
            "actor": self.methods[0].baked.motion.actor.name,
            "volume_is_approximate": self.gauge.is_open(),
            "largest_difference": self.largest_difference().map(|most| json!({ "distance_m": most.value, "frame": most.frame, "joint": self.joint_name(most.joint) })),
            "weights": { "sums_off_one": unnormalised, "unweighted": unweighted, "stray": self.strays.iter().map(stray).collect::<Value>() },
            "methods": self.methods.iter().map(method).collect::<Map<_, _>>(),
            "frames": self.differences.iter().map(|most| json!({ "frame": most.frame, "max_difference_m": most.value })).collect::<Value>(),
        });
        Report::new(lines, fields)
    }

    /// A header, then a row a method.
    fn method_table(&self) -> Vec<Vec<String>> {
        let row = |method: &Measured| {
            let ratios = || method.volumes.iter().filter_map(|volume| volume.1);
            let volume = ratios()
                .reduce(f32::min)
                .zip(ratios().reduce(f32::max))
                .map(|(least, most)| format!("{:.1}% to {:.1}%", 100.0 * least, 100.0 * most));
            let worst = |side: usize, sign: f32| {
                let extreme = method
                    .joints
                    .values()
                    .map(|both| both[side])
                    .max_by(|a, b| (sign * a.value).total_cmp(&(sign * b.value)));
                extreme.filter(|extreme| sign * extreme.value >= 0.005).map_or("none".into(), |extreme| {
                    format!(
                        "{:+.0}% at {}, frame {}",
                        100.0 * extreme.value,
                        self.joint_name(extreme.joint),
                        extreme.frame
                    )
                })
            };
            vec![method.name.to_owned(), volume.unwrap_or_else(|| "none".into()), worst(0, -1.0), worst(1, 1.0)]
        };
        [["method", "volume", "worst collapse", "worst bulge"].map(str::to_owned).to_vec()]
            .into_iter()
            .chain(self.methods.iter().map(row))
            .collect()
    }

    fn notes(&self) -> Vec<String> {
        let [unnormalised, unweighted] = self.weight_faults();
        let difference = self.largest_difference().filter(|_| self.methods.len() > 1);
        let notes = [
            difference.map(|most| {
                format!(
                    "The methods differ by up to {:.1} mm, at {} on frame {}.",
                    1000.0 * most.value,
                    self.joint_name(most.joint),
                    most.frame
                )
            }),
            self.gauge.is_open().then(|| {
                "The skin is open, so volumes are approximate: holes are capped, and overlapping layers each count."
                    .into()
            }),
            (unnormalised > 0).then(|| format!("The weights of {unnormalised} vertices do not sum to 1.")),
            (unweighted > 0).then(|| format!("{unweighted} vertices have no weight.")),
        ];
        let stray = |stray: &StrayInfluence| {
            format!(
                "{} moves {} {} from up to {:.2} m away, with weights up to {:.2}.",
                self.joint_name(stray.joint),
                stray.vertices,
                if stray.vertices == 1 { "vertex" } else { "vertices" },
                stray.farthest,
                stray.heaviest
            )
        };
        notes.into_iter().flatten().chain(self.strays.iter().take(5).map(stray)).collect()
    }
}

/// One method's volume ratio on a frame, and each joint's extremes there.
type FrameFigures = (Option<f32>, BTreeMap<usize, [Extreme; 2]>);

fn widen(joints: &mut BTreeMap<usize, [Extreme; 2]>, found: Extreme) {
    let [least, most] = joints.entry(found.joint).or_insert([found; 2]);
    *least = if found.value < least.value { found } else { *least };
    *most = if found.value > most.value { found } else { *most };
}
