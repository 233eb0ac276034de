//! Skins: the joints that deform a mesh, and each vertex's weights.

use glam::Affine3A;

/// The skinning decides how joints move the vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Skinning {
    /// This is linear-blend skinning.
    #[default]
    Lbs,
    /// This is dual-quaternion skinning.
    Dqs,
    /// This mixes the two, by the file's painted weights or by a constant.
    Blend,
    /// This uses optimised centres of rotation (Le and Hodgins 2016).
    Cor,
}

/// The joints that move a mesh.
#[derive(Clone, Debug)]
pub struct Skin {
    /// The node index of each joint. `Influence::joint` indexes this list.
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each joint.
    pub joint_from_mesh: Vec<Affine3A>,
    /// The method that the file asks for.
    pub method: Skinning,
    /// Whether dual quaternions move a vertex that the joints' blended scale has already moved about the mesh's origin,
    /// as in Maya. Otherwise each joint scales the vertex by itself.
    pub blends_scale_first: bool,
}

impl Skin {
    /// Returns each joint's skinning matrix, which leads from the mesh's space to the space of `from_nodes`.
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
    /// The index in `entries` of each vertex's first influence, and then the number of entries.
    starts: Vec<u32>,
    entries: Vec<Influence>,
    /// Each vertex's blend, from 0 (linear) to 1 (dual quaternion). The list is empty unless the file paints it.
    pub dual_quaternion_shares: Vec<f32>,
    /// How many vertices had weights that did not sum to 1.
    pub unnormalised: usize,
    /// How many vertices had no weight at all.
    pub unweighted: usize,
    /// Those vertices, in rising order. Subdivision and `+clean` keep the count above, but empty this list.
    pub unweighted_vertices: Vec<u32>,
}

/// Weights that are stored as bytes may miss a sum of 1 by this much, so a smaller error is not reported.
const SUM_TOLERANCE: f32 = 0.01;
/// Smaller weights count as zero, since normalising by their sum could overflow.
const MIN_WEIGHT: f32 = 1e-12;

impl Influences {
    pub fn with_capacity(vertices: usize) -> Self {
        let mut starts = Vec::with_capacity(vertices + 1);
        starts.push(0);
        let entries = Vec::with_capacity(vertices * 2);
        Self {
            starts,
            entries,
            dual_quaternion_shares: Vec::new(),
            unnormalised: 0,
            unweighted: 0,
            unweighted_vertices: Vec::new(),
        }
    }

    /// Adds the next vertex, merging repeated joints and normalising the weights. A vertex with no weight follows
    /// `fallback_joint`.
    pub fn push(&mut self, influences: impl IntoIterator<Item = Influence>, fallback_joint: u32) {
        let start = self.entries.len();
        for influence in influences.into_iter().filter(|influence| influence.weight > MIN_WEIGHT) {
            match self.entries[start..].iter_mut().find(|entry| entry.joint == influence.joint) {
                Some(entry) => entry.weight += influence.weight,
                None => self.entries.push(influence),
            }
        }
        if self.entries.len() == start {
            self.unweighted += 1;
            self.unweighted_vertices.push(self.starts.len() as u32 - 1);
            self.entries.push(Influence { joint: fallback_joint, weight: 1.0 });
        }
        let added = &mut self.entries[start..];
        added.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let sum: f32 = added.iter().map(|entry| entry.weight).sum();
        for entry in added {
            entry.weight /= sum;
        }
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
