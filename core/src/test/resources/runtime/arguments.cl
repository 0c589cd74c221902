// arguments.spv is this file, built with:
//   clang-15 -c -target spir64 -cl-std=CL2.0 -O1 -emit-llvm -Xclang -no-opaque-pointers -Xclang -finclude-default-header arguments.cl
//   llvm-spirv-15 --spirv-max-version=1.2 arguments.bc
typedef struct { char shift; long factor; } Scale;

global int bias = 1000;

kernel void mixed(global long* out, char small, float fraction, Scale scale, local char* bytes, local long* longs) {
    size_t me = get_local_id(0), other = get_local_size(0) - 1 - me;
    bytes[me] = small;
    longs[me] = me * scale.factor << scale.shift;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = bias + get_work_dim() + (long) (2 * fraction) + bytes[other] + longs[other];
}
