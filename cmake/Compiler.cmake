if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  # For Felsic's folders alone.
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# A product that the compiler fuses into a sum breaks double-double arithmetic.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-ffp-contract=off;-fno-math-errno>")
if(FELSIC_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>
                      "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
endif()

if(FELSIC_SANITIZE)
  set(instruments -fsanitize=${FELSIC_SANITIZE} ${FELSIC_SANITIZE_FLAGS} -fno-sanitize-recover=all)
endif()
if(FELSIC_COVERAGE)
  # Racing threads may lose counts, but never make a line look unused.
  list(APPEND instruments --coverage -fprofile-update=single)
endif()
if(instruments)
  add_link_options(${instruments})
  # Instrumented code takes far longer to optimize, and draws false warnings.
  list(APPEND instruments -Og -g1 -w -Wno-psabi)
  list(TRANSFORM instruments REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:\\0>")
  add_compile_options(${instruments})
endif()
