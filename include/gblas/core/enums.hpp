#pragma once

namespace gblas {

enum class layout { col_major, row_major, column_major = col_major };

}  // namespace gblas
