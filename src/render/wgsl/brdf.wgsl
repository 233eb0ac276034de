// The terms of the microfacet BRDF in glTF 2.0, appendix B. `alpha` is the roughness squared.

const PI = 3.14159265;
// A dielectric with a refractive index of 1.5 reflects this much at normal incidence.
const DIELECTRIC_F0 = 0.04;

// The GGX normal distribution (Trowbridge and Reitz 1975, Walter et al. 2007).
fn d_ggx(n_dot_h: f32, alpha: f32) -> f32 {
    let root = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    return root * root / PI;
}

// The height-correlated Smith visibility term (Heitz 2014).
fn v_smith_ggx_correlated(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    // This keeps the term finite at grazing angles.
    const EPSILON = 1e-6;
    let alpha_squared = alpha * alpha;
    let masking = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha_squared));
    let shadowing = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha_squared));
    return 0.5 / (masking + shadowing + EPSILON);
}

// The Fresnel term (Schlick 1994).
fn f_schlick(f0: vec3f, v_dot_h: f32) -> vec3f {
    // `pow` is not defined for a base of zero on every driver.
    const JUST_OVER_ONE = 1.0001;
    return mix(f0, vec3f(1.0), pow(JUST_OVER_ONE - v_dot_h, 5.0));
}

// The mean of `f_schlick` over the hemisphere, weighted by the cosine (Kulla and Conty 2017).
fn f_schlick_average(f0: vec3f) -> vec3f {
    return mix(f0, vec3f(1.0), 1.0 / 21.0);
}

// Gives the split sum's scale and bias on F0. The numbers are the fit of Karis 2014, "Physically Based Shading on Mobile".
fn environment_brdf(n_dot_v: f32, roughness: f32) -> vec2f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    return vec2f(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y) + fit.zw;
}

// Gives the light that bounces between microfacets more than once (Fdez-Agüera 2019). Without it, rough white turns grey.
fn multiple_scattering(f0: vec3f, single_scattering: vec3f, scale_and_bias: vec2f) -> vec3f {
    let f_average = f_schlick_average(f0);
    let energy_lost = 1.0 - scale_and_bias.x - scale_and_bias.y;
    return single_scattering * f_average * energy_lost / (1.0 - f_average * energy_lost);
}

// A rough surface reflects nearer to its normal than a mirror does (after Lagarde and de Rousiers 2014).
fn specular_dominant_direction(normal: vec3f, to_camera: vec3f, roughness: f32) -> vec3f {
    return normalize(mix(reflect(-to_camera, normal), normal, roughness * roughness * roughness * roughness));
}
