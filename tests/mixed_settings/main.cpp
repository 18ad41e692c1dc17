#include "exercise.hpp"

int main() { return multiplies_and_throws_its_own_errors() && works_with_clhpp_exceptions() ? 0 : 1; }
