// The search of partial pivoting in the GPU's LU panel kernels, which is a reduction in two levels. Each warp
// finds its best candidate and writes it, with its whole row, to shared memory. An exchange (`InBlock`,
// `InCluster` or `InGrid`) then finds the best of all warps. The row travels with the candidate, so every
// thread can begin its update without another round of communication.
#pragma once

#include "core/cuda/launch.cuh"
#include "dense/operands.hpp"

// Older toolkits lack the instructions of `InCluster`, and factor a tall panel in a cooperative grid, as
// Ampere does.
#define FELSIC_TOOLKIT_HAS_CLUSTERS (CUDART_VERSION >= 12060)
#if FELSIC_TOOLKIT_HAS_CLUSTERS
#include <cuda/ptx>
#endif

namespace felsic::detail::gpu {

inline constexpr int panel_threads = 512;
inline constexpr int panel_warps = panel_threads / warp_size;
inline constexpr int largest_cluster = 16;

/// A candidate for the pivot: its size |re| + |im| and its row's current position. The largest size wins, and
/// the first position breaks a tie, as in LAPACK.
template <class T>
struct PivotCandidate {
  /// Sizes are compared as integers. The bits of non-negative floating-point numbers are in the order of
  /// their values, with NaN above all.
  using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int nowhere = std::numeric_limits<int>::max();

  Bits size = 0;
  int position = nowhere;

  [[nodiscard]] FELSIC_INLINE bool beats(const PivotCandidate& other) const {
    return size == other.size ? position < other.position : size > other.size;
  }
};

template <class T>
FELSIC_INLINE PivotCandidate<T> candidate_of(T value, int position) {
  return {.size = std::bit_cast<typename PivotCandidate<T>::Bits>(taxicab(value)), .position = position};
}

/// Stores a column's pivot in LAPACK's form, and notes the first pivot that is zero.
template <class T>
FELSIC_INLINE void record(const Pivots& pivots, int column, const PivotCandidate<T>& candidate) {
  const auto first_number = static_cast<int>(pivots.first_number);
  if (pivots.numbers != nullptr) pivots.numbers[column] = first_number + candidate.position;
  if (candidate.size == 0 && *pivots.first_zero == 0) *pivots.first_zero = first_number + column;
}

/// Replaces each lane's `candidate` by the best in the warp, and returns the lane that held it. The
/// hardware's warp reductions take 32 bits, so a double's size needs two.
template <class T>
__device__ int reduce_in_warp(PivotCandidate<T>& candidate) {
  typename PivotCandidate<T>::Bits top = 0;
  if constexpr (sizeof(top) == 4) {
    top = __reduce_max_sync(whole_warp, candidate.size);
  } else {
    const auto high = static_cast<unsigned>(candidate.size >> 32);
    const unsigned top_high = __reduce_max_sync(whole_warp, high);
    top = std::uint64_t{top_high} << 32 |
          __reduce_max_sync(whole_warp, high == top_high ? static_cast<unsigned>(candidate.size) : 0U);
  }
  // Position and lane are packed into one word, so that one reduction breaks ties and names the lane. Packing
  // overflows only for `nowhere`, which stays above every position that registers can hold.
  const unsigned position = candidate.size == top ? candidate.position : PivotCandidate<T>::nowhere;
  const unsigned first = __reduce_min_sync(whole_warp, position * warp_size + lane_index());
  candidate = {.size = top, .position = static_cast<int>(first / warp_size)};
  return static_cast<int>(first % warp_size);
}

/// The lane with the best candidate in the warp. In double precision the upper 32 bits nearly always decide,
/// which saves two reductions.
template <class T>
__device__ int winner_in_warp(PivotCandidate<T> candidate) {
  if (sizeof(candidate.size) == 4) return reduce_in_warp(candidate);
  const auto leading = static_cast<unsigned>(std::uint64_t{candidate.size} >> 32);
  const unsigned leaders = __ballot_sync(whole_warp, leading == __reduce_max_sync(whole_warp, leading));
  if ((leaders & (leaders - 1)) != 0) [[unlikely]]
    return reduce_in_warp(candidate);
  return warp_size - 1 - __clz(static_cast<int>(leaders));
}

/// A candidate with its row of the panel, which becomes a row of U if the candidate wins.
template <class T, int Width>
struct alignas(16) CandidateRow {
  std::array<T, Width> row;
  PivotCandidate<T> candidate;
};

/// The best of at most 32 candidate rows. Every lane of the warp must call this.
template <class T, int Width>
__device__ const CandidateRow<T, Width>& best_of(const CandidateRow<T, Width>* candidate_rows, int count) {
  return candidate_rows[winner_in_warp(lane_index() < count ? candidate_rows[lane_index()].candidate
                                                            : PivotCandidate<T>{})];
}

__device__ inline int warps_in_block() { return static_cast<int>(blockDim.x) / warp_size; }

// The three exchanges have one interface. `State` is the shared memory that an exchange needs. Every thread
// calls `begin` once, and `best` for each column (a round), once the block's candidate rows are visible. Two
// buffers alternate between rounds, which suffices since no block can be two rounds ahead of another.

/// For a panel in one thread block.
template <class T, int Width>
struct InBlock {
  struct State {};

  __device__ void begin(State& /*state*/) const {}
  __device__ const CandidateRow<T, Width>& best(State& /*state*/,
                                                const CandidateRow<T, Width>* candidate_rows,
                                                int /*round*/) const {
    return best_of(candidate_rows, warps_in_block());
  }
};

/// For a panel in one thread block cluster (compute capability 9.0). Each block writes its best row into the
/// distributed shared memory of every block, and waits on an mbarrier that counts the bytes that have
/// arrived.
template <class T, int Width>
struct InCluster {
  using Message = CandidateRow<T, Width>;
  struct State {
    std::array<SharedArray<Message, largest_cluster>, 2> inbox;
    std::array<std::uint64_t, 2> arrived;
  };

  __device__ void begin([[maybe_unused]] State& state) const {
#if FELSIC_TOOLKIT_HAS_CLUSTERS && __CUDA_ARCH__ >= 900
    if (threadIdx.x < 2) ::cuda::ptx::mbarrier_init(&state.arrived[threadIdx.x], 1);
    ::cuda::ptx::fence_mbarrier_init(::cuda::ptx::sem_release, ::cuda::ptx::scope_cluster);
    ::cuda::ptx::barrier_cluster_arrive(::cuda::ptx::sem_relaxed);
    ::cuda::ptx::barrier_cluster_wait();
#endif
  }

  __device__ const Message& best(State& state, [[maybe_unused]] const Message* candidate_rows,
                                 int round) const {
    Message* inbox = &state.inbox[round % 2][0];
    const int blocks = static_cast<int>(gridDim.x);
#if FELSIC_TOOLKIT_HAS_CLUSTERS && __CUDA_ARCH__ >= 900
    namespace ptx = ::cuda::ptx;
    using Piece = uint4;
    std::uint64_t* arrived = &state.arrived[round % 2];
    if (threadIdx.x == blockDim.x - 1) {
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, arrived,
                                     static_cast<std::uint32_t>(blocks * sizeof(Message)));
    }
    if (warp_index() < blocks) {
      const Message& own = best_of(candidate_rows, warps_in_block());
      if (lane_index() < static_cast<int>(sizeof(Message) / sizeof(Piece))) {
        const Piece piece = reinterpret_cast<const Piece*>(&own)[lane_index()];
        Piece* slot = reinterpret_cast<Piece*>(inbox + blockIdx.x) + lane_index();
        for (int block = warp_index(); block < blocks; block += warps_in_block())
          send(piece, slot, arrived, block);
      }
    }
    while (!ptx::mbarrier_try_wait_parity(arrived, round / 2 % 2)) {
    }
#endif
    return best_of(inbox, blocks);
  }

 private:
  /// An asynchronous store of 16 bytes into the shared memory of `block`. `slot` and `arrived` are addresses
  /// in this block, and are mapped to the same places in that one.
  __device__ static void send(uint4 piece, void* slot, void* arrived, int block) {
    const auto in_block = [block](void* own) {
      auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(own));
      asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
      return address;
    };
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, [%5];"
        :
        : "r"(in_block(slot)), "r"(piece.x), "r"(piece.y), "r"(piece.z), "r"(piece.w), "r"(in_block(arrived))
        : "memory");
  }
};

/// For a panel in a cooperative grid. Each block posts its best row to a `Mailbox` in global memory. Its
/// first warp then reads every block's candidate, but only the winner's row.
template <class T, int Width>
struct InGrid {
  using Message = CandidateRow<T, Width>;
  static constexpr int words = words_in<Message>;
  static constexpr int row_words = Width * words_in<T>;
  struct State {
    SharedArray<Message, 2> winner;
  };

  Mailbox mail;

  __device__ void begin(State& /*state*/) const {}

  __device__ const Message& best(State& state, const Message* candidate_rows, int round) const {
    Message& winner = state.winner[round % 2];
    const int blocks = static_cast<int>(gridDim.x);
    const auto slot_of = [&](int block) { return Index{round % 2 * blocks + block} * words; };
    if (warp_index() == 0) {
      const auto* own = reinterpret_cast<const std::uint32_t*>(&best_of(candidate_rows, warps_in_block()));
      for (int k = lane_index(); k < words; k += warp_size) {
        post(mail, slot_of(static_cast<int>(blockIdx.x)) + k, round, own[k]);
      }
      PivotCandidate<T> candidate;
      int winning_block = 0;
      for (int block = lane_index(); block < blocks; block += warp_size) {
        const auto other = std::bit_cast<PivotCandidate<T>>(
            collect<words_in<PivotCandidate<T>>>(mail, slot_of(block) + row_words, round));
        if (other.beats(candidate)) candidate = other, winning_block = block;
      }
      winning_block = from_lane(winning_block, reduce_in_warp(candidate));
      if (lane_index() == 0) winner.candidate = candidate;
      if (lane_index() < Width) {
        const Index slot = slot_of(winning_block) + lane_index() * words_in<T>;
        winner.row[lane_index()] = std::bit_cast<T>(collect<words_in<T>>(mail, slot, round));
      }
    }
    __syncthreads();
    return winner;
  }
};

}  // namespace felsic::detail::gpu
