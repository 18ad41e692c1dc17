#include "cublas.hpp"

#define ANY(name) typed<T>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)
#define REAL(name) typed<T>(cublasS##name, cublasD##name)
#define COMPLEX(name) typed<T>(nullptr, nullptr, cublasC##name, cublasZ##name)

namespace bench::cuda {
namespace {

/// A case in cuBLAS's types.
template <class T>
struct arguments {
  explicit arguments(const blas_case& job)
      : offset(job.offset),
        m(narrow(job.m)),
        n(narrow(job.n)),
        band(narrow(job.band)),
        lda(narrow(job.a().whole.ld)),
        ldx(narrow(job.x().ld)),
        ldy(narrow(job.y().ld)),
        op(operation(job.operation)),
        fill(job.triangle == gblas::uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER),
        diag(job.a().diagonal == gblas::diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT) {}

  [[nodiscard]] auto* a(const arrays& data) const { return native(static_cast<T*>(data[0].get()) + offset); }
  [[nodiscard]] auto* x(const arrays& data) const { return native(static_cast<T*>(data[1].get()) + offset); }
  [[nodiscard]] auto* y(const arrays& data) const { return native(static_cast<T*>(data[2].get()) + offset); }
  template <class Result>
  [[nodiscard]] auto* result(const arrays& data) const {
    return native(static_cast<Result*>(data[3].get()));
  }
  [[nodiscard]] auto* alpha() const { return native(&scalars[0]); }
  [[nodiscard]] auto* zero() const { return native(&scalars[1]); }
  [[nodiscard]] auto* sine() const { return native(&scalars[2]); }

  [[nodiscard]] auto* one() const { return native(&scalars[3]); }

  using real = gblas::real_t<T>;
  alignas(16) std::array<T, 4> scalars{real{blas_case::alpha}, 0, static_cast<real>(blas_case::sine), 1};
  real real_one = 1;
  real real_alpha = blas_case::alpha;
  real cosine = static_cast<real>(blas_case::cosine);
  int64_t offset;
  int m, n, band, lda, ldx, ldy;
  cublasOperation_t op;
  cublasFillMode_t fill;
  cublasDiagType_t diag;
};

#define ON_CUBLAS(name, ...) \
  if (job.is(name)) return [=](const arrays& d) { check(__VA_ARGS__); }

template <class T>
call reduction(cublasHandle_t h, const blas_case& job) {
  using real = gblas::real_t<T>;
  const arguments<T> of{job};
  const auto dot = [=](auto function) -> call {
    return [=](const arrays& d) {
      check(function(h, of.m, of.x(d), of.ldx, of.y(d), of.ldy, of.template result<T>(d)));
    };
  };
  const auto of_x = [=]<class Result>(auto function, Result) -> call {
    return [=](const arrays& d) { check(function(h, of.m, of.x(d), of.ldx, of.template result<Result>(d))); };
  };
  if (job.is("dot") || job.is("dotu")) return dot(typed<T>(cublasSdot, cublasDdot, cublasCdotu, cublasZdotu));
  if (job.is("dotc")) return dot(typed<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc));
  if (job.is("nrm2")) return of_x(typed<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2), real{});
  if (job.is("asum")) return of_x(typed<T>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum), real{});
  if (job.is("iamax")) return of_x(typed<T>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax), int{});
  if (job.is("iamin")) return of_x(typed<T>(cublasIsamin, cublasIdamin, cublasIcamin, cublasIzamin), int{});
  return {};
}

template <class T>
call levels_1_and_2(cublasHandle_t h, const blas_case& job) {
  const arguments<T> of{job};
  ON_CUBLAS("copy", ANY(copy)(h, of.m, of.x(d), of.ldx, of.y(d), of.ldy));
  ON_CUBLAS("swap", ANY(swap)(h, of.m, of.x(d), of.ldx, of.y(d), of.ldy));
  ON_CUBLAS("scal", ANY(scal)(h, of.m, of.alpha(), of.y(d), of.ldy));
  ON_CUBLAS("axpy", ANY(axpy)(h, of.m, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy));
  ON_CUBLAS("rot", ANY(rot)(h, of.m, of.x(d), of.ldx, of.y(d), of.ldy, &of.cosine, of.sine()));
  ON_CUBLAS("gemv", ANY(gemv)(h, of.op, of.m, of.n, of.alpha(), of.a(d), of.lda, of.x(d), of.ldx, of.zero(),
                              of.y(d), of.ldy));
  ON_CUBLAS("gbmv", ANY(gbmv)(h, of.op, of.m, of.n, of.band, of.band, of.alpha(), of.a(d), of.lda, of.x(d),
                              of.ldx, of.zero(), of.y(d), of.ldy));
  ON_CUBLAS("symv", ANY(symv)(h, of.fill, of.m, of.alpha(), of.a(d), of.lda, of.x(d), of.ldx, of.zero(),
                              of.y(d), of.ldy));
  ON_CUBLAS("trmv", ANY(trmv)(h, of.fill, of.op, of.diag, of.m, of.a(d), of.lda, of.y(d), of.ldy));
  ON_CUBLAS("trsv", ANY(trsv)(h, of.fill, of.op, of.diag, of.m, of.a(d), of.lda, of.y(d), of.ldy));
  ON_CUBLAS("tbmv", ANY(tbmv)(h, of.fill, of.op, of.diag, of.m, of.band, of.a(d), of.lda, of.y(d), of.ldy));
  ON_CUBLAS("tbsv", ANY(tbsv)(h, of.fill, of.op, of.diag, of.m, of.band, of.a(d), of.lda, of.y(d), of.ldy));
  ON_CUBLAS("tpmv", ANY(tpmv)(h, of.fill, of.op, of.diag, of.m, of.a(d), of.y(d), of.ldy));
  ON_CUBLAS("tpsv", ANY(tpsv)(h, of.fill, of.op, of.diag, of.m, of.a(d), of.y(d), of.ldy));
  ON_CUBLAS("syr", ANY(syr)(h, of.fill, of.m, of.alpha(), of.x(d), of.ldx, of.a(d), of.lda));
  ON_CUBLAS("syr2",
            ANY(syr2)(h, of.fill, of.m, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy, of.a(d), of.lda));
  if constexpr (gblas::real_element<T>) {
    ON_CUBLAS("sbmv", REAL(sbmv)(h, of.fill, of.m, of.band, of.alpha(), of.a(d), of.lda, of.x(d), of.ldx,
                                 of.zero(), of.y(d), of.ldy));
    ON_CUBLAS("spmv",
              REAL(spmv)(h, of.fill, of.m, of.alpha(), of.a(d), of.x(d), of.ldx, of.zero(), of.y(d), of.ldy));
    ON_CUBLAS("ger", REAL(ger)(h, of.m, of.n, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy, of.a(d), of.lda));
    ON_CUBLAS("spr", REAL(spr)(h, of.fill, of.m, of.alpha(), of.x(d), of.ldx, of.a(d)));
    ON_CUBLAS("spr2", REAL(spr2)(h, of.fill, of.m, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy, of.a(d)));
  } else {
    ON_CUBLAS("hemv", COMPLEX(hemv)(h, of.fill, of.m, of.alpha(), of.a(d), of.lda, of.x(d), of.ldx, of.zero(),
                                    of.y(d), of.ldy));
    ON_CUBLAS("hbmv", COMPLEX(hbmv)(h, of.fill, of.m, of.band, of.alpha(), of.a(d), of.lda, of.x(d), of.ldx,
                                    of.zero(), of.y(d), of.ldy));
    ON_CUBLAS("hpmv", COMPLEX(hpmv)(h, of.fill, of.m, of.alpha(), of.a(d), of.x(d), of.ldx, of.zero(),
                                    of.y(d), of.ldy));
    ON_CUBLAS("geru",
              COMPLEX(geru)(h, of.m, of.n, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy, of.a(d), of.lda));
    ON_CUBLAS("gerc",
              COMPLEX(gerc)(h, of.m, of.n, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy, of.a(d), of.lda));
    ON_CUBLAS("her", COMPLEX(her)(h, of.fill, of.m, &of.real_alpha, of.x(d), of.ldx, of.a(d), of.lda));
    ON_CUBLAS("hpr", COMPLEX(hpr)(h, of.fill, of.m, &of.real_alpha, of.x(d), of.ldx, of.a(d)));
    ON_CUBLAS("her2",
              COMPLEX(her2)(h, of.fill, of.m, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy, of.a(d), of.lda));
    ON_CUBLAS("hpr2", COMPLEX(hpr2)(h, of.fill, of.m, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy, of.a(d)));
  }
  return {};
}

/// cuBLAS takes a batch of triangles as lists of pointers, which the first call on new arrays writes.
template <class T>
call batched_solve(cublasHandle_t h, const blas_case& job, cublasSideMode_t side, int rows, int cols) {
  using pointer = decltype(native(static_cast<T*>(nullptr)));
  return
      [=, of = arguments<T>{job}, listed = std::weak_ptr<void>{}, lists = array{}](const arrays& d) mutable {
        if (listed.lock() != d[0]) {
          std::vector<pointer> items;
          items.reserve(2 * static_cast<std::size_t>(job.batch));
          for (int64_t item = 0; item < job.batch; ++item)
            items.push_back(of.a(d) + item * step_of(job.a().whole));
          for (int64_t item = 0; item < job.batch; ++item) items.push_back(of.y(d) + item * step_of(job.y()));
          lists = on_device(std::as_bytes(std::span{items}));
          listed = d[0];
        }
        auto* const first = static_cast<pointer*>(lists.get());
        check(ANY(trsmBatched)(h, side, of.fill, of.op, of.diag, rows, cols, of.one(), first, of.lda,
                               first + job.batch, of.ldy, narrow(job.batch)));
      };
}

template <class T>
call level_3(cublasHandle_t h, const blas_case& job) {
  const arguments<T> of{job};
  const cublasSideMode_t side = job.is_right_side ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
  const bool turns = job.is_right_side || (job.is("omatcopy") && job.operation != 'N');
  const int rows = turns ? of.n : of.m;
  const int cols = turns ? of.m : of.n;
  if (job.batch > 1) return batched_solve<T>(h, job, side, rows, cols);
  ON_CUBLAS("symm", ANY(symm)(h, side, of.fill, rows, cols, of.alpha(), of.a(d), of.lda, of.x(d), of.ldx,
                              of.zero(), of.y(d), of.ldy));
  ON_CUBLAS("syrk",
            ANY(syrk)(h, of.fill, of.op, of.m, of.n, of.alpha(), of.x(d), of.ldx, of.one(), of.a(d), of.lda));
  ON_CUBLAS("syr2k", ANY(syr2k)(h, of.fill, of.op, of.m, of.n, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy,
                                of.one(), of.a(d), of.lda));
  ON_CUBLAS("gemmt", ANY(syrkx)(h, of.fill, of.op, of.m, of.n, of.alpha(), of.x(d), of.ldx, of.y(d), of.ldy,
                                of.one(), of.a(d), of.lda));
  ON_CUBLAS("trmm", ANY(trmm)(h, side, of.fill, of.op, of.diag, rows, cols, of.one(), of.a(d), of.lda,
                              of.y(d), of.ldy, of.y(d), of.ldy));
  ON_CUBLAS("trsm", ANY(trsm)(h, side, of.fill, of.op, of.diag, rows, cols, of.one(), of.a(d), of.lda,
                              of.y(d), of.ldy));
  ON_CUBLAS("omatcopy", ANY(geam)(h, of.op, CUBLAS_OP_N, rows, cols, of.alpha(), of.a(d), of.lda, of.zero(),
                                  of.y(d), of.ldy, of.y(d), of.ldy));
  if constexpr (gblas::complex_element<T>) {
    ON_CUBLAS("hemm", COMPLEX(hemm)(h, side, of.fill, rows, cols, of.alpha(), of.a(d), of.lda, of.x(d),
                                    of.ldx, of.zero(), of.y(d), of.ldy));
    ON_CUBLAS("herk", COMPLEX(herk)(h, of.fill, of.op, of.m, of.n, &of.real_alpha, of.x(d), of.ldx,
                                    &of.real_one, of.a(d), of.lda));
    ON_CUBLAS("her2k", COMPLEX(her2k)(h, of.fill, of.op, of.m, of.n, of.alpha(), of.x(d), of.ldx, of.y(d),
                                      of.ldy, &of.real_one, of.a(d), of.lda));
  }
  return {};
}

}  // namespace

call prepare(cublasHandle_t on_host, cublasHandle_t on_device, const blas_case& job) {
  if ((job.batch > 1 && !job.is("trsm")) || (job.routine.level > 1 && job.layout == gblas::layout::row_major))
    return {};
  return with_type(job.type, [&]<class T>(T) -> call {
    if constexpr (gblas::narrow_element<T>) {
      return {};
    } else {
      if (job.routine.level == 3) return level_3<T>(on_host, job);
      return job.routine.family == family::reduction ? reduction<T>(on_device, job)
                                                     : levels_1_and_2<T>(on_host, job);
    }
  });
}

}  // namespace bench::cuda
