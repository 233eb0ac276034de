//! Value clips: time samples that come from a sequence of other layers, each opened when its time comes.

use super::layers::LayerCache;
use super::samples::{self, SNAP};
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use crate::import::usd::layer::value::{Dictionary, Offset, Samples, Stored, Value};
use crate::import::usd::layer::{Layer, Location, path};
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Clips that stay open. Motion blur, onion skins and physics read a few neighbouring frames in turn.
const OPEN_CLIPS: usize = 8;
/// Where `times` jumps, the earlier side ends this long before the later one starts, in time codes.
const JUMP_GAP: f64 = 1e-8;
/// Clips of more bytes than this in all are not searched for values that never change, since each chunk on a farm
/// would have to read them all.
const MAX_COMPARED_BYTES: u64 = 1 << 30;

/// One time sample, with the clip that holds it.
type ClipSample = (Arc<Layer>, Stored);

pub struct ClipSet {
    /// The prim that has the `clips` metadata, as its layer calls it.
    anchor: String,
    /// The same prim, as the clips call it.
    prim_path: String,
    /// The stage time at which each clip starts. Not empty.
    starts: Vec<f64>,
    clips: Vec<Location>,
    /// Pairs of a stage time and a clip time. If it is empty, `offset` relates the two.
    times: Vec<[f64; 2]>,
    offset: Offset,
    manifest: Manifest,
    /// Whether a clip with no samples for an attribute is bridged from its neighbours.
    interpolates_missing: bool,
    /// While the stage is being read, it keeps every clip open, because each attribute visits all of them.
    stage_layers: Weak<LayerCache>,
    recent: Mutex<VecDeque<(usize, Arc<Layer>)>>,
    is_compared: bool,
    /// The results of `constant`, by attribute.
    constants: Mutex<HashMap<String, Option<ClipSample>>>,
}

/// Says which attributes the clips have samples for.
enum Manifest {
    Authored(Location, Arc<Layer>),
    Gathered(HashSet<String>),
}

impl ClipSet {
    /// `fields` is one entry of the `clips` metadata, with its stage times already offset.
    /// Gives `None` if it defines no clips.
    pub fn new(
        mut fields: Dictionary,
        layer: &Layer,
        anchor: &str,
        offset: Offset,
        layers: &Arc<LayerCache>,
    ) -> Result<Option<Self>> {
        let mut take = |key: &str| fields.remove(key).unwrap_or(Value::Other);
        let assets = take("assetPaths").into_strings();
        let mut active = pairs(take("active"));
        let Some(prim_path) = take("primPath").into_string() else { bail!("`primPath` is missing") };
        if active.is_empty() {
            return Ok(None);
        }
        active.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut clips = Vec::new();
        for &[_, index] in &active {
            ensure!((0.0..assets.len() as f64).contains(&index), "`active` names clip {index} of {}", assets.len());
            clips.push(existing(layer, &assets[index as usize])?);
        }
        let manifest = match take("manifestAssetPath").into_string() {
            Some(asset) if !asset.is_empty() => {
                let location = existing(layer, &asset)?;
                Manifest::Authored(location.clone(), layers.open(&location)?)
            }
            _ => Manifest::gather(&clips)?,
        };
        let mut times = pairs(take("times"));
        ensure!(times.iter().chain(&active).flatten().all(|time| time.is_finite()), "a time is not a finite number");
        times.sort_by(|a, b| a[0].total_cmp(&b[0]));
        for index in 1..times.len() {
            if times[index - 1][0] == times[index][0] {
                times[index - 1][0] -= JUMP_GAP;
            }
        }
        let files: HashSet<_> = clips.iter().map(|clip| &clip.file).collect();
        let bytes: u64 = files.into_iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        Ok(Some(Self {
            anchor: path::without_variants(anchor),
            prim_path,
            starts: active.iter().map(|pair| pair[0]).collect(),
            clips,
            times,
            offset,
            manifest,
            interpolates_missing: take("interpolateMissingClipValues").into_number() == Some(1.0),
            stage_layers: Arc::downgrade(layers),
            recent: Mutex::default(),
            is_compared: bytes <= MAX_COMPARED_BYTES,
            constants: Mutex::default(),
        }))
    }

    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        let manifest = if let Manifest::Authored(location, _) = &self.manifest { Some(location) } else { None };
        manifest.into_iter().chain(&self.clips)
    }

    /// What the clips call a prim or an attribute of the anchor's layer, if it lies under the anchor.
    pub fn translate(&self, path: &str) -> Option<String> {
        path::rebase(&path::without_variants(path), &self.anchor, &self.prim_path)
    }

    pub fn has_samples(&self, attribute: &str) -> Result<bool> {
        Ok(match &self.manifest {
            Manifest::Authored(_, layer) => {
                layer.has_spec(attribute) && layer.strings(attribute, "variability")? != ["uniform"]
            }
            Manifest::Gathered(attributes) => attributes.contains(attribute),
        })
    }

    /// The attribute's one value, if every sample of every clip is known to have it. Clips that were exported frame by
    /// frame each repeat the faces and UVs, which must not count as changing.
    pub fn constant(&self, attribute: &str) -> Result<Option<ClipSample>> {
        let mut constants = self.constants.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_compared && !constants.contains_key(attribute) {
            constants.insert(attribute.to_owned(), self.compare_samples(attribute)?);
        }
        Ok(constants.get(attribute).cloned().flatten())
    }

    fn compare_samples(&self, attribute: &str) -> Result<Option<ClipSample>> {
        let Some((first_layer, first_samples)) = self.samples(0, attribute)? else { return Ok(None) };
        let first = first_layer.decode(&first_samples.values[0], attribute)?;
        for clip in 0..self.clips.len() {
            let Some((layer, samples)) = self.samples(clip, attribute)? else { return Ok(None) };
            if samples.differ() || layer.decode(&samples.values[0], attribute)? != first {
                return Ok(None);
            }
        }
        Ok(Some((first_layer, first_samples.values[0].clone())))
    }

    fn open(&self, clip: usize) -> Result<Arc<Layer>> {
        if let Some(layers) = self.stage_layers.upgrade() {
            return layers.open(&self.clips[clip]);
        }
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, layer)) = recent.iter().find(|(index, _)| *index == clip) {
            return Ok(layer.clone());
        }
        let layer = Arc::new(Layer::open(&self.clips[clip])?);
        recent.truncate(OPEN_CLIPS - 1);
        recent.push_front((clip, layer.clone()));
        Ok(layer)
    }

    fn samples(&self, clip: usize, attribute: &str) -> Result<Option<(Arc<Layer>, Arc<Samples>)>> {
        let layer = self.open(clip)?;
        Ok(match layer.field(attribute, "timeSamples")? {
            Some(Value::Samples(samples)) if !samples.times.is_empty() => Some((layer, samples)),
            _ if layer.stored(attribute, "spline").is_some() => {
                return Err(Error::input(format!("`{attribute}`: splines in value clips are not supported"))
                    .at(&layer.location));
            }
            _ => None,
        })
    }

    fn clip_at(&self, time: f64) -> usize {
        self.starts.partition_point(|&start| start <= time).saturating_sub(1)
    }

    fn clip_time(&self, time: f64) -> f64 {
        let next = self.times.partition_point(|pair| pair[0] <= time);
        match (self.times[..next].last(), self.times.get(next)) {
            (Some(from), Some(to)) => from[1] + (to[1] - from[1]) * (time - from[0]) / (to[0] - from[0]),
            (Some(end), None) | (None, Some(end)) => end[1],
            (None, None) => self.offset.inner(time),
        }
    }

    /// The stage times at which one clip gives a sample: its start, the corners of `times`, and its own samples.
    fn times_in(&self, clip: usize, attribute: &str) -> Result<Vec<f64>> {
        let samples = self.samples(clip, attribute)?;
        if samples.is_none() && self.interpolates_missing {
            return Ok(Vec::new());
        }
        let own = samples.as_ref().map_or(&[][..], |(_, samples)| &samples.times);
        let start = if clip == 0 { f64::NEG_INFINITY } else { self.starts[clip] };
        let end = self.starts.get(clip + 1).copied().unwrap_or(f64::INFINITY);
        let mut times = vec![self.starts[clip]];
        if self.times.is_empty() {
            times.extend(own.iter().map(|&time| self.offset.outer(time)));
        }
        for [from, to] in self.times.array_windows() {
            if to[0] < start || from[0] >= end || to[0] - from[0] < SNAP {
                continue;
            }
            let first = own.partition_point(|&time| time <= from[1].min(to[1]));
            let inside = own[first..].iter().take_while(|&&time| time < from[1].max(to[1]));
            times.extend(inside.map(|time| from[0] + (to[0] - from[0]) * (time - from[1]) / (to[1] - from[1])));
        }
        times.retain(|time| (start..end - SNAP).contains(time));
        times.extend(self.times.iter().map(|pair| pair[0]).filter(|time| (start..end).contains(time)));
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok(times)
    }

    /// The times that the metadata names, and the samples of the first and last clips. The others stay closed.
    pub fn known_times(&self, attribute: &str) -> Result<Vec<f64>> {
        let mut times = [self.times_in(0, attribute)?, self.times_in(self.clips.len() - 1, attribute)?].concat();
        times.extend(&self.starts);
        times.extend(self.times.iter().map(|pair| pair[0]));
        Ok(times)
    }

    /// The sample times around a time. At the end of a clip, the later one is the start of the next clip.
    pub fn bracket(&self, attribute: &str, time: f64) -> Result<[f64; 2]> {
        let active = self.clip_at(time + SNAP);
        let mut before = None;
        for clip in (0..=active).rev() {
            before = self.times_in(clip, attribute)?.into_iter().rfind(|&sample| sample <= time + SNAP);
            if before.is_some() {
                break;
            }
        }
        if let Some(before) = before
            && before >= time - SNAP
        {
            return Ok([before; 2]);
        }
        for clip in active..self.clips.len() {
            if let Some(after) = self.times_in(clip, attribute)?.into_iter().find(|&sample| sample > time + SNAP) {
                return Ok([before.unwrap_or(after), after]);
            }
        }
        Ok([before.unwrap_or(time); 2])
    }

    pub fn value_at(&self, attribute: &str, time: f64) -> Result<Value> {
        let read = |time: f64| match (self.samples(self.clip_at(time), attribute)?, &self.manifest) {
            (Some((layer, samples)), _) => samples::value_at(&layer, attribute, &samples, self.clip_time(time)),
            (None, Manifest::Authored(_, layer)) => Ok(layer.field(attribute, "default")?.unwrap_or(Value::Block)),
            (None, Manifest::Gathered(_)) => Ok(Value::Block),
        };
        let times = self.bracket(attribute, time)?;
        samples::between(read(times[0])?, || read(times[1]), times, time)
    }
}

impl Manifest {
    fn gather(clips: &[Location]) -> Result<Self> {
        let mut attributes = HashSet::new();
        for clip in clips.iter().collect::<HashSet<_>>() {
            let layer = Layer::open(clip)?;
            attributes.extend(layer.paths_with("timeSamples").chain(layer.paths_with("spline")).map(str::to_owned));
        }
        Ok(Self::Gathered(attributes))
    }
}

fn pairs(value: Value) -> Vec<[f64; 2]> {
    value.into_doubles().as_chunks().0.to_vec()
}

fn existing(layer: &Layer, asset: &str) -> Result<Location> {
    let location = layer.location.resolve(asset)?;
    ensure!(location.exists(), "cannot find the clip `{asset}`: there is no file {location}");
    Ok(location)
}

/// Turns a template such as `cache.###.usd` into `assetPaths`, `active` and `times`, from the files that exist.
pub fn expand_template(fields: &mut Dictionary, layer: &Layer) -> Result<()> {
    let Some(template) = fields.get("templateAssetPath").cloned().and_then(Value::into_string) else { return Ok(()) };
    let number = |key: &str| fields.get(key).cloned().and_then(Value::into_number);
    let (Some(start), Some(end), Some(stride)) =
        (number("templateStartTime"), number("templateEndTime"), number("templateStride"))
    else {
        bail!("a template needs `templateStartTime`, `templateEndTime` and `templateStride`");
    };
    ensure!(stride > 0.0 && end >= start, "the template's times do not run forwards");
    let lead = number("templateActiveOffset").unwrap_or(0.0);
    let (Some(first), Some(last)) = (template.find('#'), template.rfind('#')) else {
        bail!("the template `{template}` has no `#` for the frame number");
    };
    let marks = &template[first..=last];
    let decimals = marks.split_once('.').map_or(0, |(_, fraction)| fraction.len());

    let mut assets = Vec::new();
    let mut active = Vec::new();
    let mut times = Vec::new();
    for step in 0..=limits::FRAMES.check(((end - start) / stride + SNAP) as u64)? {
        let time = start + step as f64 * stride;
        let shown = if decimals == 0 { time.trunc() } else { time };
        let asset =
            format!("{}{shown:0width$.decimals$}{}", &template[..first], &template[last + 1..], width = marks.len());
        if layer.location.resolve(&asset)?.exists() {
            active.extend([time + lead, assets.len() as f64]);
            times.extend([time; 2]);
            assets.push(asset);
        }
    }
    ensure!(!assets.is_empty(), "cannot find any clip that matches `{template}`");
    if lead != 0.0 {
        times.extend([[start - lead.abs(); 2], [end + lead.abs(); 2]].as_flattened());
    }
    fields.insert("assetPaths".into(), Value::Strings(assets));
    fields.insert("active".into(), Value::Doubles(active));
    fields.insert("times".into(), Value::Doubles(times));
    Ok(())
}
