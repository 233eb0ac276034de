// The display step: turns linear light into what a target stores. `Shader::with_layer` declares `IS_LINEAR`.
//
// The sRGB picture is finished here, because a float target costs a software rasteriser more. A linear target keeps the
// light as it is, and `render/display.rs` then applies the exposure and the view.

// The ways in which the sRGB picture shows a colour.
const CLIPPED = 0u;
const TONE_MAPPED = 1u;
const UNEXPOSED = 2u;
// The colour is data and not light, such as a normal. It is shown as it is.
const DATA = 3u;

const MAX_HALF_FLOAT = 65504.0;
// The power that is nearest to the sRGB curve.
const SRGB_MEAN_GAMMA = 2.2;

// What shading gives.
struct Radiance {
    // This is linear Rec.709, before the exposure.
    color: vec3f,
    exposure: f32,
    shown_as: u32,
}

// The Khronos PBR Neutral tone map (2024), with its own constants. Colours under the knee only lose the dielectric's
// reflection, and brighter ones roll off to white.
fn pbr_neutral(linear: vec3f) -> vec3f {
    const F0 = 0.04;
    const KNEE = 0.8 - F0;
    const DESATURATION = 0.15;
    let darkest = min(linear.r, min(linear.g, linear.b));
    let toe = darkest - darkest * darkest / (4.0 * F0);
    let color = linear - select(F0, toe, darkest < 2.0 * F0);
    let peak = max(max(color.r, KNEE), max(color.g, color.b));
    let new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(new_peak), color * new_peak / peak, 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

// Gives what the target stores for a colour that is written in sRGB.
fn stored_color(srgb: vec3f) -> vec3f {
    if IS_LINEAR {
        return linear_from_srgb(srgb);
    }
    return srgb;
}

// Gives the opacity at which a dark layer darkens the target as much as `opacity` darkens an sRGB picture.
fn stored_dark_opacity(opacity: f32) -> f32 {
    if IS_LINEAR {
        return 1.0 - pow(saturate(1.0 - opacity), SRGB_MEAN_GAMMA);
    }
    return opacity;
}

fn display(radiance: Radiance) -> vec3f {
    if radiance.shown_as == DATA {
        return stored_color(radiance.color);
    }
    if IS_LINEAR {
        return clamp(radiance.color, vec3f(0.0), vec3f(MAX_HALF_FLOAT));
    }
    if radiance.shown_as == UNEXPOSED {
        return srgb_from_linear(saturate(radiance.color));
    }
    let exposed = radiance.color * radiance.exposure;
    if radiance.shown_as == TONE_MAPPED {
        return srgb_from_linear(saturate(pbr_neutral(exposed)));
    }
    return fast_srgb_from_linear(saturate(exposed));
}
