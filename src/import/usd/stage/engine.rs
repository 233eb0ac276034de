//! The only user of the `openusd` crate, which works out the order of opinions (sublayers, inherits, variants,
//! relocates, references, payloads and specializes).
//!
//! The crate reads layers through our resolver, which hands it their outlines under made-up names. It is not told
//! which prims are instances, because it loses prims in nested instancing.

use super::layers::LayerCache;
use super::outline::Outline;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, bail};
use crate::import::usd::layer::value::Offset;
use crate::import::usd::layer::{Layer, Location, path};
use openusd::ar::{Asset, ResolvedPath, Resolver};
use openusd::pcp::{self, ArcType};
use openusd::{sdf, usd};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io;
use std::rc::Rc;
use std::sync::{Arc, Once};

const THREAD_NAME: &str = "usd-reader";
/// The crate recurses along chains of arcs. Only the pages that it touches take memory.
const STACK_BYTES: usize = 512 << 20;
const SESSION: &str = "/session.usda";

/// Runs `work` on a thread with a deep stack, and turns a panic into an error.
pub fn guarded<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().name() != Some(THREAD_NAME) {
                report(panic);
            }
        }));
    });
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name(THREAD_NAME.into()).stack_size(STACK_BYTES);
        let running = thread
            .spawn_scoped(scope, work)
            .map_err(|error| Error::machine(format!("cannot start a thread: {error}")))?;
        running.join().unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(failed(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause")))
        })
    })
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot compose the stage: {cause:#}"))
}

/// One prim in one layer stack, reached by a chain of arcs.
pub struct ArcTarget {
    pub path: String,
    /// The layers of the stack, strongest first, each with its offset to the stage's time.
    pub layers: Vec<(Arc<Layer>, Offset)>,
    /// Pairs of a path in the layer stack and the same path in the stage.
    pub namespace: Vec<[String; 2]>,
    /// For each arc of the chain, from the stage down: how many levels above this prim it is written.
    pub levels_above: Vec<usize>,
    pub is_inherited: bool,
}

pub struct Engine {
    stage: usd::Stage,
    assets: Rc<RefCell<Assets>>,
}

/// The asset paths that the crate has asked for. It knows entry `n` as `/n.usda`.
struct Assets {
    layers: Arc<LayerCache>,
    entries: Vec<Entry>,
    by_location: HashMap<String, usize>,
    session: String,
    /// The classes of each prim, from every layer so far.
    classes: HashMap<String, Vec<String>>,
}

struct Entry {
    /// The asset path as it was first written, and the layer that wrote it.
    asset: String,
    referrer: Option<usize>,
    location: Result<Location>,
    opened: Option<Result<Arc<Layer>>>,
}

fn entry_number(identifier: &str) -> Option<usize> {
    identifier.strip_prefix('/')?.strip_suffix(".usda")?.parse().ok()
}

impl Assets {
    fn add(&mut self, asset: &str, referrer: Option<usize>, location: Result<Location>) -> String {
        let key = location.as_ref().map_or_else(|_| asset.to_owned(), Location::to_string);
        let number = *self.by_location.entry(key).or_insert(self.entries.len());
        if number == self.entries.len() {
            self.entries.push(Entry { asset: asset.to_owned(), referrer, location, opened: None });
        }
        format!("/{number}.usda")
    }

    fn layer(&self, number: usize) -> Option<&Arc<Layer>> {
        self.entries.get(number)?.opened.as_ref()?.as_ref().ok()
    }

    fn outline(&mut self, number: usize) -> Result<(Arc<Layer>, String)> {
        let entry = &self.entries[number];
        let location = entry.location.clone()?;
        let asset = &entry.asset;
        if entry.referrer.is_some() && !location.exists() {
            let error = Error::input(format!("cannot find the layer `{asset}`: there is no file {location}"));
            let has_variable = asset.contains(['$', '%', '<']);
            return Err(if has_variable {
                error.help("a path with a variable needs a studio's asset resolver")
            } else {
                error
            });
        }
        let extension = location.extension();
        if entry.referrer.is_some() && !matches!(&*extension, "usd" | "usda" | "usdc" | "usdz" | "sdf") {
            let error = Error::input(format!("the layer `{asset}` needs a USD plug-in for `.{extension}` files"));
            return Err(error.help("convert it, or flatten the stage with `usdcat --flatten`"));
        }
        let layer = self.layers.open(&location)?;
        let outline = Outline::of(&layer).map_err(|error| error.at(&location))?;
        if entry.opened.is_none() {
            self.add_classes(outline.classes).map_err(|error| error.at(&location))?;
        }
        Ok((layer, outline.text))
    }

    /// Refuses a cycle of classes, on which the crate would recurse without end.
    /// Like the crate, this follows the classes of a class's parent too.
    fn add_classes(&mut self, pairs: Vec<[String; 2]>) -> Result<()> {
        for [prim, class] in &pairs {
            self.classes.entry(prim.clone()).or_default().push(class.clone());
        }
        let mut checked = HashSet::new();
        for [_, class] in &pairs {
            if !checked.insert(class) {
                continue;
            }
            let mut seen = HashSet::new();
            let mut waiting = vec![class.as_str()];
            while let Some(prim) = waiting.pop() {
                let owners = [Some(prim), path::parent(prim)].into_iter().flatten();
                for next in owners.filter_map(|owner| self.classes.get(owner)).flatten() {
                    if next == class {
                        bail!("`{class}` inherits or specializes itself, in a cycle");
                    }
                    if seen.insert(next) {
                        waiting.push(next);
                    }
                }
            }
        }
        Ok(())
    }

    /// Replaces the made-up names of layers in one of the crate's messages.
    fn with_real_names(&self, mut message: String) -> String {
        for (number, entry) in self.entries.iter().enumerate() {
            message = message.replace(&format!("@/{number}.usda@"), &format!("@{}@", entry.asset));
            message = message.replace(&format!(" /{number}.usda"), &format!(" {}", entry.asset));
        }
        message
    }

    fn entry(&self, identifier: &str) -> Option<&Entry> {
        self.entries.get(entry_number(identifier)?)
    }
}

struct OutlineResolver(Rc<RefCell<Assets>>);

impl Resolver for OutlineResolver {
    fn create_identifier(&self, asset: &str, anchor: Option<&ResolvedPath>) -> String {
        let mut assets = self.0.borrow_mut();
        let referrer = anchor.and_then(|anchor| entry_number(anchor.to_str()?));
        match referrer.and_then(|number| assets.layer(number)) {
            Some(layer) => {
                let location = layer.location.resolve(asset);
                assets.add(asset, referrer, location)
            }
            None => asset.to_owned(),
        }
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        Some(ResolvedPath::new(identifier))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let mut assets = self.0.borrow_mut();
        let text = match entry_number(&path.to_string()) {
            Some(number) => {
                let outline = assets.outline(number);
                assets.entries[number].opened = Some(outline.clone().map(|(layer, _)| layer));
                outline.map_err(io::Error::other)?.1
            }
            None => assets.session.clone(),
        };
        Ok(Box::new(io::Cursor::new(text.into_bytes())))
    }
}

impl Engine {
    /// `session` is the text of a layer that is stronger than the root.
    pub fn open(root: &Location, session: String, layers: Arc<LayerCache>) -> Result<Self> {
        let mut assets =
            Assets { layers, session, entries: Vec::new(), by_location: HashMap::new(), classes: HashMap::new() };
        let identifier = assets.add(&root.to_string(), None, Ok(root.clone()));
        let assets = Rc::new(RefCell::new(assets));
        let builder = usd::Stage::builder().resolver(OutlineResolver(assets.clone())).session_layer(SESSION);
        match builder.open(&identifier) {
            Ok(stage) => Ok(Self { stage, assets }),
            Err(error) => {
                Err(assets.borrow_mut().entries[0].opened.take().and_then(Result::err).unwrap_or_else(|| failed(error)))
            }
        }
    }

    pub fn child_names(&self, prim: &str) -> Result<Vec<String>> {
        let (names, _) = self.stage.prim_index(sdf::Path::from(prim)).child_names().map_err(failed)?;
        Ok(names.iter().map(|name| name.as_str().to_owned()).collect())
    }

    /// Where the opinions about a prim may be, strongest first.
    pub fn targets(&self, prim: &str) -> Result<Vec<ArcTarget>> {
        let index = self.stage.prim_index(sdf::Path::from(prim)).graph().map_err(failed)?;
        Ok(index.all_nodes().map(|node| self.target(&index, node)).collect())
    }

    fn target(&self, index: &pcp::PrimIndex, node: &pcp::Node) -> ArcTarget {
        let map = node.map_to_root();
        let layers = self.stage.node_layer_stack(node).into_iter().filter_map(|(id, offset)| {
            let number = entry_number(&self.stage.layer_identifier(id)?)?;
            let sdf::LayerOffset { offset, scale } = map.time_offset().concatenate(&offset);
            Some((self.assets.borrow().layer(number)?.clone(), Offset { offset, scale }))
        });
        let pairs =
            map.path_pairs().iter().map(|(from, to)| [from, to].map(|path| path::without_variants(path.as_str())));
        let identity = map.has_root_identity().then(|| ["/"; 2].map(str::to_owned));
        let mut levels_above = Vec::new();
        let mut child = node;
        while child.arc() != ArcType::Root
            && let Some(parent) = child.parent().map(|id| index.node(id))
        {
            // An implied class and a specialized prim hang near the root, but count as where they were written.
            if let Some(origin) = child.origin().filter(|&origin| Some(origin) != child.parent()) {
                child = index.node(origin);
                continue;
            }
            levels_above.insert(0, parent.path().prim_element_count().saturating_sub(child.namespace_depth().into()));
            child = parent;
        }
        ArcTarget {
            path: node.path().as_str().to_owned(),
            layers: layers.collect(),
            namespace: pairs.chain(identity).collect(),
            levels_above,
            is_inherited: node.arc() == ArcType::Inherit,
        }
    }

    /// The layers that were read, in the order of first use.
    pub fn layers(&self) -> Vec<Arc<Layer>> {
        let assets = self.assets.borrow();
        (0..assets.entries.len()).filter_map(|number| assets.layer(number).cloned()).collect()
    }

    /// Fails on a layer that cannot be read and on a cycle. Other faults give warnings, as they do in OpenUSD.
    /// An arc of a prim for which `is_unused` holds is no fault.
    pub fn check(&self, is_unused: impl Fn(&str) -> bool) -> Result<Vec<Warning>> {
        let assets = self.assets.borrow();
        let mut warnings = Vec::new();
        for fault in self.stage.composition_errors() {
            let message = || assets.with_real_names(fault.to_string());
            match &fault {
                pcp::Error::MalformedLayer { site_path, .. } if is_unused(site_path.as_str()) => {}
                pcp::Error::MalformedLayer { asset_path, introduced_by, .. }
                | pcp::Error::MalformedSublayer { asset_path, introduced_by, .. } => {
                    let referrer = entry_number(introduced_by).and_then(|number| assets.layer(number));
                    let entry = assets.entry(asset_path).or_else(|| {
                        let location = referrer?.location.resolve(asset_path);
                        let key = location.map_or_else(|_| asset_path.clone(), |location| location.to_string());
                        assets.entries.get(*assets.by_location.get(&key)?)
                    });
                    let Some(Entry { asset, referrer, opened: Some(Err(error)), .. }) = entry else {
                        return Err(failed(message()));
                    };
                    if asset.to_lowercase().ends_with(".mtlx") {
                        warnings.push(Warning::new(
                            WarningKind::UnreadMaterial,
                            format!("the MaterialX file `{asset}` is not read"),
                        ));
                        continue;
                    }
                    let referrer = referrer.and_then(|number| assets.layer(number));
                    return Err(referrer.map_or_else(|| error.clone(), |layer| error.clone().at(&layer.location)));
                }
                pcp::Error::ArcCycle(cycle) => {
                    let name = |hop: &pcp::CycleHop| match assets.entry(&hop.layer) {
                        Some(entry) => format!("`{}` in {}", hop.path, entry.asset),
                        None => format!("`{}`", hop.path),
                    };
                    let mut hops: Vec<_> = cycle.hops.iter().map(name).collect();
                    hops.dedup();
                    bail!("the arcs of `{}` form a cycle, through {}", cycle.composing, hops.join(" and "));
                }
                pcp::Error::SublayerCycle { .. } | pcp::Error::InvalidExpression { .. } => {
                    return Err(failed(message()));
                }
                _ => warnings.push(Warning::new(
                    WarningKind::MissingReference,
                    format!("a composition arc is ignored: {}", message()),
                )),
            }
        }
        Ok(warnings)
    }
}
