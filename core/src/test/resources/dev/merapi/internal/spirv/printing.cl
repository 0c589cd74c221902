kernel void report(int n, float x, long big) {
    printf("%s: %d %5u|%-5x|%+.3d %c 100%%\n", "plain", -n, n, 255, n, 'a' + n);
    printf("%f %.0f %10.2e %g %G %a\n", x, x, x * 1000, x * 1e-5f, x * 1e10f, x);
    printf("%ld %#lX %v2hhd %.1v3hlf\n", big, big, (char2)(-1, n), (float3)(x, INFINITY, -0.0f));
}
