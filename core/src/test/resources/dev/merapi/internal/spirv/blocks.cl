// Kernels whose threads work together through local memory.

//! reduce 3 64 in:i64[500]=-9e15..9e15 out:i64[3] local[512] i32=500
kernel void reduce(global const long* in, global long* sums, local long* partial, uint n) {
    size_t me = get_local_id(0);
    long sum = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
    partial[me] = sum;
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step) partial[me] += partial[me + step];
    }
    if (me == 0) sums[get_group_id(0)] = partial[0];
}

//! histogram 4 32 in:i8[3000]=any out:i32[64] i32=3000
kernel void histogram(global const uchar* in, global uint* bins, int n) {
    local uint own[64];
    for (int i = get_local_id(0); i < 64; i += get_local_size(0)) own[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&own[in[i] >> 2]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 64; i += get_local_size(0)) atomic_add(&bins[i], own[i]);
}

//! bitonic 2 64 out:f32[128]=-100..100
kernel void bitonic(global float* data) {
    local float keys[64];
    uint me = get_local_id(0);
    keys[me] = data[get_global_id(0)];
    for (uint size = 2; size <= 64; size <<= 1) {
        for (uint gap = size >> 1; gap > 0; gap >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = me ^ gap;
            if (other > me && (keys[me] > keys[other]) == ((me & size) == 0)) {
                float kept = keys[me];
                keys[me] = keys[other];
                keys[other] = kept;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = keys[me];
}

//! scan 2 32 out:i32[64]=-1000..1000 local[132] local[128]
kernel void scan(global int* data, local int* from, local int* to) {
    int me = get_local_id(0);
    from[me] = data[get_global_id(0)];
    for (int gap = 1; gap < get_local_size(0); gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[me] = from[me] + (me >= gap ? from[me - gap] : 0);
        local int* swapped = from;
        from = to;
        to = swapped;
    }
    data[get_global_id(0)] = from[me];
}

//! transpose 3x2 8x8 in:i16[384]=any out:i16[384]
kernel void transpose(global const short* in, global short* out) {
    local short tile[8][9];
    size_t x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 8 + y) * get_global_size(1) + get_group_id(1) * 8 + x] = tile[x][y];
}

//! nbody 2 32 in:f32[256]=0.1..4 out:f32[256]~64+1e-4 local[512] f32=0.01
kernel void nbody(global const float4* bodies, global float4* pull, local float4* tile, float softening) {
    float3 here = bodies[get_global_id(0)].xyz, sum = 0;
    for (size_t first = 0; first < get_global_size(0); first += get_local_size(0)) {
        tile[get_local_id(0)] = bodies[first + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t j = 0; j < get_local_size(0); j++) {
            float3 apart = tile[j].xyz - here;
            float inverse = rsqrt(dot(apart, apart) + softening);
            sum += apart * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    pull[get_global_id(0)] = (float4)(sum, 0);
}

//! fft 1 16 out:f64[64]=-1..1~8+1e-14
kernel void fft(global double2* data) {
    local double2 work[32];
    uint me = get_local_id(0);
    for (uint i = me; i < 32; i += 16) {
        uint reversed = 0;
        for (uint rest = i, weight = 16; rest; rest /= 2, weight /= 2) reversed += rest % 2 * weight;
        work[reversed] = data[i];
    }
    for (uint span = 1; span < 32; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint k = me % span, low = (me - k) * 2 + k;
        double c, s = sincos(-M_PI * k / span, &c);
        double2 a = work[low], b = work[low + span];
        b = (double2)(b.x * c - b.y * s, b.x * s + b.y * c);
        work[low] = a + b;
        work[low + span] = a - b;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    data[me] = work[me];
    data[me + 16] = work[me + 16];
}

//! staged_copy 2 8 in:i32[240]=any out:i32[240]
kernel void staged_copy(global const int2* in, global int2* out) {
    local int2 stage[20];
    size_t first = get_group_id(0) * 60;
    prefetch(in + first, 60);
    event_t arrived = async_work_group_strided_copy(stage, in + first, 20, 3, 0);
    wait_group_events(1, &arrived);
    stage[get_local_id(0)] = stage[get_local_id(0)].yx;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t left[2] = {async_work_group_copy(out + first, stage, 20, 0),
                       async_work_group_strided_copy(out + first + 20, stage, 20, 2, 0)};
    wait_group_events(2, left);
}
