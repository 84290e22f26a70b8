#include "sql_runner/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/binary_text.h"
#include "base/text.h"

namespace tarn::sql_runner {
namespace {

Record start_record(int line, std::string_view heading) {
  const std::string_view kind = heading.substr(0, heading.find(' '));
  return {line, std::string(kind), std::string(trim_spaces(heading.substr(kind.size())))};
}

std::optional<std::string> decode_escape(std::string_view escape) {
  if (escape == "\\n") return "\n";
  if (escape == "\\r") return "\r";
  if (escape == "\\t") return "\t";
  if (escape == "\\\\") return "\\";
  return escape.size() == 4 ? from_hex(escape.substr(2)) : std::nullopt;
}

}  // namespace

std::vector<Record> read_records(std::istream& input) {
  std::vector<Record> records;
  bool in_record = false;
  std::string line;
  for (int number = 1; std::getline(input, line); ++number) {
    if (line.empty()) {
      in_record = false;
    } else if (in_record) {
      records.back().body.push_back(line);
    } else if (!line.starts_with('#')) {
      records.push_back(start_record(number, line));
      in_record = true;
    }
  }
  return records;
}

SqlAndExpectation split_body(const Lines& body) {
  const auto divider = std::ranges::find(body, "----");
  const std::string sql = join(Lines(body.begin(), divider), "\n");
  if (divider == body.end()) return {sql, std::nullopt};
  return {sql, Lines(divider + 1, body.end())};
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

std::string decode_escapes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    const std::string_view escape = text.substr(at, text.substr(at).starts_with("\\x") ? 4 : 2);
    const std::optional<std::string> decoded = decode_escape(escape);
    if (!decoded) throw std::runtime_error(fmt::format("unknown escape {}", escape));
    bytes.append(text.substr(0, at)).append(*decoded);
    text.remove_prefix(at + escape.size());
  }
  return bytes.append(text);
}

}  // namespace tarn::sql_runner
