#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct MSTensor;
struct Node;

using String = std::string;
using StringVector = std::vector<String>;
using ShapeVector = std::vector<int>;
using Uint32Vector = std::vector<uint32_t>;
using TensorPtrVector = std::vector<MSTensor*>;
using NodePtrVector = std::vector<Node*>;
