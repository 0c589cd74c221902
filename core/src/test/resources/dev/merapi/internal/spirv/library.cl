global int calls = 5;
constant int SQUARES[4] = {0, 1, 4, 9};

int twice(int x) {
    atomic_inc(&calls);
    return 2 * x;
}
