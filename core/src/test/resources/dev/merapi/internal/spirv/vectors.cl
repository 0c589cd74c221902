// Vectors, and the geometric and relational functions.

//! swizzles 1 16 in:i32[256]=any out:i32[576]
kernel void swizzles(global const int16* in, global int* out) {
    size_t i = get_global_id(0);
    int16 v = in[i];
    out += 36 * i;
    vstore8(v.odd ^ v.lo.s76543210, 0, out);
    vstore4(shuffle(v, as_uint4(v.s0123)), 2, out);
    vstore4(shuffle2(v.s01, v.sEF, as_uint4(v.s4567)), 3, out);
    vstore4(select(v.s0123, v.s4567, v.s89AB) + bitselect(v.s0123, v.s4567, v.sCDEF), 4, out);
    vstore4(v.s0123 > v.s4567 ? v.s89AB : ~v.sCDEF, 5, out);
    vstore4(as_int4(as_uchar16(v.s0123).sFEDCBA9876543210) + as_int4(as_long2(v.s4567) >> 7), 6, out);
    vstore2(as_int2(as_short4(as_long(v.s01) * 3) / (short)7), 14, out);
    v[i] = 42;
    out[30] = v[v.s3 & 15] + v.s5;
    out[31] = any(v.s012) + 2 * all(v.s34) + 4 * select(1, 2, v.s6 & 1);
    vstore4(!v.s0123 || (v.s4567 < 0 && v.s89AB >= 0), 8, out);
}

//! geometry 1 32 in:f32[256]=-3..3 out:f32[1024]~16+1e-5 out:f32[192]~8192+1e-3
kernel void geometry(global const float4* in, global float4* out, global float* fast) {
    size_t i = get_global_id(0);
    float4 a = in[2 * i], b = in[2 * i + 1];
    out += 8 * i;
    *out++ = cross(a, b);
    *out++ = (float4)(cross(a.xyz, b.xyz), dot(a, b));
    *out++ = (float4)(length(a), distance(a.xy, b.xy), length(a.xyz * 1e30f), length(a.x));
    *out++ = normalize(a);
    *out++ = (float4)(normalize(a.xy * 1e-30f), normalize((float2)(INFINITY, b.x)));
    *out++ = mix(a, b, 0.25f) + step(a, b) + sign(a);
    *out++ = smoothstep(-1.0f, 2.0f, a) + clamp(b, -1.0f, 1.0f) + max(a, b) - min(a, 0.5f);
    *out++ = degrees(a) * radians(b);
    vstore3((float3)(fast_length(a), fast_distance(a, b), 0), 2 * i, fast);
    vstore3(fast_normalize(a.xyz), 2 * i + 1, fast);
}

#define RELATIONS(x, y) \
    *out++ = isequal(x, y); *out++ = isnotequal(x, y); *out++ = isgreater(x, y); *out++ = isgreaterequal(x, y); \
    *out++ = isless(x, y); *out++ = islessequal(x, y); *out++ = islessgreater(x, y); *out++ = isfinite(x); \
    *out++ = isinf(x); *out++ = isnan(x); *out++ = isnormal(x); *out++ = isordered(x, y); *out++ = isunordered(x, y); \
    *out++ = signbit(x); *out++ = !(x < y); *out++ = !(x <= y); *out++ = !(x > y); *out++ = !(x >= y); \
    *out++ = !(x < y || x > y); *out++ = x < y || x > y;

//! relations 1x16 16x1 in:f32[16]=edge in:f64[16]=edge out:i8[10240]
kernel void relations(global const float* f, global const double* d, global char* out) {
    size_t i = get_global_id(0), j = get_global_id(1);
    float a = f[i], b = f[j];
    double x = d[i], y = d[j];
    out += 40 * (16 * j + i);
    RELATIONS(a, b)
    RELATIONS(x, y)
}

//! half_storage 1 64 in:f32[256]=edge in:f64[64]=edge out:f16[2048] out:f32[768]
kernel void half_storage(global const float4* f, global const double* d, global half* halves, global float* out) {
    size_t i = get_global_id(0);
    global half* h = halves + 32 * i;
    vstore_half4(f[i], 0, h);
    vstore_half4_rtz(f[i], 1, h);
    vstorea_half4_rtp(f[i], 2, h);
    vstorea_half3(f[i].xyz, 3, h);
    vstore_half4_rtn(f[i], 4, h);
    vstore_half(d[i], 20, h);
    vstore_half_rtz(d[i], 21, h);
    vstore_half_rtp(d[i], 22, h);
    vstore_half_rtn(d[i], 23, h);
    vstore8(vload_half8(0, h), 0, out + 12 * i);
    vstore4((float4)(vloada_half3(3, h), vload_half(21, h)), 2, out + 12 * i);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

//! half_arithmetic 1 64 in:f16[256]=-300..300 out:f16[512]
kernel void half_arithmetic(global const half2* in, global half2* out) {
#pragma OPENCL FP_CONTRACT OFF
    size_t i = get_global_id(0);
    half2 a = in[2 * i], b = in[2 * i + 1];
    out[4 * i] = a + b;
    out[4 * i + 1] = a * b;
    out[4 * i + 2] = -a / b;
    out[4 * i + 3] = (half2)(a.x < b.x ? a.y : (half)(int)b.y, (half)((float)a.x * 3.3f));
}
