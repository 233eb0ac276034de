//! Adds the composition arcs to a prim's index: relocates, references, payloads, classes and variants.
//! The steps and their order are those of OpenUSD's `Pcp` library.

use super::layer_stack::{AuthoredArc, LayerStack, LayerStacks, arc_offset};
use super::path_map::PathMap;
use super::prim_index::{ArcKind, IndexNode, PrimIndex};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, bail, ensure};
use crate::import::usd::layer::path;
use crate::import::usd::layer::value::Offset;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

/// An arc to a prim that is not at the top of its layer first needs the index of that prim's parent, and so on.
/// A longer chain of these is taken to be a cycle.
const MAX_ANCESTOR_CHAIN: usize = 64;

/// The work that is left on one node. An earlier kind goes first, on all nodes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Relocate(usize),
    References(usize),
    Payloads(usize),
    Inherits(usize),
    /// Deeper nodes go first, so that their classes are carried up together.
    ImpliedClasses(Reverse<usize>),
    Specializes(usize),
}

/// A variant that an ancestor has chosen: the layer stack, the prim in it, the variant set and the choice.
type ChosenVariant = (*const LayerStack, [String; 3]);

pub struct Indexer<'a> {
    pub stacks: LayerStacks,
    /// The user's choice in each variant set. It wins on every prim that offers it.
    variants: &'a [(String, String)],
    /// The indices of the parents of arcs' targets, by layer stack and path, and by the variants that were chosen.
    ancestors: HashMap<(*const LayerStack, String, Vec<ChosenVariant>), Rc<PrimIndex>>,
    ancestor_chain: usize,
}

impl<'a> Indexer<'a> {
    pub fn new(stacks: LayerStacks, variants: &'a [(String, String)]) -> Self {
        Self { stacks, variants, ancestors: HashMap::new(), ancestor_chain: 0 }
    }

    /// The index of a child prim. An arc that cannot be followed is left out, and the first such error is given too.
    pub fn child(&mut self, parent: &PrimIndex, name: &str) -> (PrimIndex, Result<()>) {
        self.child_with(parent, name, &[])
    }

    fn child_with(&mut self, parent: &PrimIndex, name: &str, chosen: &[ChosenVariant]) -> (PrimIndex, Result<()>) {
        let mut builder = IndexBuilder {
            indexer: self,
            index: parent.descend(name),
            chosen,
            tasks: BTreeSet::new(),
            open_variant_sets: Vec::new(),
            targets: Vec::new(),
        };
        let outcome = builder.complete();
        (builder.index, outcome)
    }

    /// The index of a prim in a layer stack, with the arcs of its ancestors but without its own.
    fn target(&mut self, stack: &Rc<LayerStack>, prim: &str, chosen: Vec<ChosenVariant>) -> Result<PrimIndex> {
        let Some(parent) = path::parent(prim).filter(|&parent| parent != "/") else {
            return Ok(PrimIndex::root(stack.clone()).descend(path::name(prim)));
        };
        let key = (Rc::as_ptr(stack), parent.to_owned(), chosen);
        if !self.ancestors.contains_key(&key) {
            ensure!(self.ancestor_chain < MAX_ANCESTOR_CHAIN, "the arcs above `{prim}` form a cycle");
            self.ancestor_chain += 1;
            let index = parent.split('/').skip(1).try_fold(PrimIndex::root(stack.clone()), |above, name| {
                let (index, outcome) = self.child_with(&above, name, &key.2);
                outcome.map(|()| index)
            });
            self.ancestor_chain -= 1;
            self.ancestors.insert(key.clone(), Rc::new(index?));
        }
        Ok(self.ancestors[&key].descend(path::name(prim)))
    }
}

/// An arc that is to be added.
struct NewArc {
    kind: ArcKind,
    parent: usize,
    origin: usize,
    rank: usize,
    to_parent: PathMap,
    offset: Offset,
}

impl NewArc {
    fn new(kind: ArcKind, parent: usize, rank: usize, to_parent: PathMap) -> Self {
        Self { kind, parent, origin: parent, rank, to_parent, offset: Offset::default() }
    }
}

struct IndexBuilder<'a, 'b> {
    indexer: &'b mut Indexer<'a>,
    index: PrimIndex,
    /// The variants that were chosen in the index that needs this one.
    chosen: &'b [ChosenVariant],
    tasks: BTreeSet<Task>,
    /// The variant sets in which no choice is made yet: the node, the set's rank and its name.
    open_variant_sets: Vec<(usize, usize, String)>,
    /// The nodes of the references and payloads, which should each find a prim.
    targets: Vec<usize>,
}

impl IndexBuilder<'_, '_> {
    fn complete(&mut self) -> Result<()> {
        self.add_tasks(0)?;
        loop {
            while let Some(task) = self.tasks.pop_first() {
                match task {
                    Task::Relocate(node) => self.add_relocate(node)?,
                    Task::References(node) => self.add_references(node, ArcKind::Reference, "references")?,
                    Task::Payloads(node) => self.add_references(node, ArcKind::Payload, "payload")?,
                    Task::Inherits(node) => self.add_classes(node, ArcKind::Inherit, "inheritPaths")?,
                    Task::ImpliedClasses(Reverse(node)) => self.add_implied_classes(node)?,
                    Task::Specializes(node) => self.add_classes(node, ArcKind::Specialize, "specializes")?,
                }
            }
            if !self.add_next_variant()? {
                break;
            }
        }
        for &target in &self.targets {
            if !self.index.subtree(target, |_| true).into_iter().any(|node| self.index.0[node].has_spec) {
                let IndexNode { path, stack, .. } = &self.index.0[target];
                let message = format!("an arc is ignored, since {} has no prim `{path}`", stack.root().location);
                self.indexer.stacks.warnings.push(Warning::new(WarningKind::MissingReference, message));
            }
        }
        Ok(())
    }

    /// Adds the tasks of the nodes from `first` on.
    fn add_tasks(&mut self, first: usize) -> Result<()> {
        for (number, node) in self.index.0.iter().enumerate().skip(first) {
            if !node.stack.relocates.is_empty() && !node.is_inert {
                self.tasks.insert(Task::Relocate(number));
            }
            if node.has_opinions() {
                self.tasks.extend(
                    [Task::References, Task::Payloads, Task::Inherits, Task::Specializes].map(|task| task(number)),
                );
                let sets = node.stack.arcs(&node.path, "variantSetNames")?.into_iter().enumerate();
                self.open_variant_sets.extend(sets.map(|(rank, set)| (number, rank, set.item.name)));
            }
        }
        Ok(())
    }

    fn attach(&mut self, arc: NewArc, mut branch: PrimIndex) -> Result<usize> {
        let top = &mut branch.0[0];
        top.arc = arc.kind;
        top.parent = arc.parent;
        top.origin = arc.origin;
        top.rank = arc.rank;
        top.levels_above = 0;
        top.to_parent = Arc::new(arc.to_parent);
        top.offset = arc.offset;
        let node = self.index.graft(branch)?;
        self.add_tasks(node)?;
        self.tasks.insert(Task::ImpliedClasses(Reverse(self.class_user(node))));
        Ok(node)
    }

    /// The branch for an arc from the node `parent` to a prim in a layer stack.
    fn branch(&mut self, parent: usize, stack: &Rc<LayerStack>, prim: &str) -> Result<PrimIndex> {
        for node in self.index.chain(parent).filter(|node| Rc::ptr_eq(&node.stack, stack)) {
            let own = path::without_variants(&node.path);
            if path::below(&own, prim).or(path::below(prim, &own)).is_some() {
                let composed = &self.index.0[0].path;
                bail!(
                    "the arcs of `{composed}` form a cycle, which leads back to `{prim}` in {}",
                    stack.root().location
                );
            }
        }
        // The ancestors that the prim shares with this one must keep their variants.
        let mut chosen = self.chosen.to_vec();
        for node in self.index.0.iter().filter(|node| node.arc == ArcKind::Variant) {
            let variant = node.path.rfind('}').map_or("", |end| &node.path[..=end]);
            if let Some((set, choice)) = path::variant(variant) {
                chosen.push((Rc::as_ptr(&node.stack), [path::without_variants(variant), set.into(), choice.into()]));
            }
        }
        self.indexer.target(stack, prim, chosen)
    }

    /// A branch of one node, which takes no arc from its ancestors.
    fn leaf(&self, parent: usize, path: String) -> PrimIndex {
        let mut leaf = PrimIndex::root(self.index.0[parent].stack.clone());
        leaf.0[0].has_spec = leaf.0[0].stack.has_spec(&path);
        leaf.0[0].path = path;
        leaf
    }

    /// A prim that was moved takes its ancestors' opinions from its old place, and not from its new one.
    fn add_relocate(&mut self, node: usize) -> Result<()> {
        let IndexNode { stack, path, children, .. } = self.index.0[node].clone();
        let Some([old, _]) = stack.relocates.iter().find(|[_, new]| *new == path) else { return Ok(()) };
        for child in children {
            if self.index.0[child].arc != ArcKind::Variant {
                for silenced in self.index.subtree(child, |_| true) {
                    self.index.0[silenced].is_inert = true;
                }
            }
        }
        let mut branch = self.branch(node, &stack, old)?;
        branch.0[0].is_inert = true;
        self.attach(NewArc::new(ArcKind::Relocate, node, 0, PathMap::identity()), branch).map(drop)
    }

    /// The map of an arc from a node to the prim `source`.
    fn map_to(&self, node: usize, source: &str) -> PathMap {
        let node = &self.index.0[node];
        let target = path::without_variants(&node.path);
        let mut map = PathMap::default().with(source, &target);
        for [old, new] in node.stack.relocates.iter().filter(|[_, new]| !new.is_empty()) {
            if let Some(moved) = path::rebase(old, &target, source) {
                map = map.with(&moved, new);
            }
        }
        map
    }

    fn arcs(&self, node: usize, key: &str) -> Result<Vec<AuthoredArc>> {
        let node = &self.index.0[node];
        if node.is_inert { Ok(Vec::new()) } else { node.stack.arcs(&node.path, key) }
    }

    fn add_references(&mut self, node: usize, kind: ArcKind, key: &str) -> Result<()> {
        let own_stack = self.index.0[node].stack.clone();
        for (rank, AuthoredArc { item, layer, layer_offset }) in self.arcs(node, key)?.into_iter().enumerate() {
            let is_internal = item.name.is_empty();
            let stacks = &mut self.indexer.stacks;
            let stack = if is_internal {
                own_stack.clone()
            } else {
                let Some(root) = stacks.find_layer(&item.name, &layer, &own_stack)? else { continue };
                stacks.open(root, &own_stack)?
            };
            let default_prim = stack.root().strings("/", "defaultPrim")?.pop().unwrap_or_default();
            let prim = path::absolute(if item.path.is_empty() { &default_prim } else { &item.path }, "/");
            if path::name(&prim).is_empty() {
                let message = format!("an arc is ignored, since {} has no `defaultPrim`", stack.root().location);
                stacks.warnings.push(Warning::new(WarningKind::MissingReference, message));
                continue;
            }
            let to_parent = self.map_to(node, &prim);
            // Within one stack, the target's layers have their own offsets, so that of the arc's layer does not count.
            let (to_parent, offset) = if is_internal {
                (to_parent.keeping_others(), arc_offset(item.offset, &layer, &layer)?)
            } else {
                (to_parent, arc_offset(item.offset, &layer, stack.root())?.then(layer_offset))
            };
            let branch = self.branch(node, &stack, &prim).map_err(|error: Error| error.at(&layer.location))?;
            let target = self.attach(NewArc { offset, ..NewArc::new(kind, node, rank, to_parent) }, branch)?;
            self.targets.push(target);
        }
        Ok(())
    }

    fn add_classes(&mut self, node: usize, kind: ArcKind, key: &str) -> Result<()> {
        for (rank, class) in self.arcs(node, key)?.into_iter().enumerate() {
            let to_parent = self.map_to(node, &class.item.path).keeping_others();
            self.add_class(NewArc::new(kind, node, rank, to_parent))?;
        }
        Ok(())
    }

    /// Gives the class's node, unless the index has the class elsewhere.
    fn add_class(&mut self, arc: NewArc) -> Result<Option<usize>> {
        let nodes = &self.index.0;
        let parent = &nodes[arc.parent];
        let own = path::without_variants(&parent.path);
        let Some(class) = arc.to_parent.to_source(&own).filter(|class| class.starts_with('/')) else { return Ok(None) };
        let is_class = |node: &IndexNode| Rc::ptr_eq(&node.stack, &parent.stack) && node.path == class;
        if let Some(&known) = parent.children.iter().find(|&&child| is_class(&nodes[child])) {
            return Ok(Some(known));
        }
        let is_implied = arc.origin != arc.parent;
        // Such a class adds no opinion here, but must still be implied further up.
        if is_implied && (class == own || is_class(&nodes[arc.origin])) {
            let mut placeholder = self.leaf(arc.parent, class);
            placeholder.0[0].is_inert = true;
            return self.attach(arc, placeholder).map(Some);
        }
        let is_known = nodes.iter().any(|node| is_class(node) && !node.is_inert);
        let branch = self.branch(arc.parent, &parent.stack.clone(), &class)?;
        if is_known { Ok(None) } else { self.attach(arc, branch).map(Some) }
    }

    /// The node from which a new node's classes are carried up: the prim that uses its hierarchy of classes.
    fn class_user(&self, mut node: usize) -> usize {
        let nodes = &self.index.0;
        while nodes[node].arc.is_class() {
            let mut class = node;
            while nodes[node].arc.is_class() && nodes[node].levels_above == nodes[class].levels_above {
                class = node;
                node = nodes[node].parent;
            }
            // A class that is nested in a class of an ancestor is carried up from there.
            let levels = nodes[node].levels_above;
            let introduced =
                std::iter::successors(Some(nodes[node].path.as_str()), |path| path::parent(path)).nth(levels);
            if nodes[node].arc.is_class()
                && introduced.is_some_and(|path| path::below(&nodes[class].path, path).is_some())
            {
                break;
            }
        }
        node
    }

    /// A class of a referenced prim is also looked for in the layers that refer to it, so that a shot can override it.
    fn add_implied_classes(&mut self, node: usize) -> Result<()> {
        let IndexNode { parent, to_parent, children, .. } = &self.index.0[node];
        if node == 0 || !children.iter().any(|&child| self.index.0[child].arc.is_class()) {
            return Ok(());
        }
        let transfer = PathMap::clone(to_parent).keeping_others();
        self.imply(node, *parent, &transfer, true)
    }

    /// Gives `destination` the classes of `source`. `transfer` maps the paths of the one to those of the other.
    fn imply(&mut self, source: usize, destination: usize, transfer: &PathMap, is_top: bool) -> Result<()> {
        let IndexNode { arc: source_arc, levels_above: source_levels, children, .. } = self.index.0[source].clone();
        for class in children {
            let IndexNode { arc, rank, levels_above, to_parent, .. } = self.index.0[class].clone();
            // The class of a class is carried up with its whole hierarchy.
            if !arc.is_class() || (is_top && source_arc.is_class() && source_levels == levels_above) {
                continue;
            }
            let implied_map = transfer.inverse().then(&to_parent).then(transfer).keeping_others();
            let class_transfer = to_parent.then(transfer).then(&implied_map.inverse());
            if let Some(implied) =
                self.add_class(NewArc { origin: class, ..NewArc::new(arc, destination, rank, implied_map) })?
            {
                self.imply(class, implied, &class_transfer, false)?;
            }
        }
        Ok(())
    }

    /// Adds the variant of the strongest open set that has a choice, and says whether there was one. They are added
    /// one at a time, because a variant may hold the choice for another set.
    fn add_next_variant(&mut self) -> Result<bool> {
        if self.open_variant_sets.is_empty() {
            return Ok(false);
        }
        let order = self.index.by_strength();
        self.open_variant_sets
            .sort_by_cached_key(|&(node, rank, _)| (order.iter().position(|&other| other == node), rank));
        for open in 0..self.open_variant_sets.len() {
            let Some(choice) = self.choice(&self.open_variant_sets[open].2, &order)? else { continue };
            let (node, rank, set) = self.open_variant_sets.remove(open);
            if !choice.is_empty() {
                let variant = self.leaf(node, format!("{}{{{set}={choice}}}", self.index.0[node].path));
                self.attach(NewArc::new(ArcKind::Variant, node, rank, PathMap::identity()), variant)?;
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// `order` holds the nodes by strength.
    fn choice(&self, set: &str, order: &[usize]) -> Result<Option<String>> {
        let nodes = || order.iter().map(|&node| &self.index.0[node]);
        if let Some((_, wanted)) = self.indexer.variants.iter().find(|(name, _)| name == set)
            && nodes().any(|node| node.stack.has_spec(&format!("{}{{{set}={wanted}}}", node.path)))
        {
            return Ok(Some(wanted.clone()));
        }
        if let Some((_, choice)) = nodes().filter_map(IndexNode::variant).find(|&(name, _)| name == set) {
            return Ok(Some(choice.to_owned()));
        }
        for (stack, [prim, name, choice]) in self.chosen {
            if name == set && nodes().any(|node| Rc::as_ptr(&node.stack) == *stack && node.path == *prim) {
                return Ok(Some(choice.clone()));
            }
        }
        nodes().find_map(|node| node.stack.variant_selection(&node.path, set).transpose()).transpose()
    }
}
