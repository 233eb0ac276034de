// Averages the samples of the shaded meshes, in one quad for each run of tiles.

struct TileRun {
    @builtin(position) clip: vec4f,
    // The position in the mesh rectangle, in pixels.
    @location(0) position: vec2f,
}

// `rect` is the run's left, top, width and height in the picture.
@vertex
fn vertex_main(@builtin(vertex_index) index: u32, @location(0) rect: vec4f) -> TileRun {
    let pixel = rect.xy + square_corner(index) * rect.zw;
    return TileRun(clip_from_pixel(pixel), pixel - frame.mesh_rect.xy);
}

@fragment
fn fragment_main(run: TileRun) -> @location(0) vec4f {
    let texel = vec2i(run.position);
    if SAMPLES == 1 {
        return textureLoad(mesh_color, texel, 0);
    }
    return 0.25 * (textureLoad(mesh_color, texel, 0) + textureLoad(mesh_color, texel, 1)
        + textureLoad(mesh_color, texel, 2) + textureLoad(mesh_color, texel, 3));
}
