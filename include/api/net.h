#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "include/api/cfg.h"
#include "include/api/graph.h"
#include "include/api/types.h"

// Networks that are defined in C++, for `Model::Build` to train. Images have their channels last.
//
// Whatever a function here returns by pointer is the caller's to delete, but for an `Expr`, which lives as long as the
// node that made it. Mistakes are reported by `Build`, after which none of these objects is needed.

#define REG(_name) Register(_name, #_name)

namespace mindspore {

class Expr;
class NetImpl;
class NodeImpl;
class NodeSet;

class MS_API NetBase {
 public:
  virtual ~NetBase() = default;
  virtual std::vector<Expr*> operator()(const std::vector<Expr*>& inputs) = 0;
  /// 0 for a node, and 1 for a net.
  virtual uint32_t type() = 0;
};

/// A layer, an input, a loss or an optimiser. Applying a layer twice shares its weights.
class MS_API Node : public NetBase {
 public:
  Node();

  /// Of an input: the value that the model takes under this name.
  Expr* Create(std::string name);
  std::vector<Expr*> operator()(const std::vector<Expr*>& inputs) override;
  uint32_t type() final { return 0; }

 private:
  friend NodeImpl;
  std::shared_ptr<NodeImpl> impl_;
};

/// Derive from it, register the layers and override `construct`; or else `Add` layers to run in turn.
class MS_API Net : public NetBase, public std::enable_shared_from_this<Net> {
 public:
  Net();
  explicit Net(std::string name);
  /// A model that `Serialization::Load` has read. Its batch norms train as scales and shifts.
  explicit Net(const Graph& g);

  virtual std::vector<Expr*> construct(const std::vector<Expr*>& inputs);
  std::vector<Expr*> operator()(const std::vector<Expr*>& inputs) override;
  /// Its weights are then named after it, and are among `trainable_params`. Those of other layers stay as they are
  /// drawn.
  void Register(Net* net, std::string&& name);
  void Register(Node* node, std::string&& name);
  virtual void Add(NetBase* element);
  std::shared_ptr<NodeSet> trainable_params();
  /// Those of its latest application, or before that of the model that it was made from. Empty if there is none.
  std::vector<int> InputShape(int idx);
  std::vector<int> OutputShape(int idx);
  uint32_t type() final { return 1; }

 private:
  friend NetImpl;
  std::shared_ptr<NetImpl> impl_;
};

class SoftMaxCrossEntropyCfg {
 public:
  std::string reduction = "mean";  ///< Or "sum", or "none", whose sum is what is trained.
};

class AdamConfig {
 public:
  float learning_rate_ = 1e-3F;
  float beta1_ = 0.9F;
  float beta2_ = 0.999F;
  float eps_ = 1e-8F;
  bool use_nesterov_ = false;
};

class ConvConfig {
 public:
  int in_channel_ = 0;
  int out_channel_ = 0;
  std::vector<int64_t> kernel_size_ = {3, 3};
  std::vector<int64_t> stride_ = {1, 1};
  std::string pad_mode_ = "same";  ///< Or "valid".
  bool has_bias_ = true;
};

class DenseConfig {
 public:
  int in_channels_ = 0;
  int out_channels_ = 0;
  bool has_bias_ = true;
};

class PoolingConfig {
 public:
  std::vector<int64_t> kernel_size_ = {2, 2};
  std::vector<int64_t> stride_ = {2, 2};
  std::string pad_mode_ = "valid";
};

namespace NN {

MS_API std::unique_ptr<Node> Input(std::vector<int> dims, DataType data_type = DataType::kNumberTypeFloat32,
                                   int fmt = NHWC);

/// Weights start uniform within one over the root of a unit's inputs.
MS_API Node* Conv2D(const ConvConfig& cfg);
MS_API Node* Dense(const DenseConfig& cfg);
MS_API Node* MaxPool2D(const PoolingConfig& cfg);
MS_API Node* AvgPool2D(const PoolingConfig& cfg);
MS_API Node* ReLU();
MS_API Node* Flatten();
/// The sum of two values.
MS_API Node* Add();

/// Of logits [batch, classes], and class numbers or a row of probabilities.
MS_API Node* SoftmaxCrossEntropy(const SoftMaxCrossEntropyCfg& cfg);
/// Its last input is the labels, and the others are `net`'s.
MS_API Net* NetWithLoss(Net* net, Node* loss);
MS_API Graph* GraphWithLoss(Graph* g, Node* loss);
/// A null `learn` stands for every weight.
MS_API Node* Adam(std::shared_ptr<NodeSet> learn, const AdamConfig& cfg);

}  // namespace NN
}  // namespace mindspore
