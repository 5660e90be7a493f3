// The sparse matrix products of multigrid's set-up, against their definition.
#include <algorithm>
#include <map>
#include <numeric>

#include "core/buffer.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/precond/amg/kernels.hpp"
#include "testing/multigrid/meshes.hpp"
#include "testing/support/devices.hpp"

namespace felsic::test {
namespace {

using namespace detail;

/// Rows of these lengths, in runs of `width`, spread over `runs` runs. The values are small integers, so all
/// sums are exact.
Entries in_runs(const std::vector<int>& lengths, int runs, int width) {
  Entries m{static_cast<int>(lengths.size()), runs * width, {}};
  for (int i = 0; i < m.rows; ++i) {
    for (int k = 0; k < lengths[i]; ++k) {
      const int run = static_cast<int>((Index{k} * runs / lengths[i] + Index{i} * 7919) % runs);
      for (int p = 0; p < width; ++p) m.list.push_back({i, run * width + p, 1.0 + (i + k + p) % 5});
    }
  }
  return m;
}

class MatrixProducts : public DeviceTest {
 protected:
  void expect_product(const Entries& left, const Entries& right, int width) const {
    const Queue queue(device());
    Stream& stream = queue.stream();
    const Csr<double> a = as_csr<double>(left, device());
    const Csr<double> b = as_csr<double>(right, device());
    const auto& products = amg::multigrid_kernels<amg::MatrixProducts<double>>(stream);
    Buffer<int> offsets(stream);
    Buffer<int> indices(stream);
    Buffer<double> values(stream);
    auto* total = stream.result_slot<amg::Tally>();
    products.count(stream, rows_of(a), rows_of(b), width, offsets.array(left.rows + 1), total);
    std::vector<int> starts = download(stream, offsets.data(), left.rows + 1);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    offsets.upload(starts);
    const int entries = starts.back();
    ASSERT_EQ(download(stream, total).sum, entries);
    const Pattern c{left.rows, right.columns, entries, offsets.data(), indices.array(entries)};
    products.multiply(stream, rows_of(a), rows_of(b), width, false, c, indices.data(), values.array(entries));
    const std::vector<int> columns = download(stream, indices.data(), entries);
    const std::vector<double> sums = download(stream, values.data(), entries);

    using Element = std::pair<const std::pair<int, int>, double>;
    std::vector<Element> found;
    for (int i = 0; i < left.rows; ++i) {
      for (int k = starts[i]; k < starts[i + 1]; ++k) found.emplace_back(std::pair(i, columns[k]), sums[k]);
    }
    std::map<std::pair<int, int>, double> expected;
    for (const Entry& x : left.list) {
      for (const Entry& y : std::ranges::equal_range(right.list, x.column, {}, &Entry::row))
        expected[{x.row, y.column}] += x.value.real() * y.value.real();
    }
    EXPECT_TRUE(std::ranges::equal(found, expected));
  }
};
FELSIC_ON_EVERY_DEVICE(MatrixProducts);

TEST_P(MatrixProducts, KeepEmptyRowsAndRunsOfAnyWidth) {
  for (const int width : {1, 2, 3, 6, amg::most_width})
    expect_product(in_runs({3, 0, 7, 7, 1, 2}, 7, 1), in_runs({2, 5, 0, 9, 1, 3, 4}, 9, width), width);
}

// On a GPU these overflow the hash tables of either size of team, and span several windows of the bitmap.
TEST_P(MatrixProducts, TakeRowsOfAnyLength) {
  constexpr int inner = 3000;
  for (const int usual : {2, 40}) {
    std::vector<int> lengths(1000, usual);
    lengths[1] = 30;
    lengths[2] = 400;
    lengths[500] = lengths.back() = inner;
    for (const int width : {1, 3})
      expect_product(in_runs(lengths, inner, 1), in_runs(std::vector<int>(inner, 3), 400'009, width), width);
  }
}

}  // namespace
}  // namespace felsic::test
