// Darkens the floor by the shadow mask.

@group(1) @binding(0) var mask: texture_2d<f32>;
@group(1) @binding(1) var mask_sampler: sampler;

// The opacity of each band of the mask. A shadow is darkest at a contact, where the first and the last add up.
const SHARP_OPACITY = 0.44;
const SOFT_OPACITY = 0.33;
const CONTACT_OPACITY = 0.3;

struct ShadowedPoint {
    @builtin(position) clip: vec4f,
    // XY over Z is the mask's UV. W is the light's strength.
    @location(0) uv_and_strength: vec4f,
    // These two are passed on, because lavapipe would fetch a uniform again for every pixel.
    @location(1) @interpolate(flat) nearness_row: vec3f,
    @location(2) @interpolate(flat) slab: vec2f,
}

@vertex
fn vertex_main(@location(0) point: vec3f) -> ShadowedPoint {
    let uv = shadow_mask.uv_from_point * vec4f(point, 1.0);
    let clip = frame.picture_clip_from_point * vec4f(point, 1.0);
    return ShadowedPoint(clip, vec4f(uv.xyw, shadow_mask.strength), shadow_mask.nearness_row, shadow_mask.slab);
}

@fragment
fn fragment_main(point: ShadowedPoint) -> @location(0) vec4f {
    let bands = textureSampleLevel(mask, mask_sampler, point.uv_and_strength.xy / point.uv_and_strength.z, 0.0);
    let opacity = SHARP_OPACITY * bands.r + SOFT_OPACITY * bands.g + CONTACT_OPACITY * bands.b;
    // This comes from the pixel, so that two cascades agree exactly on which of them has it.
    let nearness = dot(point.nearness_row, vec3f(point.clip.xy, 1.0));
    let is_in_slab = nearness <= point.slab.x && nearness > point.slab.y;
    return vec4f(0.0, 0.0, 0.0, stored_dark_opacity(select(0.0, opacity * point.uv_and_strength.w, is_in_slab)));
}
