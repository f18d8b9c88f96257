#pragma once

// Programs written for MindSpore Lite count on getting all of these through its headers.
#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace mindspore {

inline std::vector<char> StringToChar(const std::string& text) { return {text.begin(), text.end()}; }
inline std::string CharToString(const std::vector<char>& text) { return {text.begin(), text.end()}; }

}  // namespace mindspore
