//! Eight floats that are worked on at once. The rasteriser is written over this trait, and the kind is chosen at run time.

use glam::Vec4;

pub const LANES: usize = 8;

pub trait Lanes: Copy {
    fn load(values: &[f32; LANES]) -> Self;
    fn to_array(self) -> [f32; LANES];
    fn splat(value: f32) -> Self;
    fn add(self, other: Self) -> Self;
    /// Gives `self * factor + term`.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// Gives a bit for each lane in which `self` is at least `other`.
    fn at_least(self, other: Self) -> u32;
    /// Raises `self` to `value`, in the lanes in which `a` is at least `b`.
    fn raise_where(self, a: Self, b: Self, value: Self) -> Self;

    #[inline(always)]
    fn least(self) -> f32 {
        let [low, high]: [Vec4; 2] = bytemuck::cast(self.to_array());
        low.min(high).min_element()
    }
}

/// This uses SSE2 or NEON, which every CPU of its kind has.
#[derive(Clone, Copy)]
pub struct Portable([Vec4; 2]);

impl Portable {
    #[inline(always)]
    fn each(half: impl Fn(usize) -> Vec4) -> Self {
        Self([half(0), half(1)])
    }
}

impl Lanes for Portable {
    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        Self(bytemuck::cast(*values))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([Vec4::splat(value); 2])
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::each(|half| self.0[half] + other.0[half])
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self::each(|half| self.0[half] * factor.0[half] + term.0[half])
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::each(|half| self.0[half].min(other.0[half]))
    }

    #[inline(always)]
    fn at_least(self, other: Self) -> u32 {
        self.0[0].cmpge(other.0[0]).bitmask() | self.0[1].cmpge(other.0[1]).bitmask() << 4
    }

    #[inline(always)]
    fn raise_where(self, a: Self, b: Self, value: Self) -> Self {
        Self::each(|half| Vec4::select(a.0[half].cmpge(b.0[half]), self.0[half].max(value.0[half]), self.0[half]))
    }
}

#[cfg(target_arch = "x86_64")]
pub use avx2::Avx2;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::{LANES, Lanes};
    use std::arch::x86_64::*;

    /// Use this only after `is_supported` has given true.
    #[derive(Clone, Copy)]
    pub struct Avx2(__m256);

    impl Avx2 {
        pub fn is_supported() -> bool {
            is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
        }
    }

    // SAFETY: these intrinsics touch no memory, and the type is used only on a CPU that has them.
    impl Lanes for Avx2 {
        #[inline(always)]
        fn load(values: &[f32; LANES]) -> Self {
            Self(bytemuck::cast(*values))
        }

        #[inline(always)]
        fn to_array(self) -> [f32; LANES] {
            bytemuck::cast(self.0)
        }

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self(unsafe { _mm256_set1_ps(value) })
        }

        #[inline(always)]
        fn add(self, other: Self) -> Self {
            Self(unsafe { _mm256_add_ps(self.0, other.0) })
        }

        #[inline(always)]
        fn mul_add(self, factor: Self, term: Self) -> Self {
            Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, term.0) })
        }

        #[inline(always)]
        fn min(self, other: Self) -> Self {
            Self(unsafe { _mm256_min_ps(self.0, other.0) })
        }

        #[inline(always)]
        fn at_least(self, other: Self) -> u32 {
            unsafe { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_GE_OQ>(self.0, other.0)) as u32 }
        }

        #[inline(always)]
        fn raise_where(self, a: Self, b: Self, value: Self) -> Self {
            Self(unsafe {
                _mm256_blendv_ps(self.0, _mm256_max_ps(value.0, self.0), _mm256_cmp_ps::<_CMP_GE_OQ>(a.0, b.0))
            })
        }
    }
}
