// Halves a supersampled picture with a box filter, in linear light.

@group(1) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(square_corner(index) * 2.0 - 1.0, QUAD_DEPTH, 1.0);
}

fn unpremultiply(color: vec4f) -> vec3f {
    // This keeps a fully transparent pixel from dividing by zero.
    const MIN_ALPHA = 1e-6;
    return color.rgb / max(color.a, MIN_ALPHA);
}

// Gives premultiplied linear light.
fn load_linear(texel: vec2i) -> vec4f {
    let stored = textureLoad(source, texel, 0);
    if IS_LINEAR {
        return stored;
    }
    return vec4f(linear_from_srgb(unpremultiply(stored)), 1.0) * stored.a;
}

@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let corner = vec2i(pixel.xy) * 2;
    let sum = load_linear(corner) + load_linear(corner + vec2i(1, 0)) + load_linear(corner + vec2i(0, 1)) + load_linear(corner + 1);
    if IS_LINEAR {
        return 0.25 * sum;
    }
    return vec4f(srgb_from_linear(unpremultiply(sum)), 1.0) * 0.25 * sum.a;
}
