// The baseline of Queries.java: hash tables written by hand for one type each. They are told the number of keys, reserve the
// key -1, and have their memory beforehand.
#include <string>

#include "data.cuh"
#include "only.cuh"
#include "timing.cuh"

using u64 = unsigned long long;

constexpr int THREADS = 512, ROWS = 4, SHARED_KEYS = 1024;

template <class K, class V>
struct alignas(2 * (sizeof(K) > sizeof(V) ? sizeof(K) : sizeof(V))) Row {
  K key;
  V value;
};

enum Spread { EVEN, ZIPF, SORTED };

// As in Queries.java.
__device__ long long keyOf(long long group, bool scattered) { return scattered ? splitMix(group) >> 33 : group * 3; }

__device__ long long groupOf(long long i, long long n, long long groups, Spread spread) {
  u64 random = splitMix(i) >> 1;
  if (spread == SORTED) return i * groups / n;
  if (spread == EVEN) return random % groups;
  long long octave = 1ll << (random >> 40) % (63 - __clzll(groups));
  return octave + (random & (octave - 1));
}

template <class K, class V>
__global__ void makeRows(long long n, long long groups, Spread spread, bool scattered, Row<K, V>* rows) {
  long long i = blockIdx.x * (long long) blockDim.x + threadIdx.x;
  if (i < n) rows[i] = {(K) keyOf(groupOf(i, n, groups, spread), scattered), (V) (i % 7)};
}

// Fibonacci hashing, under which evenly spaced keys hardly ever collide.
__device__ unsigned homeOf(unsigned key, unsigned mask) { return __umulhi(key * 0x9E3779B1u, mask + 1); }

__device__ unsigned homeOf(u64 key, unsigned mask) { return __umulhi(key * 0x9E3779B97F4A7C15ull >> 32, mask + 1); }

// A stale key can only look free, and then the exchange tells the truth.
template <class K>
__device__ unsigned claim(K* keys, int stride, unsigned mask, K key) {
  unsigned slot = homeOf(key, mask);
  while (true) {
    K seen = keys[slot * stride];
    if (seen == (K) -1) seen = atomicCAS(keys + slot * stride, (K) -1, key);
    if (seen == key || seen == (K) -1) break;
    slot = (slot + 1) & mask;
  }
  return slot;
}

// Keys lie apart from the values, so that they stay in the caches while atomics change those.
template <class K, class V>
struct Table {
  K* keys;
  V* values;
  unsigned mask;

  __device__ void clear(unsigned slot) const {
    keys[slot] = (K) -1;
    values[slot] = 0;
  }

  __device__ void add(K key, V value) const { atomicAdd(values + claim(keys, 1, mask, key), value); }
};

template <class K, class V>
__global__ void clear(Table<K, V> table) {
  table.clear(blockIdx.x * blockDim.x + threadIdx.x);
}

// Each thread loads several rows before it uses the first.
template <class Element, class Use>
__device__ void forEach(const Element* __restrict__ rows, long long n, Use use) {
  for (long long first = blockIdx.x * (long long) THREADS * ROWS + threadIdx.x; first < n;
       first += (long long) gridDim.x * THREADS * ROWS) {
    Element held[ROWS];
    for (int i = 0; i < ROWS; i++)
      if (first + i * THREADS < n) held[i] = rows[first + i * THREADS];
    for (int i = 0; i < ROWS; i++) {
      if (first + i * THREADS < n) use(held[i]);
      // Lanes that have looped on an atomic would else stay apart. Sizes are multiples of a warp.
      __syncwarp();
    }
  }
}

template <class K, class V>
__global__ void __launch_bounds__(THREADS) groupInGlobal(const Row<K, V>* rows, long long n, Table<K, V> table) {
  forEach(rows, n, [&](Row<K, V> row) { table.add(row.key, row.value); });
}

template <class K, class V>
__global__ void __launch_bounds__(THREADS) groupInShared(const Row<K, V>* rows, long long n, Table<K, V> table) {
  constexpr unsigned SLOTS = sizeof(K) + sizeof(V) > 12 ? 2048 : 4096;
  __shared__ K keys[SLOTS];
  __shared__ V values[SLOTS];
  Table<K, V> own{keys, values, SLOTS - 1};
  for (unsigned slot = threadIdx.x; slot < SLOTS; slot += THREADS) own.clear(slot);
  __syncthreads();
  forEach(rows, n, [&](Row<K, V> row) { own.add(row.key, row.value); });
  __syncthreads();
  for (unsigned slot = threadIdx.x; slot < SLOTS; slot += THREADS)
    if (keys[slot] != (K) -1) table.add(keys[slot], values[slot]);
}

using Pair = Row<unsigned, unsigned>;

__global__ void build(const Pair* right, unsigned n, Pair* table, unsigned mask) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) table[claim(&table->key, 2, mask, right[i].key)].value = right[i].value;
}

__global__ void __launch_bounds__(THREADS) probe(const Pair* left, long long n, const Pair* __restrict__ table, unsigned mask, u64* total) {
  u64 sum = 0;
  forEach(left, n, [&](Pair row) {
    unsigned slot = homeOf(row.key, mask);
    Pair match = table[slot];
    while (match.key != row.key && match.key != ~0u) match = table[slot = (slot + 1) & mask];
    if (match.key == row.key) sum += (u64) row.value * match.value;
  });
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

int residentBlocks() {
  int units;
  CHECK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
  return units * 4;
}

unsigned slotsFor(long long keys) {
  unsigned slots = 4096;
  while (slots < 2 * keys) slots *= 2;
  return slots;
}

template <class K, class V>
void measureGroups(const std::string& name, int log2n, long long groups, Spread spread = EVEN, bool scattered = false) {
  long long n = 1ll << log2n;
  if (!wanted(name) || groups > n) return;
  unsigned slots = slotsFor(groups);
  int blocks = residentBlocks();
  Array<Row<K, V>> rows(n);
  Array<K> keys(slots);
  Array<V> values(slots);
  Table<K, V> table{keys.data, values.data, slots - 1};
  makeRows<<<n / 256 + 1, 256>>>(n, groups, spread, scattered, rows.data);
  measure(name.c_str(), log2n, cudaStream_t{}, [&] {
    clear<<<slots / 256, 256>>>(table);
    (groups <= SHARED_KEYS ? groupInShared<K, V> : groupInGlobal<K, V>)<<<blocks, THREADS>>>(rows.data, n, table);
  });
}

void measureJoin(const std::string& kind, int log2n, long long keys) {
  std::string name = kind + "/" + std::to_string(keys);
  long long n = 1ll << log2n;
  if (!wanted(name) || keys > n) return;
  unsigned slots = slotsFor(keys);
  int blocks = residentBlocks();
  Array<Pair> left(n), right(keys), table(slots);
  Array<u64> total(1);
  makeRows<<<n / 256 + 1, 256>>>(n, keys, EVEN, false, left.data);
  makeRows<<<keys / 256 + 1, 256>>>(keys, keys, SORTED, false, right.data);
  measure(name.c_str(), log2n, cudaStream_t{}, [&] {
    CHECK(cudaMemsetAsync(total.data, 0, sizeof(u64)));
    CHECK(cudaMemsetAsync(table.data, -1, slots * sizeof(Pair)));
    build<<<keys / 256 + 1, 256>>>(right.data, keys, table.data, slots - 1);
    probe<<<blocks, THREADS>>>(left.data, n, table.data, slots - 1, total.data);
    require(total.get(0) > 0, name.c_str());
  });
}

void measureAll(int log2n) {
  for (long long groups : {4, 1000, 1 << 20}) {
    std::string suffix = "/" + std::to_string(groups);
    measureGroups<unsigned, unsigned>("group_i32_i32" + suffix, log2n, groups);
    measureGroups<unsigned, u64>("group_i32_i64" + suffix, log2n, groups);
    measureGroups<u64, double>("group_i64_f64" + suffix, log2n, groups);
  }
  for (long long groups : {1, 1 << 14, 1 << 25})
    measureGroups<unsigned, unsigned>("group_i32_i32/" + std::to_string(groups), log2n, groups);
  measureGroups<unsigned, unsigned>("group_i32_i32/zipf", log2n, 1 << 20, ZIPF);
  measureGroups<u64, double>("group_i64_f64/zipf", log2n, 1 << 20, ZIPF);
  measureGroups<unsigned, unsigned>("group_i32_i32/sorted", log2n, 1 << 20, SORTED);
  for (long long groups : {1000, 1 << 20})
    measureGroups<unsigned, unsigned>("group_i32_i32/scattered_" + std::to_string(groups), log2n, groups, EVEN, true);
  for (long long keys : {1000, 1 << 20}) measureJoin("join_sum", log2n, keys);
  measureJoin("join_sum_exact", log2n, 1 << 20);
}

int main(int count, char** arguments) {
  std::puts("case,log2n,wall_us");
  for (int i = 1; i < count; i++) measureAll(std::atoi(arguments[i]));
}
