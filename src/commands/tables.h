// Ordinary tables and sequences, where statements on other kinds of object reach them too.
#pragma once

#include "commands/command.h"

namespace tarn {

// Null unless the target is an ordinary table or an Iceberg table.
RowSourcePtr add_table_columns(Command& command, const ast::AddColumns& statement);
RowSourcePtr rename_table_column(Command& command, const ast::RenameColumn& statement);
RowSourcePtr drop_table_columns(Command& command, const ast::DropColumns& statement);

// False unless it is about retention or CHANGE_TRACKING, which every kind of table has.
bool apply_history_option(TableDefinition& table, const Option& option);
void apply_options(TableDefinition& table, const Options& options);

// Throws SqlError if `rows`, which are whole rows of the table, have a NULL where it allows none.
void check_not_null(const TableDefinition& table, const RowSource& rows);
SqlError null_in_column(const TableColumn& column);

}  // namespace tarn
