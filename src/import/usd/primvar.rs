//! Primvars: values on a shape's points, faces or corners, perhaps indexed or inherited.

use super::layer::number_type;
use super::stage::{Attribute, Prim, list_at};
use crate::base::diagnostic::{Result, bail};
use crate::model::{Primvar, Scope};

#[derive(Clone)]
pub struct UsdPrimvar {
    pub name: String,
    /// The id of the prim that has it.
    pub owner: usize,
    pub scope: Scope,
    /// On a curve, it has a value for each end of a span, not for each control point.
    pub is_varying: bool,
    /// Numbers in one value: 3 for a colour.
    width: usize,
    /// Values in one element: the number of joints for `skel:jointWeights`.
    pub element_size: usize,
    values: Attribute,
    indices: Option<Attribute>,
}

impl UsdPrimvar {
    /// The prim's own primvar, or else the nearest ancestor's, if that one is constant.
    pub fn find(prim: &Prim, name: &str) -> Result<Option<Self>> {
        let name = format!("primvars:{name}");
        for owner in prim.lineage() {
            if let Some(primvar) = Self::read(owner, &name, Scope::Mesh)? {
                let applies = owner.id() == prim.id() || primvar.scope == Scope::Mesh;
                return Ok(applies.then_some(primvar));
            }
        }
        Ok(None)
    }

    /// Reads any attribute that has an interpolation, such as `normals`.
    pub fn read(prim: &Prim, name: &str, fallback: Scope) -> Result<Option<Self>> {
        let Some(values) = prim.attribute(name)? else { return Ok(None) };
        let interpolation = prim.property_metadata(name, "interpolation")?.into_string().unwrap_or_default();
        let scope = match interpolation.as_str() {
            "constant" => Scope::Mesh,
            "uniform" => Scope::Face,
            "varying" | "vertex" => Scope::Point,
            "faceVarying" => Scope::Corner,
            _ => fallback,
        };
        let type_name = prim.property_metadata(name, "typeName")?.into_string().unwrap_or_default();
        let Some(kind) = number_type(&type_name) else { return Ok(None) };
        let element_size = prim.property_metadata(name, "elementSize")?.into_number().unwrap_or(1.0);
        Ok(Some(Self {
            name: name.to_owned(),
            owner: prim.id(),
            scope,
            is_varying: interpolation == "varying",
            width: usize::from(kind.width).max(1),
            element_size: (element_size as usize).max(1),
            values,
            indices: prim.attribute(&format!("{name}:indices"))?,
        }))
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        std::iter::once(&self.values).chain(&self.indices)
    }

    pub fn is_animated(&self) -> bool {
        self.attributes().any(Attribute::is_animated)
    }

    /// `convert` gets a value's first three numbers. A single number is repeated. `None` if there are no values.
    pub fn at<T>(&self, time: f64, convert: impl Fn([f32; 3]) -> T) -> Result<Option<Primvar<T>>> {
        let numbers = self.values.list_at(time)?.into_floats();
        let value = |numbers: &[f32]| convert([0, 1, 2].map(|index| numbers[index.min(self.width - 1)]));
        let values: Vec<T> = numbers.chunks_exact(self.width).map(value).collect();
        let indices = list_at(&self.indices, time)?.into_indices();
        Ok((!values.is_empty()).then_some(Primvar { scope: self.scope, values, indices }))
    }

    /// The numbers of every element in turn.
    pub fn flat_at(&self, time: f64) -> Result<Vec<f32>> {
        let numbers = self.values.list_at(time)?.into_floats();
        let indices = list_at(&self.indices, time)?.into_indices();
        if indices.is_empty() {
            return Ok(numbers);
        }
        let stride = self.width.saturating_mul(self.element_size);
        let mut flat = Vec::new();
        for index in indices {
            let Some(element) = numbers.chunks_exact(stride).nth(index as usize) else {
                bail!("an index of `{}` is past its {} values", self.name, numbers.len() / stride);
            };
            flat.extend(element);
        }
        Ok(flat)
    }
}
