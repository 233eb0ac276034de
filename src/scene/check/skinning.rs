use crate::base::diagnostic::{Error, Result};
use crate::base::math::{inverse_or_identity, mean_scale};
use crate::character::anim::{JointKeys, Keyed, KeyedPose, Pose};
use crate::character::rigging::{Bones, Cures, Method, RangeOfMotion, Rigging, default_twist_bones};
use crate::model::{Model, Skinning};
use crate::scene::spec::{ActorSpec, Shading, TwistSpec, items};
use crate::scene::{Place, SkinLook};
use glam::Vec3;
use std::sync::Arc;

/// What a method's `+twist` and `+mush` mean where the actor does not say.
const DEFAULT_TWIST_JOINTS: u32 = 2;
const DEFAULT_MUSH_PASSES: u32 = 20;
const MOST_TWIST_JOINTS: u32 = 16;

fn find_joint(model: &Model, name: &str, place: Place) -> Result<usize> {
    model.skeleton.require(name).map_err(|error| place.locate(error))
}

fn check_cures(spec: &ActorSpec, place: &Place, model: &Model) -> Result<Cures> {
    place
        .key("blend")
        .require(spec.blend.is_none_or(|share| (0.0..=1.0).contains(&share)), "the blend must be from 0 to 1")?;
    place.key("mush").require(spec.mush.is_none_or(|passes| passes <= 1000), "delta mush takes at most 1000 passes")?;
    place.key("max_influences").require(spec.max_influences != Some(0), "a vertex needs at least 1 influence")?;
    let mut twist: Vec<(usize, u32)> = Vec::new();
    match &spec.twist {
        Some(TwistSpec::Everywhere(count)) => {
            twist.extend(default_twist_bones(model).into_iter().map(|bone| (bone, *count)))
        }
        Some(TwistSpec::ByJoint(counts)) => {
            let rest = Pose::rest(model).model_from_nodes(model);
            for (name, &count) in counts.iter() {
                let place = place.key("twist").key(name);
                let bone = find_joint(model, name, place.clone())?;
                place.require(
                    Bones::far_end(&model.skeleton, &rest, bone).is_some(),
                    format!("no bone starts at `{name}`: name the joint at the bone's near end"),
                )?;
                twist.push((bone, count));
            }
        }
        None => {}
    }
    place.key("twist").require(
        twist.iter().all(|bone| bone.1 <= MOST_TWIST_JOINTS),
        format!("a bone takes at most {MOST_TWIST_JOINTS} twist joints"),
    )?;
    twist.retain(|bone| bone.1 > 0);
    twist.sort_unstable();
    twist.dedup_by_key(|bone| bone.0);
    Ok(Cures { twist, mush: spec.mush.unwrap_or(0), max_influences: spec.max_influences.map(|most| most as usize) })
}

/// The actor's own rigging, and how its skin is shown.
pub fn check(spec: &ActorSpec, place: &Place, model: &Arc<Model>) -> Result<(Arc<Rigging>, SkinLook)> {
    let cures = check_cures(spec, place, model)?;
    let by_name = |method: Method| {
        let usual = || default_twist_bones(model).into_iter().map(|bone| (bone, DEFAULT_TWIST_JOINTS)).collect();
        let twist = method.twist.then(|| if spec.twist.is_none() { usual() } else { cures.twist.clone() });
        let mush = u32::from(method.mush) * if cures.mush > 0 { cures.mush } else { DEFAULT_MUSH_PASSES };
        Arc::new(Rigging::new(
            model,
            Some(method.skinning),
            spec.blend,
            &Cures { twist: twist.unwrap_or_default(), mush, max_influences: method.max_influences },
        ))
    };
    let by_keys =
        || Arc::new(Rigging::new(model, spec.skinning.or(spec.blend.map(|_| Skinning::Blend)), spec.blend, &cures));
    let rigging = spec.method.as_ref().map_or_else(by_keys, |method| by_name(method.0));

    let shading =
        spec.shading.unwrap_or(if spec.shading_joint.is_some() { Shading::Weights } else { Shading::Material });
    let is_skinned = model.parts.iter().any(|part| part.skinned().is_some());
    let needs_skin = [
        ("shading", !matches!(shading, Shading::Material | Shading::Checker | Shading::Stretch)),
        ("section", spec.section.is_some()),
    ];
    needs_skin.into_iter().try_for_each(|(key, is_set)| {
        place.key(key).require(is_skinned || !is_set, "the model has no skin to measure")
    })?;
    place
        .key("shading")
        .require(shading != Shading::Weights || spec.shading_joint.is_some(), "\"weights\" needs a `shading_joint`")?;
    place
        .key("shading_range")
        .require(spec.shading_range.is_none_or(|range| range > 1e-6), "the range must be above 0")?;
    let other = Method {
        skinning: if rigging.name.starts_with("dqs") { Skinning::Lbs } else { Skinning::Dqs },
        ..Method::default()
    };
    let rivals: Vec<Method> = match &spec.against {
        None if shading == Shading::Difference => vec![other],
        _ if shading == Shading::Difference || spec.section.is_some() => {
            items(&spec.against).iter().map(|method| method.0).collect()
        }
        _ => Vec::new(),
    };
    let section = spec.section.as_ref().map(|name| find_joint(model, name, place.key("section"))).transpose()?;
    let look = SkinLook {
        shading,
        joint: spec
            .shading_joint
            .as_ref()
            .map(|name| find_joint(&rigging.model, name, place.key("shading_joint")))
            .transpose()?,
        range: spec.shading_range,
        rivals: rivals.into_iter().map(by_name).filter(|rival| rival.name != rigging.name).collect(),
        wireframe: spec.wireframe == Some(true),
        section: section.map(|joint| (joint, spec.section_at.unwrap_or(0.0))),
    };
    Ok((rigging, look))
}

pub fn check_keyed_pose(spec: &ActorSpec, place: &Place, model: &Model) -> Result<KeyedPose> {
    let mut keyed = KeyedPose::default();
    let bones = (!spec.pose.0.is_empty()).then(|| Bones::new(model));
    for ((name, keys), bones) in spec.pose.iter().zip(bones.iter().cycle()) {
        let node = find_joint(model, name, place.key("pose").key(name))?;
        let parent = model.skeleton.nodes()[node]
            .parent
            .map_or(model.basis.model_from_file(), |parent| bones.model_from_nodes[parent]);
        let metres_a_unit = mean_scale(&parent.matrix3).max(1e-12);
        let vector = |keyed: &Option<Keyed<[f32; 3]>>, scale: f32| {
            keyed.as_ref().map_or(Keyed::Constant(Vec3::ZERO), |keyed| keyed.map(|value| Vec3::from(value) * scale))
        };
        keyed.joints.push(JointKeys {
            node,
            replaces_clip: keys.replace == Some(true),
            rotation: vector(&keys.rotation, 1.0),
            twist: keys.twist.clone().unwrap_or(Keyed::Constant(0.0)),
            bone: inverse_or_identity(&bones.model_from_nodes[node])
                .transform_vector3(bones.bone(node))
                .normalize_or(Vec3::Y),
            translation: vector(&keys.translation, metres_a_unit.recip()),
            scale: keys
                .scale
                .as_ref()
                .map_or(Keyed::Constant(Vec3::ONE), |keyed| keyed.map(|scale| Vec3::from(scale.0))),
        });
    }
    for (name, weight) in spec.morph.iter() {
        let count = keyed.morphs.len();
        // One name may stand on several meshes, as a blink does on a face and its lashes.
        keyed.morphs.extend(
            (0..model.morphs.len())
                .filter(|&morph| model.morphs[morph].name == name)
                .map(|morph| (morph, weight.clone())),
        );
        if keyed.morphs.len() == count {
            return Err(place.key("morph").key(name).locate(Error::unknown(
                "morph",
                name,
                model.morphs.iter().map(|morph| &morph.name),
            )));
        }
    }
    Ok(keyed)
}

pub fn check_range_of_motion(spec: &ActorSpec, place: &Place, model: &Model) -> Result<Option<RangeOfMotion>> {
    if !spec.rom.unwrap_or(spec.rom_joints.is_some()) {
        return Ok(None);
    }
    let joints = items(&spec.rom_joints)
        .iter()
        .map(|name| find_joint(model, name, place.key("rom_joints")))
        .collect::<Result<Vec<_>>>()?;
    RangeOfMotion::new(model, &joints)
        .map(Some)
        .ok_or_else(|| place.key("rom").error("the model has no skinned joints to test"))
}
