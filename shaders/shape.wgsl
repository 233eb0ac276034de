// Lines, triangles and markers. Each is a quad whose pixels measure their distance to the shape's edge,
// which anti-aliases it at any width without multisampling.

@group(1) @binding(1) var figure_depth: FigureDepth;

const SEGMENT = 0u;
const TRIANGLE = 1u;
const DISC = 2u;
const RING = 3u;
const DIAMOND = 4u;
const QUARTERED = 5u;

struct Shape {
    // Pixels and depth; then the radius at `a`, the radius at `b`, and the opacity when hidden.
    @location(0) a: vec4f,
    @location(1) b: vec4f,
    @location(2) c: vec4f,
    @location(3) color: vec4f,
    @location(4) kind: u32,
}

struct Covered {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) a: vec4f,
    @location(1) @interpolate(flat) b: vec4f,
    @location(2) @interpolate(flat) c: vec4f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) kind: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, shape: Shape) -> Covered {
    // The box lies along the first edge, so that a long diagonal line covers few pixels.
    let edge = shape.b.xy - shape.a.xy;
    let along = select(vec2f(1.0, 0.0), normalize(edge), dot(edge, edge) > 1e-6);
    let axes = mat2x2f(along, vec2f(-along.y, along.x));
    let b = edge * axes;
    let c = (shape.c.xy - shape.a.xy) * axes;
    let margin = select(max(shape.a.w, shape.b.w), 1.3 * shape.a.w + shape.b.w, shape.kind >= DISC) + 1.0;
    let corner = mix(min(min(b, c), vec2f(0.0)) - margin, max(max(b, c), vec2f(0.0)) + margin, square_corner(index));
    return Covered(clip_from_pixel(shape.a.xy + axes * corner), shape.a, shape.b, shape.c, shape.color, shape.kind);
}

// The distance to a segment, and how far along it the nearest point is.
fn to_segment(point: vec2f, start: vec2f, end: vec2f) -> vec2f {
    let edge = end - start;
    let along = saturate(dot(point - start, edge) / max(dot(edge, edge), 1e-12));
    return vec2f(distance(point, start + edge * along), along);
}

fn perp_dot(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// The share of the pixel that no figure hides, from two of its samples.
fn unhidden(pixel: vec2f, depth: f32) -> f32 {
    let place = pixel - frame.figure_rect.xy;
    let inside = all(place >= vec2f(0.0)) && all(place < frame.figure_rect.zw);
    let texel = vec2i(clamp(place, vec2f(0.0), frame.figure_rect.zw - 1.0));
    let clear = f32(depth >= textureLoad(figure_depth, texel, 0)) + f32(depth >= textureLoad(figure_depth, texel, SAMPLES - 1));
    return select(1.0, 0.5 * clear, inside);
}

@fragment
fn paint(shape: Covered) -> @location(0) vec4f {
    let point = shape.pixel.xy;
    let offset = point - shape.a.xy;
    let nearest = to_segment(point, shape.a.xy, shape.b.xy);
    var color = shape.color.rgb;
    var depth = mix(shape.a.z, shape.b.z, nearest.y);
    var outside = nearest.x - mix(shape.a.w, shape.b.w, nearest.y);
    if shape.kind == TRIANGLE {
        let a = shape.a.xy - point;
        let b = shape.b.xy - point;
        let c = shape.c.xy - point;
        let areas = vec3f(perp_dot(b, c), perp_dot(c, a), perp_dot(a, b));
        let is_inside = all(areas > vec3f(0.0)) || all(areas < vec3f(0.0));
        let edge = min(nearest.x, min(to_segment(point, shape.b.xy, shape.c.xy).x, to_segment(point, shape.c.xy, shape.a.xy).x));
        outside = select(edge, -edge, is_inside) - shape.a.w;
        depth = dot(abs(areas), vec3f(shape.a.z, shape.b.z, shape.c.z)) / max(dot(abs(areas), vec3f(1.0)), 1e-12);
    } else if shape.kind == RING {
        outside = abs(nearest.x - shape.a.w) - shape.b.w;
    } else if shape.kind == DIAMOND {
        outside = (abs(offset.x) + abs(offset.y)) * 0.7071 - 0.88 * shape.a.w;
    } else if shape.kind == QUARTERED {
        let sides = clamp(offset * 2.0, vec2f(-1.0), vec2f(1.0));
        let is_dark = (0.5 + 0.5 * sides.x * sides.y) * saturate(0.5 - outside - 0.16 * shape.a.w);
        color = mix(color, vec3f(0.07), is_dark);
    }
    let opacity = shape.color.a * saturate(0.5 - outside) * mix(shape.c.w, 1.0, unhidden(point, depth));
    return vec4f(color, 1.0) * opacity;
}
