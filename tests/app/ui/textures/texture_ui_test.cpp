#include "app/workspace/textures/textures.hpp"
#include "tests/support/ui/ui_test.hpp"

namespace gridscope {
namespace {

class TextureWindow : public UiTest {
 protected:
  // A 2 × 2 texture, with its middle in the middle of the view and 100 pixels to a texel.
  void show_square(const std::string& flags = "--filter linear") {
    run("alloc a --type float --shape 2,2 --values 0,1000,0,0\n"
        "texture t --of a --resource array " +
        flags + "\nshow t\ncamera --center 1,1 --zoom 100\npanel Texture");
    settle();
  }

  ImVec2 at(float x, float y) {
    return area_of("texture view").center() + ImVec2(x - 1, y - 1) * 100;
  }
  const Texture& texture(const std::string& name = "t") {
    return workspace().get<Textures>().all.at(name);
  }
};
RUN_ON_EACH_DEVICE(TextureWindow);

TEST_P(TextureWindow, DraggingTheProbeExplainsTheFetchAndJournalsOneLine) {
  show_square();
  const int64_t lines = interpreter().journal().entries().size();
  drag(at(1.3F, 1.3F), at(0.8F, 0.52F));
  EXPECT_EQ(last_line(), "sample t --at 0.8,0.5") << "y snaps to the centre of the row";
  EXPECT_EQ(interpreter().journal().entries().size(), lines + 1);
  EXPECT_TRUE(shows("tex2D(0.8, 0.5) = 300.78125"));
  EXPECT_TRUE(shows("0 + 77/256"));
  EXPECT_TRUE(shows("179/256"));
  EXPECT_EQ(static_cast<bool>(shows("no card")), !device().is_cuda());

  press(ImGuiMod_Shift | ImGuiKey_RightArrow);
  EXPECT_TRUE(shows("0 + 78/256"));
  press(ImGuiKey_DownArrow);
  EXPECT_EQ(texture().probe.at[1], 1.5);
  click("Copy as CUDA");
  EXPECT_NE(std::string(ImGui::GetClipboardText()).find("tex2D<float4>"), std::string::npos);
}

TEST_P(TextureWindow, AnIgnoredSettingSaysWhyUntilItIsMended) {
  show_square("");
  click("Address x");
  click("Address x=wrap");
  EXPECT_TRUE(shows("wrap needs normalised coordinates"));
  const Rgba clamped = pixel_at(at(-0.3F, 0.8F));
  click("Normalised coordinates");
  EXPECT_FALSE(shows("wrap needs normalised coordinates"));
  EXPECT_NE(pixel_at(at(-0.3F, 0.8F)), clamped);
  click(at(-0.5F, 0.5F));
  EXPECT_TRUE(shows("tex2D(-0.25, 0.25) = 1000"));
}

TEST_P(TextureWindow, CoordinatesAreTypedAndMistakesAreExplained) {
  show_square();
  enter("x, y", "inf, nan");
  EXPECT_TRUE(shows("A NaN coordinate counts as 0."));
  EXPECT_TRUE(shows("= 1000"));
  enter("x, y", "1");
  EXPECT_NE(last_error().find("takes 2"), std::string::npos);
}

TEST_P(TextureWindow, ASecondSamplerOpensBesideTheFirstAndSharesItsProbe) {
  show_square();
  click("Compare");
  click("Filter=point");
  EXPECT_EQ(texture("t_2").description.sampler.filter, Filter::point);
  EXPECT_EQ(texture().description.sampler.filter, Filter::linear);
  enter("x, y", "1, 0.5");
  EXPECT_TRUE(shows("tex2D(1, 0.5) = 1000"));
  EXPECT_TRUE(shows("tex2D(1, 0.5) = 500"));
}

TEST_P(TextureWindow, EachPageShowsItsPart) {
  show_square();
  EXPECT_TRUE(shows("1/16 of a texel"));
  click(area_of("line").center() + ImVec2(area_of("line").width() / 4.0F, 0));
  EXPECT_NEAR(texture().probe.at[0], 1.75, 0.05);
  click("Picture=Error");
  EXPECT_TRUE(shows("− ideal"));
  click("Settings");
  EXPECT_TRUE(shows("Effective"));
  click("Memory");
  EXPECT_TRUE(shows("x: 32 bits, 0x447A0000"));
  click("Code");
  EXPECT_TRUE(shows("cudaFilterModeLinear"));
  click("Form=Driver API");
  EXPECT_TRUE(shows("CU_TR_FILTER_MODE_LINEAR"));
  click("Speed");
  click("Measure");
  EXPECT_TRUE(shows("plain loads"));
  EXPECT_GT(workspace().get<Textures>().benchmark.side, 0);
}

TEST_P(TextureWindow, AnElementShowsItsFlatIndexAndItsWords) {
  run("alloc a --type double --shape 2,2 --values 5,6,7,1\ntexture t --of a --resource linear\n"
      "show t\ncamera --center 1,1 --zoom 100");
  settle();
  click(at(1.5F, 1.5F));
  EXPECT_TRUE(shows("1·2 + 1 = 3"));
  EXPECT_TRUE(shows("0x00000000 0x3ff00000"));
  enter("Element", "1, 0");
  EXPECT_TRUE(shows("element 2 = 7"));
}

TEST_P(TextureWindow, AnArrayThatDoesNotBindIsOfferedARepack) {
  run("alloc \"a ## %s\" --type float3 --shape 1,2 --values 1,2,3,4,5,6");
  settle();
  click("As a texture");
  EXPECT_TRUE(shows("no float3 format"));
  click("Repack and make a texture");
  EXPECT_EQ(workspace().panes[0].subject, "a ## %s_texture");
  EXPECT_TRUE(shows("(1, 2, 3, 0)"));
}

TEST_P(TextureWindow, ALoupeShowsTheTapsWhileTexelsAreSmall) {
  run("pattern a --shape 64,64\ntexture t --of a --resource mipmapped --normalized-coords "
      "--filter linear --mip-filter linear\nshow t\nsample t --lod 0.25");
  settle();
  EXPECT_TRUE(has("loupe"));
  EXPECT_TRUE(shows("192/256 of 0, 64/256 of 1"));
  click("Steps=Level 1");
  EXPECT_TRUE(shows("15 + 96/256")) << "the same point, among half as many texels";
  const double before = texture().probe.at[0];
  const Area loupe = area_of("loupe");
  drag(loupe.center(), loupe.center() - ImVec2(loupe.width() / 3.1F, 0));
  EXPECT_NEAR(texture().probe.at[0] - before, 1.0 / 32, 0.001) << "one texel of that level";
  run("camera --zoom 80");
  settle();
  EXPECT_FALSE(has("loupe"));
  run("seek 1");
  settle();
  EXPECT_TRUE(shows("does not exist yet"));
}

}  // namespace
}  // namespace gridscope
