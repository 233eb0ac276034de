// The lamps, for both shading models.

override LAMP_COUNT: u32;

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
