//! A prim's index: the tree of places that may have opinions about it, and their order of strength.
//! The terms are those of OpenUSD's `Pcp` library.

use super::layer_stack::LayerStack;
use super::path_map::PathMap;
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::import::usd::layer::path;
use crate::import::usd::layer::value::Offset;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

/// The kinds of composition arc, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArcKind {
    Root,
    Inherit,
    Variant,
    Relocate,
    Reference,
    Payload,
    Specialize,
}

impl ArcKind {
    pub fn is_class(self) -> bool {
        matches!(self, Self::Inherit | Self::Specialize)
    }
}

/// One prim in one layer stack, and the arc that leads to it.
#[derive(Clone)]
pub struct IndexNode {
    pub stack: Rc<LayerStack>,
    pub path: String,
    pub arc: ArcKind,
    /// The root is node 0, and is its own parent.
    pub parent: usize,
    /// For an implied class, the node that implies it. For any other node, its parent.
    pub origin: usize,
    /// The arc's place in the list that it is written in.
    pub rank: usize,
    /// How many levels above this prim the arc is written.
    pub levels_above: usize,
    pub to_parent: Arc<PathMap>,
    pub to_stage: Arc<PathMap>,
    /// From the stack's time codes to the stage's.
    pub offset: Offset,
    pub has_spec: bool,
    /// An inert node gives no opinion, here or to any descendant of the prim.
    pub is_inert: bool,
    /// Strongest first.
    pub children: Vec<usize>,
}

impl IndexNode {
    pub fn has_opinions(&self) -> bool {
        self.has_spec && !self.is_inert
    }

    /// For the node of a variant that is chosen on this very prim, the set and the choice.
    pub fn variant(&self) -> Option<(&str, &str)> {
        if self.arc == ArcKind::Variant { path::variant(&self.path) } else { None }
    }
}

/// A parent comes before its children.
#[derive(Clone)]
pub struct PrimIndex(pub Vec<IndexNode>);

impl PrimIndex {
    /// The index of `/`.
    pub fn root(stack: Rc<LayerStack>) -> Self {
        let identity = Arc::new(PathMap::identity());
        Self(vec![IndexNode {
            stack,
            path: "/".to_owned(),
            arc: ArcKind::Root,
            parent: 0,
            origin: 0,
            rank: 0,
            levels_above: 0,
            to_parent: identity.clone(),
            to_stage: identity,
            offset: Offset::default(),
            has_spec: true,
            is_inert: false,
            children: Vec::new(),
        }])
    }

    /// The index of a child prim, before the arcs that are written on the child are added.
    pub fn descend(&self, name: &str) -> Self {
        let child = |node: &IndexNode| {
            let path = path::child(&node.path, name);
            let has_spec = node.has_spec && node.stack.has_spec(&path);
            IndexNode { path, has_spec, levels_above: node.levels_above + 1, ..node.clone() }
        };
        Self(self.0.iter().map(child).collect())
    }

    /// A node, then its ancestors up to the root.
    pub fn chain(&self, node: usize) -> impl Iterator<Item = &IndexNode> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.0[node].parent)).map(|node| &self.0[node])
    }

    /// Hangs `branch` under the parent that its root names, and gives the root's new number.
    /// The root's `offset` leads to that parent's time codes.
    pub fn graft(&mut self, branch: Self) -> Result<usize> {
        let first = self.0.len();
        limits::ARCS.check(first + branch.0.len())?;
        let parent = branch.0[0].parent;
        limits::NESTING.check(self.chain(parent).count())?;
        let to_stage = branch.0[0].to_parent.then(&self.0[parent].to_stage);
        let offset = branch.0[0].offset.then(self.0[parent].offset);
        for (number, mut node) in branch.0.into_iter().enumerate() {
            if number == 0 {
                node.to_stage = Arc::new(to_stage.clone());
                node.offset = offset;
            } else {
                node.to_stage = Arc::new(node.to_stage.then(&to_stage));
                node.offset = node.offset.then(offset);
                node.parent += first;
                node.origin += first;
            }
            for child in &mut node.children {
                *child += first;
            }
            self.0.push(node);
        }

        // Only classes differ in their origins.
        let places = if self.0[first].arc.is_class() { self.places() } else { Vec::new() };
        let strength = |node: &IndexNode| (node.arc, node.levels_above, places.get(node.origin), node.rank);
        let is_weaker = |&sibling: &usize| strength(&self.0[sibling]) > strength(&self.0[first]);
        let siblings = &self.0[parent].children;
        let place = siblings.iter().position(is_weaker).unwrap_or(siblings.len());
        self.0[parent].children.insert(place, first);
        Ok(first)
    }

    /// `top` and the nodes below it, depth first. A node for which `is_entered` fails is left out with its subtree.
    pub fn subtree(&self, top: usize, is_entered: impl Fn(&IndexNode) -> bool) -> Vec<usize> {
        let mut order = Vec::new();
        let mut waiting = vec![top];
        while let Some(node) = waiting.pop() {
            order.push(node);
            waiting.extend(self.0[node].children.iter().rev().filter(|&&child| is_entered(&self.0[child])));
        }
        order
    }

    /// Each node's place in a walk of the whole tree, depth first.
    fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.0.len()];
        for (place, node) in self.subtree(0, |_| true).into_iter().enumerate() {
            places[node] = place;
        }
        places
    }

    /// The nodes that are not inert, strongest first. What is specialized is weaker than all else, wherever it hangs.
    pub fn by_strength(&self) -> Vec<usize> {
        let mut tops: Vec<usize> = (0..self.0.len()).filter(|&node| self.0[node].arc == ArcKind::Specialize).collect();
        if !tops.is_empty() {
            let places = self.places();
            tops.sort_by_cached_key(|&top| {
                let origins = std::iter::successors(Some(top), |&node| {
                    (self.0[node].origin != self.0[node].parent).then_some(self.0[node].origin)
                });
                let (implications, written) = origins.enumerate().last().unwrap_or_default();
                let outermost = self.chain(written).filter(|node| node.arc == ArcKind::Specialize).last();
                (outermost.map(|node| node.levels_above), places[written], Reverse(implications))
            });
        }
        let subtrees =
            [0].into_iter().chain(tops).flat_map(|top| self.subtree(top, |node| node.arc != ArcKind::Specialize));
        subtrees.filter(|&node| !self.0[node].is_inert).collect()
    }

    /// Whether a node is reached through an arc that is written on this prim, and not only through those of ancestors.
    pub fn is_direct(&self, node: usize) -> bool {
        self.chain(node).any(|node| node.arc != ArcKind::Root && node.levels_above == 0)
    }

    /// Inside an instance, only the opinions that come through the instance's own arcs count.
    pub fn seal_instance(&mut self) {
        for node in 0..self.0.len() {
            self.0[node].is_inert |= !self.is_direct(node);
        }
    }

    /// The names of the prim's children. Those of weaker opinions come first.
    pub fn child_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for node in self.by_strength().into_iter().rev().map(|node| &self.0[node]) {
            for [old, new] in &node.stack.relocates {
                let is_child = |path: &str| path::parent(path) == Some(&node.path);
                if is_child(old) {
                    names.retain(|name| name != path::name(old));
                }
                if is_child(new) {
                    names.push(path::name(new).to_owned());
                }
            }
            for (layer, _) in node.stack.layers.iter().rev() {
                names.extend(layer.strings(&node.path, "primChildren")?);
            }
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        Ok(names)
    }
}
