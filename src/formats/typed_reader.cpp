#include "formats/typed_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/text_file.h"

namespace tarn {
namespace {

constexpr std::size_t kBatchBytes = 1 << 22;

}  // namespace

bool is_damage(const SqlError& error) {
  const ErrorKind kind = error.kind();
  return kind == kMalformedFile || kind == kCorruptFile || kind == kInvalidUtf8 || kind == errors::kLimitExceeded;
}

bool is_marker_file(const ObjectInfo& file) {
  const std::string_view name = std::string_view(file.key).substr(file.key.rfind('/') + 1);
  return file.size == 0 && (name.starts_with('_') || name.starts_with('.'));
}

void TypedReader::begin_records(const ObjectInfo& file, const std::vector<std::string>& columns,
                                std::uint64_t first_row) {
  file_ = &file;
  columns_ = columns;
  row_number_ = records_before_ = first_row;
  pieces_.clear();
  sources_.clear();
  for (const FieldRequest& field : context_.fields) sources_.push_back(plan_field(field));
  values_.resize(pieces_.size());
}

TypedReader::FieldSource TypedReader::plan_field(const FieldRequest& field) {
  Piece piece{.cast_to = cast_seen(field.type)};
  VariantPath path = field.path;
  if (!path.empty() && !columns_.empty()) {
    const std::string* name = std::get_if<std::string>(&path.front());
    // The last of a repeated name, as in the whole record.
    for (std::size_t i = 0; name != nullptr && i < columns_.size(); ++i) {
      if (columns_[i] == *name) piece.column = i;
    }
    if (!piece.column) return {};
    path.erase(path.begin());
  }
  const auto position = static_cast<std::size_t>(std::ranges::find(pieces_, piece) - pieces_.begin());
  if (position == pieces_.size()) pieces_.push_back(piece);
  return {position, std::move(path)};
}

std::size_t TypedReader::read(std::span<ColumnWriter> fields) {
  context_.activity.throw_if_cancelled();
  std::size_t field = 0;
  const std::function<SqlError(const SqlError&)> place = [&](const SqlError& error) {
    return ScanFault{in_row(error, pieces_[*sources_[field].piece].column), {}, file_->key}.located();
  };
  std::size_t rows = 0;
  for (std::size_t bytes = 0; rows < kBatchRows && bytes < kBatchBytes && advance();) {
    if (!decode_pieces()) {
      // The rows of a batch are numbered without gaps.
      if (rows > 0) break;
      context_.activity.throw_if_cancelled();
      continue;
    }
    if (rows == 0) records_before_ = row_number_ - 1;
    for (field = 0; field < fields.size(); ++field) {
      const FieldSource& source = sources_[field];
      const VariantView value = source.piece ? values_[*source.piece].view().follow(source.path) : VariantView();
      context_.write_field(context_.fields[field], value, fields[field], rows, place);
    }
    for (const VariantBuilder& value : values_) bytes += value.bytes().size();
    ++rows;
  }
  return rows;
}

bool TypedReader::advance() {
  if (file_ == nullptr) return false;
  ++row_number_;
  try {
    if (next_record()) return true;
  } catch (const SqlError& error) {
    if (!is_damage(error)) throw;
    context_.report({in_row(error, {}), ScanFault::Skipped::RestOfFile, file_->key});
  }
  end_records();
  return false;
}

bool TypedReader::decode_pieces() {
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    values_[i].clear();
    try {
      decode(pieces_[i], values_[i]);
    } catch (const SqlError& error) {
      if (!is_damage(error)) throw;
      context_.report({in_row(error, pieces_[i].column), ScanFault::Skipped::Record, file_->key});
      return false;
    }
  }
  return true;
}

SqlError TypedReader::in_row(const SqlError& error, std::optional<std::size_t> column) const {
  const std::string in_column = column ? ", column " + enclose(columns_[*column], '"') : "";
  return {error.kind(), fmt::format("Row {}{}: {}", row_number_, in_column, error.what())};
}

}  // namespace tarn
