#include <cstdlib>
#include <cstring>
#include <sstream>

#include "testing/magma/fixture.hpp"

namespace felsic::test {
namespace {

/// `allocate` is for the device, the host and pinned memory. The others set, copy and get, at once or in the
/// queue.
template <class T, class Vector, class Matrix>
void expect_round_trips(std::array<magma_int_t (*)(T**, std::size_t), 3> allocate,
                        std::array<Vector, 6> vectors, std::array<Matrix, 6> matrices, magma_queue_t queue) {
  std::array<T*, 3> memory{};
  for (int k = 0; k < 3; ++k) {
    EXPECT_LT(allocate[k](&memory[k], std::size_t{1} << 60), 0);
    ASSERT_EQ(allocate[k](&memory[k], 12), MAGMA_SUCCESS);
  }
  const auto [on_device, from, to] = memory;
  for (int k = 0; k < 12; ++k) std::memset(&from[k], k + 1, sizeof(T));
  const auto holds = [](const T& element, int k) {
    return *reinterpret_cast<const char*>(&element) == k + 1;
  };
  for (const int first : {0, 3}) {
    vectors[first](3, from, 2, on_device, 1, queue);
    vectors[first + 1](3, on_device, 1, on_device + 6, 2, queue);
    vectors[first + 2](3, on_device + 6, 2, to, 1, queue);
    if (first > 0) magma_queue_sync(queue);
    EXPECT_TRUE(holds(to[1], 2) && holds(to[2], 4));
    matrices[first](2, 2, from, 5, on_device, 2, queue);
    matrices[first + 1](2, 2, on_device, 2, on_device + 6, 3, queue);
    matrices[first + 2](2, 2, on_device + 6, 3, to, 2, queue);
    if (first > 0) magma_queue_sync(queue);
    EXPECT_TRUE(holds(to[1], 1) && holds(to[2], 5) && holds(to[3], 6));
  }
  EXPECT_EQ(magma_free(on_device) | magma_free_cpu(from) | magma_free_pinned(to), MAGMA_SUCCESS);
}

int present_devices() {
  std::array<magma_device_t, 256> devices{};
  magma_int_t count = 0;
  magma_getdevices(devices.data(), devices.size(), &count);
  return count;
}

}  // namespace

#define TRANSFERS(p, kind)                                                                           \
  std::array {                                                                                       \
    magma_##p##set##kind, magma_##p##copy##kind, magma_##p##get##kind, magma_##p##set##kind##_async, \
        magma_##p##copy##kind##_async, magma_##p##get##kind##_async                                  \
  }
#define EXPECT_ROUND_TRIPS(p, T)                                                              \
  expect_round_trips<T>({magma_##p##malloc, magma_##p##malloc_cpu, magma_##p##malloc_pinned}, \
                        TRANSFERS(p, vector), TRANSFERS(p, matrix), queue);

TEST_P(Magma, AllocatesAndTransfersEachType){FELSIC_MAGMA_ELEMENTS(EXPECT_ROUND_TRIPS)}

TEST_P(Magma, AllocatesSetsAndTransfersBytes) {
  void *on_device = nullptr, *on_host = nullptr, *pinned = nullptr;
  ASSERT_EQ(magma_malloc(&on_device, 0) | magma_free(on_device) | magma_free(nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(magma_malloc(&on_device, std::size_t{1} << 60), MAGMA_ERR_DEVICE_ALLOC);
  ASSERT_EQ(magma_malloc(&on_device, 8) | magma_malloc_cpu(&on_host, 8) | magma_malloc_pinned(&pinned, 8),
            MAGMA_SUCCESS);
  char* second = static_cast<char*>(on_device) + 4;
  std::memcpy(on_host, "abcdefg", 8);
  const auto vectors = TRANSFERS(, vector);
  const auto matrices = TRANSFERS(, matrix);
  for (const int first : {0, 3}) {
    magma_memset(on_device, '.', 8);
    magma_memset_async(second, '-', 4, queue);
    vectors[first](2, 1, on_host, 2, on_device, 1, queue);
    vectors[first + 1](1, 2, on_device, 1, second, 1, queue);
    vectors[first + 2](2, 4, on_device, 1, pinned, 1, queue);
    magma_device_sync();
    EXPECT_EQ(std::string_view(static_cast<char*>(pinned), 8), "ac..ac--");
    matrices[first](1, 2, 2, on_host, 2, on_device, 1, queue);
    matrices[first + 1](1, 1, 3, on_device, 1, second, 1, queue);
    matrices[first + 2](2, 2, 2, on_device, 2, pinned, 2, queue);
    magma_queue_sync(nullptr);
    EXPECT_EQ(std::string_view(static_cast<char*>(pinned), 8), "abefabe-");
  }
  EXPECT_EQ(magma_free(on_device) | magma_free_cpu(on_host) | magma_free_pinned(pinned), MAGMA_SUCCESS);
}

TEST_P(Magma, OrdersQueuesByEvents) {
  magma_queue_t other = nullptr;
  magma_queue_create(0, &other);
  for (const auto create : {magma_event_create, magma_event_create_untimed}) {
    magma_event_t event = nullptr;
    create(&event);
    const Packed<double> x(Vector<double>{1}, device());
    magma_dscal(1, 3, x, 1, queue);
    magma_event_record(event, queue);
    magma_queue_wait_event(other, event);
    EXPECT_EQ(magma_dasum(1, x, 1, other), 3);
    magma_event_sync(event);
    magma_event_destroy(event);
  }
  magma_queue_destroy(other);
}

TEST_P(Magma, ReportsFinishedWork) {
  magma_event_t event = nullptr;
  magma_event_create(&event);
  const Packed<double> x(Vector<double>{1}, device());
  magma_dscal(1, 3, x, 1, queue);
  magma_event_record(event, queue);
  magma_queue_sync(queue);
  EXPECT_EQ(magma_queue_query(queue), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_query(nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(magma_event_query(event), MAGMA_SUCCESS);
  EXPECT_EQ(magma_event_query(nullptr), -1);
  magma_event_destroy(event);
}

TEST_P(Magma, TellsDeviceMemoryFromTheHosts) {
  double *on_device = nullptr, *on_host = nullptr, *pinned = nullptr;
  ASSERT_EQ(magma_dmalloc(&on_device, 9) | magma_dmalloc_cpu(&on_host, 9) | magma_dmalloc_pinned(&pinned, 9),
            MAGMA_SUCCESS);
  EXPECT_EQ(magma_is_devptr(on_device), 1);
  EXPECT_EQ(magma_is_devptr(on_device + 8), 1);
  for (const void* other : std::array<const void*, 4>{on_host, pinned, &info, nullptr}) {
    EXPECT_EQ(magma_is_devptr(other), 0);
  }
  // Only a GPU's driver knows of memory that is not from magma_malloc.
  const Matrix<double> foreign(3, 3, device());
  EXPECT_EQ(magma_is_devptr(foreign.data()), GetParam() == DeviceKind::gpu ? 1 : 0);
  EXPECT_EQ(magma_free(on_device) | magma_free_cpu(on_host) | magma_free_pinned(pinned), MAGMA_SUCCESS);
}

TEST_P(Magma, CountsTheDevicesThatTheUserAsksFor) {
  const int present = present_devices();
  for (const auto& [text, count, warns] : {std::tuple<std::string, int, bool>{"", 1, false},
                                           {std::to_string(present), present, false},
                                           {"999", present, true},
                                           {"0", 1, true},
                                           {"1x", 1, true}}) {
    setenv("MAGMA_NUM_GPUS", text.c_str(), 1);
    ::testing::internal::CaptureStderr();
    EXPECT_EQ(magma_num_gpus(), count) << text;
    EXPECT_EQ(::testing::internal::GetCapturedStderr().empty(), !warns) << text;
  }
  unsetenv("MAGMA_NUM_GPUS");
  EXPECT_EQ(magma_num_gpus(), 1);
}

TEST_P(Magma, WorksInTheCallersStream) {
  const bool real = GetParam() == DeviceKind::gpu;
  if (GetParam() == DeviceKind::simulated) return;
  magma_queue_t adopted = nullptr;
  magma_queue_create_from_cuda(0, magma_queue_get_cuda_stream(queue), magma_queue_get_cublas_handle(queue),
                               magma_queue_get_cusparse_handle(queue), &adopted);
  ASSERT_NE(adopted, nullptr);
  EXPECT_EQ(magma_queue_get_cuda_stream(adopted), magma_queue_get_cuda_stream(queue));
  EXPECT_EQ(magma_queue_get_cublas_handle(adopted) != nullptr, real);
  EXPECT_EQ(magma_queue_get_cusparse_handle(adopted) != nullptr, real);
  const Packed<double> x(Vector<double>{1}, device());
  magma_dscal(1, 3, x, 1, adopted);
  EXPECT_EQ(magma_dasum(1, x, 1, queue), 3);
  magma_queue_destroy(adopted);
}

TEST_P(Magma, DescribesItself) {
  int major = 0, minor = 0, micro = 9, number = 9, devices = 0;
  magma_version(&major, &minor, &micro);
  EXPECT_EQ(std::tuple(major, minor, micro), std::tuple(2, 9, 0));
  magma_getdevices(&number, 1, &devices);
  EXPECT_EQ(std::pair(number, devices), std::pair(0, 1));
  magma_setdevice(0);
  magma_setdevice(present_devices());
  magma_getdevice(&number);
  EXPECT_EQ(number, magma_queue_get_device(queue));
  EXPECT_GE(magma_getdevice_arch(), 800);
  EXPECT_GT(magma_mem_size(queue), 0);
  const double start = magma_wtime();
  EXPECT_GE(magma_sync_wtime(queue), start);
  std::istringstream lines(printed_by(magma_print_environment));
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) EXPECT_TRUE(line.starts_with('%')) << line;
  EXPECT_GE(count, 3);

  const int threads = magma_get_lapack_numthreads();
  magma_set_omp_numthreads(1);
  EXPECT_EQ(magma_get_parallel_numthreads(), 1);
  magma_set_lapack_numthreads(threads);
  EXPECT_EQ(magma_get_lapack_numthreads(), threads);
}

TEST(MagmaErrors, AreExplained) {
  EXPECT_STREQ(magma_strerror(MAGMA_ERR_NOT_SUPPORTED), "not supported");
  ::testing::internal::CaptureStderr();
  magma_xerbla("mine", 3);
  magma_dprint(2, 2, nullptr, 2);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "mine: argument 3 is illegal (info = -3)\nmagma_dprint: argument 3, A, is illegal (info = -3)\n");
}

#define EXPECT_LETTER(name, letter, option)                              \
  EXPECT_EQ(magma_##name##_const(letter), option);                       \
  EXPECT_EQ(lapacke_##name##_const(option), std::toupper(letter));       \
  EXPECT_STREQ(lapack_##name##_const(option), lapack_const_str(option)); \
  EXPECT_EQ(*lapack_const_str(option), lapacke_const(option))

TEST(MagmaOptions, HaveLetters) {
  EXPECT_LETTER(bool, 'y', MagmaTrue);
  EXPECT_LETTER(order, 'C', MagmaColMajor);
  EXPECT_LETTER(trans, 'c', MagmaConjTrans);
  EXPECT_LETTER(uplo, 'L', MagmaLower);
  EXPECT_LETTER(diag, 'u', MagmaUnit);
  EXPECT_LETTER(side, 'R', MagmaRight);
  EXPECT_LETTER(norm, 'i', MagmaInfNorm);
  EXPECT_LETTER(dist, 'N', MagmaDistNormal);
  EXPECT_LETTER(sym, 'p', MagmaHermPoev);
  EXPECT_LETTER(pack, 'Z', MagmaPackAll);
  EXPECT_LETTER(vec, 'o', MagmaOverwriteVec);
  EXPECT_LETTER(range, 'V', MagmaRangeV);
  EXPECT_LETTER(vect, 'p', MagmaP);
  EXPECT_LETTER(direct, 'B', MagmaBackward);
  EXPECT_LETTER(storev, 'r', MagmaRowwise);
  EXPECT_EQ(magma_uplo_const('h'), MagmaFull);
  EXPECT_EQ(magma_uplo_const(static_cast<char>(MagmaLower)), MagmaLower);
  EXPECT_STREQ(lapack_const_str(7), "");
}

}  // namespace felsic::test
