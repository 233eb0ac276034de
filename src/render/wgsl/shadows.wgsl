// Looks up the shadow map, for both shading models.

// These are the fields of `ShadowLookups` in `layout/shadow/mod.rs`.
override KEY_SHADOW: u32;
override SHADOWED_LAMPS: u32;
override FILTER_TAPS: u32;
const NO_LAYER = 0u;
const CASCADES = 2u;

@group(2) @binding(0) var shadow_map: texture_depth_2d_array;

// The map is looked up this many filter widths off the surface (Holbert 2011), so that no tap lands under it.
const SHADOW_NORMAL_OFFSET = 0.5;
// It is also looked up this many texels nearer to the light.
const SHADOW_DEPTH_BIAS = 1.0;
// A shadow fades in over this inverse cosine before the terminator, which hides the facets of a coarse mesh.
const TERMINATOR_SHARPNESS = 4.0;

// Gives a tap's weight along one axis, which falls smoothly to 0 at the filter's edge. `offset` is in texels.
fn tap_weight(offset: f32) -> f32 {
    let share = offset * (2.0 / f32(FILTER_TAPS));
    let parabola = 1.0 - share * share;
    return parabola * parabola;
}

// Percentage-closer filtering (Reeves et al. 1987) with a smooth kernel, which leaves no corners in an edge.
// `position` is a texel and a depth.
fn filtered_shadow(position: vec3f, layer: u32) -> f32 {
    let texel_size = 1.0 / vec2f(textureDimensions(shadow_map));
    let first = floor(position.xy) + 1.0 - 0.5 * f32(FILTER_TAPS);
    // A receiver may be behind the far plane, where an empty texel must not hide it.
    let depth = max(position.z, 0.0);
    var sum = 0.0;
    var weight_sums = vec2f(0.0);
    for (var row = 0u; row < FILTER_TAPS; row++) {
        var lit = 0.0;
        for (var column = 0u; column < FILTER_TAPS; column++) {
            let texel = first + vec2f(f32(column), f32(row));
            let stored = textureSampleLevel(shadow_map, nearest_sampler, texel * texel_size, layer, 0);
            lit += select(0.0, tap_weight(texel.x - position.x), stored <= depth);
        }
        let offset = first + f32(row) - position.xy;
        let weights = vec2f(tap_weight(offset.x), tap_weight(offset.y));
        sum += lit * weights.y;
        weight_sums += weights;
    }
    return sum / (weight_sums.x * weight_sums.y);
}

// Gives the share of the terminator lift that applies.
fn lift_share(n_dot_l: f32) -> f32 {
    let grazing = 1.0 - abs(n_dot_l);
    return grazing * grazing;
}

// Gives a direction's components along the key light's shadow map. `axes_across` in `layout/shadow/space.rs` has the same axes.
fn across_key(direction: vec3f, to_key: vec3f) -> vec2f {
    let level = vec3f(to_key.z, 0.0, -to_key.x);
    let length_squared = dot(level, level);
    let right = select(vec3f(1.0, 0.0, 0.0), level * inverseSqrt(length_squared), length_squared > 0.0);
    return vec2f(dot(direction, right), dot(direction, cross(to_key, right)));
}

// Gives the fraction of a key light with parallel rays that reaches a point.
fn key_visibility(surface: Surface, shaded: ShadingPoint, n_dot_key: f32) -> f32 {
    if KEY_SHADOW == NO_LAYER {
        return 1.0;
    }
    var cascade = vec3f(0.0, 0.0, 1.0);
    var layer = 0u;
    if KEY_SHADOW == CASCADES {
        let has_begun = vec3f(surface.shadow.w) > vec3f(surface.second_cascade.w, surface.third_cascade.w, surface.fourth_cascade.w);
        cascade = select(cascade, surface.second_cascade.xyz, has_begun.x);
        cascade = select(cascade, surface.third_cascade.xyz, has_begun.y);
        cascade = select(cascade, surface.fourth_cascade.xyz, has_begun.z);
        layer = u32(has_begun.x) + u32(has_begun.y) + u32(has_begun.z);
    }
    // These two are counted in the first cascade's texels.
    let texel = 1.0 / cascade.z;
    let offset = SHADOW_NORMAL_OFFSET * f32(FILTER_TAPS) * texel + surface.lift_and_texel_depth.x * lift_share(n_dot_key);
    let biased = surface.shadow.xy + across_key(shaded.normal, surface.to_key) * offset;
    let depth = surface.shadow.z + (n_dot_key * offset + SHADOW_DEPTH_BIAS * texel) * surface.lift_and_texel_depth.y;
    return filtered_shadow(vec3f(biased * cascade.z + cascade.xy, depth), layer);
}

// The same, for a lamp that has a layer of its own.
fn own_layer_visibility(index: u32, shaded: ShadingPoint, to_light: vec3f) -> f32 {
    // This keeps a point beside a spot light from dividing by zero. It is outside the cone anyway.
    const MIN_DISTANCE = 1e-9;
    let shadow_from_point = frame.lamps[index].shadow_from_point;
    let texel = frame.lamps[index].shadow_texel * (shadow_from_point * vec4f(shaded.point, 1.0)).w;
    let offset = SHADOW_NORMAL_OFFSET * f32(FILTER_TAPS) * texel + frame.terminator_lift * lift_share(dot(shaded.normal, to_light));
    let biased = shaded.point + shaded.normal * offset + to_light * (SHADOW_DEPTH_BIAS * texel);
    let projected = shadow_from_point * vec4f(biased, 1.0);
    return filtered_shadow(projected.xyz / max(projected.w, MIN_DISTANCE), frame.lamps[index].shadow_layer);
}

fn terminator_fade(n_dot_l: f32) -> f32 {
    return saturate(n_dot_l * TERMINATOR_SHARPNESS);
}

// Gives the fraction of a lamp's light that reaches a point. `key` is the point's `key_visibility`.
fn lamp_visibility(index: u32, shaded: ShadingPoint, to_light: vec3f, key: f32) -> f32 {
    let fade = mix(1.0, terminator_fade(dot(shaded.normal, to_light)), frame.lamps[index].casts_shadow);
    if (SHADOWED_LAMPS & (1u << index)) != 0u {
        return fade * own_layer_visibility(index, shaded, to_light);
    }
    return fade * select(1.0, key, index == 0u);
}
