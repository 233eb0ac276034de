//! Composes a stage's prims: chooses variants, drops inactive prims, and shares the children of instances.

use super::engine::{ArcTarget, Engine};
use super::layers::LayerCache;
use super::outline::Outline;
use super::site::{self, AnchoredClips, ComposedPrim, Site};
use crate::base::diagnostic::{Error, Result, Warning};
use crate::base::files::Asset;
use crate::base::limits;
use crate::import::usd::layer::value::Value;
use crate::import::usd::layer::{Location, path};
use crate::model::VariantSet;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Each round reveals the variant sets inside the variants chosen in the round before.
const MAX_VARIANT_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Composition {
    /// The first is the root, `/`.
    pub prims: Vec<ComposedPrim>,
    /// Every layer, manifest and clip, each once.
    pub files: Vec<Asset>,
    pub warnings: Vec<Warning>,
}

/// `variants` gives a choice by variant set. It applies to every prim that offers that choice.
pub fn compose(
    root: &Location,
    rate: f64,
    variants: &[(String, String)],
    layers: &Arc<LayerCache>,
) -> Result<Composition> {
    let mut selections = Vec::new();
    for _ in 0..MAX_VARIANT_ROUNDS {
        let engine = Engine::open(root, Outline::selecting(&selections, rate).text, layers.clone())?;
        let mut composer = Composer {
            engine,
            layers,
            variants,
            result: Composition::default(),
            selections: Vec::new(),
            prototypes: HashMap::new(),
            inactive: HashSet::new(),
            expanded_count: 0,
            expanded_sizes: HashMap::new(),
        };
        composer.add_prim("/", &Ancestry::default())?;
        if composer.selections.is_empty() {
            return composer.finish();
        }
        selections.append(&mut composer.selections);
        selections.sort_by(|a: &[String; 3], b| a[0].split('/').cmp(b[0].split('/')));
    }
    Err(Error::input("the chosen variants cannot be selected"))
}

struct Composer<'a> {
    engine: Engine,
    layers: &'a Arc<LayerCache>,
    variants: &'a [(String, String)],
    result: Composition,
    /// The selections that the next round must add: a prim, a variant set and a choice.
    selections: Vec<[String; 3]>,
    /// The first instance of each kind, by the arcs that define its children.
    prototypes: HashMap<String, usize>,
    inactive: HashSet<String>,
    /// The number of prims so far, if every instance were written out, and the number under each first instance.
    expanded_count: usize,
    expanded_sizes: HashMap<usize, usize>,
}

/// What a prim takes from the prims above it.
#[derive(Clone, Default)]
struct Ancestry {
    depth: usize,
    /// The depth of each enclosing instance.
    instances: Vec<usize>,
    /// The nearest prim's come first.
    clips: Vec<AnchoredClips>,
}

impl Ancestry {
    /// Inside an instance, only opinions that come through the instance's own arcs count.
    fn allows(&self, target: &ArcTarget) -> bool {
        self.instances.iter().all(|instance| {
            let levels = self.depth - instance;
            target.levels_above.iter().find(|&&above| above <= levels) == Some(&levels)
        })
    }
}

impl Composer<'_> {
    /// Gives the prim's index, or `None` if it is not part of the stage.
    fn add_prim(&mut self, path: &str, ancestry: &Ancestry) -> Result<Option<usize>> {
        limits::NESTING.check(ancestry.depth)?;
        let index = self.result.prims.len();
        let mut targets = self.engine.targets(path)?;
        targets.retain(|target| ancestry.allows(target));
        let mut sites = sites(&targets, &ancestry.clips);
        let flag =
            |key| Ok::<_, Error>(site::metadata(&sites, key)?.and_then(Value::into_number).map(|flag| flag != 0.0));
        if (sites.is_empty() && index > 0) || flag("active")? == Some(false) {
            self.inactive.insert(path.to_owned());
            return Ok(None);
        }
        let instance_key = if flag("instanceable")? == Some(true) { instance_key(&targets) } else { None };
        let variant_sets = site::variant_sets(path, &sites)?;
        let is_settled = self.choose_variants(&variant_sets);

        let mut below = Ancestry { depth: ancestry.depth + 1, ..ancestry.clone() };
        let own_clips = site::clip_sets(&sites, self.layers)?;
        if !own_clips.is_empty() {
            self.result.files.extend(
                own_clips.iter().flat_map(|clips| clips.set.locations()).map(|clip| Asset::on_demand(&clip.file)),
            );
            below.clips.splice(0..0, own_clips);
            sites = self::sites(&targets, &below.clips);
        }
        let prototype = instance_key.map(|key| *self.prototypes.entry(key).or_insert(index));
        let type_name = sites
            .iter()
            .find_map(|site| site.layer.strings(&site.path, "typeName").ok()?.pop().filter(|name| !name.is_empty()));
        self.result.prims.push(ComposedPrim {
            path: path.to_owned(),
            type_name: type_name.unwrap_or_default(),
            is_defined: index == 0 || is_defined(&targets)?,
            sites,
            variant_sets,
            children: Vec::new(),
            prototype,
        });
        let shared = prototype.and_then(|first| self.expanded_sizes.get(&first)).unwrap_or(&0);
        self.expanded_count = limits::PRIMS.check(self.expanded_count + 1 + shared)?;
        if !is_settled || prototype.is_some_and(|first| first != index) {
            return Ok(Some(index));
        }
        if prototype.is_some() {
            below.instances.push(ancestry.depth);
        }
        let count_before = self.expanded_count;
        for name in self.engine.child_names(path)? {
            let child = self.add_prim(&path::child(path, &name), &below)?;
            self.result.prims[index].children.extend(child);
        }
        if prototype.is_some() {
            self.expanded_sizes.insert(index, self.expanded_count - count_before);
        }
        Ok(Some(index))
    }

    /// Says whether each of a prim's variant sets has the wanted choice already.
    fn choose_variants(&mut self, sets: &[VariantSet]) -> bool {
        let before = self.selections.len();
        for set in sets {
            if let Some((_, choice)) = self.variants.iter().find(|(name, _)| *name == set.name)
                && set.choices.contains(choice)
                && set.chosen.as_ref() != Some(choice)
            {
                self.selections.push([set.prim.clone(), set.name.clone(), choice.clone()]);
            }
        }
        self.selections.len() == before
    }

    fn finish(mut self) -> Result<Composition> {
        self.result.warnings = self.engine.check(|prim| self.inactive.contains(&path::without_variants(prim)))?;
        let layers = self.engine.layers();
        self.result.files.splice(0..0, layers.iter().map(|layer| layer.file.clone()));
        let mut seen = HashSet::new();
        self.result.files.retain(|file| seen.insert(file.path().to_owned()));
        Ok(self.result)
    }
}

fn sites(targets: &[ArcTarget], clips: &[AnchoredClips]) -> Vec<Site> {
    let mut sites = Vec::new();
    for target in targets {
        for (layer, offset) in &target.layers {
            let stack = &target.layers[0].0;
            let anchored_here = clips.iter().filter(|clips| {
                Arc::ptr_eq(&clips.layer, layer)
                    && Arc::ptr_eq(&clips.stack, stack)
                    && clips.set.translate(&target.path).is_some()
            });
            let clips: Vec<_> = anchored_here.map(|clips| clips.set.clone()).collect();
            if layer.has_spec(&target.path) || !clips.is_empty() {
                sites.push(Site {
                    layer: layer.clone(),
                    path: target.path.clone(),
                    offset: *offset,
                    namespace: target.namespace.clone(),
                    stack: stack.clone(),
                    clips,
                });
            }
        }
    }
    sites
}

/// The strongest `def` or `class` decides. A prim does not become a class by inheriting from one.
fn is_defined(targets: &[ArcTarget]) -> Result<bool> {
    for target in targets {
        for (layer, _) in &target.layers {
            match layer.strings(&target.path, "specifier")?.first().map(String::as_str) {
                Some("def") => return Ok(true),
                Some("class") if !target.is_inherited => return Ok(false),
                _ => {}
            }
        }
    }
    Ok(false)
}

/// Equal for instances that have equal children. A prim with no arc of its own is not an instance.
fn instance_key(targets: &[ArcTarget]) -> Option<String> {
    let mut key = String::new();
    for target in targets.iter().filter(|target| target.levels_above.contains(&0)) {
        for (layer, offset) in target.layers.iter().filter(|(layer, _)| layer.has_spec(&target.path)) {
            key += &format!("{:p}{}{offset:?}", Arc::as_ptr(layer), target.path);
        }
    }
    (!key.is_empty()).then_some(key)
}
