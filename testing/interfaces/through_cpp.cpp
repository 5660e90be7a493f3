// Solves one row of options.txt through the C++ interface, on the CPU. test_options.py runs it in a folder
// that holds A.mtx, b.mtx, guess.mtx and null_space.mtx, with the arguments KEY=VALUE. It writes x.mtx and
// prints the method, storage, preconditioner and precision, or prints the refusal.
#include <algorithm>
#include <iostream>
#include <map>
#include <span>
#include <string>

#include "felsic/io.hpp"
#include "felsic/solve.hpp"
#include "interfaces/names.hpp"

namespace {

using namespace felsic;
using Arguments = std::map<std::string, std::string>;

template <class Choice>
Choice value_named(const names::Table<Choice>& table, const std::string& name) {
  return table.at(std::ranges::find(table, name, &names::Named<Choice>::name) - table.begin()).value;
}

Options options_of(const Arguments& arguments) {
  Options options{.device = Device::cpu()};
  for (const auto& [key, value] : arguments) {
    if (key == "method") options.method = value_named(names::methods(), value);
    if (key == "precision") options.precision = value_named(names::precisions(), value);
    if (key == "accuracy") options.accuracy = value_named(names::accuracies(), value);
    if (key == "tolerance") options.tolerance = std::stod(value);
    if (key == "preconditioner") options.krylov.preconditioner = value_named(names::preconditioners(), value);
    if (key == "restart") options.krylov.restart = std::stoi(value);
    if (key == "shadow_dimension") options.krylov.shadow_dimension = std::stoi(value);
    if (key == "block_size") options.krylov.block_size = std::stoi(value);
    if (key == "triangle") options.triangle = value_named(names::triangles(), value);
    if (key == "ordering") options.ordering = value_named(names::orderings(), value);
    if (key == "rcond") options.rcond = std::stod(value);
    if (key == "guess") options.krylov.use_guess = true;
  }
  return options;
}

template <class T, class Stored>
void solve_with(const Stored& a, const Arguments& arguments) {
  const Op op = arguments.contains("op") ? value_named(names::ops(), arguments.at("op")) : Op::none;
  const auto b = read_dense<T>("b.mtx");
  auto x = read_dense<T>("guess.mtx");
  const auto null_space = read_dense<double>("null_space.mtx");
  Options options = options_of(arguments);
  if (arguments.contains("null_space")) options.null_space = null_space;
  if (arguments.contains("near_null_space")) options.krylov.near_null_space = null_space;
  const Report report = Solver<T>(a, options).solve(b, x, op);
  check(report);
  write<T>("x.mtx", x);
  std::cout << name(report.method) << ' ' << name(report.storage) << ' '
            << name(report.preconditioner.value_or(Preconditioner::none)) << ' '
            << name(report.factor_precision);
}

template <class T>
void solve_in(const Arguments& arguments) {
  if (arguments.at("form") == "sparse")
    solve_with<T>(read_sparse<T>("A.mtx"), arguments);
  else
    solve_with<T>(read_dense<T>("A.mtx"), arguments);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    Arguments arguments;
    for (const std::string_view word : std::span(argv, argc).subspan(1))
      arguments.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    (arguments.at("field") == "complex" ? solve_in<std::complex<double>> : solve_in<double>)(arguments);
  } catch (const OptionError& error) {
    std::cout << "refused: " << error.what();
  } catch (const Error& error) {
    std::cout << (error.code() == ErrorCode::invalid_argument ? "invalid: " : "failed: ") << error.what();
  } catch (const std::exception& error) {
    std::cout << "failed: " << error.what();
  }
}
