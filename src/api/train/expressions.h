#pragma once

#include <map>
#include <set>

#include "formats/image_composer.h"
#include "formats/ms/write/write_training.h"
#include "include/api/net.h"

// What the objects of net.h stand for.

namespace sporeling::api {

class Assembly;

struct Layer {
  using Compose = std::function<std::vector<ValueId>(Assembly&, const Layer&, const std::vector<ValueId>& inputs)>;

  std::string type;
  Compose compose;
  size_t inputs = 1;
  size_t outputs = 1;
  std::string name;
};

/// Turns expressions into a graph whose weights are variables.
class Assembly : public ImageComposer {
 public:
  explicit Assembly(Builder& builder) : ImageComposer(builder) { builder.keep_weights(); }

  ValueId value_of(mindspore::Expr* expression);
  /// The same one for each application of the layer. `initial` is given a seed.
  ValueId weight(const Layer& layer, const std::string& role, const std::function<Tensor(uint64_t)>& initial);
  void begin_node(const std::string& name, const std::string& type);

  /// The layer of each variable.
  const std::vector<const Layer*>& owners() const { return owners_; }
  std::shared_ptr<const std::vector<Origin>> origins() const {
    return std::make_shared<const std::vector<Origin>>(origins_);
  }

 private:
  std::map<const void*, std::vector<ValueId>> results_;
  std::map<std::pair<const Layer*, std::string>, ValueId> weights_;
  std::vector<const Layer*> owners_;
  std::vector<Origin> origins_;
  std::set<std::string> names_;
};

/// The training graph of a net whose output is its loss.
std::string training_file_of(mindspore::Net& net, mindspore::Node& optimizer,
                             const std::vector<mindspore::Expr*>& inputs);

}  // namespace sporeling::api

#pragma GCC visibility push(hidden)

class mindspore::Expr : public std::enable_shared_from_this<Expr> {
 public:
  struct Application {
    std::shared_ptr<const sporeling::api::Layer> layer;
    std::vector<std::shared_ptr<Expr>> inputs;
    std::string name;  ///< Of an input of the model.
  };

  std::shared_ptr<const Application> application;
  size_t index = 0;
};

class mindspore::NodeSet {
 public:
  std::set<std::shared_ptr<sporeling::api::Layer>> layers;
};

class mindspore::NodeImpl {
 public:
  static NodeImpl& of(const Node& node) { return *node.impl_; }
  /// Null if there is no memory.
  static Node* make(const std::function<sporeling::api::Layer()>& layer);

  std::vector<Expr*> apply(const std::vector<Expr*>& inputs, std::string name = {});

  std::shared_ptr<sporeling::api::Layer> layer = std::make_shared<sporeling::api::Layer>();
  std::vector<std::shared_ptr<Expr>> made;
  std::optional<sporeling::ms::AdamSettings> adam;
  std::shared_ptr<NodeSet> learnt;
};

#pragma GCC visibility pop
