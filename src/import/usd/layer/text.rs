//! Parses a text layer (`.usda`) into the same fields as a binary one has.

use super::path;
use super::scanner::{Scanner, number_type};
use super::spline::{Extrapolation, Knot, Segment, Spline, Tangent};
use super::value::{Dictionary, Edit, Item, ListOp, Offset, Samples, Specs, Stored, Value};
use crate::base::diagnostic::{Error, Result, bail, ensure};
use std::sync::Arc;

/// Far deeper than any real layer, and shallow enough for a thread's stack.
const MAX_DEPTH: usize = 256;

/// `name` is how errors call the layer.
pub fn parse(text: &[u8], name: &dyn std::fmt::Display) -> Result<Specs> {
    let body = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    ensure!(!body.is_empty(), "the file is empty");
    if body.starts_with(b"version https://git-lfs") {
        return Err(Error::input("this is a Git LFS pointer, not the layer").help("run `git lfs pull`"));
    }
    ensure!(
        body.starts_with(b"#usda") || body.starts_with(b"#sdf"),
        "this is not a USD layer: it does not start with `#usda`"
    );
    let mut parser = Parser { scanner: Scanner::new(text), specs: Specs::new(), depth: 0 };
    parser.scanner.position = text.len() - body.len();
    match parser.layer() {
        Ok(()) => Ok(parser.specs),
        Err(error) => Err(error.at(format!("{name}:{}", parser.scanner.line()))),
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    specs: Specs,
    depth: usize,
}

impl Parser<'_> {
    fn layer(&mut self) -> Result<()> {
        self.metadata("/")?;
        while self.scanner.peek().is_some() {
            self.statement("/")?;
            self.scanner.eat(b';');
        }
        Ok(())
    }

    fn field(&mut self, path: &str, key: &str) -> &mut Stored {
        let fields = self.specs.entry(path.to_owned()).or_default();
        let index = fields.iter().position(|(name, _)| **name == *key).unwrap_or(fields.len());
        if index == fields.len() {
            fields.push((key.into(), Stored::Decoded(Value::Other)));
        }
        &mut fields[index].1
    }

    fn set(&mut self, path: &str, key: &str, value: Value) {
        *self.field(path, key) = Stored::Decoded(value);
    }

    fn append(&mut self, path: &str, key: &str, name: &str) {
        match self.field(path, key) {
            Stored::Decoded(Value::Strings(names)) => names.push(name.to_owned()),
            field => *field = Stored::Decoded(Value::string(name)),
        }
    }

    /// Reads the entries of a block, up to the bracket `close`.
    fn block(&mut self, close: u8, mut entry: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.depth += 1;
        ensure!(self.depth <= MAX_DEPTH, "blocks are nested more than {MAX_DEPTH} deep");
        while self.scanner.has_more(close) {
            entry(self)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn one_or_list<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.scanner.eat(b'[') {
            while self.scanner.has_more(b']') {
                items.push(read(self)?);
            }
        } else if !self.scanner.eat_word("None") {
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn body(&mut self, path: &str) -> Result<()> {
        self.metadata(path)?;
        self.scanner.expect(b'{')?;
        self.block(b'}', |this| this.statement(path))
    }

    fn statement(&mut self, owner: &str) -> Result<()> {
        let edit = self.edit();
        match self.scanner.word()? {
            specifier @ ("def" | "over" | "class") => self.prim(owner, specifier),
            "variantSet" => self.variant_set(owner),
            list @ ("nameChildren" | "rootPrims" | "properties") if edit == Edit::Reorder => {
                self.scanner.expect(b'=')?;
                let names = self.one_or_list(|this| this.scanner.text())?;
                self.set(
                    owner,
                    if list == "properties" { "propertyOrder" } else { "primOrder" },
                    Value::Strings(names),
                );
                Ok(())
            }
            word if owner == "/" => bail!("expected `def`, `over` or `class`, but found `{word}`"),
            word => self.property(owner, edit, word),
        }
    }

    fn edit(&mut self) -> Edit {
        let edits = [Edit::Delete, Edit::Add, Edit::Prepend, Edit::Append, Edit::Reorder];
        edits.into_iter().find(|edit| self.scanner.eat_word(edit.keyword())).unwrap_or(Edit::Explicit)
    }

    fn prim(&mut self, owner: &str, specifier: &str) -> Result<()> {
        let has_type = !matches!(self.scanner.peek(), Some(b'"' | b'\''));
        let type_name = if has_type { self.scanner.word()? } else { "" };
        let name = self.scanner.text()?;
        let is_valid = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii());
        ensure!(is_valid, "`{name}` is not a valid name for a prim");
        let path = path::child(owner, &name);
        ensure!(!self.specs.contains_key(&path), "the prim `{path}` is written twice");
        self.append(owner, "primChildren", &name);
        self.set(&path, "specifier", Value::string(specifier));
        if has_type {
            self.set(&path, "typeName", Value::string(type_name));
        }
        self.body(&path)
    }

    fn variant_set(&mut self, owner: &str) -> Result<()> {
        let set = self.scanner.text()?;
        self.append(owner, "variantSetChildren", &set);
        self.scanner.expect(b'=')?;
        self.scanner.expect(b'{')?;
        self.block(b'}', |this| {
            let variant = this.scanner.text()?;
            this.append(&format!("{owner}{{{set}=}}"), "variantChildren", &variant);
            this.body(&format!("{owner}{{{set}={variant}}}"))
        })
    }

    fn property(&mut self, owner: &str, edit: Edit, first_word: &str) -> Result<()> {
        let mut type_name = first_word;
        let mut is_uniform = false;
        while matches!(type_name, "custom" | "uniform" | "varying" | "config") {
            is_uniform |= type_name == "uniform";
            type_name = self.scanner.word()?;
        }
        self.skip_array_mark()?;
        let name = self.scanner.word()?;
        let path = format!("{owner}.{name}");
        if !self.specs.contains_key(&path) {
            self.append(owner, "properties", name);
            self.set(&path, "typeName", Value::string(type_name));
        }
        if is_uniform {
            self.set(&path, "variability", Value::string("uniform"));
        }
        let part = if self.scanner.eat(b'.') { self.scanner.word()? } else { "default" };
        if self.scanner.eat(b'=') {
            match part {
                "default" if type_name == "rel" => self.list_op(&path, "targetPaths", edit)?,
                "connect" => self.list_op(&path, "connectionPaths", edit)?,
                "default" => *self.field(&path, part) = self.typed(type_name)?,
                "timeSamples" => *self.field(&path, part) = self.samples(type_name)?,
                "spline" => *self.field(&path, part) = self.spline()?,
                _ => self.scanner.skip_value()?,
            }
        }
        self.metadata(&path)
    }

    fn skip_array_mark(&mut self) -> Result<()> {
        if self.scanner.eat(b'[') { self.scanner.expect(b']') } else { Ok(()) }
    }

    fn metadata(&mut self, path: &str) -> Result<()> {
        self.specs.entry(path.to_owned()).or_default();
        if self.scanner.eat(b'(') { self.block(b')', |this| this.metadata_entry(path)) } else { Ok(()) }
    }

    fn metadata_entry(&mut self, path: &str) -> Result<()> {
        if matches!(self.scanner.peek(), Some(b'"' | b'\'')) {
            return self.scanner.skip_value();
        }
        let edit = self.edit();
        let key = self.scanner.word()?;
        self.scanner.expect(b'=')?;
        let value = match key {
            "references" | "payload" | "specializes" | "apiSchemas" | "clipSets" | "inactiveIds" => {
                return self.list_op(path, key, edit);
            }
            "inherits" => return self.list_op(path, "inheritPaths", edit),
            "variantSets" => return self.list_op(path, "variantSetNames", edit),
            "subLayers" => {
                let layers = self.one_or_list(|this| this.item(path))?;
                let offsets = layers.iter().flat_map(|layer| [layer.offset.offset, layer.offset.scale]);
                self.set(path, "subLayerOffsets", Value::Doubles(offsets.collect()));
                Value::Strings(layers.into_iter().map(|layer| layer.name).collect())
            }
            "variants" | "clips" | "expressionVariables" => self.dictionary()?,
            "relocates" => self.relocates(path)?,
            _ => self.plain_metadata()?,
        };
        let key = match key {
            "variants" => "variantSelection",
            "relocates" if path == "/" => "layerRelocates",
            other => other,
        };
        self.set(path, key, value);
        Ok(())
    }

    fn plain_metadata(&mut self) -> Result<Value> {
        if matches!(self.scanner.peek(), Some(b'"' | b'\'')) {
            return Ok(Value::string(self.scanner.text()?));
        }
        if let Ok(number) = self.scanner.number() {
            return Ok(Value::Doubles(vec![number]));
        }
        // `symmetryFunction =` may have no value.
        if self.scanner.peek() != Some(b')') {
            self.scanner.skip_value()?;
        }
        Ok(Value::Other)
    }

    fn relocates(&mut self, owner: &str) -> Result<Value> {
        let mut paths = Vec::new();
        self.scanner.expect(b'{')?;
        while self.scanner.has_more(b'}') {
            paths.push(path::absolute(&self.scanner.text()?, owner));
            self.scanner.expect(b':')?;
            paths.push(path::absolute(&self.scanner.text()?, owner));
        }
        Ok(Value::Strings(paths))
    }

    fn list_op(&mut self, path: &str, key: &str, edit: Edit) -> Result<()> {
        let prim = path::without_variants(path);
        let prim = prim.split('.').next().unwrap_or_default();
        let items = self.one_or_list(|this| this.item(prim))?;
        match self.field(path, key) {
            Stored::Decoded(Value::List(list)) => list.insert(edit, items),
            field => *field = Stored::Decoded(Value::List(Box::new(ListOp(vec![(edit, items)])))),
        }
        Ok(())
    }

    fn item(&mut self, owner: &str) -> Result<Item> {
        let mut item = Item::default();
        let first = self.scanner.peek();
        match first {
            Some(b'"' | b'\'' | b'@') => item.name = self.scanner.text()?,
            Some(b'<') => {}
            _ => item.name = self.scanner.number()?.to_string(),
        }
        if self.scanner.peek() == Some(b'<') {
            item.path = path::absolute(&self.scanner.text()?, owner);
        }
        // What follows a relationship's target is the relationship's own metadata.
        let start = self.scanner.position;
        if self.scanner.eat(b'(') {
            match self.offset() {
                Ok(Some(offset)) => item.offset = offset,
                Ok(None) => self.scanner.position = start,
                Err(error) => return Err(error),
            }
        }
        Ok(item)
    }

    /// Gives `None` if the block holds anything that a reference cannot have.
    fn offset(&mut self) -> Result<Option<Offset>> {
        let mut offset = Offset::default();
        while self.scanner.has_more(b')') {
            let Ok(key @ ("offset" | "scale" | "customData")) = self.scanner.word() else { return Ok(None) };
            self.scanner.expect(b'=')?;
            match key {
                "offset" => offset.offset = self.scanner.number()?,
                "scale" => offset.scale = self.scanner.number()?,
                _ => self.scanner.skip_value()?,
            }
        }
        Ok(Some(offset))
    }

    fn dictionary(&mut self) -> Result<Value> {
        let mut entries = Dictionary::new();
        self.scanner.expect(b'{')?;
        self.block(b'}', |this| {
            let type_name = this.scanner.word()?;
            this.skip_array_mark()?;
            let is_quoted = matches!(this.scanner.peek(), Some(b'"' | b'\''));
            let key = if is_quoted { this.scanner.text()? } else { this.scanner.word()?.to_owned() };
            this.scanner.expect(b'=')?;
            entries.insert(key, this.decoded(type_name)?);
            Ok(())
        })?;
        Ok(Value::Dictionary(entries))
    }

    fn decoded(&mut self, type_name: &str) -> Result<Value> {
        if self.scanner.eat_word("None") {
            return Ok(Value::Block);
        }
        if self.scanner.eat_word("AnimationBlock") {
            return Ok(Value::AnimationBlock);
        }
        match (type_name, number_type(type_name)) {
            ("bool", _) if matches!(self.scanner.peek(), Some(b'"' | b'\'')) => {
                let is_true = matches!(self.scanner.text()?.to_lowercase().as_str(), "true" | "yes" | "1");
                Ok(Value::Bool(is_true))
            }
            ("bool", _) if self.scanner.peek() != Some(b'[') => Ok(Value::Bool(self.scanner.number()? != 0.0)),
            (_, Some(kind)) => self.scanner.numbers(kind),
            ("string" | "token" | "asset" | "pathExpression", _) => {
                Ok(Value::Strings(self.one_or_list(|this| this.scanner.text())?))
            }
            ("dictionary", _) => self.dictionary(),
            _ => self.scanner.skip_value().map(|()| Value::Other),
        }
    }

    fn typed(&mut self, type_name: &str) -> Result<Stored> {
        if self.scanner.eat_word("edit") {
            self.scanner.skip_value()?;
            return Ok(Stored::Unsupported("array edits"));
        }
        if self.scanner.peek() == Some(b'[')
            && let Some(kind) = number_type(type_name)
        {
            let start = self.scanner.position;
            self.scanner.skip_numbers()?;
            return Ok(Stored::Text(start as u64..self.scanner.position as u64, kind));
        }
        self.decoded(type_name).map(Stored::Decoded)
    }

    fn samples(&mut self, type_name: &str) -> Result<Stored> {
        let mut samples: Vec<(f64, Stored)> = Vec::new();
        let mut previous_text: &[u8] = &[];
        self.scanner.expect(b'{')?;
        while self.scanner.has_more(b'}') {
            let time = self.scanner.number()?;
            ensure!(time.is_finite(), "the time {time} is not a finite number");
            self.scanner.expect(b':')?;
            let start = self.scanner.position;
            let mut value = self.typed(type_name)?;
            // Equal samples are stored as equal, as binary layers do, so that a still attribute is seen as still.
            if let Some((_, previous)) = samples.last()
                && self.scanner.since(start) == previous_text
            {
                value = previous.clone();
            }
            previous_text = self.scanner.since(start);
            samples.push((time, value));
        }
        // Of two samples at one time, the later in the file counts.
        samples.reverse();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by_key(|sample| sample.0);
        let (times, values) = samples.into_iter().unzip();
        Ok(Stored::Decoded(Value::Samples(Arc::new(Samples { times, values }))))
    }

    fn spline(&mut self) -> Result<Stored> {
        let mut spline = Spline::default();
        let mut unsupported = None;
        self.scanner.expect(b'{')?;
        while self.scanner.has_more(b'}') {
            if !self.scanner.peek().is_some_and(|byte| byte.is_ascii_alphabetic()) {
                spline.knots.push(self.knot()?);
                continue;
            }
            let word = self.scanner.word()?;
            self.scanner.eat(b':');
            match word.trim_end_matches(':') {
                "bezier" => {}
                "hermite" => spline.is_hermite = true,
                "pre" => spline.before = self.extrapolation()?,
                "post" => spline.after = self.extrapolation()?,
                "loop" => {
                    self.scanner.skip_value()?;
                    unsupported = Some("splines with inner loops");
                }
                other => bail!("`{other}` is not part of a spline"),
            }
            if self.scanner.peek() == Some(b'(') {
                self.scanner.skip_value()?;
                unsupported = Some("splines with loop boundaries");
            }
        }
        spline.knots.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(unsupported.map_or_else(|| Stored::Decoded(Value::Spline(Arc::new(spline))), Stored::Unsupported))
    }

    fn extrapolation(&mut self) -> Result<Extrapolation> {
        self.scanner.eat_word("loop");
        Ok(match self.scanner.word()? {
            "none" => Extrapolation::Block,
            "held" => Extrapolation::Held,
            "linear" => Extrapolation::Linear,
            "sloped" => Extrapolation::Sloped(self.tangent()?.slope),
            "repeat" => Extrapolation::Repeat,
            "reset" => Extrapolation::Reset,
            "oscillate" => Extrapolation::Oscillate,
            other => bail!("`{other}` is not a spline's extrapolation"),
        })
    }

    fn knot(&mut self) -> Result<Knot> {
        let mut knot = Knot { time: self.scanner.number()?, ..Knot::default() };
        self.scanner.expect(b':')?;
        knot.value = self.scanner.number()?;
        if self.scanner.eat(b'&') {
            knot.value_before = Some(knot.value);
            knot.value = self.scanner.number()?;
        }
        while self.scanner.eat(b';') {
            if self.scanner.eat_word("pre") {
                knot.incoming = self.tangent()?;
            } else if self.scanner.eat_word("post") {
                knot.segment = match self.scanner.word()? {
                    "none" => Segment::Block,
                    "held" => Segment::Held,
                    "linear" => Segment::Linear,
                    "curve" => Segment::Curve,
                    other => bail!("`{other}` is not a spline's interpolation"),
                };
                if self.scanner.peek() == Some(b'(') {
                    knot.outgoing = self.tangent()?;
                }
            } else {
                self.scanner.skip_value()?;
            }
        }
        Ok(knot)
    }

    /// `(slope)` or `(width, slope)`. The name of the algorithm that computed them may follow.
    fn tangent(&mut self) -> Result<Tangent> {
        let mut tangent = Tangent::default();
        self.scanner.expect(b'(')?;
        while self.scanner.has_more(b')') {
            match self.scanner.number() {
                Ok(slope) => tangent = Tangent { width: tangent.slope, slope },
                Err(_) => _ = self.scanner.word()?,
            }
        }
        Ok(tangent)
    }
}
