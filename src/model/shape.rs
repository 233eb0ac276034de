//! The data of a shape space, which is a principal component model of body shapes.

use glam::Vec3;

/// What a model needs, besides its meshes, to be a shape space. All of it is in model space.
///
/// The meshes are the mean shape. Morph target n of each mesh is component n at one standard deviation.
#[derive(Clone, Debug)]
pub struct ShapeSpace {
    /// For each component, the variance that it explains in m², summed over the points.
    pub variances: Vec<f64>,
    /// For each component, how far it moves each node. The list is empty without a skeleton.
    pub joint_offsets: Vec<Vec<Vec3>>,
    /// For each vertex of all parts in order, the number of its point in the meshes that were fitted.
    pub points: Vec<u32>,
    /// Whether the meshes were aligned before fitting. If so, each new body must be put back on the floor.
    pub is_aligned: bool,
    pub measures: Vec<(String, Measure)>,
}

/// A length or girth. Its numbers are points of the meshes that were fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The height from the lowest point to the highest.
    Height,
    /// The height from the lowest point up to this one.
    Rise(u32),
    /// The straight distance between two points.
    Length(u32, u32),
    /// The length of a level tape round the part of the body that this point is on.
    Girth(u32),
}

impl Measure {
    pub fn points(self) -> Vec<u32> {
        match self {
            Self::Height => Vec::new(),
            Self::Rise(point) | Self::Girth(point) => vec![point],
            Self::Length(from, to) => vec![from, to],
        }
    }
}
