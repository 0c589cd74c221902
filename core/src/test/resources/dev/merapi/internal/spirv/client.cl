extern constant int SQUARES[4];
int twice(int x);

kernel void use(global int* out) { out[get_global_id(0)] = twice(SQUARES[get_global_id(0)]); }
