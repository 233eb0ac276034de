// Makes lavapipe test the meshes' depth after their shader, which gives the same picture sooner.
//
// Lavapipe shades a block of 4x4 pixels in two halves. With multisampling, its early depth test saves no shading, and it skips
// a half that the triangle misses only if the test is late (`generate_fs_loop` in Mesa's `lp_state_fs.c`). Vulkan keeps the
// test late for a shader that may write to memory.

@group(2) @binding(4) var<storage, read_write> never_written: u32;

fn delay_depth_test(pixel: vec2f) {
    // No pixel lies left of the target, but the compiler does not know that.
    if pixel.x < 0.0 {
        never_written = 0u;
    }
}
