// Describes, allocates and views MAGMA's sparse structure. M is that structure in some precision.
#pragma once

#include "dense/arguments.hpp"
#include "interfaces/magma/sparse/ownership.hpp"

namespace felsic::magma {

template <class M>
using ScalarOf = Native<std::remove_pointer_t<decltype(M::val)>>;

[[noreturn]] inline void unsupported(const std::string& what) {
  throw Failure(MAGMA_ERR_NOT_SUPPORTED, "Felsic has no " + what);
}

inline Device device_at(Call& call, magma_location_t location) {
  if (location == Magma_CPU) return Device::cpu();
  if (location == Magma_DEV) return call.device();
  throw Failure(MAGMA_ERR_ILLEGAL_VALUE, "a memory_location is neither Magma_CPU nor Magma_DEV");
}

inline Queue queue_at(Call& call, magma_location_t location) {
  return location == Magma_CPU ? Queue() : call.queue();
}

/// No arrays yet.
template <class M>
M described(magma_storage_t format, magma_location_t location, Size size, Index entries) {
  if (std::max(size.greatest(), entries) > most_entries)
    throw Failure(MAGMA_ERR_INTERNAL_LIMIT, "the matrix has more than 2^31 - 2 entries");
  M a{};
  a.storage_type = format;
  a.memory_location = location;
  a.sym = Magma_GENERAL;
  a.diagorder_type = Magma_VALUE;
  a.fill_mode = MagmaFull;
  a.major = MagmaColMajor;
  a.num_rows = a.ld = static_cast<int>(size.rows);
  a.num_cols = static_cast<int>(size.columns);
  a.nnz = a.true_nnz = static_cast<int>(entries);
  return a;
}

/// A matrix whose arrays the caller will free. They are freed here unless it is handed over.
template <class M>
class Output {
 public:
  Output(Call& call, const M& description) : call_(&call), a_(description) {
    a_.val = a_.diag = nullptr;
    a_.row = a_.rowidx = a_.col = a_.list = a_.blockinfo = nullptr;
    a_.ownership = MagmaTrue;
    a_.felsic_mark = tag_of(description);
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() { release(a_); }

  M* operator->() { return &a_; }
  const M& operator*() const { return a_; }

  template <class Theirs>
  View<Native<Theirs>> allocate(Theirs*& array, Index size) {
    call_->refuse_capture();
    const Device device = device_at(*call_, a_.memory_location);
    void* memory = nullptr;
    const auto obtain = a_.memory_location == Magma_CPU ? magma_malloc_cpu : magma_malloc;
    if (const magma_int_t code = obtain(&memory, size * sizeof(Theirs)); code != MAGMA_SUCCESS)
      throw Failure(code, magma_strerror(code));
    array = static_cast<Theirs*>(memory);
    return {static_cast<Native<Theirs>*>(memory), size, 1, std::max<Index>(size, 1), device};
  }

  /// `spare` zeros follow the copy.
  template <class Theirs>
  void fill(Theirs*& array, View<const Native<Theirs>> from, Index spare = 0) {
    const auto all = allocate(array, from.rows() + spare);
    copy(call_->queue(), from, all.block(0, 0, from.rows(), 1));
    if (spare > 0)
      copy<Native<Theirs>>(call_->queue(), Vector<Native<Theirs>>(spare),
                           all.block(from.rows(), 0, spare, 1));
  }

  M take() {
    call_->queue().synchronize();
    return std::exchange(a_, M{});
  }

 private:
  Call* call_;
  M a_;
};

template <class M, class Theirs>
Array<Native<Theirs>> array_of(Call& call, const M& a, Theirs* array, Index size) {
  return {native(array), size, device_at(call, a.memory_location)};
}

template <class M>
View<ScalarOf<M>> vectors_of(Call& call, const M& x) {
  if (x.major == MagmaRowMajor && x.num_cols > 1) unsupported("vectors that are stored by rows");
  return {native(x.val), x.num_rows, x.num_cols, std::max(x.num_rows, 1), device_at(call, x.memory_location)};
}

}  // namespace felsic::magma
