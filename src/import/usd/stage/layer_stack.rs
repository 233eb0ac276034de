//! A layer with all its sublayers, and the asset paths that lead from one such stack to another.

use super::layers::LayerCache;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, bail, ensure};
use crate::base::files::Asset;
use crate::base::limits;
use crate::import::usd::layer::value::{Item, Offset, Value};
use crate::import::usd::layer::{Layer, Location};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

/// USD's fallback, for a layer that states no rate.
const TIME_CODES_PER_SECOND: f64 = 24.0;
const LAYER_EXTENSIONS: [&str; 5] = ["usd", "usda", "usdc", "usdz", "sdf"];

/// The `expressionVariables` that hold text, by name.
type Variables = BTreeMap<String, String>;

#[derive(Default)]
pub struct LayerStack {
    /// Strongest first. Each offset leads from the layer's time codes to those of the first.
    pub layers: Vec<(Arc<Layer>, Offset)>,
    /// Pairs of a prim's old path and its new one. The new one is empty for a prim that is removed.
    pub relocates: Vec<[String; 2]>,
    variables: Variables,
}

/// One entry of a list of arcs, with the layer that it is written in.
pub struct AuthoredArc {
    pub item: Item,
    pub layer: Arc<Layer>,
    pub layer_offset: Offset,
}

pub fn time_codes_per_second(layer: &Layer) -> Result<f64> {
    let stated = layer.number("/", "timeCodesPerSecond")?.or(layer.number("/", "framesPerSecond")?);
    let rate = stated.unwrap_or(TIME_CODES_PER_SECOND);
    if rate > 0.0 && rate.is_finite() {
        return Ok(rate);
    }
    Err(Error::input(format!("its rate is {rate} time codes a second, and must be above 0")).at(&layer.location))
}

/// The offset that is written on an arc from the layer `outer` to `inner`, together with the ratio of their rates.
pub fn arc_offset(written: Offset, outer: &Layer, inner: &Layer) -> Result<Offset> {
    let Offset { offset, scale } = written;
    if !(offset.is_finite() && scale.is_finite() && scale > 0.0) {
        let message = format!("a layer offset of {offset} with a scale of {scale} does not run forwards in time");
        return Err(Error::input(message).at(&outer.location));
    }
    Ok(Offset { offset, scale: scale * time_codes_per_second(outer)? / time_codes_per_second(inner)? })
}

impl LayerStack {
    pub fn root(&self) -> &Arc<Layer> {
        &self.layers[0].0
    }

    pub fn has_spec(&self, path: &str) -> bool {
        self.layers.iter().any(|(layer, _)| layer.has_spec(path))
    }

    /// A prim's list of arcs or of variant sets, as all the layers edit it. The strongest entry comes first.
    pub fn arcs(&self, prim: &str, key: &str) -> Result<Vec<AuthoredArc>> {
        let mut order = Vec::new();
        let mut arcs = HashMap::new();
        for (layer, layer_offset) in self.layers.iter().rev() {
            let list = layer.list(prim, key)?;
            // Two layers may write one file's path in two ways.
            let identity = |item: &Item| {
                let is_file = matches!(key, "references" | "payload") && !item.name.is_empty();
                let file = if is_file { layer.location.resolve(&item.name).ok() } else { None };
                let name = file.map_or_else(|| item.name.clone(), |file| file.to_string());
                format!("{name}<{}>{:?}", item.path, item.offset)
            };
            list.apply(&mut order, |item| Some(identity(item)));
            for item in list.0.into_iter().flat_map(|(_, items)| items) {
                arcs.insert(identity(&item), AuthoredArc { item, layer: layer.clone(), layer_offset: *layer_offset });
            }
        }
        Ok(order.iter().filter_map(|identity| arcs.remove(identity)).collect())
    }

    /// The strongest layer's choice in a variant set of a prim.
    pub fn variant_selection(&self, prim: &str, set: &str) -> Result<Option<String>> {
        for (layer, _) in &self.layers {
            if let Some(Value::Dictionary(mut choices)) = layer.field(prim, "variantSelection")?
                && let Some(choice) = choices.remove(set).and_then(Value::into_string)
            {
                return self.evaluate(&choice).map(Some).map_err(|error| error.at(&layer.location));
            }
        }
        Ok(None)
    }

    /// Text between backticks is an expression. Those that only put variables into text are evaluated.
    fn evaluate(&self, text: &str) -> Result<String> {
        let Some(expression) = text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) else {
            return Ok(text.to_owned());
        };
        ensure!(expression.starts_with(['"', '\'', '$']), "functions in expressions are not supported: {text}");
        let mut pieces = expression.trim_matches(['"', '\'']).split("${");
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
            let Some(value) = self.variables.get(name) else { bail!("the variable `{name}` of {text} is not set") };
            result += value;
            result += rest;
        }
        Ok(result)
    }
}

/// Opens each layer stack once.
pub struct LayerStacks {
    layers: Arc<LayerCache>,
    known: HashMap<(Location, Variables), Rc<LayerStack>>,
    /// The file of each layer, in the order of first use.
    pub files: Vec<Asset>,
    pub warnings: Warnings,
}

impl LayerStacks {
    pub fn new(layers: Arc<LayerCache>) -> Self {
        Self { layers, known: HashMap::new(), files: Vec::new(), warnings: Warnings::default() }
    }

    /// The variables of `referrer` win over the stack's own.
    pub fn open(&mut self, root: Arc<Layer>, referrer: &LayerStack) -> Result<Rc<LayerStack>> {
        let key = (root.location.clone(), referrer.variables.clone());
        if let Some(stack) = self.known.get(&key) {
            return Ok(stack.clone());
        }
        let mut stack = LayerStack::default();
        if let Some(Value::Dictionary(variables)) = root.field("/", "expressionVariables")? {
            stack
                .variables
                .extend(variables.into_iter().filter_map(|(name, value)| Some((name, value.into_string()?))));
        }
        stack.variables.extend(referrer.variables.clone());
        self.add_layer(&mut stack, root, Offset::default(), &mut Vec::new())?;
        let stack = Rc::new(stack);
        self.known.insert(key, stack.clone());
        Ok(stack)
    }

    /// `above` holds the layers whose sublayers are being added.
    fn add_layer(
        &mut self,
        stack: &mut LayerStack,
        layer: Arc<Layer>,
        offset: Offset,
        above: &mut Vec<Location>,
    ) -> Result<()> {
        if above.contains(&layer.location) {
            return Err(Error::input("the layer is a sublayer of itself, in a cycle").at(&layer.location));
        }
        limits::NESTING.check(above.len())?;
        limits::ARCS.check(stack.layers.len())?;
        self.files.push(layer.file.clone());
        stack.layers.push((layer.clone(), offset));
        stack.relocates.extend_from_slice(layer.strings("/", "layerRelocates")?.as_chunks().0);

        let offsets = layer.field("/", "subLayerOffsets")?.map_or_else(Vec::new, Value::into_doubles);
        let mut offsets = offsets.as_chunks().0.iter().map(|&[offset, scale]| Offset { offset, scale });
        above.push(layer.location.clone());
        for asset in layer.strings("/", "subLayers")? {
            let written = offsets.next().unwrap_or_default();
            if let Some(sublayer) = self.find_layer(&asset, &layer, stack)? {
                let own_offset = arc_offset(written, &layer, &sublayer)?.then(offset);
                self.add_layer(stack, sublayer, own_offset, above)?;
            }
        }
        above.pop();
        Ok(())
    }

    /// Opens the layer that `referrer`, a layer of `stack`, names. Gives `None` for one that is left out.
    pub fn find_layer(&mut self, asset: &str, referrer: &Layer, stack: &LayerStack) -> Result<Option<Arc<Layer>>> {
        let in_referrer = |error: Error| error.at(&referrer.location);
        let asset = stack.evaluate(asset).map_err(in_referrer)?;
        if asset.is_empty() {
            return Ok(None);
        }
        if asset.to_lowercase().ends_with(".mtlx") {
            self.warnings
                .push(Warning::new(WarningKind::UnreadMaterial, format!("the MaterialX file `{asset}` is not read")));
            return Ok(None);
        }
        let location = locate_layer(&asset, referrer).map_err(in_referrer)?;
        self.layers.open(&location).map(Some)
    }
}

fn locate_layer(asset: &str, referrer: &Layer) -> Result<Location> {
    let location = referrer.location.resolve(asset)?;
    if !location.exists() {
        let error = Error::input(format!("cannot find the layer `{asset}`: there is no file {location}"));
        let has_variable = asset.contains(['$', '%', '<']);
        return Err(if has_variable {
            error.help("a path with a variable needs a studio's asset resolver")
        } else {
            error
        });
    }
    let extension = location.extension();
    if !LAYER_EXTENSIONS.contains(&extension.as_str()) {
        let error = Error::input(format!("the layer `{asset}` needs a USD plug-in for `.{extension}` files"));
        return Err(error.help("convert it, or flatten the stage with `usdcat --flatten`"));
    }
    Ok(location)
}
