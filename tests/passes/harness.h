#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "support/sketch.h"

namespace sporeling {

/// Makes a graph's one output from its first input.
using Formula = std::function<Symbol(const Symbol& x)>;

Graph graph_of(const Shape& shape, const Formula& formula);

/// `graph` after every rule, for its declared sizes. Adds a failure unless it computes what `graph` does.
Graph rewrite(const Graph& graph);

/// The operations that are left of `formula` after every rule.
std::string rewritten(const Formula& formula, const Shape& shape = {2, 3, 8});

testing::AssertionResult is_left_alone(const Formula& formula, const Shape& shape = {2, 3, 8});

}  // namespace sporeling
