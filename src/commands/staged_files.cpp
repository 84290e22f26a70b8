// PUT, GET, LIST and REMOVE.
#include "commands/staged_files.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/temporal_text.h"
#include "base/text.h"
#include "commands/command.h"
#include "commands/registration.h"
#include "commands/results.h"
#include "formats/compression.h"
#include "plan/file_urls.h"
#include "storage/local_store.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

// A driver may get the URLs of many files before it moves the first.
constexpr std::int64_t kTransferSeconds = 4 * 60 * 60;

struct TransferOptions {
  std::optional<std::string> pattern;
  bool auto_compress = true;
  bool overwrite = false;
  std::optional<std::size_t> parallel;  // an upper bound, and a local copy uses one thread
  std::optional<Compression> source_compression;
};

TransferOptions read_options(const Options& options, std::string_view command,
                             const std::vector<std::string>& allowed) {
  TransferOptions result;
  for (const Option& option : options) {
    if (!std::ranges::contains(allowed, option.name))
      throw errors::unknown_option(option.name, command).at(option.span);
    if (option.name == "PATTERN") result.pattern = option.as_string();
    if (option.name == "AUTO_COMPRESS") result.auto_compress = option.as_bool();
    if (option.name == "OVERWRITE") result.overwrite = option.as_bool();
    if (option.name == "PARALLEL") result.parallel = option.as_integer(1, 99);
    if (option.name == "SOURCE_COMPRESSION") {
      std::vector<std::string> choices = compression_names();
      choices[0] = "AUTO_DETECT";
      const std::string choice = option.as_choice(choices);
      if (choice != choices[0]) result.source_compression = compression_named(choice);
    }
  }
  return result;
}

plan::StageAccess internal_stage(const Command& command, const ast::StageRef& reference, plan::StageUse use) {
  plan::StageAccess stage = plan::StageAccess::of(reference, use, command.environment);
  if (!stage.is_internal()) {
    throw SqlError({91003, "22000"}, "GET and PUT commands are not supported with an external stage.", reference.span);
  }
  return stage;
}

// Wildcards are * and ?, in any part of the path.
std::vector<fs::path> expand_wildcards(const fs::path& pattern) {
  std::error_code ignored;
  if (pattern.native().find_first_of("*?") == std::string::npos || fs::exists(pattern, ignored)) return {pattern};
  const std::string name = pattern.filename();
  std::string name_pattern;
  for (const char c : name) name_pattern += c == '[' || c == '\\' ? std::string{'\\', c} : std::string{c};
  std::vector<fs::path> matches;
  for (const fs::path& folder : expand_wildcards(pattern.parent_path())) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (::fnmatch(name_pattern.c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0)
        matches.push_back(entry.path());
    }
  }
  std::ranges::sort(matches);
  return matches;
}

// `what` as in "uploaded to". Files lose their folders on the way, so two of one name would overwrite each other.
void check_names_differ(const std::vector<std::string>& names, std::string_view what) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (seen.insert(name).second) continue;
    throw SqlError({253008, "22000"},
                   fmt::format("Two files would be {} the name '{}'. Name each folder in turn.", what, name));
  }
}

std::string compression_name(Compression compression) {
  return compression == Compression::Bz2 ? "BZIP2" : compression_names()[static_cast<std::size_t>(compression)];
}

Row upload(const fs::path& path, const ObjectStore& stage, const std::string& folder, const TransferOptions& options,
           Activity& activity) {
  const LocalStore local(path.parent_path(), LocalStore::MissingFolder::IsError);
  const std::string name = path.filename();
  const std::optional<ObjectInfo> file = local.find(name);
  if (!file) throw StaleObject(path, true);
  activity.expect_bytes(file->size);
  ByteStreamPtr bytes = stream_object(local.open(*file), activity);
  const std::string head = peek(bytes, kMagicBytes);
  const Compression compression = options.source_compression.value_or(detect_compression(head));
  // These compress inside, and cannot be read through gzip.
  const std::string columnar = head.starts_with("PAR1") ? "PARQUET" : name.ends_with(".orc") ? "ORC" : "";
  const bool compresses = options.auto_compress && compression == Compression::None && columnar.empty();
  const std::string source_kind = columnar.empty() ? compression_name(compression) : columnar;
  const std::string target = compresses ? name + ".gz" : name;

  std::uint64_t stored = 0;
  bool skipped = !options.overwrite && stage.find(folder + target);
  if (!skipped) {
    const std::unique_ptr<ObjectWriter> writer =
        stage.create(folder + target, options.overwrite ? IfExists::Replace : IfExists::Keep);
    stored = copy_bytes(*(compresses ? gzip(std::move(bytes)) : std::move(bytes)), *writer);
    skipped = writer->commit() == PutOutcome::AlreadyExists;
  }
  return {text(name),
          text(target),
          integer(file->size),
          integer(skipped ? 0 : stored),
          text(source_kind),
          text(compresses ? "GZIP" : source_kind),
          text(skipped ? "SKIPPED" : "UPLOADED"),
          text("")};
}

std::vector<ObjectInfo> files_to_get(const plan::StageAccess& stage, const ast::Get& statement,
                                     const TransferOptions& options, Activity& activity) {
  std::vector<ObjectInfo> files = stage.list(statement.stage.path, options.pattern, activity);
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const ObjectInfo& file : files) names.push_back(base_name(file.key));
  check_names_differ(names, "downloaded to");
  return files;
}

FileTransfer plan_upload(const Command& command, const plan::StageAccess& stage, const ast::Put& statement,
                         const TransferOptions& options) {
  const std::string folder = as_folder(statement.stage.path);
  check_writable_key(folder + "*");  // now, because a driver cannot say why an upload failed
  const IfExists if_exists = options.overwrite ? IfExists::Replace : IfExists::Keep;
  return {
      .is_upload = true,
      .local = statement.local,
      .parallel = options.parallel.value_or(4),
      .auto_compress = options.auto_compress,
      .overwrite = options.overwrite,
      .source_compression = options.source_compression ? compression_name(*options.source_compression) : "AUTO_DETECT",
      .upload_token = plan::FileUrlMaker(stage, command.environment).upload_token(folder, if_exists, kTransferSeconds)};
}

FileTransfer plan_download(const Command& command, const plan::StageAccess& stage, const ast::Get& statement,
                           const TransferOptions& options) {
  FileTransfer transfer{.local = statement.local, .parallel = options.parallel.value_or(10)};
  const plan::FileUrlMaker urls(stage, command.environment);
  for (const ObjectInfo& file : files_to_get(stage, statement, options, command.session.activity)) {
    transfer.downloads.push_back({file.key, urls.download_url(file.key, kTransferSeconds)});
  }
  return transfer;
}

std::string http_date(std::int64_t nanos) {
  const auto part = [&](std::string_view format) {
    return format_temporal(nanos, SqlType::timestamp_ntz(), format, {});
  };
  return fmt::format("{}, {} {} GMT", part("DY"), civil_from_days(split_nanos(nanos).days).day,
                     part("MON YYYY HH24:MI:SS"));
}

}  // namespace

std::uint64_t copy_bytes(ByteStream& source, ObjectWriter& target) {
  std::string buffer(1 << 18, '\0');
  std::uint64_t total = 0;
  while (const std::size_t count = source.read(buffer)) {
    target.write({buffer.data(), count});
    total += count;
  }
  return total;
}

RowSourcePtr run(Command& command, const ast::Put& statement) {
  const TransferOptions options =
      read_options(statement.options, "PUT", {"PARALLEL", "AUTO_COMPRESS", "SOURCE_COMPRESSION", "OVERWRITE"});
  const plan::StageAccess stage = internal_stage(command, statement.stage, plan::StageUse::Write);
  if (command.session.server_url) {
    command.transfer = plan_upload(command, stage, statement, options);
    return executed();
  }
  std::vector<fs::path> paths = expand_wildcards(absolute_local_path(statement.local));
  std::error_code ignored;
  std::erase_if(paths, [&](const fs::path& path) { return !fs::is_regular_file(path, ignored); });
  if (paths.empty()) {
    throw SqlError(
        {253006, "22000"},
        fmt::format("File doesn't exist: '{}'. For the files of a folder, end it with /*.", statement.local));
  }
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const fs::path& path : paths) names.push_back(path.filename());
  check_names_differ(names, "uploaded to");

  std::vector<Row> rows;
  rows.reserve(paths.size());
  for (const fs::path& path : paths) {
    rows.push_back(upload(path, *stage.store(), as_folder(statement.stage.path), options, command.session.activity));
  }
  std::vector<ColumnInfo> columns = text_columns({"source", "target", "source_size", "target_size",
                                                  "source_compression", "target_compression", "status", "message"});
  columns[2].type = columns[3].type = SqlType::number();
  return fixed_rows(std::move(columns), std::move(rows));
}

RowSourcePtr run(Command& command, const ast::Get& statement) {
  const TransferOptions options = read_options(statement.options, "GET", {"PARALLEL", "PATTERN"});
  const plan::StageAccess stage = internal_stage(command, statement.stage, plan::StageUse::Read);
  if (command.session.server_url) {
    command.transfer = plan_download(command, stage, statement, options);
    return executed();
  }
  Activity& activity = command.session.activity;
  const std::string folder = absolute_local_path(statement.local);
  std::error_code ignored;
  if (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored)) {
    throw SqlError({253005, "22000"}, fmt::format("The local path is not a directory: '{}'", folder));
  }
  const std::vector<ObjectInfo> files = files_to_get(stage, statement, options, activity);
  for (const ObjectInfo& file : files) activity.expect_bytes(file.size);

  const LocalStore local(folder, LocalStore::MissingFolder::IsEmpty);
  std::vector<Row> rows;
  for (const ObjectInfo& file : files) {
    const std::unique_ptr<ObjectWriter> writer = local.create(base_name(file.key), IfExists::Replace);
    copy_bytes(*stream_object(stage.store()->open(file), activity), *writer);
    writer->commit();
    rows.push_back({text(base_name(file.key)), integer(file.size), text("DOWNLOADED"), text("")});
  }
  std::vector<ColumnInfo> columns = text_columns({"file", "size", "status", "message"});
  columns[1].type = SqlType::number();
  return fixed_rows(std::move(columns), std::move(rows));
}

RowSourcePtr run(Command& command, const ast::List& statement) {
  const TransferOptions options = read_options(statement.options, "LIST", {"PATTERN"});
  const plan::StageAccess stage = plan::StageAccess::of(statement.stage, plan::StageUse::Read, command.environment);
  Activity& activity = command.session.activity;
  const std::vector<ObjectInfo> files = stage.list(statement.stage.path, options.pattern, activity);
  for (const ObjectInfo& file : files) activity.expect_bytes(file.size);
  const std::string prefix = stage.list_prefix();
  std::vector<Row> rows;
  rows.reserve(files.size());
  for (const ObjectInfo& file : files) {
    rows.push_back({text(prefix + file.key), integer(file.size),
                    text_or_null(content_md5(*stage.store(), file, activity).value_or("")),
                    text(http_date(file.modified_nanos))});
  }
  std::vector<ColumnInfo> columns = text_columns({"name", "size", "md5", "last_modified"});
  columns[1].type = SqlType::number();
  return fixed_rows(std::move(columns), std::move(rows));
}

RowSourcePtr run(Command& command, const ast::Remove& statement) {
  const TransferOptions options = read_options(statement.options, "REMOVE", {"PATTERN"});
  const plan::StageAccess stage = plan::StageAccess::of(statement.stage, plan::StageUse::Write, command.environment);
  std::vector<std::string> keys;
  std::vector<Row> rows;
  for (const ObjectInfo& file : stage.list(statement.stage.path, options.pattern, command.session.activity)) {
    keys.push_back(file.key);
    rows.push_back({text(stage.list_prefix() + file.key), text("removed")});
  }
  stage.store()->remove_all(keys, command.session.activity);
  return fixed_rows(text_columns({"name", "result"}), std::move(rows));
}

}  // namespace tarn
