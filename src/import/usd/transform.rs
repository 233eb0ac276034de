//! A prim's stack of transform operations (`xformOpOrder`).

use super::layer::value::{Value, unit};
use super::stage::{Attribute, Prim};
use crate::base::diagnostic::{Result, bail, ensure};
use glam::{Affine3A, DMat4, DVec3};

const RESET: &str = "!resetXformStack!";
const INVERT: &str = "!invert!";

#[derive(Clone, Default)]
pub struct XformStack {
    /// Outermost first.
    ops: Vec<XformOp>,
    /// The prim ignores the transforms of its ancestors.
    pub resets: bool,
}

#[derive(Clone)]
struct XformOp {
    /// Such as `translate` or `rotateXYZ`.
    kind: String,
    attribute: Attribute,
    is_inverse: bool,
}

/// Whether a type can have visibility and a purpose. Types from plug-ins are taken to.
pub fn is_imageable(type_name: &str) -> bool {
    !matches!(type_name, "" | "Material" | "Shader" | "NodeGraph" | "GeomSubset" | "SkelAnimation" | "BlendShape")
}

impl XformStack {
    pub fn read(prim: &Prim) -> Result<Self> {
        let mut stack = Self::default();
        if !is_imageable(prim.type_name()) || prim.type_name() == "Scope" {
            return Ok(stack);
        }
        for entry in prim.list("xformOpOrder")?.into_strings() {
            if entry == RESET {
                stack = Self { ops: Vec::new(), resets: true };
                continue;
            }
            let name = entry.trim_start_matches(INVERT);
            let Some(kind) = name.split(':').nth(1) else { bail!("`{entry}` is not a transform operation") };
            // An operation with no value does nothing.
            if let Some(attribute) = prim.attribute(name)? {
                stack.ops.push(XformOp { kind: kind.to_owned(), attribute, is_inverse: entry.starts_with(INVERT) });
            }
        }
        Ok(stack)
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.ops.iter().map(|op| &op.attribute)
    }

    /// Whether only translations are animated, so that the prim goes straight from each key to the next.
    pub fn is_linear(&self) -> bool {
        self.ops.iter().all(|op| op.kind.starts_with("translate") || !op.attribute.is_animated())
    }

    /// Each operation is interpolated by itself, so a key at 0 and one at 360 degrees make a full turn.
    pub fn at(&self, time: f64) -> Result<DMat4> {
        let mut matrix = DMat4::IDENTITY;
        for op in &self.ops {
            let Some(value) = op.attribute.at(time)? else { continue };
            let step = op_matrix(&op.kind, value)?;
            ensure!(!op.is_inverse || step.determinant() != 0.0, "the operation `{}` cannot be inverted", op.kind);
            matrix *= if op.is_inverse { step.inverse() } else { step };
        }
        Ok(matrix)
    }
}

fn op_matrix(kind: &str, value: Value) -> Result<DMat4> {
    if let ("orient", Value::Quaternions(quaternions)) = (kind, &value)
        && let [quaternion] = quaternions[..]
    {
        return Ok(DMat4::from_quat(unit(quaternion)));
    }
    let verb = kind.trim_end_matches(['X', 'Y', 'Z']);
    let axes: Vec<usize> = kind[verb.len()..].bytes().map(|letter| usize::from(letter - b'X')).collect();
    let turn = |axis: usize, degrees: f64| DMat4::from_axis_angle(DVec3::AXES[axis], degrees.to_radians());
    let numbers = value.into_doubles();
    Ok(match (verb, &axes[..], &numbers[..]) {
        ("transform", [], numbers) if numbers.len() == 16 => DMat4::from_cols_slice(numbers),
        ("translate", [], &[x, y, z]) => DMat4::from_translation(DVec3::new(x, y, z)),
        ("translate", &[axis], &[length]) => DMat4::from_translation(DVec3::AXES[axis] * length),
        ("scale", [], &[x, y, z]) => DMat4::from_scale(DVec3::new(x, y, z)),
        ("scale", &[axis], &[factor]) => DMat4::from_scale(DVec3::ONE + DVec3::AXES[axis] * (factor - 1.0)),
        ("rotate", &[axis], &[degrees]) => turn(axis, degrees),
        // The angles are stored as X, Y and Z, whatever the order. The first axis in the name turns first.
        ("rotate", &[first, second, third], degrees @ [_, _, _]) => {
            turn(third, degrees[third]) * turn(second, degrees[second]) * turn(first, degrees[first])
        }
        _ => bail!("the transform operation `{kind}` is unknown, or has a value of the wrong type"),
    })
}

/// Drops a matrix's projective part, which no exporter uses.
pub fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}
