//! The shot as one glTF animation with a key on every frame, for taking a result back to an animation package.
//!
//! Each actor hangs under two nodes of ours. The outer one has its placing, corrections and sticking; the inner
//! one has its file's unit and its gathered root motion. Its own joints keep their names and local values.

mod mesh;
mod model;
mod writer;

pub use model::write_model;

use crate::base::diagnostic::{Warning, Warnings};
use crate::base::math::Transform;
use crate::character::anim::Pose;
use crate::eval::{BakedActor, Posed, Shot};
use crate::model::{Part, Skin};
use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::sync::Arc;
use writer::{Writer, append};

struct Baker {
    writer: Writer,
    written: mesh::Written,
    /// The accessor of the frames' times.
    times: usize,
    animation: Value,
    roots: Vec<usize>,
}

pub fn write(shot: &Shot, frames: &[i32], out: &mut dyn Write) -> io::Result<()> {
    let plan = &shot.plan;
    let mut writer = Writer::new(json!({ "fps": plan.rate.to_string() }));
    // glTF has no negative times.
    let times: Vec<f32> = frames.iter().map(|&frame| plan.rate.seconds(frame - frames[0].min(0)) as f32).collect();
    let times = writer.accessor(1, &times, None);
    let mut baker = Baker {
        writer,
        written: mesh::Written::default(),
        times,
        animation: json!({ "name": plan.name }),
        roots: Vec::new(),
    };
    for baked in shot.cast() {
        baker.add_actor(baked, &frames.iter().map(|&frame| baked.displayed(shot, frame)).collect::<Vec<_>>())?;
    }
    let Baker { mut writer, animation, roots, .. } = baker;
    if !roots.is_empty() {
        writer.push("animations", animation);
        writer.json["scene"] = writer.push("scenes", json!({ "nodes": roots })).into();
    }
    writer.finish(out)
}

/// What glTF cannot hold.
pub fn warn_of_losses(shot: &Shot, frames: &[i32], warnings: &mut Warnings) {
    if frames[0] < 0 {
        warnings.push(Warning::new(format!("glTF has no negative times, so frame {} becomes frame 0", frames[0])));
    }
    for actor in shot.cast().iter().map(|baked| &baked.motion.actor) {
        let skins = || actor.model.parts.iter().filter_map(|part| Some((part, part.skinned()?.0)));
        if skins().any(|(_, skin)| !actor.rigging.deformer.is_linear(skin)) {
            warnings.push(Warning::new(format!(
                "glTF has linear skinning only, so `{}` will deform differently; OBJ keeps the exact shape",
                actor.name
            )));
        }
        if actor.reshaping().is_some() && skins().next().is_some() {
            warnings.push(Warning::new(format!("glTF cannot key bind matrices, so the changing shape of `{}` will deform differently; OBJ keeps the exact shape", actor.name)));
        }
        let hidden = actor
            .playback
            .plays()
            .flat_map(|play| &play.clip.channels)
            .filter(|channel| matches!(channel.track, crate::model::Track::Visibility(_)));
        if hidden
            .into_iter()
            .any(|channel| skins().any(|(part, _)| actor.model.skeleton.is_within(part.node, channel.target)))
        {
            warnings.push(Warning::new(format!(
                "glTF cannot hide a skinned mesh for some frames, so those of `{}` show throughout",
                actor.name
            )));
        }
    }
}

impl Baker {
    fn add_node(&mut self, name: &str, parent: Option<usize>, rest: Transform) -> usize {
        let mut node = json!({ "name": name });
        if rest != Transform::IDENTITY {
            (node["translation"], node["rotation"], node["scale"]) = (
                json!(rest.translation.to_array()),
                json!(rest.rotation.normalize().to_array()),
                json!(rest.scale.to_array()),
            );
        }
        let index = self.writer.push("nodes", node);
        match parent {
            Some(parent) => drop(append(&mut self.writer.json["nodes"][parent]["children"], index.into())),
            None => self.roots.push(index),
        }
        index
    }

    /// Keyed at `self.times`.
    fn add_channel(&mut self, node: usize, path: &str, output: usize, interpolation: &str) {
        let sampler = append(
            &mut self.animation["samplers"],
            json!({ "input": self.times, "output": output, "interpolation": interpolation }),
        );
        append(
            &mut self.animation["channels"],
            json!({ "sampler": sampler, "target": { "node": node, "path": path } }),
        );
    }

    /// Adds a node, with channels for whatever leaves its rest, or for everything if `is_keyed`.
    fn add_moving_node(
        &mut self,
        name: &str,
        parent: Option<usize>,
        rest: Transform,
        keys: &[Transform],
        is_keyed: bool,
    ) -> usize {
        let node = self.add_node(name, parent, rest);
        for (path, part) in
            [("translation", (|local| local.translation) as fn(&Transform) -> Vec3), ("scale", |local| local.scale)]
        {
            if is_keyed || keys.iter().any(|key| part(key) != part(&rest)) {
                let output = self.writer.floats(&keys.iter().map(part).collect::<Vec<_>>(), None);
                self.add_channel(node, path, output, "LINEAR");
            }
        }
        if is_keyed || keys.iter().any(|key| key.rotation != rest.rotation) {
            // Neighbours on the same side of the sphere spare importers that do not take the short way.
            let aligned = keys.iter().scan(rest.rotation, |last, key| {
                *last = key.rotation.normalize() * last.dot(key.rotation).signum();
                Some(*last)
            });
            let output = self.writer.floats(&aligned.collect::<Vec<Quat>>(), None);
            self.add_channel(node, "rotation", output, "LINEAR");
        }
        node
    }

    fn add_actor(&mut self, baked: &BakedActor, poses: &[Posed]) -> io::Result<()> {
        let (actor, model) = (&baked.motion.actor, &*baked.motion.actor.rigging.model);
        let keys = |matrix: &dyn Fn(&Posed) -> Affine3A| {
            poses.iter().map(|posed| Transform::from_affine(&matrix(posed))).collect::<Vec<_>>()
        };
        let placings = keys(&|posed| posed.world_from_model);
        let outer = self.add_moving_node(
            &actor.name,
            None,
            Transform { scale: placings[0].scale, ..Transform::IDENTITY },
            &placings,
            true,
        );
        let basis = model.basis.model_from_file();
        let inner = self.add_moving_node(
            &format!("{} basis", actor.name),
            Some(outer),
            Transform::from_affine(&basis),
            &keys(&|posed| posed.pose.travel * basis),
            false,
        );
        let mut nodes: Vec<usize> = Vec::new();
        for (index, node) in model.skeleton.nodes().iter().enumerate() {
            let locals: Vec<Transform> = poses.iter().map(|posed| posed.pose.locals[index]).collect();
            nodes.push(self.add_moving_node(
                &node.name,
                Some(node.parent.map_or(inner, |parent| nodes[parent])),
                node.rest,
                &locals,
                false,
            ));
        }

        let mut skins = HashMap::new();
        for part in model.parts.iter().filter(|part| poses.iter().any(|posed| posed.shown[part.node])) {
            let node = match part.skin.as_ref().filter(|_| part.skinned().is_some()) {
                Some(skin) => {
                    let skin = *skins.entry(Arc::as_ptr(skin)).or_insert_with(|| self.add_skin(skin, &nodes));
                    // Only joints move a skinned mesh, so its node stands at the top, where validators want it.
                    let node = self.add_node(&part.name, None, Transform::IDENTITY);
                    self.writer.json["nodes"][node]["skin"] = skin.into();
                    node
                }
                None => self.add_rigid_part(part, nodes[part.node], poses),
            };
            let names = part
                .mesh
                .morph_targets
                .iter()
                .map(|target| model.morphs[part.first_morph + target.channel].name.clone())
                .collect();
            let material = actor.material.as_ref().unwrap_or(&part.mesh.material);
            self.writer.json["nodes"][node]["mesh"] =
                self.written.mesh(&mut self.writer, &part.mesh, material, part.skinned().is_some(), names)?.into();
            if !part.mesh.morph_targets.is_empty() {
                let shares = |pose: &Pose| {
                    part.mesh
                        .morph_targets
                        .iter()
                        .map(|target| target.ramp.share(pose.morphs[part.first_morph + target.channel]))
                        .collect::<Vec<_>>()
                };
                self.writer.json["nodes"][node]["weights"] = shares(&Pose::rest(model)).into();
                let output = self.writer.accessor(
                    1,
                    &poses.iter().flat_map(|posed| shares(&posed.pose)).collect::<Vec<_>>(),
                    None,
                );
                self.add_channel(node, "weights", output, "LINEAR");
            }
        }
        Ok(())
    }

    /// Core glTF has no visibility, so a part that is hidden for a while is scaled to nothing then.
    fn add_rigid_part(&mut self, part: &Part, parent: usize, poses: &[Posed]) -> usize {
        let offset = Transform::from_affine(&part.node_from_mesh);
        let node = self.add_node(&part.name, Some(parent), offset);
        if poses.iter().any(|posed| !posed.shown[part.node]) {
            let output = self.writer.floats(
                &poses.iter().map(|posed| offset.scale * f32::from(posed.shown[part.node])).collect::<Vec<_>>(),
                None,
            );
            self.add_channel(node, "scale", output, "STEP");
        }
        node
    }

    fn add_skin(&mut self, skin: &Skin, nodes: &[usize]) -> usize {
        // A node may be in a skin only once, so a second use gets a child of its own.
        let mut seen = HashSet::new();
        let joint = |&joint: &usize| {
            if seen.insert(joint) {
                nodes[joint]
            } else {
                self.add_node("bound again", Some(nodes[joint]), Transform::IDENTITY)
            }
        };
        let joints: Vec<usize> = skin.joints.iter().map(joint).collect();
        let binds =
            self.writer.floats(&skin.joint_from_mesh.iter().map(|&bind| Mat4::from(bind)).collect::<Vec<_>>(), None);
        self.writer.push("skins", json!({ "joints": joints, "inverseBindMatrices": binds }))
    }
}
