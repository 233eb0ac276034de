// Writes each pixel's distance ahead of the camera, in metres.

// The meshes were drawn with this many pixels along each side of one pixel of this target.
override SUPERSAMPLING: f32 = 1.0;

@vertex
fn floor_vertex(@builtin(vertex_index) index: u32) -> FloorPoint {
    return floor_point(floor_corner(index), vec2f(0.0));
}

@fragment
fn floor_fragment(point: FloorPoint) -> @location(0) f32 {
    if dot(point.from_center, point.from_center) > FLOOR_EXTENT * FLOOR_EXTENT {
        discard;
    }
    let position = frame.floor_center + point.from_center * frame.floor_radius;
    return -dot(vec3f(position.x, frame.floor_height, position.y), frame.camera_back);
}

@vertex
fn mesh_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_pixel(frame.mesh_rect.xy + square_corner(index) * frame.mesh_rect.zw);
}

// Takes the nearest sample, because at an edge the mean would be a distance at which there is no surface.
@fragment
fn mesh_fragment(@builtin(position) pixel: vec4f) -> @location(0) f32 {
    let texel = mesh_texel(pixel.xy * SUPERSAMPLING - frame.mesh_rect.xy);
    var depth = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        depth = max(depth, textureLoad(mesh_depth, texel, index));
    }
    if depth == 0.0 {
        discard;
    }
    return distance_from_depth(depth, depth_range());
}
