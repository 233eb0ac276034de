//! Reads values and connections from `ufbx`'s elements. Transforms and matrices are checked to be finite.

use crate::base::diagnostic::Result;
use crate::base::limits::check_numbers;
use crate::base::math::{Transform, unit_quat};
use glam::{Affine3A, Quat, Vec3};

pub fn vector(value: ufbx::Vec3) -> Vec3 {
    glam::dvec3(value.x, value.y, value.z).as_vec3()
}

pub fn quaternion(value: ufbx::Quat) -> Quat {
    glam::dquat(value.x, value.y, value.z, value.w).as_quat()
}

pub fn transform(source: &ufbx::Transform) -> Result<Transform> {
    let translation = vector(source.translation);
    let rotation = quaternion(source.rotation);
    let scale = vector(source.scale);
    [translation.as_ref().as_slice(), rotation.as_ref(), scale.as_ref()].into_iter().try_for_each(check_numbers)?;
    Ok(Transform { translation, rotation: unit_quat(rotation), scale })
}

pub fn affine(m: &ufbx::Matrix) -> Result<Affine3A> {
    let columns =
        [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23].map(|value| value as f32);
    check_numbers(&columns)?;
    Ok(Affine3A::from_cols_array(&columns))
}

/// Returns `None` for an unknown axis.
pub fn direction(axis: ufbx::CoordinateAxis) -> Option<Vec3> {
    // The axes are numbered +X, -X, +Y, and so on.
    let sign = if (axis as usize).is_multiple_of(2) { 1.0 } else { -1.0 };
    Vec3::AXES.get(axis as usize / 2).map(|direction| *direction * sign)
}

/// Returns a property's value where no take animates it, if the element or its template has the property.
pub fn number(element: &ufbx::Element, name: &str) -> Option<f32> {
    element.props.find_prop(name).map(|prop| prop.value_vec4.x as f32)
}

/// Returns the node that the file has. ufbx moves a node's mesh, camera or bone to its scale helper, which has no name.
pub fn principal(node: &ufbx::Node) -> &ufbx::Node {
    match &node.parent {
        Some(parent) if node.is_scale_helper => parent,
        _ => node,
    }
}

/// Returns the nodes that are connected to a property of `node`, in the file's order. For "" they are its children.
pub fn connected_nodes<'a>(node: &'a ufbx::Node, property: &str) -> Vec<&'a ufbx::Node> {
    let receivers = std::iter::once(node).chain(node.scale_helper.as_deref());
    let connections = receivers.flat_map(|receiver| &receiver.element.connections_dst);
    let sources = connections.filter(|connection| *connection.dst_prop == *property);
    sources.filter_map(|connection| ufbx::as_node(&connection.src)).filter(|source| !source.is_scale_helper).collect()
}

/// Whether the name of the program that wrote the file contains `name`.
pub fn is_written_by(scene: &ufbx::Scene, name: &str) -> bool {
    scene.metadata.original_application.name.contains(name) || scene.metadata.creator.contains(name)
}
