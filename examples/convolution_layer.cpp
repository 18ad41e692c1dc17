// A layer of a neural network: two filters, a bias and ReLU, over a batch of half-precision images.

#include <gblas/gblas.hpp>
#include <iostream>
#include <vector>

int main() {
  using gblas::half;
  const gblas::convolution layer{.batch = 4,
                                 .channels = 1,
                                 .height = 6,
                                 .width = 8,
                                 .filters = 2,
                                 .filter_height = 3,
                                 .filter_width = 3,
                                 .pad_height = 1,
                                 .pad_width = 1};

  // Each image is a bright stripe. The filters find its left and its right edge.
  std::vector<half> stripes(static_cast<std::size_t>(layer.images_size()));
  for (std::size_t pixel = 0; pixel < stripes.size(); ++pixel)
    stripes[pixel] = pixel % 8 >= 2 && pixel % 8 < 6 ? 1 : 0;
  const std::vector<half> edges{-1, 0, 1, -2, 0, 2, -1, 0, 1, 1, 0, -1, 2, 0, -2, 1, 0, -1};

  gblas::queue q;
  gblas::vector<half> images{q, layer.images_size()}, filters{q, layer.filters_size()},
      results{q, layer.results_size()};
  gblas::vector<float> bias{q, layer.filters};
  upload(q, stripes, images);
  upload(q, edges, filters);
  fill(q, -1, bias);
  convgemm(q, layer, images, filters, results,
           {.bias = per_filter(bias), .activation = gblas::activation::relu});

  std::vector<half> row(static_cast<std::size_t>(layer.output_width()));
  download(q, results.segment(2 * row.size(), row.size()), row);
  std::cout << "left edges in the third row:";
  for (const float value : row) std::cout << ' ' << value;
  std::cout << '\n';
  return row == std::vector<half>{0, 3, 3, 0, 0, 0, 0, 0} ? 0 : 1;
}
