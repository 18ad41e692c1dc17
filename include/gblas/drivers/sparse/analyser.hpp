#pragma once

#include <algorithm>
#include <vector>

#include "gblas/drivers/sparse/analysis.hpp"
#include "gblas/drivers/sparse/convert.hpp"
#include "gblas/drivers/sparse/row_tiles.hpp"
#include "gblas/drivers/sparse/schedule.hpp"

namespace gblas::detail {

/// The nodes and entries of a solve have 32-bit numbers, and its faults twice a row's.
inline constexpr int64_t most_in_solve = std::numeric_limits<std::int32_t>::max() - 1;

/// Makes a plan. The device sorts the entries. The host cuts the rows into tiles, and orders a triangle's; it
/// never sees a value.
class sparse_analyser {
 public:
  sparse_analyser(queue_state& q, sparse_operand a, bool caches_values, sparse_analysis& made)
      : q_(q), a_(std::move(a)), caches_values_(caches_values), made_(made) {
    if (a_.structure == structure::hermitian && !facts_of(a_.values.format).is_complex)
      a_.structure = structure::symmetric;
  }

  void run() {
    made_ = {};
    const bool solves = a_.structure == structure::triangular && a_.rows() == a_.cols() &&
                        std::max(a_.rows(), a_.values.size()) <= most_in_solve;
    if (a_.entries == 0 || a_.rows() == 0 || a_.cols() == 0) {
      if (solves) order_triangle(std::vector<int64_t>(static_cast<std::size_t>(a_.rows()) + 1));
      return;
    }
    const std::vector<int64_t> offsets = find_rows();
    choose_tiles(offsets);
    if (wants_two_passes()) order_terms();
    if (solves) order_triangle(offsets);
    refresh_cache(q_, a_, made_);
  }

 private:
  /// Then no kernel has run, and the plan need only lead to the right kernels.
  [[nodiscard]] bool is_rehearsal() const { return q_.stream.is_recording(); }

  /// Returns the offsets of the plan's CSR.
  std::vector<int64_t> find_rows() {
    const bool keeps_entries =
        a_.lies_by_rows() && (a_.format == sparse_format::csr || a_.format == sparse_format::coo);
    if (!keeps_entries) return sort_rows();
    if (a_.format == sparse_format::csr) return offsets_of(a_, false);
    made_.offsets = new_integers(made_.offsets_memory, a_.lines + 1, a_.entries + a_.base);
    return offsets_of(with_offsets(q_, made_.offsets, a_), true);
  }

  std::vector<int64_t> sort_rows() {
    scratch_frame frame{q_.sparse_scratch};
    sparse_conversion conversion{q_, frame, a_};
    if (a_.structure == structure::hermitian) {
      require_short_places("a Hermitian plan, which counts each value three times,", 3 * a_.values.size());
      made_.hermitian_values = static_cast<u32>(a_.values.size());
    }
    made_.is_sorted_anew = true;
    made_.entries = conversion.size();
    made_.offsets = new_integers(made_.offsets_memory, a_.rows() + 1, conversion.size());
    conversion.sort_and_write_offsets(made_.as_rows(a_));
    std::vector<int64_t> offsets = offsets_of(made_.as_rows(a_), true);
    made_.entries = is_rehearsal() ? 1 : offsets.back();
    made_.indices = new_integers(made_.indices_memory, made_.entries, a_.cols());
    made_.sources = allocate(4 * made_.entries);
    conversion.write_sources(made_.as_rows(a_), made_.sources.get());
    if (caches_values_) made_.cached = allocate(made_.entries * a_.values.format.bytes);
    return offsets;
  }

  void choose_tiles(const std::vector<int64_t>& offsets) {
    const sparse_tile tile = vector_tile(sparse_shapes(q_, a_), q_.facts, a_);
    if (a_.lies_by_rows() && a_.format == sparse_format::ell) {
      // ELL's own kernel is the faster, but for its padding.
      made_.tiles_sorted_rows = caches_values_ && 5 * made_.entries < 4 * a_.entries;
      if (!made_.tiles_sorted_rows) return;
    }
    if (a_.lies_by_rows() && a_.format == sparse_format::bsr) {
      // Blocks must keep most of a group busy.
      const int64_t cells = a_.height * a_.width;
      made_.tiles_sorted_rows = 3 * (tile.group_size % cells) > tile.group_size;
      if (!made_.tiles_sorted_rows)
        return send_tiles({offsets_of(a_, false), tile, a_.height, a_.width}, tile);
    }
    send_tiles({offsets, tile, 1, 1}, tile);
  }

  void send_tiles(const row_tiles& found, const sparse_tile& shape) {
    tile_tables& tables = made_.tiles;
    array_places places;
    places.add(bytes_of(found.tiles), 1);
    tables.shape = shape;
    tables.count = std::ssize(found.tiles);
    tables.seams = std::ssize(found.seams);
    tables.pieces = found.pieces;
    tables.seams_at = places.add(bytes_of(found.seams), 1);
    tables.bounds_at = places.add(bytes_of(found.bounds), 1);
    tables.words = allocate(places.bytes());
    write(found.tiles, tables.words, 0);
    write(found.seams, tables.words, tables.seams_at);
    write(found.bounds, tables.words, tables.bounds_at);
  }

  /// A matrix of a few waves stays in the cache. Of a larger one, a few tiles show whether their values share
  /// its lines.
  bool wants_two_passes() {
    const int64_t length = made_.tiles.shape.length();
    if (!made_.tiles_sorted_rows || !made_.sources_to_read() || made_.indices.format.bytes != 4) return false;
    if ((is_rehearsal() ? a_.entries : made_.entries) < 4 * length * q_.facts.compute_units) return false;
    if (is_rehearsal()) return true;
    constexpr int64_t samples = 8;
    constexpr u32 values_in_line = 32;
    int64_t cache_lines = 0;
    for (int64_t sample = 0; sample < samples; ++sample) {
      const int64_t first = (made_.entries - length) * (2 * sample + 1) / (2 * samples);
      std::vector<u32> lines = read<u32>(made_.sources.get().plus(4 * first), length);
      for (u32& source : lines) source /= values_in_line;
      std::ranges::sort(lines);
      cache_lines += std::unique(lines.begin(), lines.end()) - lines.begin();
    }
    return 2 * cache_lines > samples * length;
  }

  void order_terms() {
    const int64_t count = made_.entries, stretch = made_.tiles.shape.length();
    array_places places, scratch_places;
    made_.terms = {places.add(count, 4), places.add(count, 4), places.add(count, 4)};
    // The product works without them.
    if (places.bytes() > q_.facts.max_buffer_bytes) return;
    made_.term_words = allocate(places.bytes());
    if (q_.logs) log_line("sparse plan of ", count, " scattered entries: two passes");
    radix_job sort = plan_sort(q_, count, scratch_places);
    scratch_frame frame{q_.sparse_scratch};
    const memory scratch = scratch_places.reserve(q_, frame);
    const int group_size = radix_group_size(sparse_shapes(q_, a_));
    const auto launch = [&](int64_t key_stretch) {
      q_.stream.launch(kernels::sparse_stretches_kernel.with({.group_size = group_size}),
                       ceil_div(count, group_size), group_size, sort, scratch, made_.sources.get(),
                       made_.indices.data, static_cast<u32>(a_.values.size()), static_cast<u32>(key_stretch),
                       made_.terms, made_.term_words.get());
    };
    launch(stretch);
    radix_sort(q_, group_size, sort, scratch, 0,
               bits_below(power_above(ceil_div(a_.values.size(), stretch))));
    launch(0);
  }

  void order_triangle(const std::vector<int64_t>& offsets) {
    const bool is_lower = (a_.triangle == uplo::lower) != a_.is_transposed;
    const solve_schedule found{{offsets, read<u32>(made_.indices.data, made_.entries),
                                read<u32>(made_.sources.get(), made_.entries),
                                is_lower ? uplo::lower : uplo::upper}};
    triangle_tables& tables = made_.triangle;
    array_places places;
    places.add(bytes_of(found.nodes), 1);
    tables.places = {.nodes = std::ssize(found.nodes),
                     .slices = std::ssize(found.slices),
                     .links_at = places.add(std::ssize(found.links), 4),
                     .slices_at = places.add(bytes_of(found.slices) / 4, 4),
                     .levels_at = places.add(std::ssize(found.level_starts), 4),
                     .sources_at = places.add(std::ssize(found.sources), 4)};
    tables.words = allocate(places.bytes());
    write(found.nodes, tables.words, 0);
    write(found.links, tables.words, 4 * tables.places.links_at);
    write(found.slices, tables.words, 4 * tables.places.slices_at);
    write(found.level_starts, tables.words, 4 * tables.places.levels_at);
    write(found.sources, tables.words, 4 * tables.places.sources_at);
    tables.entries = std::ssize(found.links);
    tables.level_starts = found.level_starts;
    tables.first_missing = is_rehearsal() ? -1 : found.first_missing;
    if (caches_values_) tables.values = allocate(tables.entries * a_.values.format.bytes);
    if (q_.logs)
      log_line("sparse triangle of ", a_.rows(), " rows: ", found.level_starts.size() - 1, " levels");
  }

  /// Counted from 0.
  std::vector<int64_t> offsets_of(const sparse_operand& a, bool are_computed) {
    if (are_computed && is_rehearsal()) return std::vector<int64_t>(static_cast<std::size_t>(a.lines) + 1);
    const memory first = a.offsets.data.plus(a.offsets.shape.offset * a.offsets.format.bytes);
    std::vector<int64_t> offsets;
    if (a.offsets.format.bytes == 8) {
      offsets = read<int64_t>(first, a.lines + 1);
    } else {
      const std::vector<std::int32_t> narrow = read<std::int32_t>(first, a.lines + 1);
      offsets.assign(narrow.begin(), narrow.end());
    }
    int64_t least = a.base;
    for (int64_t& offset : offsets) {
      if (offset < least || offset > a.entries + a.base) {
        fail("sparse::plan: offset ", &offset - offsets.data(), " is ", offset, " but must be from ", least,
             " to ", a.entries + a.base);
      }
      least = offset;
      offset -= a.base;
    }
    return offsets;
  }

  /// Never null, so that a kernel can take it.
  allocation allocate(int64_t bytes) {
    if (bytes > q_.facts.max_buffer_bytes) {
      fail<unsupported>("sparse::plan: it needs ", bytes, " bytes, but ", q_.facts.name, " allows ",
                        q_.facts.max_buffer_bytes, " in one buffer");
    }
    return q_.stream.allocate(std::max<int64_t>(bytes, 16));
  }

  vector_operand new_integers(allocation& owner, int64_t count, int64_t largest) {
    owner = allocate(saturating_multiply(count, bytes_for(largest)));
    return {owner.get(), operand_format::raw(bytes_for(largest)), {count}};
  }

  template <class T>
  static int64_t bytes_of(const std::vector<T>& list) {
    return std::ssize(list) * int64_t{sizeof(T)};
  }

  template <class T>
  std::vector<T> read(memory from, int64_t count) {
    std::vector<T> list(static_cast<std::size_t>(count));
    if (count > 0) q_.stream.submit(read_command{from, list.data(), {bytes_of(list)}});
    return list;
  }

  template <class T>
  void write(const std::vector<T>& list, const allocation& to, int64_t byte) {
    if (!list.empty()) q_.stream.submit(write_command{list.data(), to.get().plus(byte), {bytes_of(list)}});
  }

  queue_state& q_;
  sparse_operand a_;
  bool caches_values_;
  sparse_analysis& made_;
};

}  // namespace gblas::detail
