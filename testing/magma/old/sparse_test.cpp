#include <unistd.h>

#include <cstring>
#include <fstream>

#include "magmasparse.h"
#include "testing/magma/arguments.hpp"
#include "testing/magma/fixture.hpp"

namespace felsic::test {

#define FELSIC_EACH "testing/magma/each/sparse.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::test
