//! The plan of a whole shot.

use super::actor::Actor;
use super::camera::Camera;
use super::color::ShowColor;
use super::dailies::{Dailies, Delivery, Rendition};
use super::layout::Layout;
use super::stage::{Stage, Turntable};
use crate::base::choice::name_of;
use crate::base::diagnostic::WarningLevels;
use crate::base::display::DisplayTag;
use crate::base::files::Asset;
use crate::base::path_tokens::PathTokens;
use crate::base::time::{FrameRange, Rate};
use crate::color::ViewTransform;
use crate::physics::{Graph, Ground, Parabola};
use crate::render::draw::Quality;
use crate::scene::document::Place;
use crate::scene::spec::{Look, Overlay};
use glam::Vec3;
use std::path::PathBuf;
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

/// The picture is this many times as high as the strip of graphs under the panels.
const HEIGHT_PER_GRAPH_STRIP: u32 = 5;
/// Text stops shrinking in a small picture, so the strip keeps this many pixels, up to a third of the height.
const MIN_GRAPH_STRIP: u32 = 108;

#[derive(Clone, Debug)]
pub struct Plan {
    pub place: Place,
    pub name: String,
    pub tokens: PathTokens,
    /// The frames include the handles.
    pub frames: FrameRange,
    /// The number of frames at each end that lie outside the cut.
    pub handles: i32,
    /// Whether the scene sets its frames. If not, they are the span of the clips.
    pub frames_are_given: bool,
    pub rate: Rate,
    /// The width and height of the picture, in pixels.
    pub size: [u32; 2],
    /// In the plan of a rendition, the overlays that have replaced the scene's.
    pub overlays: Option<Vec<Overlay>>,
    pub layout: Layout,
    pub quality: Quality,
    pub delivery: Delivery,
    pub dailies: Dailies,
    pub stage: Stage,
    pub color: Option<ShowColor>,
    pub cameras: Vec<Camera>,
    /// Each cut is a frame and an index into `cameras`, in rising order. The first also covers the frames before it.
    pub cuts: Vec<(i32, usize)>,
    pub turntable: Option<Turntable>,
    pub physics: Physics,
    /// The bake fills this in, once it knows the set.
    pub ground: Arc<Ground>,
    pub arcs: Vec<PlannedArc>,
    pub actors: Vec<Actor>,
    /// The indices of all actors, each after those that carry it or whose holds it shares.
    pub order: Vec<usize>,
    /// The scene file and the files that it includes.
    pub sources: Vec<PathBuf>,
    /// Each key that names a file for the pictures, with that file and those that it refers to.
    pub assets: Vec<(String, Vec<Asset>)>,
    /// The keys that affect the pictures of all renditions, as text that does not depend on where the files are.
    pub identity: String,
    pub warning_levels: WarningLevels,
}

/// One panel: the scene checked again with the view's keys changed.
#[derive(Debug)]
pub struct View<T> {
    pub name: String,
    pub label: String,
    /// Whether a comparison's report takes it for one of its methods.
    pub is_measured: bool,
    pub content: T,
}

impl<T> View<T> {
    pub fn with_content<U>(&self, content: U) -> View<U> {
        View { name: self.name.clone(), label: self.label.clone(), is_measured: self.is_measured, content }
    }

    pub fn try_map<U, E>(self, map: impl FnOnce(T) -> Result<U, E>) -> Result<View<U>, E> {
        Ok(View { name: self.name, label: self.label, is_measured: self.is_measured, content: map(self.content)? })
    }
}

impl Plan {
    /// The frames without the handles.
    pub fn cut(&self) -> FrameRange {
        FrameRange { first: self.frames.first + self.handles, last: self.frames.last - self.handles }
    }

    /// Every file that the scene reads.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = self.sources.clone();
        let burn_ins = self.delivery.renditions().flat_map(|rendition| &rendition.burn_in).chain(&self.dailies.burn_in);
        let assets = self.assets.iter().flat_map(|(_, files)| files).chain(burn_ins.flat_map(|burn_in| &burn_in.files));
        files.extend(assets.filter(|asset| asset.exists()).map(|asset| asset.path().to_owned()));
        if let Some(audio) = &self.dailies.audio {
            files.push(audio.path.clone());
        }
        if let Some(plate) = &self.dailies.plate {
            files.extend(self.frames.iter().map(|frame| plate.file(frame)));
        }
        let mut seen = std::collections::HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        files
    }

    /// A hash of the keys and the files that affect every picture. Each file counts as it was when it was loaded.
    pub fn fingerprint(&self) -> u128 {
        let mut hasher = Xxh3::new();
        hasher.update(self.identity.as_bytes());
        let [width, height] = self.size;
        hasher.update(format!(" {width}x{height}").as_bytes());
        if let Some(color) = &self.color {
            hasher.update(color.identity.as_bytes());
        }
        if let Some(overlays) = &self.overlays {
            hasher.update(format!(" only {}", overlays.iter().map(name_of).collect::<Vec<_>>().join(",")).as_bytes());
        }
        if let Some(burn_in) = &self.dailies.burn_in {
            hasher.update(burn_in.identity.as_bytes());
            hasher.update(&Asset::fingerprint(&burn_in.files).to_le_bytes());
        }
        // Fonts count only for frames with burn-ins, so that clean frames stay current when burn-ins are added.
        let is_shown = |key: &str| !key.ends_with(".font") || self.dailies.burn_in.is_some();
        for (key, files) in self.assets.iter().filter(|(key, _)| is_shown(key)) {
            hasher.update(key.as_bytes());
            hasher.update(&Asset::fingerprint(files).to_le_bytes());
        }
        hasher.digest128()
    }

    /// This plan as one output shows it.
    pub fn with_rendition(&self, rendition: &Rendition) -> Self {
        let mut plan = self.clone();
        plan.size = rendition.size.unwrap_or(self.size);
        plan.dailies.burn_in = rendition.burn_in.clone();
        plan.dailies.fonts.extend(rendition.burn_in.iter().flat_map(|burn_in| burn_in.fonts.iter().cloned()));
        plan.overlays = rendition.overlays.clone();
        if let Some(overlays) = &rendition.overlays {
            for actor in &mut plan.actors {
                actor.overlays = if actor.moves() { overlays.clone() } else { Vec::new() };
            }
            if overlays.is_empty() {
                plan.physics.graphs.clear();
                plan.arcs.clear();
            }
        }
        plan
    }

    pub fn look_at(&self, frame: i32) -> Look {
        self.turntable.as_ref().map_or(self.stage.look, |turntable| turntable.moment(frame.into()).look)
    }

    /// The frame whose pose a turntable holds throughout.
    pub fn still_pose(&self) -> Option<i32> {
        self.turntable.as_ref()?.pose
    }

    pub fn view_transform(&self) -> Option<Arc<ViewTransform>> {
        self.color.as_ref().map(|color| color.transform.clone())
    }

    pub fn display_tag(&self) -> DisplayTag {
        self.color.as_ref().map_or(DisplayTag::SRGB, |color| color.tag)
    }

    pub fn has_alpha(&self) -> bool {
        !self.stage.background.is_opaque()
    }

    /// The part of the picture that panels share: all but the graph strip under them.
    pub fn panel_area(&self) -> [u32; 2] {
        let [width, height] = self.size;
        let strip = (height / HEIGHT_PER_GRAPH_STRIP).max(MIN_GRAPH_STRIP.min(height / 3));
        if self.physics.graphs.is_empty() { self.size } else { [width, height - strip] }
    }

    /// The size of one panel, in pixels.
    pub fn view_size(&self) -> [u32; 2] {
        self.layout.panel_size(self.panel_area())
    }

    pub fn aspect(&self) -> f32 {
        let [width, height] = self.view_size();
        width as f32 / height as f32
    }

    /// The index of the camera that is used at `frame`.
    pub fn camera_at(&self, frame: f64) -> usize {
        camera_at(&self.cuts, frame)
    }
}

pub fn camera_at(cuts: &[(i32, usize)], frame: f64) -> usize {
    cuts[cuts.partition_point(|cut| f64::from(cut.0) <= frame).saturating_sub(1)].1
}

#[derive(Clone, Debug)]
pub struct Physics {
    /// The downward acceleration, in m/s².
    pub gravity: f32,
    pub graphs: Vec<Graph>,
}

/// A ballistic arc from `[arc.NAME]`.
#[derive(Clone, Debug)]
pub struct PlannedArc {
    /// The position on each frame, from launch to landing.
    pub knots: Vec<Vec3>,
    pub seconds: f32,
    /// The speed at launch, in m/s.
    pub speed: f32,
    /// This is set if one end of the arc is wherever it meets the ground.
    pub open_end: Option<OpenEnd>,
}

#[derive(Clone, Copy, Debug)]
pub struct OpenEnd {
    /// The path from the end that is given.
    pub path: Parabola,
    /// If true, that path runs backwards in time from a landing.
    pub is_reversed: bool,
}

impl PlannedArc {
    /// An arc is drawn with a knot for each frame, so its length is bounded.
    pub const MAX_FRAMES: u32 = 10_000;

    /// Moves an open end from the level floor to where the arc meets a slope or a set, to the nearest frame.
    pub fn end_on(&mut self, ground: &Ground, rate: Rate) {
        let Some(OpenEnd { path, is_reversed }) = self.open_end else { return };
        let at = |frame: f64| path.at(rate.seconds(frame) as f32);
        let has_landed = |&frame: &u32| {
            let [before, after] = [-0.5, 0.5].map(|half| at(f64::from(frame) + half));
            after.y <= ground.height_under(after.with_y(before.y.max(after.y)))
        };
        let Some(frames) = (1..=Self::MAX_FRAMES).find(has_landed) else { return };
        self.knots = (0..=frames).map(|frame| at(frame.into())).collect();
        self.seconds = rate.seconds(frames) as f32;
        if is_reversed {
            self.knots.reverse();
            self.speed = (path.velocity - Vec3::Y * path.gravity * self.seconds).length();
        }
    }
}
