//! A mesh as its file holds it, before it is cut into triangles.

use crate::base::diagnostic::{Result, bail, ensure};
use crate::base::limits::{self, check_numbers};
use glam::{Vec2, Vec3, Vec4};
use std::ops::Range;

/// Faces over shared points, in the mesh's own space and the file's unit. `check` must pass before any other use.
#[derive(Clone, Debug, Default)]
pub struct Polygons {
    pub kind: FaceKind,
    pub points: Vec<Vec3>,
    /// The number of corners of each face.
    pub face_sizes: Vec<u32>,
    /// The point at each corner, face after face.
    pub corner_points: Vec<u32>,
    /// True if the corners run clockwise as seen from outside.
    pub is_clockwise: bool,
    /// Without normals, the faces are shaded flat.
    pub normals: Option<Primvar<Vec3>>,
    /// True if `compute_normals` made the normals, so that they can be made again for other points.
    pub has_computed_normals: bool,
    /// The origin is at a texture's bottom left.
    pub uvs: Option<Primvar<Vec2>>,
    /// Linear, with alpha.
    pub colors: Option<Primvar<Vec4>>,
    /// The face set of each face, which chooses its material. If this is empty, all faces are in set 0.
    pub face_sets: Vec<u32>,
    /// The faces that are not drawn. Those of an FBX file are drawn until the mesh is subdivided, as in Maya.
    pub holes: Vec<u32>,
    pub subdivision: SubdivisionTags,
}

/// What a run of corners stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FaceKind {
    #[default]
    Polygon,
    /// An open line through the corners, such as a hair guide.
    Polyline,
    /// A dot at each corner, such as a particle.
    Dots,
}

/// What shapes a mesh when it is subdivided, in OpenSubdiv's terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SubdivisionTags {
    pub smoothing: Smoothing,
    pub boundary: BoundaryRule,
    pub uv_boundary: UvRule,
    /// The two points of each creased edge, and its sharpness. From 10 up, it stays sharp at every level.
    pub creases: Vec<([u32; 2], f32)>,
    /// Each sharp point, and its sharpness.
    pub corners: Vec<(u32, f32)>,
}

/// Whether a mesh is meant to be subdivided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Smoothing {
    /// The file says so, or does not say. Studios often publish a cage as a plain mesh.
    #[default]
    Allowed,
    /// The file says that it is not. Some programs write that on every mesh, so it counts only beside an allowed mesh.
    Declined,
    /// The polygons stand for an exact shape, such as a USD `Cube`.
    Never,
}

/// What stays sharp along an open border.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BoundaryRule {
    None,
    EdgeOnly,
    #[default]
    EdgeAndCorner,
}

/// Where UVs are interpolated linearly, not smoothly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UvRule {
    None,
    CornersOnly,
    #[default]
    CornersPlus1,
    CornersPlus2,
    Boundaries,
    All,
}

/// A value that varies over a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Primvar<T> {
    pub scope: Scope,
    pub values: Vec<T>,
    /// The index in `values` for each element of the scope. If this is empty, the values are in the scope's order.
    pub indices: Vec<u32>,
}

/// The elements that each have a value of a primvar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Mesh,
    Face,
    Point,
    Corner,
}

/// One corner of one face. Each field is an index into the whole mesh.
#[derive(Clone, Copy, Debug)]
pub struct FaceCorner {
    pub face: u32,
    pub corner: u32,
    pub point: u32,
}

impl<T: Copy> Primvar<T> {
    /// The index in `values` of a corner's value.
    pub fn index(&self, at: FaceCorner) -> usize {
        let element = match self.scope {
            Scope::Mesh => 0,
            Scope::Face => at.face,
            Scope::Point => at.point,
            Scope::Corner => at.corner,
        };
        *self.indices.get(element as usize).unwrap_or(&element) as usize
    }

    pub fn at(&self, at: FaceCorner) -> T {
        self.values[self.index(at)]
    }
}

impl Polygons {
    /// A dot at each point.
    pub fn dots(points: Vec<Vec3>) -> Self {
        let count = points.len() as u32;
        let face_sizes = vec![count];
        Self { kind: FaceKind::Dots, points, face_sizes, corner_points: (0..count).collect(), ..Self::default() }
    }

    /// The corners of each face.
    pub fn faces(&self) -> impl Iterator<Item = Range<usize>> {
        self.face_sizes.iter().scan(0, |end, &size| {
            let start = *end;
            *end += size as usize;
            Some(start..*end)
        })
    }

    pub fn face_corner(&self, face: usize, corner: usize) -> FaceCorner {
        FaceCorner { face: face as u32, corner: corner as u32, point: self.corner_points[corner] }
    }

    /// Refuses counts that disagree, indices out of range and numbers that are not finite.
    pub fn check(&self) -> Result<()> {
        limits::VERTICES.check(self.points.len())?;
        limits::INDICES.check(self.corner_points.len())?;
        check_numbers(bytemuck::cast_slice(&self.points))?;
        let corners: u64 = self.face_sizes.iter().map(|&size| u64::from(size)).sum();
        let indices = self.corner_points.len();
        ensure!(corners == indices as u64, "the faces have {corners} corners, but there are {indices} point indices");
        let faces = self.face_sizes.len();
        ensure!([0, faces].contains(&self.face_sets.len()), "the face sets do not match the {faces} faces");
        let SubdivisionTags { creases, corners, .. } = &self.subdivision;
        check_indices("a face", "point", self.corner_points.iter(), self.points.len())?;
        check_indices("a crease", "point", creases.iter().flat_map(|crease| &crease.0), self.points.len())?;
        check_indices("a sharp corner", "point", corners.iter().map(|corner| &corner.0), self.points.len())?;
        check_indices("a hole", "face", self.holes.iter(), faces)?;
        let sharpnesses = creases.iter().map(|crease| crease.1).chain(corners.iter().map(|corner| corner.1));
        check_numbers(&sharpnesses.collect::<Vec<_>>())?;
        self.check_primvar("normals", self.normals.as_ref())?;
        self.check_primvar("UVs", self.uvs.as_ref())?;
        self.check_primvar("colours", self.colors.as_ref())
    }

    /// Refuses a primvar that lacks a finite value for some element of its scope.
    pub fn check_primvar<T: bytemuck::Pod>(&self, name: &str, primvar: Option<&Primvar<T>>) -> Result<()> {
        let Some(Primvar { scope, values, indices }) = primvar else { return Ok(()) };
        let (needed, elements) = match scope {
            Scope::Mesh => (1, "mesh"),
            Scope::Face => (self.face_sizes.len(), "faces"),
            Scope::Point => (self.points.len(), "points"),
            Scope::Corner => (self.corner_points.len(), "corners"),
        };
        let given = if indices.is_empty() { values.len() } else { indices.len() };
        ensure!(given >= needed, "there are {given} {name} for {needed} {elements}");
        check_indices(&format!("an index of the {name}"), "value", indices.iter(), values.len())?;
        check_numbers(bytemuck::cast_slice(values)).map_err(|error| error.context(format!("the {name}")))
    }
}

fn check_indices<'a>(user: &str, element: &str, indices: impl Iterator<Item = &'a u32>, count: usize) -> Result<()> {
    match indices.max() {
        // Files store these as signed numbers.
        Some(&index) if index as usize >= count => {
            bail!("{user} names {element} {}, but there are only {count}", index.cast_signed())
        }
        _ => Ok(()),
    }
}

/// The edges of creases that are stored as chains of points, as in USD and Alembic. `lengths` counts each chain's
/// points. There is one sharpness for each chain, or one for each edge.
pub fn crease_edges(mut points: &[u32], lengths: &[u32], sharpnesses: &[f32]) -> Result<Vec<([u32; 2], f32)>> {
    let mut edges = Vec::new();
    for (chain, &length) in lengths.iter().enumerate() {
        let Some(own) = points.split_off(..length as usize) else { bail!("the creases have too few points") };
        for edge in own.windows(2) {
            let index = if sharpnesses.len() == lengths.len() { chain } else { edges.len() };
            let Some(&sharpness) = sharpnesses.get(index) else { bail!("the creases have too few sharpnesses") };
            edges.push(([edge[0], edge[1]], sharpness));
        }
    }
    Ok(edges)
}
