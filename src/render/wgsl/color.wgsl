// Conversions between linear light and sRGB (IEC 61966-2-1).

// The weights of red, green and blue in luma (ITU-R BT.709).
const LUMA_WEIGHTS = vec3f(0.2126, 0.7152, 0.0722);

// The curve is a straight line near black, and a power above that.
const SRGB_SLOPE = 12.92;
const SRGB_LINEAR_BREAK = 0.0031308;
const SRGB_ENCODED_BREAK = 0.04045;
const SRGB_GAMMA = 2.4;
const SRGB_OFFSET = 0.055;

fn srgb_from_linear(linear: vec3f) -> vec3f {
    let curve = (1.0 + SRGB_OFFSET) * pow(linear, vec3f(1.0 / SRGB_GAMMA)) - SRGB_OFFSET;
    return select(curve, linear * SRGB_SLOPE, linear <= vec3f(SRGB_LINEAR_BREAK));
}

// This fit needs no power function, which is slow without a GPU. From 0 to 1 it is within 0.1 of an 8-bit level.
fn fast_srgb_from_linear(linear: vec3f) -> vec3f {
    // The coefficients of the fourth root, the square root, the value and 1.
    const FIT = vec4f(0.298088, 0.83378, 0.055329, 0.0769);
    let root = sqrt(linear);
    let curve = FIT.x * sqrt(root) + FIT.y * root - FIT.z * linear - FIT.w;
    return select(curve, linear * SRGB_SLOPE, linear <= vec3f(SRGB_LINEAR_BREAK));
}

fn linear_from_srgb(encoded: vec3f) -> vec3f {
    let curve = pow((encoded + SRGB_OFFSET) / (1.0 + SRGB_OFFSET), vec3f(SRGB_GAMMA));
    return select(curve, encoded / SRGB_SLOPE, encoded <= vec3f(SRGB_ENCODED_BREAK));
}
