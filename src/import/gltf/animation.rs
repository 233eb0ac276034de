//! Converts glTF animations to clips.

use super::accessor::{Accessors, Count};
use super::document::item;
use crate::base::diagnostic::{Result, bail, ensure};
use crate::base::limits;
use crate::model::{Channel, Clip, Curve, Interpolation, Track};
use glam::{Quat, Vec3};
use gltf::json::animation::{Interpolation as SourceInterpolation, Property};
use gltf::json::validation::Checked;
use gltf::json::{self, Animation};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

struct ChannelReader<'a> {
    accessors: &'a Accessors<'a>,
    /// For each of the file's nodes, its index in the skeleton.
    node_index: &'a [usize],
    /// For each of the file's nodes, its range in `Model::morphs`.
    morphs_of_node: &'a [Range<usize>],
    /// Key times by accessor, since most channels of a clip share them.
    times: HashMap<usize, Arc<[f64]>>,
    /// The number of keys read so far.
    keys: usize,
}

pub fn read_all(
    root: &json::Root,
    accessors: &Accessors,
    node_index: &[usize],
    morphs_of_node: &[Range<usize>],
) -> Result<Vec<Arc<Clip>>> {
    let mut reader = ChannelReader { accessors, node_index, morphs_of_node, times: HashMap::new(), keys: 0 };
    let clips = root.animations.iter().enumerate().map(|(index, animation)| {
        let name = animation.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("clip{index}"));
        let mut channels = Vec::new();
        for channel in &animation.channels {
            channels.extend(reader.read(animation, channel).map_err(|error| error.context(format!("clip `{name}`")))?);
        }
        Ok(Arc::new(Clip::new(name, channels)))
    });
    clips.collect()
}

impl ChannelReader<'_> {
    fn read(&mut self, animation: &Animation, channel: &json::animation::Channel) -> Result<Vec<Channel>> {
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let target = *item(self.node_index, channel.target.node, "node")?;
        let interpolation = match sampler.interpolation {
            Checked::Valid(SourceInterpolation::Step) => Interpolation::Step,
            Checked::Valid(SourceInterpolation::Linear) => Interpolation::Linear,
            Checked::Valid(SourceInterpolation::CubicSpline) => Interpolation::Cubic,
            Checked::Invalid => bail!("an interpolation is none of STEP, LINEAR and CUBICSPLINE"),
        };
        let times = self.read_times(sampler.input)?;
        let values = self.accessors.floats(sampler.output, Count::Any)?;
        self.keys = limits::KEYS.check(self.keys + values.numbers.len() / values.width)?;
        let Checked::Valid(property) = channel.target.path else { bail!("a channel's path is unknown") };
        let track = match property {
            Property::Translation | Property::Scale => {
                let curve =
                    Curve::new(times, values.into_arrays()?.into_iter().map(Vec3::from).collect(), interpolation)?;
                if property == Property::Scale { Track::Scale(curve) } else { Track::Translation(curve) }
            }
            Property::Rotation => Track::Rotation(Curve::new(
                times,
                values.into_arrays()?.into_iter().map(Quat::from_array).collect(),
                interpolation,
            )?),
            Property::MorphTargetWeights => {
                let morphs = self.morphs_of_node[channel.target.node.value()].clone();
                return morph_channels(morphs, &times, &values.numbers, interpolation);
            }
        };
        Ok(vec![Channel { target, track }])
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
