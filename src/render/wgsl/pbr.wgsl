// glTF's metallic-roughness shading model, under an environment and lamps.

// Bit n is set if the material has map n.
override MAPS: u32;
const METALLIC_ROUGHNESS_MAP = 0u;
const NORMAL_MAP = 1u;
const OCCLUSION_MAP = 2u;
const EMISSIVE_MAP = 3u;

// The rows of a 2x3 matrix. W is 1 if the map uses the second UV set.
struct UvTransform {
    u: vec4f,
    v: vec4f,
}

// `MaterialCache::pbr` in `resources/materials.rs` fills this.
struct PbrMaterial {
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    padding: f32,
    uv_transforms: array<UvTransform, 4>,
}

@group(2) @binding(2) var environment_map: texture_2d<f32>;
@group(2) @binding(3) var environment_sampler: sampler;
@group(3) @binding(0) var<uniform> pbr: PbrMaterial;
@group(3) @binding(1) var metallic_roughness_map: texture_2d<f32>;
@group(3) @binding(2) var metallic_roughness_sampler: sampler;
@group(3) @binding(3) var normal_map: texture_2d<f32>;
@group(3) @binding(4) var normal_sampler: sampler;
@group(3) @binding(5) var occlusion_map: texture_2d<f32>;
@group(3) @binding(6) var occlusion_sampler: sampler;
@group(3) @binding(7) var emissive_map: texture_2d<f32>;
@group(3) @binding(8) var emissive_sampler: sampler;

// The BRDF's terms divide by zero on a perfect mirror, and on a surface that is seen edge-on.
const MIN_ROUGHNESS = 0.02;
const MIN_N_DOT_V = 1e-3;
// A lamp has no size, so on a smoother surface its highlight would shrink to a flickering dot.
const MIN_LAMP_ROUGHNESS = 0.14;
// The roughness is at least this times the change of the normal across a pixel.
const ROUGHNESS_PER_CURVATURE = 0.5;
// The environment's shadow fades out just past the terminator, because the far side gets none of that light anyway.
const ENVIRONMENT_SHADOW_SLOPE = 3.0;
const ENVIRONMENT_SHADOW_AT_TERMINATOR = 0.6;
// This is the inverse of `ROUGHNESS_EXPONENT` in `draw/environment.rs`.
const LEVEL_EXPONENT = 2.0 / 3.0;

// The material at one point, after its maps.
struct PbrInputs {
    normal: vec3f,
    diffuse_color: vec3f,
    f0: vec3f,
    roughness: f32,
    n_dot_v: f32,
    ambient_visibility: f32,
    emissive: vec3f,
}

fn has_map(map: u32) -> bool {
    return (MAPS & (1u << map)) != 0u;
}

fn map_uv(surface: Surface, map: u32) -> vec2f {
    let transform = pbr.uv_transforms[map];
    let uv = vec3f(mix(surface.uv_sets.xy, surface.uv_sets.zw, transform.u.w), 1.0);
    return vec2f(dot(transform.u.xyz, uv), dot(transform.v.xyz, uv));
}

// A vector of zero length gives a finite result.
fn inverse_length(vector: vec3f) -> f32 {
    const MIN_LENGTH_SQUARED = 1e-30;
    return inverseSqrt(max(dot(vector, vector), MIN_LENGTH_SQUARED));
}

// Applies the normal map in a cotangent frame (Schüler 2006). It needs no stored tangents, so it follows any skinning.
fn perturb_normal(shaded: ShadingPoint, uv: vec2f) -> vec3f {
    // This keeps a damaged map from turning the normal into the surface.
    const MIN_Z = 1e-3;
    let stored = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let across = cross(dpdy(shaded.point), shaded.normal);
    let down = cross(shaded.normal, dpdx(shaded.point));
    let scale = select(-1.0, 1.0, dot(dpdx(shaded.point), across) > 0.0) * inverse_length(across);
    let tangent = (across * dpdx(uv).x + down * dpdy(uv).x) * scale;
    let bitangent = (across * dpdx(uv).y + down * dpdy(uv).y) * scale;
    // Green points up in the picture, and V runs down.
    let tilt = stored.x * tangent * inverse_length(tangent) - stored.y * bitangent * inverse_length(bitangent);
    return normalize(tilt * pbr.normal_scale + shaded.normal * max(stored.z, MIN_Z));
}

// Geometric specular anti-aliasing (after Vlachos 2015): a surface that curves within a pixel is that much rougher.
fn filtered_roughness(roughness: f32, normal: vec3f) -> f32 {
    let change = fwidth(normal);
    let curvature = max(change.x, max(change.y, change.z));
    return clamp(max(roughness, ROUGHNESS_PER_CURVATURE * curvature), MIN_ROUGHNESS, 1.0);
}

fn sample_material(surface: Surface, shaded: ShadingPoint) -> PbrInputs {
    var metallic_roughness = vec2f(pbr.metallic, pbr.roughness);
    if has_map(METALLIC_ROUGHNESS_MAP) {
        let uv = map_uv(surface, METALLIC_ROUGHNESS_MAP);
        metallic_roughness *= textureSample(metallic_roughness_map, metallic_roughness_sampler, uv).bg;
    }
    var normal = shaded.normal;
    if has_map(NORMAL_MAP) {
        normal = perturb_normal(shaded, map_uv(surface, NORMAL_MAP));
    }
    var visibility = shaded.ambient_visibility;
    if has_map(OCCLUSION_MAP) {
        let stored = textureSample(occlusion_map, occlusion_sampler, map_uv(surface, OCCLUSION_MAP)).r;
        visibility *= mix(1.0, stored, pbr.occlusion_strength);
    }
    var emissive = pbr.emissive;
    if has_map(EMISSIVE_MAP) {
        emissive *= textureSample(emissive_map, emissive_sampler, map_uv(surface, EMISSIVE_MAP)).rgb;
    }
    let metallic = metallic_roughness.x;
    return PbrInputs(
        normal,
        shaded.albedo * (1.0 - metallic),
        mix(vec3f(DIELECTRIC_F0), shaded.albedo, metallic),
        filtered_roughness(metallic_roughness.y, shaded.normal),
        clamp(dot(normal, shaded.to_camera), MIN_N_DOT_V, 1.0),
        visibility,
        emissive,
    );
}

fn in_environment_axes(direction: vec3f) -> vec3f {
    let turn = frame.environment_rotation;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// Evaluates the irradiance's spherical harmonics (Ramamoorthi and Hanrahan 2001).
fn irradiance(normal: vec3f) -> vec3f {
    let n = in_environment_axes(normal);
    let c = frame.irradiance;
    let sum = c[0] + c[1] * n.x + c[2] * n.y + c[3] * n.z + c[4] * n.x * n.y + c[5] * n.y * n.z + c[6] * n.z * n.x
        + c[7] * (n.x * n.x - n.y * n.y) + c[8] * (3.0 * n.z * n.z - 1.0);
    return max(sum.rgb, vec3f(0.0));
}

// Looks up the latitude-longitude map, at the mip level that was blurred for this roughness.
fn prefiltered_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let d = in_environment_axes(direction);
    let uv = vec2f(atan2(d.x, -d.z) / (2.0 * PI) + 0.5, acos(clamp(d.y, -1.0, 1.0)) / PI);
    let level = pow(roughness, LEVEL_EXPONENT) * f32(textureNumLevels(environment_map) - 1u);
    return textureSampleLevel(environment_map, environment_sampler, uv, level).rgb;
}

// Image-based lighting by the split-sum approximation (Karis 2013).
fn image_based_lighting(inputs: PbrInputs, to_camera: vec3f) -> vec3f {
    let scale_and_bias = environment_brdf(inputs.n_dot_v, inputs.roughness);
    let single = inputs.f0 * scale_and_bias.x + scale_and_bias.y;
    let multiple = multiple_scattering(inputs.f0, single, scale_and_bias);
    let diffuse = inputs.diffuse_color * (1.0 - single - multiple);
    let direction = specular_dominant_direction(inputs.normal, to_camera, inputs.roughness);
    return single * prefiltered_radiance(direction, inputs.roughness) + (multiple + diffuse) * irradiance(inputs.normal);
}

// Gives the fraction of the environment's light that is left in the key light's shadow.
fn environment_visibility(n_dot_key: f32, key_shadow: f32) -> f32 {
    let facing = saturate(n_dot_key * ENVIRONMENT_SHADOW_SLOPE + ENVIRONMENT_SHADOW_AT_TERMINATOR);
    return 1.0 - frame.environment_shadow * (1.0 - key_shadow * terminator_fade(n_dot_key)) * facing;
}

// Lambert's diffuse term with the specular term of Cook and Torrance 1982. A lamp's colour already holds the factor 1 / pi.
fn direct_lighting(inputs: PbrInputs, alpha: f32, to_camera: vec3f, light: IncidentLight) -> vec3f {
    let halfway = normalize(light.to_light + to_camera);
    let n_dot_l = saturate(dot(inputs.normal, light.to_light));
    let n_dot_h = saturate(dot(inputs.normal, halfway));
    let fresnel = f_schlick(inputs.f0, saturate(dot(halfway, to_camera)));
    let specular = PI * d_ggx(n_dot_h, alpha) * v_smith_ggx_correlated(inputs.n_dot_v, n_dot_l, alpha);
    return light.color * n_dot_l * mix(inputs.diffuse_color, vec3f(specular), fresnel);
}

fn shade(surface: Surface, shaded: ShadingPoint) -> Radiance {
    let inputs = sample_material(surface, shaded);
    let n_dot_key = dot(shaded.normal, surface.to_key);
    let key_shadow = key_visibility(surface, shaded, n_dot_key);
    var sum = image_based_lighting(inputs, shaded.to_camera)
        * inputs.ambient_visibility * environment_visibility(n_dot_key, key_shadow) * frame.ambient;
    let alpha = pow(max(inputs.roughness, MIN_LAMP_ROUGHNESS), 2.0);
    for (var index = 0u; index < LAMP_COUNT; index++) {
        let light = incident_light(index, shaded.point);
        sum += direct_lighting(inputs, alpha, shaded.to_camera, light) * lamp_visibility(index, shaded, light.to_light, key_shadow);
    }
    return Radiance(sum + inputs.emissive, frame.exposure, TONE_MAPPED);
}
