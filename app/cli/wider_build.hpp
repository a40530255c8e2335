// A package runs on any x86-64 processor, and holds a second build of the program for those with AVX2.
#pragma once

namespace talus {

// Becomes that build, if it is installed beside this one and the processor can run it. Otherwise returns.
void switch_to_wider_build(char** arguments);

}  // namespace talus
