// The iterative solvers, their options and their reports.
#include "interfaces/magma/options.hpp"
#include "interfaces/magma/sparse/jacobi.hpp"
#include "interfaces/magma/sparse/product.hpp"

namespace felsic::magma {
namespace {

template <class T>
using InDouble = std::conditional_t<std::floating_point<T>, double, std::complex<double>>;

struct Kind {
  const char* name;
  magma_solver_type solver;
  std::optional<Method> method{};
  /// Of a method, `automatic` if it takes one and else `none`.
  Preconditioner preconditioner = Preconditioner::automatic;
};

constexpr std::array kinds = std::to_array<Kind>({
    {"CG", Magma_CG, Method::cg, Preconditioner::none},
    {"CGMERGE", Magma_CGMERGE, Method::cg, Preconditioner::none},
    {"PCG", Magma_PCG, Method::cg},
    {"PCGMERGE", Magma_PCGMERGE, Method::cg},
    {"BICGSTAB", Magma_BICGSTAB, Method::bicgstab, Preconditioner::none},
    {"BICGSTABMERGE", Magma_BICGSTABMERGE, Method::bicgstab, Preconditioner::none},
    {"BICGSTABMERGE2", Magma_BICGSTABMERGE2, Method::bicgstab, Preconditioner::none},
    {"PBICGSTAB", Magma_PBICGSTAB, Method::bicgstab},
    {"PBICGSTABMERGE", Magma_PBICGSTABMERGE, Method::bicgstab},
    {"GMRES", Magma_GMRES, Method::gmres},
    {"PGMRES", Magma_PGMRES, Method::gmres},
    {"IDR", Magma_IDR, Method::idr, Preconditioner::none},
    {"IDRMERGE", Magma_IDRMERGE, Method::idr, Preconditioner::none},
    {"PIDR", Magma_PIDR, Method::idr},
    {"PIDRMERGE", Magma_PIDRMERGE, Method::idr},
    {"ITERREF", Magma_ITERREF, Method::automatic},
    {"NONE", Magma_NONE, {}, Preconditioner::none},
    {"JACOBI", Magma_JACOBI, {}, Preconditioner::jacobi},
    {"VBJACOBI", Magma_VBJACOBI, {}, Preconditioner::block_jacobi},
    {"ILU", Magma_ILU, {}, Preconditioner::ilu0},
    {"ICC", Magma_ICC, {}, Preconditioner::ic0},
    {"AMG", Magma_AMG, {}, Preconditioner::amg},
});

const Kind& kind_of(magma_solver_type solver) {
  const auto* kind = std::ranges::find(kinds, solver == 0 ? Magma_NONE : solver, &Kind::solver);
  if (kind == kinds.end()) unsupported("solver or preconditioner " + std::to_string(solver));
  return *kind;
}

std::string name_of(magma_solver_type solver) {
  const auto* kind = std::ranges::find(kinds, solver == 0 ? Magma_NONE : solver, &Kind::solver);
  return kind != kinds.end() ? kind->name : std::to_string(solver);
}

/// The form of a method that takes a preconditioner.
magma_solver_type preconditioned(const Kind& plain) {
  const auto* found = std::ranges::find_if(
      kinds, [&](const Kind& kind) { return kind.name[0] == 'P' && kind.method == plain.method; });
  return plain.name[0] == 'P' || found == kinds.end() ? plain.solver : found->solver;
}

template <class T, class SolverPar, class Precond>
KrylovOptions<T> options_for(const SolverPar& solver, const Precond& precond) {
  const Kind& outer = kind_of(solver.solver);
  if (!outer.method && solver.solver != Magma_JACOBI) unsupported(std::string("solver ") + outer.name);
  KrylovOptions<T> options{.method = outer.method.value_or(Method::automatic),
                           .preconditioner = outer.preconditioner,
                           .use_guess = true,
                           .last_iterate = true};
  if (solver.maxiter > 0) options.max_iterations = solver.maxiter;
  if (solver.restart > 0) options.restart = solver.restart;
  // IDR's s comes in `restart`, whose default is meant for GMRES.
  constexpr int largest_shadow = 16;
  if (solver.restart > 0 && solver.restart <= largest_shadow) options.shadow_dimension = solver.restart;
  const bool refines = solver.solver == Magma_ITERREF;
  if (refines) options.precision = Precision::mixed;
  if (refines && solver.maxiter > 0)
    options.max_iterations = Index{solver.maxiter} * std::max(precond.maxiter, 1);
  if (outer.preconditioner != Preconditioner::automatic) return options;

  const Kind& inner = kind_of(precond.solver);
  if (inner.method && !refines) unsupported(std::string("preconditioner ") + inner.name);
  options.method = inner.method.value_or(options.method);
  options.preconditioner = inner.preconditioner;
  if (precond.solver == Magma_VBJACOBI && precond.bsize > 0) options.block_size = precond.bsize;
  if (precond.solver == Magma_ILU || precond.solver == Magma_ICC) {
    if (precond.levels > 0) unsupported("incomplete factorization with fill");
    // MAGMA's programs ask for ILU with CG, and mean its symmetric form.
    if (options.method == Method::cg) options.preconditioner = Preconditioner::ic0;
  }
  return options;
}

template <class M, class T = InDouble<ScalarOf<M>>>
Csr<T> entries_in_double(Call& call, const M& a) {
  if constexpr (DoubleScalar<ScalarOf<M>>)
    return csr_of(call, a);
  else
    return convert<T>(csr_of(call, a));
}

/// The caller's own product, on vectors in double precision. `given` is the routine's queue.
template <class M, class T = InDouble<ScalarOf<M>>>
Operator<T> operator_of(Call& call, magma_queue_t given, const M& a) {
  using Given = ScalarOf<M>;
  detail::require(a.num_rows == a.num_cols, "A is {} x {}, and must be square", a.num_rows, a.num_cols);
  detail::require(a.memory_location == Magma_DEV, "a solver needs a Magma_SPMVFUNCTION to be on Magma_DEV");
  const auto apply = [given](const Queue& queue, View<const Given> from, View<Given> to) {
    // MAGMA's vectors begin as zeros, so a function may multiply y by a beta of 0.
    laset<Given>(queue, Part::whole, 0, 0, to);
    multiply_by_function<M, Given>(given, 1, from, 0, to);
  };
  if constexpr (DoubleScalar<Given>) {
    return {.in_double = apply};
  } else {
    const View<Given> x = call.temporary<Given>({a.num_rows, 1});
    const View<Given> y = call.temporary<Given>({a.num_rows, 1});
    return {.in_double = [=](const Queue& queue, View<const T> from, View<T> to) {
      convert<T, Given>(queue, from, x);
      apply(queue, x, y);
      convert<Given, T>(queue, y, to);
    }};
  }
}

template <class M, class T>
KrylovSolver<T> set_up(Call& call, magma_queue_t given, const M& a, KrylovOptions<T> options) {
  options.queue = call.queue();
  if (a.storage_type != Magma_SPMVFUNCTION) return KrylovSolver<T>(entries_in_double(call, a), options);
  if (options.preconditioner != Preconditioner::none && options.preconditioner != Preconditioner::automatic)
    unsupported("preconditioner for a Magma_SPMVFUNCTION, whose entries it cannot read");
  options.precision = Precision::automatic;
  return KrylovSolver<T>(a.num_rows, operator_of(call, given, a), options);
}

/// Calls `solve(B, X)` with vectors in double precision.
template <class M, class Solve>
Report in_double(Call& call, const M& b, const M& x, const Solve& solve) {
  using Given = ScalarOf<M>;
  using T = InDouble<Given>;
  if constexpr (DoubleScalar<Given>) {
    return solve(vectors_of(call, b), vectors_of(call, x));
  } else {
    const Matrix<T> answer = convert<T, Given>(vectors_of(call, x));
    Report report = solve(convert<T, Given>(vectors_of(call, b)), answer);
    copy<Given>(call.queue(), convert<Given, T>(answer), vectors_of(call, x));
    return report;
  }
}

double largest(const std::vector<double>& norms) { return norms.empty() ? 0 : std::ranges::max(norms); }

template <class M, class SolverPar, class Precond>
magma_int_t solve(Call& call, magma_queue_t given, const M& a, const M& b, const M& x, SolverPar& solver,
                  const Precond& precond) {
  using T = ScalarOf<M>;
  const double start = magma_wtime();
  auto options = options_for<InDouble<T>>(solver, precond);
  const Matrix<T> right = call.copy_on<T>(call.device(), vectors_of(call, b));
  double size_of_b = 0;
  for (Index j = 0; j < right.columns(); ++j)
    size_of_b = std::max<double>(size_of_b, nrm2<T>(call.queue(), right.block(0, j, right.rows(), 1)));
  options.tolerance = std::max<double>(solver.rtol, size_of_b > 0 ? solver.atol / size_of_b : 0);

  const auto record = [&](Index iteration, double residual) {
    if (solver.verbose <= 0 || solver.res_vec == nullptr || iteration % solver.verbose != 0) return;
    if (const Index k = iteration / solver.verbose; k < solver.felsic_records) {
      solver.res_vec[k] = residual;
      solver.timing[k] = magma_wtime() - start;
    }
  };
  if (solver.verbose > 0) {
    options.callback = [&](Index iteration, double residual) {
      record(iteration, residual * size_of_b);
      return true;
    };
  }
  solver.init_res = largest(residual_norms(call, given, a, b, x));
  // A solve that is refused leaves x as it was.
  solver.final_res = solver.iter_res = solver.init_res;
  record(0, solver.init_res);
  const bool relaxes = solver.solver == Magma_JACOBI;
  const Report report = in_double(call, b, x, [&](View<const InDouble<T>> rhs, View<InDouble<T>> answer) {
    if (relaxes) return jacobi(call, entries_in_double(call, a), rhs, answer, options);
    return set_up(call, given, a, options).solve(rhs, answer);
  });
  solver.numiter = static_cast<magma_int_t>(report.iterations);
  solver.spmv_count = solver.numiter * (report.method == Method::bicgstab ? 2 : 1);
  solver.final_res = largest(residual_norms(call, given, a, b, x));
  solver.iter_res = report.history.empty() ? solver.final_res : report.history.back() * size_of_b;
  solver.runtime = magma_wtime() - start;
  if (report.solved()) return MAGMA_SUCCESS;
  if (report.status == Status::not_positive_definite) return MAGMA_NONSPD;
  // Programs run a fixed number of Jacobi sweeps, which MAGMA counts a success if the residual has fallen.
  if (solver.final_res < solver.init_res) return relaxes ? MAGMA_SUCCESS : MAGMA_SLOW_CONVERGENCE;
  return MAGMA_DIVERGENCE;
}

template <class SolverPar, class Precond>
void initialize(SolverPar& solver, Precond& precond) {
  solver.numiter = solver.spmv_count = solver.info = solver.felsic_records = 0;
  solver.init_res = solver.final_res = solver.iter_res = 0;
  solver.runtime = precond.runtime = precond.setuptime = 0;
  solver.res_vec = solver.timing = nullptr;
  solver.eigenvalues = nullptr;
  solver.eigenvectors = nullptr;
  precond.numiter = precond.spmv_count = 0;
  if (solver.maxiter == 0) solver.maxiter = default_iterations;
  if (solver.restart == 0) solver.restart = 30;
  if (solver.solver == 0) solver.solver = Magma_CG;
  if (precond.maxiter == 0) precond.maxiter = 100;
  if (precond.solver == 0) precond.solver = Magma_NONE;
  if (solver.verbose <= 0 || solver.maxiter < 0) return;
  const int records = solver.maxiter / solver.verbose + 1;
  for (double** array : {&solver.res_vec, &solver.timing}) {
    if (magma_dmalloc_cpu(array, records) != MAGMA_SUCCESS) throw std::bad_alloc();
    std::fill_n(*array, records, 0);
  }
  solver.felsic_records = records;
}

template <class SolverPar, class Precond>
void print_outcome(const SolverPar& solver, const Precond& precond) {
  std::printf("%% solver %s, preconditioner %s: %s\n", name_of(solver.solver).c_str(),
              name_of(precond.solver).c_str(), magma_strerror(solver.info));
  if (solver.verbose > 0 && solver.res_vec != nullptr) {
    std::puts("% iteration, residual, seconds");
    for (int k = 0; k < solver.felsic_records && k <= solver.numiter / solver.verbose; ++k)
      std::printf("%8d %e %f\n", k * solver.verbose, solver.res_vec[k], solver.timing[k]);
  }
  std::puts("% first residual, last residual, iterations, products, seconds, info");
  std::printf("%e %e %d %d %f %d\n", solver.init_res, solver.final_res, solver.numiter, solver.spmv_count,
              solver.runtime, solver.info);
}

template <class Opts>
int parse(int argc, char** argv, Opts& opts) {
  opts = {};
  opts.operation = Magma_SOLVE;
  opts.compute_location = Magma_DEV;
  opts.input_format = opts.output_format = Magma_CSR;
  opts.input_location = opts.output_location = Magma_CPU;
  opts.trans = MagmaNoTrans;
  opts.scaling = Magma_NOSCALE;
  opts.blocksize = 32;
  opts.alignment = 1;
  auto& solver = opts.solver_par;
  auto& precond = opts.precond_par;
  solver.solver = Magma_CGMERGE;
  solver.rtol = sizeof(solver.rtol) == sizeof(double) ? 1e-10 : 1e-5;
  solver.maxiter = default_iterations;
  solver.restart = 50;
  precond.solver = Magma_NONE;
  precond.trisolver = Magma_CUSOLVE;

  std::map<std::string, magma_solver_type> solvers{{"IC", Magma_ICC}};
  for (const Kind& kind : kinds) solvers[kind.name] = kind.solver;
  CommandLine line;
  line.choice("solver", solver.solver, solvers);
  line.choice("precond", precond.solver, solvers);
  line.choice("trisolver", precond.trisolver, {{"CUSOLVE", Magma_CUSOLVE}});
  line.choice("format", opts.output_format,
              {{"CSR", Magma_CSR},
               {"CUSPARSECSR", Magma_CUCSR},
               {"ELL", Magma_ELL},
               {"ELLRT", Magma_ELLRT},
               {"SELLP", Magma_SELLP}});
  line.choice("mscale", opts.scaling,
              {{"NOSCALE", Magma_NOSCALE}, {"UNITDIAG", Magma_UNITDIAG}, {"UNITROW", Magma_UNITROW}});
  line.number("blocksize", opts.blocksize);
  line.number("alignment", opts.alignment);
  line.number("restart", solver.restart);
  line.number("atol", solver.atol);
  line.number("rtol", solver.rtol);
  line.number("maxiter", solver.maxiter);
  line.number("verbose", solver.verbose);
  line.number("version", solver.version);
  line.number("patol", precond.atol);
  line.number("prtol", precond.rtol);
  line.number("piters", precond.maxiter);
  line.number("plevels", precond.levels);
  // These tune what Felsic lacks, and have no effect.
  line.number("psweeps", precond.sweeps);
  line.number("ppattern", precond.pattern);
  line.number("ev", solver.num_eigenvalues);
  line.flag("basic", [] {});
  const int next = line.parse(argc, argv);
  if (precond.solver != Magma_NONE) solver.solver = preconditioned(kind_of(solver.solver));
  return next;
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/sparse_solvers.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::magma
