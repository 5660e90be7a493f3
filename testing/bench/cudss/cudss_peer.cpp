#include "testing/bench/cudss/cudss_peer.hpp"

#include <cudss.h>
#include <dlfcn.h>

#include <algorithm>
#include <any>
#include <array>
#include <filesystem>
#include <type_traits>

#include "core/require.hpp"
#include "testing/bench/cuda/status.hpp"
#include "testing/bench/from_rows.hpp"

namespace felsic::bench {
namespace {

static_assert(CUDSS_VERSION_MAJOR >= 1, "the peer is written for cuDSS 1.0 or later");

/// Owns one of cuDSS's objects.
template <class Pointer, cudssStatus_t (*Destroy)(Pointer)>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Pointer>, std::integral_constant<decltype(Destroy), Destroy>>;

template <class Owner, class Create, class... Arguments>
void create(Owner& owner, Create creator, Arguments... arguments) {
  typename Owner::pointer made = nullptr;
  check_status(creator(&made, arguments...));
  owner.reset(made);
}

/// It lies beside the library that was loaded, which need not be where the benchmark was built.
std::filesystem::path threading_layer() {
  Dl_info library{};
  detail::require(dladdr(dlsym(RTLD_DEFAULT, "cudssCreate"), &library) != 0,
                  "cuDSS's folder cannot be found");
  return std::filesystem::path(library.dli_fname)
      .replace_filename(detail::text("libcudss_mtlayer_gomp.so.{}", CUDSS_VERSION_MAJOR));
}

template <class T>
bool equals_its_transpose(const Csr<T>& a) {
  const Csc<T> by_columns = to_csc(a);
  const Csr<T>& transpose = by_columns.transposed();
  const auto same = [](const auto& one, const auto& other) {
    return std::equal(one.data(), one.data() + one.size(), other.data());
  };
  return same(a.offsets(), transpose.offsets()) && same(a.indices(), transpose.indices()) &&
         same(a.values(), transpose.values());
}

template <class T>
Csr<T> lower_triangle(const Csr<T>& a) {
  const auto length = [&](Index i) {
    const int* row = a.indices().data() + a.offsets()[i];
    return std::upper_bound(row, a.indices().data() + a.offsets()[i + 1], i) - row;
  };
  return from_rows<T>(a.rows(), length, [&](Index i, int count, int* indices, T* values) {
    std::copy_n(a.indices().data() + a.offsets()[i], count, indices);
    std::copy_n(a.values().data() + a.offsets()[i], count, values);
  });
}

template <class T>
cudssMatrixType_t type_of(const Csr<T>& a, bool positive_definite) {
  if (positive_definite) return std::floating_point<T> ? CUDSS_MTYPE_SPD : CUDSS_MTYPE_HPD;
  return equals_its_transpose(a) ? CUDSS_MTYPE_SYMMETRIC : CUDSS_MTYPE_GENERAL;
}

}  // namespace

struct CudssPeer::State {
  /// The `Csr` on the GPU that `a` describes.
  std::any arrays;
  cudssMatrixType_t type = CUDSS_MTYPE_GENERAL;
  Owned<cudssHandle_t, cudssDestroy> handle;
  Owned<cudssConfig_t, cudssConfigDestroy> config;
  Owned<cudssMatrix_t, cudssMatrixDestroy> a;
  Owned<cudssMatrix_t, cudssMatrixDestroy> b;
  Owned<cudssMatrix_t, cudssMatrixDestroy> x;
  cudssData_t data = nullptr;

  void execute(int phase) const {
    check_status(cudssExecute(handle.get(), phase, config.get(), data, a.get(), x.get(), b.get()));
    check_status(cudaDeviceSynchronize());
  }

  /// Zero if cuDSS does not give it.
  template <class Value>
  [[nodiscard]] Value figure(cudssDataParam_t which) const {
    Value value{};
    std::size_t written = 0;
    cudssDataGet(handle.get(), data, which, &value, sizeof(value), &written);
    return value;
  }
};

template <DoubleScalar T>
CudssPeer::CudssPeer(const Csr<T>& a, bool positive_definite, View<const T> b, View<T> x)
    : state_(std::make_unique<State>()) {
  State& own = *state_;
  create(own.handle, cudssCreate);
  check_status(cudssSetThreadingLayer(own.handle.get(), threading_layer().c_str()));
  create(own.config, cudssConfigCreate);

  own.type = type_of(a, positive_definite);
  const bool is_whole = own.type == CUDSS_MTYPE_GENERAL;
  const auto& stored = own.arrays.emplace<Csr<T>>((is_whole ? a : lower_triangle(a)).to(b.memory_location()));
  const cudaDataType_t scalar = std::floating_point<T> ? CUDA_R_64F : CUDA_C_64F;
  const Index n = a.rows();
  create(own.a, cudssMatrixCreateCsr, n, n, stored.entries(), stored.offsets().data(), nullptr,
         stored.indices().data(), stored.values().data(), CUDA_R_32I, CUDA_R_32I, scalar, own.type,
         is_whole ? CUDSS_MVIEW_FULL : CUDSS_MVIEW_LOWER, CUDSS_BASE_ZERO);
  create(own.b, cudssMatrixCreateDn, n, 1, n, b.data(), scalar, CUDSS_LAYOUT_COL_MAJOR);
  create(own.x, cudssMatrixCreateDn, n, 1, n, x.data(), scalar, CUDSS_LAYOUT_COL_MAJOR);
  check_status(cudaDeviceSynchronize());
}

template CudssPeer::CudssPeer(const Csr<double>&, bool, View<const double>, View<double>);
template CudssPeer::CudssPeer(const Csr<std::complex<double>>&, bool, View<const std::complex<double>>,
                              View<std::complex<double>>);

CudssPeer::~CudssPeer() { forget(); }

void CudssPeer::forget() {
  if (state_->data != nullptr) cudssDataDestroy(state_->handle.get(), std::exchange(state_->data, nullptr));
}

void CudssPeer::analyse() {
  forget();
  check_status(cudssDataCreate(state_->handle.get(), &state_->data));
  state_->execute(CUDSS_PHASE_ANALYSIS);
}

void CudssPeer::factor() { state_->execute(CUDSS_PHASE_FACTORIZATION); }

void CudssPeer::solve() { state_->execute(CUDSS_PHASE_SOLVE); }

bool CudssPeer::has_factors() const { return state_->figure<int>(CUDSS_DATA_INFO) == 0; }

std::size_t CudssPeer::peak_bytes() const {
  // The first is the GPU's lasting memory, and the second its peak.
  return state_->figure<std::array<std::int64_t, 16>>(CUDSS_DATA_MEMORY_ESTIMATES)[1];
}

Index CudssPeer::factor_entries() const { return state_->figure<std::int64_t>(CUDSS_DATA_LU_NNZ); }

std::string CudssPeer::name() {
  const auto part = [](libraryPropertyType which) {
    int value = 0;
    check_status(cudssGetProperty(which, &value));
    return value;
  };
  return detail::text("cuDSS {}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

const char* CudssPeer::form() const {
  if (state_->type == CUDSS_MTYPE_GENERAL) return "general";
  return state_->type == CUDSS_MTYPE_SYMMETRIC ? "symmetric" : "positive definite";
}

}  // namespace felsic::bench
