// The harness's --only, which Baseline.java passes on in a variable.
#pragma once

#include <cstdlib>
#include <regex>
#include <string>

inline bool wanted(const std::string& name) {
  static const std::regex only = [] {
    const char* pattern = std::getenv("MERAPI_BENCHMARK_ONLY");
    try {
      return std::regex(pattern ? pattern : "");
    } catch (const std::regex_error&) {
      // Java's patterns have more syntax. The harness ignores the cases that it did not ask for.
      return std::regex("");
    }
  }();
  return std::regex_search(name, only);
}
