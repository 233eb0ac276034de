use glam::Affine3A;

/// How joints move the vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Skinning {
    /// Linear-blend skinning.
    #[default]
    Lbs,
    /// Dual-quaternion skinning.
    Dqs,
    /// A mixture of the two, by the file's painted weights or a constant.
    Blend,
    /// Optimised centres of rotation (Le and Hodgins 2016).
    Cor,
}

/// The joints that move a mesh.
#[derive(Clone, Debug)]
pub struct Skin {
    /// Node indices. `Influence::joint` indexes this list.
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each joint.
    pub joint_from_mesh: Vec<Affine3A>,
    /// The method that the file asks for.
    pub method: Skinning,
}

impl Skin {
    /// Each joint's matrix from the mesh's space to the one that `from_nodes` leads to.
    pub fn palette(&self, from_nodes: &[Affine3A]) -> Vec<Affine3A> {
        self.joints.iter().zip(&self.joint_from_mesh).map(|(&node, bind)| from_nodes[node] * *bind).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// For each vertex, one or more influences, heaviest first and summing to 1.
#[derive(Clone, Debug)]
pub struct Influences {
    starts: Vec<u32>,
    entries: Vec<Influence>,
    /// For each vertex, from 0 (linear) to 1 (dual quaternion). Empty unless the file paints it.
    pub dual_quaternion_shares: Vec<f32>,
    /// How many vertices had weights that did not sum to 1.
    pub unnormalised: usize,
    /// How many vertices had no weight at all.
    pub unweighted: usize,
}

/// Bytes cannot sum closer to 1 than this, so smaller errors are no fault.
const SUM_TOLERANCE: f32 = 0.01;

impl Influences {
    pub fn with_capacity(vertices: usize) -> Self {
        let mut starts = Vec::with_capacity(vertices + 1);
        starts.push(0);
        let entries = Vec::with_capacity(vertices * 2);
        Self { starts, entries, dual_quaternion_shares: Vec::new(), unnormalised: 0, unweighted: 0 }
    }

    /// Adds the next vertex, repairing its weights. With none above zero, it follows `fallback_joint`.
    pub fn push(&mut self, influences: impl IntoIterator<Item = Influence>, fallback_joint: u32) {
        let start = self.entries.len();
        for influence in influences.into_iter().filter(|influence| influence.weight > 1e-12) {
            match self.entries[start..].iter_mut().find(|entry| entry.joint == influence.joint) {
                Some(entry) => entry.weight += influence.weight,
                None => self.entries.push(influence),
            }
        }
        if self.entries.len() == start {
            self.unweighted += 1;
            self.entries.push(Influence { joint: fallback_joint, weight: 1.0 });
        }
        let added = &mut self.entries[start..];
        added.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let sum: f32 = added.iter().map(|entry| entry.weight).sum();
        added.iter_mut().for_each(|entry| entry.weight /= sum);
        self.unnormalised += usize::from((sum - 1.0).abs() > SUM_TOLERANCE);
        self.starts.push(self.entries.len() as u32);
    }

    #[inline]
    pub fn of(&self, vertex: usize) -> &[Influence] {
        &self.entries[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    pub fn max_per_vertex(&self) -> usize {
        self.starts.windows(2).map(|pair| (pair[1] - pair[0]) as usize).max().unwrap_or(0)
    }

    pub fn highest_joint(&self) -> Option<u32> {
        self.entries.iter().map(|entry| entry.joint).max()
    }
}
