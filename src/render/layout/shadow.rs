//! Fits the shadow map round the meshes.
//!
//! The map is an oblique projection along the key light onto the floor, with height as its depth. One map can then shadow
//! both the meshes and the floor. Its size changes in steps and its corner lies on whole texels, so that the edge of a still
//! shadow does not crawl (Valient 2008, "Stable Rendering of Cascaded Shadow Maps").

use super::bounds::for_each_bounding_point;
use super::uniforms::FrameUniforms;
use crate::base::math::Aabb;
use crate::render::draw::{DrawList, MeshDraw, Quality};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec4};

/// One texel of the floor's shadow mask is this many texels of the shadow map wide.
pub const MASK_REDUCTION: u32 = 4;

/// At normal quality the map is this many texels wide.
const NORMAL_TEXELS: u32 = 1024;
/// A picture with a side under this many pixels cannot show that much detail, and gets a map of half the width.
const SMALL_PICTURE: u32 = 720;
/// A map that covers more than this many subject sizes, as a crowd's does, gets twice the width.
const LARGE_AREA: f32 = 3.5;
/// The area that the map covers takes this many steps to double its width.
const SIZE_STEPS_PER_OCTAVE: f32 = 3.0;
/// The area is this much wider than needed, because its corner moves when it is snapped to a texel.
const SNAP_ALLOWANCE: f32 = 1.06;
/// The map's depth range passes the meshes by this fraction of its width, so that biased look-ups stay inside it.
const HEIGHT_MARGIN: f32 = 0.05;

/// The step of the floor shadow's blur, in subject sizes. That is about a centimetre for a person.
const BLUR_STEP: f32 = 0.0065;
/// The step stays within these numbers of mask texels. A shorter one would show the texels, and a longer one the taps.
const MIN_BLUR_TEXELS: f32 = 0.7;
const MAX_BLUR_TEXELS: f32 = 1.5;
/// The map has this many blur steps to spare, for both sides together.
const BLUR_STEPS_TO_SPARE: f32 = 12.0;
/// The two blurs together spread a shadow by at most this many steps, which they do along a diagonal.
const BLUR_RADIUS: f32 = 6.5;
/// Bilinear filtering spreads it by one more mask texel in each of its three look-ups.
const FILTER_RADIUS: f32 = 3.0;

/// Projects points along the key light onto the floor.
#[derive(Clone, Copy)]
struct KeyProjection {
    /// A point's X and Z move by this much towards the light for each metre of height.
    slant: Vec2,
    floor_height: f32,
}

impl KeyProjection {
    /// Gives the X and Z of a point's shadow.
    fn project(self, point: Vec3) -> Vec2 {
        point.xz() - self.slant * (point.y - self.floor_height)
    }
}

/// The square of floor that the map covers.
struct ShadowSquare {
    /// The lowest X and Z, in world space.
    corner: Vec2,
    /// The width in metres.
    side: f32,
    /// The width of one texel of the shadow mask, in metres.
    mask_texel: f32,
}

/// Sets the shadow's uniforms, and gives the map's width in texels.
pub fn fit_shadow_map(list: &DrawList, uniforms: &mut FrameUniforms) -> u32 {
    let camera = list.view.position();
    let subject_size = list.lighting.subject_size;
    let key = KeyProjection {
        slant: list.lighting.to_key.xz() / list.lighting.to_key.y,
        floor_height: list.floor.map_or(0.0, |floor| floor.height),
    };
    let casters = caster_bounds(list, key);
    let side = stepped_side(casters.size().xy().max_element(), subject_size);
    let texels = texel_count(list, side);
    let mask_texel = side * MASK_REDUCTION as f32 / texels as f32;
    let corner = ((casters.center().xy() - side / 2.0) / mask_texel).round() * mask_texel;
    let square = ShadowSquare { corner, side, mask_texel };

    let lowest = casters.min.z - HEIGHT_MARGIN * side;
    let height_range = casters.size().z + 2.0 * HEIGHT_MARGIN * side;
    let camera_uv = (key.project(camera) - corner) / side;
    uniforms.shadow_from_point = Mat4::from_cols(
        Vec4::X / side,
        vec4(-key.slant.x / side, -key.slant.y / side, height_range.recip(), 0.0),
        Vec4::Y / side,
        vec4(camera_uv.x, camera_uv.y, (camera.y - lowest) / height_range, 1.0),
    );
    uniforms.height_from_shadow_depth = vec2(height_range, lowest - key.floor_height) / subject_size;
    uniforms.shadow_texel = side / texels as f32;
    uniforms.shadow_square = (corner - camera.xz()).extend(side);
    uniforms.shadow_blur_step = blur_step(list, &square);
    set_shadow_bounds(list, key, &square, uniforms);
    texels
}

/// Gives a box whose X and Y hold the shadows' X and Z on the floor. Its Z holds the heights of all meshes, since one
/// that casts no shadow still receives them.
fn caster_bounds(list: &DrawList, key: KeyProjection) -> Aabb {
    let bounds_of = |mesh: &MeshDraw| Aabb::of(mesh.corners().map(|corner| key.project(corner).extend(corner.y)));
    let all = list.meshes.iter().map(bounds_of).fold(Aabb::EMPTY, Aabb::union);
    let casters = list.meshes.iter().filter(|mesh| mesh.casts_shadow).map(bounds_of).fold(Aabb::EMPTY, Aabb::union);
    if casters.is_empty() {
        // Without casters, any finite box will do.
        return if all.is_empty() { Aabb::of([list.view.position()]) } else { all };
    }
    Aabb { min: casters.min.with_z(all.min.z), max: casters.max.with_z(all.max.z) }
}

/// Gives the width in metres that the map must cover for shadows of this width.
fn stepped_side(shadow_width: f32, subject_size: f32) -> f32 {
    let needed = (shadow_width + BLUR_STEPS_TO_SPARE * BLUR_STEP * subject_size) * SNAP_ALLOWANCE;
    ((needed.log2() * SIZE_STEPS_PER_OCTAVE).ceil() / SIZE_STEPS_PER_OCTAVE).exp2()
}

fn texel_count(list: &DrawList, side: f32) -> u32 {
    let mut texels = match list.quality {
        Quality::Draft => NORMAL_TEXELS / 2,
        Quality::Normal => NORMAL_TEXELS,
        Quality::High => NORMAL_TEXELS * 2,
    };
    if list.size[0].min(list.size[1]) < SMALL_PICTURE {
        texels /= 2;
    }
    if side > LARGE_AREA * list.lighting.subject_size {
        texels *= 2;
    }
    texels
}

/// Gives the blur's step as a fraction of the map's width.
fn blur_step(list: &DrawList, square: &ShadowSquare) -> f32 {
    let mut max_step = MAX_BLUR_TEXELS * square.mask_texel;
    // The finer map of high quality must not make the shadow harder.
    if list.quality == Quality::High {
        max_step *= 2.0;
    }
    (BLUR_STEP * list.lighting.subject_size).clamp(MIN_BLUR_TEXELS * square.mask_texel, max_step) / square.side
}

/// Fits a rectangle that lies along the shadows. They are long and narrow, so the floor's passes draw far fewer pixels.
fn set_shadow_bounds(list: &DrawList, key: KeyProjection, square: &ShadowSquare, uniforms: &mut FrameUniforms) {
    let along = key.slant.normalize_or(Vec2::X);
    let mut bounds = Aabb::EMPTY;
    for_each_bounding_point(
        list,
        |mesh| mesh.casts_shadow,
        |point| {
            let uv = (key.project(point) - square.corner) / square.side;
            bounds = bounds.with(Vec3::new(uv.dot(along), uv.dot(along.perp()), 0.0));
        },
    );
    if bounds.is_empty() {
        return;
    }
    let margin = BLUR_RADIUS * uniforms.shadow_blur_step + FILTER_RADIUS * square.mask_texel / square.side;
    let size = bounds.size().xy() + 2.0 * margin;
    uniforms.shadow_bounds_corner = along.rotate(bounds.min.xy() - margin);
    uniforms.shadow_bounds_sides = Vec4::from((along * size.x, along.perp() * size.y));
}
