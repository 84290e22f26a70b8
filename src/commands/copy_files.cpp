// COPY FILES, from one stage to another.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "commands/command.h"
#include "commands/options.h"
#include "commands/registration.h"
#include "commands/results.h"
#include "commands/staged_files.h"
#include "formats/byte_stream.h"
#include "plan/file_access.h"

namespace tarn {
namespace {

struct CopyOptions {
  std::optional<std::vector<std::string>> files;
  std::optional<std::string> pattern;
  bool detailed_output = true;
};

struct FileCopy {
  std::shared_ptr<const ObjectStore> store;
  ObjectInfo file;
  std::string new_name;  // below the target's folder
};

CopyOptions read_options(const ast::CopyFiles& statement) {
  CopyOptions result;
  for (const Option& option : statement.options) {
    if (option.name == "DETAILED_OUTPUT") {
      result.detailed_output = option.as_bool();
    } else if (option.name == "PATTERN" && statement.source) {
      result.pattern = option.as_string();
    } else if (option.name == "FILES" && statement.source) {
      result.files = read_file_names(option);
    } else {
      throw errors::unknown_option(option.name, statement.source ? "COPY FILES" : "COPY FILES from a query")
          .at(option.span);
    }
  }
  return result;
}

plan::StageAccess open_stage(const Command& command, const ast::StageRef& reference, plan::StageUse use,
                             bool allows_user_stage) {
  using enum ast::StageRef::Kind;
  if (reference.kind == Table) throw errors::unsupported("COPY FILES with a table stage").at(reference.span);
  if (reference.kind == User && !allows_user_stage) {
    throw errors::unsupported("COPY FILES with a user stage, unless a query names the files").at(reference.span);
  }
  return plan::StageAccess::of(reference, use, command.environment);
}

std::vector<FileCopy> files_of_stage(Command& command, const ast::StageRef& source, const CopyOptions& options) {
  const plan::StageAccess stage = open_stage(command, source, plan::StageUse::ShareFiles, false);
  const std::string prefix = options.files ? as_folder(source.path) : source.path;
  const std::size_t name_start = prefix.rfind('/') + 1;
  std::vector<ObjectInfo> files;
  if (options.files) {
    std::vector<std::string> keys;
    for (const std::string& name : std::set(options.files->begin(), options.files->end())) {
      if (!options.pattern || stage.matches(prefix + name, *options.pattern)) keys.push_back(prefix + name);
    }
    files = stage.store()->find_all(keys, command.session.activity);
  } else {
    files = stage.list(prefix, options.pattern, command.session.activity);
  }
  std::vector<FileCopy> copies;
  copies.reserve(files.size());
  for (const ObjectInfo& file : files) copies.push_back({stage.store(), file, file.key.substr(name_start)});
  return copies;
}

// A scoped URL is its own permission.
plan::FilePermit resolve(const Command& command, const std::string& url, SourceSpan span) {
  const plan::Environment& environment = command.environment;
  if (const std::optional<std::string_view> token = plan::scoped_token_in(url)) {
    return plan::redeem_token(plan::TokenUse::Scoped, *token, environment.principal.person(), command.catalog(),
                              environment.now_nanos);
  }
  ast::StageRef reference = plan::stage_ref_in(url);
  reference.span = span;
  return {open_stage(command, reference, plan::StageUse::ShareFiles, true), reference.path};
}

std::vector<FileCopy> files_of_query(Command& command, const ast::Query& source) {
  const plan::QueryPtr query = bind_current(command, source);
  const auto is_text = [](const plan::OutputColumn& column) {
    return column.type.is(TypeId::Text) || column.type.is(TypeId::Null);
  };
  if (query->columns.size() > 2 || !std::ranges::all_of(query->columns, is_text)) {
    throw SqlError(errors::kInvalidArgument,
                   "The query of COPY FILES must give one or two VARCHAR columns: a file, and its new name.",
                   source.span);
  }
  std::vector<FileCopy> copies;
  for (const Row& row : run_query(command, *query)->rows()) {
    if (row[0].is_null()) throw SqlError(errors::kInvalidArgument, "The query of COPY FILES gave NULL for a file.");
    const plan::FilePermit named = resolve(command, row[0].as_bytes(), source.span);
    const std::optional<ObjectInfo> file = named.stage.store()->find(named.key);
    if (!file) throw errors::does_not_exist("File", abbreviate(row[0].as_bytes()));
    const bool is_renamed = row.size() == 2 && !row[1].is_null();
    copies.push_back({named.stage.store(), *file, is_renamed ? row[1].as_bytes() : file->key});
  }
  return copies;
}

// New names may be a user's data, so they are checked here, whatever the store would make of them.
void check_new_names(const std::vector<FileCopy>& copies) {
  const auto is_bad_part = [](auto range) {
    const std::string_view part(range);
    return part.empty() || part == "." || part == "..";
  };
  for (const FileCopy& copy : copies) {
    if (!copy.new_name.empty() && std::ranges::none_of(copy.new_name | std::views::split('/'), is_bad_part)) continue;
    throw SqlError(errors::kInvalidArgument,
                   fmt::format("Cannot copy a file to '{}': a path may not have an empty, '.' or '..' part.",
                               abbreviate(copy.new_name)));
  }
}

// For files of one store, sorted by key.
std::unique_ptr<ReadPlan> plan_copies(const std::vector<FileCopy>& copies, const Activity& activity) {
  std::vector<const ObjectInfo*> files;
  files.reserve(copies.size());
  for (const FileCopy& copy : copies) files.push_back(&copy.file);
  return copies.front().store->plan_reads(std::move(files), ReadOrder::FromStart, activity);
}

void copy_file(std::shared_ptr<const ObjectReader> reader, ObjectWriter& target, Activity& activity) {
  const ByteStreamPtr source = stream_object(std::move(reader), activity);
  target.heed(activity);
  copy_bytes(*source, target);
  target.commit();
}

}  // namespace

RowSourcePtr run(Command& command, const ast::CopyFiles& statement) {
  const CopyOptions options = read_options(statement);
  const plan::StageAccess target =
      open_stage(command, statement.target, plan::StageUse::AcceptFiles, !statement.source);
  const std::vector<FileCopy> copies = statement.source ? files_of_stage(command, *statement.source, options)
                                                        : files_of_query(command, *statement.query);
  check_new_names(copies);
  Activity& activity = command.session.activity;
  for (const FileCopy& copy : copies) activity.expect_bytes(copy.file.size);
  const std::unique_ptr<ReadPlan> reads = statement.source && !copies.empty() ? plan_copies(copies, activity) : nullptr;
  std::vector<Row> rows;
  for (const FileCopy& copy : copies) {
    activity.throw_if_cancelled();
    const std::string key = as_folder(statement.target.path) + copy.new_name;
    copy_file(reads ? reads->open(copy.file) : copy.store->open(copy.file),
              *target.store()->create(key, IfExists::Replace), activity);
    rows.push_back({text(key)});
  }
  if (options.detailed_output) return fixed_rows(text_columns({"file"}), std::move(rows));
  return fixed_rows({{"numOfFilesCopied", SqlType::number()}}, {{integer(rows.size())}});
}

}  // namespace tarn
