#include "testing/properties/trials.hpp"

#include <iostream>

#include "felsic/felsic.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "testing/properties/compressed.hpp"
#include "testing/properties/hard_problem.hpp"
#include "testing/properties/least_squares_trial.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using detail::text;

std::string summary(const Report& report) {
  return text("{} \"{}\" by {} in {}, ill_conditioned {}, fallback \"{}\", {} steps and {} of GMRES",
              name(report.status), report.reason, name(report.method), name(report.factor_precision),
              report.ill_conditioned, report.fallback, report.iterations, report.gmres_iterations);
}

template <Scalar T>
class Trial {
 public:
  Trial(Dice& dice, const Setting& setting, const Mould& mould)
      : dice_(dice), setting_(setting), mould_(mould) {}

  Finding direct(bool sparse) {
    Options options{.device = setting_.device, .precision = draw_precision()};
    options.best_if_singular = dice_.aside(4).chance(0.8);
    options.one_shot = setting_.multigrid;
    if (dice_.chance(0.4) && !setting_.hard && !setting_.multigrid) {
      options.method = mould_.form == Form::rectangle ? Method::qr
                       : mould_.form == Form::hermitian
                           ? dice_.one_of({Method::cholesky, Method::cholesky, Method::lu})
                           : dice_.one_of({Method::lu, Method::qr});
      if (mould_.form == Form::hermitian && dice_.aside(41).chance(0.4)) options.method = Method::ldlt;
    }
    const bool by_qr = options.method == Method::qr || mould_.rows != mould_.columns;
    if (sparse && by_qr && !detail::suitesparse::has_qr()) sparse = false;
    dice_.noted("method", name(options.method));
    // Small matrices get fronts on the CPU only from a named ordering.
    if (sparse && !by_qr && !mould_.structured && !setting_.multigrid &&
        dice_.noted("in fronts", dice_.aside(19).chance(0.5)))
      options.ordering = Ordering::amd;
    if (dice_.noted("forward", dice_.chance(0.3) && !setting_.multigrid))
      options.accuracy = Accuracy::forward;
    if (dice_.chance(0.08)) options.tolerance = dice_.noted("tolerance", dice_.one_of({1e-6, 1e-12, 1e-16}));
    if (dice_.chance(0.05)) options.max_iterations = dice_.noted("max_iterations", dice_.from(1, 6));

    // A solver that is used again must forget its earlier matrices, refused ones too.
    std::optional<Solver<T>> solver;
    Matrix<T> borrowed;
    for (int rounds = dice_.one_of({1, 1, 1, 2, 3});;) {
      draw(dice_.one_of({Op::none, Op::none, Op::transpose, Op::adjoint}));
      Dice aside = dice_.aside(2);
      if (mould_.form == Form::hermitian && dice_.noted("rounded asymmetrically", aside.chance(0.3)))
        round_asymmetrically(aside, problem_);
      const Finding finding = guarded([&] {
        const auto take = [&](const auto& a) {
          solver ? solver->refactor(a) : void(solver.emplace(a, options));
        };
        const bool by_rows = !sparse && dice_.noted("by rows", dice_.chance(0.2));
        borrowed = placed(applied<Z>(by_rows ? Op::transpose : Op::none, problem_.a));
        if (sparse)
          take(draw_sparse());
        else if (by_rows)
          take(ByRows<T>(borrowed));
        else
          take(View<const T>(borrowed));
        const auto solve = [&](View<const T> b, View<T> x) { return solver->solve(b, x, problem_.op); };
        if (dice_.noted("solved twice", dice_.chance(0.1))) solve_another(*solver);
        const auto [x, report] = solve_with_aliases(solve);
        return described(judge_direct(problem_, options, report, x), report);
      });
      if (finding.is_fault() || --rounds == 0) return finding;
      dice_.noted("then", "refactor");
    }
  }

  Finding krylov() {
    using enum Method;
    KrylovOptions<T> options{.device = setting_.device, .precision = draw_precision()};
    options.method = dice_.one_of({Method::automatic, cg, minres, bicgstab, gmres, idr});
    options.preconditioner =
        dice_.one_of({Preconditioner::automatic, Preconditioner::none, Preconditioner::jacobi,
                      Preconditioner::block_jacobi, Preconditioner::ilu0, Preconditioner::ic0});
    if (setting_.multigrid) options.preconditioner = Preconditioner::amg;
    dice_.noted("method", name(options.method));
    dice_.noted("preconditioner", name(options.preconditioner));
    options.tolerance = dice_.noted("tolerance", dice_.one_of({1e-4, 1e-10, 1e-10, 1e-13, 1e-16, 0.0}));
    options.max_iterations = dice_.noted("max_iterations", dice_.one_of({3, 150, 150, 150}));
    options.restart = dice_.one_of({5, 30});
    options.shadow_dimension = dice_.one_of({1, 4});
    options.block_size = dice_.one_of({1, 3, 8, 32});
    options.use_guess = dice_.noted("guess", dice_.chance(0.15));
    Dice aside = dice_.aside(1);
    if (dice_.noted("no tolerance", aside.chance(0.4))) options.tolerance = default_tolerance;
    const bool needs_hermitian =
        options.method == cg || options.method == minres || options.preconditioner == Preconditioner::ic0;
    const bool suits = (mould_.form == Form::hermitian || !needs_hermitian) && options.tolerance >= 1e-13 &&
                       options.max_iterations > 3 && !options.use_guess;
    draw(Op::none);
    if (dice_.noted("penalty rows", aside.chance(0.2))) {
      add_penalties(aside);
      // Only a preconditioner that scales the rows can be asked to see past them.
      problem_.graded |=
          options.preconditioner == Preconditioner::none || options.tolerance != default_tolerance;
    }
    // IC(0) is positive definite, and follows the sign of A only for CG and MINRES.
    const bool may_negate = options.preconditioner != Preconditioner::ic0 || options.method == cg ||
                            options.method == minres || options.method == automatic;
    if (dice_.noted("negated", aside.chance(0.25) && may_negate)) {
      for (Index i = 0; i < problem_.a.size(); ++i) problem_.a[i] = -problem_.a[i];
    }
    return guarded([&] {
      KrylovSolver<T> solver(draw_sparse(), options);
      if (dice_.noted("solved twice", dice_.chance(0.1))) solve_another(solver);
      const auto [x, report] =
          solve_with_aliases([&](View<const T> b, View<T> x) { return solver.solve(b, x); });
      return described(judge_krylov(problem_, options.tolerance, suits, report, x), report);
    });
  }

  /// gesv, posv or gels, as the form suggests.
  Finding driver() {
    const bool by_qr = mould_.form == Form::rectangle;
    problem_ = draw_problem(dice_, mould_, by_qr && dice_.chance(0.5) ? Op::adjoint : Op::none);
    const Queue queue(setting_.device);
    const Index count = problem_.b.columns();
    const Matrix<T> a = converted<T, Z>(problem_.a).to(setting_.device);
    const Matrix<T> b(std::max(mould_.rows, mould_.columns), count, setting_.device);
    const bool with_nan = dice_.noted("NaN in B", dice_.chance(0.03)) && problem_.a.size() > 0 &&
                          spoil(dice_, problem_.b, mould_.complex, NAN);
    copy<T>(queue, converted<T, Z>(problem_.b), b.block(0, 0, problem_.b.rows(), count));
    const Index info = by_qr ? gels<T>(queue, problem_.op, a, b)
                       : mould_.form == Form::hermitian
                           ? posv<T>(queue, dice_.one_of({Uplo::lower, Uplo::upper}), a, b)
                           : gesv<T>(queue, a, Matrix<int>(a.rows(), 1, setting_.device), b);
    const Matrix<Z> whole = fetched(b);
    if (!with_nan) return judge_driver(problem_, mould_.single, info, whole.block(0, 0, unknowns(), count));
    if (info == 0 && all_finite(whole)) return {Verdict::false_success, "a NaN in B left no trace"};
    return {Verdict::reported_failure};
  }

  /// gesv or posv on a batch, in which some matrices hold NaN or infinity and must not disturb the others.
  Finding batch() {
    problem_ = draw_problem(dice_, mould_, Op::none);
    const Index n = mould_.rows;
    const Index width = problem_.b.columns();
    const Index count = dice_.noted("count", dice_.from(1, 9));
    const Index own = dice_.from(0, count - 1);
    const Matrix<Z> all_a(n, n * count);
    const Matrix<Z> all_b(n, width * count);
    for (Index k = 0; k < count; ++k) {
      copy<Z>(Queue(), problem_.a, all_a.block(0, k * n, n, n));
      copy<Z>(Queue(), problem_.b, all_b.block(0, k * width, n, width));
      if (k != own)
        spoil(dice_, all_a.block(0, k * n, n, n), mould_.complex, dice_.one_of<double>({NAN, INFINITY, 0}));
    }
    const Queue queue(setting_.device);
    const Matrix<T> a = converted<T, Z>(all_a).to(setting_.device);
    const Matrix<T> b = converted<T, Z>(all_b).to(setting_.device);
    const Matrix<int> pivots(n, count, setting_.device);
    const Matrix<int> info(count, 1, setting_.device);
    const auto batch_of = [&]<class E>(const Matrix<E>& all) {
      const Index each = all.columns() / count;
      return Batch<E>(all.block(0, 0, n, each), each * all.rows(), count);
    };
    if (mould_.form == Form::hermitian)
      batched::posv<T>(queue, dice_.one_of({Uplo::lower, Uplo::upper}), batch_of(a), batch_of(b), info);
    else
      batched::gesv<T>(queue, batch_of(a), batch_of(pivots), batch_of(b), info);
    queue.synchronize();
    const Matrix<Z> x = fetched(b.block(0, own * width, n, width));
    const Index code = info.to(Device::cpu())[own];
    if (code != 0 && x.size() > 0 && all_finite(x))
      return {Verdict::other_fault, "info is not 0, and X is not NaN"};
    return judge_driver(problem_, mould_.single, code, x);
  }

 private:
  [[nodiscard]] Index unknowns() const { return problem_.op == Op::none ? mould_.columns : mould_.rows; }
  Device draw_place() { return dice_.chance(0.5) ? Device::cpu() : setting_.device; }
  Matrix<T> placed(View<const Z> a) { return converted<T>(a).to(draw_place()); }
  Csr<T> draw_sparse() {
    const Csr<T> a = compressed<T>(converted<T, Z>(problem_.a), dice_.chance(0.5));
    return a.to(draw_place());
  }

  [[nodiscard]] Matrix<Z> fetched(View<const T> x) const {
    Matrix<Z> result = converted<Z, T>(x.to(Device::cpu()));
    if (setting_.verbose) {
      print("A", problem_.a);
      print("B", problem_.b);
      print("X", result);
    }
    return result;
  }

  Precision draw_precision() {
    const Precision precision = dice_.one_of({Precision::mixed, Precision::mixed, Precision::mixed,
                                              Precision::double_precision, Precision::automatic});
    dice_.noted("precision", precision == Precision::mixed       ? "mixed"
                             : precision == Precision::automatic ? "auto"
                                                                 : "double");
    return precision;
  }

  void draw(Op op) {
    dice_.noted("op", op == Op::none ? "none" : op == Op::transpose ? "transpose" : "adjoint");
    problem_ = (setting_.hard ? draw_hard_problem : draw_problem)(dice_, mould_, op);
    if (dice_.chance(0.03)) {
      const View<Z> victim = dice_.chance(0.5) ? problem_.a : problem_.b;
      spoil(dice_, victim, mould_.complex,
            dice_.noted("holds", dice_.one_of<double>({NAN, INFINITY, -INFINITY})));
    }
  }

  /// Fixes some unknowns by multiplying their entries of the diagonal and of B, as finite-element codes do.
  void add_penalties(Dice& dice) {
    const double penalty = dice.one_of({1e8, 1e12, 1e30});
    for (Index i = 0; i < problem_.a.rows(); ++i) {
      if (!dice.chance(0.2)) continue;
      problem_.a(i, i) *= penalty;
      for (Index j = 0; j < problem_.b.columns(); ++j) problem_.b(i, j) *= penalty;
    }
  }

  /// NaN and infinity must be refused, and nothing else.
  Finding guarded(const std::function<Finding()>& solve_and_judge) {
    const bool finite = all_finite(problem_.a) && all_finite(problem_.b);
    try {
      const Finding finding = solve_and_judge();
      return finite ? finding : Finding{Verdict::false_success, "NaN or infinity was not refused"};
    } catch (const Error& error) {
      if (!finite && error.code() == ErrorCode::invalid_argument) return {Verdict::refused};
      return {Verdict::other_fault, text("it threw \"{}\"", error.what())};
    }
  }

  /// Leaves the solver with whatever it keeps from one solve to the next.
  template <class AnySolver>
  void solve_another(AnySolver& solver) {
    const Matrix<T> b(mould_.rows, 1);
    if (b.size() > 0) b[0] = 1;
    [[maybe_unused]] const Report unjudged = solver.solve(b, Matrix<T>(mould_.columns, 1));
  }

  /// X is apart from B, or begins where B does, or overlaps it from a row further on.
  template <class Solve>
  std::pair<Matrix<Z>, Report> solve_with_aliases(const Solve& solve) {
    const View<const Z> given = problem_.b;
    const Index room = std::max(given.rows(), unknowns()) + 1;
    const Index offset = dice_.noted("X from B's row", dice_.one_of<Index>({room, room, room, 0, 0, 1}));
    const Matrix<Z> start = converted<Z, T>(uniform<T>(2 * room, given.columns()));
    copy(Queue(), given, start.block(0, 0, given.rows(), given.columns()));
    const Matrix<T> both = placed(start);
    const View<T> x = both.block(offset, 0, unknowns(), given.columns());
    Report report = solve(both.block(0, 0, given.rows(), given.columns()), x);
    return {fetched(x), std::move(report)};
  }

  static Finding described(Finding finding, const Report& report) {
    if (!finding.why.empty()) finding.why += "; the report says " + summary(report);
    finding.solver = name(report.method);
    return finding;
  }

  Dice& dice_;
  const Setting& setting_;
  Mould mould_;
  Problem problem_;
};

Finding run_hard_trial(Dice& dice, const Setting& setting) {
  const bool sparse = dice.noted("sparse", dice.chance(0.5));
  Mould mould = draw_mould(dice, dice.noted("Hermitian", dice.chance(0.5)) ? Form::hermitian : Form::square,
                           false, setting.largest);
  mould.rows = mould.columns = std::max<Index>(mould.rows, 2);
  Finding finding = mould.complex ? Trial<Z>(dice, setting, mould).direct(sparse)
                                  : Trial<double>(dice, setting, mould).direct(sparse);
  finding.solver = text("{} {}", sparse ? "sparse" : "dense", finding.solver);
  return finding;
}

Finding run_structured_trial(Dice& dice, const Setting& setting) {
  Mould mould = draw_mould(dice, dice.noted("Hermitian", dice.chance(0.2)) ? Form::hermitian : Form::square,
                           false, setting.largest);
  mould.structured = true;
  Finding finding = mould.complex ? Trial<Z>(dice, setting, mould).direct(true)
                                  : Trial<double>(dice, setting, mould).direct(true);
  finding.solver = "sparse " + finding.solver;
  return finding;
}

Finding run_multigrid_trial(Dice& dice, Setting setting) {
  const bool iterates = dice.noted("by a Krylov method", dice.chance(0.4));
  setting.hard = dice.noted("hard", !iterates && dice.chance(0.4));
  const bool is_hermitian = dice.noted("Hermitian", !iterates || dice.chance(0.5));
  Mould mould = draw_mould(dice, is_hermitian ? Form::hermitian : Form::square, false, setting.largest);
  mould.rows = mould.columns = std::max<Index>(mould.rows, setting.hard ? 2 : 0);
  const auto run = [&]<Scalar T>(Trial<T> trial) { return iterates ? trial.krylov() : trial.direct(true); };
  Finding finding =
      mould.complex ? run(Trial<Z>(dice, setting, mould)) : run(Trial<double>(dice, setting, mould));
  finding.solver = text("{} {}", iterates ? "krylov" : "one-shot", finding.solver);
  return finding;
}

}  // namespace

void print(std::string_view name, View<const Z> a) {
  std::cout << name << " = [\n";
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.columns(); ++j)
      std::cout << text(" {}{},", a(i, j).real(), a(i, j).imag() == 0 ? "" : text("{:+}j", a(i, j).imag()));
    std::cout << '\n';
  }
  std::cout << "]\n";
}

Finding run_trial(Dice& dice, const Setting& setting) {
  if (setting.multigrid) return run_multigrid_trial(dice, setting);
  if (setting.structured) return run_structured_trial(dice, setting);
  if (setting.hard) return run_hard_trial(dice, setting);
  using Family = std::string_view;
  const Family family =
      dice.noted("solver", dice.one_of<Family>({"dense", "dense", "dense", "dense", "sparse", "sparse",
                                                "sparse", "krylov", "krylov", "driver", "batched"}));
  const bool square = family == "krylov" || family == "batched";
  const Form form =
      dice.one_of({Form::square, Form::hermitian, square ? Form::hermitian : Form::rectangle, Form::square});
  dice.noted("Hermitian", form == Form::hermitian);
  const bool plain = family == "driver" || family == "batched";
  const Mould mould =
      draw_mould(dice, form, plain && dice.noted("single", dice.chance(0.5)), setting.largest);
  const auto run = [&]<Scalar T>(Trial<T> trial) {
    if constexpr (DoubleScalar<T>) {
      if (!plain) return family == "krylov" ? trial.krylov() : trial.direct(family == "sparse");
    }
    Finding finding = family == "driver" ? trial.driver() : trial.batch();
    finding.solver = form == Form::rectangle ? "gels" : form == Form::hermitian ? "posv" : "gesv";
    return finding;
  };
  Finding finding = mould.single ? (mould.complex ? run(Trial<std::complex<float>>(dice, setting, mould))
                                                  : run(Trial<float>(dice, setting, mould)))
                                 : (mould.complex ? run(Trial<Z>(dice, setting, mould))
                                                  : run(Trial<double>(dice, setting, mould)));
  finding.solver = text("{} {}", family, finding.solver);

  // A rectangle that has passed is followed by one whose rank and solution are known, and counts as that.
  Dice aside = dice.aside(3);
  if (!plain && form == Form::rectangle && !finding.is_fault() && aside.chance(0.6)) {
    finding = run_least_squares_trial(aside, setting, family == "sparse");
    dice.noted("then", aside.record());
  }
  return finding;
}

}  // namespace felsic::test
