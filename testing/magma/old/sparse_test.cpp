#include <unistd.h>

#include <cstring>
#include <fstream>

#include "magmasparse.h"
#include "testing/magma/arguments.hpp"
#include "testing/magma/fixture.hpp"

// MAGMA's programs initialize a matrix as {Magma_CSR}.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace felsic::test {

// NOLINTBEGIN(readability-duplicate-include)
#define FELSIC_EACH "testing/magma/each/sparse.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/sparse_formats.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/sparse_iterations.hpp"
#include "felsic_magma/each_precision.h"
// NOLINTEND(readability-duplicate-include)

}  // namespace felsic::test
