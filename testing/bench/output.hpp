#pragma once

#include <string>
#include <vector>

#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"

namespace felsic::bench {

struct Entry {
  std::string case_name;
  Index size;
  Comparison comparison;
};

/// The hardware, the libraries and the method, and then the titles of the columns.
void print_table_header(const Settings& settings);
void print_table_rows(const Entry& entry);

void print_json(const Settings& settings, const std::vector<Entry>& entries);

}  // namespace felsic::bench
