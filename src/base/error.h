// Tarn's one exception type, and the errors that several modules raise.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tarn {

// Byte offsets into the text of a statement.
struct SourceSpan {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// Snowflake's error number and SQLSTATE.
struct ErrorKind {
  int code = 0;
  std::string_view state;
  bool operator==(const ErrorKind&) const = default;
};

class SqlError : public std::runtime_error {
 public:
  SqlError(ErrorKind kind, const std::string& message, std::optional<SourceSpan> span = {})
      : std::runtime_error(message), kind_(kind), span_(span) {}

  ErrorKind kind() const { return kind_; }
  const std::optional<SourceSpan>& span() const { return span_; }
  // The innermost position wins: an error that has one keeps it.
  SqlError at(SourceSpan span) const { return {kind_, what(), span_.value_or(span)}; }
  // For an error in some other text than the statement's, such as a string's or a stored one.
  SqlError without_span() const { return {kind_, what()}; }
  // "002003 (02000): message"
  std::string describe() const;

 private:
  ErrorKind kind_;
  std::optional<SourceSpan> span_;
};

namespace errors {

inline constexpr ErrorKind kUnsupported{2, "0A000"};
inline constexpr ErrorKind kInternal{603, "XX000"};
inline constexpr ErrorKind kCancelled{604, "57014"};
inline constexpr ErrorKind kSyntax{1003, "42000"};
inline constexpr ErrorKind kInvalidOption{1008, "22023"};
inline constexpr ErrorKind kNotAllowed{3001, "42501"};
inline constexpr ErrorKind kLimitExceeded{100082, "54000"};
inline constexpr ErrorKind kInvalidArgument{100044, "22023"};
inline constexpr ErrorKind kNumberOutOfRange{100046, "22003"};
inline constexpr ErrorKind kBadJson{100069, "22P02"};
inline constexpr ErrorKind kStorage{100112, "22000"};
inline constexpr ErrorKind kStorageAccess{91003, "22000"};  // no fault of a file, so never skipped as one

// SQL and JSON may nest this deep, and one value may be this large.
inline constexpr std::size_t kMaxNesting = 1000;
inline constexpr std::size_t kMaxValueBytes = std::size_t{128} << 20;

SqlError unsupported(std::string_view feature);
SqlError internal(std::string_view detail);
SqlError cancelled();
SqlError nested_too_deeply(std::string_view what);
SqlError value_too_large(std::string_view what, std::uint64_t most_bytes = kMaxValueBytes);
// `kind` as in "Stage"; `name` as SQL spells it.
SqlError does_not_exist(std::string_view kind, std::string_view name);
SqlError already_exists(std::string_view name);
SqlError invalid_option_value(std::string_view option, std::string_view value, std::string_view expected);
SqlError unknown_option(std::string_view option, std::string_view owner);
SqlError division_by_zero();

}  // namespace errors
}  // namespace tarn
