// Tables of numbers, as programs print them and as spreadsheets save them.
#include "tests/app/files/samples.hpp"

namespace gridscope {
namespace {

using Tables = FileTest;

TEST_F(Tables, EveryWayOfSavingOneGivesTheSameNumbers) {
  for (const char* text :
       {"1.5,-2,300\n4,0.25,6\n", "1.5, -2, 300,\r\n4, .25, +6,\r\n\r\n",
        "\xEF\xBB\xBFx,y,z\r1.5,-2,3e2\r4,0.25,6",
        "  1.500000e+000  -2.0D+00  300.f\n\n  4  0x1p-2  6  # the last\n",
        "a b\tc\td\n1.5\t-2\t300\t\n4\t0.25\t6\t\n",
        "sep=;\nWidth (m);B;C\n1,5;-2;300\n4;0,25;6\n;;\n", "1,5\t-2\t300\n4\t0,25\t6\n",
        "1,5 -2 300\n4 0,25 6\n", "\"1,5\",\"-2\",\"300\"\n\"4\",\"0,25\",\"6\"\n",
        "# NumPy's header\n% and MATLAB's\n1.5 -2 300\n4 0.25 6\n",
        "Results of 2026,,\n,,\nx,y,z\n1.5,-2,300\n4,0.25,6\n", ",x,y,z\n,1.5,-2,300\n,4,0.25,6\n",
        "Step 3 done\n1.5 −2 300\n4 0.25 6\n"}) {
    SCOPED_TRACE(text);
    const StoredArray table = only_array("a.TXT", text);
    EXPECT_EQ(table.layout.shape(), (Index{2, 3}));
    EXPECT_EQ(values_of(table), (Values{1.5, -2, 300, 4, 0.25, 6}));
  }
}

TEST_F(Tables, OneRowOrColumnHasOneAxis) {
  EXPECT_EQ(only_array("a.dat", "1 2 3\n").layout.shape(), Index{3});
  EXPECT_EQ(only_array("a.csv", "value\n1\n2\n").layout.shape(), Index{2});
  EXPECT_EQ(only_array("a.csv", "1,5\n2,25\n").layout.shape(), (Index{2, 2}));
  EXPECT_EQ(values_of(only_array("a.csv", ",0,1\n0,7,8\n1,9,10\n")), (Values{0, 7, 8, 1, 9, 10}));
}

TEST_F(Tables, NothingIsRounded) {
  const auto texts = [](const StoredArray& array) {
    std::string all;
    for (const Number number : numbers_of(array)) all += number.text() + ' ';
    return all;
  };
  EXPECT_EQ(texts(only_array("a.csv", "nan,-nan(ind),1.#INF,-Infinity\n")), "nan nan inf -inf ");
  EXPECT_EQ(texts(only_array("a.csv", "9007199254740993,-1\n")), "9007199254740993 -1 ");
  EXPECT_EQ(texts(only_array("a.csv", "18446744073709551615\n")), "18446744073709551615 ");
  const ArrayFile mixed = describe_array_file(folder.write("a.csv", "9007199254740993,0.5\n1,2\n"));
  EXPECT_EQ(texts(mixed.arrays.at(0)) + texts(mixed.arrays.at(1)), "9007199254740993 1 0.5 2 ");
}

TEST_F(Tables, ATypeNamesTheNumbersAndNeverTheLetters) {
  const StoredArray pairs = only_array("a.dat", "1 2\n3 4\n", {Type::parse("int2")});
  EXPECT_EQ(pairs.layout.shape(), Index{2});
  EXPECT_EQ(values_of(pairs), (Values{1, 2, 3, 4}));
  EXPECT_EQ(values_of(only_array("a.dat", "1\n2\n3\n4\n", {Type::parse("half"), Index{2, 2}})),
            (Values{1, 2, 3, 4}));
  EXPECT_EQ(values_of(only_array("a.dat", "\1\2", {Type(), Index{2}})), (Values{1, 2}));
  EXPECT_TRUE(refuses_file("a.csv", "1\n2.5\n", {"line 2", "no int"}, {Type::parse("int")}));
  EXPECT_TRUE(refuses_file("a.csv", "1e6\n", {"line 1", "no half"}, {Type::parse("half")}));
}

TEST_F(Tables, WhatIsRaggedOrAmbiguousIsRefusedWithItsLine) {
  for (const auto& [text, place, cause] :
       std::vector<std::array<const char*, 3>>{{"1,2,3\n\n4,5\n", "line 3", "2 numbers"},
                                               {"1,2,3\n4,,6\n", "line 2", "nothing in column 2"},
                                               {"1,2,x\n4,5,6\n", "line 1", "\"x\""},
                                               {"NA,NA\n4,5\n", "line 1", "\"NA\""},
                                               {"1,2\n#N/A,3\n", "line 2", "#N/A"},
                                               {"1 2\n3 4\nTotal 7\n", "line 3", "Total"},
                                               {"1,234\t5\n6\t7,890\n", "line 1", "thousands"},
                                               {"1.234;5\n6;7,5\n", "line 2", "thousands"},
                                               {"1.234,5;2\n3;4\n", "line 1", "1.234,5"},
                                               {"1,05\n2,25\n", "line 1", "decimals"},
                                               {"weight\n1,5\n2,25\n", "line 2", "decimals"},
                                               {"a,1\nb,2\n", "line 2", "text"}}) {
    EXPECT_TRUE(refuses_file("a.csv", text, {place, cause})) << text;
  }
}

}  // namespace
}  // namespace gridscope
