// How OpenCL C 1.2 to 3.0 spells what generated code needs. hip.h defines the same names.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

typedef char i8;
typedef long i64;
typedef ulong u64;

#define FUNCTION static
#define KERNEL __kernel void
#define BLOCK_SHAPE(threads) __attribute__((reqd_work_group_size(threads, 1, 1)))
#define WARP_SHAPE(lanes) __attribute__((intel_reqd_sub_group_size(lanes)))
// The element type of a local argument sets its alignment.
#define SHARED_PARAMETER , __local ulong2 *shared_memory
#define SHARED_DECLARATION
#define BLOCK_VARIABLE __local
#define TABLE __constant
#define IN_GLOBAL __global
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
#define LANE_INDEX() get_sub_group_local_id()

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

#define WARP_BARRIER() sub_group_barrier(ALL_MEMORY)
#if defined(cl_khr_subgroup_shuffle)
#define SHUFFLE(value, lane) sub_group_shuffle(value, lane)
#elif defined(cl_intel_subgroups)
#define SHUFFLE(value, lane) intel_sub_group_shuffle(value, lane)
#elif defined(cl_khr_subgroups) || defined(__opencl_c_subgroups)
static uint SHUFFLE(uint value, uint lane) {
    uint result = value;
    for (uint source = 0; source < get_sub_group_size(); source++) {
        uint theirs = sub_group_broadcast(value, source);
        if (source == lane) result = theirs;
    }
    return result;
}
#endif
#ifdef cl_khr_subgroup_ballot
// In a block's last, partial subgroup, PoCL also gives votes for the lanes that do not exist.
#define LANES_LEFT() (get_local_size(0) * get_local_size(1) * get_local_size(2) - get_local_linear_id() + LANE_INDEX())
#define BALLOT(vote) (as_ulong(sub_group_ballot(vote).xy) & (~0UL >> (64 - min((uint) LANES_LEFT(), 64u))))
#else
#define BALLOT(vote) sub_group_reduce_add((ulong) (vote) << LANE_INDEX())
#endif
