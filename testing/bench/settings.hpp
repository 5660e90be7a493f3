#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/tuning.hpp"
#include "felsic/device.hpp"
#include "felsic/solve.hpp"

namespace felsic::bench {

/// One way to tune the device. Felsic is measured once for each.
struct Variant {
  std::string label;
  detail::Tuning tuning;
};

/// What the command line asked for.
struct Settings {
  Device device = Device::cpu();
  /// "s", "d", "c" or "z", as in LAPACK.
  std::string type = "d";
  /// "uniform", "dominant", "condition", or one of `kernel_kinds`.
  std::string matrix = "uniform";
  double condition = 0;
  /// One of `sparse_kinds`. Each sparse case has its own default.
  std::optional<std::string> sparse_matrix;
  /// A Matrix Market file, in place of that.
  std::string file;
  Preconditioner preconditioner = Preconditioner::none;
  double tolerance = 1e-12;
  std::uint64_t seed = 1;
  Index rhs = 1;
  /// Of a batch. 0 leaves it to the size.
  Index count = 0;
  Precision precision = Precision::automatic;
  Accuracy accuracy = Accuracy::backward;
  std::vector<Variant> variants;
  int runs = 3;
  bool peer = true;
  /// cuSOLVER's own mixed solver too.
  bool mixed_peers = false;
  /// A, B and X are in pageable memory, and a GPU does the work.
  bool from_host = false;
  bool one_shot = true;
  bool check = true;
  Index checked_columns = 8;
};

}  // namespace felsic::bench
