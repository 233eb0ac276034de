//! The result of composition: for each prim, the places that have an opinion about it, strongest first.

use super::clips::{ClipSet, expand_template};
use super::layers::LayerCache;
use super::path_map::PathMap;
use crate::base::diagnostic::Result;
use crate::import::usd::layer::value::{Dictionary, Offset, Value};
use crate::import::usd::layer::{Layer, path};
use crate::model::VariantSet;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct ComposedPrim {
    /// Inside an instance, this is the path under the first instance of its kind.
    pub path: String,
    pub type_name: String,
    /// False for an `over` and for a `class`.
    pub is_defined: bool,
    pub sites: Vec<Site>,
    pub variant_sets: Vec<VariantSet>,
    /// The active children, as indices into the stage's prims.
    pub children: Vec<usize>,
    /// For an instance, the first instance of its kind, whose children it shares.
    pub prototype: Option<usize>,
}

/// One prim in one layer.
pub struct Site {
    pub layer: Arc<Layer>,
    pub path: String,
    /// From the layer's time codes to the stage's.
    pub offset: Offset,
    /// What the stage calls the paths that are written in the layer. One outside a referenced prim has no name.
    pub to_stage: Arc<PathMap>,
    /// The root layer of the layer stack that the site is in.
    pub stack: Arc<Layer>,
    /// The clip sets that are just weaker than this site.
    pub clips: Vec<Arc<ClipSet>>,
}

/// A clip set and where it was defined. It serves the descendants of its prim too.
#[derive(Clone)]
pub struct AnchoredClips {
    pub layer: Arc<Layer>,
    pub stack: Arc<Layer>,
    pub set: Arc<ClipSet>,
}

/// The strongest opinion about a prim's type. It is empty if there is none.
pub fn type_name(sites: &[Site]) -> Result<String> {
    for site in sites {
        if let Some(name) = site.layer.strings(&site.path, "typeName")?.pop().filter(|name| !name.is_empty()) {
            return Ok(name);
        }
    }
    Ok(String::new())
}

/// A list of names, as all of a prim's sites edit it.
pub fn names(sites: &[Site], key: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for site in sites.iter().rev() {
        site.layer.list(&site.path, key)?.apply(&mut names, |item| Some(item.name.clone()));
    }
    Ok(names)
}

pub fn variant_sets(prim: &str, sites: &[Site]) -> Result<Vec<VariantSet>> {
    let mut sets: Vec<VariantSet> = Vec::new();
    for site in sites {
        for name in site.layer.strings(&site.path, "variantSetChildren")? {
            let index = sets.iter().position(|set| set.name == name).unwrap_or(sets.len());
            let choices = site.layer.strings(&format!("{}{{{name}=}}", site.path), "variantChildren")?;
            if index == sets.len() {
                let chosen = sites.iter().find_map(|site| {
                    let (set, choice) = path::variant(&site.path)?;
                    (set == name).then(|| choice.to_owned())
                });
                sets.push(VariantSet { prim: prim.to_owned(), name, choices: Vec::new(), chosen });
            }
            sets[index].choices.extend(choices);
            sets[index].choices.sort();
            sets[index].choices.dedup();
        }
    }
    Ok(sets)
}

/// The clip sets that a prim defines, strongest first. Each field of a set comes from its strongest site.
pub fn clip_sets(sites: &[Site], layers: &Arc<LayerCache>) -> Result<Vec<AnchoredClips>> {
    let mut definitions: BTreeMap<String, (Dictionary, Option<&Site>)> = BTreeMap::new();
    for site in sites.iter().rev() {
        let Some(Value::Dictionary(sets)) = site.layer.field(&site.path, "clips")? else { continue };
        for (name, fields) in sets {
            let Value::Dictionary(mut fields) = fields else { continue };
            offset_stage_times(&mut fields, site.offset);
            let (merged, anchor) = definitions.entry(name).or_default();
            if fields.contains_key("assetPaths") || fields.contains_key("templateAssetPath") {
                *anchor = Some(site);
            }
            merged.extend(fields);
        }
    }
    let mut order: Vec<String> = definitions.keys().cloned().collect();
    for site in sites.iter().rev() {
        site.layer.list(&site.path, "clipSets")?.apply(&mut order, |item| Some(item.name.clone()));
    }
    let mut sets = Vec::new();
    for name in order {
        let Some((fields, Some(site))) = definitions.remove(&name) else { continue };
        let set = clip_set(fields, site, layers);
        let set =
            set.map_err(|error| error.context(format!("the value clips of `{}`", site.path)).at(&site.layer.location))?;
        sets.extend(set.map(|set| AnchoredClips {
            layer: site.layer.clone(),
            stack: site.stack.clone(),
            set: Arc::new(set),
        }));
    }
    Ok(sets)
}

fn clip_set(mut fields: Dictionary, site: &Site, layers: &Arc<LayerCache>) -> Result<Option<ClipSet>> {
    if !fields.contains_key("assetPaths") {
        expand_template(&mut fields, &site.layer)?;
        offset_stage_times(&mut fields, site.offset);
    }
    ClipSet::new(fields, &site.layer, &site.path, site.offset, layers)
}

fn offset_stage_times(fields: &mut Dictionary, offset: Offset) {
    for key in ["active", "times"] {
        if let Some(Value::Doubles(pairs)) = fields.get_mut(key) {
            for time in pairs.iter_mut().step_by(2) {
                *time = offset.outer(*time);
            }
        }
    }
}
