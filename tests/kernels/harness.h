#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <optional>

#include "kernels/kernels.h"
#include "support/guarded_bytes.h"
#include "support/random.h"

namespace sporeling::kernels {

/// The distance from one to the next float.
inline constexpr double kUlp = 0x1p-23;
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// Calls `body` for each instruction set, in the float state that a run has.
void for_each_set(const std::function<void(const Kernels&)>& body);
void for_each_case(int seeds, const std::function<void(const Kernels&, Random&)>& body);

/// A length up to `vectors` vectors, which often ends at, just short of or just past a whole one.
int64_t random_length(const Kernels& kernels, Random& random, int64_t vectors);

/// By the IR's definition, which is <cmath> in double precision.
double evaluate(const UnaryFunction& function, double x);

struct Expected {
  double value = 0;
  double tolerance = 0;
};

/// A sum in double precision, with a bound on the error of making it in floats.
class Sum {
 public:
  void add(double term) {
    total_ += term;
    magnitude_ += term < 0 ? -term : term;
    ++terms_;
  }
  /// Each term is rounded once, and so is each partial sum, whose errors are as likely to cancel as not.
  Expected expected(double factor = 1) const;

 private:
  double total_ = 0;
  double magnitude_ = 0;
  int64_t terms_ = 0;
};

/// Rows with a guard page at one end, and blanks at the other and between them.
class TestRows {
 public:
  /// Random elements, with no gaps.
  static TestRows dense(Random& random, Extent extent);
  /// Random elements, with any step that a view may have but zero.
  static TestRows input(Random& random, Extent extent);
  /// Blank elements.
  static TestRows output(Random& random, Extent extent);

  float* operator[](int64_t row) const { return rows_.data + row * rows_.step; }
  int64_t step() const { return rows_.step; }
  operator Rows() const { return rows_; }
  operator ConstRows() const { return {rows_.data, rows_.step}; }

  /// Sets each element to `function(row, column)`.
  void fill(const std::function<float(int64_t, int64_t)>& function) const;
  /// An output that starts with these elements, for a kernel to work on in place.
  TestRows copy(Random& random) const;

  /// Whether each element is as expected, or blank where nothing is, and everything else is blank.
  testing::AssertionResult match(const std::function<std::optional<Expected>(int64_t, int64_t)>& expected) const;
  testing::AssertionResult have_bits_of(const TestRows& other) const;

 private:
  TestRows(Random& random, Extent extent, int64_t gap);

  Extent extent_;
  GuardedBytes bytes_;
  Rows rows_;
};

/// Any choice of an epilogue's parts.
class TestEpilogue {
 public:
  struct Contract {
    bool takes_residual = true;
    int64_t spare_floats = 0;  ///< After the scale and the bias.
  };
  TestEpilogue(Random& random, Extent extent, Contract contract);

  Epilogue get() const;
  /// The same, with the residual's elements moved into `output`.
  Epilogue in_place_of(const TestRows& output) const;
  Expected apply(Expected sum, int64_t row, int64_t column) const;

 private:
  std::optional<TestRows> scale_;
  std::optional<TestRows> bias_;
  std::optional<TestRows> residual_;
  std::optional<UnaryFunction> activation_;
};

}  // namespace sporeling::kernels
