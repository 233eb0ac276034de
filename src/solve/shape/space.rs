//! Choosing a body from a space, and making a model of it.

use super::normals::Shading;
use super::points::{Points, alignment};
use super::reshaping::{Skeletal, followed};
use super::tape::Tape;
use crate::base::diagnostic::Result;
use crate::base::math::Aabb;
use crate::model::{Measure, Mesh, Model, ShapeSpace, Skeleton, Skin, Track, Vertices};
use glam::{Affine3A, Vec3};
use nalgebra::{DMatrix, DVector};
use std::sync::Arc;

/// Standard deviations. A body further out along any component is outside the space.
const FARTHEST: f64 = 4.0;

pub struct ShapeBasis<'a> {
    model: &'a Model,
    pub stored: &'a ShapeSpace,
    mean: Points,
    components: Vec<Vec<Vec3>>,
}

impl<'a> ShapeBasis<'a> {
    /// `None` for a model that is no shape space.
    pub fn of(model: &'a Model) -> Option<Self> {
        let stored = model.shape_space.as_deref()?;
        let blank = vec![Vec3::ZERO; stored.points.iter().max().map_or(0, |&last| last as usize + 1)];
        let (mut mean, mut components, mut points) =
            (blank.clone(), vec![blank; stored.variances.len()], &stored.points[..]);
        for mesh in model.parts.iter().map(|part| &part.mesh) {
            mesh.vertices.positions.iter().zip(points).for_each(|(place, &point)| mean[point as usize] = *place);
            for (component, target) in components.iter_mut().zip(&mesh.morph_targets) {
                target
                    .deltas
                    .iter()
                    .for_each(|delta| component[points[delta.vertex as usize] as usize] = delta.position);
            }
            points = &points[mesh.vertices.positions.len()..];
        }
        Some(Self { model, stored, mean: Points::numbered(model, mean, stored.points.clone()), components })
    }

    fn places(&self, coefficients: &[f32]) -> Vec<Vec3> {
        sum(&self.mean.places, &self.components, coefficients)
    }

    pub fn random_coefficients(&self, seed: u64) -> Vec<f32> {
        (0..self.components.len() as u64).map(|index| crate::base::math::seeded_normal(seed, index)).collect()
    }

    /// The nearest body to a mesh, and the root mean square of its points' distances from that.
    pub fn project(&self, mesh: &Points) -> Result<(Vec<f32>, f32)> {
        let given = self.mean.gathered_from(mesh, "the shape space")?;
        let (mut coefficients, mut miss) = (Vec::new(), 0.0);
        // Aligning to the body found so far takes out the last of any rigid motion.
        for _ in 0..if self.stored.is_aligned { 4 } else { 1 } {
            let moved = if self.stored.is_aligned {
                alignment(&given, &self.places(&coefficients))
            } else {
                Affine3A::IDENTITY
            };
            let places: Vec<Vec3> = given.iter().map(|&place| moved.transform_point3(place)).collect();
            let along = |component: &Vec<Vec3>| {
                let products = component
                    .iter()
                    .zip(places.iter().zip(&self.mean.places))
                    .map(|(offset, (place, mean))| (offset.dot(place - mean), offset.length_squared()));
                let (product, square) =
                    products.fold((0.0, 1e-300), |sum, each| (sum.0 + f64::from(each.0), sum.1 + f64::from(each.1)));
                (product / square) as f32
            };
            coefficients = self.components.iter().map(along).collect();
            miss = (places.iter().zip(self.places(&coefficients)).map(|(a, b)| a.distance_squared(b)).sum::<f32>()
                / places.len() as f32)
                .sqrt();
        }
        Ok((coefficients, miss))
    }

    /// In the order of the space's measures.
    pub fn measure(&self, coefficients: &[f32]) -> Vec<f32> {
        let (tape, places) = (Tape::new(&self.mean.places, &self.mean.triangles), self.places(coefficients));
        self.stored.measures.iter().map(|(_, measure)| tape.read(*measure, &places).value(&places)).collect()
    }

    /// The body nearest to `prior`, in deviations, that has these measurements: `c = prior + Jᵀ (J Jᵀ + ε I)⁻¹ miss`, repeated as the
    /// tape moves. Where that would leave the space, ε grows until it does not.
    pub fn most_likely(&self, prior: &[f32], wanted: &[(Measure, f32)]) -> Vec<f32> {
        let tape = Tape::new(&self.mean.places, &self.mean.triangles);
        let start =
            DVector::from_fn(self.components.len(), |index, _| f64::from(prior.get(index).copied().unwrap_or(0.0)));
        let narrowed =
            |coefficients: &DVector<f64>| coefficients.iter().map(|&value| value as f32).collect::<Vec<f32>>();
        let mut coefficients = start.clone();
        for _ in 0..12 {
            let places = self.places(&narrowed(&coefficients));
            let readings: Vec<_> = wanted.iter().map(|(measure, _)| tape.read(*measure, &places)).collect();
            let slopes = DMatrix::from_fn(wanted.len(), start.len(), |row, column| {
                f64::from(readings[row].value(&self.components[column]))
            });
            let miss = DVector::from_fn(wanted.len(), |row, _| f64::from(wanted[row].1 - readings[row].value(&places)))
                + &slopes * (&coefficients - &start);
            let solve = |slack: f64| {
                Some(
                    &start
                        + slopes.tr_mul(
                            &(&slopes * slopes.transpose() + DMatrix::identity(wanted.len(), wanted.len()) * slack)
                                .cholesky()?
                                .solve(&miss),
                        ),
                )
            };
            let mut solutions = (0..400).filter_map(|step| solve(1e-9 * 1.15_f64.powi(step)));
            coefficients =
                solutions.find(|solution| solution.amax() <= FARTHEST.max(start.amax())).unwrap_or(start.clone());
        }
        narrowed(&coefficients)
    }

    /// The model with this body as its rest: meshes, joints, bind matrices and clips.
    pub fn shaped(&self, coefficients: &[f32]) -> Model {
        let (base, mut model) = (self.model, self.model.clone());
        let (places, lowest) = (self.places(coefficients), |places: &[Vec3]| Aabb::of(places.iter().copied()).min.y);
        let lift = Vec3::Y
            * if self.stored.is_aligned && !self.stored.joint_offsets.is_empty() {
                lowest(&self.mean.places) - lowest(&places)
            } else {
                0.0
            };
        let (skeleton, mut points) = (Skeletal::new(base, self.stored, coefficients, lift), &self.stored.points[..]);
        for part in &mut model.parts {
            let positions: Vec<Vec3> = points[..part.mesh.vertices.positions.len()]
                .iter()
                .map(|&point| places[point as usize] + lift)
                .collect();
            points = &points[positions.len()..];
            let normals = Shading::new(&part.mesh).normals(&part.mesh, &positions);
            part.mesh =
                Arc::new(Mesh { vertices: Arc::new(Vertices::new(positions, normals)), ..(*part.mesh).clone() });
            part.skin = part.skin.as_ref().map(|skin| {
                let binds = skin
                    .joints
                    .iter()
                    .zip(&skin.joint_from_mesh)
                    .map(|(&node, bind)| Affine3A::from_translation(-skeleton.in_own_space[node]) * *bind);
                Arc::new(Skin { joint_from_mesh: binds.collect(), ..(**skin).clone() })
            });
        }
        let mut nodes = base.skeleton.nodes().to_vec();
        nodes.iter_mut().zip(&skeleton.in_parent_space).for_each(|(node, offset)| node.rest.translation += *offset);
        model.clips = base
            .clips
            .iter()
            .map(|clip| Arc::new(followed(clip, [base.skeleton.nodes(), &nodes], skeleton.stride)))
            .collect();
        Model { skeleton: Skeleton::from_ordered(nodes), ..model }
    }

    /// Lets go of the morph targets, for a body whose shape does not change.
    pub fn freeze(model: &mut Model) {
        model
            .parts
            .iter_mut()
            .for_each(|part| (Arc::make_mut(&mut part.mesh).morph_targets, part.first_morph) = (Vec::new(), 0));
        (model.morphs, model.shape_space) = (Vec::new(), None);
        model
            .clips
            .iter_mut()
            .for_each(|clip| Arc::make_mut(clip).channels.retain(|channel| !matches!(channel.track, Track::Morph(_))));
    }
}

pub fn sum(start: &[Vec3], components: &[Vec<Vec3>], coefficients: &[f32]) -> Vec<Vec3> {
    let mut sum = start.to_vec();
    for (component, &coefficient) in components.iter().zip(coefficients).filter(|(_, coefficient)| **coefficient != 0.0)
    {
        sum.iter_mut().zip(component).for_each(|(place, offset)| *place += *offset * coefficient);
    }
    sum
}
