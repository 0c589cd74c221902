// Structs, pointers, module-scope variables and atomics.

typedef struct { char tag; double weight; short low, high; float gain; } Settings;
typedef struct { float3 at; int2 cell; uchar flags[3]; bool alive; } Particle;
typedef struct __attribute__((packed)) { char kind; int size; double value; short check; } Record;

Particle moved(Particle p, Settings s) {
    p.at = p.at * s.gain + (float)s.weight;
    p.cell += (int2)(s.low, s.high);
    p.flags[p.cell.x & 1] = s.tag;
    p.alive = p.at.x > 1;
    return p;
}

//! structs 1 16 in:f32[48]=-2..2 out:f32[96]~2+1e-6 Settings Float4
kernel void structs(global const float* in, global float* out, Settings settings, float4 shift) {
    size_t i = get_global_id(0);
    Particle before = {vload3(i, in), (int2)(i, -i), {1, 2, 3}, false};
    Settings own = settings;
    own.low += i;
    Particle after = moved(before, own);
    vstore3(after.at + shift.xyw - before.at, 2 * i, out);
    vstore3((float3)(after.cell.x * after.cell.y, after.flags[0] + 10 * after.flags[1] + before.flags[1], after.alive + sizeof(Particle)), 2 * i + 1, out);
}

//! packed 1 16 in:i8[240]=any out:i8[240] out:i64[16]
kernel void packed(global const Record* in, global Record* out, global long* sums) {
    size_t i = get_global_id(0);
    Record record = in[i];
    union { double real; long whole; uchar bytes[8]; } view = {in[i].value};
    sums[i] = (view.whole >> 3) + view.bytes[i % 8] + in[i].size + in[i].check;
    record.size ^= 0x01020304;
    out[15 - i] = record;
    out[15 - i].check = i;
}

void bump(int* cell, int by) { *cell += by; }

int where(int* cell) { return (to_global(cell) != 0) + 2 * (to_local(cell) != 0) + 4 * (to_private(cell) != 0); }

//! generic_pointers 2 8 out:i32[16]=0..100 out:i32[48] pairs:i32[32]
kernel void generic_pointers(global int* data, global int* out, global int2* spaces) {
    local int shared[8];
    size_t i = get_global_id(0), me = get_local_id(0);
    int own[2] = {5, 6};
    shared[me] = 1000 + me;
    int* places[4] = {&data[i], &shared[me], &own[i & 1], 0};
    int which = (data[i] + i) % 4;
    int* chosen = places[which];
    if (chosen) bump(chosen, 7);
    bump(&own[0], 1);
    bump(&shared[me], 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3((int3)(shared[7 - me], own[0] * 100 + own[1], (int*)&shared[7] - places[1]), i, out);
    // PoCL has one flat address space, in which each of these casts succeeds.
    spaces[i] = (int2)(where(chosen), 1 << which & 7);
}

constant char* constant WORDS[3] = {"alpha", "be", "gamma"};
global int visits = 100;
global float2 table[4] = {{1, 2}, {3, 4}};

//! variables 1 8 out:i32[9]
kernel void variables(global int* out) {
    size_t i = get_global_id(0);
    int sum = WORDS[i % 3][1] + table[i % 4].y;
    out[i] = sum;
    atomic_add(&visits, i);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (i == 0) out[8] = visits;
}

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

//! atomics 3 16 in:i32[48]=any out:i32[14] out:i64[4]
kernel void atomics(global const int* in, volatile global int* cells, volatile global long* wide) {
    int x = in[get_global_id(0)];
    atomic_sub(cells, x);
    atomic_dec(cells + 1);
    atomic_min(cells + 2, x);
    atomic_max(cells + 3, x);
    atomic_max((volatile global uint*)cells + 4, (uint)x);
    atomic_min((volatile global uint*)cells + 5, (uint)x);
    atomic_or(cells + 6, 1 << (x & 15));
    atomic_xor(cells + 7, x);
    atomic_and(cells + 8, x);
    atomic_add(cells + 9, atomic_xchg(cells + 10, 5));
    for (int seen = cells[11], old; (old = atomic_cmpxchg(cells + 11, seen, seen + x)) != seen;) seen = old;
    atom_add(wide, (long)x << 20);
    atom_min(wide + 1, (long)x * 77777);
    atom_max((volatile global ulong*)wide + 2, (ulong)x * 3);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

//! ordered_atomics 2 16 out:i32[4] out:f32[2]
kernel void ordered_atomics(global atomic_int* cells, global atomic_float* reals) {
    local atomic_int count;
    local atomic_flag taken;
    if (get_local_id(0) == 0) {
        atomic_store(&count, 10);
        atomic_flag_clear(&taken);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    atomic_fetch_add_explicit(&count, 2, memory_order_acq_rel, memory_scope_work_group);
    if (!atomic_flag_test_and_set(&taken)) atomic_fetch_add(cells, 1);
    int seen = atomic_load_explicit(cells + 1, memory_order_acquire);
    while (!atomic_compare_exchange_weak(cells + 1, &seen, seen + 3)) {}
    atomic_exchange(reals, 2.5f);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_max(cells + 2, atomic_load(&count));
    atomic_store(reals + 1, atomic_load(reals) * 2);
}
