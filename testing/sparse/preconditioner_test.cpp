// The preconditioners as objects, apart from any solve.
#include "sparse/precond/factory.hpp"
#include "testing/sparse/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

template <class T>
using InverseOf = detail::ApproximateInverse<detail::DeviceScalar<T>>;

template <class T>
std::unique_ptr<InverseOf<T>> new_inverse(Preconditioner kind, bool wants_definite = false) {
  return detail::make_preconditioner<detail::DeviceScalar<T>>(
      kind, {.wants_definite = wants_definite, .block_size = 4});
}

/// M⁻¹ from, on the CPU.
template <class T>
Matrix<T> image_under(InverseOf<T>& inverse, const Queue& queue, const Matrix<T>& from) {
  const Matrix<T> source = from.to(queue.device());
  Matrix<T> image(from.rows(), 1, queue.device());
  inverse.apply(queue.stream(), detail::block_of(source).data, detail::block_of(image).data);
  queue.synchronize();
  return image.to(Device::cpu());
}

template <class T>
std::string remedy_of(const InverseOf<T>& inverse) {
  Report report;
  report.remedy = "stale";
  inverse.describe(report);
  return report.remedy;
}

/// But for multigrid, which takes only vectors in double precision and has tests of its own.
std::vector<Preconditioner> built_from_a_matrix() {
  std::vector<Preconditioner> kinds;
  for (const PreconditionerInfo& row : preconditioners()) {
    if (row.needs_matrix && row.value != Preconditioner::amg) kinds.push_back(row.value);
  }
  return kinds;
}

using Preconditioners = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Preconditioners);

TEST_P(Preconditioners, EachInvertsAMatrixOfItsOwnForm) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Preconditioner kind : built_from_a_matrix()) {
      const Entries a = kind == Preconditioner::jacobi ? diagonal({2, -4, 3, 5}) : block_diagonal(22, 4);
      const auto inverse = new_inverse<T>(kind);
      inverse->set_up(queue.stream(), as_csr<T>(a, device()));
      const Matrix<T> x = uniform<T>(a.rows, 1);
      EXPECT_TRUE(near<T>(image_under<T>(*inverse, queue, reference_product<T>(1, a, x, 0, x)), x, 10))
          << name(kind);
      EXPECT_EQ(remedy_of<T>(*inverse), "");
    }
  });
}

TEST_P(Preconditioners, AnUpdateEqualsAFreshSetUp) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Preconditioner kind : built_from_a_matrix()) {
      for (const bool lacks_diagonal : {false, true}) {
        SCOPED_TRACE(std::string(name(kind)) + (lacks_diagonal ? ", with a gap in the diagonal" : ""));
        const auto with_shift = [&](double shift) {
          Entries a = on_grid({.points = {6, 5, 1}, .shift = shift});
          if (lacks_diagonal) std::erase_if(a.list, [](const Entry& e) { return e.row + e.column == 0; });
          return as_csr<T>(a, device());
        };
        const auto updated = new_inverse<T>(kind);
        updated->set_up(queue.stream(), with_shift(0));
        // The first shift makes A indefinite, so that IC(0) needs a remedy and then no longer does.
        for (const double shift : {-3.0, 1.0}) {
          updated->update(queue.stream(), with_shift(shift));
          const auto fresh = new_inverse<T>(kind);
          fresh->set_up(queue.stream(), with_shift(shift));
          const Matrix<T> x = uniform<T>(30, 1);
          EXPECT_TRUE(same_bits<T>(image_under<T>(*updated, queue, x), image_under<T>(*fresh, queue, x)));
          EXPECT_EQ(remedy_of<T>(*updated), remedy_of<T>(*fresh));
        }
      }
    }
  });
}

TEST_P(Preconditioners, EachNamesTheRowThatNeededARemedy) {
  const Queue queue(device());
  for (const Preconditioner kind : built_from_a_matrix()) {
    const auto inverse = new_inverse<double>(kind);
    inverse->set_up(queue.stream(), as_csr<double>(diagonal({1, 2, 0, 4}), device()));
    EXPECT_TRUE(remedy_of<double>(*inverse).starts_with("the pivot in row 3 ")) << name(kind);
  }
}

TEST_P(Preconditioners, BytesIsAboutTheMemoryThatIsKept) {
  const Queue queue(device());
  const auto a = as_csr<double>(on_grid(), device());
  queue.stream().result_slot<Index>();
  for (const Preconditioner kind : built_from_a_matrix()) {
    const auto inverse = new_inverse<double>(kind);
    const double estimate = inverse->bytes(static_cast<double>(a.rows()), static_cast<double>(a.entries()));
    // The first set-up may grow the stream's own workspace.
    new_inverse<double>(kind)->set_up(queue.stream(), a);
    const std::size_t before = device().backend().bytes_in_use();
    inverse->set_up(queue.stream(), a);
    const auto kept = static_cast<double>(device().backend().bytes_in_use() - before);
    EXPECT_LE(kept, estimate) << name(kind);
    EXPECT_GE(kept, 0.8 * estimate) << name(kind);
  }
}

TEST_P(Preconditioners, ThoseThatSayTheyAreDefiniteAre) {
  const Queue queue(device());
  for (const Preconditioner kind : built_from_a_matrix()) {
    const auto inverse = new_inverse<double>(kind, true);
    EXPECT_EQ(inverse->is_definite(), info(kind).is_definite) << name(kind);
    inverse->set_up(queue.stream(), as_csr<double>(diagonal({2, -4}), device()));
    const Matrix<double> image = image_under<double>(*inverse, queue, Vector<double>{0, 1});
    EXPECT_EQ(image[1] > 0, inverse->is_definite()) << name(kind);
  }
  EXPECT_FALSE(new_inverse<double>(Preconditioner::jacobi, false)->is_definite());
}

TEST(PreconditionerFactory, WrapsTheCallersFunction) {
  const Queue queue(Device::cpu());
  const auto inverse = detail::make_preconditioner<double>(
      Preconditioner::own, {.own = [](const double* from, double* to) { to[0] = 3 * from[0]; }});
  inverse->set_up(queue.stream(), as_csr<double>(diagonal({1}), Device::cpu()));
  inverse->update(queue.stream(), as_csr<double>(diagonal({7}), Device::cpu()));
  EXPECT_EQ(image_under<double>(*inverse, queue, Vector<double>{2})[0], 6);
  EXPECT_EQ(inverse->bytes(100, 500), 0);
  EXPECT_FALSE(inverse->is_definite());
  EXPECT_EQ(remedy_of<double>(*inverse), "");
}

TEST(PreconditionerFactory, MakesNothingForNoneAndRefusesAutomatic) {
  EXPECT_EQ(new_inverse<double>(Preconditioner::none), nullptr);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "preconditioner auto",
                     [] { new_inverse<double>(Preconditioner::automatic); }));
}

}  // namespace
}  // namespace felsic::test
