// One statement's changes of an Iceberg table's rows. Its files are removed with it, unless a commit takes them.
#pragma once

#include "commands/command.h"
#include "iceberg/scan.h"

namespace tarn {

class TableWrite {
 public:
  using RowFilter = std::function<bool(std::span<const ColumnView> columns, std::size_t row)>;
  // Parallel lanes are faster; one keeps the order, and makes fewer files.
  enum class Lanes : std::uint8_t { Many, One };

  // `object` is of the command's snapshot, which must not move from here on.
  TableWrite(Command& command, const CatalogObject& object, std::shared_ptr<const iceberg::Scan> scan);
  TableWrite(Command& command, const CatalogObject& object);

  // Each of these takes whole rows of the table, with their lineage if they have more columns. It returns their count.
  std::size_t add(const plan::Query& rows, Lanes lanes);
  std::size_t add_on_warehouse(const plan::Query& rows, Lanes lanes);
  std::size_t add(const RowSource& rows, std::size_t first_column, const RowFilter& is_wanted = {});
  // By the ids that the scan gave them.
  void remove_rows(std::vector<std::uint64_t> row_ids);
  void remove_all();
  // Writes the rows that are left of these files anew.
  void rewrite(std::vector<iceberg::Task> tasks, Lanes lanes);
  // Makes the statement run again if rows are added before it commits. Tarn's own INSERTs into a managed table, and
  // anything during a transaction, pass as they do in an ordinary table.
  void rely_on_absent_rows();
  // Hands the change to the session's transaction.
  void stage();

  iceberg::Change& change() { return change_; }
  const iceberg::Scan& scan() const { return *scan_; }
  std::int64_t target_file_bytes() const;

 private:
  class Sink;

  bool merges_on_read() const;
  void write_deletes(std::vector<iceberg::Task> tasks);
  void remove(const iceberg::Task& task);

  Command& command_;
  const CatalogObject& object_;
  std::shared_ptr<const iceberg::Scan> scan_;
  iceberg::Change change_;
};

// Runs `write`, which binds its statement anew, once the table is current and, if `locks`, no other statement is
// changing its rows. Outside a transaction it runs again if another writer's commit came first.
void write_iceberg_table(Command& command, const std::function<ObjectPtr()>& find_table, bool locks,
                         const std::function<void()>& write);

}  // namespace tarn
