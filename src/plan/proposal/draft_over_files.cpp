// An external table over plain files.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/inference/proposal.h"
#include "plan/binder/infer_schema.h"
#include "plan/proposal/path_columns.h"
#include "plan/proposal/table_drafts.h"
#include "sql/printer.h"

namespace tarn::plan {
namespace {

constexpr std::size_t kSampledFiles = 20;
constexpr std::uint64_t kSampledRecords = 10'000;

// Of a.csv.gz too, it is .csv.
std::string extension_of(const ObjectInfo& file) {
  static const RE2 pattern(R"((\.[A-Za-z]+)(?:\.(?:gz|bz2|br|zst|deflate))?$)");
  std::string extension;
  RE2::PartialMatch(file.key, pattern, &extension);
  return extension == ".gz" ? "" : extension;
}

// Leaves the files of the commonest extension. Returns the pattern for them, if there were others.
std::optional<std::string> keep_commonest_kind(std::vector<ObjectInfo>& files, std::vector<std::string>& doubts) {
  std::map<std::string, std::size_t> counts;
  for (const ObjectInfo& file : files) ++counts[extension_of(file)];
  const std::string commonest =
      std::ranges::max_element(counts, {}, [](const auto& kind) { return kind.second; })->first;
  if (counts.size() == 1 || commonest.empty()) return std::nullopt;
  const std::size_t others =
      std::erase_if(files, [&](const ObjectInfo& file) { return extension_of(file) != commonest; });
  doubts.push_back(fmt::format("PATTERN leaves out {} file(s) that are not {}.", others, commonest));
  return fmt::format(".*[.]{}([.](gz|bz2|br|zst|deflate))?", commonest.substr(1));
}

// From the first to the last, since feeds change over time.
std::vector<ObjectInfo> spread_sample(const std::vector<ObjectInfo>& files) {
  if (files.size() <= kSampledFiles) return files;
  std::vector<ObjectInfo> sample;
  sample.reserve(kSampledFiles);
  for (std::size_t i = 0; i < kSampledFiles; ++i) sample.push_back(files[i * (files.size() - 1) / (kSampledFiles - 1)]);
  return sample;
}

// Text files only show the values that have come so far.
SqlType with_room_to_grow(const SqlType& type, FileType format) {
  constexpr int kSpareDigits = 6;
  if (!type.is(TypeId::Number) || (format != FileType::Csv && format != FileType::Json)) return type;
  const bool stays_narrow = type.scale > 0 && type.precision + kSpareDigits <= SqlType::kMaxNarrowPrecision;
  return SqlType::number(stays_narrow ? SqlType::kMaxNarrowPrecision : SqlType::kMaxPrecision, type.scale);
}

std::string field_expression(const inference::MergedColumn& column, FileType format) {
  if (format != FileType::Csv) return "VALUE" + spell_step(column.name);
  return column.is_displaced ? fmt::format("GET_IGNORE_CASE(VALUE, {})", print_string_literal(column.name))
                             : fmt::format("VALUE:c{}", column.position + 1);
}

void give_distinct_names(std::vector<ProposedColumn>& columns) {
  std::set<std::string> taken = {"VALUE"};
  for (ProposedColumn& column : columns) {
    const std::string stem = plain_name_for(column.name);
    column.name = stem;
    for (int suffix = 1; !taken.insert(column.name).second; ++suffix) column.name = fmt::format("{}_{}", stem, suffix);
  }
}

std::string type_as_written(const SqlType& type) {
  return type == SqlType::text() || type == SqlType::binary() ? type.name() : type.sql();
}

std::string cast_expression(const ProposedColumn& column) {
  return fmt::format(fmt::runtime(column.expression.contains("||") ? "({})::{}" : "{}::{}"), column.expression,
                     type_as_written(column.type));
}

std::string creation_over_files(const TableDraft& draft, const std::optional<std::string>& pattern) {
  std::size_t name_width = 0;
  std::size_t type_width = 0;
  for (const ProposedColumn& column : draft.proposal.columns) {
    name_width = std::max(name_width, column.name.size());
    type_width = std::max(type_width, type_as_written(column.type).size());
  }
  std::vector<std::string> lines;
  std::vector<std::string> partitions;
  for (const ProposedColumn& column : draft.proposal.columns) {
    lines.push_back(fmt::format("  {:{}} {:{}} AS ({})", column.name, name_width, type_as_written(column.type),
                                type_width, cast_expression(column)));
    if (column.is_partition) partitions.push_back(column.name);
  }
  return fmt::format("CREATE EXTERNAL TABLE {} (\n{})\n{}LOCATION = {}\n{}FILE_FORMAT = ({})", draft.name.sql(),
                     join(lines, ",\n"), partitions.empty() ? "" : "PARTITION BY (" + join(partitions, ", ") + ")\n",
                     draft.location_sql(), pattern ? "PATTERN = " + print_string_literal(*pattern) + "\n" : "",
                     draft.proposal.format);
}

}  // namespace

Sources draft_over_files(TableDraft& draft, std::vector<ObjectInfo>& files, bool is_one_file) {
  TableProposal& proposal = draft.proposal;
  const Environment& environment = draft.binder.environment;
  const std::optional<std::string> pattern =
      is_one_file ? "(.*/)?" + RE2::QuoteMeta(files[0].key) : keep_commonest_kind(files, proposal.doubts);
  const inference::Proposal format = inference::propose_format(draft.stage.store(), files[0], environment.activity);
  const FileType type = format.spec.type;
  proposal.kind = file_type_name(type);
  proposal.format = format.options;
  std::ranges::copy(format.doubts, std::back_inserter(proposal.doubts));

  const std::vector<ObjectInfo> sample = spread_sample(files);
  for (const inference::MergedColumn& column :
       sample_columns(draft.stage, format.spec, sample, {kSampledRecords, type == FileType::Csv}, environment))
    proposal.columns.push_back({column.name, with_room_to_grow(column.type, type), field_expression(column, type)});
  if (proposal.columns.empty()) proposal.columns.push_back({"RECORD", SqlType::variant(), "VALUE"});
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const ObjectInfo& file : files) paths.push_back(file.key.substr(draft.folder.size()));
  if (!is_one_file) std::ranges::copy(columns_in_paths(paths), std::back_inserter(proposal.columns));
  give_distinct_names(proposal.columns);
  proposal.statements = {creation_over_files(draft, pattern)};

  ExternalTableDefinition table{.stage = draft.stage.id(),
                                .stage_url = draft.stage.definition() != nullptr ? draft.stage.definition()->url : "",
                                .path = draft.folder,
                                .format = format.spec};
  for (const ProposedColumn& column : proposal.columns)
    table.columns.push_back({Identifier::quoted(column.name), column.type, cast_expression(column)});
  draft.object.definition = table;
  FileList listed;
  for (const ObjectInfo& file : sample) listed.push_back({file});
  return scan_external_table(draft.binder, draft.object, table, std::make_shared<FileSet>(std::move(listed)));
}

}  // namespace tarn::plan
