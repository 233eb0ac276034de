// Meshes, into the shadow map and into the picture. `studio.wgsl` or `pbr.wgsl` follows this file, and supplies `finished`.

override TEXTURED: bool;
// The vertex colour is a place in a solid checker.
override CHEQUERED: bool;
override FLAT: bool;
override WIRED: bool;
override OCCLUDED: bool;
// How many of the frame's lamps shine.
override LAMPS: u32;
override BLENDED: bool;

struct Material {
    base_color: vec4f,
    // The rows of a 2x3 matrix.
    texture_u: vec3f,
    cutoff: f32,
    texture_v: vec3f,
    unused: f32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_texture: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;
@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var nearest_surfaces: texture_depth_2d;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // The rows of the instance's 3x4 matrix.
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    // The height below which the floor covers it.
    @location(7) covered_below: f32,
    @location(8) second_uv: vec2f,
    // Barycentric, with 1 added for a side that lies inside a polygon.
    @location(9) from_sides: vec3f,
}

// It also carries what the frame's uniforms decide, since lavapipe would fetch each of them again for every pixel.
struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // Both sets, as the mesh has them.
    @location(4) map_uvs: vec4f,
    @location(5) from_sides: vec3f,
    // With the height over `covered_below`.
    @location(6) to_camera: vec4f,
    // Its place in the shadow map, a little towards the light, and the depth that one texel of height adds.
    @location(7) shadow: vec4f,
    // How far `normal` faces the fill and the rim light, then the ambient level and the exposure.
    @location(8) levels: vec4f,
}

fn surface_of(vertex: Vertex) -> Surface {
    let position = vec4f(vertex.position, 1.0);
    let point = vec3f(dot(vertex.row_x, position), dot(vertex.row_y, position), dot(vertex.row_z, position));
    // The cofactor matrix carries normals; its determinant's sign keeps them outward under a mirror.
    let x = vertex.row_x.xyz;
    let y = vertex.row_y.xyz;
    let z = vertex.row_z.xyz;
    let carried = (vertex.normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y))) * select(1.0, -1.0, dot(x, cross(y, z)) < 0.0);
    let normal = carried * inverseSqrt(max(dot(carried, carried), 1e-36));
    let shadow = frame.shadow_from_point * vec4f(point + frame.to_key * 2.0 * frame.shadow_texel, 1.0);
    let uv = vec3f(vertex.uv, 1.0);
    return Surface(
        frame.figure_clip_from_point * vec4f(point, 1.0),
        point,
        normal,
        vec2f(dot(material.texture_u, uv), dot(material.texture_v, uv)),
        vertex.color * material.base_color,
        vec4f(vertex.uv, vertex.second_uv),
        vertex.from_sides,
        vec4f(mix(frame.camera_back, -point, frame.is_perspective), point.y - vertex.covered_below),
        vec4f(shadow.xyz, frame.shadow_from_point[1].z * frame.shadow_texel),
        vec4f(dot(normal, frame.to_fill), dot(normal, frame.to_rim), frame.ambient, frame.exposure),
    );
}

@vertex
fn figure_vertex(vertex: Vertex) -> Surface {
    return surface_of(vertex);
}

fn clip_of_shadow(point: vec3f) -> vec4f {
    let mapped = frame.shadow_from_point * vec4f(point, 1.0);
    return vec4f(mapped.xy * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), mapped.z, 1.0);
}

@vertex
fn shadow_vertex(vertex: Vertex) -> Surface {
    var surface = surface_of(vertex);
    surface.clip = clip_of_shadow(surface.point);
    return surface;
}

// An opaque caster needs nothing but its place, and a software rasteriser pays for every other output.
@vertex
fn solid_shadow_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return clip_of_shadow(surface_of(vertex).point);
}

fn base_color(surface: Surface) -> vec4f {
    if CHEQUERED {
        // A square wave along each axis, box-filtered over the pixel; their product alternates from cell to cell.
        let waves = clamp((abs(fract(surface.color.xyz * 0.5) - 0.5) - 0.25) * 4.0 / max(fwidth(surface.color.xyz), vec3f(1e-5)), vec3f(-1.0), vec3f(1.0));
        return vec4f(vec3f(0.47 + 0.24 * waves.x * waves.y * waves.z), 1.0);
    }
    if TEXTURED {
        return surface.color * textureSample(base_texture, base_sampler, surface.uv);
    }
    return surface.color;
}

@fragment
fn shadow_cutout(surface: Surface) {
    if base_color(surface).a < min(material.cutoff, 0.5) {
        discard;
    }
}

// The share of the key light that reaches a point. Looking up from just off the surface keeps it from
// shadowing itself (Holbert 2011), and four filtered taps soften the edge.
fn key_visibility(surface: Surface, normal: vec3f) -> f32 {
    let texel = 1.0 / f32(textureDimensions(shadow_map).x);
    let mapped = surface.shadow.xyz + 3.0 * vec3f((normal.xz - frame.to_key.xz * (normal.y / frame.to_key.y)) * texel, normal.y * surface.shadow.w);
    let step = vec2f(1.1, 0.45) * texel;
    let turned = vec2f(-step.y, step.x);
    return 0.25 * (textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy + step, mapped.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy - step, mapped.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy + turned, mapped.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy - turned, mapped.z));
}

const OCCLUSION_TAPS = 28u;
const GOLDEN_ANGLE = 2.3999632;

// The share of the light from all round that reaches a point, from the surfaces that the camera sees near it
// (after McGuire et al. 2012). The spiral of taps turns from pixel to pixel, which trades bands for fine grain.
fn openness(pixel: vec2f, point: vec3f, normal: vec3f) -> f32 {
    if !OCCLUDED {
        return 1.0;
    }
    let axes = mat3x3f(frame.camera_right, frame.camera_up, frame.camera_back);
    let here = point * axes;
    let facing = normal * axes;
    let size = frame.figure_rect.zw;
    let reach = frame.occlusion_radius / mix(1.0, -here.z, frame.is_perspective) * size.x / (2.0 * frame.figure_window.x);
    let start = 6.2831853 * fract(52.98292 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
    var along = vec2f(cos(start), sin(start));
    // Read once, since lavapipe would fetch a uniform again for every tap.
    let window = frame.figure_window;
    let lens = vec3f(frame.near_and_far, frame.is_perspective);
    let to_radii = 1.0 / frame.occlusion_radius;
    var closed = 0.0;
    for (var tap = 0u; tap < OCCLUSION_TAPS; tap++) {
        let texel = clamp(floor(pixel + along * (1.0 + reach * (f32(tap) + 0.5) / f32(OCCLUSION_TAPS))), vec2f(0.0), size - 1.0);
        along = mat2x2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE)) * along;
        let depth = textureLoad(nearest_surfaces, vec2i(texel), 0);
        let ahead = metres_from_depth(depth, lens);
        let across = ((texel + 0.5) / size * 2.0 - 1.0) * vec2f(1.0, -1.0) * window.xy + window.zw;
        let offset = (vec3f(across * mix(1.0, ahead, lens.z), -ahead) - here) * to_radii;
        let squared = dot(offset, offset);
        // The bias keeps the facets of a smooth mesh from shading one another.
        closed += f32(depth > 0.0) * saturate(dot(offset, facing) * inverseSqrt(squared + 1e-4) - 0.16) * saturate(1.0 - 0.45 * squared);
    }
    return pow(saturate(1.0 - 1.7 * closed / f32(OCCLUSION_TAPS)), 1.6);
}

struct Beam {
    to_light: vec3f,
    color: vec3f,
}

fn beam_of(index: u32, point: vec3f) -> Beam {
    let lamp = frame.lamps[index];
    let offset = mix(lamp.back, lamp.position - point, lamp.is_local);
    let squared = max(dot(offset, offset), 1e-8);
    let to_light = offset * inverseSqrt(squared);
    return Beam(to_light, lamp.color * smoothstep(lamp.outer, lamp.inner, dot(to_light, lamp.back)) / squared);
}

// A point that is being shaded. All directions are of unit length.
struct Spot {
    point: vec3f,
    normal: vec3f,
    to_camera: vec3f,
    albedo: vec3f,
    openness: f32,
    // The cosines to the fill and the rim light.
    facing_fill_and_rim: vec2f,
}

const WIRE_COLOR = vec3f(0.07, 0.08, 0.11);

// How much of the pixel the nearest side's line covers. Lines thin out before a dense mesh goes black.
fn wire_coverage(from_sides: vec3f) -> f32 {
    let across = dpdx(from_sides);
    let down = dpdy(from_sides);
    let heights = inverseSqrt(across * across + down * down + 1e-20);
    let covered = saturate(0.5 + 0.6 * frame.pixel_scale - from_sides * heights) * clamp(heights / (7.0 * frame.pixel_scale), vec3f(0.25), vec3f(0.88));
    return max(covered.x, max(covered.y, covered.z));
}

// What is left of a surface under the floor: enough to see that a foot went through.
const UNDER_FLOOR = 0.16;

fn shade(surface: Surface, color: vec4f, is_front: bool) -> vec4f {
    let point = surface.point;
    let to_camera = normalize(surface.to_camera.xyz);
    var normal = surface.normal * select(-1.0, 1.0, is_front);
    var facing = surface.levels.xy * select(-1.0, 1.0, is_front);
    if FLAT {
        normal = cross(normalize(dpdy(point)), normalize(dpdx(point)));
        facing = vec2f(dot(normal, frame.to_fill), dot(normal, frame.to_rim));
    }
    normal += to_camera * 1e-5;
    let to_unit = inverseSqrt(dot(normal, normal));
    normal *= to_unit;
    var shown = finished(surface, Spot(point, normal, to_camera, color.rgb, openness(surface.clip.xy, point, normal), facing * to_unit));
    if WIRED {
        shown = mix(shown, WIRE_COLOR, wire_coverage(surface.from_sides));
    }
    let above_floor = saturate(surface.to_camera.w / max(fwidth(surface.to_camera.w), 1e-12) + 0.5);
    let opacity = mix(UNDER_FLOOR, 1.0, above_floor) * select(1.0, saturate(color.a), BLENDED);
    return vec4f(shown, 1.0) * opacity;
}

@fragment
fn whole(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shade(surface, base_color(surface), is_front);
}

struct Cutout {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// The cut's edge covers a share of the pixel's samples, so it is as smooth as the mesh's own edges.
@fragment
fn cutout(surface: Surface, @builtin(front_facing) is_front: bool) -> Cutout {
    let color = base_color(surface);
    let covered = saturate((color.a - material.cutoff + 1e-4) / max(fwidth(color.a), 1e-5) + 0.5);
    return Cutout(shade(surface, color, is_front), (1u << u32(round(covered * f32(SAMPLES)))) - 1u);
}
