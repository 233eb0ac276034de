//! Animations to clips.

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

struct Reader<'a> {
    accessors: &'a Accessors<'a>,
    node_index: &'a [usize],
    morphs_of_node: &'a [Range<usize>],
    /// By accessor: most channels of a clip share their times.
    times: HashMap<usize, Arc<[f64]>>,
    keys: usize,
}

pub fn read_all(
    root: &json::Root,
    accessors: &Accessors,
    node_index: &[usize],
    morphs_of_node: &[Range<usize>],
) -> Result<Vec<Arc<Clip>>> {
    let mut reader = Reader { accessors, node_index, morphs_of_node, times: HashMap::new(), keys: 0 };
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

impl Reader<'_> {
    fn read(&mut self, animation: &Animation, channel: &json::animation::Channel) -> Result<Vec<Channel>> {
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let target = *item(self.node_index, channel.target.node, "node")?;
        let interpolation = match sampler.interpolation {
            Checked::Valid(SourceInterpolation::Step) => Interpolation::Step,
            Checked::Valid(SourceInterpolation::Linear) => Interpolation::Linear,
            Checked::Valid(SourceInterpolation::CubicSpline) => Interpolation::Cubic,
            Checked::Invalid => bail!("an interpolation is none of STEP, LINEAR and CUBICSPLINE"),
        };
        let times = match self.times.entry(sampler.input.value()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unread) => {
                let times = self.accessors.floats(sampler.input, Count::Any)?.into_arrays()?;
                unread.insert(times.into_iter().map(|[time]| f64::from(time)).collect()).clone()
            }
        };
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
                let count = morphs.len();
                ensure!(
                    count == 0 || values.numbers.len().is_multiple_of(count),
                    "its weights do not suit {count} morph targets"
                );
                let channels = morphs.enumerate().map(|(column, target)| {
                    let weights = values.numbers.iter().copied().skip(column).step_by(count).collect();
                    Ok(Channel { target, track: Track::Morph(Curve::new(times.clone(), weights, interpolation)?) })
                });
                return channels.collect();
            }
        };
        Ok(vec![Channel { target, track }])
    }
}
