#include "mixed/solver/direct_driver.hpp"

#include "core/progress.hpp"
#include "core/remedy.hpp"
#include "mixed/solver/least_squares.hpp"
#include "mixed/solver/option_checks.hpp"

namespace felsic::detail {

template <DoubleScalar T>
DirectDriver<T>::DirectDriver(Queue queue, const Route& route, const Options& options,
                              const std::optional<MultigridPlan>& multigrid)
    : queue_(std::move(queue)),
      augmented_(route.method == Method::qr),
      is_by_multigrid_(multigrid.has_value()),
      most_steps_(options.max_iterations),
      a_memory_(queue_.stream()),
      b_memory_(queue_.stream()),
      x_memory_(queue_.stream()) {
  Stream& stream = queue_.stream();
  if (multigrid) {
    sparse_ = make_multigrid_system<Element>(stream, *multigrid, has_null_space(options));
  } else if (route.storage == Storage::dense) {
    const auto foresight = options.precision == Precision::automatic ? Foresight::allowed : Foresight::none;
    dense_ = augmented_ ? make_dense_augmented_system<Element>(stream, options.rcond)
                        : make_dense_square_system<Element>(stream, route.method, foresight);
  } else {
    sparse_ = augmented_ ? make_sparse_augmented_system<Element>(stream, options)
                         : make_sparse_square_system<Element>(stream, options);
  }
  if (const auto* given = std::get_if<View<const T>>(&options.null_space)) {
    null_space_ = std::make_unique<NullSpace<Element>>(queue_, *given);
    deflation_ = std::make_unique<DeflatedFactors<Element>>(stream, system(), *null_space_);
  }
  solver_ = std::make_unique<RefiningSolver<Element>>(stream, system(), options, deflation_.get());
  access_ = std::make_unique<FactorAccess<Element>>(stream, system(), *solver_);
}

template <DoubleScalar T>
void DirectDriver<T>::load(View<const T> a, bool by_rows, Hold hold) {
  const In<Element> stored = on_device(a, a_memory_, hold);
  const In<Element> matrix = by_rows ? stored.transposed() : stored;
  dense_->load(matrix);
  if (null_space_) null_space_->check(matrix);
}

template <DoubleScalar T>
void DirectDriver<T>::load(const Csr<T>& a, Hold hold, std::optional<SymbolicFactorization> first) {
  sparse_->load(a, hold, std::move(first));
  if (null_space_) null_space_->check(sparse_->matrix());
}

template <DoubleScalar T>
View<const T> DirectDriver<T>::own(Matrix<T> a) {
  owned_ = a.memory_location() == queue_.device() ? std::move(a) : Matrix<T>();
  return owned_;
}

// X is written last and whole, so that it may overlap B and a failure leaves both as they were.
template <DoubleScalar T>
template <class Work>
void DirectDriver<T>::through_device(View<const T> b, View<T> x, const Work& work) {
  const View<T> answer = room_like(x, x_memory_);
  const bool is_kept = work(on_device(b, b_memory_, Hold::borrow), block_of(answer));
  Monitor::throw_if_stopped();
  if (is_kept) copy<T>(queue_, answer, x);
}

template <DoubleScalar T>
Report DirectDriver<T>::solve(View<const T> b, View<T> x, Op op, std::optional<double> tolerance,
                              std::string_view remedy) {
  if (null_space_) null_space_->require_known(op);
  Report report;
  through_device(b, x, [&](In<Element> sides, Block<Element> answer) {
    report = augmented_ ? solve_least_squares<Element>(queue_.stream(), system(), *solver_, sides, answer, op,
                                                       tolerance, most_steps_)
                        : solver_->solve(sides, answer, op, tolerance);
    report.remedy = joined_remedies(remedy, report.remedy);
    return !is_by_multigrid_ || is_sound(report);
  });
  return report;
}

template <DoubleScalar T>
void DirectDriver<T>::apply(View<const T> b, View<T> x, Op op) {
  if (null_space_) null_space_->require_known(op);
  through_device(b, x, [&](In<Element> sides, Block<Element> answer) {
    access_->apply(sides, answer, op);
    return true;
  });
}

template <DoubleScalar T>
void DirectDriver<T>::use_cholesky_factor(bool inverse, View<const T> b, View<T> x, Op op,
                                          FactorChoice choice) {
  through_device(b, x, [&](In<Element> sides, Block<Element> answer) {
    access_->use_cholesky_factor(inverse, sides, answer, op, choice);
    return true;
  });
}

template <DoubleScalar T>
View<T> DirectDriver<T>::room_like(View<const T> model, Buffer<T>& memory) {
  const Block<T> block = memory.block(model.rows(), model.columns());
  return {block.data, block.rows, block.columns, block.ld(), queue_.device()};
}

template <DoubleScalar T>
In<DeviceScalar<T>> DirectDriver<T>::on_device(View<const T> from, Buffer<T>& memory, Hold hold) {
  if (hold == Hold::borrow && from.memory_location() == queue_.device()) return block_of(from);
  const View<T> to = room_like(from, memory);
  copy(queue_, from, to);
  return block_of(to);
}

template class DirectDriver<double>;
template class DirectDriver<std::complex<double>>;

}  // namespace felsic::detail
