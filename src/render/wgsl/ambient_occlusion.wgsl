// Reads the ambient occlusion that `passes/occlusion.wgsl` has drawn at a lower resolution.

@group(2) @binding(1) var occlusion: texture_2d<u32>;

// Gives the fraction of the ambient light that reaches a point. `pixel` is in the mesh rectangle, and `distance` is ahead
// of the camera. Of the four nearest texels, only those on the same surface count (Kopf et al. 2007).
fn ambient_visibility(pixel: vec2f, distance: f32) -> f32 {
    let position = max(pixel * frame.prepass_size / frame.mesh_rect.zw - 0.5, vec2f(0.0));
    let first = vec2i(position);
    let last = vec2i(min(position + 1.0, frame.prepass_size - 1.0));
    let texels = vec4u(
        textureLoad(occlusion, first, 0).x,
        textureLoad(occlusion, vec2i(last.x, first.y), 0).x,
        textureLoad(occlusion, vec2i(first.x, last.y), 0).x,
        textureLoad(occlusion, last, 0).x,
    );
    let after = fract(position);
    let before = 1.0 - after;
    let bilinear = vec4f(before.x, after.x, before.x, after.x) * vec4f(before.yy, after.yy);
    let weights = bilinear * same_surface_weights(texels, distance);
    return dot(weights, stored_visibility(texels)) / dot(weights, vec4f(1.0));
}
