# These callers are written in C and Fortran, and so do without GoogleTest.
enable_language(C)

add_library(felsic_test_c_support STATIC eager_progress.cpp gpu_memory.cpp)
target_link_libraries(felsic_test_c_support PUBLIC felsic PRIVATE felsic_internal)
target_compile_options(felsic_test_c_support PRIVATE -O0)

add_executable(felsic_test_c batches.c checks.c factors.c main.c ordering_and_progress.c refusals.c solves.c)
set_target_properties(felsic_test_c PROPERTIES OUTPUT_NAME felsic-test-c C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(felsic_test_c PRIVATE felsic_test_c_support m)
target_compile_options(felsic_test_c PRIVATE -O0 -Wall -Wextra -Wpedantic $<$<BOOL:${FELSIC_WERROR}>:-Werror>)
add_test(NAME c COMMAND felsic_test_c)

if(FELSIC_HAS_FORTRAN)
  # Optimized, since that is when a compiler would assume that a described array is not written.
  add_executable(felsic_test_fortran module_test.f90)
  set_target_properties(felsic_test_fortran PROPERTIES OUTPUT_NAME felsic-test-fortran)
  target_link_libraries(felsic_test_fortran PRIVATE felsic_fortran felsic_test_c_support)
  add_test(NAME fortran COMMAND felsic_test_fortran)
endif()
