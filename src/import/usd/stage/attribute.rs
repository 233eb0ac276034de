//! Value resolution: which opinion gives an attribute its values, and what they are at a time.

use super::clips::ClipSet;
use super::samples;
use super::site::Site;
use crate::base::diagnostic::Result;
use crate::import::usd::layer::value::{Offset, Samples, Stored, Value};
use crate::import::usd::layer::{Layer, Location, Spline};
use std::sync::Arc;

/// An attribute that has a value. It outlives its stage, and any thread can read it. Times are the stage's time codes.
#[derive(Clone)]
pub struct Attribute {
    layer: Arc<Layer>,
    /// The attribute's path in its layer, or in its clips.
    path: String,
    offset: Offset,
    opinion: Opinion,
}

#[derive(Clone)]
enum Opinion {
    Default(Stored),
    Samples(Arc<Samples>),
    Spline(Arc<Spline>),
    Clips(Arc<ClipSet>),
}

impl Attribute {
    /// The strongest opinion. Within one layer, time samples win over a spline, and both over the default.
    pub(super) fn resolve(sites: &[Site], name: &str) -> Result<Option<Self>> {
        let mut may_animate = true;
        for site in sites {
            let path = format!("{}.{name}", site.path);
            let found =
                |path, opinion| Ok(Some(Self { layer: site.layer.clone(), path, offset: site.offset, opinion }));
            if may_animate && let Some(opinion) = animation(&site.layer, &path)? {
                return found(path, opinion);
            }
            match site.layer.stored(&path, "default") {
                Some(stored) if Layer::block(stored) == Some(Value::Block) => return Ok(None),
                Some(stored) if Layer::block(stored) == Some(Value::AnimationBlock) => may_animate = false,
                Some(stored) => return found(path, Opinion::Default(stored.clone())),
                None => {}
            }
            for clips in &site.clips {
                if may_animate
                    && let Some(path) = clips.translate(&path)
                    && clips.has_samples(&path)?
                {
                    return match clips.constant(&path)? {
                        Some((layer, value)) => {
                            Ok(Some(Self { layer, path, offset: site.offset, opinion: Opinion::Default(value) }))
                        }
                        None => found(path, Opinion::Clips(clips.clone())),
                    };
                }
            }
        }
        Ok(None)
    }

    /// Gives `None` where the value is blocked.
    pub fn at(&self, time: f64) -> Result<Option<Value>> {
        let value = match &self.opinion {
            Opinion::Default(stored) => self.layer.decode(stored, &self.path)?,
            Opinion::Samples(samples) => samples::value_at(&self.layer, &self.path, samples, self.offset.inner(time))?,
            Opinion::Spline(spline) => {
                spline.at(self.offset.inner(time)).map_or(Value::Block, |number| Value::Doubles(vec![number]))
            }
            Opinion::Clips(clips) => clips.value_at(&self.path, time)?,
        };
        Ok((value != Value::Block).then_some(value))
    }

    /// As `at`, but where the value is blocked it gives one that converts to an empty list.
    pub fn list_at(&self, time: f64) -> Result<Value> {
        Ok(self.at(time)?.unwrap_or(Value::Other))
    }

    /// Whether the value may change. Samples that are all the same do not count.
    pub fn is_animated(&self) -> bool {
        match &self.opinion {
            Opinion::Default(_) => false,
            Opinion::Samples(samples) => samples.differ(),
            Opinion::Spline(_) | Opinion::Clips(_) => true,
        }
    }

    /// Whether a time sample of the attribute's own layer takes its value away.
    pub fn has_blocked_sample(&self) -> bool {
        let Opinion::Samples(samples) = &self.opinion else { return false };
        samples.values.iter().any(|value| Layer::block(value).is_some())
    }

    /// Whether the value is a straight blend from each of `times` to the next.
    pub fn is_linear(&self) -> bool {
        !matches!(self.opinion, Opinion::Spline(_) | Opinion::Clips(_))
    }

    /// The times of the samples or knots. For value clips, these are only some of them.
    pub fn times(&self) -> Result<Vec<f64>> {
        Ok(match &self.opinion {
            Opinion::Default(_) => Vec::new(),
            Opinion::Samples(samples) => samples.times.iter().map(|&time| self.offset.outer(time)).collect(),
            Opinion::Spline(spline) => spline.knots.iter().map(|knot| self.offset.outer(knot.time)).collect(),
            Opinion::Clips(clips) => clips.known_times(&self.path)?,
        })
    }

    /// The time of the sample at or before a time, or else of the first. `None` if there are no samples.
    pub fn sample_before(&self, time: f64) -> Result<Option<f64>> {
        Ok(match &self.opinion {
            Opinion::Default(_) | Opinion::Spline(_) => None,
            Opinion::Samples(samples) => {
                let [before, _] = samples::bracket(&samples.times, self.offset.inner(time));
                Some(self.offset.outer(samples.times[before]))
            }
            Opinion::Clips(clips) => Some(clips.bracket(&self.path, time)?[0]),
        })
    }

    /// The layer that the attribute's asset paths are relative to.
    pub fn location(&self) -> &Location {
        &self.layer.location
    }
}

/// The value of an attribute that may be absent.
pub fn list_at(attribute: &Option<Attribute>, time: f64) -> Result<Value> {
    attribute.as_ref().map_or(Ok(Value::Other), |attribute| attribute.list_at(time))
}

fn animation(layer: &Layer, path: &str) -> Result<Option<Opinion>> {
    if let Some(Value::Samples(samples)) = layer.field(path, "timeSamples")?
        && !samples.times.is_empty()
    {
        return Ok(Some(Opinion::Samples(samples)));
    }
    Ok(if let Some(Value::Spline(spline)) = layer.field(path, "spline")? {
        Some(Opinion::Spline(spline))
    } else {
        None
    })
}
