/* Its routines are among those of magma_v2.h. */
#pragma once

#include "magma_v2.h"
