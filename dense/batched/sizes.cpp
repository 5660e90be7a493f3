// The checks on a batch that is being described.
#include "dense/batched/sizes.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "core/require.hpp"

namespace felsic {

using detail::require;

struct BatchSizes::Copies {
  std::vector<int> on_host;
  Matrix<int> on_device;
};

BatchSizes::BatchSizes(std::span<const int> each, Device device) : most_(0) {
  if (each.empty()) return;
  const auto [least, most] = std::ranges::minmax_element(each);
  require(*least >= 0, "size {} is {}, and must not be negative", least - each.begin(), *least);
  const Index count = std::ssize(each);
  copies_ = std::make_shared<Copies>(
      Copies{{each.begin(), each.end()}, View<const int>(each.data(), count, 1, count).to(device)});
  most_ = *most;
  on_device_ = copies_->on_device.data();
}

BatchSizes BatchSizes::unchecked(const int* on_device, Index most) {
  BatchSizes sizes(most);
  sizes.on_device_ = on_device;
  return sizes;
}

std::span<const int> BatchSizes::on_host() const {
  return copies_ != nullptr ? copies_->on_host : std::span<const int>();
}

Device BatchSizes::memory_location() const {
  return copies_ != nullptr ? copies_->on_device.memory_location() : Device::cpu();
}

void detail::check_batch(const void* base, const BatchShape& shape) {
  require(shape.count >= 0, "count is {}, and must not be negative", shape.count);
  require(shape.stride >= 0, "stride is {}, and must not be negative", shape.stride);
  Shape greatest = shape.each;
  if (shape.is_mixed()) {
    for (const auto& [name, sizes] :
         {std::pair{"rows", &shape.rows}, {"columns", &shape.columns}, {"ld", &shape.ld}}) {
      if (sizes->on_host().empty()) continue;
      require(std::ssize(sizes->on_host()) == shape.count, "{} has {} sizes, and the batch {} matrices", name,
              sizes->on_host().size(), shape.count);
      require(sizes->memory_location() == greatest.device, "{} is on the {}, and the batch on the {}", name,
              sizes->memory_location().name(), greatest.device.name());
    }
    const bool is_plainly_enough = shape.ld.on_device() == nullptr
                                       ? shape.ld.most() >= shape.rows.most()
                                       : shape.ld.on_device() == shape.rows.on_device();
    if (const auto k = is_plainly_enough
                           ? std::nullopt
                           : first_to_fail(shape.ld, shape.rows, shape.count, std::greater_equal())) {
      require(false, "ld of matrix {} is {}, and must be at least its {} rows", *k, size_at(shape.ld, *k),
              size_at(shape.rows, *k));
    }
  }
  // Matrices with no rows may all have an ld of 0.
  if (shape.is_mixed() || shape.count == 0) greatest.ld = std::max<Index>(greatest.ld, 1);
  // With no matrices, nothing is read.
  check_view(shape.count == 0 ? &shape : base, greatest);
}

void detail::check_batch_block(const BatchShape& shape, Index row, Index column, Index rows, Index columns) {
  require(!shape.is_mixed(), "a block needs a batch of one size");
  check_block(shape.each, row, column, rows, columns);
}

}  // namespace felsic
