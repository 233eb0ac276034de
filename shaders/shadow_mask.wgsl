// The floor's soft shadow, made at low resolution from the shadow map.
//
// A shadow is crisp where its caster touches the floor and spreads as the caster rises. So casters are
// split by height into a near layer (red) and a far one (green), and each gets its own blur. Blue is the
// near layer under the wide blur: the ambient darkening around a contact.

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var smooth_sampler: sampler;
@group(1) @binding(2) var shadow_map: texture_depth_2d;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(patch_corner(index) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.5, 1.0);
}

fn layers_at(texel: vec2i) -> vec4f {
    let depth = textureLoad(shadow_map, texel, 0);
    let height = depth * frame.shadow_height.x + frame.shadow_height.y;
    let casts = f32(depth > 0.0 && height > 0.001);
    let far = smoothstep(0.0, 0.55, height);
    return casts * vec4f(1.0 - far, far, 1.0 - smoothstep(0.0, 0.2, height), 0.0);
}

@fragment
fn split(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    // A rotated grid within the block of shadow texels that this one stands for.
    let block = vec2i(pixel.xy) * 4;
    return 0.25 * (layers_at(block + vec2i(1, 0)) + layers_at(block + vec2i(3, 1)) + layers_at(block + vec2i(2, 3)) + layers_at(block + vec2i(0, 2)));
}

fn pair(uv: vec2f, step: vec2f) -> vec4f {
    return textureSampleLevel(source, smooth_sampler, uv + step, 0.0) + textureSampleLevel(source, smooth_sampler, uv - step, 0.0);
}

// Two Gaussians from one set of taps: the narrow one simply gives the outer taps no weight.
fn blur(pixel: vec2f, axis: vec2f) -> vec4f {
    let uv = pixel / vec2f(textureDimensions(source));
    let step = axis * frame.shadow_blur;
    return vec4f(0.36, 0.175, 0.175, 0.0) * pair(uv, step * 0.5)
        + vec4f(0.14, 0.15, 0.15, 0.0) * pair(uv, step * 1.6)
        + vec4f(0.0, 0.11, 0.11, 0.0) * pair(uv, step * 3.0)
        + vec4f(0.0, 0.065, 0.065, 0.0) * pair(uv, step * 4.6);
}

@fragment
fn blur_across(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return blur(pixel.xy, vec2f(1.0, 0.0));
}

@fragment
fn blur_down(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return blur(pixel.xy, vec2f(0.0, 1.0));
}
