use glam::Vec3;

/// What makes a model a shape space, besides its meshes: those are the mean, and each one's morph target n is component n,
/// at one standard deviation. All of it is in model space.
#[derive(Clone, Debug)]
pub struct ShapeSpace {
    /// For each component, the variance that it explains in m², summed over the points.
    pub variances: Vec<f64>,
    /// For each component, how far it moves each node. Empty without a skeleton.
    pub joint_offsets: Vec<Vec<Vec3>>,
    /// For each vertex of all parts in turn, its point in the meshes that were fitted.
    pub points: Vec<u32>,
    /// The meshes were moved onto each other first, so a body must be stood on the floor again.
    pub is_aligned: bool,
    pub measures: Vec<(String, Measure)>,
}

/// A length or girth. Its numbers are points of the meshes that were fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// From the lowest point to the highest.
    Height,
    /// From the lowest point up to this one.
    Rise(u32),
    /// In a straight line.
    Length(u32, u32),
    /// A tape, level with this point, round the part of the body that it is on.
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
