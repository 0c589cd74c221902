// The generator behind the baselines' data, which Input.java has too.
#pragma once

__host__ __device__ inline unsigned long long splitMix(unsigned long long z) {
  z = (z + 1) * 0x9E3779B97F4A7C15ull;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ull;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBull;
  return z ^ (z >> 31);
}
