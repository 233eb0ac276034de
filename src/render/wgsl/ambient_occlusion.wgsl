// Screen-space ambient occlusion from the depth prepass, after Scalable Ambient Obscurance (McGuire et al. 2012).
// The taps lie on a spiral that turns from pixel to pixel, which gives fine grain in place of bands.

@group(2) @binding(2) var prepass_depth: texture_depth_2d;

// There is no blur afterwards, so it takes this many taps to keep the grain fine.
const AO_TAPS = 28u;
// An occluder counts only above this sine of elevation, so that the facets of a smooth mesh do not occlude one another.
const AO_BIAS = 0.16;
// An occluder's weight falls by this much over the squared radius, so that a distant object leaves no halo.
const AO_FALLOFF = 0.45;
// These two shape the result, and are chosen by eye so that the creases of a clay model read clearly.
const AO_INTENSITY = 1.7;
const AO_CONTRAST = 1.6;

const TAU = 6.2831853;
const GOLDEN_ANGLE = 2.3999632;

// Gives noise from 0 to 1 (Jimenez 2014). The numbers are the paper's.
fn interleaved_gradient_noise(pixel: vec2f) -> f32 {
    return fract(52.98292 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

// Gives the position, in the camera's axes, of the surface that a texel of the prepass shows.
fn unproject(texel: vec2f, depth: f32, size: vec2f, window: vec4f, range: DepthRange) -> vec3f {
    let ahead = distance_from_depth(depth, range);
    let across = ((texel + 0.5) / size * 2.0 - 1.0) * vec2f(1.0, -1.0) * window.xy + window.zw;
    return vec3f(across * mix(1.0, ahead, range.is_perspective), -ahead);
}

// Gives how much one tap occludes. `offset` leads to it, in units of the radius.
fn obscurance(offset: vec3f, normal: vec3f, is_surface: bool) -> f32 {
    // This keeps a tap on the point itself from dividing by zero.
    const EPSILON = 1e-4;
    let distance_squared = dot(offset, offset);
    let elevation = dot(offset, normal) * inverseSqrt(distance_squared + EPSILON);
    return f32(is_surface) * saturate(elevation - AO_BIAS) * saturate(1.0 - AO_FALLOFF * distance_squared);
}

// Gives the fraction of the ambient light that reaches a point.
fn ambient_visibility(pixel: vec2f, point: vec3f, world_normal: vec3f) -> f32 {
    let center = in_camera_axes(point);
    let normal = in_camera_axes(world_normal);
    // The uniforms are read before the loop, because lavapipe would fetch them again for every tap.
    let size = frame.mesh_rect.zw;
    let window = frame.mesh_window;
    let range = depth_range();
    let inverse_radius = 1.0 / frame.occlusion_radius;
    let pixel_radius = frame.occlusion_radius / mix(1.0, -center.z, frame.is_perspective) * size.x / (2.0 * window.x);

    let first_angle = TAU * interleaved_gradient_noise(pixel);
    var direction = vec2f(cos(first_angle), sin(first_angle));
    var sum = 0.0;
    for (var tap = 0u; tap < AO_TAPS; tap++) {
        let tap_radius = 1.0 + pixel_radius * (f32(tap) + 0.5) / f32(AO_TAPS);
        let texel = clamp(floor(pixel + direction * tap_radius), vec2f(0.0), size - 1.0);
        direction = mat2x2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE)) * direction;
        let depth = textureLoad(prepass_depth, vec2i(texel), 0);
        let offset = (unproject(texel, depth, size, window, range) - center) * inverse_radius;
        sum += obscurance(offset, normal, depth > 0.0);
    }
    return pow(saturate(1.0 - AO_INTENSITY * sum / f32(AO_TAPS)), AO_CONTRAST);
}
