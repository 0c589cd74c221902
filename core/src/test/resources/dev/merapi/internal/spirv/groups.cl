// Group operations. A subgroup's size differs between devices, so each kernel writes pairs: what the operation gave,
// and the same worked out by a loop.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define PAIR(got, expected) *out++ = (got); *out++ = (expected);
#define FOLD(T, start, next, from, to) ({ T r = start; for (int k = from; k < to; k++) { T v = team[k]; r = next; } r; })
#define COLLECTIVE(prefix, T, name, start, next) \
    PAIR(prefix##reduce_##name((T)x), FOLD(T, start, next, 0, size)) \
    PAIR(prefix##scan_inclusive_##name((T)x), FOLD(T, start, next, 0, me + 1)) \
    PAIR(prefix##scan_exclusive_##name((T)x), FOLD(T, start, next, 0, me))
#define COMMON(prefix) \
    COLLECTIVE(prefix, int, add, 0, r + v) COLLECTIVE(prefix, float, add, 0, r + v) \
    COLLECTIVE(prefix, long, min, LONG_MAX, min(r, v)) COLLECTIVE(prefix, int, max, INT_MIN, max(r, v)) \
    COLLECTIVE(prefix, uint, min, UINT_MAX, min(r, v)) COLLECTIVE(prefix, uint, max, 0, max(r, v)) \
    COLLECTIVE(prefix, double, min, INFINITY, fmin(r, v)) COLLECTIVE(prefix, float, max, -INFINITY, fmax(r, v)) \
    PAIR(prefix##all(x > -990) != 0, FOLD(int, 1, r && v > -990, 0, size)) \
    PAIR(prefix##any(x > 950) != 0, FOLD(int, 0, r || v > 950, 0, size))
#define SUBGROUP \
    int me = get_sub_group_local_id(), size = get_sub_group_size(), x = in[get_global_id(0)]; \
    global const int* team = in + get_global_id(0) - me;

//! workgroups 2x1 7x5 in:i32[70]=-1000..1000 pairs:f64[3920]
kernel void workgroups(global const int* in, global double* out) {
    int me = get_local_linear_id(), size = 35;
    global const int* team = in + size * get_group_id(0);
    int x = team[me];
    out += 56 * (size * get_group_id(0) + me);
    COMMON(work_group_)
    PAIR(work_group_broadcast(x, 3, 2), team[17])
    PAIR(work_group_broadcast((double)x, 6, 4, 0), team[34])
}

//! subgroups 2 80 in:i32[160]=-1000..1000 pairs:f64[9600]
kernel void subgroups(global const int* in, global double* out) {
    SUBGROUP
    out += 60 * get_global_id(0);
    COMMON(sub_group_)
    PAIR(sub_group_broadcast(x, size - 1), team[size - 1])
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    PAIR(get_sub_group_id() * get_max_sub_group_size() + me, get_local_id(0))
    PAIR(get_num_sub_groups(), (79 + get_max_sub_group_size()) / get_max_sub_group_size())
    PAIR(get_enqueued_num_sub_groups(), get_num_sub_groups())
}

#define BITS(mask) sub_group_ballot_bit_count(mask)

//! lanes 1 80 in:i32[80]=-1000..1000 pairs:f64[3680]
kernel void lanes(global const int* in, global double* out) {
    SUBGROUP
    out += 46 * get_global_id(0);
    PAIR(sub_group_elect(), me == 0)
    PAIR(sub_group_non_uniform_all(x > -900), FOLD(int, 1, r && v > -900, 0, size))
    PAIR(sub_group_non_uniform_any(x > 900), FOLD(int, 0, r || v > 900, 0, size))
    PAIR(sub_group_non_uniform_all_equal(size) + 2 * sub_group_non_uniform_all_equal((float)me), 1 + 2 * (size == 1))
    PAIR(sub_group_non_uniform_broadcast((char)x, size / 2), (char)team[size / 2])
    PAIR(sub_group_broadcast_first((long)x << 30), (long)team[0] << 30)
    PAIR(sub_group_shuffle((double)x, size - 1 - me), team[size - 1 - me])
    int partner = sub_group_shuffle_xor(x, 1), below = sub_group_shuffle_up(x, 2), above = sub_group_shuffle_down(x, 3);
    PAIR((me ^ 1) < size ? partner : 0, (me ^ 1) < size ? team[me ^ 1] : 0)
    PAIR(me >= 2 ? below : 0, me >= 2 ? team[me - 2] : 0)
    PAIR(me + 3 < size ? above : 0, me + 3 < size ? team[me + 3] : 0)
    uint4 votes = sub_group_ballot(x > 0 || me == size / 2);
#define VOTED (v > 0 || k == size / 2)
    PAIR(sub_group_inverse_ballot(votes), x > 0 || me == size / 2)
    PAIR(sub_group_ballot_bit_extract(votes, size - 1), FOLD(int, 0, VOTED, 0, size))
    PAIR(BITS(votes), FOLD(int, 0, r + VOTED, 0, size))
    PAIR(sub_group_ballot_inclusive_scan(votes), FOLD(int, 0, r + VOTED, 0, me + 1))
    PAIR(sub_group_ballot_exclusive_scan(votes), FOLD(int, 0, r + VOTED, 0, me))
    PAIR(sub_group_ballot_find_lsb(votes), FOLD(int, 99, VOTED ? min(r, k) : r, 0, size))
    PAIR(sub_group_ballot_find_msb(votes), FOLD(int, 0, VOTED ? k : r, 0, size))
    PAIR(sub_group_ballot_find_lsb(get_sub_group_eq_mask()), me)
    PAIR(BITS(get_sub_group_ge_mask()), size - me)
    PAIR(BITS(get_sub_group_gt_mask()), size - me - 1)
    PAIR(BITS(get_sub_group_le_mask()), me + 1)
    PAIR(BITS(get_sub_group_lt_mask()), me)
    PAIR(sub_group_clustered_reduce_add(x, 1), x)
}

#define LIVE(T, name, start, next) PAIR(sub_group_non_uniform_scan_exclusive_##name((T)x), FOLD(T, start, next, 0, me))

//! lane_scans 1 80 in:i32[80]=-3..4 pairs:f64[3040]
kernel void lane_scans(global const int* in, global double* out) {
    SUBGROUP
    out += 38 * get_global_id(0);
    COLLECTIVE(sub_group_non_uniform_, short, add, 0, r + v)
    LIVE(float, add, 0, r + v) LIVE(uint, mul, 1, r * v) LIVE(double, mul, 1, r * v)
    LIVE(char, min, CHAR_MAX, min(r, v)) LIVE(uchar, min, UCHAR_MAX, min(r, v)) LIVE(float, min, INFINITY, fmin(r, v))
    LIVE(int, max, INT_MIN, max(r, v)) LIVE(ushort, max, 0, max(r, v)) LIVE(float, max, -INFINITY, fmax(r, v))
    LIVE(int, and, -1, r & v) LIVE(int, or, 0, r | v) LIVE(long, xor, 0, r ^ v)
    LIVE(int, logical_and, 1, r && v) LIVE(int, logical_or, 0, r || v) LIVE(int, logical_xor, 0, r != (v != 0))
    PAIR(sub_group_clustered_reduce_add(x, 4), FOLD(int, 0, r + v, me & ~3, min(size, (me | 3) + 1)))
}
