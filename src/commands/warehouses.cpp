// A warehouse is this process or a Trino cluster. The options that size it are kept and shown, and change nothing.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "commands/ddl.h"

namespace tarn {
namespace {

std::string read_size(const Option& option) {
  static const std::map<std::string, std::string> sizes = {
      {"XSMALL", "X-Small"},    {"SMALL", "Small"},      {"MEDIUM", "Medium"},    {"LARGE", "Large"},
      {"XLARGE", "X-Large"},    {"XXLARGE", "2X-Large"}, {"X2LARGE", "2X-Large"}, {"2XLARGE", "2X-Large"},
      {"XXXLARGE", "3X-Large"}, {"X3LARGE", "3X-Large"}, {"3XLARGE", "3X-Large"}, {"X4LARGE", "4X-Large"},
      {"4XLARGE", "4X-Large"},  {"X5LARGE", "5X-Large"}, {"5XLARGE", "5X-Large"}, {"X6LARGE", "6X-Large"},
      {"6XLARGE", "6X-Large"}};
  std::string word = ascii_upper(option.value.text);
  std::erase(word, '-');
  if (!sizes.contains(word)) throw option.invalid("a size from XSMALL to X6LARGE");
  return sizes.at(word);
}

std::string read_switch(const Option& option) { return option.as_bool() ? "true" : "false"; }
std::string read_count(const Option& option) {
  return equals_ignoring_case(option.value.text, "NULL") ? "0" : std::to_string(option.as_integer(0, INT32_MAX));
}
std::string read_type(const Option& option) { return option.as_choice({"STANDARD", "SNOWPARK-OPTIMIZED"}); }
std::string read_policy(const Option& option) { return option.as_choice({"STANDARD", "ECONOMY"}); }

struct Rule {
  std::string (*read)(const Option&);
  std::string default_value;
};

const std::map<std::string, Rule>& rules() {
  static const std::map<std::string, Rule> table = {
      {"WAREHOUSE_SIZE", {read_size, "X-Small"}},
      {"WAREHOUSE_TYPE", {read_type, "STANDARD"}},
      {"MIN_CLUSTER_COUNT", {read_count, "1"}},
      {"MAX_CLUSTER_COUNT", {read_count, "1"}},
      {"SCALING_POLICY", {read_policy, "STANDARD"}},
      {"AUTO_SUSPEND", {read_count, "600"}},
      {"AUTO_RESUME", {read_switch, "true"}},
      {"ENABLE_QUERY_ACCELERATION", {read_switch, "false"}},
      {"QUERY_ACCELERATION_MAX_SCALE_FACTOR", {read_count, "8"}},
  };
  return table;
}

}  // namespace

bool is_warehouse_property(const std::string& name) { return rules().contains(name); }

std::string warehouse_property(const WarehouseDefinition& warehouse, const std::string& name) {
  const auto set = warehouse.properties.find(name);
  return set != warehouse.properties.end() ? set->second : rules().at(name).default_value;
}

void apply_options(WarehouseDefinition& warehouse, const Options& options, bool creating) {
  for (const Option& option : options) {
    if (creating && option.name == "INITIALLY_SUSPENDED") {
      warehouse.suspended = option.as_bool();
    } else if (!creating && option.name == "WAIT_FOR_COMPLETION") {
      option.as_bool();  // a resize is always complete
    } else if (is_warehouse_property(option.name)) {
      warehouse.properties[option.name] = rules().at(option.name).read(option);
    } else {
      throw errors::unknown_option(option.name, "WAREHOUSE").at(option.span);
    }
  }
}

RowSourcePtr run(Command& command, const ast::SwitchWarehouse& statement) {
  ast::Target target = statement.target;
  if (target.name.empty()) {
    const ObjectPtr current = command.session.warehouse ? command.snapshot().get(*command.session.warehouse) : nullptr;
    if (!current) throw SqlError({606, "57P03"}, "No active warehouse selected in the current session.");
    target.name = {{current->name}};
  }
  return alter(
      command, target,
      [&](CatalogObject& object, CatalogTransaction&) {
        bool& suspended = object.as<WarehouseDefinition>().suspended;
        if (suspended != statement.resume && !statement.if_suspended) {
          throw SqlError({statement.resume ? 90063 : 90064, "22000"},
                         fmt::format("Invalid state. Warehouse '{}' cannot be {}.", object.name.sql(),
                                     statement.resume ? "resumed since it is not suspended" : "suspended"));
        }
        suspended = !statement.resume;
      },
      Privilege::Operate);
}

}  // namespace tarn
