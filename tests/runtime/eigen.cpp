#include "gblas/eigen.hpp"

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;
using row_major_floats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

TEST_CASE("Eigen matrices keep their values between any two layouts", "[eigen]") {
  queue q = test::make_queue();
  const Eigen::MatrixXf original{{1, 2, 3}, {4, 5, 6}};
  for (const layout order : {layout::col_major, layout::row_major}) {
    matrix<float> a{q, 2, 3, order};
    row_major_floats rows;
    upload(q, original, a);
    download(q, a, rows);
    CHECK(rows == original);
    Eigen::MatrixXf columns;
    upload(q, rows, a);
    download(q, transposed(a), columns);
    CHECK(columns == original.transpose());
  }
}

TEST_CASE("Eigen expressions, blocks, vectors and 16-bit types move too", "[eigen]") {
  queue q = test::make_queue();
  Eigen::MatrixXf host{{1, 2, 3}, {4, 5, 6}};
  matrix<float> a{q, 2, 2};
  upload(q, 2 * host.rightCols(2), a);
  download(q, a, host.leftCols(2));
  CHECK(host == Eigen::MatrixXf{{4, 6, 3}, {10, 12, 6}});

  vector<float> x{q, 3};
  upload(q, host.row(1), x);
  Eigen::VectorXf column;
  download(q, reversed(x), column);
  CHECK(column == Eigen::Vector3f{6, 12, 10});

  matrix<half> narrow{q, 3, 1};
  upload(q, column.cast<Eigen::half>(), narrow);
  CHECK(test::contents(q, narrow) == std::vector<half>{6, 12, 10});
}

TEST_CASE("an Eigen object of another shape is refused", "[eigen]") {
  queue q = test::make_queue();
  matrix<float> a{q, 2, 3};
  Eigen::MatrixXf host = Eigen::MatrixXf::Zero(3, 2);
  CHECK_INVALID(upload(q, host, a), "upload: the Eigen object is 3x2 but the device operand is 2x3");
  CHECK_INVALID(download(q, a, host), "download: the Eigen object is 3x2 but the device operand is 2x3");
}
