//! A take: the layers that play in it, its range, and the times at which its curves are sampled.

use super::parse::explain;
use super::values::number;
use crate::base::diagnostic::{Result, ensure};
use crate::base::limits;
use crate::base::time::Rate;

/// Curves are sampled at the lowest multiple of the file's frame rate that reaches this, so that every frame has a key.
const MIN_SAMPLE_RATE: f64 = 48.0;
/// A step is kept as two keys that are this many seconds apart, as in ufbx's own baking.
pub const STEP_SECONDS: f64 = 0.001;

pub struct Take<'a> {
    pub name: &'a str,
    /// The first and the last second: the range that the take states, or else that of its keys.
    pub range: [f64; 2],
    stack: &'a ufbx::AnimStack,
    /// The layers that play, if any of the stack's does not.
    unmuted: Option<ufbx::AnimRoot>,
    fps: f64,
}

pub fn read_all(scene: &ufbx::Scene, rate: Rate) -> Result<Vec<Take<'_>>> {
    let mut takes = Vec::new();
    for stack in &scene.anim_stacks {
        let name = &*stack.element.name;
        let range = [stack.time_begin, stack.time_end];
        let mut take = Take { name, range, stack, unmuted: unmuted_layers(scene, stack)?, fps: rate.fps() };
        // The take's range is preferred to the range of its keys, because several takes often share one set of curves.
        if stack.time_end <= stack.time_begin {
            take.range = take.key_range().unwrap_or_default();
        }
        ensure!(take.range.iter().all(|time| time.is_finite()), "take `{name}` has no finite range");
        takes.push(take);
    }
    Ok(takes)
}

/// ufbx plays every layer. The base layer always plays, since the others are blended onto it.
fn unmuted_layers(scene: &ufbx::Scene, stack: &ufbx::AnimStack) -> Result<Option<ufbx::AnimRoot>> {
    let is_on = |layer: &ufbx::AnimLayer, switch: &str| number(&layer.element, switch).is_some_and(|on| on != 0.0);
    let has_solo = stack.layers.iter().any(|layer| is_on(layer, "Solo"));
    let plays = |layer: &ufbx::AnimLayer| !is_on(layer, "Mute") && (!has_solo || is_on(layer, "Solo"));
    let playing = stack.layers.iter().enumerate().filter(|(index, layer)| *index == 0 || plays(layer));
    let ids: Vec<u32> = playing.map(|(_, layer)| layer.element.typed_id).collect();
    if ids.len() == stack.layers.len() {
        return Ok(None);
    }
    let options = ufbx::AnimOpts { layer_ids: ids.into(), ..Default::default() };
    ufbx::create_anim(scene, options).map(Some).map_err(|error| explain(&error))
}

/// The curves of a property that have any key.
pub fn curves(property: &ufbx::AnimProp) -> impl Iterator<Item = &ufbx::AnimCurve> {
    property.anim_value.curves.iter().filter_map(Option::as_deref).filter(|curve| !curve.keyframes.is_empty())
}

/// Whether a property's keys differ. Exporters that bake a take also key everything that stands still.
pub fn changes(property: &ufbx::AnimProp) -> bool {
    curves(property).any(|curve| curve.min_value != curve.max_value)
}

impl Take<'_> {
    pub fn anim(&self) -> &ufbx::Anim {
        self.unmuted.as_deref().unwrap_or(&self.stack.anim)
    }

    /// Every keyed property, once for each layer that keys it.
    pub fn properties(&self) -> impl Iterator<Item = &ufbx::AnimProp> {
        self.anim().layers.iter().flat_map(|layer| &layer.anim_props)
    }

    /// One property of an element, once for each layer that keys it.
    pub fn keyed<'b>(&'b self, element: &'b ufbx::Element, name: &'b str) -> impl Iterator<Item = &'b ufbx::AnimProp> {
        self.anim().layers.iter().filter_map(move |layer| ufbx::find_anim_prop(layer, element, name))
    }

    /// A property's value at a time, if the take keys it.
    pub fn value(&self, element: &ufbx::Element, name: &str, time: f64) -> Option<f32> {
        self.keyed(element, name).next()?;
        Some(ufbx::evaluate_prop(self.anim(), element, name, time).value_vec4.x as f32)
    }

    pub fn sample_rate(&self) -> f64 {
        self.fps * (MIN_SAMPLE_RATE / self.fps).ceil()
    }

    fn key_range(&self) -> Option<[f64; 2]> {
        let ranges = self.properties().flat_map(curves).map(|curve| [curve.min_time, curve.max_time]);
        ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// Rising times that cover the take and its keys. One comes just before each frame, to keep a step or a cut there.
    pub fn sample_times(&self) -> Result<Vec<f64>> {
        let keys = self.key_range().unwrap_or(self.range);
        let first = (self.range[0].min(keys[0]) * self.fps).floor();
        let last = (self.range[1].max(keys[1]) * self.fps).ceil();
        let frame_count = limits::FRAMES.check((last - first) as u64)?;
        let per_frame = (self.sample_rate() / self.fps).round() as usize;
        let mut times = Vec::new();
        for sample in 0..=frame_count * per_frame {
            let time = self.on_tick((first + sample as f64 / per_frame as f64) / self.fps);
            if sample % per_frame == 0 && times.last().is_some_and(|&before| before < time - STEP_SECONDS) {
                times.push(time - STEP_SECONDS);
            }
            times.push(time);
        }
        Ok(times)
    }

    /// Rounds a time to the file's clock, so that it equals the time of a key on the same frame.
    fn on_tick(&self, time: f64) -> f64 {
        let ticks_per_second = self.stack.element.scene.metadata.ktime_second as f64;
        (time * ticks_per_second).round() / ticks_per_second
    }
}
