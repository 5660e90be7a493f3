// The command under `ulimit -v` and `ulimit -d`. A sanitizer's shadow memory does not fit under either.
#include <gtest/gtest.h>

#include <string>

#include "testing/cli/command_line.hpp"

namespace felsic::test {
namespace {

class MemoryCap : public CommandLine {
 protected:
  /// OpenBLAS spins when it lacks memory, so a limit on CPU time turns a hang into a failure.
  static std::string capped(const std::string& command, const std::string& limit = "-v 1000000") {
    return "ulimit -c 0; ulimit -t 20; ulimit " + limit + "; " + command;
  }

  /// A gzip file of `head`, and then `count` times the megabyte that repeats `text`.
  static void save_bomb(const std::string& name, const std::string& head, const std::string& text,
                        int count) {
    std::string megabyte;
    while (megabyte.size() < 1'000'000) megabyte += text;
    std::string bomb = output_of("gzip <" + save(name, head));
    const std::string member = output_of("gzip <" + save(name, megabyte));
    for (int k = 0; k < count; ++k) bomb += member;
    save(name, bomb);
  }
};

TEST_F(MemoryCap, AHugeHeaderIsRefused) {
  const std::string solve = capped("felsic solve A -o X --device cpu");
  save("A", real_array + "20000 20000\n1\n");
  expect_failure(solve, 3, "A: out of memory: a dense 20000 x 20000 matrix needs 3.0 GiB");
  save("A", real_coordinate + "500000000 500000000 1\n1 1 1\n");
  expect_failure(solve, 3, "A: out of memory: a sparse 500000000 x 500000000 matrix");
  save("A", real_coordinate + "100000 100000 900000000\n1 1 1\n");
  expect_failure(solve, 2, "A:3: the file ends after 1 of 900000000 entries");
}

TEST_F(MemoryCap, EndlessTextIsRefused) {
  expect_failure(capped("felsic info /dev/zero"), 2, "/dev/zero:1: the file is binary");
  expect_failure(capped("yes | tr -d '\\n' | felsic info -"), 2,
                 "stdin:1: the line is longer than the limit");
  expect_failure(capped("yes \"$(seq 1000000 1001000 | tr '\\n' ,)\" | felsic info -"), 3, "out of memory");
  save("A", real_array);
  expect_failure(capped("yes '% a comment' | cat A - | felsic info -"), 2,
                 "comments and blanks pass the limit");
}

TEST_F(MemoryCap, SizesInAnyFormatAreRefusedBeforeTheyAreAllocated) {
  const auto npy = [](const std::string& shape) {
    const std::string dictionary = "{'descr':'<f8','fortran_order':False,'shape':(" + shape + ")}";
    return "\x93NUMPY\x01" + std::string{0, static_cast<char>(dictionary.size()), 0} + dictionary;
  };
  expect_failure(capped("felsic info " + save("A", npy("100000,100000"))), 3, "needs 74.5 GiB");
  expect_failure(capped("felsic info " + save("A", npy("3000000000,1"))), 2, "the limit of 2147483647");
  save("A", "Title\n3 1 1 1\nrua 2000000000 2000000000 1\n(9I9) (9I9) (9F9.1)\n");
  expect_failure(capped("felsic info A"), 3, "out of memory");
  std::string rows;
  for (int k = 0; k < 100; ++k) rows += "1.5,2\n";
  std::filesystem::resize_file(save("A", rows), std::uintmax_t{5} << 30);
  expect_failure(capped("felsic info A"), 2, "the table is larger than the limit of 4");
}

TEST_F(MemoryCap, AGzipBombIsRefusedFromAFileOrAPipe) {
  save_bomb("padded", real_coordinate + "1 1 10000\n", "1 1 1" + std::string(1'000'000, ' ') + '\n', 10'000);
  expect_failure(capped("felsic info padded"), 2, "padded: the gzip data unpacks to more than 200 times");
  expect_failure(capped("cat padded | felsic info -"), 2, "comments and blanks pass the limit");
  save_bomb("repeated", real_coordinate + "1 1 1000000000\n", "1 1 1\n", 6000);
  expect_failure(capped("cat repeated | felsic info -"), 3, "out of memory: a list of 1000000000 entries");
}

TEST_F(MemoryCap, ASolveEndsUnderAnyLimit) {
  output_of("felsic generate uniform 300 -o A");
  const std::string solve = "felsic solve A --device cpu";
  expect_failure(capped(solve, "-v 160000"), 3, "out of memory");
  expect_failure(capped(solve, "-d 100000"), 3, "out of memory");
  for (int kibibytes = 180'000; kibibytes < 400'000; kibibytes += 20'000) {
    const Result result = run(capped(solve, "-v " + std::to_string(kibibytes)));
    EXPECT_TRUE(result.exit_code == 0 || (result.exit_code == 3 && contains(result.err, "out of memory")))
        << kibibytes << " KiB: exit code " << result.exit_code << ", " << result.err;
  }
  EXPECT_TRUE(contains(output_of(capped(solve, "-v 400000")), "solved"));
  EXPECT_TRUE(contains(output_of(capped("felsic info A", "-v 160000")), "300 x 300"));
}

TEST_F(MemoryCap, FactorsThatDoNotFitGiveWayToIteration) {
  output_of("felsic generate poisson-3d 50 -o A && felsic generate uniform 125000 --columns 2 -o B");
  const std::string solve = capped("felsic solve A B --device cpu --tol 1e-2 --op transpose", "-v 450000");
  EXPECT_TRUE(contains(output_of(solve), "iterated in place of factoring"));
  expect_failure(solve + " --method cholesky", 3, "out of memory");
}

}  // namespace
}  // namespace felsic::test
