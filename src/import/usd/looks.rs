//! What each face set of a shape looks like: its material, and the primvars that colour it and place its textures.

use super::binding::MaterialBinder;
use super::material::{BoundMaterial, PreviewMaterials};
use super::primvar::UsdPrimvar;
use super::stage::{Attribute, Prim};
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use crate::model::{Alpha, FaceSet, Material, Scope};
use glam::Vec3;
use std::sync::Arc;

/// The names that USD, Blender, Maya and Houdini give to a first UV set.
const UV_SETS: [&str; 6] = ["st", "st0", "st_0", "UVMap", "map1", "uv"];

#[derive(Default)]
pub struct LookReader {
    binder: MaterialBinder,
    pub materials: PreviewMaterials,
}

pub struct ShapeLook {
    /// The first is for the faces that are in no subset.
    pub sets: Vec<SetLook>,
    pub uvs: Option<UsdPrimvar>,
    /// The ids of the prims that the look comes from. Instances whose ids agree can share their meshes.
    pub sources: Vec<Option<usize>>,
}

pub struct SetLook {
    pub face_set: FaceSet,
    pub faces: Option<Attribute>,
    /// These are set only if they vary. A constant one is part of the material.
    pub color: Option<UsdPrimvar>,
    pub opacity: Option<UsdPrimvar>,
}

impl LookReader {
    pub fn read(&mut self, shape: &Prim, warnings: &mut Warnings) -> Result<ShapeLook> {
        let mut look = ShapeLook { sets: Vec::new(), uvs: None, sources: Vec::new() };
        let mut uv_sets = Vec::new();
        for owner in std::iter::once(shape.clone()).chain(subsets(shape)?) {
            let bound = self.bound_material(&owner, &mut look.sources, warnings)?;
            uv_sets.extend(bound.uv_set.clone());
            let set = set_look(shape, &owner, bound, &mut look.sources)?;
            look.sets.push(set);
        }
        uv_sets.dedup();
        if let [first, second, ..] = &uv_sets[..] {
            let message = format!("`{}` has one UV set here: its textures on `{second}` use `{first}`", shape.name());
            warnings.push(Warning::new(WarningKind::UnreadMaterial, message));
        }
        look.uvs = uvs(shape, uv_sets.first())?;
        look.sources.push(look.uvs.as_ref().map(|uvs| uvs.owner));
        Ok(look)
    }

    fn bound_material(
        &mut self,
        prim: &Prim,
        sources: &mut Vec<Option<usize>>,
        warnings: &mut Warnings,
    ) -> Result<BoundMaterial> {
        let path = self.binder.bound(prim, warnings)?;
        let material = path.as_ref().and_then(|path| prim.find(path));
        sources.push(material.as_ref().map(Prim::id));
        if let (Some(path), None) = (&path, &material) {
            let name = path.rsplit('/').next().unwrap_or_default();
            warnings.push(Warning::new(
                WarningKind::MissingMaterial,
                format!("the material `{name}` is bound, but is not in the stage"),
            ));
        }
        let bound = material.map_or(Ok(None), |material| self.materials.read(&material, warnings))?;
        Ok(bound.unwrap_or_else(BoundMaterial::display_color))
    }
}

/// The face subsets that bind materials. Maya also writes subsets for component tags, which overlap those.
fn subsets<'a>(shape: &Prim<'a>) -> Result<Vec<Prim<'a>>> {
    let mut subsets = Vec::new();
    for child in shape.children().filter(|child| child.type_name() == "GeomSubset" && shape.type_name() == "Mesh") {
        let is_of_faces = child.token("elementType")?.is_none_or(|kind| kind == "face");
        let binds = child.token("familyName")?.as_deref() == Some("materialBind")
            || child.targets("material:binding")?.is_some();
        if is_of_faces && binds {
            subsets.push(child);
        }
    }
    Ok(subsets)
}

/// `owner` is the shape or one of its subsets.
fn set_look(shape: &Prim, owner: &Prim, bound: BoundMaterial, sources: &mut Vec<Option<usize>>) -> Result<SetLook> {
    let find = |name: Option<&String>| name.map_or(Ok(None), |name| UsdPrimvar::find(shape, name));
    let mut color = find(bound.color_primvar.as_ref().map(|(name, _)| name))?;
    let mut opacity = find(bound.opacity_primvar.as_ref())?;
    sources.extend([&color, &opacity].map(|primvar| primvar.as_ref().map(|primvar| primvar.owner)));

    let mut material = Material::clone(&bound.material);
    if let Some((_, fallback)) = bound.color_primvar
        && let Some(rgb) = take_constant(&mut color, fallback, shape.rest_time())?
    {
        material.base_color = rgb.max(Vec3::ZERO).extend(material.base_color.w);
    }
    let constant_opacity = take_constant(&mut opacity, Vec3::ONE, shape.rest_time())?;
    material.base_color.w *= constant_opacity.map_or(1.0, |opacity| opacity.x.clamp(0.0, 1.0));
    let is_see_through = match &opacity {
        Some(opacity) => opacity.is_animated() || opacity.flat_at(shape.rest_time())?.iter().any(|&value| value < 1.0),
        None => material.base_color.w < 1.0,
    };
    if is_see_through && material.alpha == Alpha::Opaque {
        material.alpha = Alpha::Blend;
    }
    let is_unchanged = material.base_color == bound.material.base_color && material.alpha == bound.material.alpha;
    let is_subset = owner.id() != shape.id();
    Ok(SetLook {
        face_set: FaceSet {
            name: if is_subset { owner.name().to_owned() } else { String::new() },
            material: if is_unchanged { bound.material } else { Arc::new(material) },
        },
        faces: if is_subset { owner.attribute("indices")? } else { None },
        color,
        opacity: if is_see_through { opacity } else { None },
    })
}

/// Takes the value out of a primvar that is the same everywhere and at all times, or that is absent.
fn take_constant(primvar: &mut Option<UsdPrimvar>, fallback: Vec3, time: f64) -> Result<Option<Vec3>> {
    if primvar.as_ref().is_some_and(|primvar| primvar.scope != Scope::Mesh || primvar.is_animated()) {
        return Ok(None);
    }
    let values = primvar.take().map_or(Ok(None), |primvar| primvar.at(time, Vec3::from))?;
    let value = values.and_then(|values| values.values.get(*values.indices.first().unwrap_or(&0) as usize).copied());
    Ok(Some(value.filter(|value| value.is_finite()).unwrap_or(fallback)))
}

/// The UV set that a material names, or else the shape's first, for a texture that a scene gives it.
fn uvs(shape: &Prim, wanted: Option<&String>) -> Result<Option<UsdPrimvar>> {
    if let Some(uvs) = wanted.map_or(Ok(None), |name| UsdPrimvar::find(shape, name))? {
        return Ok(Some(uvs));
    }
    let mut names: Vec<String> = UV_SETS.iter().map(|name| format!("primvars:{name}")).collect();
    for name in shape.property_names()?.into_iter().filter(|name| name.starts_with("primvars:")) {
        if shape.property_metadata(&name, "typeName")?.into_string().is_some_and(|kind| kind.starts_with("texCoord")) {
            names.push(name);
        }
    }
    names.iter().find_map(|name| UsdPrimvar::read(shape, name, Scope::Mesh).transpose()).transpose()
}
