// Shades the meshes. The function `shade` comes from `studio.wgsl` or from `pbr.wgsl`.
// `delay_depth_test` comes from `late_depth.wgsl` on lavapipe, and is empty elsewhere.

// If true, the vertex colour is a position in a 3D checker of unit cells.
override HAS_CHECKER: bool;
override IS_FLAT_SHADED: bool;
override HAS_WIREFRAME: bool;
override HAS_OCCLUSION: bool;
override IS_BLENDED: bool;

// The checker's two greys are linear, and both leave room for light and shadow to show.
const CHECKER_MEAN = 0.47;
const CHECKER_AMPLITUDE = 0.24;

// This colour is sRGB.
const WIRE_COLOR = vec3f(0.07, 0.08, 0.11);
// These two are in pixels of a 1080p picture. The wires of a smaller triangle fade, so that a dense mesh does not turn black.
const WIRE_HALF_WIDTH = 0.6;
const WIRE_FADE_SIZE = 7.0;
const MIN_WIRE_OPACITY = 0.25;
const MAX_WIRE_OPACITY = 0.88;

// A surface under the floor stays just visible, to show that a foot went through.
const UNDER_FLOOR_OPACITY = 0.16;

// These keep a value that does not change across a pixel from dividing by zero.
const MIN_CHECKER_FOOTPRINT = 1e-5;
const MIN_ALPHA_FOOTPRINT = 1e-5;
const MIN_HEIGHT_FOOTPRINT = 1e-12;
const MIN_BARYCENTRIC_FOOTPRINT_SQUARED = 1e-20;

@vertex
fn vertex_main(vertex: Vertex) -> Surface {
    return surface_of(vertex);
}

// Multiplies one square wave for each axis. The waves are box-filtered over the pixel (after Quilez 2017).
fn checker(position: vec3f) -> vec4f {
    let triangle_waves = (abs(fract(position * 0.5) - 0.5) - 0.25) * 4.0;
    let footprint = max(fwidth(position), vec3f(MIN_CHECKER_FOOTPRINT));
    let waves = clamp(triangle_waves / footprint, vec3f(-1.0), vec3f(1.0));
    return vec4f(vec3f(CHECKER_MEAN + CHECKER_AMPLITUDE * waves.x * waves.y * waves.z), 1.0);
}

fn surface_color(surface: Surface) -> vec4f {
    if HAS_CHECKER {
        return checker(surface.color.xyz);
    }
    return base_color(surface);
}

// Gives the fraction of the pixel that the nearest edge's wire covers (Bærentzen et al. 2006).
fn wire_coverage(barycentric: vec3f) -> f32 {
    let across = dpdx(barycentric);
    let down = dpdy(barycentric);
    // These are the triangle's three heights, in pixels.
    let heights = inverseSqrt(across * across + down * down + MIN_BARYCENTRIC_FOOTPRINT_SQUARED);
    let opacity = clamp(heights / (WIRE_FADE_SIZE * frame.pixel_scale), vec3f(MIN_WIRE_OPACITY), vec3f(MAX_WIRE_OPACITY));
    let coverage = saturate(0.5 + WIRE_HALF_WIDTH * frame.pixel_scale - barycentric * heights) * opacity;
    return max(coverage.x, max(coverage.y, coverage.z));
}

// Fades what is under the floor, with an anti-aliased edge.
fn floor_opacity(height: f32) -> f32 {
    let above_floor = saturate(height / max(fwidth(height), MIN_HEIGHT_FOOTPRINT) + 0.5);
    return mix(UNDER_FLOOR_OPACITY, 1.0, above_floor);
}

fn shading_point(surface: Surface, albedo: vec3f, is_front: bool) -> ShadingPoint {
    // A normal of zero length falls back to facing the camera.
    const FALLBACK_WEIGHT = 1e-5;
    let to_camera = normalize(surface.to_camera_and_height.xyz);
    let side = select(-1.0, 1.0, is_front);
    var normal = surface.normal * side;
    var n_dot_fill_and_rim = surface.light_levels.xy * side;
    if IS_FLAT_SHADED {
        normal = flat_normal(surface);
        n_dot_fill_and_rim = vec2f(dot(normal, frame.to_fill), dot(normal, frame.to_rim));
    }
    normal += to_camera * FALLBACK_WEIGHT;
    let to_unit_length = inverseSqrt(dot(normal, normal));
    normal *= to_unit_length;
    var visibility = 1.0;
    if HAS_OCCLUSION {
        visibility = ambient_visibility(surface.clip.xy, surface.shadow.w);
    }
    return ShadingPoint(surface.point, normal, to_camera, albedo, visibility, n_dot_fill_and_rim * to_unit_length);
}

// Gives the premultiplied colour that the target stores.
fn output_color(surface: Surface, color: vec4f, is_front: bool) -> vec4f {
    delay_depth_test(surface.clip.xy);
    var shown = display(shade(surface, shading_point(surface, color.rgb, is_front)));
    if HAS_WIREFRAME {
        shown = mix(shown, stored_color(WIRE_COLOR), stored_dark_opacity(wire_coverage(surface.barycentric)));
    }
    let opacity = floor_opacity(surface.to_camera_and_height.w) * select(1.0, saturate(color.a), IS_BLENDED);
    return vec4f(shown, 1.0) * opacity;
}

@fragment
fn fragment_main(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return output_color(surface, surface_color(surface), is_front);
}

// Gives the fraction of the pixel that passes the alpha test, from the slope of alpha (Golus 2017).
fn alpha_test_coverage(alpha: f32, cutoff: f32) -> f32 {
    // glTF keeps a surface whose alpha equals the cutoff.
    const KEEP_EQUAL = 1e-4;
    return saturate((alpha - cutoff + KEEP_EQUAL) / max(fwidth(alpha), MIN_ALPHA_FOOTPRINT) + 0.5);
}

// Gives the fraction of the pixel's samples that pass the alpha test.
fn sample_coverage(surface: Surface, alpha: f32) -> f32 {
    // With a whole number of samples, a device has nothing left to dither.
    return round(alpha_test_coverage(alpha, surface.uv_and_cutoff.z) * f32(SAMPLES)) / f32(SAMPLES);
}

// Without multisampling, a mask is a plain alpha test.
@fragment
fn masked_fragment(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = surface_color(surface);
    // Shading takes derivatives, so it must come before `discard`.
    let shown = output_color(surface, color, is_front);
    if sample_coverage(surface, color.a) == 0.0 {
        discard;
    }
    return shown;
}

// Alpha to coverage reads the alpha of location 0, which has no target. The colour keeps its own alpha in location 1.
struct CoverageOutput {
    @location(0) coverage: vec4f,
    @location(1) color: vec4f,
}

// With multisampling, a mask's edge covers some of the pixel's samples, so it is as smooth as the mesh's own edges.
@fragment
fn alpha_to_coverage_fragment(surface: Surface, @builtin(front_facing) is_front: bool) -> CoverageOutput {
    let color = surface_color(surface);
    return CoverageOutput(vec4f(sample_coverage(surface, color.a)), output_color(surface, color, is_front));
}

// This is `fragment_main` for a mesh that shares its render pass with a masked one.
@fragment
fn second_target_fragment(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(1) vec4f {
    return output_color(surface, surface_color(surface), is_front);
}
