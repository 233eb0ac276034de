// The vertex stage and the base colour of a mesh, for every pass that draws meshes.

override HAS_TEXTURE: bool;

@group(1) @binding(0) var base_texture: texture_2d<f32>;
@group(1) @binding(1) var base_sampler: sampler;

// `MeshStyle::vertex_buffers` in `resources/style.rs` lays these out.
struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // The rows of the instance's 3x4 matrix, which turns a position into a point.
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    @location(7) base_color: vec4f,
    @location(8) second_uv: vec2f,
    // For a wireframe. `Mesh::wire_coordinates` gives them.
    @location(9) barycentric: vec3f,
    // XYZ is the first row of the base texture's 2x3 UV transform, and W is the alpha cutoff.
    @location(10) row_u_and_cutoff: vec4f,
    // XYZ is its second row. The floor covers the parts of the instance that are below the height W.
    @location(11) row_v_and_floor: vec4f,
}

// This also carries values that come from the frame's uniforms, because lavapipe would fetch those again for every pixel.
struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    // XY is the base texture's UV, after its transform. Z is the alpha cutoff.
    @location(2) uv_and_cutoff: vec3f,
    @location(3) color: vec4f,
    // The mesh's first and second UV set, before any transform.
    @location(4) uv_sets: vec4f,
    @location(5) barycentric: vec3f,
    // XYZ leads to the camera, at any length. W is the height above the floor that covers the instance.
    @location(6) to_camera_and_height: vec4f,
    // This comes from `key_shadow_from_point`.
    @location(7) shadow: vec4f,
    // The cosines from the normal to the fill and to the rim light, then the ambient level and the exposure.
    @location(8) light_levels: vec4f,
    @location(9) @interpolate(flat) to_key: vec3f,
    @location(10) @interpolate(flat) lift_and_texel_depth: vec2f,
    @location(11) @interpolate(flat) second_cascade: vec4f,
    @location(12) @interpolate(flat) third_cascade: vec4f,
    @location(13) @interpolate(flat) fourth_cascade: vec4f,
}

// A surface casts a shadow where it is at least this opaque, even if its own cutoff is higher, as a blended one's is.
const MAX_DEPTH_ALPHA_CUTOFF = 0.5;

fn transform_position(vertex: Vertex) -> vec3f {
    let position = vec4f(vertex.position, 1.0);
    return vec3f(dot(vertex.row_x, position), dot(vertex.row_y, position), dot(vertex.row_z, position));
}

// Uses the cofactor matrix, which needs no inverse. The determinant's sign keeps a mirrored normal pointing outwards.
fn transform_normal(vertex: Vertex) -> vec3f {
    // This only keeps a normal of zero length from giving NaN.
    const MIN_LENGTH_SQUARED = 1e-36;
    let x = vertex.row_x.xyz;
    let y = vertex.row_y.xyz;
    let z = vertex.row_z.xyz;
    let cofactor = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let is_mirrored = dot(x, cross(y, z)) < 0.0;
    let normal = (vertex.normal * cofactor) * select(1.0, -1.0, is_mirrored);
    return normal * inverseSqrt(max(dot(normal, normal), MIN_LENGTH_SQUARED));
}

fn surface_of(vertex: Vertex) -> Surface {
    let point = transform_position(vertex);
    let normal = transform_normal(vertex);
    let uv = vec3f(vertex.uv, 1.0);
    return Surface(
        frame.mesh_clip_from_point * vec4f(point, 1.0),
        point,
        normal,
        vec3f(dot(vertex.row_u_and_cutoff.xyz, uv), dot(vertex.row_v_and_floor.xyz, uv), vertex.row_u_and_cutoff.w),
        vertex.color * vertex.base_color,
        vec4f(vertex.uv, vertex.second_uv),
        vertex.barycentric,
        vec4f(mix(frame.camera_back, -point, frame.is_perspective), point.y - vertex.row_v_and_floor.w),
        frame.key_shadow_from_point * vec4f(point, 1.0),
        vec4f(dot(normal, frame.to_fill), dot(normal, frame.to_rim), frame.ambient, frame.exposure),
        frame.to_key,
        frame.lift_and_texel_depth,
        frame.cascades[0],
        frame.cascades[1],
        frame.cascades[2],
    );
}

fn flat_normal(surface: Surface) -> vec3f {
    return cross(normalize(dpdy(surface.point)), normalize(dpdx(surface.point)));
}

fn base_color(surface: Surface) -> vec4f {
    if HAS_TEXTURE {
        return surface.color * textureSample(base_texture, base_sampler, surface.uv_and_cutoff.xy);
    }
    return surface.color;
}

// The alpha test of the passes that do not shade.
fn is_cut_out(surface: Surface) -> bool {
    return base_color(surface).a < min(surface.uv_and_cutoff.z, MAX_DEPTH_ALPHA_CUTOFF);
}
