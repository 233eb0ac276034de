//! Writes the outline of a layer as text: its prims and composition arcs, with no properties.
//! This is all that the composition engine sees of a layer.

use crate::base::diagnostic::{Result, ensure};
use crate::base::limits;
use crate::import::usd::layer::value::{Item, Offset, Value};
use crate::import::usd::layer::{Layer, path};

#[derive(Default)]
pub struct Outline {
    pub text: String,
    /// Pairs of a prim and a class that it inherits or specializes.
    pub classes: Vec<[String; 2]>,
}

/// The fields that hold lists of arcs, each with its keyword in text.
const ARCS: [(&str, &str); 5] = [
    ("references", "references"),
    ("payload", "payload"),
    ("inheritPaths", "inherits"),
    ("specializes", "specializes"),
    ("variantSetNames", "variantSets"),
];

impl Outline {
    pub fn of(layer: &Layer) -> Result<Self> {
        let mut outline = Self::default();
        outline.line("#usda 1.0\n(");
        outline.layer_metadata(layer)?;
        outline.line(")");
        outline.children(layer, "/", 0)?;
        Ok(outline)
    }

    /// A session layer that selects variants. Each selection is a prim, a variant set and a choice, in order of prims.
    pub fn selecting(selections: &[[String; 3]], time_codes_per_second: f64) -> Self {
        let mut outline = Self::default();
        outline.line(&format!("#usda 1.0\n(timeCodesPerSecond = {time_codes_per_second})"));
        let mut open: Vec<&str> = Vec::new();
        for group in selections.chunk_by(|a, b| a[0] == b[0]) {
            let names: Vec<&str> = group[0][0].split('/').skip(1).collect();
            let shared = open.iter().zip(&names).take_while(|(a, b)| a == b).count();
            outline.line(&"}".repeat(open.len() - shared));
            let overs: Vec<_> = names[shared..].iter().map(|name| format!("over {}", quoted(name))).collect();
            outline.line(&overs.join(" { "));
            outline.line("(variants = {");
            for [_, set, choice] in group {
                outline.line(&format!("string {} = {}", quoted(set), quoted(choice)));
            }
            outline.line("}) {");
            open = names;
        }
        outline.line(&"}".repeat(open.len()));
        outline
    }

    fn line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    fn layer_metadata(&mut self, layer: &Layer) -> Result<()> {
        if let Some(prim) = layer.strings("/", "defaultPrim")?.first() {
            self.line(&format!("defaultPrim = {}", quoted(prim)));
        }
        for key in ["timeCodesPerSecond", "framesPerSecond"] {
            if let Some(rate) = layer.number("/", key)? {
                ensure!(rate > 0.0 && rate.is_finite(), "`{key}` is {rate}, and must be above 0");
                self.line(&format!("{key} = {rate}"));
            }
        }
        let offsets = layer.field("/", "subLayerOffsets")?.map_or_else(Vec::new, Value::into_doubles);
        let mut offsets = offsets.as_chunks().0.iter().map(|&[offset, scale]| Offset { offset, scale });
        self.line("subLayers = [");
        for name in layer.strings("/", "subLayers")? {
            let offset = offsets.next().unwrap_or_default();
            self.line(&arc(&Item { name, offset, path: String::new() })?);
        }
        self.line("]");
        self.dictionary(layer, "/", "expressionVariables", "expressionVariables")?;
        let relocates = layer.strings("/", "layerRelocates")?;
        let pairs: Vec<_> = relocates.as_chunks().0.iter().map(|[from, to]| format!("<{from}>: <{to}>")).collect();
        if !pairs.is_empty() {
            self.line(&format!("relocates = {{{}}}", pairs.join(", ")));
        }
        Ok(())
    }

    fn dictionary(&mut self, layer: &Layer, path: &str, key: &str, keyword: &str) -> Result<()> {
        let Some(Value::Dictionary(entries)) = layer.field(path, key)? else { return Ok(()) };
        self.line(&format!("{keyword} = {{"));
        for (name, value) in entries {
            let name = quoted(&name);
            match &value {
                Value::Bool(flag) => self.line(&format!("bool {name} = {flag}")),
                Value::Ints(ints) if ints.len() == 1 => self.line(&format!("int64 {name} = {}", ints[0])),
                Value::Strings(texts) if texts.len() == 1 => {
                    self.line(&format!("string {name} = {}", quoted(&texts[0])))
                }
                _ => {}
            }
        }
        self.line("}");
        Ok(())
    }

    fn children(&mut self, layer: &Layer, owner: &str, depth: usize) -> Result<()> {
        limits::NESTING.check(depth)?;
        for name in layer.strings(owner, "primChildren")? {
            let child = path::child(owner, &name);
            if layer.has_spec(&child) {
                self.line(&format!("over {}", quoted(&name)));
                self.prim(layer, &child, depth + 1)?;
            }
        }
        for set in layer.strings(owner, "variantSetChildren")? {
            self.line(&format!("variantSet {} = {{", quoted(&set)));
            for variant in layer.strings(&format!("{owner}{{{set}=}}"), "variantChildren")? {
                self.line(&quoted(&variant));
                self.prim(layer, &format!("{owner}{{{set}={variant}}}"), depth + 1)?;
            }
            self.line("}");
        }
        Ok(())
    }

    fn prim(&mut self, layer: &Layer, prim: &str, depth: usize) -> Result<()> {
        self.line("(");
        for (key, keyword) in ARCS {
            for (edit, items) in layer.list(prim, key)?.0 {
                let entry = |item: &Item| if key == "variantSetNames" { Ok(quoted(&item.name)) } else { arc(item) };
                let entries = items.iter().map(entry).collect::<Result<Vec<_>>>()?;
                self.line(&format!("{} {keyword} = [{}]", edit.keyword(), entries.join(", ")));
                if matches!(key, "inheritPaths" | "specializes") {
                    self.classes.extend(items.into_iter().map(|item| [path::without_variants(prim), item.path]));
                }
            }
        }
        self.dictionary(layer, prim, "variantSelection", "variants")?;
        self.line(") {");
        self.children(layer, prim, depth)?;
        self.line("}");
        Ok(())
    }
}

/// The engine's parser does not undo escapes, so text goes between triple quotes as it is.
fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) { format!("'''{text}'''") } else { format!("\"{text}\"") }
}

fn arc(item: &Item) -> Result<String> {
    let mut text = String::new();
    if !item.name.is_empty() {
        let marks = if item.name.contains('@') { "@@@" } else { "@" };
        text += &format!("{marks}{}{marks}", item.name);
    }
    if !item.path.is_empty() || item.name.is_empty() {
        text += &format!("<{}>", item.path);
    }
    let Offset { offset, scale } = item.offset;
    ensure!(
        offset.is_finite() && scale.is_finite() && scale > 0.0,
        "{text} has the offset {offset} and the scale {scale}: time must run forwards"
    );
    if item.offset != Offset::default() {
        text += &format!(" (offset = {offset}; scale = {scale})");
    }
    Ok(text)
}
