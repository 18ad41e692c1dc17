#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/compat/python/dtype.hpp"

namespace gblas::detail::python {

struct axis {
  int64_t size = 1;
  /// In bytes.
  int64_t stride = 0;
};

inline int64_t count_of(std::span<const axis> axes) {
  int64_t product = 1;
  for (const axis& along : axes) product = saturating_multiply(product, along.size);
  return product;
}

enum class memory_kind { host, cuda, opencl };

struct location {
  memory_kind kind = memory_kind::host;
  /// A CUDA device's index, or an OpenCL context's handle.
  std::uintptr_t id = 0;

  bool operator==(const location&) const = default;
};

/// Bytes from an array's first element: where its lowest one starts, and where its highest one ends.
struct reach {
  int64_t low = 0;
  int64_t high = 0;
};

/// An array of any library. It retains nothing, so it may be copied without the GIL.
struct array {
  argument_name argument{};
  nb::handle object{};
  dtype type = dtype::float32;
  std::vector<axis> axes{};
  location where{};
  /// Of the first element, unless that is in a buffer.
  std::byte* address = nullptr;
  cl_mem buffer = nullptr;
  /// What views are made of, once the array is on a device. The first element is `offset` bytes into it.
  memory storage{};
  int64_t offset = 0;
  bool is_conjugated = false;
  bool is_writable = true;

  [[nodiscard]] int64_t element_bytes() const { return dtype_facts_of(type).bytes; }
  [[nodiscard]] std::size_t rank() const { return axes.size(); }
  [[nodiscard]] const axis& rows() const { return axes[rank() - 2]; }
  [[nodiscard]] const axis& cols() const { return axes.back(); }

  /// The axes before the last `item_rank`.
  [[nodiscard]] std::span<const axis> batch(std::size_t item_rank) const {
    return {axes.data(), rank() - item_rank};
  }

  [[nodiscard]] int64_t count() const { return count_of(axes); }

  [[nodiscard]] reach extent() const {
    if (count() == 0) return {};
    reach found{0, element_bytes()};
    for (const axis& along : axes)
      (along.stride < 0 ? found.low : found.high) += (along.size - 1) * along.stride;
    return found;
  }

  /// Views take no elements before their pointer.
  void use_address_as_storage() {
    offset = -extent().low;
    storage = device_pointer{address - offset};
  }
};

inline void swap_last_axes(array& a) { std::swap(a.axes[a.rank() - 2], a.axes.back()); }

inline std::string shape_text(std::span<const axis> axes) {
  std::string sizes;
  for (const axis& along : axes) sizes += text(sizes.empty() ? "" : ", ", along.size);
  return text("(", sizes, axes.size() == 1 ? ",)" : ")");
}

inline bool have_same_sizes(std::span<const axis> a, std::span<const axis> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](axis x, axis y) { return x.size == y.size; });
}

/// Gives the axes the strides of C's order, and returns the bytes that they fill.
inline int64_t lay_out(std::span<axis> axes, int64_t element_bytes) {
  int64_t bytes = element_bytes;
  for (std::size_t index = axes.size(); index-- > 0;) {
    axes[index].stride = bytes;
    bytes = saturating_multiply(bytes, axes[index].size);
  }
  return bytes;
}

/// Whether the elements fill their extent, in some order. Axes that repeat one element do not count.
inline bool is_gapless(const array& a) {
  std::vector<axis> sorted = a.axes;
  std::sort(sorted.begin(), sorted.end(),
            [](axis x, axis y) { return std::abs(x.stride) < std::abs(y.stride); });
  int64_t filled = a.element_bytes();
  for (const axis& along : sorted) {
    if (along.size == 1 || along.stride == 0) continue;
    if (std::abs(along.stride) != filled) return false;
    filled *= along.size;
  }
  return true;
}

/// The leading dimension of the last two axes in that layout, if they have one. 0 means that there is no gap.
inline std::optional<int64_t> leading_dimension(const array& a, layout order) {
  const axis& line = order == layout::row_major ? a.cols() : a.rows();
  const axis& across = order == layout::row_major ? a.rows() : a.cols();
  if (a.count() == 0) return 0;
  if (line.size > 1 && line.stride != a.element_bytes()) return {};
  if (across.size == 1) return 0;
  if (across.stride < line.size * a.element_bytes()) return {};
  return across.stride / a.element_bytes();
}

/// What a routine asks of an operand's last axes. Those before them may have any strides.
enum class form { scalar, vector, contiguous, matrix, column_major };

inline std::size_t rank_of(form needed) { return needed == form::scalar ? 0 : needed < form::matrix ? 1 : 2; }

inline bool has_form(const array& a, form needed) {
  if (needed == form::scalar || needed == form::vector) return true;
  if (needed == form::contiguous) return a.cols().size < 2 || a.cols().stride == a.element_bytes();
  return leading_dimension(a, layout::col_major) ||
         (needed == form::matrix && leading_dimension(a, layout::row_major));
}

/// The batch axes of a result, by NumPy's rules, if the operands' agree. It has room for an item's axes.
inline std::optional<std::vector<axis>> broadcast_sizes(std::span<const axis> longer,
                                                        std::span<const axis> shorter) {
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  std::vector<axis> sizes;
  sizes.reserve(longer.size() + 2);
  sizes.assign(longer.begin(), longer.end());
  for (std::size_t index = 0; index < shorter.size(); ++index) {
    int64_t& size = sizes[longer.size() - shorter.size() + index].size;
    if (size == 1) size = shorter[index].size;
    if (shorter[index].size != 1 && shorter[index].size != size) return {};
  }
  return sizes;
}

/// Gives `a` the batch axes of `whole`, by NumPy's rules of broadcasting.
inline void broadcast(array& a, std::size_t item_rank, std::span<const axis> whole) {
  const std::span<const axis> own = a.batch(item_rank);
  const auto agree = [](axis mine, axis theirs) { return mine.size == 1 || mine.size == theirs.size; };
  if (own.size() > whole.size() || !std::equal(own.rbegin(), own.rend(), whole.rbegin(), agree))
    a.argument.refuse("has the batch shape ", shape_text(own), " but the output has ", shape_text(whole));
  a.axes.insert(a.axes.begin(), whole.size() - own.size(), axis{});
  for (std::size_t index = 0; index < whole.size(); ++index) {
    if (a.axes[index].size == 1) a.axes[index] = {whole[index].size, 0};
  }
}

/// The one axis that visits the same places in the same order, if there is one.
inline std::optional<axis> flattened(std::span<const axis> axes) {
  axis flat;
  for (const axis& inner : axes) {
    if (inner.size == 1) continue;
    if (flat.size > 1 && flat.stride != inner.size * inner.stride) return {};
    flat = {flat.size * inner.size, inner.stride};
  }
  return flat;
}

/// Whether two arrays on one device might share memory. Only their extents are compared.
inline bool may_overlap(const array& a, const array& b) {
  struct bytes {
    cl_mem whole;
    int64_t start;
    int64_t end;
  };
  const auto bytes_of = [](const array& x) {
    cl_mem parent = nullptr;
    int64_t first = reinterpret_cast<std::intptr_t>(x.address);
    if (x.buffer != nullptr) {
      parent = query<cl_mem>(clGetMemObjectInfo, x.buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
      first =
          static_cast<int64_t>(query<std::size_t>(clGetMemObjectInfo, x.buffer, CL_MEM_OFFSET)) + x.offset;
    }
    return bytes{parent != nullptr ? parent : x.buffer, first + x.extent().low, first + x.extent().high};
  };
  const bytes left = bytes_of(a);
  const bytes right = bytes_of(b);
  return left.whole == right.whole && left.start < right.end && right.start < left.end;
}

}  // namespace gblas::detail::python
