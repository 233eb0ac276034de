//! Warns of what moves a file's nodes, meshes or cameras and is not played.

use super::camera;
use super::take::{Take, changes};
use super::values::{connected_nodes, number, principal};
use crate::base::diagnostic::{Warning, WarningKind, Warnings, listed};
use std::collections::BTreeSet;

/// Camera properties that move the picture, with the value at which they do nothing.
const FILM_PROPERTIES: [(&str, f32); 6] = [
    ("FilmTranslateX", 0.0),
    ("FilmTranslateY", 0.0),
    ("FilmRollValue", 0.0),
    ("PreScale", 1.0),
    ("OpticalCenterX", 0.0),
    ("OpticalCenterY", 0.0),
];

pub fn warn(scene: &ufbx::Scene, takes: &[Take], warnings: &mut Warnings) {
    let changing: Vec<&ufbx::AnimProp> =
        takes.iter().flat_map(Take::properties).filter(|keyed| changes(keyed)).collect();
    let unbaked = [
        ("constraints are not evaluated, so their nodes follow only their own keys", constraints(scene)),
        ("aim targets turn only cameras, and are ignored on", aimed_nodes(scene)),
        ("HumanIK is not solved, so its keyed controls do not move", unbaked_characters(scene, &changing)),
        ("rotation keys are interpolated as angles, not as quaternions, on", quaternion_curves(&changing)),
    ];
    for (message, names) in unbaked.into_iter().filter(|(_, names)| !names.is_empty()) {
        warnings.push(naming(message, names).help("bake the animation when you export, if it is not baked yet"));
    }
    let ignored = [
        ("these deformers are ignored", unknown_deformers(scene)),
        ("these camera settings are ignored", film_settings(scene)),
        ("the keys on these properties are ignored", unplayed_properties(&changing)),
    ];
    for (message, names) in ignored.into_iter().filter(|(_, names)| !names.is_empty()) {
        warnings.push(naming(message, names));
    }
}

fn naming(message: &str, names: BTreeSet<String>) -> Warning {
    Warning::new(WarningKind::UnreadAnimation, format!("{message}: {}", listed(&Vec::from_iter(names))))
}

fn constraints(scene: &ufbx::Scene) -> BTreeSet<String> {
    let active = scene.constraints.iter().filter(|constraint| constraint.active);
    active.map(|constraint| constraint.element.name.to_string()).collect()
}

/// The nodes that have an aim target and carry anything. Lights are not read, so theirs change nothing.
fn aimed_nodes(scene: &ufbx::Scene) -> BTreeSet<String> {
    let carriers =
        scene.nodes.iter().filter(|node| node.mesh.is_some() || node.bone.is_some() || !node.children.is_empty());
    let cameras: Vec<u32> = camera::all(scene).map(|(node, _)| node.element.typed_id).collect();
    let others = carriers.map(|node| principal(node)).filter(|node| !cameras.contains(&node.element.typed_id));
    let aimed = others.filter(|node| !connected_nodes(node, "LookAtProperty").is_empty());
    aimed.map(|node| node.element.name.to_string()).collect()
}

/// The characters, if the keys are on a control rig's markers and not on any joint.
fn unbaked_characters(scene: &ufbx::Scene, changing: &[&ufbx::AnimProp]) -> BTreeSet<String> {
    let moves = |kind: ufbx::ElementType| {
        let mut nodes = changing.iter().filter_map(|keyed| ufbx::as_node(&keyed.element));
        nodes.any(|node| node.scale_helper.as_deref().unwrap_or(node).attrib_type == kind)
    };
    if !moves(ufbx::ElementType::Marker) || moves(ufbx::ElementType::Bone) {
        return BTreeSet::new();
    }
    scene.characters.iter().map(|character| character.element.name.to_string()).collect()
}

fn quaternion_curves(changing: &[&ufbx::AnimProp]) -> BTreeSet<String> {
    let rotations = changing.iter().filter(|keyed| *keyed.prop_name == *"Lcl Rotation");
    let is_quaternion =
        |keyed: &&&ufbx::AnimProp| number(&keyed.element, "QuaternionInterpolate").is_some_and(|mode| mode != 0.0);
    rotations.filter(is_quaternion).map(|keyed| keyed.element.name.to_string()).collect()
}

fn unknown_deformers(scene: &ufbx::Scene) -> BTreeSet<String> {
    let deformers = scene.unknowns.iter().filter(|unknown| *unknown.super_type == *"Deformer");
    deformers.map(|deformer| format!("{} {}", deformer.sub_type, deformer.element.name).trim().to_owned()).collect()
}

fn film_settings(scene: &ufbx::Scene) -> BTreeSet<String> {
    let mut settings = BTreeSet::new();
    for (node, camera) in camera::all(scene) {
        for (property, neutral) in FILM_PROPERTIES {
            if number(&camera.element, property).is_some_and(|value| value != neutral) {
                settings.insert(format!("{}.{property}", node.element.name));
            }
        }
    }
    settings
}

fn unplayed_properties(changing: &[&ufbx::AnimProp]) -> BTreeSet<String> {
    let is_unplayed = |keyed: &&&ufbx::AnimProp| match keyed.element.type_ {
        ufbx::ElementType::Node => keyed.prop_name.starts_with("Geometric"),
        ufbx::ElementType::Camera => FILM_PROPERTIES.iter().any(|(property, _)| *keyed.prop_name == **property),
        ufbx::ElementType::CameraSwitcher | ufbx::ElementType::Material | ufbx::ElementType::Texture => true,
        _ => false,
    };
    let name = |keyed: &&ufbx::AnimProp| {
        let holder = keyed.element.instances.first().map_or(&*keyed.element, |node| &principal(node).element);
        format!("{}.{}", holder.name, keyed.prop_name)
    };
    changing.iter().filter(is_unplayed).map(name).collect()
}
