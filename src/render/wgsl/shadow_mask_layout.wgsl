// Where one mask of the floor's shadow lies, for the passes that make and read it.

// `MaskUniforms` in `layout/shadow/floor.rs` has the same fields in the same order.
struct ShadowMask {
    // Projects a point into the mask.
    uv_from_point: mat4x4f,
    // For a texel and a depth of the shadow map, the first row over the second is the height above the floor, in subject sizes.
    height_row: vec4f,
    divisor_row: vec4f,
    // The offset and the scale from the mask's pixels to the shadow map's texels.
    texel_from_pixel: vec3f,
    // The step of the blur, in the mask's pixels.
    blur_step: f32,
    // For a spot light, the offset and the scale from the mask's pixels to the tangents from its axis.
    tangent_from_pixel: vec3f,
    layer: u32,
    // A spot light fades out between these two cosines.
    cone: vec2f,
    // The mask darkens the floor between these two values of nearness, which is 1 over the distance ahead of the camera.
    slab: vec2f,
    // This gives the floor's nearness at a pixel of the picture.
    nearness_row: vec3f,
    // The light's share of all the light that casts shadows.
    strength: f32,
}

@group(2) @binding(0) var<uniform> shadow_mask: ShadowMask;
