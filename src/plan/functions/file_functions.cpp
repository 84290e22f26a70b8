#include "plan/functions/file_functions.h"

#include <fmt/format.h>

#include "base/text.h"
#include "plan/coercion.h"
#include "plan/file_access.h"
#include "plan/file_urls.h"
#include "sql/parser.h"

namespace tarn::plan {
namespace {

constexpr std::int64_t kDefaultPresignedLifetime = 60 * 60;
constexpr std::int64_t kLongestPresignedLifetime = 7 * 24 * 60 * 60;

StageAccess stage_in(const FunctionCall& call) {
  try {
    const ast::StageRef reference = parse_stage_ref(call.constant_text(0));
    if (reference.path.empty()) return StageAccess::of(reference, StageUse::ShareFiles, call.environment);
    throw SqlError(errors::kInvalidArgument, fmt::format("{} takes a stage with no path after its name.", call.name));
  } catch (const SqlError& error) {
    throw error.without_span();
  }
}

// A function of the arguments after the stage. Calls are told apart by the stage's id: inside a view, the same name
// may mean another stage.
template <class RowFunction>
ExprPtr per_path(const FunctionCall& call, const StageAccess& stage, RowFunction function) {
  return kernel_call(SqlType::text(), fmt::format("{} of stage {}", call.name, stage.id()),
                     row_kernel(std::move(function)), Exprs(call.args.begin() + 1, call.args.end()));
}

// A leading slash stands for the stage's root.
std::string_view key_of(std::string_view path) {
  while (path.starts_with('/')) path.remove_prefix(1);
  require_within_stage(path);
  return path;
}

ExprPtr bind_scoped_url(FunctionCall& call) {
  const StageAccess stage = stage_in(call);
  call.args.resize(2);  // there is no private link to choose
  return per_path(call, stage, [urls = FileUrlMaker(stage, call.environment)](std::string_view path) {
    return urls.scoped_url(key_of(path));
  });
}

ExprPtr bind_stage_url(FunctionCall& call) {
  const StageAccess stage = stage_in(call);
  if (stage.definition() == nullptr) throw errors::unsupported("BUILD_STAGE_FILE_URL of a user or table stage");
  return per_path(call, stage, [urls = FileUrlMaker(stage, call.environment)](std::string_view path) {
    return urls.stage_url(key_of(path));
  });
}

ExprPtr bind_presigned_url(FunctionCall& call) {
  const StageAccess stage = stage_in(call);
  const FileUrlMaker urls(stage, call.environment);
  call.default_to(2, integer_constant(kDefaultPresignedLifetime));
  return per_path(call, stage, [urls, store = stage.store()](std::string_view path, std::int64_t seconds) {
    if (seconds < 1 || seconds > kLongestPresignedLifetime) {
      throw SqlError(errors::kInvalidArgument, fmt::format("A presigned URL lasts from 1 to {} seconds, not {}.",
                                                           kLongestPresignedLifetime, seconds));
    }
    const std::string key(key_of(path));
    const std::optional<std::string> direct = store->signed_url(key, std::chrono::seconds(seconds));
    return direct ? *direct : urls.download_url(key, seconds);
  });
}

// Where the lake keeps an internal stage is the server's own business.
std::string location_text(const StageAccess& stage) {
  return stage.is_internal() ? stage.refresh_prefix() : stage.store()->url("");
}

ExprPtr bind_location(FunctionCall& call) {
  return constant(SqlType::text(), Value::of_bytes(location_text(stage_in(call))));
}

ExprPtr bind_absolute_path(FunctionCall& call) {
  const StageAccess stage = stage_in(call);
  return per_path(call, stage, [location = location_text(stage)](std::string_view path) {
    return location + std::string(key_of(path));
  });
}

ExprPtr bind_relative_path(FunctionCall& call) {
  const StageAccess stage = stage_in(call);
  return per_path(call, stage, [location = location_text(stage)](std::string_view path) {
    if (path.starts_with(location)) return path.substr(location.size());
    throw SqlError(errors::kInvalidArgument,
                   fmt::format("'{}' is not within the stage's location, '{}'.", abbreviate(path), location));
  });
}

}  // namespace

void add_file_functions(FunctionRegistry& functions) {
  using enum Arg;
  functions.add({.names = {"BUILD_SCOPED_FILE_URL"},
                 .arguments = {Stage, Text, Boolean},
                 .optional = 1,
                 .bind = bind_scoped_url});
  functions.add({.names = {"BUILD_STAGE_FILE_URL"}, .arguments = {Stage, Text}, .bind = bind_stage_url});
  functions.add(
      {.names = {"GET_PRESIGNED_URL"}, .arguments = {Stage, Text, Integer}, .optional = 1, .bind = bind_presigned_url});
  functions.add({.names = {"GET_STAGE_LOCATION"}, .arguments = {Stage}, .bind = bind_location});
  functions.add({.names = {"GET_ABSOLUTE_PATH"}, .arguments = {Stage, Text}, .bind = bind_absolute_path});
  functions.add({.names = {"GET_RELATIVE_PATH"}, .arguments = {Stage, Text}, .bind = bind_relative_path});
}

}  // namespace tarn::plan
