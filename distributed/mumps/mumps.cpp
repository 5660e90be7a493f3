#include "distributed/mumps/mumps.hpp"

#include <cmumps_c.h>
#include <dmumps_c.h>
#include <smumps_c.h>
#include <zmumps_c.h>

#include <algorithm>
#include <array>

#include "mixed/factorization/demoted_vectors.hpp"

namespace felsic::detail {
namespace {

enum Job : std::int8_t { end_job = -2, begin_job = -1, analyse_job = 1, factor_job = 2, solve_job = 3 };

/// The values of SYM. For complex matrices too, symmetric means equal to the transpose.
enum Symmetry : std::uint8_t { unsymmetric = 0, definite = 1, indefinite = 2 };

// Places in MUMPS's arrays: each is one less than its number in the manual.
enum Control : std::uint8_t {
  error_stream = 0,
  warning_stream = 1,
  statistics_stream = 2,
  print_level = 3,
  wanted_ordering = 6,
  untransposed = 8,
  spare_percent = 13,
  matrix_layout = 17,
  rhs_layout = 19,
  solution_layout = 20,
};
enum Global : std::uint8_t {
  outcome = 0,
  cause = 1,
  ordering = 6,
  negative_pivots = 11,
  predicted_entries = 19,
  final_entries = 28
};
enum RealGlobal : std::uint8_t { least_pivot = 18 };
enum Local : std::uint8_t { predicted_megabytes = 14, solution_rows = 22 };

/// For threshold pivoting: a pivot must be at least this share of the largest entry in its column.
constexpr float strict_threshold = 0.5F;

constexpr int minimum_degree_with_full_rows = 6;
constexpr int own_choice_of_ordering = 7;

constexpr int structurally_singular = -6;
constexpr int numerically_singular = -10;
constexpr int not_positive = -40;
constexpr std::array failed_allocations{-5, -7, -13, -19};
/// Delayed pivots have made the fronts larger than the analysis predicted.
constexpr std::array short_workspaces{-8, -9, -11, -14, -17, -20};
constexpr int most_spare_percent = 1 << 20;

Symmetry symmetry_for(Method method) {
  if (method == Method::cholesky) return definite;
  return method == Method::ldlt ? indefinite : unsymmetric;
}

bool is_among(int code, std::span<const int> codes) { return std::ranges::count(codes, code) > 0; }

/// MUMPS gives a large count in millions, with a minus sign.
Index count_of(Index given) { return given < 0 ? -given * 1'000'000 : given; }

template <class High, class Low>
class MumpsIn final : public Mumps<High> {
  using State =
      decltype(for_precision<Low>(SMUMPS_STRUC_C{}, DMUMPS_STRUC_C{}, CMUMPS_STRUC_C{}, ZMUMPS_STRUC_C{}));
  using Value = std::remove_pointer_t<decltype(State::a)>;

 public:
  MumpsIn(const Team& team, Stream& stream, const Axis& owners, Method method, const ScaledRows<High>& a)
      : team_(&team),
        a_(&a),
        owners_(owners),
        symmetry_(symmetry_for(method)),
        my_rows_(owners.globals()),
        vectors_(stream, team) {
    for (int& row : my_rows_) ++row;
    state_.comm_fortran = MPI_Comm_c2f(team.communicator());
    // The first rank works too.
    state_.par = 1;
    state_.sym = symmetry_;
    check(run(begin_job));
    for (const Control silenced : {error_stream, warning_stream, statistics_stream, print_level})
      state_.icntl[silenced] = 0;
    // Each rank gives its own rows of A and B, and gets some of X.
    state_.icntl[matrix_layout] = 3;
    state_.icntl[rhs_layout] = 10;
    state_.icntl[solution_layout] = 1;
    usual_threshold_ = state_.cntl[0];
  }
  ~MumpsIn() override {
    if (mpi_is_running()) call(end_job);
  }

  void analyse(std::span<const int> columns) override {
    const Pattern& a = *a_;
    for (Index i = 0; i < a.rows; ++i) {
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        if (symmetry_ != unsymmetric && columns[a.indices[k]] >= my_rows_[i]) break;
        rows_.push_back(my_rows_[i]);
        columns_.push_back(columns[a.indices[k]] + 1);
      }
    }
    values_.resize(rows_.size());
    state_.n = static_cast<int>(owners_.size());
    state_.nnz_loc = std::ssize(rows_);
    state_.irn_loc = rows_.data();
    state_.jcn_loc = columns_.data();
    state_.a_loc = reinterpret_cast<Value*>(values_.data());
    Index given = state_.nnz_loc;
    team_->add(&given, 1);
    analyse_by(minimum_degree_with_full_rows);
    // Where there is little fill to save, PORD takes quadratic time, and on a full matrix it ends the
    // process.
    constexpr double flops_that_repay_an_edge = 10'000;
    const auto edges = static_cast<double>(symmetry_ == unsymmetric ? given / 2 : given);
    if (this->entries > 4 * given && this->flops > flops_that_repay_an_edge * edges)
      analyse_by(own_choice_of_ordering);
  }

  // With strict pivoting, LU and LDLᵀ take only pivots near the largest in their columns.
  void set_pivoting(PivotStrategy pivoting) override {
    state_.cntl[0] = pivoting == PivotStrategy::strict ? strict_threshold : usual_threshold_;
  }

  std::optional<Breakdown> factor() override {
    const ScaledRows<High>& a = *a_;
    // MUMPS was given the first entries of each row: all of them for LU, and those up to the diagonal for
    // Cholesky and LDLᵀ.
    for (Index place = 0, k = 0; place < std::ssize(values_); ++place, ++k) {
      const Index i = rows_[place] - my_rows_.front();
      if (place == 0 || rows_[place] != rows_[place - 1]) k = a.offsets[i];
      values_[place] = static_cast<Low>(a.entry(i, static_cast<int>(k)));
    }
    team_->require_room(has_memory_ ? 0 : 1e6 * state_.info[predicted_megabytes],
                        "this machine's share of the factors");
    has_memory_ = true;
    const int code = run_with_room(factor_job);
    const bool singular = code == numerically_singular || code == structurally_singular;
    const std::string where = in_precision(precision_of<Low>);
    if (symmetry_ == definite &&
        (singular || code == not_positive || (code >= 0 && state_.infog[negative_pivots] > 0))) {
      // MUMPS goes on past a negative pivot, and stops only at a zero.
      const double least = singular ? 0 : std::fabs(state_.rinfog[least_pivot]);
      return Breakdown{Status::not_positive_definite, text("a pivot is not positive{}", where),
                       cause_by_pivots(least, precision_of<Low>)};
    }
    if (singular)
      return Breakdown{Status::singular, text("the matrix is singular{}: a pivot is zero", where)};
    check(code);
    return std::nullopt;
  }

  void solve(Op op, In<High> b, Block<High> x) override {
    const Block<Low> mine = vectors_.demote(b);
    std::vector<int> solved_rows(larger(1, state_.info[solution_rows]));
    std::vector<Low> solution(solved_rows.size() * b.columns);
    state_.icntl[untransposed] = op == Op::none ? 1 : 0;
    state_.nrhs = static_cast<int>(b.columns);
    state_.nloc_rhs = static_cast<int>(b.rows);
    state_.irhs_loc = my_rows_.data();
    state_.rhs_loc = reinterpret_cast<Value*>(mine.data);
    state_.lrhs_loc = static_cast<int>(mine.ld());
    state_.isol_loc = solved_rows.data();
    state_.sol_loc = reinterpret_cast<Value*>(solution.data());
    state_.lsol_loc = static_cast<int>(solved_rows.size());
    check(run(solve_job));

    const Spread runs = Spread::by_rows(owners_, b.columns);
    Post<Low> post(*team_, runs);
    for (Index j = 0; j < b.columns; ++j) {
      for (Index k = 0; k < state_.info[solution_rows]; ++k)
        post.add(solved_rows[k] - 1, j, solution[k + j * state_.lsol_loc]);
    }
    post.deliver_into(mine);
    vectors_.promote(x);
  }

  [[nodiscard]] FactorInfo info() const override {
    constexpr std::array names{"amd", "given", "amf", "scotch", "pord", "metis", "qamd"};
    return {
        .arithmetic = plain_arithmetic<Low>,
        .entries = state_.infog[final_entries] != 0 ? count_of(state_.infog[final_entries]) : this->entries,
        .ordering = names.at(state_.infog[ordering])};
  }

 private:
  void analyse_by(int wanted) {
    state_.icntl[wanted_ordering] = wanted;
    check(run(analyse_job));
    this->entries = count_of(state_.infog[predicted_entries]);
    this->flops = state_.rinfog[0];
  }

  void call(Job job) {
    state_.job = job;
    for_precision<Low>(smumps_c, dmumps_c, cmumps_c, zmumps_c)(&state_);
  }

  /// Returns MUMPS's code, which is the same on every rank.
  int run(Job job) {
    team_->meet();
    call(job);
    return state_.infog[outcome];
  }

  int run_with_room(Job job) {
    int& spare = state_.icntl[spare_percent];
    while (is_among(run(job), short_workspaces) && spare < most_spare_percent) spare = 2 * spare + 50;
    return state_.infog[outcome];
  }

  void check(int code) const {
    if (code >= 0) return;
    const std::string codes = text("its INFOG(1) is {} and INFOG(2) is {}", code, state_.infog[cause]);
    if (is_among(code, failed_allocations) || is_among(code, short_workspaces))
      throw Error(ErrorCode::out_of_memory, "out of memory in MUMPS: " + codes);
    throw Error(ErrorCode::device, "MUMPS has failed: " + codes);
  }

  const Team* team_;
  const ScaledRows<High>* a_;
  Axis owners_;
  Symmetry symmetry_;
  bool has_memory_ = false;
  Real<Low> usual_threshold_ = 0;
  // As MUMPS counts, from 1.
  std::vector<int> my_rows_;
  std::vector<int> rows_;
  std::vector<int> columns_;
  std::vector<Low> values_;
  DemotedVectors<High, Low> vectors_;
  State state_{};
};

}  // namespace

template <class T>
std::unique_ptr<Mumps<T>> make_mumps(const Team& team, Stream& stream, const Axis& owners,
                                     const Attempt& attempt, const ScaledRows<T>& a) {
  return with_scalar<T>(attempt.precision.stored, [&]<class Low>(std::type_identity<Low>) {
    return std::unique_ptr<Mumps<T>>(
        std::make_unique<MumpsIn<T, Low>>(team, stream, owners, attempt.method, a));
  });
}

#define FELSIC_INSTANTIATE(T) template decltype(make_mumps<T>) make_mumps<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
