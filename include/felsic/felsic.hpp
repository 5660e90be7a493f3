#pragma once

#include "felsic/auxiliary.hpp"
#include "felsic/blas.hpp"
#include "felsic/convert.hpp"
#include "felsic/device.hpp"
#include "felsic/error.hpp"
#include "felsic/io.hpp"
#include "felsic/lapack.hpp"
#include "felsic/matrix.hpp"
#include "felsic/report.hpp"
#include "felsic/solve.hpp"
#include "felsic/types.hpp"
