// Every mathematical function. A tolerance is twice OpenCL's bound, since both sides may err.

#define EVERY(T, U) \
    size_t i = get_global_id(0); \
    T x = in[i], y = in[(7 * i + 3) % 64], whole; \
    int n = i % 9 - 4, e; \
    exact += 28 * i; close += 28 * i; loose += 9 * i; \
    *exact++ = ceil(x); *exact++ = floor(x); *exact++ = rint(x); *exact++ = round(x); *exact++ = trunc(x); \
    *exact++ = copysign(x, isnan(y) ? 1 : y); *exact++ = fabs(x); *exact++ = fdim(x, y); *exact++ = fma(x, y, x); \
    *exact++ = fmax(x, y) + 0; *exact++ = fmin(x, y) + 0; *exact++ = maxmag(x, y) + 0; *exact++ = minmag(x, y) + 0; \
    *exact++ = fmod(x, y); *exact++ = remainder(x, y); *exact++ = nextafter(x, y); *exact++ = nan((U)i); \
    *exact++ = logb(x); *exact++ = isnan(x) ? 0 : ilogb(x); *exact++ = ldexp(x, 9 * n); \
    *exact++ = fract(x, &whole) + 0; *exact++ = whole; *exact++ = modf(x, &whole); *exact++ = whole; \
    *exact++ = frexp(x, &e); *exact++ = e; *exact++ = remquo(x, y, &e); *exact++ = isfinite(x / y) ? e % 8 : 0; \
    *close++ = acos(x); *close++ = acosh(x); *close++ = acospi(x); *close++ = asin(x); *close++ = asinh(x); \
    *close++ = asinpi(x); *close++ = atan(x); *close++ = atanh(x); *close++ = atanpi(x); *close++ = cbrt(x); \
    *close++ = cos(x); *close++ = cosh(x); *close++ = cospi(x); *close++ = exp(x); *close++ = exp2(x); \
    *close++ = exp10(x); *close++ = expm1(x); *close++ = hypot(x, y); *close++ = log(x); *close++ = log2(x); \
    *close++ = log10(x); *close++ = log1p(x); *close++ = rsqrt(x); *close++ = sin(x); *close++ = sinh(x); \
    *close++ = sinpi(x); *close++ = tan(x); *close++ = tanh(x); \
    *loose++ = atan2(x, y); *loose++ = atan2pi(x, y); *loose++ = tanpi(x); *loose++ = erf(x); *loose++ = erfc(x); \
    *loose++ = pow(x, y); *loose++ = pown(x, n); *loose++ = powr(x, y); *loose++ = rootn(x, n);

//! floats 1 64 in:f32[64]=edge out:f32[1792] out:f32[1792]~6 out:f32[576]~17
kernel void floats(global const float* in, global float* exact, global float* close, global float* loose) { EVERY(float, uint) }

//! doubles 1 64 in:f64[64]=edge out:f64[1792] out:f64[1792]~8 out:f64[576]~32
kernel void doubles(global const double* in, global double* exact, global double* close, global double* loose) { EVERY(double, ulong) }

//! gammas 1 64 in:f64[64]=-25..40 out:f64[64]~32 out:f64[192]~64+1e-14
kernel void gammas(global const double* in, global double* gamma, global double* logs) {
    size_t i = get_global_id(0);
    int sign;
    gamma[i] = tgamma(in[i]);
    logs[3 * i] = lgamma(in[i]);
    logs[3 * i + 1] = lgamma_r(in[i] / 8, &sign);
    logs[3 * i + 2] = sign;
}

#define ROUGH(kind) \
    *out++ = kind##_cos(x); *out++ = kind##_divide(x, y); *out++ = kind##_exp(x); *out++ = kind##_exp2(x); \
    *out++ = kind##_exp10(x); *out++ = kind##_log(x); *out++ = kind##_log2(x); *out++ = kind##_log10(x); \
    *out++ = kind##_powr(x, y); *out++ = kind##_recip(x); *out++ = kind##_rsqrt(x); *out++ = kind##_sin(x); \
    *out++ = kind##_sqrt(x); *out++ = kind##_tan(x);

//! approximations 1 16 in:f32[32]=0.1..1.4 out:f32[464]~8192+1e-5
kernel void approximations(global const float* in, global float* out) {
    float x = in[get_global_id(0)], y = in[get_global_id(0) + 16];
    out += 29 * get_global_id(0);
    ROUGH(half) ROUGH(native)
    *out++ = mad(x, y, x);
}
