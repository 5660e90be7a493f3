#pragma once

#include <string>
#include <vector>

#include "testing/bench/peer.hpp"

namespace felsic::bench {

/// If false, nothing below is defined, and no GPU can be opened either.
inline constexpr bool has_cusolver = FELSIC_HAS_CUSOLVER;

/// The 64-bit interface, and the legacy one too while A has fewer than 2^31 elements.
template <Scalar T>
std::vector<PeerMaker<T>> cusolver_peers(Method method, View<T> a);

/// As a user of cuSOLVER moves data.
void cuda_memcpy(void* to, const void* from, std::size_t bytes);

/// Those of the driver, cuBLAS and cuSOLVER.
std::string cuda_versions();

}  // namespace felsic::bench
