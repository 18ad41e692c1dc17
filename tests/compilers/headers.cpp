// Every public header. The tuner and its checks call the routines in every type.
#include <gblas/eigen.hpp>
#include <gblas/tuner.hpp>
#include <gblas/tuner/program.hpp>

void use_the_rest(gblas::queue& q, const Eigen::MatrixXf& host, gblas::sparse::csr_matrix<float>& m,
                  gblas::matrix<float>& a, gblas::matrix<float>& c) {
  upload(q, host, a);
  if (gblas::sparse::check(q, m).ok()) gblas::sparse::multiply(q, 1, m, a, 0, c);
}
