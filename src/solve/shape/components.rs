//! Principal components through the Gram matrix. With the n centred meshes as the columns of X, which is 3V × n, the
//! eigenvectors u of the small XᵀX give those of the covariance as X u, and its eigenvalues over n − 1 are the variances.

use super::points::centroid;
use glam::{DVec3, Vec3};
use nalgebra::DMatrix;
use rayon::prelude::*;

/// Points that are widened to f64 at a time. Their products are summed in a fixed order, so threads change nothing.
const BLOCK: usize = 512;
const BLOCKS_AT_ONCE: usize = 8;
/// The share of the variance that is kept by default.
const ENOUGH: f64 = 0.999;

pub struct Components {
    pub mean: Vec<Vec3>,
    /// Those that were kept, each at one standard deviation.
    pub components: Vec<Vec<Vec3>>,
    /// Of all that there are, falling.
    pub variances: Vec<f64>,
    /// Metres by which the inputs' points lie from their reconstruction: the root mean square, and the most.
    pub error: [f64; 2],
}

/// `None` if all meshes are the same.
pub fn analyse(meshes: &[Vec<Vec3>], wanted: Option<usize>) -> Option<Components> {
    let (count, points) = (meshes.len(), meshes[0].len());
    let mut mean = vec![DVec3::ZERO; points];
    meshes.iter().for_each(|mesh| mean.iter_mut().zip(mesh).for_each(|(sum, place)| *sum += place.as_dvec3()));
    mean.iter_mut().for_each(|sum| *sum /= count as f64);
    let block = |first: usize| {
        let centred = meshes.iter().flat_map(|mesh| {
            mesh[first..]
                .iter()
                .zip(&mean[first..])
                .take(BLOCK)
                .flat_map(|(place, mean)| (place.as_dvec3() - *mean).to_array())
        });
        DMatrix::from_iterator(3 * BLOCK.min(points - first), count, centred)
    };
    let firsts: Vec<usize> = (0..points).step_by(BLOCK).collect();
    let mut gram = DMatrix::zeros(count, count);
    for firsts in firsts.chunks(BLOCKS_AT_ONCE) {
        let products: Vec<DMatrix<f64>> =
            firsts.par_iter().map(|&first| block(first)).map(|block| block.transpose() * block).collect();
        products.into_iter().for_each(|product| gram += product);
    }

    let eigen = gram.symmetric_eigen();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    // What rounding to f32 alone would give is no variation.
    let rounding = mean.iter().map(|place| place.length_squared()).sum::<f64>()
        * f64::from(f32::EPSILON).powi(2)
        * (1.0 + count as f64 / points as f64);
    order.retain(|&index| eigen.eigenvalues[index] > rounding.max(1e-13 * eigen.eigenvalues.max()));
    let variances: Vec<f64> = order.iter().map(|&index| eigen.eigenvalues[index] / (count - 1) as f64).collect();
    let total: f64 = variances.iter().sum();
    let enough = (1..=variances.len()).find(|&kept| variances[..kept].iter().sum::<f64>() >= ENOUGH * total)?;
    let basis = eigen.eigenvectors.select_columns(&order[..wanted.unwrap_or(enough).min(order.len())]);

    let (mut components, mut error) = (vec![Vec::with_capacity(points); basis.ncols()], [0.0_f64; 2]);
    let project = |&first: &usize| {
        let block = block(first);
        let projected = &block * &basis;
        let left = block - &projected * basis.transpose();
        let worst =
            left.as_slice().as_chunks().0.iter().map(|&miss| DVec3::from(miss).length_squared()).fold(0.0, f64::max);
        (projected / ((count - 1) as f64).sqrt(), left.norm_squared(), worst)
    };
    for firsts in firsts.chunks(BLOCKS_AT_ONCE) {
        for (projected, squares, worst) in firsts.par_iter().map(project).collect::<Vec<_>>() {
            for (component, column) in components.iter_mut().zip(projected.as_slice().chunks(projected.nrows())) {
                component.extend(column.as_chunks().0.iter().map(|&offset| DVec3::from(offset).as_vec3()));
            }
            error = [error[0] + squares, error[1].max(worst)];
        }
    }
    let mean: Vec<Vec3> = mean.iter().map(|place| place.as_vec3()).collect();
    components.par_iter_mut().for_each(|component| fix_sign(component, &mean));
    Some(Components {
        mean,
        components,
        variances,
        error: [(error[0] / (count * points) as f64).sqrt(), error[1].sqrt()],
    })
}

/// A positive coefficient makes the body larger. Where a component does neither, its first large number is positive.
fn fix_sign(component: &mut [Vec3], mean: &[Vec3]) {
    let center = centroid(mean);
    let growths = component.iter().zip(mean).map(|(offset, place)| offset.as_dvec3().dot(place.as_dvec3() - center));
    let (growth, scale) = growths.fold((0.0, 0.0), |(sum, size), growth| (sum + growth, size + growth.abs()));
    let numbers = || component.iter().flat_map(Vec3::to_array);
    let largest = numbers().map(f32::abs).fold(0.0, f32::max);
    let is_negative = if growth.abs() > 1e-3 * scale {
        growth < 0.0
    } else {
        numbers().find(|number| number.abs() > 0.7 * largest).is_some_and(|number| number < 0.0)
    };
    component.iter_mut().filter(|_| is_negative).for_each(|offset| *offset = -*offset);
}
