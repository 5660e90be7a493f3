#include <cstdarg>

#include "interfaces/magma/options.hpp"
#include "interfaces/magma/routine.hpp"
#include "testings.h"
#undef min
#undef max

namespace felsic::magma {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;
       text.remove_prefix(end + 1))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

/// m[,n[,k]], each a size or start:stop:step. The ranges advance together until one ends.
void add_sizes(magma_opts& opts, std::string_view text) {
  struct Range {
    Index start, stop, step;
  };
  const auto parts = split(text, ',');
  const auto refuse = [&](const std::string& cause) {
    throw Failure(MAGMA_ERR_ILLEGAL_VALUE, "the sizes " + std::string(text) + cause);
  };
  std::vector<Range> ranges;
  for (const std::string_view part : parts) {
    const auto numbers = split(part, ':');
    if (parts.size() > 3 || (numbers.size() != 1 && numbers.size() != 3))
      refuse(" must be m[,n[,k]], each a size or start:stop:step");
    const int start = number_in<int>(numbers[0]);
    ranges.push_back(numbers.size() == 1
                         ? Range{start, start, 0}
                         : Range{start, number_in<int>(numbers[1]), number_in<int>(numbers[2])});
  }
  ranges.resize(3, Range(ranges.back()));
  while (std::ranges::all_of(ranges, [](const Range& range) { return range.start <= range.stop; })) {
    if (opts.ntest == MAX_NTEST) refuse(" make more than " + std::to_string(MAX_NTEST) + " tests");
    for (int which = 0; magma_int_t* sizes : {opts.msize, opts.nsize, opts.ksize}) {
      Range& range = ranges[which++];
      sizes[opts.ntest] = static_cast<magma_int_t>(std::exchange(range.start, range.start + range.step));
    }
    ++opts.ntest;
    if (std::ranges::all_of(ranges, [](const Range& range) { return range.step == 0; })) return;
  }
}

void parse(magma_opts& opts, int argc, char** argv) {
  CommandLine line;
  for (const char* name : {"N", "n", "range"})
    line.on(name, [&](const std::string& text) { add_sizes(opts, text); });
  for (const auto& [name, target] : std::map<const char*, magma_int_t*>{{"batch", &opts.batchcount},
                                                                        {"dev", &opts.device},
                                                                        {"align", &opts.align},
                                                                        {"nb", &opts.nb},
                                                                        {"nrhs", &opts.nrhs},
                                                                        {"nqueue", &opts.nqueue},
                                                                        {"ngpu", &opts.ngpu},
                                                                        {"niter", &opts.niter},
                                                                        {"nthread", &opts.nthread},
                                                                        {"offset", &opts.offset},
                                                                        {"version", &opts.version}})
    line.number(name, *target);
  for (const char* name : {"tol", "tolerance"}) line.number(name, opts.tolerance);
  line.number("cache", opts.cache);
  line.on("matrix", [&](const std::string& text) { opts.matrix = text; });
  for (const char* name : {"c", "check"}) line.flag(name, opts.check, 1);
  for (const char* name : {"c2", "check2"}) line.flag(name, opts.check, 2);
  for (const char* name : {"l", "lapack"}) line.flag(name, opts.lapack, true);
  for (const char* name : {"v", "verbose"}) line.flag(name, [&] { ++opts.verbose; });
  line.flag("no-check", opts.check, 0);
  line.flag("no-lapack", opts.lapack, false);
  line.flag("warmup", opts.warmup, true);
  line.flag("no-warmup", opts.warmup, false);
  for (const char* name : {"L", "U", "F"}) line.flag(name, opts.uplo, magma_uplo_const(*name));
  for (const char* name : {"SL", "SR"}) line.flag(name, opts.side, magma_side_const(name[1]));
  for (const char* name : {"DN", "DU"}) line.flag(name, opts.diag, magma_diag_const(name[1]));
  for (const char* name : {"T", "C"}) line.flag(name, opts.transA, magma_trans_const(*name));
  for (const char* name : {"NN", "NT", "NC", "TN", "TT", "TC", "CN", "CT", "CC"}) {
    line.flag(name, [&opts, name] {
      opts.transA = magma_trans_const(name[0]);
      opts.transB = magma_trans_const(name[1]);
    });
  }
  if (const int next = line.parse(argc, argv); next < argc)
    throw Failure(MAGMA_ERR_ILLEGAL_VALUE, std::string(argv[next]) + " is no option");
  if (opts.align == 0) throw Failure(MAGMA_ERR_ILLEGAL_VALUE, "--align must be 1 or more");
  if (opts.ntest == 0)
    add_sizes(opts, std::to_string(opts.default_nstart) + ":" + std::to_string(opts.default_nend) + ":" +
                        std::to_string(opts.default_nstep));
  opts.mmax = std::ranges::max(opts.msize);
  opts.nmax = std::ranges::max(opts.nsize);
  opts.kmax = std::ranges::max(opts.ksize);
}

template <class Real, class Larnv>
void generate(magma_opts& opts, int m, int n, Real* a, Index lda, int reals, Larnv larnv) {
  const std::string kind = opts.matrix.substr(0, opts.matrix.find('_'));
  const bool dominant = opts.matrix == kind + "_dominant";
  const int distribution = kind == "rand" ? 1 : kind == "rands" ? 2 : kind == "randn" ? 3 : 0;
  magma_assert(distribution != 0 && (dominant || opts.matrix == kind), "Felsic has no --matrix %s",
               opts.matrix.c_str());
  magma_assert(opts.condD == 1, "Felsic has no scaling by condD");
  const int length = m * reals;
  const auto at = [&](Index i, Index j) { return a + (i + j * lda) * reals; };
  for (Index j = 0; j < n; ++j) larnv(&distribution, opts.iseed, &length, at(0, j));
  for (Index k = 0; dominant && k < std::min(m, n); ++k) {
    Real sum = 0;
    for (int part = 0; part < reals; ++part) {
      for (Index i = 0; i < m; ++i) sum += std::abs(at(i, k)[part]);
      for (Index j = 0; j < n; ++j) sum += std::abs(at(k, j)[part]);
    }
    std::fill_n(at(k, k), reals, 0);
    *at(k, k) = sum;
  }
}

template <class T>
RealOf<T> pivoted_qr_ratio(View<const T> a, View<const T> factors, View<const T> tau,
                           Argument<const int*> jpvt) {
  const Queue host;
  const Size size{a.rows(), a.columns()};
  if (size.empty()) return 0;
  // The columns beyond the reflectors keep their remainders.
  Matrix<T> difference = factors.to(Device::cpu());
  for (Index j = 0; j < tau.rows(); ++j) {
    for (Index i = j + 1; i < size.rows; ++i) difference(i, j) = 0;
  }
  unmqr<T>(host, Side::left, Op::none, factors, tau, difference);
  for (Index j = 0; j < size.columns; ++j) {
    const int from = (&*jpvt)[j];
    jpvt.require(from >= 1 && from <= size.columns);
    for (Index i = 0; i < size.rows; ++i) difference(i, j) -= a(i, from - 1);
  }
  const RealOf<T> norm = lange(host, Norm::one, a);
  const RealOf<T> unit = std::numeric_limits<RealOf<T>>::epsilon() / 2;
  return lange<T>(host, Norm::one, difference) / (norm == 0 ? 1 : norm) /
         (static_cast<RealOf<T>>(size.greatest()) * unit);
}

void complain(const char* format, std::va_list arguments) {
  std::vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/test_matrices.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::magma

const char* g_platform_str = "cuBLAS";

void felsic_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, float* A, magma_int_t lda,
                            int reals) {
  felsic::magma::generate(opts, m, n, A, lda, reals, lapackf77_slarnv);
}
void felsic_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, double* A, magma_int_t lda,
                            int reals) {
  felsic::magma::generate(opts, m, n, A, lda, reals, lapackf77_dlarnv);
}

magma_opts::magma_opts(magma_opts_t kind)
    : default_nstart(kind == MagmaOptsBatched ? 32 : 1088),
      default_nend(kind == MagmaOptsBatched ? 512 : 10304),
      default_nstep(kind == MagmaOptsBatched ? 32 : 1024) {}

void magma_opts::parse_opts(int argc, char** argv) {
  // A tester may change a default and parse again.
  cleanup();
  ntest = 0;
  if (felsic::magma::guarded(argv[0], [&] { felsic::magma::parse(*this, argc, argv); }) != MAGMA_SUCCESS)
    std::exit(EXIT_FAILURE);
  for (magma_queue_t* created : {&queues2[0], &queues2[1]}) magma_queue_create(device, created);
  queue = queues2[0];
  if (queue == nullptr) std::exit(EXIT_FAILURE);
  handle = magma_queue_get_cublas_handle(queue);
}

void magma_opts::cleanup() {
  for (magma_queue_t& created : queues2) magma_queue_destroy(std::exchange(created, nullptr));
  queue = nullptr;
  handle = nullptr;
}

void felsic_testing_check(magma_int_t code, const char* call, const char* file, int line) {
  magma_assert(code == MAGMA_SUCCESS, "%s:%d: %s failed: %s (%d)", file, line, call, magma_strerror(code),
               code);
}

void magma_assert(int condition, const char* format, ...) {
  if (condition != 0) return;
  std::va_list arguments;
  va_start(arguments, format);
  felsic::magma::complain(format, arguments);
  va_end(arguments);
  std::exit(EXIT_FAILURE);
}

void magma_assert_warn(int condition, const char* format, ...) {
  if (condition != 0) return;
  std::va_list arguments;
  va_start(arguments, format);
  felsic::magma::complain(format, arguments);
  va_end(arguments);
}

void magma_flush_cache(size_t bytes) {
  felsic::magma::guarded(__func__, [&] {
    std::vector<char> filler(2 * bytes);
    // Volatile, or the compiler may drop it all.
    for (volatile char& byte : filler) byte = 1;
  });
}

double magma_max_nan(double x, double y) { return std::isnan(y) || y > x ? y : x; }
