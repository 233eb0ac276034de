// glTF's metallic-roughness model under an environment and lamps, through the Khronos PBR Neutral tone map.

// Bit n says that map n is there: metallic-roughness, normal, occlusion, emissive.
override MAPS: u32;

struct MapPlacing {
    // The rows of a 2x3 matrix; then 1 for the second set of texture coordinates.
    u: vec4f,
    v: vec4f,
}

struct Physical {
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    unused: f32,
    placings: array<MapPlacing, 4>,
}

@group(2) @binding(3) var reflections: texture_2d<f32>;
@group(2) @binding(4) var reflection_sampler: sampler;
@group(3) @binding(0) var<uniform> physical: Physical;
@group(3) @binding(1) var metallic_roughness_map: texture_2d<f32>;
@group(3) @binding(2) var metallic_roughness_sampler: sampler;
@group(3) @binding(3) var normal_map: texture_2d<f32>;
@group(3) @binding(4) var normal_sampler: sampler;
@group(3) @binding(5) var occlusion_map: texture_2d<f32>;
@group(3) @binding(6) var occlusion_sampler: sampler;
@group(3) @binding(7) var emissive_map: texture_2d<f32>;
@group(3) @binding(8) var emissive_sampler: sampler;

const PI = 3.14159265;
// What a dielectric of index 1.5 reflects head-on.
const DIELECTRIC = 0.04;
// Lamps have no size, so their highlights are kept from shrinking to a spark.
const LAMP_ROUGHNESS = 0.14;

fn map_uv(surface: Surface, map: u32) -> vec2f {
    let placing = physical.placings[map];
    let uv = vec3f(mix(surface.map_uvs.xy, surface.map_uvs.zw, placing.u.w), 1.0);
    return vec2f(dot(placing.u.xyz, uv), dot(placing.v.xyz, uv));
}

// The tangents come from how the texture coordinates change across the pixel (Schüler 2006), so they follow any skinning.
fn mapped_normal(spot: Spot, uv: vec2f) -> vec3f {
    let stored = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let across = cross(dpdy(spot.point), spot.normal);
    let down = cross(spot.normal, dpdx(spot.point));
    let scale = select(-1.0, 1.0, dot(dpdx(spot.point), across) > 0.0) * inverseSqrt(max(dot(across, across), 1e-30));
    let along_u = (across * dpdx(uv).x + down * dpdy(uv).x) * scale;
    let along_v = (across * dpdx(uv).y + down * dpdy(uv).y) * scale;
    // Green points up the picture, against V.
    let tilt = stored.x * along_u * inverseSqrt(max(dot(along_u, along_u), 1e-30)) - stored.y * along_v * inverseSqrt(max(dot(along_v, along_v), 1e-30));
    return normalize(tilt * physical.normal_scale + spot.normal * max(stored.z, 1e-3));
}

// Trowbridge and Reitz 1975.
fn d_ggx(n_dot_h: f32, alpha: f32) -> f32 {
    let root = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    return root * root / PI;
}

// Heitz 2014, with the height-correlated form.
fn v_smith(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let squared = alpha * alpha;
    return 0.5 / (n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, squared)) + n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, squared)) + 1e-6);
}

// Schlick 1994.
fn f_schlick(f0: vec3f, v_dot_h: f32) -> vec3f {
    return mix(f0, vec3f(1.0), pow(1.0001 - v_dot_h, 5.0));
}

// The scale and bias on F0 of a surface under even light, by the fit of Karis 2014.
fn environment_brdf(n_dot_v: f32, roughness: f32) -> vec2f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    return vec2f(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y) + fit.zw;
}

fn in_environment(direction: vec3f) -> vec3f {
    let turn = frame.environment_turn;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

fn diffuse_light(normal: vec3f) -> vec3f {
    let n = in_environment(normal);
    let c = frame.diffuse_environment;
    let sum = c[0] + c[1] * n.x + c[2] * n.y + c[3] * n.z + c[4] * n.x * n.y + c[5] * n.y * n.z + c[6] * n.z * n.x
        + c[7] * (n.x * n.x - n.y * n.y) + c[8] * (3.0 * n.z * n.z - 1.0);
    return max(sum.rgb, vec3f(0.0));
}

fn reflected_light(direction: vec3f, roughness: f32) -> vec3f {
    let d = in_environment(direction);
    let uv = vec2f(atan2(d.x, -d.z) / (2.0 * PI) + 0.5, acos(clamp(d.y, -1.0, 1.0)) / PI);
    let level = pow(roughness, 2.0 / 3.0) * f32(textureNumLevels(reflections) - 1u);
    return textureSampleLevel(reflections, reflection_sampler, uv, level).rgb;
}

// Khronos 2024: colours under the knee keep their value, less the dielectric's reflection; brighter ones roll off to white.
fn pbr_neutral(linear: vec3f) -> vec3f {
    const KNEE = 0.8 - DIELECTRIC;
    const DESATURATION = 0.15;
    let least = min(linear.r, min(linear.g, linear.b));
    let color = linear - select(DIELECTRIC, least - least * least / (4.0 * DIELECTRIC), least < 2.0 * DIELECTRIC);
    let peak = max(max(color.r, KNEE), max(color.g, color.b));
    let rolled = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(rolled), color * rolled / peak, 1.0 / (DESATURATION * (peak - rolled) + 1.0));
}

// Encoded as sRGB.
fn finished(surface: Surface, spot: Spot) -> vec3f {
    var factors = vec2f(physical.metallic, physical.roughness);
    var normal = spot.normal;
    var openness = spot.openness;
    var emitted = physical.emissive;
    if (MAPS & 1u) != 0u {
        factors *= textureSample(metallic_roughness_map, metallic_roughness_sampler, map_uv(surface, 0u)).bg;
    }
    if (MAPS & 2u) != 0u {
        normal = mapped_normal(spot, map_uv(surface, 1u));
    }
    if (MAPS & 4u) != 0u {
        openness *= mix(1.0, textureSample(occlusion_map, occlusion_sampler, map_uv(surface, 2u)).r, physical.occlusion_strength);
    }
    if (MAPS & 8u) != 0u {
        emitted *= textureSample(emissive_map, emissive_sampler, map_uv(surface, 3u)).rgb;
    }
    // A surface that curves within the pixel is that much rougher, which stops highlights from flickering.
    let curving = fwidth(spot.normal);
    let roughness = clamp(max(factors.y, 0.5 * max(curving.x, max(curving.y, curving.z))), 0.02, 1.0);
    let f0 = mix(vec3f(DIELECTRIC), spot.albedo, factors.x);
    let diffuse = spot.albedo * (1.0 - factors.x);
    let n_dot_v = clamp(dot(normal, spot.to_camera), 1e-3, 1.0);
    let unshadowed = key_visibility(surface, spot.normal) * saturate(dot(spot.normal, frame.to_key) * 5.0);

    // Light that bounces between the microfacets is given back as in Fdez-Agüera 2019, so that white stays white.
    let split = environment_brdf(n_dot_v, roughness);
    let once = f0 * split.x + split.y;
    let mean_fresnel = mix(f0, vec3f(1.0), 1.0 / 21.0);
    let lost = 1.0 - split.x - split.y;
    let again = once * mean_fresnel * lost / (1.0 - mean_fresnel * lost);
    let lobe = normalize(mix(reflect(-spot.to_camera, normal), normal, roughness * roughness * roughness * roughness));
    let shadowed = 1.0 - frame.environment_shadow * (1.0 - unshadowed) * saturate(dot(spot.normal, frame.to_key) * 3.0 + 0.6);
    var sum = (once * reflected_light(lobe, roughness) + (again + diffuse * (1.0 - once - again)) * diffuse_light(normal))
        * openness * shadowed * frame.ambient;

    let alpha = pow(max(roughness, LAMP_ROUGHNESS), 2.0);
    for (var index = 0u; index < LAMPS; index++) {
        let beam = beam_of(index, spot.point);
        let halfway = normalize(beam.to_light + spot.to_camera);
        let n_dot_l = saturate(dot(normal, beam.to_light));
        let fresnel = f_schlick(f0, saturate(dot(halfway, spot.to_camera)));
        let specular = PI * d_ggx(saturate(dot(normal, halfway)), alpha) * v_smith(n_dot_v, n_dot_l, alpha);
        sum += beam.color * n_dot_l * mix(diffuse, vec3f(specular), fresnel) * select(1.0, unshadowed, index == 0u && frame.first_lamp_casts > 0.5);
    }
    return srgb_from_linear(saturate(pbr_neutral((sum + emitted) * frame.exposure)));
}
