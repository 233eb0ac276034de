//! Alembic's `GeomParam`: UVs, normals and colour sets, stored plain or with indices.

use super::property::{Compound, Member, Property, numbers_or_none};
use super::tables::{Metadata, Tables};
use crate::base::diagnostic::Result;
use crate::model::{Polygons, Primvar, Scope};
use glam::{Vec3, Vec4};

pub struct GeomParam {
    values: Property,
    indices: Option<Property>,
    metadata: Metadata,
}

impl GeomParam {
    pub fn find(compound: &Compound, name: &str, tables: &Tables) -> Result<Option<Self>> {
        compound.member(name).map_or(Ok(None), |member| Self::of(member, tables))
    }

    pub fn of(member: &Member, tables: &Tables) -> Result<Option<Self>> {
        let inner = member.compound(tables)?;
        let values = member.property().or_else(|| inner.property(".vals"));
        Ok(values.map(|values| Self { values, indices: inner.property(".indices"), metadata: member.metadata.clone() }))
    }

    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        std::iter::once(&self.values).chain(&self.indices)
    }

    pub fn is_uv_set(&self) -> bool {
        self.values.extent() == 2 && self.metadata.get("notUV") != Some("1")
    }

    pub fn is_color_set(&self) -> bool {
        matches!((self.metadata.get("interpretation"), self.values.extent()), (Some("rgb"), 3) | (Some("rgba"), 4))
    }

    /// Maya marks the colour set that it shows.
    pub fn is_current_color_set(&self) -> bool {
        self.metadata.get("mayaColorSet") == Some("1")
    }

    /// The values at a time. `None` if their number fits no part of `mesh`, as when a sample is left empty.
    pub fn read<V: bytemuck::Pod>(&self, seconds: f64, mesh: &MeshCounts) -> Result<Option<Primvar<V>>> {
        self.with_scope(self.values.vectors(seconds)?, seconds, mesh)
    }

    pub fn read_colors(&self, seconds: f64, mesh: &MeshCounts) -> Result<Option<Primvar<Vec4>>> {
        let colors: Vec<f32> = self.values.numbers(seconds)?;
        // Unpainted corners have no alpha, or are negative. A playblast shows their colour alone.
        let opaque = |color: &[f32]| Vec3::from_slice(color).max(Vec3::ZERO).extend(1.0);
        self.with_scope(colors.chunks_exact(self.values.extent()).map(opaque).collect(), seconds, mesh)
    }

    fn with_scope<V>(&self, values: Vec<V>, seconds: f64, mesh: &MeshCounts) -> Result<Option<Primvar<V>>> {
        let indices: Vec<u32> = numbers_or_none(self.indices.as_ref(), seconds)?;
        let count = if indices.is_empty() { values.len() } else { indices.len() };
        let stated = match self.metadata.get("geoScope") {
            Some("con") => Scope::Mesh,
            Some("uni") => Scope::Face,
            Some("var" | "vtx") => Scope::Point,
            _ => Scope::Corner,
        };
        // Some exporters state the wrong scope, so the count has the last word.
        let mut scopes = [stated, Scope::Corner, Scope::Point, Scope::Face, Scope::Mesh].into_iter();
        let scope = scopes.find(|&scope| !values.is_empty() && mesh.of_scope(scope) == count);
        Ok(scope.map(|scope| Primvar { scope, values, indices }))
    }
}

#[derive(Clone, Copy, Default)]
pub struct MeshCounts {
    faces: usize,
    points: usize,
    corners: usize,
}

impl MeshCounts {
    pub fn of(polygons: &Polygons) -> Self {
        Self { faces: polygons.face_sizes.len(), points: polygons.points.len(), corners: polygons.corner_points.len() }
    }

    fn of_scope(&self, scope: Scope) -> usize {
        match scope {
            Scope::Mesh => 1,
            Scope::Face => self.faces,
            Scope::Point => self.points,
            Scope::Corner => self.corners,
        }
    }
}
