// Types and constants in Trino's SQL. Each function throws kNotForTrino for a type that Trino cannot stand in for.
//
// A NUMBER is a DECIMAL of its scale or, if that is 0, any integer type, so that joins and filters on integer columns
// stay what Trino is fast at. A TIMESTAMP_LTZ is a timestamp with the zone UTC.
#pragma once

#include "plan/trino_emitter.h"

namespace tarn::plan::trino {

bool has_type(const SqlType& type);
void require_type(const SqlType& type);
std::string type_sql(const SqlType& type);
// For a column that is written.
std::string type_sql(const iceberg::Field& field);
std::string cast_to(const std::string& sql, const SqlType& type);
std::string as_bigint(const std::string& sql);
std::string literal(const SqlType& type, const Value& value);

// Where the calendar or the clock of a TIMESTAMP_LTZ matters. The two engines' zone rules need not agree.
void require_utc(const SqlType& type, const Settings& settings);

}  // namespace tarn::plan::trino
