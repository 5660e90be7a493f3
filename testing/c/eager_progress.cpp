// Lets callers in C and Fortran see `progress` called in a small solve.
#include "core/progress.hpp"

extern "C" void test_call_progress_always(int is_on) { felsic::detail::Monitor::is_always_due = is_on != 0; }
