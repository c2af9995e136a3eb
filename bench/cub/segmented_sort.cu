#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "peer.cuh"

namespace {

// As in ../segmented_sort.go.
std::vector<int32_t> offsets_of(const std::string& layout, int n) {
  int mean = layout == "uneven" ? 16 : layout == "few-large" ? std::max(1, n / 64) : std::stoi(layout.substr(5));
  std::vector<int32_t> offsets{0, layout == "uneven" ? n / 8 : 0};
  for (uint64_t state = 1; offsets.back() < n;) {
    state = state * 6364136223846793005 + 1442695040888963407;
    offsets.push_back(std::min<int64_t>(n, offsets.back() + (state >> 33) % (2 * mean + 1)));
  }
  return offsets;
}

// `sort` takes CUB's arguments. Double buffers spare it a copy.
template <class T, class Sort>
void add(const std::string& name, Sort sort) {
  for (std::string layout : {"mean-8", "mean-64", "mean-256", "mean-4096", "mean-65536", "few-large", "uneven"})
    cells[name + "/" + layout] = [=](int n) -> Result {
      std::vector<int32_t> on_host = offsets_of(layout, n);
      Array<int32_t> offsets(on_host.size());
      check(cudaMemcpy(offsets.data, on_host.data(), offsets.n * sizeof(int32_t), cudaMemcpyHostToDevice));
      Array<T> keys(n), spare(n);
      cub::DoubleBuffer<T> buffers;
      Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
        buffers = {keys.data, spare.data};
        return sort(scratch, bytes, buffers, n, int(offsets.n - 1), offsets.data, offsets.data + 1);
      }, [&] { keys.fill(1); });
      return {time, checksum(buffers.Current(), n)};
    };
}

template <class T>
void add_both(const std::string& type) {
  add<T>("segmented-sort/" + type, [](auto&&... all) { return cub::DeviceSegmentedSort::StableSortKeys(all...); });
  add<T>("segmented-radix-sort/" + type, [](auto&&... all) { return cub::DeviceSegmentedRadixSort::SortKeys(all...); });
}

const bool added = [] {
  add_both<int32_t>("int32");
  add_both<int64_t>("int64");
  return true;
}();

}  // namespace
