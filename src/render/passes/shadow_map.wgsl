// Draws the meshes' depth as a light sees it. Here `mesh_clip_from_point` is the light's projection.

// An opaque mesh needs only its position, and a software rasteriser pays for every other output.
@vertex
fn opaque_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return frame.mesh_clip_from_point * vec4f(transform_position(vertex), 1.0);
}

@vertex
fn masked_vertex(vertex: Vertex) -> Surface {
    return surface_of(vertex);
}

@fragment
fn masked_fragment(surface: Surface) {
    if is_cut_out(surface) {
        discard;
    }
}
