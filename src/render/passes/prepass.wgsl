// Draws each surface's distance ahead of the camera, and its normal in the camera's axes.

override IS_FLAT_SHADED: bool;

struct PrepassOutput {
    @location(0) distance: f32,
    // Each component is mapped to the range from 0 to 1.
    @location(1) normal: vec4f,
}

@vertex
fn vertex_main(vertex: Vertex) -> Surface {
    var surface = surface_of(vertex);
    surface.point = in_camera_axes(surface.point);
    surface.normal = in_camera_axes(surface.normal);
    return surface;
}

fn output_of(surface: Surface, is_front: bool) -> PrepassOutput {
    // A normal of zero length falls back to facing the camera.
    const FALLBACK = vec3f(0.0, 0.0, 1e-5);
    var normal = surface.normal * select(-1.0, 1.0, is_front);
    if IS_FLAT_SHADED {
        normal = flat_normal(surface);
    }
    return PrepassOutput(-surface.point.z, vec4f(normalize(normal + FALLBACK) * 0.5 + 0.5, 1.0));
}

@fragment
fn fragment_main(surface: Surface, @builtin(front_facing) is_front: bool) -> PrepassOutput {
    return output_of(surface, is_front);
}

@fragment
fn masked_fragment(surface: Surface, @builtin(front_facing) is_front: bool) -> PrepassOutput {
    // A flat normal takes derivatives, so it must come before `discard`.
    let output = output_of(surface, is_front);
    if is_cut_out(surface) {
        discard;
    }
    return output;
}
