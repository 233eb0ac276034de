// Draws the meshes' depth as the key light sees it.

fn shadow_clip_from_point(point: vec3f) -> vec4f {
    let position = frame.shadow_from_point * vec4f(point, 1.0);
    return clip_from_uv(position.xy, position.z);
}

// An opaque mesh needs only its position, and a software rasteriser pays for every other output.
@vertex
fn opaque_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return shadow_clip_from_point(transform_position(vertex));
}

@vertex
fn masked_vertex(vertex: Vertex) -> Surface {
    var surface = surface_of(vertex);
    surface.clip = shadow_clip_from_point(surface.point);
    return surface;
}

@fragment
fn masked_fragment(surface: Surface) {
    if is_cut_out(surface) {
        discard;
    }
}
