#include "sparse/case.hpp"

#include <gblas/sparse.hpp>
#include <random>

#include "common/queue_backend.hpp"

namespace bench {
namespace {

namespace sparse = gblas::sparse;

template <class T>
void run_on(gblas::queue& q, const sparse_case& job, const auto& a, const arrays& data) {
  if (job.routine == "sparse_check")
    return check(q, a, gblas::scalar_view<sparse::report>{buffer_of(data[4])});
  if (job.routine == "sparse_mv")
    return multiply(q, 1, a, gblas::vector_view<T>{buffer_of(data[3]), {a.cols()}}, 0,
                    gblas::vector_view<T>{buffer_of(data[4]), {a.rows()}});
  const gblas::matrix_shape dense{.rows = a.rows(), .cols = job.columns(), .layout = job.layout};
  multiply(q, 1, a, gblas::matrix_view<T>{buffer_of(data[3]), dense}, 0,
           gblas::matrix_view<T>{buffer_of(data[4]), dense});
}

template <class T>
void run_typed(gblas::queue& q, const sparse_case& job, const arrays& data) {
  const sparse_pattern& cells = job.cells();
  const std::string& format = job.recipe.format;
  const auto [offsets, indices, values] =
      std::array{buffer_of(data[0]), buffer_of(data[1]), buffer_of(data[2])};
  const sparse::shape size{
      .rows = cells.side, .cols = cells.side, .nnz = cells.entries, .sorted = format != "unsorted"};
  if (format == "csc") return run_on<T>(q, job, sparse::csc_view<T>{size, offsets, indices, values}, data);
  if (format == "coo") return run_on<T>(q, job, sparse::coo_view<T>{size, offsets, indices, values}, data);
  if (format == "ell")
    return run_on<T>(
        q, job, sparse::ell_view<T>{{cells.side, cells.side, cells.entries / cells.side}, indices, values},
        data);
  if (format == "bsr") {
    return run_on<T>(
        q, job,
        sparse::bsr_view<T>{
            {cells.side, cells.side, cells.entries, cells.block, cells.block}, offsets, indices, values},
        data);
  }
  run_on<T>(q, job, sparse::csr_view<T>{size, offsets, indices, values}, data);
}

}  // namespace

std::string sparse_case::name() const {
  return gblas::detail::text(routine, "/", facts_of(type).name, "/", recipe.format, "/", recipe.rows, "/",
                             recipe.entries,
                             columns() > 1 && layout == gblas::layout::row_major ? "/row" : "");
}

double sparse_case::flops() const {
  return routine == "sparse_check"
             ? 0
             : static_cast<double>(specs()[2].count * columns() * (facts_of(type).is_complex ? 8 : 2));
}

double sparse_case::bytes() const {
  const std::vector<array_spec> all = specs();
  const int64_t dense = routine == "sparse_check" ? 0 : all[3].count + all[4].count;
  return static_cast<double>(4 * (all[0].count + all[1].count) +
                             facts_of(type).bytes * (all[2].count + dense));
}

std::vector<array_spec> sparse_case::specs() const {
  const sparse_pattern& made = cells();
  const int64_t dense = made.side * made.block * columns();
  return {{element_format::f32, made.offset_count(), made.offsets},
          {element_format::f32, made.entries, made.indices},
          {type, made.entries * made.block * made.block},
          {type, dense},
          {type, dense}};
}

bool sparse_case::is_right(backend& where, const arrays& data, bool is_ours) const {
  if (routine == "sparse_check") return where.value<sparse::report>(data[4], 0).ok();
  const sparse_pattern& made = cells();
  const int64_t n = made.side * made.block;
  const bool is_csc = recipe.format == "csc";
  const auto place = [&](int64_t row, int64_t col) {
    return layout == gblas::layout::row_major ? row * columns() + col : col * n + row;
  };
  const pattern &values = pattern::of(type, 2), &x = pattern::of(type, 3);
  for (const int64_t row : {int64_t{0}, n / 3, n / 2, n - 1}) {
    const int64_t col = row % columns();
    number exact = 0;
    double magnitude = 0;
    for (int64_t line = is_csc ? 0 : row / made.block; line < (is_csc ? n : row / made.block + 1); ++line) {
      const int64_t first = made.starts[static_cast<std::size_t>(line)];
      for (int64_t slot = 0; slot < made.starts[static_cast<std::size_t>(line) + 1] - first; ++slot) {
        const int64_t entry = recipe.format == "ell" ? slot * n + line : first + slot;
        for (int64_t j = 0; j < made.block && (!is_csc || made.index_at(entry) == row); ++j) {
          const number term = values.at((entry * made.block + j) * made.block + row % made.block) *
                              x.at(place(is_csc ? line : made.index_at(entry) * made.block + j, col));
          exact += term;
          magnitude += std::abs(term);
        }
      }
    }
    const double allowed = (is_ours ? 16 : 256) * (facts_of(type).needs_fp64 ? 0x1p-52 : 0x1p-23) * magnitude;
    if (!(std::abs(where.element(data[4], type, place(row, col)) - exact) <= allowed)) return false;
  }
  return true;
}

call sparse_case::on_gblas(gblas::queue& q) const {
  return with_type(type, [&]<class T>(T) -> call {
    if constexpr (gblas::narrow_element<T>) {
      return {};
    } else {
      return [&q, job = *this](const arrays& data) { run_typed<T>(q, job, data); };
    }
  });
}

std::vector<sparse_case> sparse_cases(const options& wanted) {
  std::vector<int64_t> sizes;
  sizes.reserve(wanted.sizes.size() + 2);
  for (const std::vector<int64_t>& sides : wanted.sizes)
    sizes.push_back(std::min<int64_t>(sides[0], 1 << 30));
  if (wanted.wants_quick_suite()) sizes.push_back(1000000);
  if (wanted.wants_suite("headline")) sizes.push_back(50000000);
  std::vector<sparse_recipe> recipes;
  for (const int64_t entries : sizes) {
    for (const std::string rows : {"stencil", "uniform", "power_law", "huge_row"}) {
      for (const std::string format : {"csr", "unsorted", "csc", "coo", "ell", "bsr"}) {
        const bool is_mostly_padding = format == "ell" && (rows == "power_law" || rows == "huge_row");
        if (allows(wanted.formats, format) && allows(wanted.row_kinds, rows) && !is_mostly_padding)
          recipes.push_back({rows, format, entries});
      }
    }
  }
  std::vector<sparse_case> cases;
  for (const sparse_recipe& recipe : recipes) {
    for (const std::string routine : {"sparse_check", "sparse_mv", "sparse_mm"}) {
      const bool is_offered = routine == "sparse_check" ||
                              (routine == "sparse_mv" ? recipe.format != "unsorted" : recipe.format == "csr");
      if (!is_offered || !(allows(wanted.routines, routine) || allows(wanted.routines, "sparse"))) continue;
      for (const element_format type : wanted.types_or_float()) {
        cases.push_back({routine, type, recipe, wanted.layout});
        if (routine == "sparse_mm" && wanted.wants_suite("headline") &&
            wanted.layout == gblas::layout::col_major)
          cases.push_back({routine, type, recipe, gblas::layout::row_major});
      }
    }
  }
  return cases;
}

}  // namespace bench
