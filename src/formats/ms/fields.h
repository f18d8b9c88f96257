#pragma once

// The positions of the fields in the tables of model.fbs. The v0 schema lacks some, but moves none.

namespace sporeling::ms {

struct ModelField {
  enum { kName, kVersion, kFramework, kInputs, kOutputs, kNodes = 6, kTensors, kSubgraphs, kIsObfuscated };
};
struct SubgraphField {
  enum { kName, kInputs, kOutputs, kNodes, kTensors };
};
struct NodeField {
  enum { kName, kRole, kPrimitive, kInputs, kOutputs, kQuantization, kDevice };
};
struct PrimitiveField {
  enum { kTag, kOptions };
};
struct CustomField {
  enum { kType, kAttributes };
};
struct AttributeField {
  enum { kName, kData };
};
struct TensorField {
  enum {
    kRole,
    kType,
    kShape,
    kFormat,
    kData = 6,
    kQuantization,
    kClusters,
    kName,
    kIsHuffman,
    kCompression,
    kExternal
  };
};
struct QuantizationField {
  enum { kScale, kZeroPoint, kBits = 5, kIsSet, kScaleFactor, kShift };
};
struct ExternalField {
  enum { kLocation = 1, kOffset, kLength };
};

inline constexpr int kComputedRole = 2;
inline constexpr int kFormatNchw = 0;
inline constexpr int kFormatNhwc = 1;

}  // namespace sporeling::ms
