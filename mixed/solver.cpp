#include "core/stopwatch.hpp"
#include "dense/arguments.hpp"
#include "felsic/solve.hpp"
#include "mixed/choice.hpp"
#include "mixed/dense_system.hpp"
#include "mixed/ladder.hpp"

namespace felsic {

using namespace detail;

namespace {

template <class T>
void require_within_reach(Device device, const View<const T>& view, std::string_view name) {
  if (view.memory_location().is_gpu()) require_on(device, view, name);
}

template <class T>
std::unique_ptr<DenseSystem<Inner<T>>> make_system(Stream& stream, View<const T> a, Method method) {
  require(a.rows() + a.columns() <= largest_order, "A is {} x {}, and the limit on their sum is {}", a.rows(),
          a.columns(), largest_order);
  require(method <= Method::qr, "the method {} needs a KrylovSolver", name(method));
  const bool square = a.rows() == a.columns();
  if (method == Method::qr || (method == Method::automatic && !square))
    return make_augmented_system<Inner<T>>(stream);
  require(square, "A is {} x {}, and must be square for the method {}", a.rows(), a.columns(), name(method));
  return make_square_system<Inner<T>>(stream, method);
}

}  // namespace

/// Holds A where the work is done, and translates between the caller's views and the ladder.
template <DoubleScalar T>
class Solver<T>::State {
 public:
  State(View<const T> a, const Options& options)
      : options_(options),
        placement_(choose_queue(options, a.shape(), sizeof(T))),
        shape_(a.shape()),
        uploaded_(stream()),
        b_memory_(stream()),
        x_memory_(stream()),
        system_(make_system(stream(), a, options.method)),
        ladder_(stream(), *system_, options) {}

  [[nodiscard]] Device device() const { return placement_.queue.device(); }

  void factor(View<const T> a) {
    require_size(a, shape_.rows, shape_.columns, "A");
    require_within_reach(device(), a, "A");
    const Stopwatch watch;
    has_matrix_ = false;
    system_->analyse(on_device(a, uploaded_));
    analyse_seconds_ = watch.seconds();
    ladder_.factor(choose_precision(options_, shape_, device()));
    has_matrix_ = true;
  }

  void factor(Matrix<T>&& a) {
    factor(View<const T>(a));
    Matrix<T> taken = std::move(a);
    owned_ = taken.memory_location() == device() ? std::move(taken) : Matrix<T>();
  }

  Report solve(View<const T> b, View<T> x, Op op) {
    require(has_matrix_, "the solver has no matrix, since its last refactor failed");
    require_size(b, op == Op::none ? shape_.rows : shape_.columns, b.columns(), "B");
    require_size<T>(x, op == Op::none ? shape_.columns : shape_.rows, b.columns(), "X");
    require_within_reach(device(), b, "B");
    require_within_reach<T>(device(), x, "X");
    // X is written last and whole, so that it may overlap B and a failure leaves both as they were.
    const View<T> answer = like(x, x_memory_);
    Report report = ladder_.solve(on_device(b, b_memory_), block_of(answer), op);
    copy<T>(placement_.queue, answer, x);
    report.device = device();
    report.device_reason = placement_.reason;
    report.seconds.analyse = analyse_seconds_;
    return report;
  }

 private:
  [[nodiscard]] Stream& stream() const { return placement_.queue.stream(); }

  View<T> like(View<const T> model, Buffer<T>& memory) {
    const Block<T> block = memory.block(model.rows(), model.columns());
    return {block.data, block.rows, block.columns, block.ld(), device()};
  }

  In<Inner<T>> on_device(View<const T> from, Buffer<T>& memory) {
    if (from.memory_location() == device()) return block_of(from);
    const View<T> to = like(from, memory);
    copy(placement_.queue, from, to);
    return block_of(to);
  }

  Options options_;
  Placement placement_;
  Shape shape_;
  bool has_matrix_ = false;
  double analyse_seconds_ = 0;
  Matrix<T> owned_;
  Buffer<T> uploaded_;
  Buffer<T> b_memory_;
  Buffer<T> x_memory_;
  std::unique_ptr<DenseSystem<Inner<T>>> system_;
  Ladder<Inner<T>> ladder_;
};

template <DoubleScalar T>
Solver<T>::Solver(View<const T> a, const Options& options) : state_(std::make_unique<State>(a, options)) {
  state_->factor(a);
}

template <DoubleScalar T>
Solver<T>::Solver(Matrix<T>&& a, const Options& options) : state_(std::make_unique<State>(a, options)) {
  state_->factor(std::move(a));
}

template <DoubleScalar T>
Solver<T>::Solver(Solver&&) noexcept = default;
template <DoubleScalar T>
Solver<T>& Solver<T>::operator=(Solver&&) noexcept = default;
template <DoubleScalar T>
Solver<T>::~Solver() = default;

template <DoubleScalar T>
Report Solver<T>::solve(View<const T> b, View<T> x, Op op) {
  return state_->solve(b, x, op);
}

template <DoubleScalar T>
void Solver<T>::refactor(View<const T> a) {
  state_->factor(a);
}

template <DoubleScalar T>
void Solver<T>::refactor(Matrix<T>&& a) {
  state_->factor(std::move(a));
}

template <DoubleScalar T>
Device Solver<T>::device() const {
  return state_->device();
}

template <DoubleScalar T>
Solution<T> solve(View<const T> a, View<const T> b, Options options) {
  // Found now, a wrong B costs no factorization.
  require_size(b, a.rows(), b.columns(), "B");
  options.expected_rhs = b.columns();
  if (!options.device && !options.queue && !a.memory_location().is_gpu() && b.memory_location().is_gpu()) {
    options.device = b.memory_location();
  }
  auto x = Matrix<T>::uninitialized(a.columns(), b.columns(), b.memory_location());
  Report report = Solver<T>(a, options).solve(b, x);
  return {.x = std::move(x), .report = std::move(report)};
}

#define FELSIC_INSTANTIATE(T) \
  template class Solver<T>;   \
  template Solution<T> solve(View<const T>, View<const T>, Options);
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic
