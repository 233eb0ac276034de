// The quick finishes: a base colour or clay under key, fill and rim light in linear space; silhouettes; normals.

override FINISH: u32;
const LIT = 0u;
const UNLIT = 1u;
const CLAY = 2u;
const SILHOUETTE = 3u;
const NORMALS = 4u;

// The lights sum to just under 1 on a white surface that faces them, so nothing needs tone mapping.
const KEY = vec3f(0.70, 0.675, 0.63);
const FILL = vec3f(0.20, 0.21, 0.235);
const RIM = vec3f(0.30, 0.32, 0.36);
const SKY = vec3f(0.19, 0.20, 0.22);
const GROUND = vec3f(0.095, 0.09, 0.085);
// Shadows keep this much of the key, as bounced light would give them.
const SHADOW_FLOOR = 0.28;
const CLAY_COLOR = vec3f(0.64, 0.57, 0.51);

// A broad Blinn highlight, by Schlick's rational stand-in for the power 24, shows form on dark materials.
fn highlight(spot: Spot, to_light: vec3f) -> f32 {
    let alignment = saturate(dot(spot.normal, normalize(to_light + spot.to_camera)));
    let lobe = alignment / (12.0 - 11.0 * alignment);
    return 0.05 * lobe * lobe;
}

fn lit(surface: Surface, spot: Spot, albedo: vec3f) -> vec3f {
    let facing_key = dot(spot.normal, frame.to_key);
    // Easing the shadow in near the terminator hides the facets of a coarse mesh.
    let unshadowed = key_visibility(surface, spot.normal) * saturate(facing_key * 4.0);
    let ambient = mix(GROUND, SKY, spot.normal.y * 0.5 + 0.5) * surface.levels.z;
    if LAMPS > 0u {
        var sum = albedo * ambient * spot.openness;
        for (var index = 0u; index < LAMPS; index++) {
            let beam = beam_of(index, spot.point);
            let reaching = beam.color * saturate(dot(spot.normal, beam.to_light)) * select(1.0, unshadowed, index == 0u && frame.first_lamp_casts > 0.5);
            sum += reaching * (albedo + highlight(spot, beam.to_light));
        }
        return sum;
    }
    let key = saturate((facing_key + 0.15) / 1.15) * mix(SHADOW_FLOOR * spot.openness, mix(0.6, 1.0, spot.openness), unshadowed);
    let soft = (FILL * saturate(spot.facing_fill_and_rim.x) + ambient) * spot.openness;
    let grazing = 1.0 - saturate(dot(spot.normal, spot.to_camera));
    let rim = grazing * grazing * saturate(spot.facing_fill_and_rim.y + 0.25) * spot.openness;
    return albedo * (KEY * key + soft) + RIM * rim * (0.3 + albedo) + highlight(spot, frame.to_key) * key;
}

// Within 0.1 of 255 of `srgb_from_linear` between 0 and 1, without its costly powers.
fn quick_srgb(linear: vec3f) -> vec3f {
    let root = sqrt(linear);
    return select(0.298088 * sqrt(root) + 0.83378 * root - 0.055329 * linear - 0.0769, linear * 12.92, linear <= vec3f(0.0031308));
}

// Encoded as sRGB.
fn finished(surface: Surface, spot: Spot) -> vec3f {
    if FINISH == SILHOUETTE {
        return vec3f(f32(frame.background.a > 0.0 && dot(frame.background.rgb, vec3f(0.2126, 0.7152, 0.0722)) < 0.4));
    }
    if FINISH == NORMALS {
        return spot.normal * mat3x3f(frame.camera_right, frame.camera_up, frame.camera_back) * 0.5 + 0.5;
    }
    if FINISH == UNLIT {
        return srgb_from_linear(saturate(spot.albedo));
    }
    return quick_srgb(saturate(lit(surface, spot, select(spot.albedo, CLAY_COLOR, FINISH == CLAY)) * surface.levels.w));
}
