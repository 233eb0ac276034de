//! Chooses a body from a shape space, and makes a model of it.

use super::alignment::{lowest_height, rigid_alignment};
use super::components::combine;
use super::normals::SmoothingGroups;
use super::points::Points;
use super::reshaping::{SkeletonChange, adapt_clip};
use super::tape::{Tape, TapePath};
use crate::base::diagnostic::Result;
use crate::base::math::seeded_normal;
use crate::model::{Measure, Mesh, Model, ShapeSpace, Skeleton, Track, Vertices};
use glam::{Affine3A, Vec3};
use nalgebra::{DMatrix, DVector};
use std::sync::Arc;

/// A body that is more than this many standard deviations out along any component is outside the space.
const MAX_DEVIATIONS: f64 = 4.0;
/// A mesh is aligned and projected this many times. Each round aligns it to a body that is more like it.
const ALIGNMENT_ROUNDS: usize = 4;
/// The tape's path changes with the body, so the fit to measurements is repeated this many times.
const MEASUREMENT_ROUNDS: usize = 12;
/// The damping ε starts too small to have any effect. It grows in small steps, so that the result stays close to the
/// edge of the space. The last step is large enough to keep any body at its prior.
const MIN_DAMPING: f64 = 1e-9;
const DAMPING_GROWTH: f64 = 1.15;
const MAX_DAMPING_STEPS: i32 = 400;

/// A model's shape space, unpacked into one position or offset for each point.
pub struct ShapeBasis<'a> {
    model: &'a Model,
    pub stored: &'a ShapeSpace,
    mean: Points,
    components: Vec<Vec<Vec3>>,
}

impl<'a> ShapeBasis<'a> {
    /// Gives `None` for a model that is not a shape space.
    pub fn of(model: &'a Model) -> Option<Self> {
        let stored = model.shape_space.as_deref()?;
        let point_count = stored.points.iter().max().map_or(0, |&last| last as usize + 1);
        let mut mean = vec![Vec3::ZERO; point_count];
        let mut components = vec![mean.clone(); stored.variances.len()];
        let mut points = &stored.points[..];
        for mesh in model.parts.iter().map(|part| &part.mesh) {
            for (position, &point) in mesh.vertices.positions.iter().zip(points) {
                mean[point as usize] = *position;
            }
            for (component, target) in components.iter_mut().zip(&mesh.morph_targets) {
                for delta in &target.deltas {
                    component[points[delta.vertex as usize] as usize] = delta.position;
                }
            }
            points = &points[mesh.vertices.positions.len()..];
        }
        Some(Self { model, stored, mean: Points::numbered(model, mean, stored.points.clone()), components })
    }

    fn positions(&self, coefficients: &[f32]) -> Vec<Vec3> {
        combine(&self.mean.places, &self.components, coefficients)
    }

    fn tape(&self) -> Tape {
        Tape::new(&self.mean.places, &self.mean.triangles)
    }

    /// Draws each coefficient from the standard normal distribution.
    pub fn random_coefficients(&self, seed: u64) -> Vec<f32> {
        (0..self.components.len() as u64).map(|index| seeded_normal(seed, index)).collect()
    }

    /// The coefficients of the body that is nearest to a mesh, and the root mean square distance between the two.
    pub fn project(&self, mesh: &Points) -> Result<(Vec<f32>, f32)> {
        let given = self.mean.gathered_from(mesh, "the shape space")?;
        if !self.stored.is_aligned {
            return Ok(self.project_positions(&given));
        }
        let mut coefficients = Vec::new();
        let mut error = 0.0;
        for _ in 0..ALIGNMENT_ROUNDS {
            let transform = rigid_alignment(&given, &self.positions(&coefficients));
            let aligned: Vec<Vec3> = given.iter().map(|&position| transform.transform_point3(position)).collect();
            (coefficients, error) = self.project_positions(&aligned);
        }
        Ok((coefficients, error))
    }

    fn project_positions(&self, positions: &[Vec3]) -> (Vec<f32>, f32) {
        // The components are orthogonal, so each coefficient is found by itself.
        let coefficient_of = |component: &Vec<Vec3>| {
            let mut product = 0.0;
            let mut square = 1e-300;
            for (offset, (position, mean)) in component.iter().zip(positions.iter().zip(&self.mean.places)) {
                product += f64::from(offset.dot(position - mean));
                square += f64::from(offset.length_squared());
            }
            (product / square) as f32
        };
        let coefficients: Vec<f32> = self.components.iter().map(coefficient_of).collect();
        let squares = positions.iter().zip(self.positions(&coefficients)).map(|(a, b)| a.distance_squared(b));
        let error = (squares.sum::<f32>() / positions.len() as f32).sqrt();
        (coefficients, error)
    }

    /// A body's measurements in metres, in the order in which the space stores them.
    pub fn measure(&self, coefficients: &[f32]) -> Vec<f32> {
        let tape = self.tape();
        let positions = self.positions(coefficients);
        self.stored.measures.iter().map(|(_, measure)| tape.lay(*measure, &positions).length(&positions)).collect()
    }

    /// The coefficients nearest to `prior` whose body has the `wanted` measurements, by the Gauss-Newton method.
    /// If no body inside the space has them, the result is the closest one at the edge of the space.
    pub fn most_likely(&self, prior: &[f32], wanted: &[(Measure, f32)]) -> Vec<f32> {
        let tape = self.tape();
        let prior =
            DVector::from_fn(self.components.len(), |index, _| f64::from(prior.get(index).copied().unwrap_or(0.0)));
        let to_f32 = |coefficients: &DVector<f64>| coefficients.iter().map(|&value| value as f32).collect::<Vec<f32>>();
        let mut coefficients = prior.clone();
        for _ in 0..MEASUREMENT_ROUNDS {
            let positions = self.positions(&to_f32(&coefficients));
            let paths: Vec<TapePath> = wanted.iter().map(|(measure, _)| tape.lay(*measure, &positions)).collect();
            let jacobian = DMatrix::from_fn(wanted.len(), prior.len(), |row, column| {
                f64::from(paths[row].length(&self.components[column]))
            });
            let error =
                DVector::from_fn(wanted.len(), |row, _| f64::from(wanted[row].1 - paths[row].length(&positions)));
            let error_at_prior = error + &jacobian * (&coefficients - &prior);
            coefficients = solve_within_space(&prior, &jacobian, &error_at_prior);
        }
        to_f32(&coefficients)
    }

    /// A copy of the model that has this body as its rest shape. Its meshes, joints, bind matrices and clips all
    /// follow.
    pub fn shaped(&self, coefficients: &[f32]) -> Model {
        let positions = self.positions(coefficients);
        // Aligned bodies grow about their centres, so a rigged one must be put back on the floor.
        let mut lift = Vec3::ZERO;
        if self.stored.is_aligned && !self.stored.joint_offsets.is_empty() {
            lift.y = lowest_height(&self.mean.places) - lowest_height(&positions);
        }
        let change = SkeletonChange::new(self.model, self.stored, coefficients, lift);

        let mut model = self.model.clone();
        let mut shaped_positions = self.stored.points.iter().map(|&point| positions[point as usize] + lift);
        for part in &mut model.parts {
            let positions: Vec<Vec3> = shaped_positions.by_ref().take(part.mesh.vertices.positions.len()).collect();
            let normals = SmoothingGroups::new(&part.mesh).normals(&part.mesh, &positions);
            part.mesh =
                Arc::new(Mesh { vertices: Arc::new(Vertices::new(positions, normals)), ..Mesh::clone(&part.mesh) });
            if let Some(skin) = &mut part.skin {
                let skin = Arc::make_mut(skin);
                for (&node, bind) in skin.joints.iter().zip(&mut skin.joint_from_mesh) {
                    *bind = Affine3A::from_translation(-change.in_own_space[node]) * *bind;
                }
            }
        }

        let old_nodes = self.model.skeleton.nodes();
        let mut nodes = old_nodes.to_vec();
        for (node, offset) in nodes.iter_mut().zip(&change.in_parent_space) {
            node.rest.translation += *offset;
        }
        for clip in &mut model.clips {
            *clip = Arc::new(adapt_clip(clip, old_nodes, &nodes, change.stride));
        }
        model.skeleton = Skeleton::from_ordered(nodes);
        model
    }

    /// Removes the shape space and its morph targets from a body whose shape will not change, to save their memory.
    pub fn freeze(model: &mut Model) {
        for part in &mut model.parts {
            Arc::make_mut(&mut part.mesh).morph_targets = Vec::new();
            part.first_morph = 0;
        }
        for clip in &mut model.clips {
            Arc::make_mut(clip).channels.retain(|channel| !matches!(channel.track, Track::Morph(_)));
        }
        model.morphs = Vec::new();
        model.shape_space = None;
    }
}

/// Solves `c = prior + Jᵀ (J Jᵀ + ε I)⁻¹ error`, with the smallest damping ε that keeps c inside the space.
fn solve_within_space(prior: &DVector<f64>, jacobian: &DMatrix<f64>, error: &DVector<f64>) -> DVector<f64> {
    let max_deviations = MAX_DEVIATIONS.max(prior.amax());
    let gram = jacobian * jacobian.transpose();
    for step in 0..MAX_DAMPING_STEPS {
        let damping = MIN_DAMPING * DAMPING_GROWTH.powi(step);
        let damped = &gram + DMatrix::identity(error.len(), error.len()) * damping;
        let Some(factored) = damped.cholesky() else { continue };
        let solution = prior + jacobian.tr_mul(&factored.solve(error));
        if solution.amax() <= max_deviations {
            return solution;
        }
    }
    prior.clone()
}
