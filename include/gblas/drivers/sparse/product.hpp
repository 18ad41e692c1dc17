#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/sparse/analysis.hpp"
#include "gblas/drivers/sparse/convert.hpp"
#include "gblas/drivers/sparse/variants.hpp"
#include "gblas/tuning/long_sums.hpp"

namespace gblas::detail {

/// y = alpha * A * x + beta * y.
class sparse_product {
 public:
  sparse_product(queue_state& q, const coefficient_operand& alpha, sparse_operand a,
                 const coefficient_operand& beta)
      : q_(q),
        a_(std::move(a)),
        element_(facts_of(a_.values.format)),
        alpha_(alpha),
        beta_(beta),
        tuned_(sparse_shapes(q, a_)),
        job_{argument_lists{}.place(alpha, element_), argument_lists{}.place(beta, element_)} {}

  void on_vector(const checked_vector& x, const checked_vector& y) {
    if (only_scales(cells_of(y))) return;
    // One accumulator walks a block's row, so very wide blocks go as CSR.
    // The driver may have refused groups as large as the plan's since it was made.
    const bool is_planned = plan_ != nullptr && plan_->tiles.shape.group_size <=
                                                    q_.group_limit(kernel_family::sparse, a_.values.format);
    if (!is_planned) take_as_rows(a_.width <= most_roundings(largest_integer));
    if (is_planned && plan_->tiles_sorted_rows) a_ = plan_->as_rows(a_);
    x_ = x.data;
    y_ = y.data;
    job_.x_at = x.shape.offset;
    job_.x_step = x.shape.stride;
    job_.y_at = y.shape.offset;
    job_.y_step = y.shape.stride * a_.height;
    job_.part_step = y.shape.stride;
    job_.parts = a_.height;
    job_.conjugates_x = as_int(x.shape.conjugated);
    job_.conjugates_y = as_int(y.shape.conjugated);
    const sparse_tile tile = vector_tile(tuned_, q_.facts, a_);
    if (a_.format == sparse_format::ell) return on_slots(tile);
    if (is_planned) return on_planned_tiles();
    if (takes_one_launch(tile)) return in_one_launch(tile);
    find_tiles(tile);
    launch(kernels::sparse_matvec_kernel.with(
               key_of(a_, tile), {.is_contiguous = job_.x_step == 1, .marks_streams = takes_ptx(q_.facts)}),
           tile, job_.tiles * job_.parts);
    join_seams(tile);
  }

  void on_matrix(const checked_matrix& x, const checked_matrix& y) {
    if (only_scales(y)) return;
    take_as_rows(false);
    const sparse_tile tile = matrix_tile(tuned_, q_.facts, a_);
    const int64_t run = element_.run();
    const int64_t columns = y.shape.cols;
    // Rows of X that are not whole runs are copied, a panel at a time.
    const bool copies = x.shape.layout != layout::row_major || line_alignment(x) < 16 || columns % run != 0;
    const int64_t fitting =
        copies ? power_below(q_.facts.max_buffer_bytes / 2 / (x.shape.rows * 16)) : largest_integer;
    const int64_t lanes =
        std::min({power_above(ceil_div(columns, run)), int64_t{most_matrix_lanes(tile, element_)}, fitting});
    const int64_t panel_at = places_.add(copies ? x.shape.rows * lanes * run : 0, element_.bytes);
    const bool is_y_by_rows = y.shape.layout == layout::row_major;
    job_.parts = lanes * run;
    job_.y_step = is_y_by_rows ? +y.shape.ld : 1;
    job_.part_step = is_y_by_rows ? 1 : +y.shape.ld;
    job_.conjugates_x = as_int(x.shape.conjugated);
    job_.conjugates_y = as_int(y.shape.conjugated);
    y_ = y.data;
    find_tiles(tile);
    for (int64_t first = 0; first < columns; first += lanes * run) {
      job_.parts = std::min(lanes * run, columns - first);
      const checked_matrix given = columns_at(x, first, job_.parts);
      const checked_matrix panel{
          {scratch_,
           a_.values.format,
           {x.shape.rows, job_.parts, lanes * run, panel_at, layout::row_major, x.shape.conjugated}}};
      if (copies) copy_matrix(q_, {given, panel});
      const checked_matrix& read = copies ? panel : given;
      x_ = read.data;
      job_.x_at = read.shape.offset;
      job_.x_step = read.shape.ld;
      job_.y_at = offset_of(y.shape, 0, first);
      const bool stores_runs = is_y_by_rows && line_alignment(y) == 16 && job_.parts % run == 0;
      launch(kernels::sparse_matmat_kernel.with(key_of(a_, tile),
                                                {.lanes = as_int(lanes), .stores_runs = stores_runs}),
             tile, job_.tiles);
      join_seams(tile);
    }
  }

 private:
  bool only_scales(const checked_matrix& y) {
    if (!y.empty() && a_.entries > 0 && a_.others > 0 && a_.lines > 0 && !alpha_.is_known_to_be(0))
      return false;
    copy_matrix(q_, {.from = y, .to = y, .alpha = {}, .beta = beta_});
    return true;
  }

  /// Scattering sums would need atomics, whose order varies. So whatever does not lie by rows is sorted
  /// first, unless a plan has done that.
  void take_as_rows(bool takes_any_format) {
    if (plan_ != nullptr) {
      a_ = with_own_values(q_, copy_, a_);
    } else if (a_.lies_by_rows() && a_.format == sparse_format::coo) {
      a_ = with_offsets(q_, copy_, a_);
    } else if (!a_.lies_by_rows() || !(takes_any_format || a_.format == sparse_format::csr)) {
      a_ = sparse_conversion{q_, copy_, a_}.temporary();
    }
  }

  void on_slots(sparse_tile tile) {
    int64_t lanes = tile.group_size;
    while (lanes > 1 && ceil_div(a_.lines, lanes) < 4 * int64_t{q_.facts.compute_units} &&
           tile.length() / lanes < a_.entries / a_.lines)
      lanes /= 2;
    const bool is_wide = a_.entries / a_.lines > most_roundings(largest_integer);
    launch(kernels::sparse_ell_kernel.with(key_of(a_, tile), {.lanes = as_int(lanes), .is_wide = is_wide}),
           tile, ceil_div(a_.lines, lanes));
  }

  /// They take the place of the values.
  void make_terms(const sparse_tile& tile) {
    array_places places;
    places.add(a_.entries, element_.bytes);
    const memory terms = places.reserve(q_, copy_);
    launch_sparse(q_, terms_variant(a_.values.format, tile), a_, ceil_div(a_.entries, tile.length()),
                  tile.group_size, job_, x_, y_, alpha_.data, beta_.data, terms, plan_->terms,
                  plan_->term_words.get(), plan_->hermitian_values);
    a_.values = {terms, a_.values.format, {a_.entries}};
  }

  void on_planned_tiles() {
    const tile_tables& tiles = plan_->tiles;
    const sparse_tile& tile = tiles.shape;
    memory sources = plan_->tiles_sorted_rows ? plan_->sources_to_read() : memory{};
    planned_input input = sources ? planned_input::sourced_values : planned_input::ordered_values;
    if (plan_->term_words.get()) {
      make_terms(tile);
      sources = plan_->term_words.get();
      input = planned_input::ready_terms;
    }
    const bool meets = tiles.seams > 0 && tiles.seams <= most_meetings && orders_groups(q_.facts);
    const int64_t partial_bytes = tiles.pieces * job_.parts * element_.bytes;
    if (partial_bytes > (meets ? meeting_room_bytes : 0)) {
      places_.add(partial_bytes, 1);
      scratch_ = places_.reserve(q_, q_.sparse_scratch);
    }
    if (q_.logs)
      log_line("planned sparse product of ", a_.entries, " entries: ", tiles.count, " tiles of ",
               tile.length());
    const bool is_by_rows = a_.block_layout == layout::row_major;
    const planned_job own{.seams_at = tiles.seams_at,
                          .bounds_at = tiles.bounds_at,
                          .block_cells = divisor_of(a_.height * a_.width),
                          .block_line = divisor_of(is_by_rows ? a_.width : a_.height),
                          .block_height = divisor_of(a_.height),
                          .blocks_at_once = as_int(tile.group_size / (a_.height * a_.width)),
                          .is_by_rows = as_int(is_by_rows),
                          .hermitian_values = plan_->hermitian_values};
    // Only the tables say where lines start.
    a_.offsets = {};
    const bool joins = tiles.seams > 0 && !meets;
    const kernel_variant join = join_variant(a_, tile);
    if (joins) q_.stream.prepare(join);
    launch(planned_variant(
               a_, tile, q_.facts, job_.x_step == 1,
               {.planned_input = input, .meeting = meets ? meeting_of(q_.facts) : meeting::no_meeting}),
           tile, tiles.count, own, tiles.words.get(), sources, meets ? meeting_place(q_) : memory{});
    if (joins) launch(join, tile, tiles.seams, own, tiles.words.get());
  }

  /// A wave of groups hides their searches.
  [[nodiscard]] bool takes_one_launch(const sparse_tile& tile) const {
    const int64_t most_tiles = std::min(4 * int64_t{q_.facts.compute_units}, most_meetings);
    return a_.format == sparse_format::csr && orders_groups(q_.facts) &&
           a_.lines + a_.entries <= most_tiles * tile.length();
  }

  void in_one_launch(const sparse_tile& tile) {
    place_tiles(tile);
    launch(one_launch_variant(a_, tile, q_.facts), tile, job_.tiles, meeting_place(q_));
  }

  void find_tiles(const sparse_tile& tile) {
    const line_tiles tiles = place_tiles(tile);
    tiles.find(q_, a_, scratch_);
  }

  line_tiles place_tiles(const sparse_tile& tile) {
    const line_tiles tiles{a_, tile.length(), places_};
    if (q_.logs)
      log_line("sparse product of ", a_.entries, " entries: ", tiles.count, " tiles of ", tiles.length);
    job_.tiles = tiles.count;
    job_.tile_length = tiles.length;
    job_.starts_at = tiles.starts_at;
    job_.partials_at = places_.add(2 * tiles.count * job_.parts, element_.bytes);
    scratch_ = places_.reserve(q_, q_.sparse_scratch);
    return tiles;
  }

  void join_seams(const sparse_tile& tile) {
    launch(seams_variant(a_, tile), tile, ceil_div(job_.tiles, tile.group_size) * job_.parts);
  }

  void launch(const kernel_variant& variant, const sparse_tile& tile, int64_t groups, const auto&... own) {
    launch_sparse(q_, variant, a_, groups, tile.group_size, job_, x_, y_, alpha_.data, beta_.data, scratch_,
                  own...);
    ++q_.writes;
  }

  queue_state& q_;
  /// Holds the matrix if it had to be converted, or its terms.
  scratch_frame copy_{q_.sparse_scratch};
  sparse_operand a_;
  const sparse_analysis* plan_ = a_.analysis;
  const format_facts& element_;
  const coefficient_operand& alpha_;
  const coefficient_operand& beta_;
  streaming_parameters tuned_;
  product_job job_;
  array_places places_;
  memory x_{};
  memory y_{};
  memory scratch_{};
};

}  // namespace gblas::detail
