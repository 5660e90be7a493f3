// A GPU's sparse matrix product is plain C++ over loops, so the host can check it against its own.
#include "sparse/precond/amg/products.hpp"

#include <numeric>

#include "sparse/formats/assembly.hpp"
#include "sparse/host/host_rows.hpp"
#include "testing/multigrid/meshes.hpp"

namespace felsic::test {
namespace {

using namespace detail;

struct Product {
  std::vector<int> offsets;
  std::vector<int> indices;
  std::vector<double> values;
};

Product multiplied(const amg::MatrixProducts<double>& kernels, const SparseRows<double>& a,
                   const SparseRows<double>& b, int width) {
  const Queue queue;
  Product c{std::vector<int>(a.rows + 1), {}, {}};
  amg::Tally total;
  kernels.count(queue.stream(), a, b, width, c.offsets.data(), &total);
  std::exclusive_scan(c.offsets.begin(), c.offsets.end(), c.offsets.begin(), 0);
  EXPECT_EQ(total.sum, c.offsets.back());
  c.indices.resize(c.offsets.back());
  c.values.resize(c.offsets.back());
  kernels.multiply(queue.stream(), a, b, width, false,
                   {a.rows, b.columns, c.offsets.back(), c.offsets.data(), c.indices.data()},
                   c.indices.data(), c.values.data());
  return c;
}

TEST(MatrixProducts, AgreeWithEachOtherAndWithTheDefinition) {
  const Entries left = with_row_lengths({3, 0, 7, 7, 1, 2}, 7);
  for (const int width : {1, 2, 3, 6}) {
    Entries right{7, 9 * width, {}};
    for (const Entry& entry : with_row_lengths({2, 5, 0, 9, 1, 3, 4}, 9).list) {
      for (int p = 0; p < width; ++p)
        right.list.push_back({entry.row, entry.column * width + p, entry.value + 1.0 * p});
    }
    const Csr<double> a = as_csr<double>(left, Device::cpu());
    const Csr<double> b = as_csr<double>(right, Device::cpu());
    const Product own = multiplied(amg::multigrid_kernels<amg::MatrixProducts<double>>(Queue().stream()),
                                   rows_of(a), rows_of(b), width);
    const Product merged =
        multiplied(amg::MatrixProductsOver<double, HostRows>(), rows_of(a), rows_of(b), width);
    EXPECT_TRUE(own.offsets == merged.offsets && own.indices == merged.indices &&
                own.values == merged.values);

    const Matrix<double> rest =
        reference_product<double>(1, left, as_dense<double>(right), 0, Matrix<double>(6, right.columns));
    for (int i = 0; i < left.rows; ++i) {
      for (int k = own.offsets[i]; k < own.offsets[i + 1]; ++k) rest(i, own.indices[k]) -= own.values[k];
    }
    EXPECT_EQ(std::count(rest.data(), rest.data() + rest.size(), 0.0), rest.size());
  }
}

}  // namespace
}  // namespace felsic::test
