#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/kernels.h"

#ifdef ODL_X86
#include <cpuid.h>
#endif

namespace odl {

extern const Kernels kernels_portable, kernels_avx2, kernels_avx512;

namespace {

// Slowest first. The processor must have the instructions, and the system must save their registers.
std::vector<const Kernels*> supported() {
  std::vector sets{&kernels_portable};
#ifdef ODL_X86
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a, b, c, d, saved;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_FMA)) return sets;
  __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !has(saved, 0x06) || !has(b, bit_AVX2)) return sets;
  sets.push_back(&kernels_avx2);
  if (has(saved, 0xe6) && has(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
      has(c, bit_AVX512VNNI))
    sets.push_back(&kernels_avx512);
#endif
  return sets;
}

const Kernels& choose() {
  const std::vector sets = supported();
  const char* name = std::getenv("ODL_ISA");
  if (!name || !*name) return *sets.back();
  for (const Kernels* set : sets)
    if (std::string(set->name) == name) return *set;
  throw std::invalid_argument("ODL_ISA names " + std::string(name) + ", which this processor does not run");
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace odl
