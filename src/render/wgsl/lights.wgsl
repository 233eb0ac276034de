// The lamps and the key light's shadow, for both shading models.

override LAMP_COUNT: u32;

@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;

// What a shading model knows of the point that it shades.
struct ShadingPoint {
    point: vec3f,
    normal: vec3f,
    to_camera: vec3f,
    albedo: vec3f,
    // The fraction of the ambient light that reaches the point.
    ambient_visibility: f32,
    // The cosines from the normal to the fill and to the rim light.
    n_dot_fill_and_rim: vec2f,
}

// The shadow map is looked up this many texels off the surface, so that the surface does not shadow itself.
const SHADOW_NORMAL_OFFSET = 3.0;
// The first of four taps, in texels. They form a rotated grid, which softens an edge of any direction.
const PCF_TAP = vec2f(1.1, 0.45);

// Gives the position in the shadow map, with the normal offset of Holbert 2011.
fn shadow_coordinates(surface: Surface, normal: vec3f, texel: f32) -> vec3f {
    let along_floor = normal.xz - frame.to_key.xz * (normal.y / frame.to_key.y);
    return surface.shadow.xyz + SHADOW_NORMAL_OFFSET * vec3f(along_floor * texel, normal.y * surface.shadow.w);
}

fn shadow_tap(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv, depth);
}

// Gives the fraction of the key light that reaches a point, by percentage-closer filtering (Reeves et al. 1987).
fn key_visibility(surface: Surface, normal: vec3f) -> f32 {
    let texel = 1.0 / f32(textureDimensions(shadow_map).x);
    let center = shadow_coordinates(surface, normal, texel);
    let offset = PCF_TAP * texel;
    let rotated = vec2f(-offset.y, offset.x);
    return 0.25 * (shadow_tap(center.xy + offset, center.z) + shadow_tap(center.xy - offset, center.z)
        + shadow_tap(center.xy + rotated, center.z) + shadow_tap(center.xy - rotated, center.z));
}

// Only the first lamp has a shadow map.
fn lamp_visibility(index: u32, key_shadow: f32) -> f32 {
    return select(1.0, key_shadow, index == 0u && frame.first_lamp_casts_shadow > 0.5);
}

struct IncidentLight {
    to_light: vec3f,
    color: vec3f,
}

// Gives a lamp's light at a point, with inverse-square falloff and a spot light's cone.
fn incident_light(index: u32, point: vec3f) -> IncidentLight {
    // This keeps the light finite at the lamp itself.
    const MIN_DISTANCE_SQUARED = 1e-8;
    let lamp = frame.lamps[index];
    let offset = mix(lamp.back, lamp.position - point, lamp.has_position);
    let distance_squared = max(dot(offset, offset), MIN_DISTANCE_SQUARED);
    let to_light = offset * inverseSqrt(distance_squared);
    let cone = smoothstep(lamp.cos_outer, lamp.cos_inner, dot(to_light, lamp.back));
    return IncidentLight(to_light, lamp.color * cone / distance_squared);
}

// Gives a direction's components along the camera's right, up and back axes.
fn in_camera_axes(direction: vec3f) -> vec3f {
    return direction * mat3x3f(frame.camera_right, frame.camera_up, frame.camera_back);
}
