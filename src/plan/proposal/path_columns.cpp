#include "plan/proposal/path_columns.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "base/cast.h"
#include "base/text.h"

namespace tarn::plan {
namespace {

using Level = std::vector<std::string>;  // one part of each path
constexpr std::string_view kHivesNull = "__HIVE_DEFAULT_PARTITION__";

bool all_match(const Level& level, const RE2& pattern) {
  return std::ranges::all_of(level, [&](const std::string& text) { return RE2::FullMatch(text, pattern); });
}

bool are_iso_dates(const Level& level) {
  return all_match(level, R"(\d{4}-\d\d-\d\d)") && std::ranges::all_of(level, [](const std::string& text) {
           return try_cast(Value::of_bytes(text), SqlType::text(), SqlType::date(), Settings()).has_value();
         });
}

ProposedColumn path_column(std::string name, const Level& values, const std::string& expression) {
  const SqlType type = values.empty()                                 ? SqlType::text()
                       : are_iso_dates(values)                        ? SqlType::date()
                       : all_match(values, R"(0?\d|-?[1-9]\d{0,17})") ? SqlType::number()
                                                                      : SqlType::text();
  return {std::move(name), type, expression, true};
}

class PathLevels {
 public:
  explicit PathLevels(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      const auto parts = split_at(path, '/');
      if (levels_.empty()) levels_.resize(parts.size());
      if (parts.size() != levels_.size()) {
        levels_.clear();
        return;
      }
      for (std::size_t i = 0; i < parts.size(); ++i) levels_[i].push_back(parts[i]);
    }
  }

  std::vector<ProposedColumn> columns() const {
    std::vector<ProposedColumn> found;
    for (std::size_t i = 0; i + 1 < levels_.size(); ++i) {
      if (std::optional<ProposedColumn> named = named_at(i)) {
        found.push_back(std::move(*named));
      } else if (is_year_month_day(i)) {
        found.push_back({"FILE_DATE", SqlType::date(), join({part(i), part(i + 1), part(i + 2)}, " || '-' || "), true});
        i += 2;
      } else {
        found.push_back(path_column(are_iso_dates(levels_[i]) ? "FILE_DATE" : "FOLDER", levels_[i], part(i)));
      }
    }
    if (found.empty() && !levels_.empty()) add_date_in_name(found);
    return found;
  }

 private:
  std::string part(std::size_t level) const {
    return fmt::format("SPLIT_PART(METADATA$FILENAME, '/', -{})", levels_.size() - level);
  }

  // Hive's name=value.
  std::optional<ProposedColumn> named_at(std::size_t level) const {
    const std::string name = levels_[level][0].substr(0, levels_[level][0].find('='));
    Level values;
    for (const std::string& text : levels_[level]) {
      if (name.empty() || !text.starts_with(name + "=") || std::ranges::count(text, '=') > 1) return std::nullopt;
      values.push_back(text.substr(name.size() + 1));
    }
    const std::string value = fmt::format("SPLIT_PART({}, '=', 2)", part(level));
    const bool has_nulls = std::erase(values, kHivesNull) > 0;
    return path_column(name, values, has_nulls ? fmt::format("NULLIF({}, '{}')", value, kHivesNull) : value);
  }

  bool is_year_month_day(std::size_t level) const {
    if (level + 3 >= levels_.size()) return false;
    Level dates;
    for (const auto& [year, month, day] : std::views::zip(levels_[level], levels_[level + 1], levels_[level + 2]))
      dates.push_back(fmt::format("{}-{}-{}", year, month, day));
    return are_iso_dates(dates);
  }

  void add_date_in_name(std::vector<ProposedColumn>& found) const {
    constexpr std::size_t kDateLength = 10;
    std::string before;
    if (!RE2::PartialMatch(levels_.back()[0], R"(^(.*?)\d{4}-\d\d-\d\d)", &before)) return;
    Level dates;
    for (const std::string& name : levels_.back())
      dates.push_back(name.starts_with(before) ? name.substr(before.size(), kDateLength) : "");
    const std::string date =
        fmt::format("SUBSTR({}, {}, {})", part(levels_.size() - 1), count_characters(before) + 1, kDateLength);
    if (are_iso_dates(dates)) found.push_back({"FILE_DATE", SqlType::date(), date, true});
  }

  std::vector<Level> levels_;  // none if the paths differ in depth
};

}  // namespace

std::vector<ProposedColumn> columns_in_paths(const std::vector<std::string>& paths) {
  return PathLevels(paths).columns();
}

}  // namespace tarn::plan
