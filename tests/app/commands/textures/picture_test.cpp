#include "app/workspace/textures/probe_report.hpp"
#include "app/workspace/textures/texture_picture.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

// Paints cells -2 to 6 across and -2 to 2 down, at 8 pixels a cell.
class TexturePictures : public CommandTest {
 protected:
  static constexpr int width = 64;
  static constexpr int height = 32;
  static constexpr Viewport viewport{-2, -2, 8, 8};

  const Texture& texture() { return workspace().get<Textures>().all.at("t"); }

  void paint(TexturePicture shown = TexturePicture::value) {
    const Picture picture{device().allocate(width * height * sizeof(Pixel)), width, height};
    painted = paint_texture(engine(), texture(), shown, viewport, picture.view(), 8);
    pixels_ = device().download_vector(picture.view().pixels, width * height);
  }

  Rgba color_at(double x, double y) const {
    return pixels_[static_cast<int>(viewport.pixel_y(y)) * width +
                   static_cast<int>(viewport.pixel_x(x))]
        .color;
  }

  Rgba dimmed(double value) {
    return mix(painted.look.scale(value), workspace().palette().background,
               PaintTextureKernel::outside_dimming);
  }

  std::string label_at(int64_t column, int64_t row) const {
    for (const TexelLabel& label : painted.labels) {
      if (label.column == column && label.row == row) return label.lanes[0].text();
    }
    return "none";
  }

  PaintedTexture painted;

 private:
  std::vector<Pixel> pixels_;
};
RUN_ON_EACH_DEVICE(TexturePictures);

TEST_P(TexturePictures, EachPixelIsAFetchAlsoBeyondTheEdges) {
  run("alloc a --type int --shape 2,2 --values 10,20,30,40\n"
      "texture t --of a --resource array --normalized-coords --address wrap,border --border 15");
  paint();
  EXPECT_EQ(painted.look.scale.low(), 10);
  EXPECT_EQ(painted.look.scale.high(), 40);
  EXPECT_EQ(color_at(0.5, 1.5), painted.look.scale(30));
  EXPECT_EQ(color_at(-0.5, 0.5), dimmed(20));
  EXPECT_EQ(color_at(0.5, -0.5), dimmed(15));
  EXPECT_EQ(label_at(-1, 1), "40");
  EXPECT_EQ(label_at(0, -1), "15");
}

TEST_P(TexturePictures, TheErrorMapIsAsWideAsTheRoundingOfTheWeights) {
  run("alloc a --type float --shape 2 --values 0,256\n"
      "texture t --of a --resource array --filter linear");
  paint(TexturePicture::error);
  EXPECT_NEAR(painted.look.scale.high(), 0.5, 0.02);
  EXPECT_EQ(painted.look.scale.low(), -painted.look.scale.high());
  EXPECT_EQ(color_at(1, -0.5), workspace().palette().background) << "a row has nothing above it";
}

TEST_P(TexturePictures, TheLevelOfTheProbeIsShownInTheColoursOfAllLevels) {
  run("alloc a --type uchar --shape 4 --values 0,0,0,0\nalloc b --type uchar --shape 2 --values "
      "51,255\n"
      "texture t --of a,b --resource mipmapped --normalized-coords --read normalized\n"
      "sample t --lod 1");
  paint();
  EXPECT_EQ(painted.look.scale.high(), 1);
  EXPECT_EQ(painted.slice.cells[0], 2);
  EXPECT_EQ(color_at(1.5, 0.5), painted.look.scale(0.2F));
  EXPECT_EQ(label_at(0, 0), "0.2");
  run("texture-view --range 0,4");
  paint();
  EXPECT_EQ(painted.look.scale.high(), 4);
}

TEST_P(TexturePictures, AnyLaneOfElementsInPartsIsPutTogetherExactly) {
  run("alloc a --type \"struct { short s[2]; longlong id; }\" --shape 2 "
      "--values 1,2,3,4,-5,9007199254740993\ntexture t --of a --resource linear");
  run("texture-view --lane 2");
  paint();
  EXPECT_EQ(label_at(1, 0), "9007199254740993");
  EXPECT_EQ(label_at(2, 0), "none");
  run("texture-view --lane 1");
  paint();
  EXPECT_EQ(label_at(1, 0), "-5");
  EXPECT_EQ(color_at(0.5, 0.5), painted.look.scale(2));
}

TEST_P(TexturePictures, PaddingAndUnwrittenTexelsSpoilNeitherTheRangeNorThePicture) {
  run("alloc a --type float --shape 2,2 --pitch 12 --values 1,2,3\n"
      "texture t --of a --resource linear");
  paint();
  const Palette palette = workspace().palette();
  EXPECT_EQ(painted.look.scale.low(), 1);
  EXPECT_EQ(color_at(0.5, 1.5), painted.look.scale(3));
  EXPECT_EQ(color_at(2.5, 0.5), palette.padding.at(36, 20));
  EXPECT_EQ(color_at(1.5, 1.5), palette.unwritten.at(28, 28));
  EXPECT_TRUE(painted.has_padding && painted.has_unwritten);
}

TEST_P(TexturePictures, TheReportTellsElementsFromPadding) {
  run("alloc a --type float --shape 2,2 --pitch 16 --values 1,2,3,4\n"
      "texture t --of a --resource linear\nsample t --at 5");
  EXPECT_EQ(report_probe(engine(), texture()).flat, 3);
  EXPECT_EQ(report_probe(engine(), texture()).element.value[0].to_double(), 4);
  EXPECT_EQ(texture().plane().cell_of(texture().probe), (std::array{1.5, 1.5}));
  run("set a --at 1,1 --value 7");
  EXPECT_EQ(report_probe(engine(), texture()).element.value[0].to_double(), 7);
  run("sample t --at 2");
  EXPECT_EQ(report_probe(engine(), texture()).flat, -1);
}

}  // namespace
}  // namespace gridscope
