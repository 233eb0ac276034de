// Makes the floor's soft shadow from the shadow map. Red holds the casters near the floor under a narrow blur, and green the
// higher ones under a wide blur. Blue holds the lowest casters under the wide blur, which darkens the floor round a contact.

// `split_fragment` reads the shadow map, and the blurs read the mask from the step before.
@group(1) @binding(0) var shadow_map: texture_depth_2d_array;
@group(1) @binding(0) var mask: texture_2d<f32>;
@group(1) @binding(1) var mask_sampler: sampler;

// These heights are in subject sizes. A surface that lies in the floor casts no shadow on it.
const MIN_CASTER_HEIGHT = 0.001;
// A shadow is fully soft from about hip height.
const SOFT_SHADOW_HEIGHT = 0.55;
// The contact darkening ends below the knee.
const CONTACT_HEIGHT = 0.2;

// One set of taps gives both Gaussian blurs. The offsets are in blur steps, to each side, so each set of weights sums to 0.5.
const TAP_OFFSETS = vec4f(0.5, 1.6, 3.0, 4.6);
const NARROW_WEIGHTS = vec4f(0.36, 0.14, 0.0, 0.0);
const WIDE_WEIGHTS = vec4f(0.175, 0.15, 0.11, 0.065);

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_uv(square_corner(index), QUAD_DEPTH);
}

// Shares the caster over a position in the mask among the three bands, by its height.
fn bands_at(pixel: vec2f) -> vec4f {
    let position = shadow_mask.texel_from_pixel.xy + pixel * shadow_mask.texel_from_pixel.z;
    let texel = floor(position) + 0.5;
    let uv = texel / vec2f(textureDimensions(shadow_map));
    let depth = textureSampleLevel(shadow_map, nearest_sampler, uv, shadow_mask.layer, 0);
    let stored = vec4f(texel, depth, 1.0);
    let height = dot(shadow_mask.height_row, stored) / dot(shadow_mask.divisor_row, stored);
    let is_caster = depth > 0.0 && height > MIN_CASTER_HEIGHT;
    let softness = smoothstep(0.0, SOFT_SHADOW_HEIGHT, height);
    let contact = 1.0 - smoothstep(0.0, CONTACT_HEIGHT, height);
    return select(vec4f(0.0), vec4f(1.0 - softness, softness, contact, 0.0), is_caster);
}

// Averages a rotated grid of four texels, from the block of the shadow map that this pixel stands for.
@fragment
fn split_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    const TAP = vec2f(0.125, 0.375);
    const TURNED = vec2f(-TAP.y, TAP.x);
    let sum = bands_at(pixel.xy + TAP) + bands_at(pixel.xy - TAP) + bands_at(pixel.xy + TURNED) + bands_at(pixel.xy - TURNED);
    let tangent = shadow_mask.tangent_from_pixel.xy + pixel.xy * shadow_mask.tangent_from_pixel.z;
    return 0.25 * sum * smoothstep(shadow_mask.cone.y, shadow_mask.cone.x, inverseSqrt(1.0 + dot(tangent, tangent)));
}

// Gives the weighted sum of one tap on each side.
fn tap_pair(uv: vec2f, blur_step: vec2f, tap: u32) -> vec4f {
    let offset = blur_step * TAP_OFFSETS[tap];
    let sum = textureSampleLevel(mask, mask_sampler, uv + offset, 0.0) + textureSampleLevel(mask, mask_sampler, uv - offset, 0.0);
    return vec4f(NARROW_WEIGHTS[tap], WIDE_WEIGHTS[tap], WIDE_WEIGHTS[tap], 0.0) * sum;
}

fn gaussian_blur(pixel: vec2f, axis: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(mask));
    let uv = pixel / size;
    let blur_step = axis * shadow_mask.blur_step / size;
    return tap_pair(uv, blur_step, 0u) + tap_pair(uv, blur_step, 1u) + tap_pair(uv, blur_step, 2u) + tap_pair(uv, blur_step, 3u);
}

@fragment
fn horizontal_blur_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return gaussian_blur(pixel.xy, vec2f(1.0, 0.0));
}

@fragment
fn vertical_blur_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return gaussian_blur(pixel.xy, vec2f(0.0, 1.0));
}

// Four taps at the pixel's corners give a tent filter of 3 x 3 pixels.
@fragment
fn small_blur_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(mask));
    let corners = vec4f(pixel.xy - 0.5, pixel.xy + 0.5) / size.xyxy;
    return 0.25 * (textureSampleLevel(mask, mask_sampler, corners.xy, 0.0) + textureSampleLevel(mask, mask_sampler, corners.zy, 0.0)
        + textureSampleLevel(mask, mask_sampler, corners.xw, 0.0) + textureSampleLevel(mask, mask_sampler, corners.zw, 0.0));
}
