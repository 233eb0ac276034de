//! Converts glTF animations to clips, with what `KHR_animation_pointer` keys on nodes and lenses.

use super::accessor::{Accessors, Count};
use super::camera::animate_lens;
use super::document::{Document, animation_pointer, item};
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings, bail, ensure, listed};
use crate::base::limits;
use crate::model::{Channel, Clip, Curve, Interpolation, ModelCamera, Track};
use glam::{Quat, Vec3};
use gltf::json;
use gltf::json::animation::{Interpolation as SourceInterpolation, Property};
use gltf::json::validation::Checked;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

/// What a channel animates. Nodes and cameras are given by their index in the file.
enum Target {
    Node(json::Index<json::Node>, Property),
    /// One morph weight of a node.
    Weight(json::Index<json::Node>, usize),
    Visibility(json::Index<json::Node>),
    /// A camera's vertical field of view or magnification.
    Zoom(json::Index<json::Camera>),
    /// Clipping planes and the film's width, which do not change the picture.
    Unseen,
}

impl Target {
    /// Returns `None` for a property that is not read.
    fn from_pointer(pointer: &str) -> Option<Self> {
        let steps: Vec<&str> = pointer.split('/').collect();
        let ["", list, index, property @ ..] = &steps[..] else { return None };
        let index: u32 = index.parse().ok()?;
        let node = json::Index::new(index);
        Some(match (*list, property) {
            ("nodes", ["translation"]) => Self::Node(node, Property::Translation),
            ("nodes", ["rotation"]) => Self::Node(node, Property::Rotation),
            ("nodes", ["scale"]) => Self::Node(node, Property::Scale),
            ("nodes", ["weights"]) => Self::Node(node, Property::MorphTargetWeights),
            ("nodes", ["weights", morph]) => Self::Weight(node, morph.parse().ok()?),
            ("nodes", ["extensions", "KHR_node_visibility", "visible"]) => Self::Visibility(node),
            ("cameras", [_, "yfov" | "ymag"]) => Self::Zoom(json::Index::new(index)),
            ("cameras", [_, "znear" | "zfar" | "aspectRatio" | "xmag"]) => Self::Unseen,
            _ => return None,
        })
    }
}

struct ChannelReader<'a> {
    root: &'a json::Root,
    accessors: &'a Accessors<'a>,
    /// For each of the file's nodes, its index in the skeleton.
    node_index: &'a [usize],
    /// For each of the file's nodes, its range in `Model::morphs`.
    morphs_of_node: &'a [Range<usize>],
    cameras: &'a mut [ModelCamera],
    /// Key times by accessor, since most channels of a clip share them.
    times: HashMap<usize, Arc<[f64]>>,
    /// The number of keys read so far.
    keys: usize,
    /// The pointers to properties that are not read.
    ignored: BTreeSet<&'a str>,
}

/// Also gives `cameras` their keyed lenses.
pub fn read_all(
    document: &Document,
    accessors: &Accessors,
    node_index: &[usize],
    morphs_of_node: &[Range<usize>],
    cameras: &mut [ModelCamera],
    warnings: &mut Warnings,
) -> Result<Vec<Arc<Clip>>> {
    let root = &document.root;
    let mut reader = ChannelReader {
        root,
        accessors,
        node_index,
        morphs_of_node,
        cameras,
        times: HashMap::new(),
        keys: 0,
        ignored: BTreeSet::new(),
    };
    let mut clips = Vec::new();
    for (index, animation) in root.animations.iter().enumerate() {
        let name = animation.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("clip{index}"));
        let clip = reader.read_clip(index, &name, &document.raw["animations"][index]["channels"]);
        clips.push(Arc::new(clip.map_err(|error| error.context(format!("clip `{name}`")))?));
    }
    if !reader.ignored.is_empty() {
        let pointers = listed(&Vec::from_iter(reader.ignored));
        warnings.push(Warning::new(
            WarningKind::UnreadAnimation,
            format!("the keys on these properties are ignored: {pointers}"),
        ));
    }
    Ok(clips)
}

impl<'a> ChannelReader<'a> {
    fn read_clip(&mut self, clip: usize, name: &str, raw_channels: &'a serde_json::Value) -> Result<Clip> {
        let animation = &self.root.animations[clip];
        let mut channels = Vec::new();
        for (index, channel) in animation.channels.iter().enumerate() {
            let target = match (animation_pointer(&raw_channels[index]), channel.target.path) {
                (Some(pointer), _) => Target::from_pointer(pointer).unwrap_or_else(|| {
                    self.ignored.insert(pointer);
                    Target::Unseen
                }),
                (None, Checked::Valid(property)) => Target::Node(channel.target.node, property),
                (None, Checked::Invalid) => bail!("a channel's path is unknown"),
            };
            channels.extend(self.read(clip, item(&animation.samplers, channel.sampler, "sampler")?, target)?);
        }
        let lenses = self.cameras.iter().flat_map(|camera| &camera.lens_animations).filter(|(index, _)| *index == clip);
        let keys =
            channels.iter().map(|channel| channel.track.times()).chain(lenses.flat_map(|(_, lens)| lens.times()));
        let spans = keys.map(|times| [times[0], times[times.len() - 1]]);
        let [start, end] = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        Ok(Clip { name: name.to_owned(), start, end, channels })
    }

    fn read(&mut self, clip: usize, sampler: &json::animation::Sampler, target: Target) -> Result<Vec<Channel>> {
        let interpolation = match sampler.interpolation {
            Checked::Valid(SourceInterpolation::Step) => Interpolation::Step,
            Checked::Valid(SourceInterpolation::Linear) => Interpolation::Linear,
            Checked::Valid(SourceInterpolation::CubicSpline) => Interpolation::Cubic,
            Checked::Invalid => bail!("an interpolation is none of STEP, LINEAR and CUBICSPLINE"),
        };
        let times = self.read_times(sampler.input)?;
        let values = self.accessors.floats(sampler.output, Count::Any)?;
        self.keys = limits::KEYS.check(self.keys + values.numbers.len() / values.width)?;
        let (node, track) = match target {
            Target::Node(node, property @ (Property::Translation | Property::Scale)) => {
                let curve =
                    Curve::new(times, values.into_arrays()?.into_iter().map(Vec3::from).collect(), interpolation)?;
                (node, if property == Property::Scale { Track::Scale(curve) } else { Track::Translation(curve) })
            }
            Target::Node(node, Property::Rotation) => {
                let rotations = values.into_arrays()?.into_iter().map(Quat::from_array).collect();
                (node, Track::Rotation(Curve::new(times, rotations, interpolation)?))
            }
            Target::Visibility(node) => (node, Track::Visibility(Curve::new(times, values.numbers, interpolation)?)),
            Target::Node(node, Property::MorphTargetWeights) => {
                let morphs = item(self.morphs_of_node, node, "node")?.clone();
                return morph_channels(morphs, &times, &values.numbers, interpolation);
            }
            Target::Weight(node, morph) => {
                let chosen = item(self.morphs_of_node, node, "node")?.clone().nth(morph);
                let morphs = chosen.map_or(0..0, |morph| morph..morph + 1);
                return morph_channels(morphs, &times, &values.numbers, interpolation);
            }
            Target::Zoom(camera) => {
                self.add_zoom(clip, camera, &Curve::new(times, values.numbers, interpolation)?)?;
                return Ok(Vec::new());
            }
            Target::Unseen => return Ok(Vec::new()),
        };
        Ok(vec![Channel { target: *item(self.node_index, node, "node")?, track }])
    }

    /// Keys the lens on every node that has this camera.
    fn add_zoom(&mut self, clip: usize, source: json::Index<json::Camera>, curve: &Curve<f32>) -> Result<()> {
        item(&self.root.cameras, source, "camera")?;
        let holders = self.root.nodes.iter().zip(self.node_index).filter(|(node, _)| node.camera == Some(source));
        let nodes: Vec<usize> = holders.map(|(_, &index)| index).collect();
        for camera in self.cameras.iter_mut().filter(|camera| nodes.contains(&camera.node)) {
            camera.lens_animations.push((clip, animate_lens(&camera.lens, curve)?));
        }
        Ok(())
    }

    fn read_times(&mut self, accessor: json::Index<json::Accessor>) -> Result<Arc<[f64]>> {
        match self.times.entry(accessor.value()) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(unread) => {
                let times = self.accessors.floats(accessor, Count::Any)?.into_arrays()?;
                Ok(unread.insert(times.into_iter().map(|[time]| f64::from(time)).collect()).clone())
            }
        }
    }
}

/// Makes one channel for each morph. glTF interleaves the weights of all of a mesh's morphs in one channel.
fn morph_channels(
    morphs: Range<usize>,
    times: &Arc<[f64]>,
    weights: &[f32],
    interpolation: Interpolation,
) -> Result<Vec<Channel>> {
    let count = morphs.len();
    ensure!(count == 0 || weights.len().is_multiple_of(count), "its weights do not suit {count} morph targets");
    let channels = morphs.enumerate().map(|(column, target)| {
        let values = weights.iter().copied().skip(column).step_by(count).collect();
        Ok(Channel { target, track: Track::Morph(Curve::new(times.clone(), values, interpolation)?) })
    });
    channels.collect()
}
