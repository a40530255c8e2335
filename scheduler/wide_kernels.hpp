// The hottest kernels once more, compiled for the sixteen lanes of AVX-512. kernels/programs.cmake says which.
//
// Such a form takes the same items and arguments as the one with eight lanes, and keeps the same layout in memory. So
// the rest of a build stays free of those instructions, and a run picks its width when it starts.
#pragma once

namespace talus {

struct WideKernel {
    const char* name;
    void (*function)();
};

// Ends with a null name. It is empty but on x86-64.
extern const WideKernel wide_kernels[];  // NOLINT(modernize-avoid-c-arrays): no library code may be compiled with it

// Whether this processor can run them.
bool has_wide_lanes();

// Null for a kernel that has no such form.
void (*wide_form_of(const char* name))();

}  // namespace talus
