#include <cub/device/device_radix_sort.cuh>

#include "peer.cuh"

namespace {

// CUB may leave the result in either buffer, which spares it a copy.
template <class T>
void add_keys(const std::string& name, int words = 1) {
  cells["radix/" + name] = [=](int n) -> Result {
    Array<T> keys(n), spare(n);
    cub::DoubleBuffer<T> sides;
    Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
      sides = {keys.data, spare.data};
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, sides, n);
    }, [&] { keys.fill(1, words); });
    return {time, checksum(sides.Current(), n)};
  };
}

template <class T>
void add_pairs(const std::string& name) {
  cells["radix-pairs/" + name] = [](int n) -> Result {
    Array<T> keys(n), spare_keys(n), values(n), spare_values(n);
    cub::DoubleBuffer<T> key_sides, value_sides;
    Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
      key_sides = {keys.data, spare_keys.data};
      value_sides = {values.data, spare_values.data};
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, key_sides, value_sides, n);
    }, [&] { keys.fill(1); values.fill(2); });
    return {time, checksum(value_sides.Current(), n)};
  };
}

const bool added = [] {
  add_keys<int32_t>("int32");
  add_keys<int64_t>("int64");
  add_keys<int32_t>("int32/low-entropy", 5);
  add_keys<int64_t>("int64/low-entropy", 5);
  add_keys<int8_t>("int8");
  add_keys<int16_t>("int16");
  add_keys<float>("float32");
  add_keys<double>("float64");
  add_pairs<int32_t>("int32");
  add_pairs<int64_t>("int64");
  return true;
}();

}  // namespace
