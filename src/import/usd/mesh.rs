//! A `Mesh` prim's faces, points, normals and subdivision tags at a time.

use super::primvar::UsdPrimvar;
use super::stage::{Attribute, Prim, list_at};
use crate::base::diagnostic::{Error, Result, ensure};
use crate::model::{BoundaryRule, Polygons, Scope, Smoothing, SubdivisionTags, UvRule, crease_edges};
use glam::Vec3;

/// OpenSubdiv keeps an edge or a point sharp at every level from this sharpness up.
const INFINITELY_SHARP: f32 = 10.0;

pub struct UsdMesh {
    pub points: Option<Attribute>,
    pub normals: Option<UsdPrimvar>,
    /// The file calls the mesh a subdivision surface.
    pub is_smooth: bool,
    face_sizes: Option<Attribute>,
    corner_points: Option<Attribute>,
    holes: Option<Attribute>,
    is_clockwise: bool,
    boundary: BoundaryRule,
    uv_boundary: UvRule,
    crease_points: Option<Attribute>,
    crease_lengths: Option<Attribute>,
    crease_sharpnesses: Option<Attribute>,
    sharp_points: Option<Attribute>,
    point_sharpnesses: Option<Attribute>,
}

impl UsdMesh {
    pub fn read(prim: &Prim) -> Result<Self> {
        let is_smooth = !matches!(prim.token("subdivisionScheme")?.as_deref(), Some("none" | "bilinear"));
        // A subdivision surface ignores `normals`, but Hydra shows `primvars:normals` on any mesh.
        let normals = match UsdPrimvar::read(prim, "primvars:normals", Scope::Mesh)? {
            None if !is_smooth => UsdPrimvar::read(prim, "normals", Scope::Point)?,
            primvar => primvar,
        };
        let boundary = match prim.token("interpolateBoundary")?.as_deref() {
            Some("none") => BoundaryRule::None,
            Some("edgeOnly") => BoundaryRule::EdgeOnly,
            _ => BoundaryRule::EdgeAndCorner,
        };
        let uv_boundary = match prim.token("faceVaryingLinearInterpolation")?.as_deref() {
            Some("none") => UvRule::None,
            Some("cornersOnly") => UvRule::CornersOnly,
            Some("cornersPlus2") => UvRule::CornersPlus2,
            Some("boundaries") => UvRule::Boundaries,
            Some("all") => UvRule::All,
            _ => UvRule::CornersPlus1,
        };
        Ok(Self {
            points: prim.attribute("points")?,
            normals,
            is_smooth,
            face_sizes: prim.attribute("faceVertexCounts")?,
            corner_points: prim.attribute("faceVertexIndices")?,
            holes: prim.attribute("holeIndices")?,
            is_clockwise: prim.token("orientation")?.as_deref() == Some("leftHanded"),
            boundary,
            uv_boundary,
            crease_points: prim.attribute("creaseIndices")?,
            crease_lengths: prim.attribute("creaseLengths")?,
            crease_sharpnesses: prim.attribute("creaseSharpnesses")?,
            sharp_points: prim.attribute("cornerIndices")?,
            point_sharpnesses: prim.attribute("cornerSharpnesses")?,
        })
    }

    pub fn topology(&self) -> impl Iterator<Item = &Attribute> {
        [&self.face_sizes, &self.corner_points, &self.holes].into_iter().flatten()
    }

    pub fn tags(&self) -> impl Iterator<Item = &Attribute> {
        let creases = [&self.crease_points, &self.crease_lengths, &self.crease_sharpnesses];
        creases.into_iter().chain([&self.sharp_points, &self.point_sharpnesses]).flatten()
    }

    pub fn points_at(&self, time: f64) -> Result<Vec<Vec3>> {
        Ok(list_at(&self.points, time)?.into_vectors())
    }

    /// The mesh without its primvars.
    pub fn at(&self, time: f64) -> Result<Polygons> {
        let points = self.points_at(time)?;
        if points.is_empty() {
            return Ok(Polygons::default());
        }
        let indices = |attribute| list_at(attribute, time).map(|value| value.into_indices());
        let sharpnesses = |attribute| {
            let values = list_at(attribute, time)?.into_floats();
            Ok::<Vec<f32>, Error>(values.into_iter().map(|value| value.min(INFINITELY_SHARP)).collect())
        };
        let creases = crease_edges(
            &indices(&self.crease_points)?,
            &indices(&self.crease_lengths)?,
            &sharpnesses(&self.crease_sharpnesses)?,
        )?;
        let sharp_points = indices(&self.sharp_points)?;
        let point_sharpnesses = sharpnesses(&self.point_sharpnesses)?;
        ensure!(sharp_points.len() <= point_sharpnesses.len(), "the sharp corners have too few sharpnesses");
        let corners = sharp_points.into_iter().zip(point_sharpnesses).collect();
        Ok(Polygons {
            points,
            face_sizes: indices(&self.face_sizes)?,
            corner_points: indices(&self.corner_points)?,
            holes: indices(&self.holes)?,
            is_clockwise: self.is_clockwise,
            subdivision: SubdivisionTags {
                smoothing: if self.is_smooth { Smoothing::Allowed } else { Smoothing::Declined },
                boundary: self.boundary,
                uv_boundary: self.uv_boundary,
                creases,
                corners,
            },
            ..Polygons::default()
        })
    }
}
