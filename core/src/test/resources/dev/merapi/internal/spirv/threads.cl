// Kernels whose threads are independent.

//! stencil 2x2x2 4x3x2 in:f32[192]=0..1 out:f32[192]~4+1e-6 in:f32[2]=0..1
kernel void stencil(global const float* in, global float* out, constant float* weights) {
    int3 at = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
    int3 size = (int3)(get_global_size(0), get_global_size(1), get_global_size(2));
    const int3 moves[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    float sum = 0;
    for (int k = 0; k < 6; k++) {
        int3 near = clamp(at + moves[k], (int3)0, size - 1);
        sum += in[(near.z * size.y + near.y) * size.x + near.x];
    }
    int i = (at.z * size.y + at.y) * size.x + at.x;
    out[i] = weights[0] * in[i] + weights[1] * sum;
}

//! mandelbrot 2x2 8x8 out:i16[256] i16=200
kernel void mandelbrot(global ushort* out, ushort limit) {
#pragma OPENCL FP_CONTRACT OFF
    float cx = get_global_id(0) * 0.1875f - 2, cy = get_global_id(1) * 0.125f - 1, x = 0, y = 0;
    ushort n = 0;
    while (n < limit && x * x + y * y < 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        n++;
    }
    out[get_global_id(1) * 16 + get_global_id(0)] = n;
}

float normal(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

//! black_scholes 2 32 in:f32[64]=20..100 in:f32[64]=0.2..3 out:f32[64]~64+1e-4 f32=55 f64=0.03
kernel void black_scholes(global const float* spot, global const float* years, global float* call, float strike, double rate) {
    size_t i = get_global_id(0);
    float spread = 0.3f * sqrt(years[i]), r = rate;
    float d = (log(spot[i] / strike) + r * years[i]) / spread + spread / 2;
    call[i] = spot[i] * normal(d) - strike * exp(-r * years[i]) * normal(d - spread);
}

//! spmv 2 16 in:i32[32]=0..9 in:i32[256]=0..50 in:f64[256]=-1..1 in:f64[50]=-1..1 out:f64[32]~4+1e-15
kernel void spmv(global const int* lengths, global const int* columns, global const double* values, global const double* x, global double* y) {
    int row = get_global_id(0);
    global const double* value = values + 8 * row;
    double sum = 0;
    for (global const int *column = columns + 8 * row, *end = column + lengths[row]; column != end;) sum += *value++ * x[*column++];
    y[row] = sum;
}

constant uint NIBBLES[16] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
                             0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};

//! checksums 1 16 in:i8[640]=any out:i64[32]
kernel void checksums(global const uchar* text, global ulong* out) {
    size_t i = get_global_id(0);
    uint crc = ~0u;
    ulong fnv = 0xcbf29ce484222325;
    for (int k = 0; k < 40; k++) {
        uchar c = text[i * 40 + k];
        crc = NIBBLES[(crc ^ c) & 15] ^ crc >> 4;
        crc = NIBBLES[(crc ^ c >> 4) & 15] ^ crc >> 4;
        fnv = (fnv ^ c) * 0x100000001b3;
    }
    out[2 * i] = ~crc;
    out[2 * i + 1] = fnv % 1000000007 + fnv / (crc | 1);
}

//! interpreter 1 32 in:i8[768]=0..12 out:i64[32]
kernel void interpreter(global const char* programs, global long* out) {
    global const char* code = programs + 24 * get_global_id(0);
    long stack[4] = {3, -5, 7, 11};
    int top = 0, at = 0;
    if (code[0] & 1) goto skip;
    for (; at < 24; at++) {
        switch (code[at]) {
            case 0: stack[top] += at; break;
            case 1: stack[top] *= stack[(top + 1) % 4] % 100;
            case 2: top = (top + 3) % 4; break;
            case 3: case 4: continue;
            case 5: stack[top] = -stack[top] / 3; break;
            case 7: if (stack[top] > 50) goto done; break;
            case 9: stack[top] >>= 1; break;
            default: stack[top] ^= 0x155;
        }
    skip:
        top = (top + 2 - (at & 1)) % 4;
    }
done:
    out[get_global_id(0)] = stack[0] + 3 * stack[1] + 5 * stack[2] + 7 * stack[3] + at;
}

void insert(int* sorted, int count, int value) {
    for (; count > 0 && sorted[count - 1] > value; count--) sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

//! median 1 32 in:i32[288]=any out:i32[32]
kernel void median(global const int* in, global int* out) {
    int window[100] = {0};
    for (int k = 0; k < 9; k++) insert(window, k, in[9 * get_global_id(0) + k]);
    out[get_global_id(0)] = window[4] ^ window[50 + get_global_id(0)];
}

//! blend 1 64 in:i8[256]=any out:i8[256]=any i8=-56
kernel void blend(global const uchar4* top, global uchar4* bottom, uchar opacity) {
    size_t i = get_global_id(0);
    ushort4 mixed = convert_ushort4(top[i]) * (ushort)opacity + convert_ushort4(bottom[i]) * (ushort)(255 - opacity);
    uchar4 plain = convert_uchar4(mixed / (ushort)255);
    bottom[i] = (uchar4)(add_sat(plain.zyx, (uchar3)40), plain.w * 3 >> 1);
}

//! positions 2x3 4x2 out:i64[1296]
kernel void positions(global ulong* out) {
    out += 27 * get_global_linear_id();
    for (uint axis = 0; axis < 3; axis++) {
        *out++ = get_global_id(axis);
        *out++ = get_local_id(axis);
        *out++ = get_group_id(axis);
        *out++ = get_global_size(axis);
        *out++ = get_local_size(axis);
        *out++ = get_enqueued_local_size(axis);
        *out++ = get_num_groups(axis);
        *out++ = get_global_offset(axis);
    }
    *out++ = get_work_dim();
    *out++ = get_local_linear_id();
}
