#include "sparse/multifrontal/assembly.hpp"
#include "sparse/multifrontal/entries.hpp"
#include "sparse/multifrontal/host/host_teams.hpp"
#include "sparse/multifrontal/host/install.hpp"

namespace felsic::detail {

// The first solve has a right-hand side and the null-vector test, and short rows cost mostly their branches.
template <>
inline constexpr int residual_columns<HostRows> = 2;

const DirectKernels& direct_table(const Stream& stream) {
  return table_for<DirectKernels>(stream, "felsic_direct_kernels", [](DirectKernels& table) {
    install_in_double<EntriesOver, HostRows>(table);
    install_in_each_precision<FrontAssemblyOver, HostTeams>(table);
    host::install_narrow_factoring(table);
    host::install_narrow_solving(table);
  });
}

}  // namespace felsic::detail
