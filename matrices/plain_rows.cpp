#include "matrices/plain_rows.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/room.hpp"
#include "matrices/file_error.hpp"
#include "matrices/text_scanner.hpp"

namespace felsic::detail {
namespace {

constexpr auto npos = std::string_view::npos;

/// Such as 2,75 or -1,5e-3, which may be one number or two.
bool may_have_decimal_comma(std::string_view word) {
  const std::size_t comma = word.find(',');
  return comma > 0 && comma + 1 < word.size() && word.find_first_not_of("+-0123456789") == comma &&
         word[comma + 1] >= '0' && word[comma + 1] <= '9' && word.find_first_of(".,", comma + 1) == npos;
}

class PlainTable {
 public:
  explicit PlainTable(TextScanner& scanner) : scanner_(&scanner) {}

  /// Returns how many numbers the line has.
  Index read_line() {
    const Index before = std::ssize(values_);
    bool after_number = false;
    while (!scanner_->end_line()) {
      std::string_view word = scanner_->word();
      if (word.find(',') != npos) note_commas(word);
      while (!word.empty()) {
        const std::size_t length = std::min(word.find(','), word.size());
        if (length == 0 && !after_number) scanner_->fail("a number is missing before a comma");
        after_number = length > 0;
        if (after_number) append(scanner_->parse_number<double>(word.substr(0, length)));
        word.remove_prefix(after_number ? length : 1);
      }
    }
    return std::ssize(values_) - before;
  }

  void check_commas() const {
    if (doubtful_line_ == 0 || commas_separate_) return;
    scanner_->fail_at(doubtful_line_, doubtful_word_ +
                                          " may be one number or two; write decimals with a point, or put a "
                                          "blank after each comma");
  }

  [[nodiscard]] Matrix<double> to_matrix(Index rows, Index columns) const {
    auto a = Matrix<double>::uninitialized(rows, columns);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) a(i, j) = values_[i * columns + j];
    }
    return a;
  }

 private:
  void note_commas(std::string_view word) {
    if (!may_have_decimal_comma(word)) {
      commas_separate_ = true;
    } else if (doubtful_line_ == 0) {
      doubtful_line_ = scanner_->line();
      doubtful_word_ = excerpt(word);
    }
  }

  void append(double value) {
    if (values_.size() == values_.capacity()) reserve_entries(values_, 2 * std::ssize(values_) + 1024);
    values_.push_back(value);
  }

  TextScanner* scanner_;
  std::vector<double> values_;
  bool commas_separate_ = false;
  Index doubtful_line_ = 0;
  std::string doubtful_word_;
};

}  // namespace

Matrix<double> read_plain_rows(TextScanner& scanner, Index rows) {
  PlainTable table(scanner);
  Index rows_read = 0;
  Index columns = 0;
  do {
    if (scanner.end_line()) continue;
    const Index length = table.read_line();
    if (rows_read == 0) columns = length;
    if (length != columns) {
      table.check_commas();
      scanner.fail("this row has length {}, and the first has length {}", length, columns);
    }
    if (++rows_read > rows) scanner.fail("there are more rows than the {} of the matrix", rows);
  } while (scanner.next_line());
  if (rows_read == 0) scanner.fail("the file holds no numbers");
  table.check_commas();
  return rows_read == 1 && columns == rows ? table.to_matrix(rows, 1) : table.to_matrix(rows_read, columns);
}

}  // namespace felsic::detail
