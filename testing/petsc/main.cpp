// The tests link PETSc alone, and get the plug-in as any program does, from -dll_append on the command line.
#include <gtest/gtest.h>
#include <petscsys.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  const int status = RUN_ALL_TESTS();
  PetscCall(PetscFinalize());
  return status;
}
