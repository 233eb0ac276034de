//! Checks how an actor is skinned and shaded, its keyed joints and morphs, and its range of motion.

use super::names::{find_joint, find_optional_joint};
use super::vectors::{keyed_scale_or_one, keyed_vector_or_zero};
use crate::base::diagnostic::{Error, Result};
use crate::base::math::{inverse_or_identity, mean_scale};
use crate::character::anim::{JointKeys, Keyed, KeyedPose, Pose};
use crate::character::rigging::{
    Bones, Method, Repairs, Rigging, SkinningOptions, default_mush_passes, default_twist_bones,
};
use crate::model::{Model, Skinning};
use crate::scene::document::Place;
use crate::scene::plan::SkinLook;
use crate::scene::spec::{ActorSpec, JointSpec, Shading, TwistSpec, items};
use glam::Vec3;
use std::sync::Arc;

/// The twist joints on each bone under a method's `+twist`, where the actor does not set `twist`.
const DEFAULT_TWIST_JOINTS: u32 = 2;
/// These two limits bound the cost of a frame. Production rigs stay far below them.
const MAX_TWIST_JOINTS: u32 = 16;
const MAX_MUSH_PASSES: u32 = 1000;
/// Measures are divided by the top of their legend.
const MIN_SHADING_RANGE: f32 = 1e-6;
/// A keyed translation is divided by its parent's scale, which may be 0.
const MIN_PARENT_SCALE: f32 = 1e-12;

/// Gives the actor's own rigging, and how its skin is shown.
pub fn check(spec: &ActorSpec, place: &Place, model: &Arc<Model>) -> Result<(Arc<Rigging>, SkinLook)> {
    let options = check_options(spec, place, model)?;
    let rigging = match &spec.method {
        Some(method) => rigging_for(method.0, spec, &options, model),
        None => {
            let skinning = spec.skinning.or(spec.blend.map(|_| Skinning::Blend));
            Arc::new(Rigging::new(model, skinning, spec.blend, &options))
        }
    };
    let shading = check_shading(spec, place, model)?;
    let others = other_methods(spec, shading, &rigging).into_iter();
    let others = others.map(|method| rigging_for(method, spec, &options, model));
    let section = find_optional_joint(model, spec.section.as_deref(), &place.key("section"))?;
    let look = SkinLook {
        shading,
        joint: find_optional_joint(&rigging.model, spec.shading_joint.as_deref(), &place.key("shading_joint"))?,
        range: spec.shading_range,
        other_methods: others.filter(|other| other.name != rigging.name).collect(),
        against_view: spec.against_view.clone().filter(|_| shading == Shading::Difference),
        wireframe: spec.wireframe == Some(true),
        section: section.map(|joint| (joint, spec.section_at.unwrap_or(0.0))),
    };
    Ok((rigging, look))
}

fn check_options(spec: &ActorSpec, place: &Place, model: &Model) -> Result<SkinningOptions> {
    let mush = spec.mush.unwrap_or(0);
    place.key("blend").require_all_within(spec.blend, 0.0..=1.0, "the blend")?;
    place.key("mush").require(mush <= MAX_MUSH_PASSES, format!("delta mush takes at most {MAX_MUSH_PASSES} passes"))?;
    place.key("max_influences").require(spec.max_influences != Some(0), "a vertex needs at least 1 influence")?;
    let twist = check_twist(spec, &place.key("twist"), model)?;
    Ok(SkinningOptions {
        twist,
        mush,
        max_influences: spec.max_influences.map(|count| count as usize),
        repairs: Repairs::default(),
    })
}

/// Gives each bone that has twist joints, with their number, in the order of the nodes.
fn check_twist(spec: &ActorSpec, place: &Place, model: &Model) -> Result<Vec<(usize, u32)>> {
    let mut twist = Vec::new();
    match &spec.twist {
        Some(TwistSpec::Everywhere(count)) => twist = twist_on_limbs(model, *count),
        Some(TwistSpec::ByJoint(counts)) => {
            let rest = Pose::rest(model).model_from_nodes(model);
            for (name, &count) in counts.iter() {
                let bone = find_joint(model, name, &place.key(name))?;
                place.key(name).require(
                    Bones::far_end(&model.skeleton, &rest, bone).is_some(),
                    format!("no bone starts at `{name}`: name the joint at the bone's near end"),
                )?;
                twist.push((bone, count));
            }
        }
        None => {}
    }
    place.require(
        twist.iter().all(|&(_, count)| count <= MAX_TWIST_JOINTS),
        format!("a bone takes at most {MAX_TWIST_JOINTS} twist joints"),
    )?;
    twist.retain(|&(_, count)| count > 0);
    twist.sort_unstable();
    twist.dedup_by_key(|&mut (bone, _)| bone);
    Ok(twist)
}

fn twist_on_limbs(model: &Model, count: u32) -> Vec<(usize, u32)> {
    default_twist_bones(model).into_iter().map(|bone| (bone, count)).collect()
}

/// A method switches on exactly the options that it names. Their amounts come from the actor's `options`.
fn rigging_for(method: Method, spec: &ActorSpec, options: &SkinningOptions, model: &Arc<Model>) -> Arc<Rigging> {
    let mirror = method.mirror.then(|| spec.mirror_from.unwrap_or_default());
    let repairs = Repairs { clean: method.clean, smooth: method.smooth, mirror };
    let mut named = SkinningOptions { repairs, max_influences: method.max_influences, ..SkinningOptions::default() };
    if method.twist {
        named.twist =
            if spec.twist.is_some() { options.twist.clone() } else { twist_on_limbs(model, DEFAULT_TWIST_JOINTS) };
    }
    if method.mush {
        named.mush = if options.mush > 0 { options.mush } else { default_mush_passes(model) };
    }
    Arc::new(Rigging::new(model, Some(method.skinning), spec.blend, &named))
}

fn check_shading(spec: &ActorSpec, place: &Place, model: &Model) -> Result<Shading> {
    let default = if spec.shading_joint.is_some() { Shading::Weights } else { Shading::Material };
    let shading = spec.shading.unwrap_or(default);
    if model.parts.iter().all(|part| part.skinned().is_none()) {
        let message = "the model has no skin to measure, and no joints that bend it";
        let works_without_skin = matches!(shading, Shading::Material | Shading::Checker | Shading::Stretch);
        place.key("shading").against_model().require(works_without_skin, message)?;
        place.key("section").require(spec.section.is_none(), message)?;
    }
    place
        .key("shading")
        .require(shading != Shading::Weights || spec.shading_joint.is_some(), "\"weights\" needs a `shading_joint`")?;
    place
        .key("shading_range")
        .require(spec.shading_range.is_none_or(|range| range > MIN_SHADING_RANGE), "the range must be above 0")?;
    Ok(shading)
}

/// The methods that a difference or a section compares with. By default, a difference is between LBS and DQS.
fn other_methods(spec: &ActorSpec, shading: Shading, own: &Rigging) -> Vec<Method> {
    if shading == Shading::Difference && spec.against_view.is_some() {
        Vec::new()
    } else if shading == Shading::Difference && spec.against.is_none() {
        let skinning = if own.name.starts_with("dqs") { Skinning::Lbs } else { Skinning::Dqs };
        vec![Method { skinning, ..Method::default() }]
    } else if shading == Shading::Difference || spec.section.is_some() {
        items(&spec.against).iter().map(|method| method.0).collect()
    } else {
        Vec::new()
    }
}

/// Checks the actor's `pose` and `morph`.
pub fn check_keyed_pose(spec: &ActorSpec, place: &Place, model: &Model) -> Result<KeyedPose> {
    let mut keyed = KeyedPose::default();
    if !spec.pose.is_empty() {
        let bones = Bones::new(model);
        for (name, keys) in spec.pose.iter() {
            let node = find_joint(model, name, &place.key("pose").key(name))?;
            keyed.joints.push(joint_keys(keys, node, model, &bones));
        }
    }
    for (name, weight) in spec.morph.iter() {
        // One name may stand on several meshes, as a blink does on a face and its lashes.
        let morphs: Vec<usize> = (0..model.morphs.len()).filter(|&morph| model.morphs[morph].name == name).collect();
        if morphs.is_empty() {
            let known = model.morphs.iter().map(|morph| &morph.name);
            return Err(place.key("morph").key(name).against_model().locate(Error::unknown("morph", name, known)));
        }
        keyed.morphs.extend(morphs.into_iter().map(|morph| (morph, weight.clone())));
    }
    Ok(keyed)
}

fn joint_keys(spec: &JointSpec, node: usize, model: &Model, bones: &Bones) -> JointKeys {
    let model_from_parent = match model.skeleton.nodes()[node].parent {
        Some(parent) => bones.model_from_nodes[parent],
        None => model.basis.model_from_file(),
    };
    let parent_scale = mean_scale(&model_from_parent.matrix3).max(MIN_PARENT_SCALE);
    let joint_from_model = inverse_or_identity(&bones.model_from_nodes[node]);
    JointKeys {
        node,
        replaces_clip: spec.replace == Some(true),
        rotation: keyed_vector_or_zero(&spec.rotation),
        twist: spec.twist.clone().unwrap_or(Keyed::Constant(0.0)),
        bone: joint_from_model.transform_vector3(bones.bone(node)).normalize_or(Vec3::Y),
        translation: keyed_vector_or_zero(&spec.translation).map(|metres| metres * parent_scale.recip()),
        scale: keyed_scale_or_one(&spec.scale),
    }
}
