/* Every routine of magma_v2.h that has a precision. */
#include "auxiliary.h"
#include "batched.h"
#include "batched_qr.h"
#include "blas.h"
#include "dense.h"
#include "helpers.h"
#include "vbatched.h"
