// LAPACK's drivers, batches, conversions and files. Those that work in place get copies.
#include <unistd.h>

#include "felsic/felsic.hpp"
#include "testing/resources/driver.hpp"

namespace felsic::test {
namespace {

using Work = decltype(Driver::work);
/// Overwrites B with X, and returns `info`.
using InPlace = Index (*)(const Queue& queue, View<double> a, View<int> pivots, View<double> b);

Work in_place(InPlace routine) {
  return [=](const Problem& problem, Caller& caller) {
    const auto a = problem.dense.to(caller.device);
    const auto b = caller.b().to(caller.device);
    const Vector<int> pivots(a.columns(), caller.device);
    if (routine(caller.queue(), a, pivots, b) != 0) throw BrokenPromise{"info is not 0"};
    copy<double>(caller.queue(), b.block(0, 0, a.columns(), b.columns()), caller.x());
  };
}

Index by_getri(const Queue& queue, View<double> a, View<int> pivots, View<double> b) {
  Index info = getrf(queue, a, pivots);
  info += getri<double>(queue, a, pivots);
  gemv<double>(queue, Op::none, 1, a, b.to(queue.device()), 0, b);
  return info;
}

Index by_potri(const Queue& queue, View<double> a, View<int> /*pivots*/, View<double> b) {
  Index info = potrf(queue, Uplo::lower, a);
  info += potri(queue, Uplo::lower, a);
  hemv<double>(queue, Uplo::lower, 1, a, b.to(queue.device()), 0, b);
  return info;
}

Index by_sytrf(const Queue& queue, View<double> a, View<int> pivots, View<double> b) {
  const Index info = sytrf(queue, Uplo::upper, a, pivots);
  sytrs<double>(queue, Uplo::upper, a, pivots, b);
  return info;
}

/// Solves so many copies of the system, and answers with the last.
Work in_batch(Index count, bool by_cholesky) {
  return [=](const Problem& problem, Caller& caller) {
    const Queue& queue = caller.queue();
    const Index n = problem.unknowns();
    const auto systems = Matrix<double>::uninitialized(n, (n + 1) * count, caller.device);
    const Matrix<int> pivots(n, count, caller.device);
    const Vector<int> info(count, caller.device);
    const Batch<double> a(systems.block(0, 0, n, n), n * (n + 1), count);
    const Batch<double> b(systems.block(0, n, n, 1), n * (n + 1), count);
    batched::lacpy<double>(queue, Part::whole, {problem.dense.to(caller.device), 0, count}, a);
    batched::lacpy<double>(queue, Part::whole, {caller.b().to(caller.device), 0, count}, b);
    if (by_cholesky)
      batched::posv(queue, Uplo::lower, a, b, info);
    else
      batched::gesv(queue, a, Batch<int>(pivots.block(0, 0, n, 1), n, count), b, info);
    copy<double>(queue, systems.block(0, systems.columns() - 1, n, 1), caller.x());
  };
}

/// The checked solver, with a last member that is singular, so that it also takes its retry.
Work in_checked_batch(Index count) {
  return [=](const Problem& problem, Caller& caller) {
    const Queue& queue = caller.queue();
    const Index n = problem.unknowns();
    const Matrix<double> systems(n, (n + 2) * (count + 1), caller.device);
    const auto part = [&](Index first, Index columns, Index members) {
      return Batch<double>(systems.block(0, first, n, columns), n * (n + 2), members);
    };
    const Vector<batched::MemberReport> reports(count + 1, caller.device);
    batched::lacpy<double>(queue, Part::whole, {problem.dense.to(caller.device), 0, count},
                           part(0, n, count));
    batched::lacpy<double>(queue, Part::whole, {caller.b().to(caller.device), 0, count + 1},
                           part(n, 1, count + 1));
    const batched::Summary summary = batched::solve<double>(
        queue, part(0, n, count + 1), part(n, 1, count + 1), part(n + 1, 1, count + 1), reports);
    if (summary.unsolved != 1) throw BrokenPromise{"only the zero matrix is singular"};
    copy<double>(queue, systems.block(0, n + 1, n, 1), caller.x());
  };
}

template <class Stored>
void answer_with_product(const Stored& a, Caller& caller) {
  const auto b = caller.b().to(caller.device);
  const Vector<double> x(a.rows(), caller.device);
  if constexpr (std::is_same_v<Stored, Csr<double>>)
    multiply<double>(caller.queue(), 1, a, b, 0, x);
  else
    gemv<double>(caller.queue(), Op::none, 1, a, b, 0, x);
  copy<double>(caller.queue(), x, caller.x());
}

void through_single(const Problem& problem, Caller& caller) {
  answer_with_product(convert<double, float>(convert<float, double>(problem.dense.to(caller.device))),
                      caller);
}

void through_formats(const Problem& problem, Caller& caller) {
  const Csr<double> a = problem.sparse->to(caller.device);
  (void)convert<float>(a);
  answer_with_product(to_csr(to_csc(to_csr(to_sliced_ell(to_csr(to_coo(a)))))), caller);
}

/// An empty folder for this thread. Its name is kept, since removing it must need no memory.
class Folder {
 public:
  Folder() {
    if (mkdtemp(name_.data()) == nullptr) throw BrokenPromise{"no folder can be made"};
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    unlink(file_.c_str());
    if (rmdir(name_.c_str()) != 0) ADD_FAILURE() << "a file was left in " << name_;
  }

  const std::string& file(const char* name) { return file_ = name_ + '/' + name; }

 private:
  std::string name_ = std::filesystem::temp_directory_path() / "felsic-XXXXXX";
  std::string file_;
};

Driver through_file(const char* name, const Shared& given) {
  const auto work = [name](const Problem& problem, Caller& caller) {
    Folder folder;
    const std::string& file = folder.file(name);
    if (problem.sparse) {
      write(file, problem.sparse->to(caller.device));
      answer_with_product(read_sparse<double>(file).to(caller.device), caller);
    } else {
      write<double>(file, problem.dense.to(caller.device));
      answer_with_product(read_dense<double>(file).to(caller.device), caller);
    }
  };
  return {std::string("the file ") + name, given, work, {}, Driver::Kind::product};
}

}  // namespace

std::vector<Driver> routine_drivers(const Stock& stock) {
  // Too large for the CPU's plain loops, so that each thread calls kernels.
  const Shared member = problem_of(benign(34, 34));
  const Shared tiny = problem_of(benign(4, 4));
  return {
      {"gesv", stock.indefinite, in_place(gesv<double>)},
      {"posv", stock.definite,
       in_place([](auto& queue, auto a, auto, auto b) { return posv(queue, Uplo::upper, a, b); })},
      {"gels", stock.tall,
       in_place([](auto& queue, auto a, auto, auto b) { return gels(queue, Op::none, a, b); })},
      {"getri", stock.indefinite, in_place(by_getri)},
      {"potri", stock.definite, in_place(by_potri)},
      {"sytrf", stock.definite, in_place(by_sytrf)},
      {"batched gesv", member, in_batch(stock.sizes.batch, false)},
      {"batched posv", member, in_batch(stock.sizes.batch, true)},
      {"batched solve", member, in_checked_batch(stock.sizes.batch)},
      {"dense conversions", stock.definite, through_single, {}, Driver::Kind::product},
      {"sparse conversions", stock.drifting_grid, through_formats, {}, Driver::Kind::product},
      through_file("dense.mtx", tiny),
      through_file("dense.csv", tiny),
      through_file("dense.npy", tiny),
      through_file("sparse.mtx.gz", stock.drifting_grid),
#if FELSIC_READS_ARCHIVES
      through_file("sparse.npz", stock.drifting_grid),
#endif
#if FELSIC_READS_MATLAB
      through_file("sparse.mat.gz", stock.drifting_grid),
#endif
  };
}

}  // namespace felsic::test
