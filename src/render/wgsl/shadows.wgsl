// Looks up the shadow map, for both shading models.

// These are the fields of `ShadowLookups` in `layout/shadow/mod.rs`.
override KEY_SHADOW: u32;
override SHADOWED_LAMPS: u32;
const NO_LAYER = 0u;
const CASCADES = 2u;

@group(2) @binding(0) var shadow_map: texture_depth_2d_array;

// The map is looked up this many texels off the surface (Holbert 2011), so that no tap of the filter lands under it.
const SHADOW_NORMAL_OFFSET = 1.8;
// It is also looked up this many texels nearer to the light.
const SHADOW_DEPTH_BIAS = 1.0;
// A shadow fades in over this inverse cosine before the terminator, which hides the facets of a coarse mesh.
const TERMINATOR_SHARPNESS = 4.0;

// Gives the quadratic B-spline's weights for three texels, at an offset from the middle one's centre.
fn spline_weights(offset: f32) -> vec3f {
    let before = 0.5 - offset;
    let after = 0.5 + offset;
    return vec3f(0.5 * before * before, 0.75 - offset * offset, 0.5 * after * after);
}

// Gives 1 for each of three texels in a row that does not hide this depth.
fn lit_row(middle: vec2i, layer: u32, depth: f32) -> vec3f {
    let stored = vec3f(
        textureLoad(shadow_map, middle - vec2i(1, 0), layer, 0),
        textureLoad(shadow_map, middle, layer, 0),
        textureLoad(shadow_map, middle + vec2i(1, 0), layer, 0),
    );
    return step(stored, vec3f(depth));
}

// Percentage-closer filtering (Reeves et al. 1987) with a smooth kernel, which leaves no corners in an edge.
// `position` is a texel and a depth.
fn filtered_shadow(position: vec3f, layer: u32) -> f32 {
    let texel = clamp(position.xy, vec2f(1.0), frame.shadow_map_size - 1.5);
    let offset = fract(texel) - 0.5;
    let middle = vec2i(texel);
    // A receiver may be behind the far plane, where an empty texel must not hide it.
    let depth = max(position.z, 0.0);
    let rows = mat3x3f(
        lit_row(middle - vec2i(0, 1), layer, depth),
        lit_row(middle, layer, depth),
        lit_row(middle + vec2i(0, 1), layer, depth),
    );
    return dot(rows * spline_weights(offset.y), spline_weights(offset.x));
}

// Gives how far above the surface a shadow is looked up, on top of the normal offset.
fn terminator_lift(n_dot_l: f32) -> f32 {
    let grazing = 1.0 - abs(n_dot_l);
    return frame.terminator_lift * grazing * grazing;
}

// Gives the fraction of a key light with parallel rays that reaches a point.
fn key_visibility(surface: Surface, shaded: ShadingPoint, n_dot_key: f32) -> f32 {
    if KEY_SHADOW == NO_LAYER {
        return 1.0;
    }
    var cascade = vec3f(0.0, 0.0, 1.0);
    var layer = 0u;
    if KEY_SHADOW == CASCADES {
        for (var index = 1u; index < MAX_CASCADES; index++) {
            let is_beyond = surface.shadow.w > frame.cascades[index - 1u].w;
            cascade = select(cascade, frame.cascades[index].xyz, is_beyond);
            layer += u32(is_beyond);
        }
    }
    // These two are counted in the first cascade's texels.
    let texel = 1.0 / cascade.z;
    let offset = SHADOW_NORMAL_OFFSET * texel + terminator_lift(n_dot_key) / frame.shadow_texel;
    let biased = surface.shadow.xyz + shaded.shadow_steps.xyz * offset;
    let depth = biased.z + SHADOW_DEPTH_BIAS * texel * shaded.shadow_steps.w;
    return filtered_shadow(vec3f(biased.xy * cascade.z + cascade.xy, depth), layer);
}

// The same, for a lamp that has a layer of its own.
fn own_layer_visibility(index: u32, shaded: ShadingPoint, to_light: vec3f) -> f32 {
    // This keeps a point beside a spot light from dividing by zero. It is outside the cone anyway.
    const MIN_DISTANCE = 1e-9;
    let shadow_from_point = frame.lamps[index].shadow_from_point;
    let texel = frame.lamps[index].shadow_texel * (shadow_from_point * vec4f(shaded.point, 1.0)).w;
    let offset = SHADOW_NORMAL_OFFSET * texel + terminator_lift(dot(shaded.normal, to_light));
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
