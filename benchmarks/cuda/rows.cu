// The baseline of Rows.java: the twin in Thrust or CUB of every row of docs/algorithms.md, with its memory cached.
// Each file in rows/ has the cases of its namesake in Java, and they compile side by side.
// Thrust would else compile each algorithm for 64-bit offsets too, which no size here needs.
// nvcc: --threads 0 -DTHRUST_FORCE_32_BIT_OFFSET_TYPE
#include "only.cuh"
#include "rows/trial.cuh"

// The fewest elements that every case can work on.
constexpr int LEAST_LOG2N = 10;

void Table::run(const std::string& name, int log2count, const std::function<void(Trial&)>& body) const {
  if (!wanted(name)) return;
  try {
    Trial trial(log2count);
    body(trial);
    std::printf("%s,%d,%.1f,%016llx\n", name.c_str(), log2n, trial.fastestMicros, trial.result);
    std::fflush(stdout);
  } catch (const std::exception& failure) {
    // The harness names the cases that have no line.
    std::fprintf(stderr, "the baseline of %s failed: %s\n", name.c_str(), failure.what());
    cudaGetLastError();
  }
}

int main(int count, char** arguments) {
  std::puts("case,log2n,wall_us,digest");
  for (int i = 1; i < count; i++) {
    Table table{std::atoi(arguments[i])};
    if (table.log2n < LEAST_LOG2N) {
      std::fprintf(stderr, "this suite's least size is %d\n", LEAST_LOG2N);
      return 1;
    }
    for (auto family : {elementwise, reductions, scans, compaction, sorts, sets, beyond}) {
      family(table);
      cache.trim();
    }
  }
}
