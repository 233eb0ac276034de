// Horizon-based ambient occlusion (Bavoil, Sainz and Dimitrov 2008).
// Each texel in a block of 3 x 3 looks along its own directions, and the blur averages one whole block, which leaves no grain.

// `horizons_fragment` reads the prepass, and `blur_fragment` reads what that has drawn.
@group(1) @binding(0) var distances: texture_2d<f32>;
@group(1) @binding(1) var normals: texture_2d<f32>;
@group(1) @binding(0) var noisy: texture_2d<u32>;

const DIRECTIONS = 4u;
const STEPS = 4u;
const BLOCK_TEXELS = 9.0;
// The first step is at least this many texels long, so that it leaves its own texel.
const MIN_STEP = 1.2;
// An occluder counts only above this sine of elevation, so that the facets of a smooth mesh do not occlude one another.
const BIAS = 0.08;
// At a strength of 1, the open share of the sky is raised to this power. It is chosen by eye, so that a clay face reads.
const CONTRAST = 2.6;

const QUARTER_TURN = 1.5707963;

// The quad lies in the far plane, so every surface is in front of it.
@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_uv(square_corner(index), 0.0);
}

// Maps the prepass's texels to the camera's axes. A loop reads this once, because lavapipe would fetch a uniform on every turn.
struct Unprojection {
    scale: vec2f,
    offset: vec2f,
    is_perspective: f32,
    texel_size: vec2f,
}

fn unproject(texel: vec2f, unprojection: Unprojection) -> vec3f {
    let ahead = textureSampleLevel(distances, nearest_sampler, (texel + 0.5) * unprojection.texel_size, 0.0).x;
    return vec3f((texel * unprojection.scale + unprojection.offset) * mix(1.0, ahead, unprojection.is_perspective), -ahead);
}

// Gives the sine of an occluder's elevation. It fades out at the radius, so that a distant object leaves no halo.
fn elevation(offset: vec3f, normal: vec3f, inverse_radius_squared: f32) -> f32 {
    // This keeps a tap on the point itself from dividing by zero.
    const EPSILON = 1e-20;
    let distance_squared = dot(offset, offset);
    let sine = dot(offset, normal) * inverseSqrt(distance_squared + EPSILON);
    return (sine - BIAS) * saturate(1.0 - distance_squared * inverse_radius_squared);
}

@fragment
fn horizons_fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    let last = frame.prepass_size - 1.0;
    let scale = vec2f(2.0, -2.0) * frame.mesh_window.xy / frame.prepass_size;
    let unprojection = Unprojection(scale, frame.mesh_window.zw - 0.5 * scale * last, frame.is_perspective, 1.0 / (last + 1.0));
    let texel = floor(pixel.xy);
    let center = unproject(texel, unprojection);
    let normal = textureLoad(normals, vec2i(texel), 0).xyz * 2.0 - 1.0;
    let radius = frame.occlusion_radius;
    let texel_radius = radius / (scale.x * mix(1.0, -center.z, frame.is_perspective));

    // A texel's place in its block sets the angle. The step's length takes the places in another order.
    let place = texel - 3.0 * floor(pixel.xy / 3.0);
    let angle = QUARTER_TURN * (3.0 * place.y + place.x) / BLOCK_TEXELS;
    var jitter = (3.0 * place.x + place.y + 0.5) / BLOCK_TEXELS;
    var direction = vec2f(cos(angle), sin(angle));
    var sum = 0.0;
    for (var turn = 0u; turn < DIRECTIONS; turn++) {
        var horizon = 0.0;
        for (var step = 0u; step < STEPS; step++) {
            // The steps crowd near the centre, which finds small creases under a wide radius.
            let along = (f32(step) + jitter) / f32(STEPS);
            let tap = clamp(floor(pixel.xy + direction * (MIN_STEP + texel_radius * along * along)), vec2f(0.0), last);
            horizon = max(horizon, elevation(unproject(tap, unprojection) - center, normal, 1.0 / (radius * radius)));
        }
        sum += horizon;
        direction = vec2f(-direction.y, direction.x);
        jitter = fract(jitter + 1.0 / f32(DIRECTIONS));
    }
    return occlusion_texel(1.0 - sum / f32(DIRECTIONS), -center.z);
}

fn noisy_texel(texel: vec2f, last: vec2f) -> u32 {
    return textureLoad(noisy, vec2i(clamp(texel, vec2f(0.0), last)), 0).x;
}

// Gives the texel at `offset` from the middle, and the three that quarter turns lead to.
fn four_around(middle: vec2f, offset: vec2f, last: vec2f) -> vec4u {
    let turned = vec2f(-offset.y, offset.x);
    return vec4u(
        noisy_texel(middle + offset, last),
        noisy_texel(middle - offset, last),
        noisy_texel(middle + turned, last),
        noisy_texel(middle - turned, last),
    );
}

@fragment
fn blur_fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    // `pow` is not defined for a base of zero on every driver.
    const MIN_VISIBILITY = 1e-3;
    let last = frame.prepass_size - 1.0;
    let own = noisy_texel(pixel.xy, last);
    let distance = bitcast<f32>(own);
    let sides = four_around(pixel.xy, vec2f(1.0, 0.0), last);
    let corners = four_around(pixel.xy, vec2f(1.0, 1.0), last);
    let side_weights = same_surface_weights(sides, distance);
    let corner_weights = same_surface_weights(corners, distance);
    let sum = stored_visibility(vec4u(own)).x + dot(side_weights, stored_visibility(sides)) + dot(corner_weights, stored_visibility(corners));
    let mean = sum / (1.0 + dot(side_weights + corner_weights, vec4f(1.0)));
    return occlusion_texel(pow(max(mean, MIN_VISIBILITY), CONTRAST * frame.occlusion_strength), distance);
}
