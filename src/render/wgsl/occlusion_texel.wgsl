// A texel of ambient occlusion holds its surface's distance too, so that a filter needs one fetch for both.
// The lowest 8 bits of the distance are replaced by the visibility.

const VISIBILITY_BITS = 255u;
// A filter ignores a texel whose distance differs by this fraction of the occlusion's radius.
const SAME_SURFACE_DISTANCE = 0.3;
// Every texel keeps this much weight, so that the sum of the weights is never zero.
const MIN_FILTER_WEIGHT = 1e-4;

fn occlusion_texel(visibility: f32, distance: f32) -> u32 {
    return (bitcast<u32>(distance) & ~VISIBILITY_BITS) | u32(saturate(visibility) * f32(VISIBILITY_BITS) + 0.5);
}

fn stored_visibility(texels: vec4u) -> vec4f {
    return vec4f(texels & vec4u(VISIBILITY_BITS)) * (1.0 / f32(VISIBILITY_BITS));
}

// Gives a bilateral filter's weights (Tomasi and Manduchi 1998), for a surface at `distance`.
fn same_surface_weights(texels: vec4u, distance: f32) -> vec4f {
    let gaps = abs(bitcast<vec4f>(texels) - distance) * (1.0 / (SAME_SURFACE_DISTANCE * frame.occlusion_radius));
    return max(1.0 - gaps, vec4f(MIN_FILTER_WEIGHT));
}
