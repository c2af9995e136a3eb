// The entry point of every kernel, and what the generated source needs to check its arguments.
#pragma once

#include "base/core.cuh"

namespace warpvec {

// A kernel's one parameter. `Kernel` holds the arguments, and has a run() and a kSharedBytes, which is the size of its
// dynamic shared memory.
//
// With programmatic dependent launch a grid starts before its predecessor has ended, so nothing may touch global memory
// ahead of the wait. For the same reason no kernel uses `const __restrict__` or __ldg, whose loads the compiler may
// move above the wait.
template <class Kernel, int threads, int resident_blocks, bool releases_successor>
struct Launch {
  static constexpr int kThreads = threads, kResidentBlocks = resident_blocks;
  Kernel kernel;

  DEVICE void enter() const {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if (releases_successor) asm volatile("griddepcontrol.launch_dependents;");
#endif
    kernel.run();
  }
};

// A kernel that runs only if an earlier one has set a flag, or only if none has.
template <class Kernel>
struct Guarded : Kernel {
  const unsigned* guard_flag;
  Index runs_if_set;

  DEVICE void run() const {
    // The kernel itself may set the flag, and a block must not leave some of its threads at a barrier.
    if (bool(__syncthreads_or(*guard_flag)) == runs_if_set) Kernel::run();
  }
};

// The kinds of member that the host tells apart. kObject is any class or array, such as an operator.
enum MemberKind { kObject, kPointer, kIndex, kWord, kDouble };

// These take a pointer to the member. They are functions because NVRTC would put each constant variable in the PTX.
template <class T>
constexpr MemberKind kind_of(const T*) { return kObject; }
template <class T>
constexpr MemberKind kind_of(T* const*) { return kPointer; }
constexpr MemberKind kind_of(const Index*) { return kIndex; }
constexpr MemberKind kind_of(const Address*) { return kWord; }
constexpr MemberKind kind_of(const double*) { return kDouble; }

// These assert that the host wrote a member of the kernel where the kernel reads it. `Entry` is the kernel's Launch.
// NVRTC has no offsetof, and __INTADDR__ is its front end's way to get one.
#define CHECK_BYTES(member, offset, size)                                                                         \
  static_assert(__INTADDR__(&((Entry*)0)->kernel.member) == offset && sizeof(((Entry*)0)->kernel.member) == size, \
                "the host and the kernel disagree on the offset or size of " #member)
#define CHECK_MEMBER(member, offset, size, kind)                                 \
  CHECK_BYTES(member, offset, size);                                             \
  static_assert(kind_of(decltype(&((Entry*)0)->kernel.member)(nullptr)) == kind, \
                "the host and the kernel disagree on the type of " #member)

}  // namespace warpvec
