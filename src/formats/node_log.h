#pragma once

#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/error.h"
#include "ir/builder.h"

namespace sporeling {

/// What a reader keeps as it walks a file: the table of its nodes, and whatever is unsupported. Reading goes on past
/// that, so that one message can name it all.
class NodeLog {
 public:
  explicit NodeLog(size_t file_size);
  /// For reading a graph's nodes anew. Theirs stay in the table, for the bodies that refer to them.
  explicit NodeLog(const Graph& superseded);

  std::shared_ptr<const std::vector<Origin>> origins() const { return origins_; }
  Origin& operator[](OriginId origin) { return (*origins_)[origin]; }
  /// Fails once functions and bodies, which may be read many times over, have made too many.
  OriginId add(std::string name, std::string type);

  /// Counts a node that is read once more, against the same limit.
  void count_node();

  /// Runs `step`, and puts `subject` before the message of its error. A refusal is kept for later, and gives false.
  template <typename Step, typename... Parts>
  bool attempt(const Step& step, const Parts&... subject) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      note(error, concat(subject...));
      return false;
    }
  }

  /// Counts one level of graphs within graphs for as long as it lives, and fails past the limit.
  class Level {
   public:
    explicit Level(NodeLog& log);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --log_.depth_; }

   private:
    NodeLog& log_;
  };

  /// Fails if anything was refused. Otherwise gives the graph, without what only reading it needed.
  Graph finish(Builder&& builder) const;

 private:
  void note(const Error& error, const std::string& subject);

  std::shared_ptr<std::vector<Origin>> origins_;
  int64_t nodes_ = 0;  ///< Less as many as the file could hold unexpanded.
  int depth_ = 0;
  std::unordered_set<std::string> refused_;
  std::string refusals_;
};

/// Stands for what a refused node or tensor would have given. Nothing is known of it.
ValueId placeholder(Builder& builder);

}  // namespace sporeling
