#include "testing/bench/direct_peers.hpp"

#include <cholmod.h>
#include <klu.h>
#include <umfpack.h>

#include <algorithm>
#include <array>

namespace felsic::bench {
namespace {

/// SuiteSparse takes arrays that it only reads as writable ones.
struct Arrays {
  explicit Arrays(const Csc<double>& a)
      : order(static_cast<int>(a.rows())),
        offsets(const_cast<int*>(a.transposed().offsets().data())),
        indices(const_cast<int*>(a.transposed().indices().data())),
        values(const_cast<double*>(a.transposed().values().data())) {}

  int order;
  int* offsets;
  int* indices;
  double* values;
};

class Cholmod final : public DirectPeer {
 public:
  explicit Cholmod(const Arrays& a) {
    cholmod_start(&common_);
    common_.print = 0;
    a_.nrow = a_.ncol = a.order;
    a_.nzmax = a.offsets[a.order];
    a_.p = a.offsets;
    a_.i = a.indices;
    a_.x = a.values;
    a_.stype = -1;
    a_.itype = CHOLMOD_INT;
    a_.xtype = CHOLMOD_REAL;
    a_.sorted = a_.packed = 1;
    factors_ = cholmod_analyze(&a_, &common_);
  }
  ~Cholmod() override {
    cholmod_free_factor(&factors_, &common_);
    cholmod_finish(&common_);
  }

  bool factor() override {
    return cholmod_factorize(&a_, factors_, &common_) != 0 && common_.status == CHOLMOD_OK;
  }

  void solve(View<const double> b, View<double> x) override {
    cholmod_dense right{};
    right.nrow = right.nzmax = right.d = b.rows();
    right.ncol = 1;
    right.x = const_cast<double*>(b.data());
    right.xtype = CHOLMOD_REAL;
    cholmod_dense* answer = cholmod_solve(CHOLMOD_A, factors_, &right, &common_);
    std::copy_n(static_cast<double*>(answer->x), x.rows(), x.data());
    cholmod_free_dense(&answer, &common_);
  }

 private:
  cholmod_common common_{};
  cholmod_sparse a_{};
  cholmod_factor* factors_;
};

/// Its 32-bit routines stop at 2 GB, so this uses the 64-bit ones.
class Umfpack final : public DirectPeer {
 public:
  Umfpack(const Arrays& a, int ordering)
      : offsets_(a.offsets, a.offsets + a.order + 1),
        indices_(a.indices, a.indices + offsets_.back()),
        values_(a.values) {
    umfpack_dl_defaults(control_.data());
    control_[UMFPACK_ORDERING] = ordering;
    umfpack_dl_symbolic(a.order, a.order, offsets_.data(), indices_.data(), values_, &symbolic_,
                        control_.data(), nullptr);
  }
  ~Umfpack() override {
    umfpack_dl_free_numeric(&numeric_);
    umfpack_dl_free_symbolic(&symbolic_);
  }

  bool factor() override {
    umfpack_dl_free_numeric(&numeric_);
    return umfpack_dl_numeric(offsets_.data(), indices_.data(), values_, symbolic_, &numeric_,
                              control_.data(), nullptr) == UMFPACK_OK;
  }

  void solve(View<const double> b, View<double> x) override {
    umfpack_dl_solve(UMFPACK_A, offsets_.data(), indices_.data(), values_, x.data(), b.data(), numeric_,
                     control_.data(), nullptr);
  }

 private:
  std::vector<std::int64_t> offsets_;
  std::vector<std::int64_t> indices_;
  const double* values_;
  std::array<double, UMFPACK_CONTROL> control_{};
  void* symbolic_ = nullptr;
  void* numeric_ = nullptr;
};

class Klu final : public DirectPeer {
 public:
  explicit Klu(const Arrays& a) : a_(a) {
    klu_defaults(&common_);
    symbolic_ = klu_analyze(a.order, a.offsets, a.indices, &common_);
  }
  ~Klu() override {
    klu_free_numeric(&numeric_, &common_);
    klu_free_symbolic(&symbolic_, &common_);
  }

  bool factor() override {
    klu_free_numeric(&numeric_, &common_);
    numeric_ = klu_factor(a_.offsets, a_.indices, a_.values, symbolic_, &common_);
    return numeric_ != nullptr;
  }

  void solve(View<const double> b, View<double> x) override {
    std::copy_n(b.data(), b.rows(), x.data());
    klu_solve(symbolic_, numeric_, a_.order, 1, x.data(), &common_);
  }

 private:
  Arrays a_;
  klu_common common_{};
  klu_symbolic* symbolic_;
  klu_numeric* numeric_ = nullptr;
};

template <class Peer, class... Choices>
DirectPeerKind kind_of(const char* name, Choices... choices) {
  return {name, [=](const Csc<double>& a) { return std::make_unique<Peer>(Arrays(a), choices...); }};
}

}  // namespace

std::vector<DirectPeerKind> direct_peers(bool positive_definite, bool all) {
  std::vector peers{positive_definite ? kind_of<Cholmod>("CHOLMOD")
                                      : kind_of<Umfpack>("UMFPACK with METIS", UMFPACK_ORDERING_METIS)};
  if (all)
    peers.insert(peers.end(), {kind_of<Umfpack>("UMFPACK", UMFPACK_ORDERING_AMD), kind_of<Klu>("KLU")});
  return peers;
}

}  // namespace felsic::bench
