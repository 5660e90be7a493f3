#include "testing/bench/cuda/cusolver_refinement.hpp"

#include <cusolverDn.h>

#include <array>
#include <memory>

#include "testing/bench/cuda/status.hpp"
#include "testing/bench/memory_meter.hpp"

namespace felsic::bench {
namespace {

struct Lowest {
  const char* name;
  cusolverPrecType_t real;
  cusolverPrecType_t complex;
};

constexpr std::array lowest_precisions{
    Lowest{"FP32", CUSOLVER_R_32F, CUSOLVER_C_32F}, Lowest{"TF32", CUSOLVER_R_TF32, CUSOLVER_C_TF32},
    Lowest{"FP16", CUSOLVER_R_16F, CUSOLVER_C_16F}, Lowest{"BF16", CUSOLVER_R_16BF, CUSOLVER_C_16BF}};

template <class Object>
auto owned(cusolverStatus_t (*create)(Object**), cusolverStatus_t (*destroy)(Object*)) {
  Object* object = nullptr;
  check_status(create(&object));
  return std::unique_ptr<Object, decltype(destroy)>(object, destroy);
}

template <DoubleScalar T>
Result time_mode(const Settings& settings, const DenseSystem<T>& system, View<T> a, const Lowest& lowest,
                 bool by_gmres) {
  constexpr bool real = std::floating_point<T>;
  const Queue queue(settings.device);
  const auto handle = owned(cusolverDnCreate, cusolverDnDestroy);
  const auto parameters = owned(cusolverDnIRSParamsCreate, cusolverDnIRSParamsDestroy);
  const auto infos = owned(cusolverDnIRSInfosCreate, cusolverDnIRSInfosDestroy);
  check_status(cusolverDnSetStream(handle.get(), static_cast<cudaStream_t>(queue.cuda_stream())));
  check_status(cusolverDnIRSParamsSetSolverPrecisions(
      parameters.get(), real ? CUSOLVER_R_64F : CUSOLVER_C_64F, real ? lowest.real : lowest.complex));
  check_status(cusolverDnIRSParamsSetRefinementSolver(
      parameters.get(), by_gmres ? CUSOLVER_IRS_REFINE_GMRES : CUSOLVER_IRS_REFINE_CLASSICAL));

  const Matrix<T> b = system.b().to(settings.device);
  const Matrix<T> x = system.room_for_x();
  MemoryMeter memory(settings.device);
  std::size_t bytes = 0;
  check_status(cusolverDnIRSXgesv_bufferSize(handle.get(), parameters.get(), a.rows(), b.columns(), &bytes));
  const auto work = Matrix<std::byte>::uninitialized(static_cast<Index>(bytes), 1, settings.device);
  const Vector<int> info(1, settings.device);
  int corrections = 0;
  const Timing time = measure(
      settings.runs, [&] { copy(queue, system.a(), a); },
      [&] {
        check_status(cusolverDnIRSXgesv(handle.get(), parameters.get(), infos.get(), a.rows(), b.columns(),
                                        a.data(), a.ld(), b.data(), b.ld(), x.data(), x.ld(), work.data(),
                                        bytes, &corrections, info.data()));
        queue.synchronize();
      });
  const std::size_t peak_bytes = memory.take_peak();
  const bool fell_back = corrections < 0;
  return {.name = fmt::format("cuSOLVER IRSXgesv{}", by_gmres ? " with GMRES" : ""),
          .time = time,
          .backward_error = system.backward_error(x),
          .steps = fell_back ? 1 : corrections + 1,
          .precision = fell_back ? "double" : lowest.name,
          .peak_bytes = peak_bytes,
          .remark = fell_back ? fmt::format("fell back from {}", lowest.name) : ""};
}

}  // namespace

template <DoubleScalar T>
std::vector<Result> time_cusolver_refinement(const Settings& settings, const DenseSystem<T>& system,
                                             View<T> a) {
  std::vector<Result> results;
  for (const Lowest& lowest : lowest_precisions) {
    results.push_back(time_mode(settings, system, a, lowest, false));
    // Its GMRES takes one right-hand side.
    if (settings.rhs == 1) results.push_back(time_mode(settings, system, a, lowest, true));
  }
  return results;
}

template std::vector<Result> time_cusolver_refinement(const Settings&, const DenseSystem<double>&,
                                                      View<double>);
template std::vector<Result> time_cusolver_refinement(const Settings&,
                                                      const DenseSystem<std::complex<double>>&,
                                                      View<std::complex<double>>);

}  // namespace felsic::bench
