// A stand-in for NVRTC, for the tests that are not about it. The real one takes seconds in each process,
// and the stand-in for the driver runs the kernels' source, not their machine code.

#include <cstring>

static const char IMAGE[] = "\177ELF";

extern "C" {
int nvrtcGetNumSupportedArchs(int *count) { return *count = 1, 0; }
int nvrtcGetSupportedArchs(int *capabilities) { return *capabilities = 90, 0; }
int nvrtcCreateProgram(void **, const char *, const char *, int, const void *, const void *) { return 0; }
int nvrtcCompileProgram(void *, int, const char **) { return 0; }
int nvrtcGetProgramLogSize(void *, size_t *size) { return *size = 0, 0; }
int nvrtcGetProgramLog(void *, char *) { return 0; }
int nvrtcGetCUBINSize(void *, size_t *size) { return *size = sizeof IMAGE, 0; }
int nvrtcGetCUBIN(void *, char *image) { return memcpy(image, IMAGE, sizeof IMAGE), 0; }
int nvrtcDestroyProgram(void **) { return 0; }
}
