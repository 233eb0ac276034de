// What the shading pass has drawn, for the passes that read it. Both textures cover the mesh rectangle.
// `Shader::with_mesh_targets` in `device/shader.rs` declares their types and `SAMPLES`, which depend on multisampling.

@group(1) @binding(0) var mesh_color: ColorTarget;
@group(1) @binding(1) var mesh_depth: DepthTarget;

// Gives the texel that is nearest to a position in the mesh rectangle.
fn mesh_texel(position: vec2f) -> vec2i {
    return vec2i(clamp(position, vec2f(0.0), frame.mesh_rect.zw - 1.0));
}
