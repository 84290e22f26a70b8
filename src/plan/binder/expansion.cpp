#include "plan/binder/expansion.h"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "plan/binder/table_arguments.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/row_kernel.h"
#include "plan/structured.h"

namespace tarn::plan {
namespace {

constexpr SqlType kLongestText = SqlType::text(SqlType::kMaxTextLength);

// One output row, as offsets into the input's bytes. Copying THIS into each row would take quadratic time even when no
// one reads it. It travels as a BINARY element, with the text of its path behind it.
struct Place {
  static constexpr std::uint32_t kNone = UINT32_MAX;

  std::uint32_t parent = kNone;
  std::uint32_t value = kNone;
  std::uint32_t index = kNone;
  std::uint32_t key = kNone;
  std::uint32_t key_size = 0;

  static Place of(VariantView element) {
    Place place;
    std::memcpy(&place, element.text().data(), sizeof place);
    return place;
  }
};

bool is_plain_key(std::string_view key) {
  const auto is_plain = [](char c) { return is_digit(c) || is_ascii_letter(c) || c == '_'; };
  return !key.empty() && !is_digit(key[0]) && std::ranges::all_of(key, is_plain);
}

class PlaceLister {
 public:
  explicit PlaceLister(const Expansion& options) : options_(options) {}

  // An ARRAY of places, valid until the next call.
  std::string_view list(VariantView input) {
    start_ = input.is_sql_null() ? nullptr : input.bytes().data();
    entry_.assign(sizeof(Place), '\0').append(options_.path);
    is_empty_ = true;
    places_.clear();
    places_.begin_array();
    if (opens(input)) add_children(input);
    if (is_empty_ && options_.outer) add({.parent = opens(input) ? 0 : Place::kNone});
    places_.end_array();
    return places_.bytes();
  }

 private:
  bool opens(VariantView value) const {
    return value.tag() == VariantTag::Array ? options_.opens_arrays
                                            : value.tag() == VariantTag::Object && options_.opens_objects;
  }

  std::uint32_t offset_of(std::string_view bytes) const { return static_cast<std::uint32_t>(bytes.data() - start_); }

  void add(const Place& place) {
    std::memcpy(entry_.data(), &place, sizeof place);
    places_.add_binary(entry_);
    is_empty_ = false;
  }

  void append_key(std::string_view key) {
    if (!is_plain_key(key)) {
      entry_ += fmt::format("[{}]", enclose(key, '\''));
    } else {
      entry_.append(entry_.size() > sizeof(Place) ? "." : "").append(key);
    }
  }

  void add_children(VariantView container) {
    const std::size_t path_end = entry_.size();
    const auto add_child = [&](Place place, VariantView child) {
      place.parent = offset_of(container.bytes());
      place.value = offset_of(child.bytes());
      add(place);
      if (options_.recursive && opens(child)) add_children(child);
      entry_.resize(path_end);
    };
    for (const auto& [key, value] : container.members()) {
      append_key(key);
      add_child({.key = offset_of(key), .key_size = static_cast<std::uint32_t>(key.size())}, value);
    }
    const std::vector<VariantView> elements = container.elements();
    for (std::uint32_t index = 0; index < elements.size(); ++index) {
      if (elements[index].is_sql_null()) continue;
      entry_.append("[").append(std::string_view(fmt::format_int(index).c_str())).append("]");
      add_child({.index = index}, elements[index]);
    }
  }

  const Expansion& options_;
  const char* start_ = nullptr;
  std::string entry_;  // room for a Place, then the current path
  bool is_empty_ = true;
  VariantBuilder places_;
};

ExprPtr places_in(Binder& binder, const Expansion& expansion, const ExprPtr& input) {
  const auto body = [expansion](std::span<const ColumnView> arguments, std::size_t rows, ColumnWriter& out) {
    PlaceLister lister(expansion);
    for (std::size_t row = 0; row < rows; ++row) {
      out.set_text(row, lister.list(arguments[0].is_null(row) ? VariantView()
                                                              : VariantView(arguments[0].get<std::string_view>(row))));
    }
  };
  return kernel_call(SqlType::array(), fmt::format("flatten {}", binder.next_serial++), {body}, {input});
}

// Not ROW_NUMBER, which would keep filters from the scan below it, and all rows on one thread.
ExprPtr row_counter(Binder& binder) {
  const auto body = [next = std::make_shared<std::atomic<std::size_t>>(1)](std::span<const ColumnView>,
                                                                           std::size_t rows, ColumnWriter& out) {
    const std::size_t first = next->fetch_add(rows);
    for (std::size_t row = 0; row < rows; ++row) out.set_integer(row, first + row);
  };
  return kernel_call(SqlType::number(), fmt::format("flatten seq {}", binder.next_serial++),
                     {.body = body, .can_fail = false, .is_volatile = true}, {});
}

ExprPtr key_at(const ExprPtr& input, const ExprPtr& element) {
  const auto read = [](std::string_view bytes, VariantView entry) noexcept {
    const Place place = Place::of(entry);
    return place.key == Place::kNone ? std::nullopt : std::optional(bytes.substr(place.key, place.key_size));
  };
  return kernel_call(kLongestText, "flatten key", row_kernel(read), {input, element});
}

ExprPtr path_at(const ExprPtr& element) {
  const auto read = [](VariantView entry) noexcept {
    return Place::of(entry).parent == Place::kNone ? std::nullopt : std::optional(entry.text().substr(sizeof(Place)));
  };
  return kernel_call(kLongestText, "flatten path", row_kernel(read), {element});
}

ExprPtr index_at(const ExprPtr& element, std::uint32_t first) {
  const auto read = [first](VariantView entry) noexcept {
    const std::uint32_t index = Place::of(entry).index;
    return index == Place::kNone ? std::nullopt : std::optional(index + first);
  };
  return kernel_call(SqlType::number(), fmt::format("flatten index {}", first), row_kernel(read), {element});
}

ExprPtr variant_at(const ExprPtr& input, const ExprPtr& element, std::uint32_t Place::* part) {
  const auto read = [part](std::string_view bytes, VariantView entry) noexcept {
    const std::uint32_t offset = Place::of(entry).*part;
    return offset == Place::kNone ? VariantView() : VariantView(bytes.substr(offset));
  };
  return kernel_call(SqlType::variant(), part == &Place::value ? "flatten value" : "flatten this", row_kernel(read),
                     {input, element});
}

ExprPtr bind_argument(const Arguments& arguments, const std::string& name, const Scope* outer) {
  return bind_plain(arguments.binder, arguments.written(name), {.outer = outer}, "an argument of a table function");
}

// NULL if it is left out.
Value bind_option(const Arguments& arguments, const std::string& name, const SqlType& type, const Scope* outer) {
  if (!arguments.has(name)) return {};
  return at(arguments.written(name).span, [&] {
    const ExprPtr expr = bind_argument(arguments, name, outer);
    if (expr->has_column) throw errors::not_constant(fmt::format("The {} of FLATTEN", name));
    return arguments.binder.environment.evaluate(cast(expr, type, arguments.binder.settings()));
  });
}

Expansion bind_flatten(Binder& binder, const ast::TableFunction& function, const Scope* outer) {
  const Arguments arguments(binder, function, {"INPUT", "PATH", "OUTER", "RECURSIVE", "MODE"});
  const auto text = [&](const std::string& name, const std::string& otherwise) {
    const Value value = bind_option(arguments, name, kLongestText, outer);
    return value.is_null() ? otherwise : value.as_bytes();
  };
  const auto flag = [&](const std::string& name) {
    return bind_option(arguments, name, SqlType::boolean(), outer) == Value::of_bool(true);
  };
  const ExprPtr input = bind_argument(arguments, "INPUT", outer);
  if (!input->type.is_semi_structured() && !input->type.is(TypeId::Null)) {
    throw SqlError(errors::kInvalidArgument,
                   fmt::format("invalid type [{}] for parameter 'INPUT': FLATTEN takes a VARIANT, OBJECT or ARRAY",
                               input->type.sql()),
                   arguments.written("INPUT").span);
  }
  const std::string path = text("PATH", "");
  const std::string mode = ascii_upper(text("MODE", "BOTH"));
  if (mode != "OBJECT" && mode != "ARRAY" && mode != "BOTH") {
    throw errors::invalid_option_value("MODE", mode, "'OBJECT', 'ARRAY' or 'BOTH'").at(arguments.written("MODE").span);
  }
  return {.input = path.empty() ? input : call_function(binder, "GET_PATH", {input, text_constant(path)}),
          .path = path,
          .outer = flag("OUTER"),
          .recursive = flag("RECURSIVE"),
          .opens_objects = mode != "ARRAY",
          .opens_arrays = mode != "OBJECT"};
}

Expansion bind_split(Binder& binder, const ast::TableFunction& function, bool into_tokens, const Scope* outer) {
  const Arguments arguments(binder, function, {"STRING", "DELIMITER"});
  Exprs args = {bind_argument(arguments, "STRING", outer)};
  if (!into_tokens || arguments.has("DELIMITER")) args.push_back(bind_argument(arguments, "DELIMITER", outer));
  return {.input = call_function(binder, into_tokens ? "STRTOK_TO_ARRAY" : "SPLIT", std::move(args)), .is_split = true};
}

}  // namespace

std::optional<Expansion> bind_expansion(Binder& binder, const ast::TableFunction& function, const Scope* outer) {
  const std::string name = function.name.sql();
  if (name == "FLATTEN") return bind_flatten(binder, function, outer);
  if (name == "SPLIT_TO_TABLE") return bind_split(binder, function, false, outer);
  if (name == "STRTOK_SPLIT_TO_TABLE") return bind_split(binder, function, true, outer);
  return std::nullopt;
}

Sources expand(Binder& binder, const Expansion& expansion, RelationPtr left) {
  const NamedColumn seq = binder.new_column(Identifier::quoted("SEQ"), SqlType::number());
  const NamedColumn input = binder.new_column({}, SqlType::variant());
  const NamedColumn element = binder.new_column({}, SqlType::variant());
  ComputedRelation inputs{std::move(left),
                          {{id_of(seq), row_counter(binder)},
                           {id_of(input), cast(expansion.input, SqlType::variant(), binder.settings())}}};
  ComputedRelation outputs{std::make_shared<Relation>(ExpandedRelation{
      std::make_shared<Relation>(std::move(inputs)), places_in(binder, expansion, input.expr), id_of(element)})};

  ScopeTable table{.columns = {seq}};
  const auto add = [&](const char* name, const ExprPtr& expr) {
    table.columns.push_back(binder.new_column(Identifier::quoted(name), expr->type));
    outputs.computed.emplace_back(id_of(table.columns.back()), expr);
  };
  const ExprPtr value = variant_at(input.expr, element.expr, &Place::value);
  if (expansion.is_split) {
    add("INDEX", index_at(element.expr, 1));
    add("VALUE", to_text(value, binder.settings()));
  } else {
    const SqlType type = expansion.recursive ? SqlType::variant() : expansion.input->type;
    const bool is_map = is_structured(type, Structure::Kind::Map);
    const bool has_typed_values = is_map || is_structured(type, Structure::Kind::Array);
    const ExprPtr key = key_at(input.expr, element.expr);
    add("KEY", is_map ? cast(key, type.structure->key().type, binder.settings()) : key);
    add("PATH", path_at(element.expr));
    add("INDEX", index_at(element.expr, 0));
    add("VALUE", has_typed_values ? as_declared_part(value, type.structure->element().type, binder.settings()) : value);
    add("THIS", variant_at(input.expr, element.expr, &Place::parent));
  }
  return Sources::of(std::make_shared<Relation>(std::move(outputs)), std::move(table));
}

}  // namespace tarn::plan
