// Resolves the multisampled figures and lays them over the floor.

@group(1) @binding(0) var figures: texture_multisampled_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_pixel(frame.figure_rect.xy + square_corner(index) * frame.figure_rect.zw);
}

@fragment
fn resolve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texel = vec2i(pixel.xy - frame.figure_rect.xy);
    return 0.25 * (textureLoad(figures, texel, 0) + textureLoad(figures, texel, 1) + textureLoad(figures, texel, 2) + textureLoad(figures, texel, 3));
}
