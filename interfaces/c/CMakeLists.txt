target_sources(felsic PRIVATE arguments.cpp batched.cpp entry_points.cpp factors.cpp sparse_arrays.cpp status.cpp)
# The only loops over data here are in batched.cpp and sparse_arrays.cpp, so optimizing the rest only slows the build.
set_source_files_properties(arguments.cpp entry_points.cpp factors.cpp status.cpp
  TARGET_DIRECTORY felsic PROPERTIES COMPILE_OPTIONS -O0)
