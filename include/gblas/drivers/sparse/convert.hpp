#pragma once

#include "gblas/drivers/sparse/radix_sort.hpp"
#include "gblas/kernels/sparse/convert.hpp"

namespace gblas::detail {

inline kernel_variant conversion_variant(convert_stage stage, sparse_key from, const sparse_operand& to) {
  const auto& source = kernels::sparse_convert_kernel;
  if (stage == convert_stage::make_keys) return source.with(without_values(from), {.stage = stage});
  if (stage != convert_stage::offsets_of_coo) from.offset_bytes = 0;
  if (stage == convert_stage::make_sources) {
    return source.with(without_values(only_lines(from)),
                       {.stage = stage, .new_index_bytes = to.indices.format.bytes});
  }
  if (stage == convert_stage::make_entries) {
    if (from.sparse_format != sparse_format::bsr) from = only_lines(from);
    return source.with(without_indices(from), {.stage = stage, .new_index_bytes = to.indices.format.bytes});
  }
  return source.with(without_values(only_lines(from)),
                     {.stage = stage, .new_offset_bytes = to.offsets.format.bytes});
}

inline void launch_conversion(queue_state& q, convert_stage stage, const sparse_operand& from,
                              convert_job job, memory scratch, const sparse_operand& to) {
  job.offsets_at = to.offsets.shape.offset;
  job.indices_at = to.indices.shape.offset;
  job.values_at = to.values.shape.offset;
  const bool is_by_entries = stage == convert_stage::make_entries || stage == convert_stage::make_sources;
  const int64_t work_items = stage == convert_stage::make_keys ? job.size
                             : is_by_entries                   ? job.entries
                                                               : job.rows + 1;
  const int group_size = sparse_shapes(q, from).sparse_group_size;
  launch_sparse(q, conversion_variant(stage, key_of(from, {group_size, 1}), to), from,
                ceil_div(work_items, group_size), group_size, job, scratch, to.offsets.data, to.indices.data,
                to.values.data);
}

inline int bytes_for(int64_t largest) { return largest < std::numeric_limits<std::int32_t>::max() ? 4 : 8; }

inline vector_operand integers_in(array_places& scratch, int64_t count, int64_t largest) {
  const int bytes = bytes_for(largest);
  return {memory{}, operand_format::raw(bytes), {.size = count, .offset = scratch.add(count, bytes)}};
}

/// Sorted COO is CSR, once it has offsets.
inline sparse_operand with_offsets(queue_state& q, const vector_operand& offsets, const sparse_operand& coo) {
  sparse_operand csr = coo;
  csr.format = sparse_format::csr;
  csr.offsets = offsets;
  launch_conversion(q, convert_stage::offsets_of_coo, coo, {.rows = coo.lines, .entries = coo.entries},
                    nullptr, csr);
  return csr;
}

inline sparse_operand with_offsets(queue_state& q, scratch_frame& frame, const sparse_operand& coo) {
  array_places scratch;
  vector_operand offsets = integers_in(scratch, coo.lines + 1, coo.entries + coo.base);
  offsets.data = scratch.reserve(q, frame);
  return with_offsets(q, offsets, coo);
}

/// Writes out a matrix as general CSR: transposed, mirrored and without what it does not count.
class sparse_conversion {
 public:
  sparse_conversion(queue_state& q, scratch_frame& frame, const sparse_operand& a)
      : q_(q),
        frame_(frame),
        a_(a),
        job_{.rows = a.rows(),
             .column_bits = bits_for(a.cols() - 1),
             .size =
                 a.rows() == 0 || a.cols() == 0
                     ? 0
                     : a.values.size() *
                           (a.structure == structure::symmetric || a.structure == structure::hermitian ? 2
                                                                                                       : 1)},
        sort_(plan_sort(q, job_.size, places_)) {
    require_short_places("sorting", job_.size);
    if (key_bits() > 63)
      fail<unsupported>("sparse: a ", a.rows(), "x", a.cols(), " matrix has too many places to sort");
  }

  /// Without waiting, in the frame. Rows are unsorted and keep their duplicates, which a product
  /// allows.
  sparse_operand temporary() {
    sparse_operand csr{.lines = a_.rows(), .others = a_.cols(), .entries = job_.size, .is_sorted = false};
    const int bytes = a_.values.format.bytes;
    csr.offsets = integers_in(places_, csr.lines + 1, csr.entries);
    csr.indices = integers_in(places_, csr.entries, csr.others);
    csr.values = {
        memory{}, a_.values.format, {.size = csr.entries, .offset = places_.add(csr.entries, bytes)}};
    sort_by_rows();
    csr.offsets.data = csr.indices.data = csr.values.data = scratch_;
    write(csr);
    return csr;
  }

  /// The values, with their mirror images and those that do not count.
  [[nodiscard]] int64_t size() const { return job_.size; }

  /// For the same rows as temporary()'s. Only then is the number of entries known, as the last offset.
  void sort_and_write_offsets(const sparse_operand& csr) {
    sort_by_rows();
    launch_conversion(q_, convert_stage::make_offsets, a_, job_, scratch_, csr);
  }

  /// Follows that. It writes the indices, and for each value its source.
  void write_sources(sparse_operand csr, memory sources) {
    job_.entries = csr.entries;
    csr.values = {.data = sources};
    launch_conversion(q_, convert_stage::make_sources, a_, job_, scratch_, csr);
  }

  /// Sorts wholly, and waits for the number of entries that write() will then make.
  int64_t count_entries() {
    if (job_.size == 0) return 0;
    sort_from(0);
    job_.firsts_at = sort_.labels_at[1];
    job_.entry_keys_at = sort_.keys_at[1];
    return job_.entries = find_distinct(q_, group_size(), sort_, scratch_,
                                        static_cast<u64>(job_.rows) << job_.column_bits);
  }

  void write(const sparse_operand& csr) {
    launch_conversion(q_, convert_stage::make_entries, a_, job_, scratch_, csr);
    launch_conversion(q_, convert_stage::make_offsets, a_, job_, scratch_, csr);
  }

 private:
  static int64_t bits_for(int64_t largest) {
    return static_cast<int64_t>(std::bit_width(static_cast<std::uint64_t>(std::max<int64_t>(largest, 0))));
  }
  [[nodiscard]] int group_size() const { return radix_group_size(sparse_shapes(q_, a_)); }
  [[nodiscard]] int64_t key_bits() const { return job_.column_bits + bits_for(job_.rows); }

  void sort_by_rows() {
    sort_from(job_.column_bits);
    job_.entries = job_.size;
    job_.entry_keys_at = job_.keys_at;
  }

  void sort_from(int64_t first_bit) {
    if (q_.logs) log_line("sparse sort of ", job_.size, " entries by ", key_bits() - first_bit, " bits");
    scratch_ = places_.reserve(q_, frame_);
    const auto follow_sort = [&] {
      job_.keys_at = sort_.keys_at[0];
      job_.labels_at = sort_.labels_at[0];
    };
    follow_sort();
    launch_conversion(q_, convert_stage::make_keys, a_, job_, scratch_, {});
    radix_sort(q_, group_size(), sort_, scratch_, first_bit, key_bits());
    follow_sort();
  }

  queue_state& q_;
  scratch_frame& frame_;
  const sparse_operand& a_;
  convert_job job_;
  array_places places_;
  radix_job sort_;
  memory scratch_{};
};

}  // namespace gblas::detail
