// How HIP C++ spells what generated code needs. opencl.h defines the same names.
#ifdef __clang__
#pragma clang fp contract(off)
#endif

typedef signed char i8;
typedef long long i64;
typedef unsigned long long u64;
typedef unsigned int u32;

#define FUNCTION static __device__
#define KERNEL extern "C" __global__ void
// AMD's second bound is not a number of blocks, and would make its compiler spill to meet it.
#ifdef __CUDA_ARCH__
#define BLOCK_SHAPE(threads, blocks) __launch_bounds__(threads, blocks)
#else
#define BLOCK_SHAPE(threads, blocks) __launch_bounds__(threads)
#endif
#define WARP_SHAPE(lanes)
#define SHARED_PARAMETER
#define SHARED_DECLARATION extern __shared__ __attribute__((aligned(16))) unsigned char shared_memory[];
#define BLOCK_VARIABLE __shared__
#define TABLE static __device__ const
// A pointer made of an integer would otherwise be a flat one, whose accesses are slower.
#ifdef __AMDGCN__
#define IN_GLOBAL __attribute__((address_space(1)))
#else
#define IN_GLOBAL
#endif
#ifdef __CUDA_ARCH__
// NVRTC 13.0 never finishes some kernels if it can see where the integer comes from.
FUNCTION __forceinline__ void *GLOBAL_ADDRESS(u64 a) {
    asm("" : "+l"(a));
    return __cvta_global_to_generic(a);
}
#else
#define GLOBAL_ADDRESS(a) a
#endif
#define IN_SHARED
#define IN_PRIVATE
#define IN_CONSTANT const

#define THREAD_INDEX(axis, name) threadIdx.name
#define BLOCK_SIZE(axis, name) blockDim.name
#define BLOCK_INDEX(axis, name) blockIdx.name
#define BLOCK_COUNT(axis, name) gridDim.name
#define LANE_INDEX(lanes) __lane_id()

#define FROM_BITS_32(a) __uint_as_float(a)
#define FROM_BITS_64(a) __longlong_as_double((i64) (a))
#define TO_BITS_32(a) __float_as_uint(a)
#define TO_BITS_64(a) ((u64) __double_as_longlong(a))
#define BIT_COUNT_32(a) __popc(a)
#define BIT_COUNT_64(a) __popcll(a)
#define LEADING_ZEROS_32(a) ((a) == 0 ? 32 : __clz((int) (a)))
#define LEADING_ZEROS_64(a) ((a) == 0 ? 64 : __clzll((i64) (a)))
#define MULTIPLY_HIGH_64(a, b) __mul64hi((i64) (a), (i64) (b))
#define UNSIGNED_MULTIPLY_HIGH_64(a, b) __umul64hi(a, b)

#define FAST_SIN(a) __sinf(a)
#define FAST_COS(a) __cosf(a)
#define FAST_EXP2(a) exp2f(a)
#define FAST_LOG2(a) __log2f(a)
#define FAST_RECIPROCAL(a) __fdividef(1.0f, a)
#define FAST_SQRT(a) __fsqrt_rn(a)
#define FAST_RECIPROCAL_SQRT(a) rsqrtf(a)
#define FAST_TANH(a) tanhf(a)

#define ATOMIC_POINTER(space, type) type *
#define ATOMIC_ADD_32 atomicAdd
#define ATOMIC_MIN_32 atomicMin
#define ATOMIC_MAX_32 atomicMax
#define ATOMIC_UNSIGNED_MIN_32 atomicMin
#define ATOMIC_UNSIGNED_MAX_32 atomicMax
#define ATOMIC_AND_32 atomicAnd
#define ATOMIC_OR_32 atomicOr
#define ATOMIC_XOR_32 atomicXor
#define ATOMIC_EXCHANGE_32 atomicExch
#define COMPARE_AND_EXCHANGE_32 atomicCAS
#define ATOMIC_ADD_64 atomicAdd
#define ATOMIC_EXCHANGE_64 atomicExch
#define COMPARE_AND_EXCHANGE_64 atomicCAS

#define SYSTEM_ATOMIC_32(kind, type, address, value) SYSTEM_##kind(address, value)
#define SYSTEM_ATOMIC_64 SYSTEM_ATOMIC_32
#define SYSTEM_ADD atomicAdd_system
#define SYSTEM_MIN atomicMin_system
#define SYSTEM_MAX atomicMax_system
#define SYSTEM_UNSIGNED_MIN atomicMin_system
#define SYSTEM_UNSIGNED_MAX atomicMax_system
#define SYSTEM_AND atomicAnd_system
#define SYSTEM_OR atomicOr_system
#define SYSTEM_XOR atomicXor_system
#define SYSTEM_EXCHANGE atomicExch_system
#define SYSTEM_COMPARE_AND_EXCHANGE_32 atomicCAS_system
#define SYSTEM_COMPARE_AND_EXCHANGE_64 atomicCAS_system

// Both vendors' volatile accesses go past incoherent caches, in any scope.
#define ATOMIC_LOAD_32(space, scope, address) *(volatile space any_u32 *) address
#define ATOMIC_LOAD_64(space, scope, address) *(volatile space any_u64 *) address
#define ATOMIC_STORE_32(space, scope, address, value) ATOMIC_LOAD_32(space, scope, address) = value
#define ATOMIC_STORE_64(space, scope, address, value) ATOMIC_LOAD_64(space, scope, address) = value

#define BARRIER() __syncthreads()
#define FENCE_BLOCK() __threadfence_block()
#define FENCE_DEVICE() __threadfence()
#define FENCE_SYSTEM() __threadfence_system()

#define WARP_FENCE(order) __builtin_amdgcn_fence(order, "wavefront")
#define WARP_BARRIER() WARP_FENCE(__ATOMIC_RELEASE); __builtin_amdgcn_wave_barrier(); WARP_FENCE(__ATOMIC_ACQUIRE)
#define EXCHANGE_DECLARATION(words, threads, lanes)
#define OFFER(word, value)
#define MEET()
#define PART()
#define SHUFFLE(word, value, lane) __shfl((int) (value), (int) (lane))
#define BALLOT(vote) __ballot(vote)
