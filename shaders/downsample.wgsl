// Halves a supersampled picture, averaging in linear light.

@group(1) @binding(0) var source: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(square_corner(index) * 2.0 - 1.0, 0.5, 1.0);
}

fn light_at(texel: vec2i) -> vec4f {
    let stored = textureLoad(source, texel, 0);
    let encoded = stored.rgb / max(stored.a, 1e-6);
    return vec4f(select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045)), 1.0) * stored.a;
}

@fragment
fn halve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let corner = vec2i(pixel.xy) * 2;
    let sum = light_at(corner) + light_at(corner + vec2i(1, 0)) + light_at(corner + vec2i(0, 1)) + light_at(corner + 1);
    return vec4f(srgb_from_linear(sum.rgb / max(sum.a, 1e-6)), 1.0) * 0.25 * sum.a;
}
