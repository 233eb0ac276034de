// Meshes: into the shadow map, and lit by key, fill and rim light in linear space.

override TEXTURED: bool;
// The vertex colour is a place in a solid checker.
override CHEQUERED: bool;
override FLAT: bool;
override UNLIT: bool;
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
}

struct Surface {
    @builtin(position) clip: vec4f,
    // With the height over `covered_below`.
    @location(0) point: vec4f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

fn surface_of(vertex: Vertex) -> Surface {
    let position = vec4f(vertex.position, 1.0);
    let point = vec3f(dot(vertex.row_x, position), dot(vertex.row_y, position), dot(vertex.row_z, position));
    // The cofactor matrix carries normals; its determinant's sign keeps them outward under a mirror.
    let x = vertex.row_x.xyz;
    let y = vertex.row_y.xyz;
    let z = vertex.row_z.xyz;
    let normal = (vertex.normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y))) * select(1.0, -1.0, dot(x, cross(y, z)) < 0.0);
    let uv = vec3f(vertex.uv, 1.0);
    return Surface(
        frame.figure_clip_from_point * vec4f(point, 1.0),
        vec4f(point, point.y - vertex.covered_below),
        normal * inverseSqrt(max(dot(normal, normal), 1e-36)),
        vec2f(dot(material.texture_u, uv), dot(material.texture_v, uv)),
        vertex.color * material.base_color,
    );
}

@vertex
fn figure_vertex(vertex: Vertex) -> Surface {
    return surface_of(vertex);
}

@vertex
fn shadow_vertex(vertex: Vertex) -> Surface {
    var surface = surface_of(vertex);
    let mapped = frame.shadow_from_point * vec4f(surface.point.xyz, 1.0);
    surface.clip = vec4f(mapped.xy * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), mapped.z, 1.0);
    return surface;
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
fn key_visibility(point: vec3f, normal: vec3f) -> f32 {
    let mapped = frame.shadow_from_point * vec4f(point + (normal * 3.0 + frame.to_key * 2.0) * frame.shadow_texel, 1.0);
    let step = vec2f(1.1, 0.45) / f32(textureDimensions(shadow_map).x);
    let turned = vec2f(-step.y, step.x);
    return 0.25 * (textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy + step, mapped.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy - step, mapped.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy + turned, mapped.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, mapped.xy - turned, mapped.z));
}

// The lights sum to just under 1 on a white surface that faces them, so nothing needs tone mapping.
const KEY = vec3f(0.70, 0.675, 0.63);
const FILL = vec3f(0.20, 0.21, 0.235);
const RIM = vec3f(0.30, 0.32, 0.36);
const SKY = vec3f(0.19, 0.20, 0.22);
const GROUND = vec3f(0.095, 0.09, 0.085);
// Shadows keep this much of the key, as bounced light would give them.
const SHADOW_FLOOR = 0.28;

fn lit(albedo: vec3f, point: vec3f, normal: vec3f, to_camera: vec3f) -> vec3f {
    let facing_key = dot(normal, frame.to_key);
    // Easing the shadow in near the terminator hides the facets of a coarse mesh.
    let shadowed = mix(SHADOW_FLOOR, 1.0, key_visibility(point, normal) * saturate(facing_key * 4.0));
    let key = saturate((facing_key + 0.15) / 1.15) * shadowed;
    let light = KEY * key + FILL * saturate(dot(normal, frame.to_fill)) + mix(GROUND, SKY, normal.y * 0.5 + 0.5);

    let grazing = 1.0 - saturate(dot(normal, to_camera));
    let rim = grazing * grazing * saturate(dot(normal, frame.to_rim) + 0.25);
    // A broad Blinn highlight, by Schlick's rational stand-in for the power 24, shows form on dark materials.
    let alignment = saturate(dot(normal, normalize(frame.to_key + to_camera)));
    let lobe = alignment / (12.0 - 11.0 * alignment);
    return albedo * light + RIM * rim * (0.3 + albedo) + 0.05 * lobe * lobe * key;
}

// IEC 61966-2-1.
fn srgb_from_linear(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));
}

// What is left of a surface under the floor: enough to see that a foot went through.
const UNDER_FLOOR = 0.16;

fn shade(surface: Surface, color: vec4f, is_front: bool) -> vec4f {
    let point = surface.point.xyz;
    let to_camera = normalize(mix(frame.camera_back, -point, frame.is_perspective));
    var normal = surface.normal * select(-1.0, 1.0, is_front);
    if FLAT {
        normal = cross(normalize(dpdy(point)), normalize(dpdx(point)));
    }
    normal = normalize(normal + to_camera * 1e-5);
    var linear = color.rgb;
    if !UNLIT {
        linear = lit(color.rgb, point, normal, to_camera);
    }
    let above_floor = saturate(surface.point.w / max(fwidth(point.y), 1e-12) + 0.5);
    let opacity = mix(UNDER_FLOOR, 1.0, above_floor) * select(1.0, saturate(color.a), BLENDED);
    return vec4f(srgb_from_linear(saturate(linear)), 1.0) * opacity;
}

@fragment
fn whole(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shade(surface, base_color(surface), is_front);
}

struct Cutout {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// The cut's edge covers a share of the pixel's four samples, so it is as smooth as the mesh's own edges.
@fragment
fn cutout(surface: Surface, @builtin(front_facing) is_front: bool) -> Cutout {
    let color = base_color(surface);
    let covered = saturate((color.a - material.cutoff + 1e-4) / max(fwidth(color.a), 1e-5) + 0.5);
    return Cutout(shade(surface, color, is_front), (1u << u32(round(covered * 4.0))) - 1u);
}
