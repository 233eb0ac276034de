// Darkens the floor by the shadow mask.

@group(1) @binding(0) var mask: texture_2d<f32>;
@group(1) @binding(1) var mask_sampler: sampler;

// The opacity of each layer of the mask. A shadow is darkest at a contact, where the first and the last add up.
const SHARP_OPACITY = 0.44;
const SOFT_OPACITY = 0.33;
const CONTACT_OPACITY = 0.3;

// `FloorPoint::uv` is the mask's UV.
@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> FloorPoint {
    let uv = shadow_bounds_uv(index);
    return floor_point(frame.shadow_square.xy + uv * frame.shadow_square.z, uv);
}

@fragment
fn fragment_main(point: FloorPoint) -> @location(0) vec4f {
    let layers = textureSampleLevel(mask, mask_sampler, point.uv, 0.0);
    let opacity = SHARP_OPACITY * layers.r + SOFT_OPACITY * layers.g + CONTACT_OPACITY * layers.b;
    return vec4f(0.0, 0.0, 0.0, stored_dark_opacity(opacity));
}
