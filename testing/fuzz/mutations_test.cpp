// The fuzzer's properties on seeded mutations of its seeds, for any compiler.
#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "testing/fuzz/properties.hpp"
#include "testing/matrices/scratch_folder.hpp"

namespace felsic::test {
namespace {

constexpr auto edges =
    std::to_array<std::string_view>({"0", "1", "2", "-", " ", "\n", "\r", ",", ";", "%", "e308", "e-320",
                                     "D+02", "nan", "2147483647", "4000000000"});

class Mutations : public ScratchFolder {
 protected:
  Mutations() {
    for (const std::string& format : listing(FELSIC_SEEDS)) {
      if (format == "npz" && !FELSIC_READS_ARCHIVES) continue;
      const auto folder = std::filesystem::path(FELSIC_SEEDS) / format;
      for (const std::string& name : listing(folder)) seeds_.push_back(load(folder / name));
    }
  }

  std::size_t below(std::size_t count) { return random_() % count; }

  void mutate(std::string& text) {
    const std::size_t place = below(text.size() + 1);
    const std::string& other = seeds_[below(seeds_.size())];
    const std::size_t start = below(other.size());
    switch (below(6)) {
      case 0: text.erase(place, 1 + below(8)); break;
      case 1: text.replace(place, 1, 1, static_cast<char>(random_())); break;
      case 2: text.insert(place, other, start, 1 + below(16)); break;
      case 3: text.replace(place, std::string::npos, other, start); break;
      case 4: text.replace(place, 1, edges[below(edges.size())]); break;
      default: text.insert(place, edges[below(edges.size())]);
    }
  }

  std::vector<std::string> seeds_;
  std::mt19937_64 random_{1};
};

TEST_F(Mutations, EverySeedIsRead) {
  ASSERT_FALSE(seeds_.empty());
  for (const std::string& seed : seeds_) EXPECT_TRUE(check_file_properties(seed)) << seed;
}

TEST_F(Mutations, AreReadConsistentlyOrRefusedByName) {
  constexpr int trials = 10'000;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = seeds_[below(seeds_.size())];
    for (std::size_t left = 1 + below(3); left > 0; --left) mutate(text);
    ASSERT_NO_THROW(accepted += check_file_properties(text) ? 1 : 0) << ::testing::PrintToString(text);
  }
  // Both the readings and the refusals must have been tried.
  EXPECT_GT(accepted, trials / 50);
  EXPECT_LT(accepted, trials / 2);
}

}  // namespace
}  // namespace felsic::test
