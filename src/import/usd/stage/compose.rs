//! Composes a stage's prims: drops inactive ones, finds their value clips, and shares the children of instances.

use super::arcs::Indexer;
use super::layer_stack::{LayerStack, LayerStacks};
use super::layers::LayerCache;
use super::prim_index::{ArcKind, PrimIndex};
use super::site::{self, AnchoredClips, ComposedPrim, Site};
use crate::base::diagnostic::{Result, Warnings};
use crate::base::files::Asset;
use crate::base::limits;
use crate::import::usd::layer::Layer;
use crate::import::usd::layer::value::Value;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

pub struct Composition {
    /// The first is the root, `/`.
    pub prims: Vec<ComposedPrim>,
    /// Every layer, manifest and clip, each once. The first is the root layer.
    pub files: Vec<Asset>,
    pub warnings: Warnings,
}

/// `variants` gives a choice by variant set. It applies to every prim that offers that choice.
pub fn compose(root: Arc<Layer>, variants: &[(String, String)], layers: &Arc<LayerCache>) -> Result<Composition> {
    let mut stacks = LayerStacks::new(layers.clone());
    let index = PrimIndex::root(stacks.open(root, &LayerStack::default())?);
    let mut composer = Composer {
        indexer: Indexer::new(stacks, variants),
        layers,
        prims: Vec::new(),
        prototypes: HashMap::new(),
        expanded_count: 0,
        expanded_sizes: HashMap::new(),
    };
    composer.add_prim(index, &[], 0)?;
    let LayerStacks { mut files, warnings, .. } = composer.indexer.stacks;
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.path().to_owned()));
    Ok(Composition { prims: composer.prims, files, warnings })
}

struct Composer<'a> {
    indexer: Indexer<'a>,
    layers: &'a Arc<LayerCache>,
    prims: Vec<ComposedPrim>,
    /// The first instance of each kind, by the arcs that define its children.
    prototypes: HashMap<String, usize>,
    /// The number of prims so far, if every instance were written out.
    expanded_count: usize,
    /// The number of prims under the first instance of each kind, counted in the same way.
    expanded_sizes: HashMap<usize, usize>,
}

impl Composer<'_> {
    /// Adds a prim and all below it, and gives its number. `clips` are its ancestors', the nearest one's first.
    fn add_prim(&mut self, mut index: PrimIndex, clips: &[AnchoredClips], depth: usize) -> Result<usize> {
        limits::NESTING.check(depth)?;
        let number = self.prims.len();
        let mut sites = sites(&index, clips);
        let mut all_clips = site::clip_sets(&sites, self.layers)?;
        let clip_files =
            all_clips.iter().flat_map(|clips| clips.set.locations()).map(|clip| Asset::on_demand(&clip.file));
        self.indexer.stacks.files.extend(clip_files);
        all_clips.extend_from_slice(clips);
        if all_clips.len() > clips.len() {
            sites = self::sites(&index, &all_clips);
        }

        let key = if flag(&index, "instanceable")? == Some(true) { instance_key(&index) } else { None };
        let prototype = key.map(|key| *self.prototypes.entry(key).or_insert(number));
        let shared = prototype.and_then(|first| self.expanded_sizes.get(&first)).unwrap_or(&0);
        self.expanded_count = limits::PRIMS.check(self.expanded_count + 1 + shared)?;
        let path = index.0[0].path.clone();
        self.prims.push(ComposedPrim {
            type_name: site::type_name(&sites)?,
            is_defined: number == 0 || is_defined(&index)?,
            variant_sets: site::variant_sets(&path, &sites)?,
            path,
            sites,
            children: Vec::new(),
            prototype,
        });
        match prototype {
            None => self.add_children(number, &index, &all_clips, depth)?,
            Some(first) if first == number => {
                let count_before = self.expanded_count;
                index.seal_instance();
                self.add_children(number, &index, &all_clips, depth)?;
                self.expanded_sizes.insert(number, self.expanded_count - count_before);
            }
            Some(_) => {}
        }
        Ok(number)
    }

    fn add_children(&mut self, number: usize, index: &PrimIndex, clips: &[AnchoredClips], depth: usize) -> Result<()> {
        for name in index.child_names()? {
            let (child, outcome) = self.indexer.child(index, &name);
            // The arcs of an inactive prim may lead nowhere.
            if flag(&child, "active")? != Some(false) {
                outcome?;
                let child = self.add_prim(child, clips, depth + 1)?;
                self.prims[number].children.push(child);
            }
        }
        Ok(())
    }
}

fn sites(index: &PrimIndex, clips: &[AnchoredClips]) -> Vec<Site> {
    let mut sites = Vec::new();
    for node in index.by_strength().into_iter().map(|node| &index.0[node]) {
        for (layer, offset) in &node.stack.layers {
            let stack = node.stack.root();
            let anchored_here = clips.iter().filter(|clips| {
                Arc::ptr_eq(&clips.layer, layer)
                    && Arc::ptr_eq(&clips.stack, stack)
                    && clips.set.translate(&node.path).is_some()
            });
            let clips: Vec<_> = anchored_here.map(|clips| clips.set.clone()).collect();
            if (node.has_spec && layer.has_spec(&node.path)) || !clips.is_empty() {
                sites.push(Site {
                    layer: layer.clone(),
                    path: node.path.clone(),
                    offset: offset.then(node.offset),
                    to_stage: node.to_stage.clone(),
                    stack: stack.clone(),
                    clips,
                });
            }
        }
    }
    sites
}

/// Each opinion about a field of the prim, strongest first, with the number of its node.
fn opinions(index: &PrimIndex, key: &str) -> Result<Vec<(usize, Value)>> {
    let mut opinions = Vec::new();
    for number in index.by_strength().into_iter().filter(|&node| index.0[node].has_spec) {
        let node = &index.0[number];
        for (layer, _) in &node.stack.layers {
            opinions.extend(layer.field(&node.path, key)?.map(|value| (number, value)));
        }
    }
    Ok(opinions)
}

fn flag(index: &PrimIndex, key: &str) -> Result<Option<bool>> {
    Ok(opinions(index, key)?.into_iter().find_map(|(_, value)| value.into_number()).map(|flag| flag != 0.0))
}

/// The strongest `def` or `class` decides. A prim does not become a class by inheriting from one.
fn is_defined(index: &PrimIndex) -> Result<bool> {
    for (node, specifier) in opinions(index, "specifier")? {
        let is_inherited = || index.chain(node).any(|node| node.arc == ArcKind::Inherit && node.levels_above == 0);
        match specifier.into_string().as_deref() {
            Some("def") => return Ok(true),
            Some("class") if !is_inherited() => return Ok(false),
            _ => {}
        }
    }
    Ok(false)
}

/// Equal for instances that have equal children. A prim with no arc of its own is not an instance.
fn instance_key(index: &PrimIndex) -> Option<String> {
    let mut key = String::new();
    for node in index.by_strength().into_iter().filter(|&node| index.0[node].has_spec && index.is_direct(node)) {
        let node = &index.0[node];
        let _ = write!(key, "{:p}{}{:?}", node.stack, node.path, node.offset);
    }
    (!key.is_empty()).then_some(key)
}
