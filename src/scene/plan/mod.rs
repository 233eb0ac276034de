//! A checked scene: models loaded, names resolved, defaults filled in, in metres and seconds.

mod actor;
mod camera;
mod dailies;
mod posing;
mod stage;

pub use actor::*;
pub use camera::*;
pub use dailies::*;
pub use posing::*;
pub use stage::*;

use super::{Layout, Look, Place};
use crate::base::time::{FrameRange, Rate};
use crate::physics::{Graph, Thresholds};
use crate::render::draw::Quality;
use glam::Vec3;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Plan {
    pub place: Place,
    pub name: String,
    /// With the handles.
    pub frames: FrameRange,
    /// Frames at each end that lie outside the cut.
    pub handles: i32,
    /// The scene sets them; otherwise they are the span of the clips.
    pub frames_are_given: bool,
    pub rate: Rate,
    pub size: [u32; 2],
    pub layout: Layout,
    pub quality: Quality,
    pub delivery: Delivery,
    pub dailies: Dailies,
    pub stage: Stage,
    pub cameras: Vec<Camera>,
    /// `(frame, camera)` by rising frame. The first also covers the frames before it.
    pub cuts: Vec<(i32, usize)>,
    pub turntable: Option<Turntable>,
    pub physics: Physics,
    pub arcs: Vec<PlannedArc>,
    pub actors: Vec<Actor>,
    /// The scene's own files.
    pub sources: Vec<PathBuf>,
    /// The files that go into every picture.
    pub assets: Vec<PathBuf>,
    /// The keys that bear on the pictures, as text that does not depend on where files lie.
    pub identity: String,
}

/// One panel: the scene checked again with the view's keys changed.
#[derive(Debug)]
pub struct View<T> {
    pub name: String,
    pub label: String,
    pub content: T,
}

impl Plan {
    /// The frames without the handles.
    pub fn cut(&self) -> FrameRange {
        FrameRange { first: self.frames.first + self.handles, last: self.frames.last - self.handles }
    }

    /// Every file that the scene reads.
    pub fn files(&self) -> Vec<PathBuf> {
        let plates = self.dailies.plate.iter().flat_map(|plate| self.frames.iter().map(|frame| plate.file(frame)));
        let files = self.sources.iter().chain(&self.assets).chain(self.dailies.audio.iter().map(|audio| &audio.path));
        let mut seen = std::collections::HashSet::new();
        files.cloned().chain(plates).filter(|file| seen.insert(file.clone())).collect()
    }

    pub fn look_at(&self, frame: i32) -> Look {
        self.turntable.as_ref().map_or(self.stage.look, |turntable| turntable.moment(frame.into()).look)
    }

    /// The frame whose pose a turntable holds throughout.
    pub fn still_pose(&self) -> Option<i32> {
        self.turntable.as_ref()?.pose
    }

    pub fn has_alpha(&self) -> bool {
        !self.stage.background.is_opaque()
    }

    /// The part of the picture that panels share: all but the graph strip under them.
    pub fn panel_area(&self) -> [u32; 2] {
        let [width, height] = self.size;
        [width, height - if self.physics.graphs.is_empty() { 0 } else { height / 5 }]
    }

    /// The pixels that the camera fills.
    pub fn view_size(&self) -> [u32; 2] {
        self.layout.panel_size(self.panel_area())
    }

    pub fn aspect(&self) -> f32 {
        let [width, height] = self.view_size();
        width as f32 / height as f32
    }

    /// The index of the camera in use.
    pub fn camera_at(&self, frame: f64) -> usize {
        self.cuts[self.cuts.partition_point(|cut| f64::from(cut.0) <= frame).saturating_sub(1)].1
    }
}

#[derive(Clone, Debug)]
pub struct Physics {
    /// Downwards, in m/s².
    pub gravity: f32,
    pub thresholds: Thresholds,
    pub graphs: Vec<Graph>,
}

#[derive(Clone, Debug)]
pub struct PlannedArc {
    /// One a frame, from launch to landing.
    pub knots: Vec<Vec3>,
    pub seconds: f32,
    /// At launch, in m/s.
    pub speed: f32,
}
