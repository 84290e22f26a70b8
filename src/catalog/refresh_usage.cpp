#include "catalog/refresh_usage.h"

#include "base/calendar.h"
#include "base/number.h"

namespace tarn::refresh_usage {

std::optional<Int128> parse_rate(std::string_view text) {
  const std::optional<Decimal> rate = parse_exact_decimal(text);
  if (!rate || rate->unscaled < 0 || compare(*rate, {1000, 0}) > 0 || normalized(*rate).scale > kRateScale)
    return std::nullopt;
  return rescale(*rate, kRateScale);
}

// `registered` counts new and overwritten files, and `changed` the deleted ones too.
void create_table_if_missing(CatalogTables& tables) {
  tables.execute(R"(
      CREATE TABLE IF NOT EXISTS refresh_usage (
        refreshed HUGEINT, owner DECIMAL(18), name VARCHAR, type VARCHAR, registered DECIMAL(18), changed DECIMAL(18)))");
}

void record(CatalogTransaction& transaction, const CatalogObject& owner, const RegistryChange& change) {
  std::set<std::string_view> changed(change.removed.begin(), change.removed.end());
  for (const FileEntry& file : change.added) changed.insert(file.object.key);
  if (changed.empty()) return;
  const std::int64_t now = current_nanos();
  CatalogTables& tables = transaction.tables();
  tables.execute("DELETE FROM refresh_usage WHERE refreshed < tarn_constant(0)",
                 {instant_value(now - kDaysKept * kNanosPerDay)});
  tables.execute(R"(
      INSERT INTO refresh_usage
      SELECT tarn_constant(0), tarn_constant(1), tarn_constant(2), tarn_constant(3), tarn_constant(4), tarn_constant(5))",
                 {instant_value(now), counter(owner.id), text_value(transaction.snapshot().full_name(owner).sql()),
                  text_value(owner.kind() == ObjectKind::Stage ? kDirectoryTable : kExternalTable),
                  counter(std::ssize(change.added)), counter(std::ssize(changed))});
}

}  // namespace tarn::refresh_usage
