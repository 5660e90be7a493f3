target_sources(felsic PRIVATE device.cpp matrix.cpp report.cpp host/host_backend.cpp host/parallel.cpp)
