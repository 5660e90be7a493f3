#include "interfaces/magma/options.hpp"

#include <getopt.h>

namespace felsic::magma {

int CommandLine::parse(int argc, char** argv) const {
  // Past any character, and distinct, so that an ambiguous abbreviation is refused.
  constexpr int first_code = 256;
  std::vector<::option> table(options_.size() + 1);
  std::string names;
  for (int k = 0; const Option& each : options_) {
    table[k] = {each.name, each.has_value ? required_argument : no_argument, nullptr, first_code + k};
    names += std::string(" --") + each.name;
    ++k;
  }
  optind = 0;
  for (int code = 0; (code = getopt_long_only(argc, argv, "+", table.data(), nullptr)) != -1;) {
    if (code < first_code) throw Failure(MAGMA_ERR_NOT_SUPPORTED, "the options are" + names);
    options_[code - first_code].take(optarg != nullptr ? optarg : "");
  }
  return optind;
}

}  // namespace felsic::magma
