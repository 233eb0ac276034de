//! A drawable prim as polygons at any time, and as meshes that are either still or a cache.

use super::curves::UsdCurves;
use super::looks::{SetLook, ShapeLook};
use super::mesh::UsdMesh;
use super::primvar::UsdPrimvar;
use super::shapes::ImplicitShape;
use super::stage::{Attribute, Prim, list_at};
use super::timing::StageTiming;
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use crate::model::{
    Cache, CacheReader, FaceSet, Mesh, Polygons, Primvar, Scope, Variation, triangulate, triangulate_cache,
};
use glam::{Vec2, Vec3, Vec4};

pub enum Gprim {
    Mesh(Box<UsdMesh>),
    Implicit(ImplicitShape),
    Curves(Box<UsdCurves>),
    Points(Option<Attribute>),
}

impl Gprim {
    /// Gives `None` for a prim of a type that is not drawn.
    pub fn read(prim: &Prim) -> Result<Option<Self>> {
        Ok(match prim.type_name() {
            "Mesh" => Some(Self::Mesh(Box::new(UsdMesh::read(prim)?))),
            "BasisCurves" | "NurbsCurves" => Some(Self::Curves(Box::new(UsdCurves::read(prim)?))),
            "Points" => Some(Self::Points(prim.attribute("points")?)),
            _ => ImplicitShape::read(prim)?.map(Self::Implicit),
        })
    }

    fn at(&self, time: f64) -> Result<Polygons> {
        match self {
            Self::Mesh(mesh) => mesh.at(time),
            Self::Implicit(shape) => shape.at(time),
            Self::Curves(curves) => curves.at(time),
            Self::Points(points) => Ok(Polygons::dots(list_at(points, time)?.into_vectors())),
        }
    }

    fn normals(&self) -> Option<&UsdPrimvar> {
        if let Self::Mesh(mesh) = self { mesh.normals.as_ref() } else { None }
    }

    /// Each attribute, with what varies if it is animated.
    fn attributes(&self) -> Vec<(&Attribute, Variation)> {
        match self {
            Self::Mesh(mesh) => {
                let points = mesh.points.iter().chain(mesh.normals.iter().flat_map(UsdPrimvar::attributes));
                let points = points.map(|attribute| (attribute, Variation::Points));
                let tags = mesh.tags().map(|attribute| (attribute, Variation::Attributes));
                points.chain(tags).chain(mesh.topology().map(|attribute| (attribute, Variation::Topology))).collect()
            }
            Self::Implicit(shape) => shape.attributes().map(|attribute| (attribute, Variation::Attributes)).collect(),
            Self::Curves(curves) => {
                let points = curves.points.iter().map(|attribute| (attribute, Variation::Points));
                points.chain(curves.counts.iter().map(|attribute| (attribute, Variation::Topology))).collect()
            }
            // Particles are born and die.
            Self::Points(points) => points.iter().map(|attribute| (attribute, Variation::Topology)).collect(),
        }
    }
}

struct GprimReader {
    gprim: Gprim,
    look: ShapeLook,
    /// The time code of each sample.
    times: Vec<f64>,
}

/// `place` names the file and the prim in errors that come after loading. `is_skinned` says that a skeleton deforms
/// the shape, whose vertices must then stay the same ones.
pub fn meshes(
    gprim: Gprim,
    look: ShapeLook,
    is_skinned: bool,
    timing: StageTiming,
    place: String,
    faults: &mut Warnings,
) -> Result<Vec<Mesh>> {
    let primvars = look.sets.iter().flat_map(|set| [&set.color, &set.opacity]).chain([&look.uvs]).flatten();
    let of_look = primvars.flat_map(UsdPrimvar::attributes).chain(look.sets.iter().flat_map(|set| &set.faces));
    let mut attributes = gprim.attributes();
    attributes.extend(of_look.map(|attribute| (attribute, Variation::Attributes)));
    attributes.retain(|(attribute, _)| attribute.is_animated());
    let varies = |kind: Variation| attributes.iter().any(|&(_, own)| own == kind);
    // A shape is gone while its points are blocked.
    let may_vanish = attributes.iter().any(|(attribute, _)| attribute.has_blocked_sample());
    let mut variation = Variation::Points;
    if varies(Variation::Topology) || may_vanish {
        variation = Variation::Topology;
    } else if varies(Variation::Attributes) && is_skinned {
        faults.push(Warning::new(
            WarningKind::UnreadAnimation,
            "under a skeleton, animated UVs, colours and subsets keep their first values",
        ));
    } else if varies(Variation::Attributes) {
        variation = Variation::Attributes;
    }
    let times = timing.key_times(attributes.iter().map(|&(attribute, _)| attribute), true)?;

    let face_sets: Vec<FaceSet> = look.sets.iter().map(|set| set.face_set.clone()).collect();
    let seconds = timing.seconds(&times);
    let reader = GprimReader { gprim, look, times };
    let first = reader.polygons_at(reader.times[0], faults)?;
    if seconds.len() == 1 {
        return Ok(triangulate(first, &face_sets));
    }
    if first.points.is_empty() {
        variation = Variation::Topology;
    }
    drop(first);
    Ok(triangulate_cache(Cache::new(Box::new(reader), place, seconds, variation)?, &face_sets))
}

impl CacheReader for GprimReader {
    fn polygons(&self, sample: usize) -> Result<Polygons> {
        self.polygons_at(self.times[sample], &mut Warnings::default())
    }

    fn points(&self, sample: usize) -> Result<Vec<Vec3>> {
        match &self.gprim {
            Gprim::Mesh(mesh) => mesh.points_at(self.times[sample]),
            other => Ok(other.at(self.times[sample])?.points),
        }
    }

    fn normals(&self, sample: usize) -> Result<Option<Primvar<Vec3>>> {
        self.gprim.normals().map_or(Ok(None), |normals| normals.at(self.times[sample], Vec3::from))
    }
}

impl GprimReader {
    /// A primvar that does not fit the shape is left out with a warning, as in Hydra.
    fn polygons_at(&self, time: f64, faults: &mut Warnings) -> Result<Polygons> {
        let mut polygons = self.gprim.at(time)?;
        polygons.check()?;
        if polygons.corner_points.is_empty() {
            return Ok(polygons);
        }
        polygons.face_sets = self.face_sets(polygons.face_sizes.len(), time)?;
        if let Gprim::Mesh(mesh) = &self.gprim {
            polygons.normals = self.fitted(&mesh.normals, &polygons, time, faults)?;
            if mesh.is_smooth && polygons.normals.is_none() {
                polygons.compute_normals(None);
            }
            let uvs = self.fitted(&self.look.uvs, &polygons, time, faults)?;
            polygons.uvs = uvs.map(|uvs| converted(uvs, |uv| Vec2::new(uv.x, uv.y)));
        }
        polygons.colors = self.colors(&polygons, time, faults)?;
        Ok(polygons)
    }

    fn face_sets(&self, face_count: usize, time: f64) -> Result<Vec<u32>> {
        if self.look.sets.len() == 1 {
            return Ok(Vec::new());
        }
        let mut sets = vec![0; face_count];
        for (index, set) in (0..).zip(&self.look.sets) {
            // A subset often stays as it is while the faces change, so it may name faces that are gone.
            for face in
                list_at(&set.faces, time)?.into_indices().into_iter().filter(|&face| (face as usize) < face_count)
            {
                sets[face as usize] = index;
            }
        }
        Ok(sets)
    }

    fn fitted(
        &self,
        source: &Option<UsdPrimvar>,
        polygons: &Polygons,
        time: f64,
        faults: &mut Warnings,
    ) -> Result<Option<Primvar<Vec3>>> {
        let Some(source) = source else { return Ok(None) };
        let Some(primvar) = source.at(time, Vec3::from)? else { return Ok(None) };
        let fitted = self.on_own_points(source, primvar, polygons, time);
        match fitted.and_then(|primvar| polygons.check_primvar("values", Some(&primvar)).map(|()| primvar)) {
            Ok(primvar) => Ok(Some(primvar)),
            Err(error) => {
                faults.push(Warning::of_error(
                    WarningKind::BrokenMesh,
                    error.context(format!("`{}` is left out", source.name)),
                ));
                Ok(None)
            }
        }
    }

    /// Curves are drawn through other points than their control points.
    fn on_own_points(
        &self,
        source: &UsdPrimvar,
        mut primvar: Primvar<Vec3>,
        polygons: &Polygons,
        time: f64,
    ) -> Result<Primvar<Vec3>> {
        let Gprim::Curves(curves) = &self.gprim else { return Ok(primvar) };
        if matches!(primvar.scope, Scope::Mesh | Scope::Face) {
            return Ok(primvar);
        }
        if !primvar.indices.is_empty() {
            primvar.values =
                primvar.indices.iter().map_while(|&index| primvar.values.get(index as usize).copied()).collect();
        }
        if source.is_varying || primvar.scope == Scope::Corner {
            return Ok(Primvar { indices: curves.varying_indices(polygons), ..primvar });
        }
        Ok(Primvar { scope: Scope::Point, values: curves.through(&primvar.values, time)?.points, indices: Vec::new() })
    }

    fn colors(&self, polygons: &Polygons, time: f64, faults: &mut Warnings) -> Result<Option<Primvar<Vec4>>> {
        let mut paints = Vec::new();
        for SetLook { color, opacity, .. } in &self.look.sets {
            paints.push([self.fitted(color, polygons, time, faults)?, self.fitted(opacity, polygons, time, faults)?]);
        }
        if paints.iter().flatten().all(Option::is_none) {
            return Ok(None);
        }
        if let [[color, None]] = &mut paints[..] {
            return Ok(color.take().map(|color| converted(color, |rgb| rgb.extend(1.0))));
        }
        // The primvars differ in scope or from set to set, so each corner gets its own colour.
        let mut values = Vec::with_capacity(polygons.corner_points.len());
        for (face, corners) in polygons.faces().enumerate() {
            let paint = &paints[polygons.face_sets.get(face).map_or(0, |&set| set as usize)];
            for corner in corners.map(|corner| polygons.face_corner(face, corner)) {
                let [color, opacity] =
                    paint.each_ref().map(|primvar| primvar.as_ref().map_or(Vec3::ONE, |primvar| primvar.at(corner)));
                values.push(color.extend(opacity.x));
            }
        }
        Ok(Some(Primvar { scope: Scope::Corner, values, indices: Vec::new() }))
    }
}

fn converted<T>(primvar: Primvar<Vec3>, convert: impl Fn(Vec3) -> T) -> Primvar<T> {
    Primvar {
        scope: primvar.scope,
        values: primvar.values.into_iter().map(convert).collect(),
        indices: primvar.indices,
    }
}
