// Draws lines, triangles and markers. Each is a quad whose pixels find their signed distance to the shape's edge.
// That anti-aliases it at any width without multisampling. All lengths are in pixels.

// `kind_index` in `overlay.rs` gives the same numbers. The markers come last.
const SEGMENT = 0u;
const TRIANGLE = 1u;
const DISC = 2u;
const RING = 3u;
const DIAMOND = 4u;
const QUARTERED = 5u;

// A diamond's sides are at this fraction of the radius, so that it looks as heavy as a disc.
const DIAMOND_INRADIUS = 0.88;
// A diamond's corners reach farthest of all markers, and stay within this many radii.
const MARKER_EXTENT = 1.3;
// A quartered disc keeps a rim of its own colour, of this fraction of its radius.
const QUARTERED_RIM = 0.16;
const QUARTERED_DARK = vec3f(0.07);

// An edge whose squared length is below this has no direction to align the quad with.
const MIN_EDGE_SQUARED = 1e-6;
// This keeps a segment or a triangle of no size from dividing by zero.
const EPSILON = 1e-12;

// XY of each point is its pixel, and Z is its value in the depth buffer.
struct Instance {
    // W is the radius at `a`.
    @location(0) a: vec4f,
    // W is the radius at `b`, or half the width of a ring's line.
    @location(1) b: vec4f,
    // W is the fraction of the opacity that is left behind a mesh.
    @location(2) c: vec4f,
    @location(3) color: vec4f,
    @location(4) kind: u32,
}

struct Shape {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) a: vec4f,
    @location(1) @interpolate(flat) b: vec4f,
    @location(2) @interpolate(flat) c: vec4f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) kind: u32,
}

// The quad lies along the first edge, so that a long diagonal line covers few pixels.
@vertex
fn vertex_main(@builtin(vertex_index) index: u32, shape: Instance) -> Shape {
    let edge = shape.b.xy - shape.a.xy;
    let along = select(vec2f(1.0, 0.0), normalize(edge), dot(edge, edge) > MIN_EDGE_SQUARED);
    let axes = mat2x2f(along, vec2f(-along.y, along.x));
    let b = edge * axes;
    let c = (shape.c.xy - shape.a.xy) * axes;
    let radius = select(max(shape.a.w, shape.b.w), MARKER_EXTENT * shape.a.w + shape.b.w, shape.kind >= DISC);
    // One more pixel holds the anti-aliased edge.
    let margin = radius + 1.0;
    let corner = mix(min(min(b, c), vec2f(0.0)) - margin, max(max(b, c), vec2f(0.0)) + margin, square_corner(index));
    return Shape(clip_from_pixel(shape.a.xy + axes * corner), shape.a, shape.b, shape.c, shape.color, shape.kind);
}

struct NearestPoint {
    distance: f32,
    // This runs from 0 at the segment's start to 1 at its end.
    along: f32,
}

fn nearest_on_segment(point: vec2f, start: vec2f, end: vec2f) -> NearestPoint {
    let edge = end - start;
    let along = saturate(dot(point - start, edge) / max(dot(edge, edge), EPSILON));
    return NearestPoint(distance(point, start + edge * along), along);
}

fn perp_dot(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// Gives a point's barycentric coordinates in the triangle, times twice its signed area.
fn barycentric_areas(shape: Shape, point: vec2f) -> vec3f {
    let a = shape.a.xy - point;
    let b = shape.b.xy - point;
    let c = shape.c.xy - point;
    return vec3f(perp_dot(b, c), perp_dot(c, a), perp_dot(a, b));
}

fn triangle_distance(shape: Shape, point: vec2f, areas: vec3f, to_first_edge: f32) -> f32 {
    let to_second_edge = nearest_on_segment(point, shape.b.xy, shape.c.xy).distance;
    let to_third_edge = nearest_on_segment(point, shape.c.xy, shape.a.xy).distance;
    let to_edge = min(to_first_edge, min(to_second_edge, to_third_edge));
    let is_inside = all(areas > vec3f(0.0)) || all(areas < vec3f(0.0));
    return select(to_edge, -to_edge, is_inside) - shape.a.w;
}

fn triangle_depth(shape: Shape, areas: vec3f) -> f32 {
    return dot(abs(areas), vec3f(shape.a.z, shape.b.z, shape.c.z)) / max(dot(abs(areas), vec3f(1.0)), EPSILON);
}

fn diamond_distance(offset: vec2f, radius: f32) -> f32 {
    const SQRT_HALF = 0.7071;
    return (abs(offset.x) + abs(offset.y)) * SQRT_HALF - DIAMOND_INRADIUS * radius;
}

// Gives the fraction of the pixel that the two dark quarters of a quartered disc cover.
fn dark_quarter_coverage(offset: vec2f, signed_distance: f32, radius: f32) -> f32 {
    let sides = clamp(offset * 2.0, vec2f(-1.0), vec2f(1.0));
    return (0.5 + 0.5 * sides.x * sides.y) * saturate(0.5 - signed_distance - QUARTERED_RIM * radius);
}

// Gives the fraction of the pixel that no mesh hides, from its first and last sample.
fn visibility(pixel: vec2f, depth: f32) -> f32 {
    let position = pixel - frame.mesh_rect.xy;
    let is_in_mesh_rect = all(position >= vec2f(0.0)) && all(position < frame.mesh_rect.zw);
    let texel = mesh_texel(position);
    let first = f32(depth >= textureLoad(mesh_depth, texel, 0));
    let last = f32(depth >= textureLoad(mesh_depth, texel, SAMPLES - 1));
    return select(1.0, 0.5 * (first + last), is_in_mesh_rect);
}

@fragment
fn fragment_main(shape: Shape) -> @location(0) vec4f {
    let point = shape.pixel.xy;
    let offset = point - shape.a.xy;
    let nearest = nearest_on_segment(point, shape.a.xy, shape.b.xy);
    // These values are right for a segment, and for a disc, which is a segment of no length.
    var color = shape.color.rgb;
    var depth = mix(shape.a.z, shape.b.z, nearest.along);
    var signed_distance = nearest.distance - mix(shape.a.w, shape.b.w, nearest.along);
    if shape.kind == TRIANGLE {
        let areas = barycentric_areas(shape, point);
        signed_distance = triangle_distance(shape, point, areas, nearest.distance);
        depth = triangle_depth(shape, areas);
    } else if shape.kind == RING {
        signed_distance = abs(nearest.distance - shape.a.w) - shape.b.w;
    } else if shape.kind == DIAMOND {
        signed_distance = diamond_distance(offset, shape.a.w);
    } else if shape.kind == QUARTERED {
        color = mix(color, QUARTERED_DARK, dark_quarter_coverage(offset, signed_distance, shape.a.w));
    }
    let opacity = shape.color.a * saturate(0.5 - signed_distance) * mix(shape.c.w, 1.0, visibility(point, depth));
    return vec4f(color, 1.0) * opacity;
}
