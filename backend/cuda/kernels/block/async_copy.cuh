// Asynchronous copies between global and shared memory, which bypass the registers. All of them move whole, aligned
// chunks.
#pragma once

#include "base/core.cuh"

namespace warpvec {

// The load methods: how a kernel brings contiguous input from global memory. force.LoadMethod has the same numbers.
constexpr int kLoads = 1, kAsyncCopy = 2, kBulkCopy = 3;

DEVICE unsigned shared_address(const void* pointer) { return unsigned(__cvta_generic_to_shared(pointer)); }

DEVICE char* dynamic_shared() {
  extern __shared__ __align__(128) char memory[];
  return memory;
}

constexpr int kLine = 128;  // The size of a cache line. Copies that straddle lines are up to 10% slower.

// The aligned chunks that cover some bytes of global memory.
struct alignas(16) Chunks {
  const char* from;
  int size;
  int lead;  // How many bytes of the first chunk come before the wanted ones.

  static DEVICE Chunks around(const void* begin, int bytes) {
    int lead = bytes > 0 ? int(Address(begin) % kChunk) : 0;
    return {(const char*)begin - lead, round_up(lead + bytes, kChunk), lead};
  }

  DEVICE int offset_in_line() const { return int(Address(from) % kLine); }
};

// ---- cp.async, from sm_80: each thread copies some chunks ----

template <int kThreads>
DEVICE void start_async_copy(unsigned to, Chunks chunks) {
#pragma unroll 1
  for (int i = threadIdx.x * kChunk - chunks.offset_in_line(); i < chunks.size; i += kThreads * kChunk)
    if (i >= 0)
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + i), "l"(chunks.from + i) : "memory");
}

// Waits until the whole block can see all its copies.
DEVICE void finish_async_copies() {
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
}

// ---- Bulk copies, from sm_90: one thread asks the tensor memory accelerator (TMA) for any number of chunks ----

// On sm_120 a copy to shared::cluster calls into the driver, which reserves gigabytes for such calls. shared::cta
// avoids that. It needs CUDA 12.8, but so do all GPUs from sm_100 on.
#if __CUDA_ARCH__ >= 1000
#define OWN_SHARED "shared::cta"
#else
#define OWN_SHARED "shared::cluster"
#endif

// An mbarrier that waits for the bytes of bulk copies. It must lie in shared memory. Each use of it is a phase, and
// phases are counted from 0.
class CopyBarrier {
 public:
  // Starts a phase that ends when `bytes` have arrived. One thread calls this, and others may use the barrier once they
  // have synchronized with that one.
  DEVICE void expect(int bytes, int phase = 0) {
    if (phase == 0) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address()) : "memory");
    asm volatile(
        "fence.proxy.async.shared::cta;"
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes)
        : "memory");
  }

  DEVICE void start_bulk_copy(unsigned to, Chunks chunks) {
    if (chunks.size > 0)
      asm volatile("cp.async.bulk." OWN_SHARED ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   ::"r"(to), "l"(chunks.from), "r"(chunks.size), "r"(address())
                   : "memory");
  }

  DEVICE void wait(int phase = 0) {
    for (unsigned done = 0; !done;)
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                   : "=r"(done)
                   : "r"(address()), "r"(phase & 1)
                   : "memory");
  }

 private:
  DEVICE unsigned address() const { return shared_address(&barrier_); }
  unsigned long long barrier_;
};

// Asks the L2 cache to fetch some bytes, on GPUs that can. Nothing waits for them.
DEVICE void prefetch(const void* begin, int bytes) {
#if __CUDA_ARCH__ >= 900
  if (Chunks chunks = Chunks::around(begin, bytes); chunks.size > 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(chunks.from), "r"(chunks.size) : "memory");
#endif
}

// Makes this thread's writes to shared memory visible to bulk copies. A barrier must follow.
DEVICE void prepare_bulk_store() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Copies from shared to global memory. It returns once the source has been read, since the block must not end sooner.
DEVICE void bulk_store(void* to, unsigned from, int bytes) {
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
      "cp.async.bulk.commit_group;"
      "cp.async.bulk.wait_group.read 0;" ::"l"(to), "r"(from), "r"(bytes)
      : "memory");
}

}  // namespace warpvec
