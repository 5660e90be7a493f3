#include <gtest/gtest.h>
#include <mpi.h>

// Every rank runs every test, so none may use an ASSERT that only some ranks could fail.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  ::testing::InitGoogleTest(&argc, argv);
  const int code = RUN_ALL_TESTS();
  MPI_Finalize();
  return code;
}
