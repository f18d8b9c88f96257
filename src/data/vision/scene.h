#pragma once

#include "data/vision/steps.h"

namespace sporeling::data {

/// An image and the boxes on it, which move with it. Each geometric transform is written once, for this.
class Scene {
 public:
  explicit Scene(Image image) : image_(std::move(image)) {}
  /// Fails unless `boxes` are rows of x, y, width, height and anything else, and lie within the image.
  Scene(Image image, const Tensor& boxes);

  const Image& image() const { return image_; }
  Tensor boxes() const;
  std::vector<Rectangle> areas() const;

  void pad(const Rectangle& area, BorderType border, const Colour& fill);
  /// Boxes are cut to it, and those outside it are dropped.
  void crop(const Rectangle& area);
  void resize(Size size, InterpolationMode mode);
  void flip(bool vertically);

 private:
  void move_boxes(const Rectangle& area);

  Image image_;
  std::vector<std::vector<float>> boxes_;
  int64_t fields_ = 4;
};

using SceneChange = std::function<void(Scene&, Random&)>;

Step without_boxes(SceneChange change);
/// For two columns: an image and its boxes.
Step with_boxes(SceneChange change);

}  // namespace sporeling::data
