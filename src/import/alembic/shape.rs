//! Alembic's `PolyMesh`, `SubD`, `Curve` and `Points`, read one sample at a time.

use super::geom_param::{GeomParam, MeshCounts};
use super::property::{Compound, Number, Property, merged_times, numbers_or_none};
use super::tables::Tables;
use crate::base::diagnostic::Result;
use crate::import::curves::{CurveBasis, CurveWrap, polylines};
use crate::model::{BoundaryRule, CacheReader, Polygons, Primvar, SubdivisionTags, UvRule, Variation, crease_edges};
use glam::Vec3;
use std::collections::HashMap;
use std::sync::OnceLock;

/// Degrees. A polygon mesh without normals has hard edges where it bends by more, as Houdini shows it.
const CUSP_ANGLE: f32 = 60.0;

/// The properties that say how many points there are, and how they are joined.
const TOPOLOGY: [&str; 3] = [".faceCounts", ".faceIndices", "nVertices"];
/// The other properties that are read, besides geom params.
const TAGS: [&str; 9] = [
    ".creaseIndices",
    ".creaseLengths",
    ".creaseSharpnesses",
    ".cornerIndices",
    ".cornerSharpnesses",
    ".holes",
    ".interpolateBoundary",
    ".faceVaryingInterpolateBoundary",
    "curveBasisAndType",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShapeKind {
    PolyMesh,
    SubD,
    Curve,
    Points,
}

pub struct ShapeReader {
    kind: ShapeKind,
    properties: HashMap<&'static str, Property>,
    normals: Option<GeomParam>,
    uvs: Option<GeomParam>,
    colors: Option<GeomParam>,
    /// The faces of each named face set.
    face_sets: Vec<Option<Property>>,
    /// The seconds of each sample.
    pub times: Vec<f64>,
    /// Those of the first mesh that was read, which hold for all while only the points vary.
    counts: OnceLock<MeshCounts>,
}

impl ShapeReader {
    pub fn new(kind: ShapeKind, schema: &Compound, face_sets: Vec<Option<Property>>, tables: &Tables) -> Result<Self> {
        let names = ["P"].into_iter().chain(TOPOLOGY).chain(TAGS);
        let mut reader = Self {
            kind,
            properties: names.filter_map(|name| Some((name, schema.property(name)?))).collect(),
            normals: None,
            uvs: None,
            colors: None,
            face_sets,
            times: Vec::new(),
            counts: OnceLock::new(),
        };
        if matches!(kind, ShapeKind::PolyMesh | ShapeKind::SubD) {
            reader.find_geom_params(schema, tables)?;
        }
        let normals = reader.normals.iter().flat_map(GeomParam::properties);
        reader.times = merged_times(reader.properties.values().chain(reader.attributes()).chain(normals));
        Ok(reader)
    }

    fn find_geom_params(&mut self, schema: &Compound, tables: &Tables) -> Result<()> {
        self.normals = GeomParam::find(schema, "N", tables)?;
        self.uvs = GeomParam::find(schema, "uv", tables)?;
        for member in &schema.compound(".arbGeomParams", tables)?.0 {
            let Some(param) = GeomParam::of(member, tables)? else { continue };
            // `Cd` and `Cs` are the surface colour in Houdini and RenderMan. Other colour sets are often masks.
            let is_shown = ["Cd", "Cs"].contains(&member.name.as_str()) || param.is_current_color_set();
            if param.is_color_set() && is_shown && self.colors.is_none() {
                self.colors = Some(param);
            } else if param.is_uv_set() && self.uvs.is_none() {
                self.uvs = Some(param);
            }
        }
        Ok(())
    }

    fn attributes(&self) -> impl Iterator<Item = &Property> {
        let params = self.uvs.iter().chain(&self.colors).flat_map(GeomParam::properties);
        let tags = TAGS.iter().filter_map(|name| self.properties.get(name));
        params.chain(tags).chain(self.face_sets.iter().flatten())
    }

    fn positions(&self) -> Option<&Property> {
        self.properties.get("P")
    }

    pub fn has_colors(&self) -> bool {
        self.colors.is_some()
    }

    pub fn variation(&self) -> Variation {
        let mut topology = TOPOLOGY.iter().filter_map(|name| self.properties.get(name));
        if self.kind == ShapeKind::Points || topology.any(Property::varies) {
            Variation::Topology
        } else if self.attributes().any(Property::varies) {
            Variation::Attributes
        } else {
            Variation::Points
        }
    }

    fn numbers<N: Number>(&self, name: &str, seconds: f64) -> Result<Vec<N>> {
        numbers_or_none(self.properties.get(name), seconds)
    }

    fn control_points(&self, seconds: f64) -> Result<Vec<Vec3>> {
        self.positions().map_or(Ok(Vec::new()), |positions| positions.vectors(seconds))
    }

    fn mesh(&self, seconds: f64) -> Result<Polygons> {
        let mut mesh = Polygons {
            points: self.control_points(seconds)?,
            face_sizes: self.numbers(".faceCounts", seconds)?,
            corner_points: self.numbers(".faceIndices", seconds)?,
            is_clockwise: true,
            holes: self.numbers(".holes", seconds)?,
            subdivision: self.subdivision_tags(seconds)?,
            ..Polygons::default()
        };
        let counts = MeshCounts::of(&mesh);
        self.counts.get_or_init(|| counts);
        mesh.normals = self.normals.as_ref().map_or(Ok(None), |normals| normals.read(seconds, &counts))?;
        mesh.uvs = self.uvs.as_ref().map_or(Ok(None), |uvs| uvs.read(seconds, &counts))?;
        mesh.colors = self.colors.as_ref().map_or(Ok(None), |colors| colors.read_colors(seconds, &counts))?;
        mesh.face_sets = self.set_of_each_face(mesh.face_sizes.len(), seconds)?;
        mesh.check()?;
        if mesh.normals.is_none() {
            mesh.compute_normals((self.kind == ShapeKind::PolyMesh).then_some(CUSP_ANGLE));
        }
        Ok(mesh)
    }

    /// Set 0 holds the faces that are in no named set. Where sets overlap, the later one wins.
    fn set_of_each_face(&self, face_count: usize, seconds: f64) -> Result<Vec<u32>> {
        let mut sets = vec![0; if self.face_sets.is_empty() { 0 } else { face_count }];
        for (index, faces) in self.face_sets.iter().enumerate() {
            for face in numbers_or_none::<u32>(faces.as_ref(), seconds)? {
                // Blender writes a set once, even for a mesh that loses faces later.
                if let Some(set) = sets.get_mut(face as usize) {
                    *set = index as u32 + 1;
                }
            }
        }
        Ok(sets)
    }

    /// The rules are numbered as in RenderMan.
    fn subdivision_tags(&self, seconds: f64) -> Result<SubdivisionTags> {
        let rule = |name| self.numbers::<u32>(name, seconds).map(|numbers| numbers.first().copied());
        let corners = self.numbers(".cornerIndices", seconds)?.into_iter();
        Ok(SubdivisionTags {
            boundary: match rule(".interpolateBoundary")? {
                Some(2) => BoundaryRule::EdgeOnly,
                // Alembic writes 0 where no rule was given. As RenderMan's "none", it would drop every border face.
                _ => BoundaryRule::EdgeAndCorner,
            },
            uv_boundary: match rule(".faceVaryingInterpolateBoundary")? {
                Some(0) => UvRule::All,
                Some(2) => UvRule::None,
                Some(3) => UvRule::Boundaries,
                _ => UvRule::CornersPlus1,
            },
            creases: crease_edges(
                &self.numbers(".creaseIndices", seconds)?,
                &self.numbers(".creaseLengths", seconds)?,
                &self.numbers(".creaseSharpnesses", seconds)?,
            )?,
            corners: corners.zip(self.numbers(".cornerSharpnesses", seconds)?).collect(),
            ..SubdivisionTags::default()
        })
    }

    fn curves(&self, seconds: f64) -> Result<Polygons> {
        // The type is cubic, linear or of varying order. The basis is none, Bézier, B-spline or Catmull-Rom.
        let (basis, is_periodic) = match self.numbers::<u32>("curveBasisAndType", seconds)?[..] {
            [0, wrap, 1, ..] => (CurveBasis::Bezier, wrap == 1),
            [0 | 2, wrap, 2, ..] => (CurveBasis::BSpline, wrap == 1),
            [0, wrap, 3, ..] => (CurveBasis::CatmullRom, wrap == 1),
            [_, wrap, ..] => (CurveBasis::Linear, wrap == 1),
            _ => (CurveBasis::Linear, false),
        };
        // Maya's and Blender's open curves reach their end points.
        let wrap = if is_periodic { CurveWrap::Periodic } else { CurveWrap::Pinned };
        let lines = polylines(&self.control_points(seconds)?, &self.numbers("nVertices", seconds)?, basis, wrap)?;
        lines.check().map(|()| lines)
    }
}

impl CacheReader for ShapeReader {
    fn polygons(&self, sample: usize) -> Result<Polygons> {
        let seconds = self.times[sample];
        match self.kind {
            ShapeKind::PolyMesh | ShapeKind::SubD => self.mesh(seconds),
            ShapeKind::Curve => self.curves(seconds),
            ShapeKind::Points => {
                let dots = Polygons::dots(self.control_points(seconds)?);
                dots.check().map(|()| dots)
            }
        }
    }

    fn points(&self, sample: usize) -> Result<Vec<Vec3>> {
        match self.kind {
            ShapeKind::Curve => Ok(self.curves(self.times[sample])?.points),
            _ => self.control_points(self.times[sample]),
        }
    }

    fn normals(&self, sample: usize) -> Result<Option<Primvar<Vec3>>> {
        let counts = self.counts.get().copied().unwrap_or_default();
        self.normals.as_ref().map_or(Ok(None), |normals| normals.read(self.times[sample], &counts))
    }
}
