// How OpenCL C 1.2 to 3.0 spells what generated code needs. hip.h defines the same names.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

typedef char i8;
typedef long i64;
typedef ulong u64;
typedef uint u32;

#define FUNCTION static
#define KERNEL __kernel void
#define BLOCK_SHAPE(threads, blocks) __attribute__((reqd_work_group_size(threads, 1, 1)))
#if defined(SHARED_EXCHANGE) || defined(DRIVER_SIZES_SUBGROUPS)
#define WARP_SHAPE(lanes)
#else
#define WARP_SHAPE(lanes) __attribute__((intel_reqd_sub_group_size(lanes)))
#endif
// The element type of a local argument sets its alignment.
#define SHARED_PARAMETER , __local ulong2 *shared_memory
#define SHARED_DECLARATION
#define BLOCK_VARIABLE __local
#define TABLE __constant
#define IN_GLOBAL __global
#define GLOBAL_ADDRESS(a) a
#define IN_SHARED __local
#define IN_PRIVATE __private
#define IN_CONSTANT __constant

// With FLAT_BLOCKS, a block is launched as one row, and its real shape comes as the grid's otherwise unused offset.
#ifdef FLAT_BLOCKS
#define BLOCK_SIZE(axis, name) ((uint) get_global_offset(axis))
#define STRIDE(axis) ((axis > 0 ? BLOCK_SIZE(0, x) : 1) * (axis > 1 ? BLOCK_SIZE(1, y) : 1))
#define THREAD_INDEX(axis, name) ((uint) get_local_id(0) / STRIDE(axis) % BLOCK_SIZE(axis, name))
#else
#define BLOCK_SIZE(axis, name) get_local_size(axis)
#define THREAD_INDEX(axis, name) get_local_id(axis)
#endif
#define BLOCK_INDEX(axis, name) get_group_id(axis)
#define BLOCK_COUNT(axis, name) get_num_groups(axis)
#define THREAD_RANK ((u32) ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)))
#define LANE_INDEX(lanes) (THREAD_RANK % lanes)

#define FROM_BITS_32(a) as_float((uint) (a))
#define FROM_BITS_64(a) as_double((ulong) (a))
#define TO_BITS_32(a) as_uint(a)
#define TO_BITS_64(a) as_ulong(a)
#define BIT_COUNT_32(a) popcount(a)
#define BIT_COUNT_64(a) popcount(a)
#define LEADING_ZEROS_32(a) clz(a)
#define LEADING_ZEROS_64(a) clz(a)
#define MULTIPLY_HIGH_64(a, b) mul_hi((long) (a), (long) (b))
#define UNSIGNED_MULTIPLY_HIGH_64(a, b) mul_hi(a, b)

// The native_ functions have no bound on their error, and on some devices miss the one that FastMath states.
#define FAST_SIN(a) sin(a)
#define FAST_COS(a) cos(a)
#define FAST_EXP2(a) exp2(a)
#define FAST_LOG2(a) log2(a)
#define FAST_RECIPROCAL(a) (1.0f / (a))
#define FAST_SQRT(a) sqrt(a)
#define FAST_RECIPROCAL_SQRT(a) rsqrt(a)
#define FAST_TANH(a) tanh(a)

#define ATOMIC_POINTER(space, type) volatile space type *
#define ATOMIC_ADD_32 atomic_add
#define ATOMIC_MIN_32 atomic_min
#define ATOMIC_MAX_32 atomic_max
#define ATOMIC_UNSIGNED_MIN_32 atomic_min
#define ATOMIC_UNSIGNED_MAX_32 atomic_max
#define ATOMIC_AND_32 atomic_and
#define ATOMIC_OR_32 atomic_or
#define ATOMIC_XOR_32 atomic_xor
#define ATOMIC_EXCHANGE_32 atomic_xchg
#define COMPARE_AND_EXCHANGE_32 atomic_cmpxchg
#define ATOMIC_ADD_64 atom_add
#define ATOMIC_EXCHANGE_64 atom_xchg
#define COMPARE_AND_EXCHANGE_64 atom_cmpxchg

// Intel's GPUs cache volatile accesses, so only compilers with no atomics of OpenCL 2 get those. Such a one has no scopes either.
#if !defined(__NV_CL_C_VERSION) && (__OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device))
#define SCOPED_32
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#define SCOPED_64
#endif
#endif
#define SCOPE_BLOCK memory_order_relaxed, memory_scope_work_group
#define SCOPE_DEVICE memory_order_relaxed, memory_scope_device
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_all_devices)
#define SCOPE_SYSTEM memory_order_relaxed, memory_scope_all_svm_devices
#else
#define SCOPE_SYSTEM SCOPE_DEVICE
#endif
#define ATOMIC_i32 atomic_int
#define ATOMIC_u32 atomic_uint
#define ATOMIC_u64 atomic_ulong
#define SYSTEM_ADD atomic_fetch_add_explicit
#define SYSTEM_MIN atomic_fetch_min_explicit
#define SYSTEM_MAX atomic_fetch_max_explicit
#define SYSTEM_UNSIGNED_MIN atomic_fetch_min_explicit
#define SYSTEM_UNSIGNED_MAX atomic_fetch_max_explicit
#define SYSTEM_AND atomic_fetch_and_explicit
#define SYSTEM_OR atomic_fetch_or_explicit
#define SYSTEM_XOR atomic_fetch_xor_explicit
#define SYSTEM_EXCHANGE atomic_exchange_explicit
#define SWAP_IN_SYSTEM(n) \
    static u##n SYSTEM_COMPARE_AND_EXCHANGE_##n(volatile __global u##n *address, u##n expected, u##n replacement) { \
        atomic_compare_exchange_strong_explicit( \
            (volatile __global ATOMIC_u##n *) address, &expected, replacement, memory_order_relaxed, SCOPE_SYSTEM); \
        return expected; \
    }

#ifdef SCOPED_32
#define ATOMIC_LOAD_32(space, scope, address) atomic_load_explicit((volatile space atomic_uint *) address, SCOPE_##scope)
#define ATOMIC_STORE_32(space, scope, address, value) atomic_store_explicit((volatile space atomic_uint *) address, value, SCOPE_##scope)
#define SYSTEM_ATOMIC_32(kind, type, address, value) SYSTEM_##kind((volatile __global ATOMIC_##type *) address, value, SCOPE_SYSTEM)
SWAP_IN_SYSTEM(32)
#else
#define ATOMIC_LOAD_32(space, scope, address) *(volatile space any_u32 *) address
#define ATOMIC_STORE_32(space, scope, address, value) ATOMIC_LOAD_32(space, scope, address) = value
#define SYSTEM_ATOMIC_32(kind, type, address, value) ATOMIC_##kind##_32(address, value)
#define SYSTEM_COMPARE_AND_EXCHANGE_32 COMPARE_AND_EXCHANGE_32
#endif
#ifdef SCOPED_64
#define ATOMIC_LOAD_64(space, scope, address) atomic_load_explicit((volatile space atomic_ulong *) address, SCOPE_##scope)
#define ATOMIC_STORE_64(space, scope, address, value) atomic_store_explicit((volatile space atomic_ulong *) address, value, SCOPE_##scope)
#define SYSTEM_ATOMIC_64 SYSTEM_ATOMIC_32
SWAP_IN_SYSTEM(64)
#else
#define ATOMIC_LOAD_64(space, scope, address) *(volatile space any_u64 *) address
#define ATOMIC_STORE_64(space, scope, address, value) ATOMIC_LOAD_64(space, scope, address) = value
#define SYSTEM_ATOMIC_64(kind, type, address, value) ATOMIC_##kind##_64(address, value)
#define SYSTEM_COMPARE_AND_EXCHANGE_64 COMPARE_AND_EXCHANGE_64
#endif

#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define BARRIER() barrier(ALL_MEMORY)
#define FENCE_BLOCK() mem_fence(ALL_MEMORY)
// OpenCL 1.2's fence promises order only within a block, so a wider one is used wherever there is one.
#if defined(__NV_CL_C_VERSION)
#define FENCE_DEVICE() __asm__ volatile("membar.gl;" ::: "memory")
#define FENCE_SYSTEM() __asm__ volatile("membar.sys;" ::: "memory")
#elif __OPENCL_C_VERSION__ == 200 || (defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_acq_rel))
#define FENCE_DEVICE() atomic_work_item_fence(ALL_MEMORY, memory_order_acq_rel, memory_scope_device)
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_all_devices)
#define FENCE_SYSTEM() atomic_work_item_fence(ALL_MEMORY, memory_order_acq_rel, memory_scope_all_svm_devices)
#else
#define FENCE_SYSTEM() FENCE_DEVICE()
#endif
#else
#define FENCE_DEVICE() FENCE_BLOCK()
#define FENCE_SYSTEM() FENCE_BLOCK()
#endif

// With SHARED_EXCHANGE a warp is a run of threads, and no subgroup. A kernel with warp operations has blocks of one row.
#ifdef SHARED_EXCHANGE
#define WARP_BARRIER() barrier(ALL_MEMORY)
#define WARP_WAIT() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define WARP_BARRIER() sub_group_barrier(ALL_MEMORY)
#define WARP_WAIT() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#endif
// In a block's last, partial warp, the lanes that do not exist would vote too.
#define EXISTING_LANES(votes) (votes & (~0UL >> (64 - min((u32) get_local_size(0) - FIRST_LANE, 64u))))
#define FIRST_LANE ((u32) get_local_id(0) & -warp_size)

#if !defined(SHARED_EXCHANGE) && (defined(cl_khr_subgroup_shuffle) || defined(cl_intel_subgroups))
#define EXCHANGE_DECLARATION(words, threads, lanes) const u32 warp_size = lanes;
#define OFFER(word, value)
#define MEET()
#define PART()
#ifdef cl_khr_subgroup_shuffle
#define SHUFFLE(word, value, lane) sub_group_shuffle(value, lane)
#else
#define SHUFFLE(word, value, lane) intel_sub_group_shuffle(value, lane)
#endif
#ifdef cl_khr_subgroup_ballot
#define BALLOT(vote) EXISTING_LANES(as_ulong(sub_group_ballot(vote).xy))
#else
#define BALLOT(vote) sub_group_reduce_add((ulong) (vote) << get_sub_group_local_id())
#endif
#else
// Exchanges take two halves of the memory by turns, so that one wait serves each.
#define EXCHANGE_DECLARATION(words, threads, lanes) \
    __local u32 offers[2 * words * threads] __attribute__((aligned(16))); \
    const u32 warp_size = lanes, offer_pitch = threads, offer_half = words * threads; \
    u32 offer_side = 0;
#define OFFER(word, value) offers[offer_side + word * offer_pitch + (u32) get_local_id(0)] = value
#define MEET() WARP_WAIT()
#define PART() offer_side ^= offer_half
#define SHUFFLE(word, value, lane) offers[offer_side + word * offer_pitch + FIRST_LANE + (lane)]
#define BALLOT(vote) EXISTING_LANES(gather_votes(offers + offer_side + FIRST_LANE, warp_size))
static u64 gather_votes(__local const u32 *offers, u32 lanes) {
    u64 votes = 0;
    for (u32 lane = 0; lane < lanes; lane++) votes |= (u64) (offers[lane] & 1) << lane;
    return votes;
}
#endif
