//! Principal component analysis, through the Gram matrix.
//!
//! The n centred meshes are the columns of X, which has three rows for each point. The eigenvectors u of the small
//! matrix XᵀX give those of the covariance as X u. Its eigenvalues divided by n − 1 are the variances.

use super::alignment::centroid;
use glam::{DVec3, Vec3};
use nalgebra::DMatrix;
use rayon::prelude::*;

/// X is never held whole. This many points are converted to `f64` at a time, for this many blocks in parallel.
/// The blocks' results are added in a fixed order, so the number of threads does not change them.
const POINTS_PER_BLOCK: usize = 512;
const BLOCKS_AT_ONCE: usize = 8;
/// By default, enough components are kept to explain this share of the variance.
const DEFAULT_VARIANCE_SHARE: f64 = 0.999;
/// An eigenvalue below this share of the largest is the rounding error of the decomposition.
const MIN_EIGENVALUE_SHARE: f64 = 1e-13;
/// A component changes the body's size if its net growth is above this share of its total growth and shrinkage.
const MIN_NET_GROWTH: f64 = 1e-3;
/// A number is large above this share of the largest. The largest alone will not do, since a symmetric body has two.
const LARGE_SHARE: f32 = 0.7;

pub struct PrincipalComponents {
    pub mean: Vec<Vec3>,
    /// The components that were kept, each as the points' offsets at one standard deviation.
    pub components: Vec<Vec<Vec3>>,
    /// The variances of all components, kept or not, in falling order.
    pub variances: Vec<f64>,
    /// The distance in metres of the inputs' points from their reconstruction: its root mean square, and its maximum.
    pub error: [f64; 2],
}

/// The matrix X, which is read in blocks of rows.
struct CentredMeshes<'a> {
    meshes: &'a [Vec<Vec3>],
    mean: Vec<DVec3>,
}

/// Keeps `wanted` components, or by default enough for nearly all of the variance. Gives `None` if all meshes are
/// equal.
pub fn analyse(meshes: &[Vec<Vec3>], wanted: Option<usize>) -> Option<PrincipalComponents> {
    let centred = CentredMeshes::new(meshes);
    let mut gram = DMatrix::zeros(meshes.len(), meshes.len());
    centred.for_each_block(|block| block.transpose() * block, |product| gram += product);

    let eigen = gram.symmetric_eigen();
    let min_eigenvalue = centred.rounding_noise().max(MIN_EIGENVALUE_SHARE * eigen.eigenvalues.max());
    let mut order: Vec<usize> = (0..meshes.len()).filter(|&index| eigen.eigenvalues[index] > min_eigenvalue).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let variances: Vec<f64> = order.iter().map(|&index| eigen.eigenvalues[index] / (meshes.len() - 1) as f64).collect();
    let min_variance = DEFAULT_VARIANCE_SHARE * variances.iter().sum::<f64>();
    let default_count = (1..=variances.len()).find(|&count| variances[..count].iter().sum::<f64>() >= min_variance)?;
    order.truncate(wanted.unwrap_or(default_count));

    let (mut components, error) = centred.project(&eigen.eigenvectors.select_columns(&order));
    let mean: Vec<Vec3> = centred.mean.iter().map(|position| position.as_vec3()).collect();
    components.par_iter_mut().for_each(|component| fix_sign(component, &mean));
    Some(PrincipalComponents { mean, components, variances, error })
}

/// Adds each component, times its coefficient, to `start`.
pub fn combine(start: &[Vec3], components: &[Vec<Vec3>], coefficients: &[f32]) -> Vec<Vec3> {
    let mut sum = start.to_vec();
    for (component, &coefficient) in components.iter().zip(coefficients) {
        if coefficient != 0.0 {
            for (position, offset) in sum.iter_mut().zip(component) {
                *position += *offset * coefficient;
            }
        }
    }
    sum
}

impl<'a> CentredMeshes<'a> {
    fn new(meshes: &'a [Vec<Vec3>]) -> Self {
        let mut mean = vec![DVec3::ZERO; meshes[0].len()];
        for mesh in meshes {
            for (sum, position) in mean.iter_mut().zip(mesh) {
                *sum += position.as_dvec3();
            }
        }
        for sum in &mut mean {
            *sum /= meshes.len() as f64;
        }
        Self { meshes, mean }
    }

    /// The rows for the block of points that starts at `first`.
    fn block(&self, first: usize) -> DMatrix<f64> {
        let end = (first + POINTS_PER_BLOCK).min(self.mean.len());
        let values = self.meshes.iter().flat_map(|mesh| {
            let points = mesh[first..end].iter().zip(&self.mean[first..end]);
            points.flat_map(|(position, mean)| (position.as_dvec3() - *mean).to_array())
        });
        DMatrix::from_iterator(3 * (end - first), self.meshes.len(), values)
    }

    /// Runs `compute` on the blocks in parallel, and hands its results to `collect` in the blocks' order.
    fn for_each_block<T: Send>(&self, compute: impl Fn(DMatrix<f64>) -> T + Sync, mut collect: impl FnMut(T)) {
        let firsts: Vec<usize> = (0..self.mean.len()).step_by(POINTS_PER_BLOCK).collect();
        for firsts in firsts.chunks(BLOCKS_AT_ONCE) {
            let results: Vec<T> = firsts.par_iter().map(|&first| compute(self.block(first))).collect();
            for result in results {
                collect(result);
            }
        }
    }

    /// The eigenvalue that rounding the points to `f32` would cause by itself. Anything smaller is not variation.
    fn rounding_noise(&self) -> f64 {
        let squares: f64 = self.mean.iter().map(|position| position.length_squared()).sum();
        squares * f64::from(f32::EPSILON).powi(2) * (1.0 + self.meshes.len() as f64 / self.mean.len() as f64)
    }

    /// The components X u for the eigenvectors u in `basis`, with the error of reconstructing the meshes from them.
    fn project(&self, basis: &DMatrix<f64>) -> (Vec<Vec<Vec3>>, [f64; 2]) {
        let project_block = |block: DMatrix<f64>| {
            let projected = &block * basis;
            let residual = block - &projected * basis.transpose();
            let squares = residual.as_slice().as_chunks().0.iter().map(|&error| DVec3::from(error).length_squared());
            let max_square = squares.fold(0.0, f64::max);
            (projected / ((self.meshes.len() - 1) as f64).sqrt(), residual.norm_squared(), max_square)
        };
        let mut components = vec![Vec::with_capacity(self.mean.len()); basis.ncols()];
        let mut sum_of_squares = 0.0;
        let mut max_square = 0.0_f64;
        self.for_each_block(project_block, |(projected, block_sum, block_max)| {
            for (component, column) in components.iter_mut().zip(projected.as_slice().chunks(projected.nrows())) {
                component.extend(column.as_chunks().0.iter().map(|&offset| DVec3::from(offset).as_vec3()));
            }
            sum_of_squares += block_sum;
            max_square = max_square.max(block_max);
        });
        let mean_square = sum_of_squares / (self.meshes.len() * self.mean.len()) as f64;
        (components, [mean_square.sqrt(), max_square.sqrt()])
    }
}

/// An eigenvector's sign is arbitrary. It is chosen so that a positive coefficient makes the body larger. If the
/// component does not change the body's size, its first large number is made positive.
fn fix_sign(component: &mut [Vec3], mean: &[Vec3]) {
    let center = centroid(mean);
    let mut net_growth = 0.0;
    let mut total_change = 0.0;
    for (offset, position) in component.iter().zip(mean) {
        let growth = offset.as_dvec3().dot(position.as_dvec3() - center);
        net_growth += growth;
        total_change += growth.abs();
    }
    let is_negative = if f64::abs(net_growth) > MIN_NET_GROWTH * total_change {
        net_growth < 0.0
    } else {
        let numbers = || component.iter().flat_map(Vec3::to_array);
        let largest = numbers().map(f32::abs).fold(0.0, f32::max);
        numbers().find(|number| number.abs() > LARGE_SHARE * largest).is_some_and(|number| number < 0.0)
    };
    if is_negative {
        for offset in component {
            *offset = -*offset;
        }
    }
}
