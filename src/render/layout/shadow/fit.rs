//! Fits one light's layers of the shadow map to what the camera sees.
//!
//! A layer covers only the casters whose shadows can fall on something in view, with texels about as wide as a pixel.
//! A deep shot gets one layer for each of a few slabs (Engel 2006, "Cascaded Shadow Maps"). Texel sizes change in steps,
//! and the texels keep their place in the world, so the edge of a still shadow does not crawl (Valient 2008, "Stable
//! Rendering of Cascaded Shadow Maps").

use super::floor::{Blur, FloorShadow, FloorShadowInputs};
use super::space::{ANY_DISTANCE, LightSpace, Slab, TexelGrid, ViewSpace, Window};
use crate::base::math::Aabb;
use crate::render::draw::{DrawList, Quality};
use glam::{Vec2, Vec3};

pub const MAX_CASCADES: usize = 4;
/// Each cascade ends this many times as far away as it starts. The ends are powers of this, in metres, so they stay
/// in place while the actors move.
const CASCADE_RATIO: f32 = 2.83;
/// Shadows get no finer for being nearer to the camera than this many subject sizes.
const MIN_DISTANCE: f32 = 0.15;
/// A texel is this many pixels wide, in the middle of its slab. Pixels here include supersampling.
const PIXELS_PER_TEXEL: f32 = 1.0;
/// The default lights' shadows are pale, so their texels may be this many times as wide.
const PALE_SHADOW_TEXELS: f32 = 1.35;
/// A spot light's texels spread on their way from the casters to the receivers, so they start this many times finer.
const SPOT_SPREAD: f32 = 2.0;
/// A light's layers together have at most this many texels for each pixel of the picture.
const MAX_TEXELS_PER_PIXEL: f32 = 3.0;
/// These limit a layer whatever the picture's size. Every device has textures of this width.
const MIN_TEXEL_BUDGET: f32 = 250_000.0;
const MAX_TEXEL_BUDGET: f32 = 8_000_000.0;
const MAX_SIDE: f32 = 4000.0;
/// A texel takes this many steps to double its width.
const STEPS_PER_OCTAVE: f32 = 2.0;
/// The filter and the bias in `wgsl/shadows.wgsl` reach this many texels, with one to spare.
const LOOKUP_RADIUS: f32 = 6.5;
/// Near the terminator, a shadow is looked up this fraction of the subject's size above the surface. The facets of a
/// coarse mesh would otherwise shadow one another.
pub const TERMINATOR_LIFT: f32 = 0.002;
/// Slabs overlap by this fraction, because the device rounds a pixel's distance differently.
const SLAB_OVERLAP: f32 = 0.01;

/// One mesh or a part of one, as the fit sees it.
pub struct MeshBox {
    pub corners: [Vec3; 8],
    /// These are in the camera's axes.
    pub bounds: Aabb,
    pub casts: bool,
    pub receives: bool,
}

/// One light that casts shadows.
pub struct ShadowLight {
    pub space: LightSpace,
    /// The index of its lamp. The key light has 0.
    pub lamp: usize,
    pub may_cascade: bool,
    /// The floor as a polygon of points. It is empty if this light casts no shadow on it.
    pub floor: Vec<Vec3>,
    /// The cosines between which a spot light fades out, the inner one first.
    pub cone: [f32; 2],
    /// Its share of all the light that casts shadows.
    pub strength: f32,
}

/// One layer of the shadow map.
pub struct ShadowLayer {
    pub light: LightSpace,
    pub lamp: usize,
    pub grid: TexelGrid,
    /// The part of the view that holds this layer's receivers.
    pub slab: Slab,
    /// Points that are nearer to the camera than this use an earlier cascade.
    pub start: f32,
    /// A receiver reads the layer up to this many texels from itself.
    pub reach: f32,
    pub floor: Option<FloorShadow>,
}

pub struct Fit<'a> {
    list: &'a DrawList,
    view: &'a ViewSpace,
    meshes: &'a [MeshBox],
    light: &'a ShadowLight,
    /// For each mesh, the window that holds it.
    windows: Vec<Window>,
    all_casters: Window,
}

impl<'a> Fit<'a> {
    pub fn new(list: &'a DrawList, view: &'a ViewSpace, meshes: &'a [MeshBox], light: &'a ShadowLight) -> Self {
        let windows: Vec<Window> = meshes.iter().map(|mesh| light.space.window(mesh.corners)).collect();
        let casters = meshes.iter().zip(&windows).filter(|(mesh, _)| mesh.casts);
        let all_casters = casters.fold(Window::EMPTY, |all, (_, &window)| all.union(window));
        Self { list, view, meshes, light, windows, all_casters }
    }

    /// Adds the light's layers, the nearest first. It adds none if no shadow is in view.
    pub fn add_layers(&self, layers: &mut Vec<ShadowLayer>) {
        let Some((whole, nearest_subject)) = self.depth_of_shadows() else { return };
        let cascades = self.cascades(whole, nearest_subject);
        // A cascade that shows only through a door needs few texels.
        let weight = |slab: Slab| self.view.share_that_reaches(slab.near);
        let total_weight: f32 = cascades.iter().map(|&(slab, _)| weight(slab)).sum();
        for (index, &(slab, sharpest_at)) in cascades.iter().enumerate() {
            let served = Slab {
                near: if index == 0 { -ANY_DISTANCE } else { slab.near },
                far: if index + 1 == cascades.len() { ANY_DISTANCE } else { slab.far },
            };
            let overlapped = Slab {
                near: slab.near - SLAB_OVERLAP * slab.near.abs(),
                far: slab.far + SLAB_OVERLAP * slab.far.abs(),
            };
            layers.push(self.layer(layers.len() as u32, overlapped, served, sharpest_at, weight(slab) / total_weight));
        }
    }

    /// Gives the slab that holds every visible receiver, and the distance from which shadows must be sharp.
    fn depth_of_shadows(&self) -> Option<(Slab, f32)> {
        if self.all_casters.is_empty() {
            return None;
        }
        let all = Slab { near: if self.view.is_orthographic() { -ANY_DISTANCE } else { 0.0 }, far: ANY_DISTANCE };
        let blur = self.blur(Vec3::ZERO, 0.0);
        let spread = if self.light.space.position.is_some() { 0.0 } else { blur.radius() };
        let floor = self.view.bounds(self.shadowed_floor(self.all_casters.grown(spread), all));
        let mut receivers = floor;
        let mut subjects = floor;
        for (mesh, window) in self.meshes.iter().zip(&self.windows).filter(|(mesh, _)| mesh.receives) {
            let Some(part) = self.view.visible_part(mesh.bounds, all) else { continue };
            if !window.intersection(self.all_casters).is_empty() {
                receivers = receivers.union(part);
            }
            if mesh.casts {
                subjects = subjects.union(part);
            }
        }
        let nearest = if subjects.is_empty() { receivers.min.z } else { subjects.min.z };
        let whole = Slab { near: receivers.min.z, far: receivers.max.z };
        (!receivers.is_empty()).then_some((whole, nearest.max(MIN_DISTANCE * self.list.lighting.subject_size)))
    }

    /// Gives each cascade's slab, with the distance at which its texels match the pixels.
    fn cascades(&self, whole: Slab, nearest: f32) -> Vec<(Slab, f32)> {
        if !self.light.may_cascade || self.view.is_orthographic() || whole.far <= CASCADE_RATIO * nearest {
            return vec![(whole, nearest)];
        }
        let mut cascades = Vec::new();
        let mut start = CASCADE_RATIO.powf(nearest.log(CASCADE_RATIO).floor());
        let mut near = whole.near;
        while near < whole.far {
            let end = start * CASCADE_RATIO;
            let far = if cascades.len() + 1 == MAX_CASCADES { whole.far } else { end.min(whole.far) };
            cascades.push((Slab { near, far }, start * CASCADE_RATIO.sqrt()));
            near = far;
            start = end;
        }
        cascades
    }

    fn layer(&self, index: u32, slab: Slab, served: Slab, sharpest_at: f32, budget_share: f32) -> ShadowLayer {
        let space = self.light.space;
        let focus = self.view.ahead() * sharpest_at;
        let pixels_per_texel = PIXELS_PER_TEXEL
            * match self.list.quality {
                Quality::Draft => 2.0,
                _ if has_pale_shadows(self.list) => PALE_SHADOW_TEXELS,
                _ if space.position.is_some() => SPOT_SPREAD.recip(),
                _ => 1.0,
            };
        let wanted_texel = pixels_per_texel * self.view.pixel_width(sharpest_at) * space.units_per_metre(focus);
        let on_meshes = self.receivers(slab);
        let bare_floor = space.window(self.shadowed_floor(self.all_casters, slab));
        let texel = self.affordable_texel(wanted_texel, self.casters_over(on_meshes.union(bare_floor)), budget_share);

        let blur = self.blur(focus, texel);
        let blurred_casters = self.all_casters.grown(blur.radius());
        let floor = self.shadowed_floor(blurred_casters, slab);
        let on_floor = space.window(floor.iter().copied()).grown(blur.radius()).intersection(blurred_casters);
        let lift = TERMINATOR_LIFT * self.list.lighting.subject_size * space.units_per_metre(focus);
        let lookup = LOOKUP_RADIUS * texel + lift;
        // The border is empty wherever receivers go on beyond it, so a look-up may be clamped to it.
        let covered = self.casters_over(on_meshes.grown(lookup).union(on_floor)).grown(LOOKUP_RADIUS * texel);
        let is_unused = covered.is_empty();
        // The margins may have made the window too large for its texels.
        let texel = if is_unused { texel } else { texel.max(step_up(covered.size().max_element() / (2.0 * MAX_SIDE))) };
        let grid = if is_unused { TexelGrid::beside(self.all_casters, texel) } else { space.grid(covered, texel) };

        let ShadowLight { lamp, cone, strength, .. } = *self.light;
        let has_floor_shadow = !is_unused && !on_floor.is_empty();
        let inputs = FloorShadowInputs {
            light: space,
            blur,
            window: on_floor,
            layer: index,
            layer_grid: grid,
            slab: served,
            cone,
            strength,
        };
        ShadowLayer {
            light: space,
            lamp,
            grid,
            slab,
            start: served.near,
            reach: (lookup + if has_floor_shadow { blur.radius() } else { 0.0 }) / texel,
            floor: has_floor_shadow
                .then(|| FloorShadow::new(floor, &inputs, self.view, self.list.lighting.subject_size)),
        }
    }

    /// Gives the window that holds the meshes' visible parts in a slab.
    fn receivers(&self, slab: Slab) -> Window {
        let space = &self.light.space;
        let mut all = Window::EMPTY;
        for (mesh, window) in self.meshes.iter().zip(&self.windows).filter(|(mesh, _)| mesh.receives) {
            if let Some(part) = self.view.visible_part(mesh.bounds, slab) {
                all = all.union(window.intersection(space.window(self.view.box_corners(part))));
            }
        }
        let [_, outer_cosine] = self.light.cone;
        if outer_cosine > 0.0 {
            let tangent = outer_cosine.acos().tan();
            all = all.intersection(Window { min: Vec2::splat(-tangent), max: Vec2::splat(tangent) });
        }
        all.intersection(space.window(self.view.slab_corners(self.view.whole_picture(), slab)))
    }

    /// Gives the part of a window that has casters over it.
    fn casters_over(&self, receivers: Window) -> Window {
        let casters = self.meshes.iter().zip(&self.windows).filter(|(mesh, _)| mesh.casts);
        casters.fold(Window::EMPTY, |all, (_, window)| all.union(window.intersection(receivers)))
    }

    /// Gives the part of the floor that is in a slab, and under a window.
    fn shadowed_floor(&self, window: Window, slab: Slab) -> Vec<Vec3> {
        let mut polygon = self.light.floor.clone();
        self.light.space.clip_to_window(&mut polygon, window);
        self.view.clip_floor(&mut polygon, slab);
        polygon
    }

    fn blur(&self, focus: Vec3, texel: f32) -> Blur {
        Blur::new(self.list, step_up(self.light.space.units_per_metre(focus)), texel)
    }

    /// Gives the texel's width: as wanted, or larger if the window would need too many.
    fn affordable_texel(&self, wanted: f32, window: Window, budget_share: f32) -> f32 {
        let size = if window.is_empty() { Vec2::ZERO } else { window.size() };
        let mut budget = MAX_TEXELS_PER_PIXEL * self.view.whole_picture().size().element_product() * budget_share;
        if self.list.quality == Quality::Draft {
            budget /= 4.0;
        }
        let for_area = (size.element_product() / budget.clamp(MIN_TEXEL_BUDGET, MAX_TEXEL_BUDGET)).sqrt();
        let nearest_step = step_up(wanted / (0.5 / STEPS_PER_OCTAVE).exp2());
        nearest_step.max(step_up(for_area.max(size.max_element() / MAX_SIDE)))
    }
}

/// Whether this is a plain playblast, under the default lights.
pub fn has_pale_shadows(list: &DrawList) -> bool {
    list.lighting.lamps.is_empty() && list.lighting.occlusion.is_none() && list.quality != Quality::High
}

/// Rounds up to one of the sizes that a texel may have.
fn step_up(width: f32) -> f32 {
    ((width.log2() * STEPS_PER_OCTAVE).ceil() / STEPS_PER_OCTAVE).exp2()
}
