// The fast shading models: a base colour or clay under key, fill and rim light, and unlit colour, silhouettes and normals.

override MODEL: u32;
const LIT = 0u;
const UNLIT = 1u;
const CLAY = 2u;
const SILHOUETTE = 3u;
const NORMALS = 4u;

// The lights are linear. They sum to just under 1 on a white surface that faces them, so no tone mapping is needed.
const KEY_COLOR = vec3f(0.70, 0.675, 0.63);
const FILL_COLOR = vec3f(0.20, 0.21, 0.235);
const RIM_COLOR = vec3f(0.30, 0.32, 0.36);
const SKY_COLOR = vec3f(0.19, 0.20, 0.22);
const GROUND_COLOR = vec3f(0.095, 0.09, 0.085);
const CLAY_COLOR = vec3f(0.64, 0.57, 0.51);

// The key and the rim light reach this far past the terminator, as a cosine, like a large softbox.
const KEY_WRAP = 0.15;
const RIM_WRAP = 0.25;
// A shadow keeps this fraction of the key light, which stands for bounced light.
const KEY_IN_SHADOW = 0.28;
// A fully occluded crease keeps this fraction of the key light, so that creases also show on the lit side.
const KEY_IN_CREASE = 0.6;
// Even a black surface reflects this much rim light, so that it stands out from a dark background.
const RIM_SHEEN = 0.3;
// The highlight is broad and faint. It only has to show the form of dark materials.
const HIGHLIGHT_EXPONENT = 12.0;
const HIGHLIGHT_STRENGTH = 0.05;
// A silhouette is white over a background whose luma is below this, and otherwise black.
const DARK_BACKGROUND_LUMA = 0.4;

// Approximates `pow(base, exponent)` with one division (Schlick 1994, "A Fast Alternative to Phong's Specular Model").
fn schlick_power(base: f32, exponent: f32) -> f32 {
    return base / (exponent - (exponent - 1.0) * base);
}

// Blinn 1977. The lobe is squared, which shortens the long tail of Schlick's approximation.
fn blinn_phong(shaded: ShadingPoint, to_light: vec3f) -> f32 {
    let n_dot_h = saturate(dot(shaded.normal, normalize(to_light + shaded.to_camera)));
    let lobe = schlick_power(n_dot_h, HIGHLIGHT_EXPONENT);
    return HIGHLIGHT_STRENGTH * lobe * lobe;
}

// Lambert's cosine law with wrap lighting (Green 2004, GPU Gems chapter 16).
fn wrapped_lambert(n_dot_l: f32) -> f32 {
    return saturate((n_dot_l + KEY_WRAP) / (1.0 + KEY_WRAP));
}

fn hemisphere_light(normal: vec3f) -> vec3f {
    return mix(GROUND_COLOR, SKY_COLOR, normal.y * 0.5 + 0.5);
}

fn rim_light(shaded: ShadingPoint) -> f32 {
    let grazing = 1.0 - saturate(dot(shaded.normal, shaded.to_camera));
    return grazing * grazing * saturate(shaded.n_dot_fill_and_rim.y + RIM_WRAP) * shaded.ambient_visibility;
}

fn three_point_lighting(shaded: ShadingPoint, albedo: vec3f, ambient: vec3f, to_key: vec3f, key_shadow: f32) -> vec3f {
    let in_shadow = KEY_IN_SHADOW * shaded.ambient_visibility;
    let in_light = mix(KEY_IN_CREASE, 1.0, shaded.ambient_visibility);
    let key = wrapped_lambert(dot(shaded.normal, to_key)) * mix(in_shadow, in_light, key_shadow);
    let fill = (FILL_COLOR * saturate(shaded.n_dot_fill_and_rim.x) + ambient) * shaded.ambient_visibility;
    let rim = RIM_COLOR * rim_light(shaded) * (RIM_SHEEN + albedo);
    return albedo * (KEY_COLOR * key + fill) + rim + blinn_phong(shaded, to_key) * key;
}

// The scene's own lamps replace the key, fill and rim light.
fn lamp_lighting(shaded: ShadingPoint, albedo: vec3f, ambient: vec3f, key_shadow: f32) -> vec3f {
    var sum = albedo * ambient * shaded.ambient_visibility;
    for (var index = 0u; index < LAMP_COUNT; index++) {
        let light = incident_light(index, shaded.point);
        let visibility = lamp_visibility(index, shaded, light.to_light, key_shadow) * mix(KEY_IN_CREASE, 1.0, shaded.ambient_visibility);
        let irradiance = light.color * saturate(dot(shaded.normal, light.to_light)) * visibility;
        sum += irradiance * (albedo + blinn_phong(shaded, light.to_light));
    }
    return sum;
}

fn lighting(surface: Surface, shaded: ShadingPoint, albedo: vec3f) -> vec3f {
    let n_dot_key = dot(shaded.normal, surface.to_key);
    let key_shadow = key_visibility(surface, shaded, n_dot_key);
    let ambient = hemisphere_light(shaded.normal) * surface.light_levels.z;
    if LAMP_COUNT > 0u {
        return lamp_lighting(shaded, albedo, ambient, key_shadow);
    }
    return three_point_lighting(shaded, albedo, ambient, surface.to_key, key_shadow * terminator_fade(n_dot_key));
}

fn shade(surface: Surface, shaded: ShadingPoint) -> Radiance {
    if MODEL == SILHOUETTE {
        let is_background_dark = frame.background.a > 0.0 && dot(frame.background.rgb, LUMA_WEIGHTS) < DARK_BACKGROUND_LUMA;
        return Radiance(vec3f(f32(is_background_dark)), 1.0, DATA);
    }
    if MODEL == NORMALS {
        return Radiance(in_camera_axes(shaded.normal) * 0.5 + 0.5, 1.0, DATA);
    }
    if MODEL == UNLIT {
        return Radiance(shaded.albedo, 1.0, UNEXPOSED);
    }
    let albedo = select(shaded.albedo, CLAY_COLOR, MODEL == CLAY);
    let exposure = surface.light_levels.w;
    return Radiance(lighting(surface, shaded, albedo), exposure, CLIPPED);
}
