// One SQL value in its physical form. Its SqlType, kept beside it, says what it means.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "base/sql_type.h"

namespace tarn {

class Value {
 public:
  Value() = default;
  static Value of_bool(bool value) { return Value(Storage(value)); }
  // For every integral form: NUMBER, DATE, TIME and timestamps.
  static Value of_integer(Int128 value) { return Value(Storage(std::in_place_type<Int128>, value)); }
  static Value of_double(double value) { return Value(Storage(value)); }
  static Value of_bytes(std::string_view value) { return Value(Storage(std::string(value))); }

  bool is_null() const { return storage_.index() == 0; }
  // False for NULL. The integral forms count as one.
  bool has_form(Physical physical) const {
    switch (physical) {
      case Physical::Bool: return std::holds_alternative<bool>(storage_);
      case Physical::Double: return std::holds_alternative<double>(storage_);
      case Physical::Bytes: return std::holds_alternative<std::string>(storage_);
      default: return std::holds_alternative<Int128>(storage_);
    }
  }
  bool as_bool() const { return std::get<bool>(storage_); }
  Int128 as_integer() const { return std::get<Int128>(storage_); }
  double as_double() const { return std::get<double>(storage_); }
  const std::string& as_bytes() const { return std::get<std::string>(storage_); }
  bool operator==(const Value&) const = default;

 private:
  using Storage = std::variant<std::monostate, bool, Int128, double, std::string>;
  explicit Value(Storage storage) : storage_(std::move(storage)) {}

  Storage storage_;
};

struct TypedValue {
  SqlType type;
  Value value;

  bool operator==(const TypedValue&) const = default;
};

// Of two values of one physical form. NULL and NaN are in no order.
inline std::partial_ordering order_of(const Value& left, const Value& right, Physical physical) {
  if (left.is_null() || right.is_null()) return std::partial_ordering::unordered;
  switch (physical) {
    case Physical::Bool: return left.as_bool() <=> right.as_bool();
    case Physical::Double: return left.as_double() <=> right.as_double();
    case Physical::Bytes: return left.as_bytes() <=> right.as_bytes();
    default: return left.as_integer() <=> right.as_integer();
  }
}

// NULL for empty text.
inline Value text_or_null(std::string_view text) { return text.empty() ? Value() : Value::of_bytes(text); }

}  // namespace tarn
