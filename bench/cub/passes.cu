// The peers of ../passes.go.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "peer.cuh"

namespace {

template <class T, class F>
__global__ void replace(T* values, int n, F f) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) values[i] = f(values[i]);
}

// Sets each value to f of a random T.
template <class T, class F>
void fill_with(Array<T>& values, int seed, F f) {
  values.fill(seed);
  replace<<<(values.n + 255) / 256, 256>>>(values.data, values.n, f);
}

__global__ void place(int* offsets, const uint64_t* bits, int count, uint64_t n) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count) offsets[i] = bits[i] % n;
}

struct Masked {
  int mask;
  __device__ int operator()(int64_t x) const { return x & mask; }
};

struct StartsRun {
  __device__ int operator()(int64_t x) const { return (x & 15) == 0; }
};

template <int bit>
struct HasBit {
  template <class T>
  __device__ bool operator()(T x) const { return x & bit; }
};

template <class Call>
void once(Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  Array<char> scratch(bytes);
  check(call(scratch.data, bytes));
}

template <class T>
struct Data {
  int n;
  Array<T> src, keys, dst, second, third;
  Array<int> counts;
  int* count = (int*)answer();

  explicit Data(int n) : n(n), src(n), keys(n), dst(n), second(n), third(n), counts(n) {
    fill_with(src, 1, Masked{0xffffff});
    fill_with(keys, 3, StartsRun{});
    once([&](void* s, size_t& bytes) { return cub::DeviceScan::InclusiveSum(s, bytes, keys.data, keys.data, n); });
  }

  template <class Out, class Call>
  Result writing(const Out* out, int length, Call call) {
    Times time = time_with_scratch(call);
    return {time, checksum(out, length)};
  }

  template <class Out, class Call>
  Result answering(const Out* out, Call call) {
    Times time = time_with_scratch([&](void* s, size_t& bytes) { return wait_after(call(s, bytes)); });
    Digest digest = checksum(out, *count);
    digest.hash += *count;
    return {time, digest};
  }
};

template <class T>
Result segment_sums(Data<T>& d, int mean) {
  int segments = std::max(1, d.n / mean);
  int ends[] = {0, d.n};
  Array<int> offsets(segments + 1);
  Array<uint64_t> bits(segments + 1);
  bits.fill(4);
  place<<<segments / 256 + 1, 256>>>(offsets.data, bits.data, segments + 1, d.n);
  once([&](void* s, size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(s, bytes, offsets.data, segments + 1, Less{});
  });
  check(cudaMemcpy(offsets.data, ends, sizeof(int), cudaMemcpyDefault));
  check(cudaMemcpy(offsets.data + segments, ends + 1, sizeof(int), cudaMemcpyDefault));
  return d.writing(d.dst.data, segments, [&](void* s, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(s, bytes, d.src.data, d.dst.data, segments, offsets.data, offsets.data + 1);
  });
}

template <class T>
void add_passes(const std::string& type) {
  auto add = [&](const std::string& name, auto time) {
    cells[name + "/" + type] = [=](int n) {
      Data<T> data(n);
      return time(data);
    };
  };
  add("reduce", [](Data<T>& d) {
    return d.writing(d.dst.data, 1, [&](void* s, size_t& bytes) {
      return cub::DeviceReduce::Sum(s, bytes, d.src.data, d.dst.data, d.n);
    });
  });
  add("argmin", [](Data<T>& d) {
    Array<int64_t> index(1);
    return d.writing(index.data, 1, [&](void* s, size_t& bytes) {
      return cub::DeviceReduce::ArgMin(s, bytes, d.src.data, d.dst.data, index.data, d.n);
    });
  });
  add("reduce-by-key", [](Data<T>& d) {
    return d.answering(d.dst.data, [&](void* s, size_t& bytes) {
      return cub::DeviceReduce::ReduceByKey(s, bytes, d.keys.data, d.second.data, d.src.data, d.dst.data, d.count,
                                            cuda::std::plus<>{}, d.n);
    });
  });
  add("scan", [](Data<T>& d) {
    return d.writing(d.dst.data, d.n, [&](void* s, size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(s, bytes, d.src.data, d.dst.data, d.n);
    });
  });
  add("scan-by-key", [](Data<T>& d) {
    return d.writing(d.dst.data, d.n, [&](void* s, size_t& bytes) {
      return cub::DeviceScan::InclusiveSumByKey(s, bytes, d.keys.data, d.src.data, d.dst.data, d.n);
    });
  });
  add("select", [](Data<T>& d) {
    return d.answering(d.dst.data, [&](void* s, size_t& bytes) {
      return cub::DeviceSelect::If(s, bytes, d.src.data, d.dst.data, d.count, d.n, HasBit<1>{});
    });
  });
  add("unique", [](Data<T>& d) {
    return d.answering(d.dst.data, [&](void* s, size_t& bytes) {
      return cub::DeviceSelect::Unique(s, bytes, d.keys.data, d.dst.data, d.count, d.n);
    });
  });
  // CUB writes the second part backwards, so it need not know where that starts.
  for (const char* name : {"split", "partition"})
    add(name, [](Data<T>& d) {
      return d.answering(d.dst.data, [&](void* s, size_t& bytes) {
        return cub::DevicePartition::If(s, bytes, d.src.data, d.dst.data, d.count, d.n, HasBit<1>{});
      });
    });
  add("split3", [](Data<T>& d) {
    return d.answering(d.dst.data, [&](void* s, size_t& bytes) {
      return cub::DevicePartition::If(s, bytes, d.src.data, d.dst.data, d.second.data, d.third.data, d.count, d.n,
                                      HasBit<1>{}, HasBit<2>{});
    });
  });
  add("run-lengths", [](Data<T>& d) {
    return d.answering(d.counts.data, [&](void* s, size_t& bytes) {
      return cub::DeviceRunLengthEncode::Encode(s, bytes, d.keys.data, d.dst.data, d.counts.data, d.count, d.n);
    });
  });
  for (int mean : {16, 256, 65536})
    add("segment-sums/" + std::to_string(mean), [=](Data<T>& d) { return segment_sums(d, mean); });
}

template <class T>
Result scan_floats(int n) {
  Array<T> src(n), dst(n);
  src.fill(1);
  Times time = time_with_scratch([&](void* s, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(s, bytes, src.data, dst.data, n);
  });
  return {time, checksum(dst.data, n)};
}

const bool added = [] {
  add_passes<int32_t>("int32");
  add_passes<int64_t>("int64");
  cells["scan/float32"] = scan_floats<float>;
  cells["scan/float64"] = scan_floats<double>;
  return true;
}();

}  // namespace
