// Draws the meshes' depth as the camera sees it.

@vertex
fn vertex_main(vertex: Vertex) -> Surface {
    return surface_of(vertex);
}

@fragment
fn masked_fragment(surface: Surface) {
    if is_cut_out(surface) {
        discard;
    }
}
