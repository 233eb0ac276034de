//! Geometry caches: meshes whose points a file stores for each frame.
//!
//! A cache is read on demand, so memory does not grow with the shot's length. A read can fail long after the file was
//! opened. The first failure is kept, and whoever hands on a result asks for it first (see `Cache::check`).

use super::polygons::{Polygons, Primvar};
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::limits::check_numbers;
use glam::Vec3;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Reads one mesh's samples from its file. An error names the file and the mesh.
pub trait CacheReader: Send + Sync {
    /// The whole mesh, after `Polygons::check`.
    fn polygons(&self, sample: usize) -> Result<Polygons>;
    /// The points alone. This is not called under `Variation::Topology`.
    fn points(&self, sample: usize) -> Result<Vec<Vec3>>;
    /// The file's normals alone. This is called only under `Variation::Points`, for a mesh that has them.
    fn normals(&self, sample: usize) -> Result<Option<Primvar<Vec3>>>;
}

/// What differs between a cache's samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variation {
    /// Only the points and normals.
    Points,
    /// Also UVs, colours or face sets. The points keep their number and their meaning.
    Attributes,
    /// Also the faces, or the number of points.
    Topology,
}

/// One mesh over time. It holds still before the first sample and after the last.
pub struct Cache {
    reader: Box<dyn CacheReader>,
    /// The file and the mesh, for messages.
    place: String,
    /// The time of each sample in the file's seconds, rising.
    times: Vec<f64>,
    pub variation: Variation,
    /// The mesh where no clip plays: the first sample that has any face.
    pub rest: Arc<Polygons>,
    /// The points of the samples that were read last, since posing and deforming both need them.
    recent_points: Mutex<Vec<(usize, Arc<Vec<Vec3>>)>>,
    failure: OnceLock<Error>,
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Cache({})", self.place)
    }
}

/// Two samples are blended, for a frame and for its neighbour.
const RECENT_SAMPLES: usize = 3;
/// A time within this share of a step from a sample is on it. Exporters add up steps, so their times drift a little.
const ON_SAMPLE: f64 = 1e-3;
/// Seconds. This caps `ON_SAMPLE` between samples that are far apart.
const MAX_DRIFT: f64 = 1e-4;

/// The sample at or before a time, and the share of the way from it to the next. `times` rise and are not empty.
pub fn locate_sample(times: &[f64], seconds: f64) -> (usize, f32) {
    let next = times.partition_point(|&time| time <= seconds);
    if next == 0 || next == times.len() {
        return (next.saturating_sub(1), 0.0);
    }
    let step = times[next] - times[next - 1];
    let drift = (ON_SAMPLE * step).min(MAX_DRIFT);
    let elapsed = seconds - times[next - 1];
    if elapsed <= drift {
        (next - 1, 0.0)
    } else if step - elapsed <= drift {
        (next, 0.0)
    } else {
        (next - 1, (elapsed / step) as f32)
    }
}

impl Cache {
    pub fn new(reader: Box<dyn CacheReader>, place: String, times: Vec<f64>, variation: Variation) -> Result<Self> {
        let is_rising = times.iter().all(|time| time.is_finite()) && times.is_sorted();
        ensure!(is_rising && !times.is_empty(), "the times of the samples do not rise");
        let mut rest = reader.polygons(0)?;
        for sample in 1..times.len() {
            if variation != Variation::Topology || !rest.corner_points.is_empty() {
                break;
            }
            rest = reader.polygons(sample)?;
        }
        let rest = Arc::new(rest);
        Ok(Self { reader, place, times, variation, rest, recent_points: Mutex::default(), failure: OnceLock::new() })
    }

    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// An error if any read so far has failed. Such a read gave the rest mesh in place of its sample.
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Keeps an error that the mesh at a time gave after it was read, for `check`.
    pub fn fail(&self, seconds: f64, error: Error) {
        self.kept::<()>(locate_sample(&self.times, seconds).0, Err(error));
    }

    fn kept<T>(&self, sample: usize, read: Result<T>) -> Option<T> {
        let located =
            |error: Error| error.context(format!("the sample at {:.3} s", self.times[sample])).at(&self.place);
        read.map_err(|error| self.failure.get_or_init(|| located(error))).ok()
    }

    /// The points, blended between samples.
    pub fn points(&self, seconds: f64) -> Arc<Vec<Vec3>> {
        if self.variation == Variation::Topology {
            return Arc::new(self.polygons(seconds).points);
        }
        match locate_sample(&self.times, seconds) {
            (sample, 0.0) => self.sample_points(sample),
            (sample, share) => Arc::new(blend(&self.sample_points(sample), &self.sample_points(sample + 1), share)),
        }
    }

    fn sample_points(&self, sample: usize) -> Arc<Vec<Vec3>> {
        let recent = || self.recent_points.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, points)) = recent().iter().find(|(known, _)| *known == sample) {
            return points.clone();
        }
        let read = self.reader.points(sample).and_then(|points| {
            let expected = self.rest.points.len();
            ensure!(points.len() == expected, "there are {} points, but the faces need {expected}", points.len());
            check_numbers(bytemuck::cast_slice(&points)).map(|()| points)
        });
        let points = Arc::new(self.kept(sample, read).unwrap_or_else(|| self.rest.points.clone()));
        let mut recent = recent();
        recent.truncate(RECENT_SAMPLES - 1);
        recent.insert(0, (sample, points.clone()));
        points
    }

    /// Under `Variation::Points`, the file's normals for the sample at or before a time, or for the one after.
    pub fn normals(&self, sample: usize) -> Option<Primvar<Vec3>> {
        let read = self.reader.normals(sample).and_then(|normals| {
            self.rest.check_primvar("normals", normals.as_ref())?;
            Ok(normals)
        });
        self.kept(sample, read).flatten()
    }

    /// The whole mesh of the sample at or before a time. Its points are blended with the next where the faces agree.
    pub fn polygons(&self, seconds: f64) -> Polygons {
        let read = |sample| self.kept(sample, self.reader.polygons(sample)).unwrap_or_else(|| (*self.rest).clone());
        let (sample, share) = locate_sample(&self.times, seconds);
        let mut polygons = read(sample);
        if share > 0.0 {
            let next = read(sample + 1);
            let same_faces = polygons.face_sizes == next.face_sizes && polygons.corner_points == next.corner_points;
            if same_faces && polygons.points.len() == next.points.len() {
                polygons.points = blend(&polygons.points, &next.points, share);
            }
        }
        polygons
    }
}

fn blend(from: &[Vec3], to: &[Vec3], share: f32) -> Vec<Vec3> {
    from.iter().zip(to).map(|(&from, &to)| from + (to - from) * share).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_frame_gets_its_own_sample_though_the_times_drift() {
        let times: Vec<f64> = (0..10).map(|sample| 40.04 + 0.04 * f64::from(sample)).collect();
        for (sample, frame) in (1001..=1010).enumerate() {
            assert_eq!(locate_sample(&times, f64::from(frame) / 25.0), (sample, 0.0));
        }
        assert_eq!(locate_sample(&[1.0, 2.0], 1.25), (0, 0.25));
        assert_eq!([0.0, 3.0].map(|time| locate_sample(&[1.0, 2.0], time)), [(0, 0.0), (1, 0.0)]);
    }
}
