//! A model as its file's own points, so that meshes can be matched whatever an importer made of their normals and UVs.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::character::anim::Pose;
use crate::character::deform::Deformer;
use crate::model::Model;
use glam::{Affine3A, DMat3, DQuat, DVec3, Vec3};
use nalgebra::Matrix3;
use std::sync::OnceLock;

pub struct Points {
    /// At rest, in model space.
    pub places: Vec<Vec3>,
    /// For each vertex of all parts in turn.
    pub of_vertices: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    /// As `Mesh::diagonals`, for all triangles.
    diagonals: Vec<u8>,
    /// Each is its two points, then a bit for a diagonal.
    edges: OnceLock<Vec<u64>>,
}

impl Points {
    pub fn of(model: &Model) -> Result<Self> {
        let rest = Pose::rest(model);
        let parts = Deformer::default().deform(
            model,
            &rest.model_from_nodes(model),
            &rest.morphs,
            &vec![true; rest.locals.len()],
        );
        // The parts on one node are one mesh's materials, and share its points.
        let (mut numbers, mut places, mut first, mut end) = (Vec::new(), Vec::new(), 0, 0);
        for (index, part) in parts.iter().enumerate() {
            if index == 0 || part.mesh.points.is_empty() || model.parts[index - 1].node != model.parts[index].node {
                first = end;
            }
            for (vertex, &position) in part.vertices.positions.iter().enumerate() {
                let number = first + part.mesh.points.get(vertex).map_or(vertex, |&point| point as usize);
                end = end.max(number + 1);
                places.resize(end, None);
                places[number] = Some(part.model_from_vertices.transform_point3(position));
                numbers.push(number);
            }
        }
        let ranks: Vec<u32> = places
            .iter()
            .scan(0, |count, place| Some(std::mem::replace(count, *count + u32::from(place.is_some()))))
            .collect();
        let of_vertices = numbers.into_iter().map(|number| ranks[number]).collect();
        let points = Self::numbered(model, places.into_iter().flatten().collect(), of_vertices);
        ensure!(!points.triangles.is_empty(), "the file holds no polygons");
        Ok(points)
    }

    pub fn numbered(model: &Model, places: Vec<Vec3>, of_vertices: Vec<u32>) -> Self {
        let (mut triangles, mut diagonals, mut first) = (Vec::new(), Vec::new(), 0);
        for mesh in model.parts.iter().map(|part| &part.mesh) {
            triangles.extend(
                mesh.triangles().iter().map(|triangle| triangle.map(|vertex| of_vertices[first + vertex as usize])),
            );
            diagonals.extend(&mesh.diagonals);
            diagonals.resize(triangles.len(), 0);
            first += mesh.vertices.positions.len();
        }
        Self { places, of_vertices, triangles, diagonals, edges: OnceLock::new() }
    }

    fn has_polygons(&self) -> bool {
        self.diagonals.iter().any(|&bits| bits != 0)
    }

    /// Sorted. Which way a quad is cut depends on its shape, so its diagonal can be left out.
    fn edges(&self, with_diagonals: bool) -> impl Iterator<Item = u64> {
        let sorted = self.edges.get_or_init(|| {
            let triangles = self.triangles.iter().zip(&self.diagonals);
            let sides =
                triangles.flat_map(|(&[a, b, c], &bits)| [(b, c, bits & 1), (c, a, bits & 2), (a, b, bits & 4)]);
            let mut edges: Vec<u64> = sides
                .map(|(a, b, bit)| u64::from(a.min(b)) << 33 | u64::from(a.max(b)) << 1 | u64::from(bit != 0))
                .collect();
            edges.sort_unstable();
            edges.dedup();
            edges
        });
        sorted.iter().filter(move |&edge| with_diagonals || edge & 1 == 0).map(|edge| edge >> 1)
    }

    /// For each of our points, the one of `other` that it stands for. `name` is what to call us in the error.
    pub fn matched_in(&self, other: &Self, name: &str) -> Result<Vec<u32>> {
        let [counts, theirs] = [self, other].map(|points| (points.places.len(), points.triangles.len()));
        let holds = |whole: &Self, part: &Self| {
            let mut edges = whole.edges(true);
            // Against polygons, a mesh of triangles alone cannot say which of its edges are diagonals.
            whole.has_polygons() && !part.has_polygons()
                || part.edges(false).all(|edge| edges.find(|&other| other >= edge) == Some(edge))
        };
        if counts == theirs && (self.triangles == other.triangles || holds(self, other) && holds(other, self)) {
            return Ok((0..counts.0 as u32).collect());
        }
        // A glTF file splits its points at seams and numbers them anew, but keeps the order of the triangles.
        let by_corners = |from: &Self, to: &Self| {
            let mut matched = vec![u32::MAX; from.places.len()];
            let mut corners = from.triangles.as_flattened().iter().zip(to.triangles.as_flattened());
            corners
                .all(|(&ours, &theirs)| {
                    [u32::MAX, theirs].contains(&std::mem::replace(&mut matched[ours as usize], theirs))
                })
                .then_some(matched)
        };
        let inverted = || {
            let mut matched = vec![u32::MAX; counts.0];
            for (point, &ours) in by_corners(other, self)?.iter().enumerate().filter(|(_, ours)| **ours != u32::MAX) {
                let known = std::mem::replace(&mut matched[ours as usize], point as u32);
                other.places.get(known as usize).is_none_or(|place| *place == other.places[point]).then_some(())?;
            }
            Some(matched)
        };
        let matched = (counts.1 == theirs.1).then(|| by_corners(self, other).or_else(inverted)).flatten();
        matched.filter(|matched| !matched.contains(&u32::MAX)).ok_or_else(|| {
            let fault = if counts == theirs { ", and it joins them differently" } else { "" };
            Error::input(format!(
                "it has {} vertices and {} triangles; {name} has {} and {}{fault}",
                theirs.0, theirs.1, counts.0, counts.1
            ))
            .help("all meshes must share one topology: register them to one template first")
        })
    }

    /// The places of `other`, in our order.
    pub fn gathered_from(&self, other: &Self, name: &str) -> Result<Vec<Vec3>> {
        Ok(self.matched_in(other, name)?.into_iter().map(|point| other.places[point as usize]).collect())
    }
}

pub fn centroid(places: &[Vec3]) -> DVec3 {
    places.iter().map(|place| place.as_dvec3()).sum::<DVec3>() / places.len() as f64
}

/// The rigid motion that takes `from` nearest to `to` (Kabsch 1976).
pub fn alignment(from: &[Vec3], to: &[Vec3]) -> Affine3A {
    let [ours, theirs] = [from, to].map(centroid);
    let products = from.iter().zip(to).map(|(from, to)| (from.as_dvec3() - ours, to.as_dvec3() - theirs));
    let covariance: DMat3 = products.map(|(from, to)| DMat3::from_cols(to * from.x, to * from.y, to * from.z)).sum();
    // The singular values come falling, so a mirror is undone along the axis that matters least.
    let svd = Matrix3::from_column_slice(&covariance.to_cols_array()).svd(true, true);
    let [left, right] =
        [svd.u, svd.v_t].map(|axes| axes.map_or(DMat3::IDENTITY, |axes| DMat3::from_cols_slice(axes.as_slice())));
    let turn = DQuat::from_mat3(
        &(left * DMat3::from_diagonal(DVec3::new(1.0, 1.0, (left * right).determinant().signum())) * right),
    )
    .normalize();
    Affine3A::from_rotation_translation(turn.as_quat(), (theirs - turn * ours).as_vec3())
}
