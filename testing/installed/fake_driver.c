/* Stands in for NVIDIA's driver. It shows GPU_COUNT GPUs, and has too few functions for CUDA's runtime to use
 * one. */

int cuInit(unsigned flags) { return (int)flags; }

int cuDeviceGetCount(int* count) {
  *count = GPU_COUNT;
  return 0;
}
