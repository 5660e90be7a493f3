#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "matrices/io/matrix_reader.hpp"
#include "testing/matrices/file_checks.hpp"
#include "testing/matrices/scratch_folder.hpp"

namespace felsic::test {
namespace {

class Tables : public ScratchFolder {
 protected:
  using Wanted = detail::Wanted;
  inline static const Wanted as_b{.role = detail::MatrixRole::right_hand_side, .length = 3};
  inline static const Wanted as_a{.role = detail::MatrixRole::system_matrix};

  static Rows<double> read(const std::string& text, const Wanted& wanted = {}) {
    return rows_of<double>(detail::MatrixReader(save("T", text), wanted).dense<double>());
  }

  static void expect_all(const Rows<double>& meaning, std::initializer_list<const char*> texts,
                         const Wanted& wanted = {}) {
    for (const char* text : texts) {
      SCOPED_TRACE(text);
      EXPECT_NO_THROW(EXPECT_EQ(read(text, wanted), meaning));
    }
  }

  static void expect_refusals(std::initializer_list<std::pair<const char*, const char*>> cases,
                              const Wanted& wanted = {}) {
    for (const auto& refused : cases) {
      SCOPED_TRACE(refused.first);
      expect_refusal([&] { read(refused.first, wanted); }, refused.second);
    }
  }

  const Rows<double> loads_{{1.5, 2}, {3.5, 4}, {5.5, 6}};
};

TEST_F(Tables, Dialects) {
  expect_all(loads_, {"1.5 2\n3.5 4\n5.5 6", "1.5,2\r\n3.5,4\r\n5.5,6\r\n", "1.5\t2\n3.5\t4\n5.5\t6\n",
                      "1.5|2\n3.5|4\n5.5|6\n", "1,5;2\n3,5;4\n5,5;6\n", "1,5\t2\n3,5\t4\n5,5\t6\n",
                      "1,5 2\n3,5 4\n5,5 6\n", "\"1.5\",\"2\"\n\"3.5\",\"4\"\n\"5.5\",\"6\"\n",
                      "\"1,5\",2\n\"3,5\",4\n\"5,5\",6\n", "sep=;\n1,5;2\n3,5;4\n5,5;6\n",
                      "\"sep=,\"\n1.5,2\n3.5,4\n5.5,6\n", "1.5, 2,\n\n3.5 ,\t4\n5.5,6 # last\n",
                      "1.5 2;\n3.5 4;\n5.5 6\n", ",x,,y\n,1.5,,2\n,3.5,,4\n,5.5,,6\n,,,\n",
                      "\uff11\uff0e5,2\n3.5,4\n5.5,6\n"});
}

TEST_F(Tables, TitlesHeadingsAndFootnotes) {
  expect_all(
      loads_,
      {"f1,f2\n1.5,2\n3.5,4\n5.5,6\n", "Loads of March 2024\n\nf1,f2\n1.5,2\n3.5,4\n5.5,6\n",
       "Loads of March 2024\n1.5 2\n3.5 4\n5.5 6\n", "Year,2024\nK,Na\n[kN],[kN]\n1.5,2\n3.5,4\n5.5,6\n",
       "\"Load, x\",\"Load\n(y)\"\n1.5,2\n3.5,4\n5.5,6\n",
       "2024 loads;\nx, kN;y, kN\n1,5;2\n3,5;4\n5,5;6\n;\n",
       "# x y\n1.5 2\n% between\n3.5 4\n5.5 6\n\nSource: the survey\n", "1.5,2\n3.5,4\n5.5,6\nEnd,\n"});
  EXPECT_EQ(detail::MatrixReader(save("T", "# a\nLoads\nx,y\n1.5,2 # b\n\nEnd\n")).comments(),
            " a\n b\n Loads\n x,y\n End\n");
}

TEST_F(Tables, LabelsOfPandasAndR) {
  expect_all(loads_, {",0,1\n0,1.5,2\n1,3.5,4\n2,5.5,6\n", "\t0\t1\n7\t1.5\t2\n3\t3.5\t4\n9\t5.5\t6\n",
                      "     0  1\n0  1.5  2\n1  3.5  4\n2  5.5  6\n", "n,0,1\n0,1.5,2\n1,3.5,4\n2,5.5,6\n",
                      "\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",3.5,4\n\"3\",5.5,6\n",
                      "\"\";\"V1\";\"V2\"\n\"1\";1,5;2\n\"2\";3,5;4\n\"3\";5,5;6\n",
                      "\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 3.5 4\n\"3\" 5.5 6\n",
                      "\"1\" 1.5 2\n\"2\" 3.5 4\n\"3\" 5.5 6\n", "#,x,y\n1,1.5,2\n2,3.5,4\n3,5.5,6\n",
                      "node,x,y\n10,1.5,2\n20,3.5,4\n30,5.5,6\n", "a,1.5,2\nb,3.5,4\nc,5.5,6\n",
                      ",0,1\na,1.5,2\nb,3.5,4\nc,5.5,6\n", "name,0,1\na,1.5,2\nb,3.5,4\nc,5.5,6\n",
                      "day,x,y\n2024-03-01,1.5,2\n2024-03-02,3.5,4\n2024-03-03,5.5,6\n"});
  expect_all({{1.5}, {2.5}, {3.5}},
             {"0\n1.5\n2.5\n3.5\n", ",0\n0,1.5\n1,2.5\n2,3.5\n", "\"x\"\n\"1\" 1.5\n\"2\" 2.5\n\"3\" 3.5\n",
              "1.5,2.5,3.5\n", "0,1,2\n1.5,2.5,3.5\n"},
             as_b);
  expect_all({{0}, {1.5}, {2.5}}, {"0\n1.5\n2.5\n"}, as_b);
  expect_all(loads_, {"0,1\n1.5,2\n3.5,4\n5.5,6\n"}, as_b);
  expect_all({{0, 1}, {1, 0}}, {"0,1\n1,0\n", "0 1\n1 0\n", "0\t1\n1\t0\n", "0\t1\r\n1\t0\r\n", "0\t1\n1\t0"},
             as_a);
  expect_all({{4, 1, 0}, {1, 5.5, 2}, {0, 2, 6}}, {"0,4,1,0\n1,1,5.5,2\n2,0,2,6\n"}, as_a);
}

TEST_F(Tables, LabelsAndHeadingsThatHoldDigits) {
  expect_all(loads_,
             {"V1\tV2\n7\t1.5\t2\n3\t3.5\t4\n9\t5.5\t6\n", "     a  b\n7  1.5  2\n3  3.5  4\n9  5.5  6\n",
              "quarter,x,y\n2020Q1,1.5,2\n2020Q2,3.5,4\n2020Q3,5.5,6\n",
              "d,x,y\n2020-01,1.5,2\n1 Feb 2020,3.5,4\n1-Mar-20,5.5,6\nSource: none\n",
              "country,2010,2020\na,1.5,2\nb,3.5,4\nc,5.5,6\n", "i,1.5,2\nj,3.5,4\nk,5.5,6\n",
              "x,y,note\n1.5,2,new\n3.5,4,\n5.5,6,see 3\n"});
  expect_all({{331.5}, {261.25}}, {",case 1\nnode 1,331.5\nnode 2,261.25\n",
                                   "      case 1\n2020-01-01 331.5\n2020-01-02 261.25\n"});
  expect_all({{0, 1}, {1, 2.5}, {2, 7.5}}, {"# x y\n0 1\n1 2.5\n2 7.5\n"});
  expect_all({{4, 1, 9}, {2, 5, 1}, {0, 3, 7}},
             {"a b c\n1 4 1 9\n2 2 5 1\n3 0 3 7\n", "0,4,1,9\n1,2,5,1\n2,0,3,7\n",
              "Test matrix\n4 1 9\n2 5 1\n0 3 7\n"},
             as_a);
  expect_refusals({
      {"node 1 0.5\nnode 2 1.5\n", "T:1: the first column holds labels, and the second may"},
      {",Unnamed: 0,a\n0,0,1.5\n1,1,3.5\n", "T:2: the first column holds labels, and the second may"},
      {"index,y\n1.33,2.5\n1.5,4.5\n", "T:2: the first column may hold labels or values"},
      {"no,no2\n15,2.5\n35,4.5\n", "T:2: the first column may hold labels or values"},
      {"2020,2021\n1.5,2.5\n", "T:1: the first row may number the columns"},
      {",a\nr0,\nr1,1.5\n", "T:2: the row has a label, and its other cells are empty"},
      {";a\nN0;-0,72\nN1;\n", "T:3: cell 2 is empty"},
      {"   F (kN) G (kN)\n7 4.5 1\n0 0.5 2\n", "T:2: the first column may hold labels or values"},
      {"a\n0.5\n\"\"\n", "T:3: an empty row may be"},
      {"x,y\n1.5,a\n3.5,4\n", "T:2: the last cell of \"1.5,a\" is not a number"},
      {",a,b,c\nr0,0.25,,0.5\n", "T:2: a column is empty"},
      {"a\tb\n\t-0,16\n", "T:2: a column is empty"},
      {"x, y\nnan, 0.5\n", "T:2: "},
  });
}

TEST_F(Tables, NumbersAsASpreadsheetShowsThem) {
  expect_all({{1500000, 7}, {-2250.5, 8}},
             {"1,500,000\t7\n-2,250.5\t8\n", "1 500 000\t7\n-2 250.5\t8\n", "1.500.000;7\n-2.250,5;8\n",
              "1'500'000;7\n\u22122'250.5;8\n", "1\u00a0500\u00a0000;7\n-2\u202f250,5;8\n",
              "\"$1,500,000\",7\n\"($2,250.50)\",8\n", "1,5E+06;7\n-2.250,50 \u20ac;8\n"});
  expect_all({{0.15, 1}, {0.071, 2}},
             {"15 %\t1\n7.1 %\t2\n", "15%,1\n7.1%,2\n", "15 % 1\n7.1 % 2\n", "15\u00a0%;1\n7,1\u00a0%;2\n"});
}

TEST_F(Tables, EvidenceSettlesWhatACommaIs) {
  expect_all({{1.5}, {2}, {3.25}}, {"1,5\n2\n3,25\n"});
  expect_all({{1.05}, {2.5}}, {"1,05\n2,50\n", "sep=;\n1,05\n2,5\n", "Load, kN\n1,05\n2,5\n"});
  expect_all({{1, 5}, {2, 7}}, {"x,y\n1,5\n2,7\n", "sep=,\n1,5\n2,7\n", "1, 5\n2, 7\n"});
  expect_all({{1, 5}, {2, 7}}, {"1,5\n2,7\n"}, as_a);
  expect_all({{1, 5}, {2, 7}}, {"Fx (N),Fy (N)\n1,5\n2,7\n", "load 1,load 2\n1,5\n2,7\n"});
  expect_all({{0}, {0}, {1000}}, {",Force (N)\n0,0\n1,0\n2,1000\n"});
  expect_all({{1, 100}, {2, 200}}, {"1 100\n2 200\n", "1.000\t100\n2.000\t200\n"});
}

TEST_F(Tables, TwoReadingsAreRefusedAndNamed) {
  expect_refusals({
      {"1,5\n2,7\n",
       "T:1: the table has two readings: with a decimal comma it is 2 x 1, and entry (1, 1) is 1.5; with ',' "
       "between cells and a decimal point it is 2 x 2, and entry (1, 1) is 1. Begin"},
      {"1,500\t7\n2,250\t8\n", "T:1: the table has two readings"},
      {"load\n6 405 586\n4 542 125\n", "T:2: the table has two readings"},
      {"1.500;7\n2.250;8\n", "T:1: the table has two readings"},
      {"0\n1.5\n2.5\n", "T:1: the first row may number the columns or hold values"},
      {"t,x\n1,1.5\n2,2.5\n3,3.5\n", "T:2: the first column may hold labels or values"},
      {"0,1.5\n1,2.5\n2,3.5\n", "T:1: the first column may hold labels or values"},
      {"(1,500)\t2.5\n", "T:1: a cell such as (1,500) may be complex or negative"},
      {",5,7\n1.5,2,3\n", "T:1: the first cell is empty"},
      {"1.5\n\n2.5\n", "T:2: an empty row may be"},
      {",,x,y\n0,0,1.5,2\n0,7,3.5,4\n", "T:2: the first columns have no heading"},
  });
  expect_all({{0}, {1.5}, {2.5}}, {"# type: matrix\n0\n1.5\n2.5\n", "0.0\n1.5\n2.5\n"});
}

TEST_F(Tables, NoRowOrCellIsDroppedInSilence) {
  expect_refusals({
      {"1\t#N/A\t4\n2\t#N/A\t5\n", "T:1: \"#N/A\" is not a number; every cell needs a value"},
      {"#DIV/0!\n1.5\n2.5\n", "T:1: \"#DIV/0!\" is not a number"},
      {"1.5\n#N/A\n2.5\n", "T:2: \"#N/A\" is not a number"},
      {"NA,NA\n1.5,2\n", "T:1: \"NA\" is not a number"},
      {"1.5\nnan\n", "T:2: the value \"nan\" is not finite"},
      {"1e999\n1.5\n", "T:1: the value \"1e999\" is not finite"},
      {"1.5,x\n3.5,4\n", "T:1: \"x\" is not a number"},
      {"x,2.5\n3.5,4\n", "T:1: \"x,2.5\" may be a title, or a row"},
      {"1.5 kg,2\n3.5 kg,4\n", "T:1: "},
      {"a,1.5\nb,2.5\nGroup\nc,3.5\n", "T:"},
      {"1.5,2\nx,y\n3.5,4\n", "T:2: \"x\" is not a number"},
      {"1.5,2\n\nx,y\n3.5,4\n", "T:3: there is text between the rows"},
      {"1.5 2\n3\n", "T:2: this row has length 1, and the first has length 2"},
      {"x,y\n1,2\n3\n", "T:3: this row has length 1"},
      {"1.5,2\n3.5,\n", "T:2: cell 2 is empty"},
      {"2\t\t\n\t4\t\n\t\t8\n", "T:2: cell 1 is empty"},
      {"x\ty\tz\n1.5\t\t2\n3.5\t\t4\n", "T:2: a column is empty"},
      {"1.5,,2\n3.5,,4\n", "T:1: a column is empty"},
      {"1.5;2\n3,5;4\n", "T:2: \"3,5\" is not a number; a table has one separator and one decimal mark"},
      {"1.5,2\n\"3.5,4\n", "T:2: a quotation mark is never closed"},
      {"# nothing\n", "T:1: the file holds no numbers"},
      {"Dear reader\n", "T:1: no %%MatrixMarket banner, and no row of numbers"},
  });
}

TEST_F(Tables, ARowOfMissingValuesIsNotTakenForSpace) {
  expect_refusals({{"0\n1.5\n\"\"\n3.5\n", "T:3: an empty row may be space, or its values may be missing"},
                   {"0\n\"\"\n2.5\n3.5\n", "T:2: an empty row"},
                   {"0\n1.5\n2.5\n\"\"\n", "T:4: an empty row"},
                   {"0\n1.5\n\n3.5\n", "T:3: an empty row"},
                   {"f\n1.5\n\"\"\n3.5\n", "T:3: an empty row"},
                   {"0,1\n1.5,2.5\n,\n3.5,4.5\n", "T:3: an empty row"},
                   {"0;1\n1,5;2,5\n3,5;4,5\n;\n", "T:4: an empty row"},
                   {"0\t1\n1.5\t2.5\n3.5\t4.5\n\t\n", "T:4: an empty row"},
                   {"0\t1\n1.5\t2.5\n\t\n3.5\t4.5\n", "T:3: an empty row"}},
                  as_b);
  expect_refusals({{"0,1\n,\n3.5,4.5\n", "T:2: an empty row"}}, as_a);
  expect_refusals(
      {{"f,g\n1.5,2.5\n,\n3.5,4.5\n", "T:3: an empty row"}, {"f,g\n,\n3.5,4.5\n", "T:2: an empty row"}});
  expect_all(loads_, {"f,g\n,\n1.5,2\n,\n3.5,4\n5.5,6\n,\n", "0,1\n1.5,2\n,\n3.5,4\n5.5,6\n"}, as_b);
  expect_all({{0}, {1.5}, {2.5}}, {"0\n\n1.5\n\n2.5\n\n", "0,\n1.5,\n2.5,\n,\n"}, as_b);
}

TEST_F(Tables, NeitherNodeNumbersNorAHeadingJoinARightHandSide) {
  for (const std::string name :
       {"node_id", "Node ID", "NodeID", "Node No.", "Node Number", "Node Label", "dof #", "joint_id"})
    expect_all({{1.5}, {2.5}, {3.5}}, {(name + ",f\n3,1.5\n4,2.5\n7,3.5\n").c_str()}, as_b);
  expect_refusals({{"Knoten,f\n3,1.5\n4,2.5\n7,3.5\n", "T:2: the first column may hold labels or values"},
                   {"0,1,2\n1.5,2.5,3.5\n4.5,5.5,6.5\n", "T:1: the first row may number the columns"}},
                  as_b);
  expect_all({{3, 1}, {4, 2}, {7, 9}}, {"f,g\n3,1\n4,2\n7,9\n"}, as_b);
}

TEST_F(Tables, ACoordinateListIsNotADenseTable) {
  for (const char* text :
       {"% sizes\n2 3 4\n1 1 6.5\n2 1 -3\n1 3 0.25\n2 2 9\n", "1 1 2\n2 2 4\n3 3 8\n",
        "0,0,2\n0,1,-1\n1,0,-1\n1,1,2\n",
        "1.0e+00 1.0e+00 2.5\n9.0e+00 4.0e+00 1\n4.0e+00 9.0e+00 1\n2.0e+00 2.0e+00 7\n",
        "row,col,value\n3,7,1\n5,2,1\n", ",r,c,v\n0,1,1,2.5\n1,2,2,3.5\n", "1 1 2 0.5\n2 2 3 -1\n",
        "1 2\n1 3\n2 3\n2 4\n3 4\n", "1 1 1\n1 2 -1\n2 1 -1\n2 2 1\n2 2 1\n2 3 -1\n3 2 -1\n3 3 1\n"}) {
    SCOPED_TRACE(text);
    expect_refusal([&] { read(text, as_a); }, "T:1: no %%MatrixMarket banner, and the table may be a list");
  }
  for (const char* text : {"2 1 1\n1 2 1\n1 1 2\n", "1 0 0\n0 1 0\n0 0 1\n", "1 1 1\n1 2 3\n1 3 6\n",
                           "1 2\n3 4\n5 6\n", "0 0 1\n0 1 0\n1 0 0\n", "1 2 3\n4 5 6\n7 8 9\n10 11 12\n",
                           "1 1 1\n1 2 4\n1 3 9\n1 4 16\n", "# type: matrix\n1 1 2\n2 2 4\n3 3 8\n"})
    EXPECT_NO_THROW(read(text, as_a)) << text;
  EXPECT_EQ(read("0 0\n0 1\n1 0\n1 1\n2 0\n2 1\n", {.role = detail::MatrixRole::points, .length = 12}).size(),
            6U);
}

TEST_F(Tables, OctavesVariablesAreChosenByName) {
  save(
      "T",
      "# name: A\n# type: matrix\n# rows: 2\n# columns: 2\n 0 1\n 2 3\n\n\n# name: n\n# type: scalar\n2\n\n\n"
      "# name: b\n# type: matrix\n# rows: 2\n# columns: 1\n 4\n x\n");
  EXPECT_EQ(rows_of<double>(detail::MatrixReader("T:A").dense<double>()), (Rows<double>{{0, 1}, {2, 3}}));
  expect_refusal([] { detail::MatrixReader("T:b"); }, "T:19: \"x\" is not a number");
  expect_refusal([] { detail::MatrixReader("T"); },
                 "T: the file holds several matrices: \"A\" (2 x 2), \"n\" (1 x 1), \"b\" (2 x 1)",
                 ErrorCode::invalid_argument);
}

}  // namespace
}  // namespace felsic::test
