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

// Conversions between strings and vectors of characters, alone and in containers.

inline std::vector<char> StringToChar(const std::string& text) { return {text.begin(), text.end()}; }
inline std::string CharToString(const std::vector<char>& text) { return {text.begin(), text.end()}; }

/// \cond
namespace respelling {

using Chars = std::vector<char>;

/// `to` gets what `from` has, with each string spelt as its own type spells it.
template <class T>
void Assign(T& to, const T& from) {
  to = from;
}
inline void Assign(Chars& to, const std::string& from) { to = StringToChar(from); }
inline void Assign(std::string& to, const Chars& from) { to = CharToString(from); }
template <class To, class From, class = typename From::iterator>
void Assign(To& to, const From& from);
template <class A, class B, class C, class D>
void Assign(std::pair<A, B>& to, const std::pair<C, D>& from) {
  Assign(to.first, from.first);
  Assign(to.second, from.second);
}

template <class T>
struct Mutable {
  using Type = T;
};
template <class A, class B>
struct Mutable<std::pair<const A, B>> {
  using Type = std::pair<A, B>;
};

template <class To, class From, class>
void Assign(To& to, const From& from) {
  for (const auto& entry : from) {
    typename Mutable<typename To::value_type>::Type made;
    Assign(made, entry);
    to.insert(to.end(), std::move(made));
  }
}

template <class To, class From>
To As(const From& from) {
  To to;
  Assign(to, from);
  return to;
}

}  // namespace respelling
/// \endcond

inline auto PairStringToChar(const std::pair<std::string, int32_t>& from) {
  return respelling::As<std::pair<std::vector<char>, int32_t>>(from);
}
inline auto PairCharToString(const std::pair<std::vector<char>, int32_t>& from) {
  return respelling::As<std::pair<std::string, int32_t>>(from);
}
inline auto VectorStringToChar(const std::vector<std::string>& from) {
  return respelling::As<std::vector<std::vector<char>>>(from);
}
inline auto VectorCharToString(const std::vector<std::vector<char>>& from) {
  return respelling::As<std::vector<std::string>>(from);
}
inline auto SetStringToChar(const std::set<std::string>& from) {
  return respelling::As<std::set<std::vector<char>>>(from);
}
inline auto SetCharToString(const std::set<std::vector<char>>& from) {
  return respelling::As<std::set<std::string>>(from);
}
template <class T>
auto MapStringToChar(const std::map<std::string, T>& from) {
  return respelling::As<std::map<std::vector<char>, T>>(from);
}
template <class T>
auto MapCharToString(const std::map<std::vector<char>, T>& from) {
  return respelling::As<std::map<std::string, T>>(from);
}
inline auto UnorderedMapStringToChar(const std::unordered_map<std::string, std::string>& from) {
  return respelling::As<std::map<std::vector<char>, std::vector<char>>>(from);
}
inline auto UnorderedMapCharToString(const std::map<std::vector<char>, std::vector<char>>& from) {
  return respelling::As<std::unordered_map<std::string, std::string>>(from);
}
inline auto MapStringToVectorChar(const std::map<std::string, std::string>& from) {
  return respelling::As<std::map<std::vector<char>, std::vector<char>>>(from);
}
inline auto MapVectorCharToString(const std::map<std::vector<char>, std::vector<char>>& from) {
  return respelling::As<std::map<std::string, std::string>>(from);
}
inline auto MapMapStringToChar(const std::map<std::string, std::map<std::string, std::string>>& from) {
  return respelling::As<std::map<std::vector<char>, std::map<std::vector<char>, std::vector<char>>>>(from);
}
inline auto MapMapCharToString(
    const std::map<std::vector<char>, std::map<std::vector<char>, std::vector<char>>>& from) {
  return respelling::As<std::map<std::string, std::map<std::string, std::string>>>(from);
}
inline auto ClassIndexStringToChar(const std::vector<std::pair<std::string, std::vector<int32_t>>>& from) {
  return respelling::As<std::vector<std::pair<std::vector<char>, std::vector<int32_t>>>>(from);
}
inline auto ClassIndexCharToString(const std::vector<std::pair<std::vector<char>, std::vector<int32_t>>>& from) {
  return respelling::As<std::vector<std::pair<std::string, std::vector<int32_t>>>>(from);
}
inline auto PairStringInt64ToPairCharInt64(const std::vector<std::pair<std::string, int64_t>>& from) {
  return respelling::As<std::vector<std::pair<std::vector<char>, int64_t>>>(from);
}
/// Adds to `to`. Does nothing if either is null.
template <class T>
void TensorMapCharToString(const std::map<std::vector<char>, T>* from, std::unordered_map<std::string, T>* to) {
  if (from != nullptr && to != nullptr) respelling::Assign(*to, *from);
}

}  // namespace mindspore
