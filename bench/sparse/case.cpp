#include "sparse/case.hpp"

#include <cstring>
#include <gblas/sparse.hpp>
#include <tuple>

#include "common/queue_backend.hpp"

namespace bench {
namespace {

namespace sparse = gblas::sparse;

/// Every format goes on in one type of view.
template <class T>
sparse::csr_view<const T> view_of(const sparse_case& job, const arrays& data) {
  const sparse_pattern& cells = job.cells();
  const std::string& format = job.recipe.format;
  const auto [offsets, indices, values] =
      std::array{buffer_of(data[0]), buffer_of(data[1]), buffer_of(data[2])};
  const sparse::shape size{
      .rows = cells.side,
      .cols = cells.side,
      .nnz = cells.entries,
      .structure = job.solves() ? sparse::structure::triangular : sparse::structure::general,
      .sorted = format != "unsorted"};
  const auto as_any = [&](const auto& a) {
    return sparse::csr_view<const T>{(job.recipe.is_transposed() ? transposed(a) : a).erased()};
  };
  if (job.recipe.is_coo()) return as_any(sparse::coo_view<T>{size, offsets, indices, values});
  if (format == "ell")
    return as_any(sparse::ell_view<T>{{cells.side, cells.side, cells.entries / cells.side}, indices, values});
  if (format == "bsr") {
    return as_any(sparse::bsr_view<T>{
        {cells.side, cells.side, cells.entries, cells.block, cells.block}, offsets, indices, values});
  }
  return as_any(sparse::csr_view<T>{size, offsets, indices, values});
}

template <class T>
void run_typed(gblas::queue& q, const sparse_case& job, const arrays& data, latest_plan& kept) {
  if (job.routine == "sparse_check")
    return check(q, view_of<T>(job, data), gblas::scalar_view<sparse::report>{buffer_of(data[4])});
  if (job.has_plan() && (job.routine == "sparse_plan" || kept.made_for.lock() != data[0])) {
    kept = {};
    kept = {data[0], std::make_shared<sparse::plan<T>>(q, view_of<T>(job, data),
                                                       sparse::plan_options{job.caches_values})};
  }
  const auto* const plan = static_cast<const sparse::plan<T>*>(kept.plan.get());
  const sparse::csr_view<const T> a = job.has_plan() ? plan->view() : view_of<T>(job, data);
  const auto run = [&](const auto& input, const auto& output) {
    job.solves() ? solve(q, 1, *plan, input, output) : multiply(q, 1, a, input, 0, output);
  };
  if (job.columns() == 1)
    return run(gblas::vector_view<T>{buffer_of(data[3]), {a.cols()}},
               gblas::vector_view<T>{buffer_of(data[4]), {a.rows()}});
  const gblas::matrix_shape dense{.rows = a.rows(), .cols = job.columns(), .layout = job.layout};
  run(gblas::matrix_view<T>{buffer_of(data[3]), dense}, gblas::matrix_view<T>{buffer_of(data[4]), dense});
}

/// The usual values, but each diagonal entry outweighs its row and its column, so that a solve stays finite.
std::shared_ptr<const pattern> dominant_values(const sparse_case& job) {
  static std::tuple<sparse_recipe, element_format, std::shared_ptr<const pattern>> latest;
  auto& [recipe, type, values] = latest;
  if (values && recipe == job.recipe && type == job.type) return values;
  const sparse_pattern& cells = job.cells();
  std::vector<int> weights(static_cast<std::size_t>(cells.side));
  for (int64_t entry = 0; entry < cells.entries; ++entry)
    ++weights[static_cast<std::size_t>(cells.index_at(entry))];
  const std::vector<std::byte>& usual = pattern::of(job.type, 2).bytes;
  pattern made;
  while (std::ssize(made.bytes) < cells.entries * facts_of(job.type).bytes)
    made.bytes.insert(made.bytes.end(), usual.begin(), usual.end());
  with_type(job.type, [&]<class T>(T) {
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const T weight =
          gblas::detail::converted_to<T>(number(weights[row] + cells.starts[row + 1] - cells.starts[row]));
      std::memcpy(&made.bytes[static_cast<std::size_t>(cells.starts[row + 1] - 1) * sizeof(T)], &weight,
                  sizeof(T));
    }
  });
  latest = {job.recipe, job.type, std::make_shared<const pattern>(std::move(made))};
  return values;
}

/// Calls `visit` with the place of each value in the row, and its column.
void walk_row(const sparse_case& job, int64_t row, const auto& visit) {
  const sparse_pattern& made = job.cells();
  const int64_t n = made.side * made.block;
  const bool is_transposed = job.recipe.is_transposed(), is_ell = job.recipe.format == "ell";
  for (int64_t line = is_transposed ? 0 : row / made.block; line < (is_transposed ? n : row / made.block + 1);
       ++line) {
    const int64_t first = made.starts[static_cast<std::size_t>(line)];
    for (int64_t slot = 0; slot < made.starts[static_cast<std::size_t>(line) + 1] - first; ++slot) {
      const int64_t entry = is_ell ? slot * n + line : first + slot;
      for (int64_t j = 0; j < made.block && (!is_transposed || made.index_at(entry) == row); ++j)
        visit((entry * made.block + j) * made.block + row % made.block,
              is_transposed ? line : made.index_at(entry) * made.block + j);
    }
  }
}

bool offers(const std::string& routine, const sparse_recipe& recipe) {
  if (routine == "sparse_plan")
    return recipe.rows == "stencil" && (recipe.format.starts_with("cs") || recipe.format == "lower");
  if (routine == "sparse_sv" || routine == "sparse_sm") return recipe.is_triangle();
  if (recipe.is_triangle() || recipe.rows == "plane") return false;
  if (routine == "sparse_check") return recipe.format != "coo_t";
  if (routine == "sparse_mm") return recipe.format == "csr";
  if (routine == "sparse_planned_mm") return recipe.format == "csr" || recipe.format == "csc";
  return recipe.format != "unsorted" && (routine == "sparse_planned_mv" || recipe.format != "coo_t");
}

}  // namespace

std::string sparse_case::name() const {
  return gblas::detail::text(
      routine, "/", facts_of(type).name, "/", recipe.format, "/", recipe.rows, "/", recipe.entries,
      columns() > 1 && layout == gblas::layout::row_major ? "/row" : "", caches_values ? "/cached" : "");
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
          {type, made.entries * made.block * made.block, solves() ? dominant_values(*this) : nullptr},
          {type, dense},
          {type, dense}};
}

bool sparse_case::is_right(backend& where, const arrays& data, bool is_ours) const {
  if (routine == "sparse_check") return where.value<sparse::report>(data[4], 0).ok();
  const int64_t n = cells().side * cells().block;
  const auto place = [&](int64_t row, int64_t col) {
    return layout == gblas::layout::row_major ? row * columns() + col : col * n + row;
  };
  const std::vector<array_spec> all = specs();
  const std::vector<std::byte>& values = pattern_of(all[2], 2).bytes;
  const auto input = [&](int64_t at) { return pattern::of(type, 3).at(at); };
  const auto output = [&](int64_t at) { return where.element(data[4], type, at); };
  // A solve is judged by its residual. That reads each unknown from the device, so it leaves out the huge
  // row.
  for (const int64_t row : {int64_t{0}, n / (solves() ? 5 : 3), n / 2, n - 1}) {
    const int64_t col = row % columns();
    number exact = 0;
    double magnitude = 0;
    walk_row(*this, row, [&](int64_t at, int64_t other) {
      const number term =
          decode(type, &values[static_cast<std::size_t>(at * facts_of(type).bytes) % values.size()]) *
          (solves() ? output(place(other, col)) : input(place(other, col)));
      exact += term;
      magnitude += std::abs(term);
    });
    const double allowed = (is_ours ? 16 : 256) * (facts_of(type).needs_fp64 ? 0x1p-52 : 0x1p-23) * magnitude;
    if (!(std::abs((solves() ? input(place(row, col)) : output(place(row, col))) - exact) <= allowed))
      return false;
  }
  return true;
}

call sparse_case::on_gblas(gblas::queue& q, latest_plan& kept) const {
  return with_type(type, [&]<class T>(T) -> call {
    if constexpr (gblas::narrow_element<T>) {
      return {};
    } else {
      return [&q, &kept, job = *this](const arrays& data) { run_typed<T>(q, job, data, kept); };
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
    for (const std::string rows : {"stencil", "uniform", "power_law", "huge_row", "plane"}) {
      for (const std::string format :
           {"csr", "unsorted", "csc", "coo", "coo_t", "ell", "bsr", "lower", "lower_t"}) {
        const bool is_mostly_padding = format == "ell" && (rows == "power_law" || rows == "huge_row");
        if (allows(wanted.formats, format) && allows(wanted.row_kinds, rows) && !is_mostly_padding)
          recipes.push_back({rows, format, entries});
      }
    }
  }
  std::vector<sparse_case> cases;
  for (const sparse_recipe& recipe : recipes) {
    for (const std::string routine : {"sparse_check", "sparse_mv", "sparse_mm", "sparse_plan",
                                      "sparse_planned_mv", "sparse_planned_mm", "sparse_sv", "sparse_sm"}) {
      if (!offers(routine, recipe) ||
          !(allows(wanted.routines, routine) || allows(wanted.routines, "sparse")))
        continue;
      for (const element_format type : wanted.types_or_float()) {
        sparse_case job{routine, type, recipe, wanted.layout};
        if (job.has_plan() && wanted.wants_quick_suite() && wanted.routines.empty() &&
            recipe.rows != "stencil")
          continue;
        for (const bool caches : {false, true}) {
          if (caches && !job.has_plan()) continue;
          job.caches_values = caches;
          cases.push_back(job);
          if (job.columns() > 1 && wanted.wants_suite("headline") &&
              wanted.layout == gblas::layout::col_major)
            cases.push_back({routine, type, recipe, gblas::layout::row_major, caches});
        }
      }
    }
  }
  return cases;
}

}  // namespace bench
