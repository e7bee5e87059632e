// Conformance cases for CUDA's maths library. The number beside each function is its error in ulps,
// after CUDA's programming guide; with 0 the results are compared bit for bit.
#include "case.cuh"

#define SINGLE(ulps, name, ...)                                            \
    CASE(f32_##ulps##_##name)                                              \
    {                                                                      \
        [[maybe_unused]] float x = __uint_as_float(SAMPLE(SAMPLE_F32, 0)), \
                               y = __uint_as_float(SAMPLE(SAMPLE_F32, 1)), \
                               z = __uint_as_float(SAMPLE(SAMPLE_F32, 2)); \
        [[maybe_unused]] int n = int(SAMPLE(SAMPLE_LANE, 0)) - 16;         \
        float value = name(__VA_ARGS__);                                   \
        RESULT = isnan(value) ? ~0u : __float_as_uint(value);              \
    }

#define DOUBLE(ulps, name, ...)                                                  \
    CASE(f64_##ulps##_##name)                                                    \
    {                                                                            \
        [[maybe_unused]] double x = __longlong_as_double(SAMPLE(SAMPLE_F64, 0)), \
                                y = __longlong_as_double(SAMPLE(SAMPLE_F64, 1)), \
                                z = __longlong_as_double(SAMPLE(SAMPLE_F64, 2)); \
        [[maybe_unused]] int n = int(SAMPLE(SAMPLE_LANE, 0)) - 16;               \
        double value = name(__VA_ARGS__);                                        \
        RESULT = isnan(value) ? ~0ull : __double_as_longlong(value);             \
    }

#define BOTH(single_ulps, double_ulps, name, ...) \
    SINGLE(single_ulps, name##f, __VA_ARGS__) DOUBLE(double_ulps, name, __VA_ARGS__)

BOTH(0, 0, sqrt, x)
BOTH(2, 1, rsqrt, x)
BOTH(1, 1, cbrt, x)
BOTH(1, 1, rcbrt, x)
BOTH(3, 2, hypot, x, y)
BOTH(2, 1, rhypot, x, y)
BOTH(3, 2, norm3d, x, y, z)
BOTH(2, 1, rnorm3d, x, y, z)
BOTH(2, 1, exp, x)
BOTH(2, 1, exp2, x)
BOTH(2, 1, exp10, x)
BOTH(1, 1, expm1, x)
BOTH(1, 1, log, x)
BOTH(1, 1, log2, x)
BOTH(2, 1, log10, x)
BOTH(1, 1, log1p, x)
BOTH(4, 2, pow, x, y)
BOTH(2, 2, sin, x)
BOTH(2, 2, cos, x)
BOTH(4, 2, tan, x)
BOTH(1, 2, sinpi, x)
BOTH(1, 2, cospi, x)
BOTH(2, 2, asin, x)
BOTH(2, 2, acos, x)
BOTH(2, 2, atan, x)
BOTH(3, 2, atan2, x, y)
BOTH(3, 2, sinh, x)
BOTH(2, 1, cosh, x)
BOTH(2, 1, tanh, x)
BOTH(3, 3, asinh, x)
BOTH(4, 3, acosh, x)
BOTH(3, 2, atanh, x)
BOTH(2, 2, erf, x)
BOTH(4, 5, erfc, x)
BOTH(2, 5, erfinv, x)
BOTH(4, 6, erfcinv, x)
BOTH(4, 4, erfcx, x)
BOTH(5, 5, normcdf, x)
BOTH(5, 8, normcdfinv, x)
BOTH(6, 4, lgamma, fabs(x))
BOTH(5, 10, tgamma, x)
// Beyond their first zeros, only an absolute error is documented for the Bessel functions.
BOTH(9, 7, j0, fmod(x, decltype(x)(2)))
BOTH(9, 7, j1, fmod(x, decltype(x)(2)))
BOTH(9, 7, y0, fmod(x, decltype(x)(0.75)))
BOTH(9, 7, y1, fmod(x, decltype(x)(2)))
BOTH(6, 6, cyl_bessel_i0, x)
BOTH(6, 6, cyl_bessel_i1, x)
BOTH(0, 0, fmod, x, y)
BOTH(0, 0, remainder, x, y)
BOTH(0, 0, remquo, x, y, &n)
BOTH(0, 0, modf, x, &y)
BOTH(0, 0, frexp, x, &n)
BOTH(0, 0, ldexp, x, 9 * n)
BOTH(0, 0, logb, x)
BOTH(0, 0, ilogb, x)
BOTH(0, 0, fdim, x, y)
BOTH(0, 0, nextafter, x, y)
BOTH(0, 0, round, x)
BOTH(0, 0, llround, x)
BOTH(0, 0, nearbyint, x)
