// Files as other programs write them. Those of SciPy 1.17, NumPy 2.4, Julia 1.12, Octave 10 and gfortran 12
// are those programs' own output; the rest are imitations.
#include <gtest/gtest.h>

#include <complex>
#include <cstdlib>
#include <initializer_list>
#include <locale>
#include <sstream>
#include <string>
#include <utility>

#include "felsic/io.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "testing/matrices/file_checks.hpp"
#include "testing/matrices/scratch_folder.hpp"

namespace felsic::test {
namespace {

using Complex = std::complex<double>;
using namespace std::string_literals;

const Rows<Complex> matrix{{4, 1.5, 0}, {1.5, 5, -0.25}, {0, -0.25, 6}};
const Rows<Complex> column{{1.5}, {-0.25}, {1e-120}};
const Rows<Complex> two_columns{{1.5, 4}, {-0.25, 5}, {1e-120, 6}};
const Rows<Complex> complex_column{{Complex(1.5, -2)}, {Complex(0, 0.25)}, {-3}};

class OtherPrograms : public ScratchFolder {
 protected:
  struct Sample {
    const char* writer;
    std::string text;
    Rows<Complex> meaning;
  };

  /// As the B of a system of order 3.
  static Rows<Complex> read(const std::string& text) {
    return rows_of<Complex>(detail::MatrixReader(save("B", text), {.length = 3}).dense<Complex>());
  }

  static void expect_read(std::initializer_list<Sample> samples) {
    for (const auto& [writer, text, meaning] : samples) EXPECT_EQ(read(text), meaning) << writer;
  }

  static void expect_refusals(std::initializer_list<std::pair<std::string, const char*>> cases) {
    for (const auto& refused : cases) expect_refusal([&] { read(refused.first); }, refused.second);
  }
};

TEST_F(OtherPrograms, SciPyAndNumPy) {
  expect_read({
      {"mmwrite, dense", "%%MatrixMarket matrix array real symmetric\n%\n3 3\n4\n1.5\n0\n5\n-2.5E-1\n6\n",
       matrix},
      {"mmwrite, sparse",
       "%%MatrixMarket matrix coordinate real symmetric\n%größe\n%second\n3 3 5\n1 1 4\n2 1 1.5\n2 2 5\n3 2 "
       "-2.5E-1\n3 3 6\n",
       matrix},
      {"mmwrite, complex", "%%MatrixMarket matrix array complex general\n%\n3 1\n1.5 -2\n0 2.5E-1\n-3 0\n",
       complex_column},
      {"savetxt", "1.500000000000000000e+00\n-2.500000000000000000e-01\n9.999999999999999786e-121\n", column},
      {"savetxt, complex",
       " (1.500000000000000000e+00-2.000000000000000000e+00j)\n "
       "(0.000000000000000000e+00+2.500000000000000000e-01j)\n "
       "(-3.000000000000000000e+00+0.000000000000000000e+00j)\n",
       complex_column},
      {"tofile", "1.5,-0.25,1e-120", column},
  });
  expect_refusals({
      {"1,2\n3,4\n5,6\n", "B:1: the table has two readings"},
      {"[1.5, -0.25, 1e-120]", "B:1: \"[1.5\" is not a number; save without square brackets"},
      {"\x93NUMPY\x01\0"s, "B: the .npy header is damaged"},
  });
}

TEST_F(OtherPrograms, SpreadsheetsWithGroupedThousandsOrEmptyCells) {
  expect_read({
      {"a comma that can only part numbers", "1.500,4\n-0.25,5\n1e-120,6\n", two_columns},
      {"aligned by tabs", "1.5\t\t4\n-0.25\t\t5\n1.0e-120\t6\n", two_columns},
  });
  expect_refusals({
      {"1.234,5\n-12,5\n12.345,9\n", "B:1: the table has two readings"},
      {"1,234.5\n-12,345.25\n1,100.0\n", "B:1: the table has two readings"},
      {"1.5\t\t2\n2.5\t3\t\n1\t\t1\n", "B:1: cell 2 is empty"},
  });
}

TEST_F(OtherPrograms, Julia) {
  expect_read({
      {"writedlm", "1.5\t4.0\n-0.25\t5.0\n1.0e-120\t6.0\n", two_columns},
      {"writedlm, commas", "1.5,4.0\n-0.25,5.0\n1.0e-120,6.0\n", two_columns},
      {"writedlm, complex", "1.5 - 2.0im\n0.0 + 0.25im\n-3.0 + 0.0im\n", complex_column},
      {"writedlm, ComplexF32", "1.5f0 - 2.0f0im\n0.0f0 + 0.25f0im\n-3.0f0 + 0.0f0im\n", complex_column},
  });
}

TEST_F(OtherPrograms, OctaveAndMatlab) {
  expect_read({
      {"save -ascii",
       " 1.50000000e+00 4.00000000e+00\n -2.50000000e-01 5.00000000e+00\n 1.00000000e-120 6.00000000e+00\n",
       two_columns},
      {"save -text",
       "# Created by Octave 10.3.0\n# name: B\n# type: matrix\n# rows: 3\n# columns: 2\n 1.5 4\n -0.25 5\n "
       "9.9999999999999998e-121 6\n\n\n",
       two_columns},
      {"save -text, complex",
       "# Created by Octave 10.3.0\n# name: z\n# type: complex matrix\n# rows: 3\n# columns: 1\n (1.5,-2)\n "
       "(0,0.25)\n (-3,0)\n\n\n",
       complex_column},
      {"csvwrite", "1.5,4\n-0.25,5\n1e-120,6\n", two_columns},
      {"dlmwrite, complex", "1.5-2i\n0+0.25i\n-3+0i\n", complex_column},
      {"dlmwrite, for Windows", "1.5;4\r\n-0.25;5\r\n1e-120;6\r\n", two_columns},
      {"fprintf, which halves %%",
       "%MatrixMarket matrix coordinate real general\n3 3 7\n1 1  4\n2 1  1.5\n1 2  1.5\n2 2  5\n3 2 "
       "-0.25\n2 3 -0.25\n3 3  6\n",
       matrix},
  });
  expect_refusals({
      {"# Created by Octave 10.3.0\n# name: s\n# type: sparse matrix\n# nnz: 3\n# rows: 3\n# columns: 1\n1 1 "
       "1.5\n2 1 -0.25\n3 1 9.9999999999999998e-121\n\n\n",
       "B:3: Octave's \"sparse matrix\" is not saved as a table"},
      {"# Created by Octave 10.3.0\n# name: r\n# type: double_range\n# base, limit, increment\n1 3 1\n\n\n",
       "B:3: Octave's \"double_range\" is not saved as a table"},
      {"% b\n%%MatrixMarket matrix coordinate real general\n3 1 2\n1 1 5\n3 1 6\n",
       "B:2: the %%MatrixMarket banner must be the first line"},
  });
}

TEST_F(OtherPrograms, Fortran) {
  expect_read({
      {"list-directed", "   1.5000000000000000      -0.25000000000000000        9.9999999999999998E-121\n",
       column},
      {"list-directed array",
       " %%MatrixMarket matrix array real general\n           3           1\n   1.5000000000000000      "
       "-0.25000000000000000        9.9999999999999998E-121\n",
       column},
      {"list-directed, complex",
       " %%MatrixMarket matrix coordinate complex general\n           3           1           3\n           "
       "1           1              (1.5000000000000000,-2.0000000000000000)\n           2           1        "
       "      (0.0000000000000000,0.25000000000000000)\n           3           1              "
       "(-3.0000000000000000,0.0000000000000000)\n",
       complex_column},
      {"D24.16", "  0.1500000000000000D+01\n -0.2500000000000000D+00\n  0.1000000000000000-119\n", column},
      {"decimal='comma'", "   1,500\n  -0,250\n   0,000\n", {{1.5}, {-0.25}, {0}}},
      {"SP,ES12.4", " +1.5000E+00\n -2.5000E-01\n +1.0000-120\n", column},
  });
  expect_refusals({
      {"****\n****\n0.00\n", "B:1: \"****\" is not a number; Fortran writes stars"},
      {" 1.50-0.25 0.00\n", "B:1: \"1.50-0.25\" is not a number; if it is several, widen the format"},
      {"  0.15000000E+01 -0.25000000E+00\n  0.10000000-119\n",
       "B:2: this row has length 1, and the first has length 2; write each row on one line"},
      {" 3*1.5\n", "B:1: \"3*1.5\" is not a number; write with an explicit format"},
  });
}

TEST_F(OtherPrograms, Windows) {
  expect_read({
      {"Excel's CSV UTF-8",
       "\xef\xbb\xbf"
       "1.5,4\r\n-0.25,5\r\n1E-120,6\r\n",
       two_columns},
      {"an old C runtime, and copy", "1.500000e+000\r\n-2.500000e-001\r\n1.000000e-120\r\n\x1a", column},
      {"Excel in German", "1,5;4\r\n-0,25;5\r\n1E-120;6\r\n", two_columns},
  });
  expect_refusals({
      {"1.#INF00\r\n", "B:1: \"1.#INF00\" is not a number; it is Windows' spelling"},
  });
}

/// A program that has adopted its user's locale. That is compiled here, since few machines have one
/// installed.
class DecimalComma : public OtherPrograms {
 protected:
  void SetUp() override {
    save("characters", "<escape_char> /\nCHARMAP\n<U002C> /x2c\n<U002E> /x2e\nEND CHARMAP\n");
    save("numbers",
         "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\ngrouping 3\nEND LC_NUMERIC\n");
    shell("localedef --quiet --force --charmap=./characters --inputfile=./numbers ./comma");
    setenv("LOCPATH", std::filesystem::current_path().c_str(), 1);
    std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
    ASSERT_EQ(std::to_string(0.5), "0,500000");
    ASSERT_EQ((std::ostringstream() << 1000.5).str(), "1.000,5");
  }
  void TearDown() override {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
  }
};

TEST_F(DecimalComma, ChangesNeitherReadingNorWriting) {
  const std::string text = "%%MatrixMarket matrix coordinate real general\n1000 1 1\n1000 1 1234.5\n";
  write("A", read_sparse<double>(save("A", text)));
  EXPECT_EQ(load("A"), text);
  EXPECT_EQ(read("1.5D0\n-0.25\n1e-120\n"), column);
  expect_refusals({{"%%MatrixMarket matrix array real general\n1 1\n1,5\n",
                    "B:3: \"1,5\" is not a number; write decimals with a point"}});
}

}  // namespace
}  // namespace felsic::test
