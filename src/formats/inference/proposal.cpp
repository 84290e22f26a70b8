#include "formats/inference/proposal.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/number.h"
#include "base/temporal_text.h"
#include "base/text.h"
#include "formats/avro/container.h"
#include "formats/csv/layout.h"
#include "formats/csv/preamble.h"
#include "formats/csv/spellings.h"
#include "formats/text_file.h"

namespace tarn::inference {
namespace {

constexpr std::size_t kProposalBytes = 4 * csv::kSampleBytes;
constexpr auto kNullWords = std::to_array<std::string_view>({"NULL", "null", "NA", "N/A", "n/a", "#N/A", "None", "-"});

// The values of one column, without the empty ones.
using Texts = std::vector<std::string_view>;

class Proposer {
 public:
  Proposer(const std::shared_ptr<const ObjectStore>& store, const ObjectInfo& file, Activity& activity)
      : source_{.store = store}, file_(file), activity_(activity) {}

  Proposal propose() {
    load_head();
    const FileType type = binary_type().value_or(text_type());
    proposal_.spec.type = type;
    proposal_.options.insert(0, fmt::format("TYPE = {}", file_type_name(type)));
    if (type == FileType::Parquet) set("USE_LOGICAL_TYPE", true, "TRUE");
    if (type == FileType::Json && content().starts_with('[')) set("STRIP_OUTER_ARRAY", true, "TRUE");
    if (type == FileType::Csv) propose_csv();
    return std::move(proposal_);
  }

 private:
  void set(const std::string& name, FormatSetting value, std::string_view spelled) {
    proposal_.spec.settings[name] = std::move(value);
    proposal_.options += fmt::format(" {} = {}", name, spelled);
  }

  void set_text(const std::string& name, const std::string& text) {
    set(name, text, text == "\t" ? "'\\t'" : enclose(text, '\''));
  }

  void load_head() {
    source_.format = FileFormat(proposal_.spec);
    ScanLog log;
    const ScanContext context(source_, {}, log, activity_);
    Activity uncounted;
    head_.clear();
    try {
      is_whole_ = !head_.fill(*open_text_file(file_, context, uncounted).stream, kProposalBytes);
    } catch (const SqlError& error) {
      throw error.kind() == kCorruptFile ? ScanFault{error, {}, file_.key}.located() : error;
    }
    if (head_.text().starts_with(kUtf8ByteOrderMark)) head_.consume(kUtf8ByteOrderMark.size());
  }

  std::string_view content() const { return trim_spaces(head_.text()); }

  std::optional<FileType> binary_type() const {
    const std::string_view text = head_.text();
    if (text.starts_with(avro::kMagic)) return FileType::Avro;
    if (std::ranges::none_of(text, [](char c) { return c >= '\0' && c < '\t'; })) return std::nullopt;
    if (text.starts_with("PAR1")) return FileType::Parquet;
    return text.starts_with("ORC") ? std::optional(FileType::Orc) : std::nullopt;
  }

  FileType text_type() const {
    const std::string_view text = content();
    const bool is_list = text.starts_with('[') && trim_spaces(text.substr(1)).find_first_of("{]") == 0;
    return text.starts_with('{') || is_list ? FileType::Json : FileType::Csv;
  }

  void propose_encoding() {
    const std::string_view text = head_.text();
    const auto is_mostly_zero = [&](std::size_t first) {
      std::size_t zeros = 0;
      for (std::size_t i = first; i < text.size(); i += 2) zeros += text[i] == '\0' ? 1 : 0;
      return 4 * zeros > text.size();
    };
    const std::optional<std::size_t> invalid = find_invalid_utf8(text);
    if (is_mostly_zero(0) || is_mostly_zero(1)) {
      set_text("ENCODING", is_mostly_zero(0) ? "UTF16BE" : "UTF16LE");
    } else if (invalid && (is_whole_ || *invalid + 4 <= text.size())) {
      set_text("ENCODING", "WINDOWS1252");
      proposal_.doubts.emplace_back(
          "The file is not UTF-8. WINDOWS1252 is a guess, so check the letters with accents.");
    } else {
      return;
    }
    load_head();
  }

  // In the first two lines, since a title may have a comma and a space too.
  bool has_space_after_each(const csv::Dialect& dialect) const {
    const std::string_view text = content();
    const std::string_view lines = text.substr(0, text.find(dialect.line_end(), text.find(dialect.line_end()) + 1));
    const char delimiter = dialect.field_delimiter.front();
    const auto is_tight = [&](char first, char second) { return first == delimiter && second != ' '; };
    return lines.contains(delimiter) && std::ranges::adjacent_find(lines, is_tight) == lines.end();
  }

  void doubt_layout(const csv::Layout& layout) {
    const auto is_name_or_year = [](const std::string& field) { return !is_number_text(field) || field.size() == 4; };
    if (layout.may_have_header()) {
      if (!layout.has_evident_header())
        proposal_.doubts.emplace_back("The first line was taken for a header, though every column holds text.");
    } else if (!layout.records.empty() && std::ranges::any_of(layout.records[0], is_number_text) &&
               std::ranges::all_of(layout.records[0], is_name_or_year)) {
      proposal_.doubts.emplace_back("The first line was taken for a record, though it may be a header of years.");
    }
    if (layout.odd_count > 0 || (layout.title_lines > 0 && !layout.may_have_header())) {
      proposal_.doubts.push_back(
          fmt::format("Not every line has {} fields. There may be a title or a footer.", layout.field_count));
    }
  }

  // A comma comes last, because decimal commas make a file of semicolons look regular by commas too.
  csv::Layout propose_dialect() {
    const csv::Piece head{head_.bytes(), head_.size(), is_whole_};
    csv::Dialect dialect = csv::read_preamble(head, source_).value_or(csv::Preamble()).dialect;
    dialect.quote = '"';
    const auto merit = [](const csv::Layout& layout) { return layout.field_count > 1 ? layout.records.size() : 0; };
    const auto without_escapes = [&](const char* delimiter) {
      csv::Dialect tried = dialect;
      tried.field_delimiter = delimiter;
      tried.escape_bare.reset();
      return tried;
    };
    const auto merit_with = [&](const char* delimiter) {
      csv::Dialect tried = without_escapes(delimiter);
      const csv::Layout quoted(head, tried);
      tried.quote.reset();
      // Between equals, a delimiter that has no need to ignore the quotes wins.
      const std::size_t unquoted = quoted.fault_count > 0 ? merit({head, tried}) : 0;
      return std::max(2 * merit(quoted), unquoted > 0 ? 2 * unquoted - 1 : 0);
    };
    constexpr std::array kDelimiters = {"\t", ";", "|", ","};
    std::array<std::size_t, kDelimiters.size()> merits{};
    std::ranges::transform(kDelimiters, merits.begin(), merit_with);
    const auto most = std::ranges::max_element(merits);
    const char* best = kDelimiters[static_cast<std::size_t>(most - merits.begin())];
    dialect.field_delimiter = *most > 0 ? best : ",";
    if (dialect.field_delimiter != ",") {
      set_text("FIELD_DELIMITER", best);
      if (merits.back() == *most)
        proposal_.doubts.emplace_back("The fields can also be read with FIELD_DELIMITER = ','.");
    }
    if (merit({head, dialect}) < merit({head, without_escapes(best)})) {
      dialect.escape_bare.reset();
      set("ESCAPE_UNENCLOSED_FIELD", std::string("NONE"), "NONE");
    }
    if (has_space_after_each(dialect)) {
      dialect.trim_space = true;
      set("TRIM_SPACE", true, "TRUE");
    }
    csv::Layout quoted(head, dialect);
    dialect.quote.reset();
    if (csv::Layout bare(head, dialect); quoted.fault_count > 0 && bare.records.size() > quoted.records.size())
      return bare;
    set_text("FIELD_OPTIONALLY_ENCLOSED_BY", "\"");
    return quoted;
  }

  void propose_csv() {
    propose_encoding();
    const csv::Layout layout = propose_dialect();
    const bool has_header = layout.may_have_header();
    if (layout.title_lines > 0 && has_header)
      set("SKIP_HEADER", static_cast<std::int64_t>(layout.title_lines), fmt::to_string(layout.title_lines));
    if (has_header) set("PARSE_HEADER", true, "TRUE");
    doubt_layout(layout);

    std::vector<Texts> columns(layout.field_count);
    for (std::size_t row = has_header ? 1 : 0; row < layout.records.size(); ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::string& text = layout.records[row][i];
        if (!text.empty() && text != "\\N") columns[i].push_back(text);
      }
    }
    propose_nulls(columns);
    std::erase_if(columns, std::ranges::empty);
    propose_numbers(columns);
    propose_temporal(columns, SqlType::date(), "DATE_FORMAT");
    propose_temporal(columns, SqlType::timestamp_ntz(), "TIMESTAMP_FORMAT");
  }

  // Only words that stand among numbers or dates.
  void propose_nulls(std::vector<Texts>& columns) {
    const auto is_word = [](std::string_view text) { return std::ranges::contains(kNullWords, text); };
    std::set<std::string> found;
    for (Texts& column : columns) {
      Texts others = column;
      std::erase_if(others, is_word);
      const auto has_no_letter = [](std::string_view text) { return ascii_lower(text) == ascii_upper(text); };
      if (others.empty() || !std::ranges::all_of(others, has_no_letter)) continue;
      for (const std::string_view text : std::exchange(column, std::move(others))) {
        if (is_word(text)) found.emplace(text);
      }
    }
    if (found.empty()) return;
    std::vector<std::string> words = {"\\N"};
    std::string spelled = "('\\\\N'";
    for (const std::string& word : found) spelled += ", " + enclose(words.emplace_back(word), '\'');
    set("NULL_IF", std::move(words), spelled + ")");
  }

  template <class Test>
  static std::size_t count_columns(const std::vector<Texts>& columns, const Test& reads) {
    return static_cast<std::size_t>(
        std::ranges::count_if(columns, [&](const Texts& column) { return std::ranges::all_of(column, reads); }));
  }

  void propose_numbers(const std::vector<Texts>& columns) {
    const auto count_for = [&](const NumberSeparators& separators) {
      return count_columns(columns, [&](std::string_view text) { return csv::reads_number(separators, text); });
    };
    NumberSeparators best = *std::ranges::max_element(csv::number_spellings(), {}, count_for);
    // Where commas separate fields, one inside a number more likely separates thousands.
    const bool has_commas = !proposal_.spec.settings.contains("FIELD_DELIMITER");
    if (best.decimal == ',' && has_commas && count_for({'.', ','}) == count_for(best)) best = {'.', ','};
    if (best.decimal != '.') set_text("DECIMAL_SEPARATOR", {best.decimal});
    if (best.thousands != '\0') set_text("THOUSANDS_SEPARATOR", {best.thousands});
    for (const NumberSeparators& other : csv::number_spellings()) {
      const auto agrees = [&](std::string_view text) { return other.plain_form(text) == best.plain_form(text); };
      if (count_for(other) < count_for(best)) continue;
      const auto is_read_alike = [&](std::string_view text) { return !csv::reads_number(best, text) || agrees(text); };
      if (count_columns(columns, is_read_alike) == columns.size()) continue;
      proposal_.doubts.push_back(fmt::format("The numbers can also be read with {}.", csv::options_for(other)));
      return;
    }
  }

  void propose_temporal(std::vector<Texts> columns, const SqlType& type, const std::string& option) {
    const auto has_other_shape = [&](std::string_view text) {
      return is_number_text(text) || text.contains(':') != type.is_timestamp();
    };
    std::erase_if(columns, [&](const Texts& column) { return std::ranges::any_of(column, has_other_shape); });
    const Settings settings;
    std::string best;
    std::size_t most = count_columns(columns, [&](std::string_view text) {
      return csv::has_long_year(text) && parse_temporal(text, type, "", settings);
    });
    std::vector<std::string> others;
    for (const std::string& format : csv::temporal_spellings(type)) {
      const std::size_t count =
          count_columns(columns, [&](std::string_view text) { return csv::reads_temporal(format, type, text); });
      if (count > most) {
        most = count;
        best = format;
        others.clear();
      } else if (count == most && count > 0 && format.starts_with("DD") != best.starts_with("DD") &&
                 !format.contains("MON") && !format.contains("MMMM")) {
        others.push_back(enclose(format, '\''));
      }
    }
    if (!best.empty()) set_text(option, best);
    if (!others.empty())
      proposal_.doubts.push_back(fmt::format("The dates can also be read with {} = {}.", option, others[0]));
  }

  ScanSource source_;
  const ObjectInfo& file_;
  Activity& activity_;
  ReadBuffer head_;
  bool is_whole_ = false;
  Proposal proposal_;
};

}  // namespace

Proposal propose_format(const std::shared_ptr<const ObjectStore>& store, const ObjectInfo& file, Activity& activity) {
  return Proposer(store, file, activity).propose();
}

}  // namespace tarn::inference
