//! Follows the connections of a shading network, through node graphs and material interfaces.

use super::layer::value::Value;
use super::stage::{Attribute, Prim};
use crate::base::diagnostic::{Result, bail};
use glam::{Affine2, Vec2, Vec4};

/// Longer chains of connections are taken to be cycles.
const MAX_CONNECTIONS: usize = 64;

/// What gives a shader's input its value.
pub enum Upstream<'a> {
    Nothing,
    Constant(Attribute),
    /// A shader, and the name of its output.
    Shader(Prim<'a>, String),
}

/// `name` has its namespace, as in `inputs:file`.
pub fn upstream<'a>(prim: &Prim<'a>, name: &str) -> Result<Upstream<'a>> {
    let mut owner = prim.clone();
    let mut name = name.to_owned();
    let mut found = Upstream::Nothing;
    for _ in 0..MAX_CONNECTIONS {
        if let ("Shader", Some(output)) = (owner.type_name(), name.strip_prefix("outputs:")) {
            return Ok(Upstream::Shader(owner, output.to_owned()));
        }
        // An interface with no value leaves the value of the input that is connected to it.
        found = owner.attribute(&name)?.map_or(found, Upstream::Constant);
        let Some(source) = owner.connection(&name)? else { return Ok(found) };
        let (Some(next), Some((_, property))) = (owner.find(&source), source.split_once('.')) else { return Ok(found) };
        owner = next;
        name = property.to_owned();
    }
    bail!("the connections of `{}` form a cycle", prim.path())
}

/// A shader's kind. MaterialX's copies of the preview shaders get the names of the originals.
pub fn shader_id(shader: &Prim) -> Result<String> {
    let id = shader.token("info:id")?.unwrap_or_default();
    Ok(match id.strip_prefix("ND_Usd") {
        Some(rest) => format!("Usd{}", rest.split('_').next().unwrap_or_default()),
        None if id.starts_with("UsdPrimvarReader") => "UsdPrimvarReader".to_owned(),
        None => id,
    })
}

/// The value of an input that no shader drives.
pub fn constant(shader: &Prim, input: &str) -> Result<Value> {
    let Upstream::Constant(attribute) = upstream(shader, &format!("inputs:{input}"))? else { return Ok(Value::Other) };
    attribute.list_at(shader.rest_time())
}

/// One number is repeated, and three get an alpha of 1.
pub fn four_numbers(value: Value) -> Option<Vec4> {
    let vector = match value.into_floats()[..] {
        [number] => Vec4::splat(number),
        [x, y] => Vec4::new(x, y, 0.0, 1.0),
        [x, y, z] => Vec4::new(x, y, z, 1.0),
        [x, y, z, w] => Vec4::new(x, y, z, w),
        _ => return None,
    };
    vector.is_finite().then_some(vector)
}

/// The primvar that a texture takes its coordinates from, if it names one, and the `UsdTransform2d`s on the way.
pub fn texture_coordinates(texture: &Prim) -> Result<(Option<String>, Affine2)> {
    let mut transform = Affine2::IDENTITY;
    let mut source = upstream(texture, "inputs:st")?;
    for _ in 0..MAX_CONNECTIONS {
        let Upstream::Shader(shader, _) = source else { return Ok((None, transform)) };
        if shader_id(&shader)? != "UsdTransform2d" {
            return Ok((constant(&shader, "varname")?.into_string(), transform));
        }
        let pair = |input| constant(&shader, input).map(|value| four_numbers(value).map(|v| Vec2::new(v.x, v.y)));
        let angle = pair("rotation")?.unwrap_or_default().x.to_radians();
        transform *= Affine2::from_scale_angle_translation(
            pair("scale")?.unwrap_or(Vec2::ONE),
            angle,
            pair("translation")?.unwrap_or_default(),
        );
        source = upstream(&shader, "inputs:in")?;
    }
    bail!("the connections of `{}` form a cycle", texture.path())
}
