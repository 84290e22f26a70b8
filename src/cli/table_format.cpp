#include <fmt/format.h>

#include <algorithm>

#include "base/column_buffer.h"
#include "base/text.h"
#include "cli/cell_text.h"
#include "cli/display_text.h"
#include "cli/formats.h"
#include "cli/signals.h"
#include "cli/table_layout.h"

namespace tarn::cli {
namespace {

constexpr std::size_t kMaxRowsOnScreen = 100;
constexpr std::size_t kRowsAtEachEnd = 20;
constexpr std::size_t kLeastTextWidth = 16;
// A longer value sticks out of its column, so that it does not pad every other row to its size.
constexpr std::size_t kMaxPaddedWidth = 1000;

using Cells = std::vector<std::string>;

struct RowRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Reads the rows twice, to measure and then to print, rather than keep their text.
class TableWriter {
 public:
  TableWriter(const RowSource& rows, const Settings& settings, std::optional<std::size_t> screen_width, Output& out)
      : rows_(rows), settings_(settings), screen_width_(screen_width), out_(out) {}

  void write() {
    choose_widths();
    write_rule("┌", "┬", "┐");
    write_row(names());
    if (rows_.row_count() > 0) write_rule("├", "┼", "┤");
    for (const RowRange range : shown_ranges()) {
      if (range.begin > 0) write_row(Cells(widths_.size(), "⋮"));
      for_each_row(range, [this](const Cells& cells) { write_row(cells); });
    }
    write_rule("└", "┴", "┘");
    write_footer();
  }

 private:
  using RowVisitor = std::function<void(const Cells&)>;

  const SqlType& type_of(std::size_t column) const { return rows_.columns()[column].type; }
  bool hides_rows() const { return screen_width_ && rows_.row_count() > kMaxRowsOnScreen; }

  std::vector<RowRange> shown_ranges() const {
    const std::size_t count = rows_.row_count();
    if (hides_rows()) return {{0, kRowsAtEachEnd}, {count - kRowsAtEachEnd, count}};
    return {{0, count}};
  }

  Cells names() const {
    Cells cells;
    for (const ColumnInfo& column : rows_.columns()) cells.push_back(printable(column.name));
    return cells;
  }

  void for_each_row(RowRange range, const RowVisitor& visit) const {
    for (std::size_t batch = 0, first = 0; batch < rows_.batch_count() && first < range.end; ++batch) {
      const std::size_t end = first + rows_.batch_rows(batch);
      if (end > range.begin) {
        visit_batch(batch, {std::max(range.begin, first) - first, std::min(range.end, end) - first}, visit);
      }
      first = end;
    }
  }

  void visit_batch(std::size_t batch, RowRange range, const RowVisitor& visit) const {
    throw_if_stopped();
    Cells cells(rows_.columns().size());
    const std::vector<ColumnBuffer> buffers = rows_.read_batch(batch);
    for (std::size_t row = range.begin; row < range.end; ++row) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const ColumnView view = buffers[i].view();
        cells[i] = view.is_null(row) ? "NULL" : printable(cell_text(view, row, type_of(i), settings_));
      }
      visit(cells);
    }
  }

  std::vector<ColumnNeed> measure() const {
    std::vector<std::size_t> widest(rows_.columns().size(), 1);
    const RowVisitor widen = [&](const Cells& cells) {
      for (std::size_t i = 0; i < cells.size(); ++i) widest[i] = std::max(widest[i], display_width(cells[i]));
    };
    for (const RowRange range : shown_ranges()) for_each_row(range, widen);
    std::vector<ColumnNeed> needs;
    for (const std::string& name : names()) {
      const std::size_t column = needs.size();
      const std::size_t whole = std::max(widest[column], display_width(name));
      const bool is_useless_if_cut = type_of(column).is_numeric() || type_of(column).is_temporal();
      needs.push_back({whole, std::max(std::min(whole, kLeastTextWidth), is_useless_if_cut ? widest[column] : 0)});
    }
    return needs;
  }

  void choose_widths() {
    const std::vector<ColumnNeed> needs = measure();
    if (screen_width_) {
      widths_ = fit_columns(needs, *screen_width_);
    } else {
      for (const ColumnNeed& need : needs) widths_.push_back(std::min(need.whole, kMaxPaddedWidth));
    }
  }

  void write_rule(std::string_view left, std::string_view joint, std::string_view right) {
    for (std::size_t i = 0; i < widths_.size(); ++i) {
      out_.text() += fmt::format("{}{:─<{}}", i == 0 ? left : joint, "", widths_[i] + 2);
    }
    out_.text().append(right) += '\n';
  }

  void write_row(const Cells& cells) {
    for (std::size_t i = 0; i < widths_.size(); ++i) {
      const bool must_cut = screen_width_ && display_width(cells[i]) > widths_[i];
      has_cut_values_ = has_cut_values_ || must_cut;
      must_cut ? write_cell(i, cut_to_width(cells[i], widths_[i])) : write_cell(i, cells[i]);
    }
    out_.text() += "│\n";
    out_.flush_if_large();
  }

  void write_cell(std::size_t column, std::string_view text) {
    const std::size_t padding = widths_[column] - std::min(widths_[column], display_width(text));
    const std::size_t before = type_of(column).is_numeric() ? padding : 0;
    out_.text().append("│").append(1 + before, ' ').append(text).append(1 + padding - before, ' ');
  }

  std::vector<std::string> omissions() const {
    std::vector<std::string> notes;
    const std::size_t columns = rows_.columns().size();
    if (hides_rows()) notes.push_back(fmt::format("first and last {} shown", kRowsAtEachEnd));
    if (widths_.size() < columns) notes.push_back(fmt::format("{} of {} columns shown", widths_.size(), columns));
    if (has_cut_values_) notes.emplace_back("long values cut");
    return notes;
  }

  void write_footer() {
    out_.text() += counted(rows_.row_count(), "row");
    if (const std::vector<std::string> notes = omissions(); !notes.empty()) {
      out_.text() +=
          fmt::format(" ({})\nFor all of it, pipe the output or use --format csv or json.", join(notes, "; "));
    }
    out_.text() += '\n';
  }

  const RowSource& rows_;
  const Settings& settings_;
  std::optional<std::size_t> screen_width_;
  Output& out_;
  std::vector<std::size_t> widths_;  // of the columns that are shown
  bool has_cut_values_ = false;
};

}  // namespace

void write_table(const RowSource& rows, const Settings& settings, std::optional<std::size_t> screen_width,
                 Output& out) {
  TableWriter(rows, settings, screen_width, out).write();
}

}  // namespace tarn::cli
