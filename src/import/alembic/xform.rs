//! Alembic's `Xform`: a stack of operations whose values are sampled over time.

use super::property::{Compound, merged_times, numbers_or_none};
use crate::base::diagnostic::{Result, bail};
use glam::{Affine3A, DAffine3, DMat4, DVec3};

pub struct Xform {
    pub times: Vec<f64>,
    pub matrices: Vec<Affine3A>,
    /// If false, the matrices lead to the world, not to the parent.
    pub inherits: bool,
}

pub fn read(schema: &Compound) -> Result<Xform> {
    let operations: Vec<u32> = numbers_or_none(schema.property(".ops").as_ref(), f64::MIN)?;
    let inherits: Vec<u32> = numbers_or_none(schema.property(".inherits").as_ref(), f64::MIN)?;
    let values = schema.property(".vals");
    let times = merged_times(&values);
    let matrix_at = |&seconds: &f64| multiply(&operations, &numbers_or_none(values.as_ref(), seconds)?);
    let matrices = times.iter().map(matrix_at).collect::<Result<_>>()?;
    Ok(Xform { times, matrices, inherits: inherits != [0] })
}

/// The first operation is the outermost. Each takes its values in turn, and angles are in degrees.
fn multiply(operations: &[u32], mut values: &[f64]) -> Result<Affine3A> {
    let mut matrix = DAffine3::IDENTITY;
    // An operation's low four bits only hint at its role in the program that wrote it.
    for kind in operations.iter().map(|operation| operation >> 4) {
        let Some(&count) = [3, 3, 4, 16, 1, 1, 1].get(kind as usize) else {
            bail!("a transform has an operation of the unknown kind {kind}");
        };
        let Some(own) = values.split_off(..count) else { bail!("a transform has fewer values than its operations") };
        matrix *= match kind {
            0 => DAffine3::from_scale(DVec3::from_slice(own)),
            1 => DAffine3::from_translation(DVec3::from_slice(own)),
            2 => match DVec3::from_slice(own).try_normalize() {
                Some(axis) => DAffine3::from_axis_angle(axis, own[3].to_radians()),
                None => DAffine3::IDENTITY,
            },
            3 => DAffine3::from_mat4(DMat4::from_cols_slice(own)),
            _ => DAffine3::from_axis_angle(DVec3::AXES[kind as usize - 4], own[0].to_radians()),
        };
    }
    Ok(matrix.as_affine3a())
}
