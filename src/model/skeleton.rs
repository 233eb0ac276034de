//! The hierarchy of a model's nodes, and finding a node by name.

use crate::base::diagnostic::{Error, Result, bail};
use crate::base::limits;
use crate::base::math::Transform;

/// A joint, or any other transform in the hierarchy.
#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    /// The parent's index. In a `Skeleton` it is always lower than this node's own.
    pub parent: Option<usize>,
    /// The transform where no clip moves the node. It is relative to the parent, in file units.
    pub rest: Transform,
    pub is_joint: bool,
    /// The node's own visibility where no clip sets it.
    pub visible: bool,
    pub display: Display,
    /// This is set on a node without a name that stands in for a joint.
    pub helper: Option<Helper>,
    /// The bone that the file's own table of humanoid bones makes this node, such as `leftUpperArm`.
    pub humanoid_bone: Option<String>,
}

/// What decides whether a node is shown.
#[derive(Clone, Debug, PartialEq)]
pub enum Display {
    /// It is shown while it is visible and its parent is shown.
    Inherited,
    /// It is shown while it is visible, whatever its parent is.
    Independent,
    /// The scene shows it on every frame.
    Always,
    /// It is never shown. The text says why.
    Never(String),
}

/// Why a skin is bound to another node than the joint that animators know.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Helper {
    /// The node holds its parent's scale, so that the parent's other children do not inherit it.
    Scale,
    /// The node takes the local transform of this earlier node in every pose.
    CopyOf(usize),
}

impl Node {
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self {
            name: name.into(),
            parent,
            rest,
            is_joint: false,
            visible: true,
            display: Display::Inherited,
            helper: None,
            humanoid_bone: None,
        }
    }

    pub fn joint(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { is_joint: true, ..Self::new(name, parent, rest) }
    }
}

/// All of a model's nodes, parents first.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    nodes: Vec<Node>,
}

impl Skeleton {
    /// Sorts nodes depth first. Also returns the new index for each old index.
    ///
    /// A cycle, or nesting deeper than the limit, is an error.
    pub fn build(nodes: Vec<Node>) -> Result<(Self, Vec<usize>)> {
        limits::NODES.check(nodes.len())?;
        limits::JOINTS.check(nodes.iter().filter(|node| node.is_joint).count())?;
        let mut children = vec![Vec::new(); nodes.len()];
        let mut stack = Vec::new();
        for (index, node) in nodes.iter().enumerate().rev() {
            match node.parent {
                Some(parent) => children[parent].push(index),
                None => stack.push((index, 1_usize)),
            }
        }
        let mut new_index = vec![usize::MAX; nodes.len()];
        let mut ordered = Vec::with_capacity(nodes.len());
        while let Some((index, depth)) = stack.pop() {
            limits::NESTING.check(depth)?;
            new_index[index] = ordered.len();
            ordered.push(Node { parent: nodes[index].parent.map(|parent| new_index[parent]), ..nodes[index].clone() });
            stack.extend(children[index].iter().map(|&child| (child, depth + 1)));
        }
        if let Some(unreached) = new_index.iter().position(|&index| index == usize::MAX) {
            // The unreached node may only hang below the cycle. Going up once for every node ends inside it.
            let in_cycle = (0..nodes.len()).fold(unreached, |index, _| nodes[index].parent.unwrap_or(index));
            bail!("the nodes form a cycle: `{}` is its own ancestor", nodes[in_cycle].name);
        }
        Ok((Self { nodes: ordered }, new_index))
    }

    /// Takes nodes that are already sorted with parents first.
    pub fn from_ordered(nodes: Vec<Node>) -> Self {
        debug_assert!(nodes.iter().enumerate().all(|(index, node)| node.parent.is_none_or(|parent| parent < index)));
        Self { nodes }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn joints(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.nodes.len()).filter(|&index| self.nodes[index].is_joint)
    }

    /// Returns the parent, then its parent, and so on up to the root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].parent, |&index| self.nodes[index].parent)
    }

    /// Returns the nearest joint above a node, skipping any helper nodes.
    pub fn parent_joint(&self, node: usize) -> Option<usize> {
        self.ancestors(node).find(|&index| self.nodes[index].is_joint)
    }

    /// Returns the node that a helper stands in for. Any other node stands for itself.
    pub fn principal(&self, node: usize) -> usize {
        let node = self.original(node);
        match self.nodes[node].parent {
            Some(parent) if self.nodes[node].helper == Some(Helper::Scale) => parent,
            _ => node,
        }
    }

    /// Returns the node whose local transform this one has: itself, unless it is a copy.
    pub fn original(&self, node: usize) -> usize {
        if let Some(Helper::CopyOf(original)) = self.nodes[node].helper { original } else { node }
    }

    /// For each node, the one whose matrix includes its scale. That is its scale helper, or else the node itself.
    pub fn scaled_nodes(&self) -> Vec<usize> {
        let mut scaled: Vec<usize> = (0..self.nodes.len()).collect();
        for (index, node) in self.nodes.iter().enumerate() {
            if node.helper == Some(Helper::Scale) {
                scaled[self.principal(index)] = index;
            }
        }
        scaled
    }

    /// Returns the nearest joint at or above a node. If there is none, returns the nearest node that has a name.
    pub fn owner(&self, node: usize) -> usize {
        let node = self.principal(node);
        let upwards = || std::iter::once(node).chain(self.ancestors(node));
        let named = || upwards().find(|&index| !self.nodes[index].name.is_empty());
        upwards().find(|&index| self.nodes[index].is_joint).or_else(named).unwrap_or(node)
    }

    /// Whether `node` is `top` or lies below it. A copy of a node lies where that node does.
    pub fn is_within(&self, node: usize, top: usize) -> bool {
        let node = self.original(node);
        node == top || self.ancestors(node).any(|index| index == top)
    }

    /// For each node, whether any of `nodes` is within it.
    pub fn holds_any(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut holds = vec![false; self.nodes.len()];
        for node in nodes {
            holds[self.original(node)] = true;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                holds[parent] |= holds[index];
            }
        }
        holds
    }

    /// Finds a node by its exact name, or else ignoring namespace and case. Joints are preferred to other nodes.
    pub fn find(&self, name: &str) -> Option<usize> {
        let candidates = || self.joints().chain(0..self.nodes.len());
        let bare = Self::bare_name(name);
        let exact = candidates().find(|&index| self.nodes[index].name == name);
        exact.or_else(|| candidates().find(|&index| Self::bare_name(&self.nodes[index].name) == bare))
    }

    /// Finds a node as `find` does, or returns an error that suggests a name.
    pub fn require(&self, name: &str) -> Result<usize> {
        let has_joints = self.joints().next().is_some();
        let names = self.nodes.iter().filter(|node| node.is_joint || !has_joints).map(|node| &node.name);
        let unknown = || Error::unknown("joint", name, names.clone().filter(|name| !name.is_empty()));
        self.find(name).ok_or_else(|| if has_joints { unknown() } else { unknown().context("the model has no joints") })
    }

    /// Returns the namespace in a name, which may be empty. `shot:anna:Hips` gives `shot:anna`.
    pub fn namespace(name: &str) -> &str {
        let leaf = name.rsplit('|').next().unwrap_or(name);
        match (leaf.rsplit_once(':'), leaf.split_once('_')) {
            (Some((namespace, _)), _) => namespace,
            (None, Some((prefix, _))) if prefix.starts_with("mixamorig") => prefix,
            _ => "",
        }
    }

    /// Returns a name in lower case without its namespace. `mixamorig:Hips` and `mixamorig_Hips` both give `hips`.
    pub fn bare_name(name: &str) -> String {
        let name = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
        match name.strip_prefix("mixamorig") {
            Some(rest) => rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_').to_owned(),
            None => name,
        }
    }
}
