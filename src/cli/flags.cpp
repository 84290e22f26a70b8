#include "cli/flags.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <charconv>
#include <filesystem>

#include "base/text.h"
#include "base/whole_number.h"
#include "storage/bucket_url.h"
#include "storage/local_store.h"

namespace tarn::cli {
namespace {

constexpr int kUsageStatus = 2;
constexpr std::size_t kMaxThreads = 1024;
constexpr std::size_t kMaxPort = 65535;
constexpr std::size_t kMaxLimit = 100'000'000;
constexpr std::uint64_t kMinMemoryLimit = 1'000'000;

std::optional<double> bytes_in_unit(std::string_view unit) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {
      {"", 1},       {"B", 1},      {"KB", 1e3},   {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},    {"K", 0x1p10},
      {"M", 0x1p20}, {"G", 0x1p30}, {"T", 0x1p40}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
  for (const auto& [name, bytes] : kUnits) {
    if (equals_ignoring_case(unit, name)) return bytes;
  }
  return std::nullopt;
}

CLI::ValidationError bad_value(std::string_view flag, std::string_view value, std::string_view expected) {
  return CLI::ValidationError(fmt::format("{}: expected {}, not '{}'", flag, expected, value));
}

std::string to_data_directory(const std::string& text) {
  if (text.empty()) throw bad_value("--data", text, "a folder");
  return text;
}

Format to_format(const std::string& text) {
  if (equals_ignoring_case(text, "table")) return Format::Table;
  if (equals_ignoring_case(text, "csv")) return Format::Csv;
  if (equals_ignoring_case(text, "json")) return Format::Json;
  throw bad_value("--format", text, "table, csv or json");
}

server::Level to_log_level(const std::string& text) {
  if (equals_ignoring_case(text, "debug")) return server::Level::Debug;
  if (equals_ignoring_case(text, "info")) return server::Level::Info;
  if (equals_ignoring_case(text, "warning")) return server::Level::Warning;
  if (equals_ignoring_case(text, "error")) return server::Level::Error;
  throw bad_value("--log-level", text, "debug, info, warning or error");
}

std::string to_url(std::string_view flag, std::string text) {
  while (text.ends_with('/')) text.pop_back();
  if ((!text.starts_with("http://") && !text.starts_with("https://")) ||
      text.find_first_of("?# \t\r\n") != std::string::npos) {
    throw bad_value(flag, text, "a URL such as https://tarn.example.com");
  }
  return text;
}

std::size_t to_number(std::string_view flag, const std::string& text, std::size_t least, std::size_t most) {
  const std::optional<std::size_t> number = whole_number<std::size_t>(text);
  if (!number || *number < least || *number > most) {
    throw bad_value(flag, text, fmt::format("a number from {} to {}", least, most));
  }
  return *number;
}

std::uint64_t to_size(std::string_view flag, const std::string& text, std::uint64_t least) {
  const std::optional<std::uint64_t> bytes = parse_size(text);
  if (!bytes || *bytes < least) throw bad_value(flag, text, "a size such as 512MB or 4GiB");
  return *bytes;
}

// A URL that holds an equals sign, as a partition's folder does, is told from DIR by its last slash.
BucketMapping to_mapping(const std::string& text) {
  const std::size_t divider = text.contains("/=") ? text.find("/=") + 1 : text.find('=');
  std::optional<BucketUrl> url;
  try {
    url = BucketUrl::parse(text.substr(0, divider));
  } catch (const SqlError& error) {
    throw CLI::ValidationError(fmt::format("--map: {}", error.what()));
  }
  if (!url || divider == std::string::npos || divider + 1 == text.size())
    throw bad_value("--map", text, "URL=DIR, such as s3://bucket=./files");
  const std::string folder = text.substr(divider + 1);
  std::error_code ignored;
  if (!std::filesystem::is_directory(absolute_local_path(folder), ignored))
    throw bad_value("--map", folder, "a folder that exists");
  return {url->text(), folder};
}

std::vector<BucketMapping> to_mappings(const std::vector<std::string>& texts) {
  std::vector<BucketMapping> mappings;
  for (const std::string& text : texts) {
    BucketMapping mapping = to_mapping(text);
    if (std::ranges::contains(mappings, mapping.url, &BucketMapping::url))
      throw CLI::ValidationError(fmt::format("--map: {} is mapped twice", mapping.url));
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

template <class Field, class Convert = std::identity>
CLI::Option* add_option(CLI::App& app, const char* names, const char* value_name, const char* help, Field& field,
                        Convert convert = {}) {
  const auto store = [&field, convert](const std::string& text) { field = convert(text); };
  return app.add_option_function<std::string>(names, store, help)->type_name(value_name);
}

void add_number(CLI::App& app, const char* flag, const char* help, auto& field, std::size_t least, std::size_t most) {
  add_option(app, flag, "N", help, field, [=](const std::string& text) { return to_number(flag, text, least, most); });
}

void add_size(CLI::App& app, const char* flag, const char* help, auto& field, std::uint64_t least) {
  add_option(app, flag, "SIZE", help, field, [=](const std::string& text) { return to_size(flag, text, least); });
}

void add_seconds(CLI::App& app, const char* flag, const char* help, auto& field) {
  add_option(app, flag, "SECONDS", help, field,
             [=](const std::string& text) { return std::chrono::seconds(to_number(flag, text, 1, kMaxLimit)); });
}

void add_url(CLI::App& app, const char* flag, const char* help, std::string& field) {
  add_option(app, flag, "URL", help, field, [=](const std::string& text) { return to_url(flag, text); });
}

void add_storage_flags(CLI::App& app, StorageOptions& storage) {
  const auto map = [&storage](const std::vector<std::string>& texts) { storage.mappings = to_mappings(texts); };
  app.add_option_function<std::vector<std::string>>("--map", map, "Use a local folder in place of a bucket; repeatable")
      ->type_name("URL=DIR")
      ->allow_extra_args(false);
  add_seconds(app, "--storage-timeout", "Give up a request to a cloud after this long (default: 60)",
              storage.cloud.deadline);
  app.add_flag("--instance-credentials", storage.cloud.instance_credentials,
               "Let integrations use the cloud identity of this machine or container");
}

void add_worker_flags(CLI::App& app, sandbox::Options& workers) {
  add_option(app, "--python", "PATH", "The interpreter or environment for Python functions (default: python3)",
             workers.python);
  add_size(app, "--udf-memory", "Memory of each Python or document worker (default: 2GB)", workers.memory_bytes,
           kMinMemoryLimit);
  add_seconds(app, "--udf-timeout", "Its time for one batch of rows or one run of a document program (default: 180)",
              workers.time_limit);
  app.add_flag("--allow-unconfined", workers.allows_unconfined,
               "Run those workers even if this host cannot confine them");
}

void add_lake_flags(CLI::App& app, LakeOptions& lake) {
  add_option(app, "--data", "DIR", "Keep the lake in this folder (default: a temporary lake)", lake.data_directory,
             to_data_directory);
  add_number(app, "--threads", "Threads for a query (default: one per core)", lake.threads, 1, kMaxThreads);
  add_size(app, "--memory-limit", "Memory for queries, such as 512MB or 4GiB", lake.memory_limit, kMinMemoryLimit);
  add_storage_flags(app, lake.storage);
  add_worker_flags(app, lake.workers);
}

void add_network_flags(CLI::App& app, server::HttpOptions& http) {
  add_option(app, "--host", "ADDRESS", "Listen here (default: 127.0.0.1)", http.host);
  add_number(app, "--port", "Listen on this port; 0 picks a free one (default: 8080)", http.port, 0, kMaxPort);
  CLI::Option* certificate =
      add_option(app, "--tls-cert", "FILE", "Serve HTTPS with this PEM certificate chain", http.tls_certificate);
  CLI::Option* key = add_option(app, "--tls-key", "FILE", "Its private key", http.tls_key);
  certificate->needs(key)->check(CLI::Validator(CLI::ExistingFile).description(""));
  key->needs(certificate);
  add_url(app, "--public-url", "How clients reach the server, if a proxy is in front", http.public_url);
}

void add_limit_flags(CLI::App& app, ServeCommand& command) {
  server::Limits& limits = command.limits;
  add_size(app, "--max-request-size", "Largest request, also once unpacked (default: 64MiB)", limits.request_bytes, 1);
  add_number(app, "--max-connections", "Open connections (default: 512)", command.http.most_connections, 1, kMaxLimit);
  add_number(app, "--max-sessions", "Open sessions (default: 1000)", limits.sessions, 1, kMaxLimit);
  add_number(app, "--max-statements", "Running statements (default: 256)", limits.running_statements, 1, kMaxLimit);
  add_number(app, "--max-results", "Results kept for fetching (default: 10000)", limits.kept_results, 1, kMaxLimit);
  add_size(app, "--max-result-memory", "Memory for those results (default: 1GiB)", limits.kept_result_bytes, 1);
  add_seconds(app, "--session-timeout", "Close a session idle for this long (default: 14400)", limits.idle_session);
  add_seconds(app, "--token-lifetime", "Make drivers renew their tokens this often (default: 3600)",
              limits.token_lifetime);
}

void add_serve_flags(CLI::App& app, ServeCommand& command) {
  add_lake_flags(app, command.lake);
  add_network_flags(app, command.http);
  app.add_option("--allow-local", *command.lake.storage.allowed_folders,
                 "Allow file:// URLs within this folder; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
  add_option(app, "--init", "FILE", "Run these statements as ADMIN before serving", command.init_file);
  add_option(app, "--log-level", "LEVEL", "debug, info (default), warning or error", command.log_level, to_log_level);
  add_limit_flags(app, command);
  app.footer("ADMIN's first password is TARN_ADMIN_PASSWORD, or else is generated and shown once.");
}

void add_sql_flags(CLI::App& app, SqlCommand& command) {
  CLI::Option* query = add_option(app, "-q,--query", "SQL", "Run these statements", command.query);
  add_option(app, "-f,--file", "FILE", "Run the statements of this file", command.file)->excludes(query);
  add_option(app, "--format", "FORMAT", "table (default), csv or json", command.display.format, to_format);
  app.add_flag("--timing", command.display.timing, "Print each statement's time on stderr");
  add_lake_flags(app, command.lake);
  app.footer("With neither -q nor -f, statements come from stdin; on a terminal, that is a shell.");
}

CLI::App& add_care_command(CLI::App& parent, const char* name, const char* help, CareCommand::Kind kind,
                           CareCommand& command) {
  CLI::App& app = *parent.add_subcommand(name, help)->callback([&command, kind] { command.kind = kind; });
  add_option(app, "--data", "DIR", "The lake's folder; a server may have it open", command.lake.data_directory,
             to_data_directory)
      ->required();
  return app;
}

void add_care_commands(CLI::App& app, CareCommand& command) {
  using enum CareCommand::Kind;
  const auto to_folder = [](const std::string& text) {
    if (text.empty()) throw bad_value("FOLDER", text, "a folder");
    return text;
  };
  add_storage_flags(add_care_command(app, "check", "Verify a lake", Check, command), command.lake.storage);
  CLI::App& backup = add_care_command(app, "backup", "Copy a lake as of one moment", Backup, command);
  add_option(backup, "FOLDER", "", "A new or empty folder for the backup", command.backup, to_folder)->required();
  CLI::App& restore = add_care_command(app, "restore", "Make a lake from a backup", Restore, command);
  add_option(restore, "FOLDER", "", "The backup", command.backup, to_folder)->required();
  restore.add_flag("--replace", command.replaces, "Take the place of the lake that is there, which is set aside");
}

void add_trino_config_flags(CLI::App& app, TrinoConfigCommand& command) {
  add_url(app, "--url", "How Trino reaches `tarn serve` (default: http://127.0.0.1:8080)", command.url);
  add_option(app, "--database", "NAME", "The database that Trino's own users see (default: TARN)", command.database);
  add_url(app, "--s3-endpoint", "For a store other than Amazon's, such as MinIO", command.s3_endpoint);
  add_option(app, "--s3-region", "REGION", "Of the buckets (default: us-east-1)", command.s3_region);
}

void add_infer_flags(CLI::App& app, InferCommand& command) {
  add_option(app, "PATH", "", "A folder, a file, or a bucket's URL", command.path)->required();
  add_option(app, "--name", "TABLE", "The table's name (default: the folder's)", command.name);
  add_option(app, "--stage-options", "SQL", "Such as ENDPOINT and CREDENTIALS, in place of a storage integration",
             command.stage_options);
  add_storage_flags(app, command.lake.storage);
}

void add_lint_flags(CLI::App& app, LintCommand& command) {
  app.add_option("FILE", command.files, "Files of SQL; - is stdin")->type_name("")->required();
  app.add_flag("--strict", command.is_strict, "Fail also for what only Tarn accepts");
}

std::vector<CompletionsCommand::Subcommand> subcommands_of(const CLI::App& app) {
  std::vector<CompletionsCommand::Subcommand> subcommands;
  for (const CLI::App* subcommand : app.get_subcommands({})) {
    auto& flags = subcommands.emplace_back(subcommand->get_name(), subcommand->get_description()).flags;
    for (const CLI::Option* option : subcommand->get_options()) {
      for (const std::string& name : option->get_lnames())
        flags.push_back({name, option->get_description(), option->get_expected_min() > 0});
    }
  }
  return subcommands;
}

std::string complaint(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> chosen = app->get_subcommands();
  const std::string program = chosen.empty() ? "tarn" : "tarn " + chosen.front()->get_name();
  return fmt::format("{}\nRun '{} --help' for the usage.\n", error.what(), program);
}

}  // namespace

std::optional<std::uint64_t> parse_size(std::string_view text) {
  double count = 0;
  const char* end = text.data() + text.size();
  const std::from_chars_result number = std::from_chars(text.data(), end, count, std::chars_format::fixed);
  const std::optional<double> unit = bytes_in_unit(trim_spaces({number.ptr, end}));
  if (number.ec != std::errc() || !unit) return std::nullopt;
  const double bytes = count * *unit;
  return bytes >= 0 && bytes < 0x1p62 ? std::optional(static_cast<std::uint64_t>(bytes)) : std::nullopt;
}

Command parse_flags(int argc, const char* const* argv) {
  CLI::App app("Tarn runs Snowflake's SQL over files where they lie.", "tarn");
  app.set_version_flag("--version", "tarn " TARN_VERSION);
  app.failure_message(complaint);
  app.require_subcommand(0, 1);
  SqlCommand sql;
  add_sql_flags(*app.add_subcommand("sql", "Run statements, or open a shell"), sql);
  ServeCommand serve;
  add_serve_flags(*app.add_subcommand("serve", "Serve a lake to Snowflake's drivers"), serve);
  InferCommand infer;
  add_infer_flags(*app.add_subcommand("infer", "Print the DDL of a table over a folder's files"), infer);
  LintCommand lint;
  add_lint_flags(*app.add_subcommand("lint", "List what Tarn would refuse in some SQL, and what only Tarn accepts"),
                 lint);
  CareCommand care;
  add_care_commands(app, care);
  TrinoConfigCommand trino;
  add_trino_config_flags(*app.add_subcommand("trino-config", "Print the catalog file for a Trino cluster"), trino);
  std::string shell;
  app.add_subcommand("completions", "Print a shell's script for completing these commands")
      ->add_option("SHELL", shell)
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  app.add_subcommand("demo", "Write a small lake of CSV files and query it");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return Exit{app.exit(error) == 0 ? EXIT_SUCCESS : kUsageStatus};
  }
  if (app.got_subcommand("sql")) return sql;
  if (app.got_subcommand("serve")) return serve;
  if (app.got_subcommand("infer")) return infer;
  if (app.got_subcommand("lint")) return lint;
  if (app.got_subcommand("completions")) return CompletionsCommand{shell, subcommands_of(app)};
  if (app.got_subcommand("trino-config")) return trino;
  if (app.got_subcommand("demo")) return DemoCommand{};
  if (!app.get_subcommands().empty()) return care;
  print_to_stderr(app.help());
  return Exit{kUsageStatus};
}

}  // namespace tarn::cli
