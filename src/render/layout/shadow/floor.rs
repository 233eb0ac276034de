//! Lays out the floor's soft shadow for one layer of the shadow map.
//!
//! The shadow is blurred in a mask, which looks along the same rays as the layer. The mask has texels of its own size,
//! so the shadow is equally soft in every cascade and from every distance.

use super::space::{ANY_DISTANCE, LightSpace, Slab, TexelGrid, ViewSpace, Window};
use crate::render::draw::{DrawList, Quality};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, vec2};

/// The step of the blur, in subject sizes. That is about 5 mm for a person.
const BLUR_STEP: f32 = 0.003;
/// The step covers this many mask texels. More would show its taps.
const TEXELS_PER_STEP: f32 = 0.8;
/// Far away, a mask texel is this many texels of the shadow map wide.
const MIN_MASK_REDUCTION: f32 = 2.0;
/// A mask is coarse if the step is shorter than this many of its texels. It then gets only a small blur, in one pass.
const MIN_STEP_TEXELS: f32 = 0.6;
/// The blur spreads a shadow by at most this many steps along each axis.
const BLUR_RADIUS: f32 = 4.6;
/// Bilinear filtering and the grid's rounding spread it by this many mask texels more.
const FILTER_RADIUS: f32 = 3.0;

/// The sizes of one mask, in the units of the light's windows.
#[derive(Clone, Copy)]
pub struct Blur {
    texel: f32,
    /// This is 0 for a coarse mask.
    step: f32,
}

impl Blur {
    pub fn new(list: &DrawList, units_per_metre: f32, shadow_texel: f32) -> Self {
        let step = BLUR_STEP * list.lighting.subject_size * units_per_metre;
        let texels_per_step = if list.quality == Quality::High { 2.0 * TEXELS_PER_STEP } else { TEXELS_PER_STEP };
        let texel = (step / texels_per_step).max(MIN_MASK_REDUCTION * shadow_texel);
        Self { texel, step: if step < MIN_STEP_TEXELS * texel { 0.0 } else { step } }
    }

    /// How far a shadow spreads.
    pub fn radius(self) -> f32 {
        BLUR_RADIUS * self.step + FILTER_RADIUS * self.texel
    }
}

pub struct FloorShadow {
    /// The part of the floor that is darkened, as a convex polygon of points.
    pub polygon: Vec<Vec3>,
    pub mask_size: UVec2,
    pub is_coarse: bool,
    pub uniforms: MaskUniforms,
}

/// This mirrors `ShadowMask` in `wgsl/shadow_mask_layout.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MaskUniforms {
    uv_from_point: Mat4,
    height_row: Vec4,
    divisor_row: Vec4,
    texel_from_pixel: Vec3,
    blur_step: f32,
    tangent_from_pixel: Vec3,
    layer: u32,
    cone: Vec2,
    slab: Vec2,
    nearness_row: Vec3,
    strength: f32,
}

/// What a floor shadow is made from.
pub struct FloorShadowInputs {
    pub light: LightSpace,
    pub blur: Blur,
    /// The window that the mask must cover.
    pub window: Window,
    pub layer: u32,
    pub layer_grid: TexelGrid,
    pub slab: Slab,
    /// The cosines between which a spot light fades out, the inner one first.
    pub cone: [f32; 2],
    /// The light's share of all the light that casts shadows.
    pub strength: f32,
}

impl FloorShadow {
    /// `polygon` must have corners.
    pub fn new(polygon: Vec<Vec3>, inputs: &FloorShadowInputs, view: &ViewSpace, subject_size: f32) -> Self {
        let &FloorShadowInputs { light, blur, layer_grid, slab, .. } = inputs;
        let mask = light.grid(inputs.window, blur.texel);
        let uv_from_texel = Mat4::from_scale(mask.size.as_vec2().recip().extend(1.0));
        let texel_from_point = layer_grid.texel_from_light().as_dmat4() * light.light_from_point.as_dmat4();
        let point_from_texel = texel_from_point.inverse();
        let divisor_row = point_from_texel.row(3);
        let height_row = point_from_texel.row(1) - divisor_row * f64::from(polygon[0].y);
        let uniforms = MaskUniforms {
            uv_from_point: uv_from_texel * mask.texel_from_light() * light.light_from_point,
            height_row: height_row.as_vec4() / subject_size,
            divisor_row: divisor_row.as_vec4(),
            texel_from_pixel: (mask.corner - layer_grid.corner).extend(mask.texel) / layer_grid.texel,
            blur_step: blur.step / mask.texel,
            tangent_from_pixel: mask.corner.extend(mask.texel),
            layer: inputs.layer,
            cone: inputs.cone.into(),
            slab: vec2(
                if slab.near > 0.0 { slab.near.recip() } else { f32::MAX },
                if slab.far < ANY_DISTANCE { slab.far.recip() } else { f32::MIN },
            ),
            nearness_row: view.floor_nearness(polygon[0].y),
            strength: inputs.strength,
        };
        Self { polygon, mask_size: mask.size, is_coarse: blur.step == 0.0, uniforms }
    }
}
