#pragma once

#include "felsic/device.hpp"
#include "felsic/error.hpp"
#include "felsic/io.hpp"
#include "felsic/lapack.hpp"
#include "felsic/matrix.hpp"
#include "felsic/report.hpp"
#include "felsic/solve.hpp"
#include "felsic/types.hpp"
