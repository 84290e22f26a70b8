// Anonymous blocks, and EXECUTE IMMEDIATE of a text or a staged file.
#include <fmt/format.h>

#include <filesystem>

#include "base/text.h"
#include "commands/results.h"
#include "commands/scripting/child_statements.h"
#include "commands/scripting/interpreter.h"
#include "formats/byte_stream.h"
#include "plan/coercion.h"
#include "plan/stage_access.h"
#include "sql/parser.h"
#include "sql/script.h"

namespace tarn {
namespace {

constexpr std::uint64_t kMostScriptBytes = 10 << 20;
constexpr std::size_t kMostNestedFiles = 5;

ast::StageRef script_location(const SessionState& session, const std::string& path) {
  if (path.starts_with('@')) return parse_stage_ref(path);
  if (session.open_scripts.empty()) {
    throw SqlError({1503, "42601"},
                   fmt::format("Relative file references like '{}' cannot be used in top-level EXECUTE "
                               "IMMEDIATE calls.",
                               abbreviate(path)));
  }
  ast::StageRef location = session.open_scripts.back();
  const std::filesystem::path folder = std::filesystem::path("/" + location.path).parent_path();
  location.path = (folder / path).lexically_normal().relative_path();
  return location;
}

// It gives `location` the stage's full name, which a USE in the file cannot change.
std::string read_script(Command& command, ast::StageRef& location) {
  const plan::StageAccess stage = plan::StageAccess::of(location, plan::StageUse::Read, command.environment);
  location.name = parse_stage_ref(stage.name()).name;
  const std::vector<ObjectInfo> found = stage.store()->find_all({location.path}, command.session.activity);
  if (found.empty())
    throw SqlError({1501, "02000"},
                   fmt::format("File '{}' not found in stage '{}'.", location.path, stage.name().substr(1)));
  const auto refusal = [&](std::string_view reason) {
    return SqlError(errors::kInvalidArgument, fmt::format("File '{}' cannot be executed: {}.", location.path, reason));
  };
  if (found[0].size > kMostScriptBytes) throw refusal("it is larger than 10 MiB");
  std::string text(found[0].size, '\0');
  text.resize(stream_object(stage.store()->open(found[0]), command.session.activity)->read(text));
  if (find_invalid_utf8(text) || text.contains('\0'))
    throw refusal("it is not plain UTF-8 text. To upload one, use PUT with AUTO_COMPRESS = FALSE");
  const std::string_view start = trim_spaces(std::string_view(text).substr(text.starts_with("\uFEFF") ? 3 : 0));
  if (start.starts_with("--!jinja") || start.starts_with("#!jinja")) throw errors::unsupported("Jinja templates");
  return text;
}

RowSourcePtr run_script(Command& command, const std::string& name, std::string_view text) {
  RowSourcePtr last = executed();
  for (const ScriptStatement& statement : split_script(text)) {
    try {
      last = scripting::run_child(command, statement.text).rows;
    } catch (const SqlError& error) {
      if (error.kind() == errors::kCancelled) throw;
      const auto offset = static_cast<std::uint32_t>(statement.text.data() - text.data());
      throw SqlError(
          error.kind(),
          fmt::format("Uncaught exception of type 'STATEMENT_ERROR' in file {} on {}: {}", name,
                      scripting::place_in(text, {offset + error.span().value_or(SourceSpan()).begin}), error.what()));
    }
  }
  return last;
}

}  // namespace

RowSourcePtr run(Command& command, const ast::RunBlock& statement) {
  const scripting::Returned returned = scripting::run_block(command, *statement.block, command.sql, {});
  if (returned.table) return returned.table;
  return fixed_rows({{"anonymous block", plan::concrete(returned.value.type)}}, {{returned.value.value}});
}

RowSourcePtr run(Command& command, const ast::ExecuteImmediate& statement) {
  std::vector<TypedValue> values = scripting::compute(command, [&] {
    plan::Exprs exprs;
    for (const ast::ExprPtr& argument : statement.arguments)
      exprs.push_back(plan::bind_expression(*argument, command.environment));
    exprs.push_back(plan::to_text(plan::bind_expression(*statement.text, command.environment), command.settings()));
    return exprs;
  });
  const Value sql = values.back().value;
  values.pop_back();
  if (sql.is_null())
    throw SqlError(errors::kInvalidArgument, "The text of EXECUTE IMMEDIATE is NULL.", statement.text->span);
  try {
    return scripting::run_child(command, sql.as_bytes(), scripting::by_position(std::move(values))).rows;
  } catch (const SqlError& error) {
    // Its span is in that text, not the statement.
    const bool tells_place = !error.span() || std::string_view(error.what()).starts_with("Uncaught");
    throw SqlError(error.kind(), tells_place
                                     ? error.what()
                                     : fmt::format("On {} of the text: {}",
                                                   scripting::place_in(sql.as_bytes(), *error.span()), error.what()));
  }
}

RowSourcePtr run(Command& command, const ast::ExecuteFile& statement) {
  std::vector<ast::StageRef>& open = command.session.open_scripts;
  const std::size_t depth = open.size();
  try {
    if (depth == kMostNestedFiles)
      throw SqlError(errors::kLimitExceeded,
                     fmt::format("Files are nested too deeply: the limit is {}.", kMostNestedFiles));
    ast::StageRef location = script_location(command.session, statement.path);
    const std::string text = read_script(command, location);
    open.push_back(location);
    RowSourcePtr result = run_script(command, location.path, text);
    open.resize(depth);
    return result;
  } catch (const SqlError& error) {
    open.resize(depth);
    throw SqlError(error.kind(), error.what(), statement.span);
  }
}

}  // namespace tarn
