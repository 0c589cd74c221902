// Java's meaning for what C leaves undefined or defines otherwise. Integers are unsigned, so that they wrap.
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;

// Code may read as one type what it wrote as another.
#define ALIASING(type) typedef type __attribute__((may_alias)) any_##type;
ALIASING(i8) ALIASING(u8) ALIASING(i16) ALIASING(u16) ALIASING(u32) ALIASING(u64) ALIASING(float)

// What a wide access moves. NVRTC has no vector extension, but moves its own vectors at once.
typedef any_u32 words1;
#ifdef __CUDACC_RTC__
typedef uint2 words2;
typedef uint4 words4;
// It takes some plain stores apart.
#define STORE_WIDE(place, words) __stwb(&place, words)
#else
#define STORE_WIDE(place, words) place = words
typedef u32 words2 __attribute__((ext_vector_type(2), may_alias));
typedef u32 words4 __attribute__((ext_vector_type(4), may_alias));
#endif

// Only NVIDIA's cards are known to fetch into their shared cache without waiting for it.
#if defined(__NV_CL_C_VERSION) || defined(__CUDA_ARCH__)
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" :: "l"(address))
#else
#define PREFETCH(address)
#endif

// On NVIDIA's cards, these hide a variable from the faults of ptxas. Each of 16 choices subtracts a zero of its own,
// as no grid there is 2^16 blocks deep.
#if defined(__NV_CL_C_VERSION) || defined(__CUDA_ARCH__)
#define HIDE(n, kind, a, choice) \
    asm("{ .reg .b" #n " t; cvt.u" #n ".u32 t, %%nctaid.z; shr.u" #n " t, t, 16 + " #choice "; " \
        "sub.s" #n " %0, %0, t; }" : kind(a))
#else
#define HIDE(n, kind, a, choice)
#endif
#define HIDE_32(a, choice) HIDE(32, "+r", a, choice)
#define HIDE_64(a, choice) HIDE(64, "+l", a, choice)

// A division never traps. The cases of 0 and -1 are taken out of the divisor itself, as a compiler may divide early.
#define INTEGER_FUNCTIONS(n) \
    FUNCTION u##n divide_##n(u##n a, u##n b) { \
        return (i##n) (b + 1 == 0 ? 0 - a : a) / (i##n) (b + 1 <= 1 ? 1 : b); \
    } \
    FUNCTION u##n remainder_##n(u##n a, u##n b) { return (i##n) a % (i##n) (b + 1 <= 1 ? 1 : b); } \
    FUNCTION u##n unsigned_divide_##n(u##n a, u##n b) { return a / (b == 0 ? 1 : b); } \
    FUNCTION u##n unsigned_remainder_##n(u##n a, u##n b) { return a % (b == 0 ? 1 : b); } \
    FUNCTION u32 trailing_zeros_##n(u##n a) { return BIT_COUNT_##n(~a & (a - 1)); }
INTEGER_FUNCTIONS(32)
INTEGER_FUNCTIONS(64)

#define FLOAT_FUNCTIONS(type, n) \
    FUNCTION type min_##type(type a, type b) { \
        return a != a || a < b ? a : a == b ? FROM_BITS_##n(TO_BITS_##n(a) | TO_BITS_##n(b)) : b; \
    } \
    FUNCTION type max_##type(type a, type b) { \
        return a != a || a > b ? a : a == b ? FROM_BITS_##n(TO_BITS_##n(a) & TO_BITS_##n(b)) : b; \
    } \
    SATURATING_CAST(type, 32, 2147483648.0f) \
    SATURATING_CAST(type, 64, 9223372036854775808.0f)
#define SATURATING_CAST(type, n, limit) \
    FUNCTION u##n type##_to_##n(type a) { \
        u##n least = (u##n) 1 << (n - 1); \
        return a != a ? 0 : a >= limit ? least - 1 : a <= -limit ? least : (u##n) (i##n) a; \
    }
FLOAT_FUNCTIONS(float, 32)
#if defined(cl_khr_fp64) || defined(__opencl_c_fp64) || !defined(__OPENCL_C_VERSION__)
ALIASING(double)
FLOAT_FUNCTIONS(double, 64)
#endif

FUNCTION u32 reverse_bits_32(u32 a) {
    a = (a & 0x55555555u) << 1 | (a >> 1 & 0x55555555u);
    a = (a & 0x33333333u) << 2 | (a >> 2 & 0x33333333u);
    a = (a & 0x0f0f0f0fu) << 4 | (a >> 4 & 0x0f0f0f0fu);
    return a << 24 | (a & 0xff00u) << 8 | (a >> 8 & 0xff00u) | a >> 24;
}

FUNCTION u64 reverse_bits_64(u64 a) {
    return (u64) reverse_bits_32((u32) a) << 32 | reverse_bits_32((u32) (a >> 32));
}

// Halves are converted by their bits, since many devices have no such type. 112 is the difference of the two biases.
FUNCTION float from_half(u32 a) {
    u32 rest = a & 0x7fffu;
    u32 bits = rest >= 0x7c00u ? 0x7f800000u | rest << 13
            : rest >= 0x400u ? (rest << 13) + (112u << 23)
            : TO_BITS_32((float) rest * FROM_BITS_32((127u - 24) << 23));
    return FROM_BITS_32((a & 0x8000u) << 16 | bits);
}

FUNCTION u32 to_half(float a) {
    u32 rest = TO_BITS_32(a) & 0x7fffffffu;
    // The last place of 0.5f is a subnormal half's, so that the addition does the rounding.
    u32 bits = rest > 0x7f800000u ? 0x7e00u | (rest >> 13 & 0x3ffu)
            : rest >= 0x477ff000u ? 0x7c00u
            : rest >= 113u << 23 ? (rest - (112u << 23) + 0xfffu + (rest >> 13 & 1)) >> 13
            : TO_BITS_32(FROM_BITS_32(rest) + 0.5f) - TO_BITS_32(0.5f);
    return (i32) TO_BITS_32(a) < 0 ? bits | 0xffff8000u : bits;
}
