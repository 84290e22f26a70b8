#include "sql/grammar/iceberg.h"

#include <fmt/format.h>

#include "base/text.h"

namespace tarn::syntax {
namespace {

ast::PartitionTerm read_one_term(TokenCursor& in) {
  in.expect("(");
  ast::PartitionTerm term = read_partition_term(in);
  in.expect(")");
  return term;
}

ast::ChangePartitioning read_partitioning_change(TokenCursor& in, const ast::Target& target) {
  if (in.accept("ADD PARTITION BY")) return {target, {}, read_one_term(in)};
  if (in.accept("DROP PARTITION BY")) return {target, read_one_term(in)};
  in.expect("REPLACE PARTITION BY");
  ast::ChangePartitioning change{target, read_one_term(in)};
  in.expect("WITH");
  change.added = read_one_term(in);
  return change;
}

std::int64_t read_count(TokenCursor& in, std::string_view what, std::int64_t most = INT64_MAX) {
  return static_cast<std::int64_t>(read_whole_number(in, what, 0, most));
}

std::int64_t read_retention_ms(TokenCursor& in) {
  const std::int64_t minutes = 60'000 * read_count(in, "retention", INT32_MAX);
  if (in.accept_any({"DAYS", "DAY"})) return minutes * 24 * 60;
  if (in.accept_any({"HOURS", "HOUR"})) return minutes * 60;
  if (!in.accept_any({"MINUTES", "MINUTE"})) in.fail("DAYS, HOURS or MINUTES");
  return minutes;
}

// Unlike other names, a tag's keeps its case.
ast::ChangeVersionTag read_tag_change(TokenCursor& in, const ast::Target& target) {
  using Action = ast::ChangeVersionTag::Action;
  ast::ChangeVersionTag change{target, in.accept("CREATE OR REPLACE") ? Action::CreateOrReplace
                                       : in.accept("CREATE")          ? Action::Create
                                       : in.accept("DROP")            ? Action::Drop
                                                                      : Action::Replace};
  in.accept_any({"ALTER", "REPLACE"});
  in.expect("VERSION_TAG");
  change.is_conditional = change.action != Action::CreateOrReplace &&
                          in.accept(change.action == Action::Create ? "IF NOT EXISTS" : "IF EXISTS");
  change.name = in.at(TokenKind::String) ? read_string(in) : read_key(in, "the name of a tag");
  if (change.action == Action::Drop || !in.accept("AS OF")) return change;
  if (in.accept("VERSION")) {
    change.version = read_count(in, "snapshot id");
  } else {
    in.expect("TIMESTAMP");
    change.timestamp_ms = read_count(in, "milliseconds");
  }
  if (in.accept("RETAIN")) change.retain_ms = read_retention_ms(in);
  return change;
}

std::optional<ast::Statement> accept_table_action(TokenCursor& in, const ast::Target& target) {
  using Work = ast::MaintainIcebergTable::Work;
  const auto maintain = [&](Work work) {
    return ast::MaintainIcebergTable{target, work, in.accept("OLDER_THAN =") ? read_expression(in) : nullptr};
  };
  in.refuse_any({"CONVERT TO MANAGED"});
  if (in.accept("OPTIMIZE")) return ast::MaintainIcebergTable{target, Work::Optimize};
  if (in.accept("EXPIRE SNAPSHOTS")) return maintain(Work::ExpireSnapshots);
  if (in.accept("REMOVE ORPHAN FILES")) return maintain(Work::RemoveOrphans);
  if (in.accept("UPGRADE TO ICEBERG VERSION"))
    return ast::UpgradeIcebergTable{target, static_cast<int>(read_whole_number(in, "version", 2, 3))};
  if (in.at_any({"ADD PARTITION BY", "DROP PARTITION BY", "REPLACE PARTITION BY"}))
    return read_partitioning_change(in, target);
  if (in.at("CREATE") || (in.at_any({"ALTER", "REPLACE", "DROP"}) && in.ahead().at("VERSION_TAG")))
    return read_tag_change(in, target);
  return std::nullopt;
}

std::optional<ast::Statement> accept_volume_action(TokenCursor& in, const ast::Target& target) {
  using Action = ast::ChangeVolumeLocation::Action;
  if (in.accept("REMOVE STORAGE_LOCATION")) return ast::ChangeVolumeLocation{target, Action::Remove, read_string(in)};
  const bool adds = in.accept("ADD STORAGE_LOCATION = (");
  if (!adds && !in.accept("UPDATE STORAGE_LOCATION")) return std::nullopt;
  ast::ChangeVolumeLocation change{target, adds ? Action::Add : Action::Update};
  in.accept("=");
  if (!adds) change.name = read_string(in);
  change.options = read_some_options(in);
  if (adds) in.expect(")");
  return change;
}

Options read_namespace_change(TokenCursor& in, std::string_view preposition) {
  OptionValue list{.kind = OptionValue::Kind::List};
  for (std::string& name : read_enclosed_list(in, read_string)) list.list.push_back({.text = std::move(name)});
  in.expect(preposition);
  const SourceSpan span = in.span();
  return {Option{read_any_identifier(in).text(), std::move(list), span}};
}

std::optional<ast::Statement> accept_link_action(TokenCursor& in, const ast::Target& target) {
  using Action = ast::ChangeCatalogLink::Action;
  if (in.accept("SUSPEND DISCOVERY")) return ast::ChangeCatalogLink{target, Action::Suspend};
  if (in.accept("RESUME DISCOVERY")) return ast::ChangeCatalogLink{target, Action::Resume};
  if (!in.accept("UPDATE LINKED_CATALOG")) return std::nullopt;
  ast::ChangeCatalogLink change{target, in.accept("ADD")      ? Action::Add
                                        : in.accept("REMOVE") ? Action::Remove
                                        : in.accept("UNSET")  ? Action::Unset
                                                              : Action::Set};
  if (change.action == Action::Set && !in.accept("SET")) in.fail("ADD, REMOVE, SET or UNSET");
  change.options = change.action == Action::Set ? read_some_options(in)
                   : change.action == Action::Unset
                       ? read_option_names(in)
                       : read_namespace_change(in, change.action == Action::Add ? "TO" : "FROM");
  return change;
}

}  // namespace

ast::PartitionTerm read_partition_term(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  ast::PartitionTerm term{.transform = "identity"};
  const bool is_call = in.at(TokenKind::Word) && in.ahead().at("(");
  if (is_call) {
    const bool takes_width = in.at_any({"BUCKET", "TRUNCATE"});
    if (!takes_width && !in.at_any({"YEAR", "MONTH", "DAY", "HOUR", "IDENTITY"}))
      in.fail("a column, BUCKET, TRUNCATE, YEAR, MONTH, DAY or HOUR");
    term.transform = ascii_lower(in.advance().text);
    in.expect("(");
    if (takes_width) term.transform += fmt::format("[{}]", read_whole_number(in, "width", 1, INT32_MAX));
    if (takes_width) in.expect(",");
  }
  term.column = read_identifier(in);
  if (is_call) in.expect(")");
  term.span = in.span_from(begin);
  return term;
}

std::optional<ast::Statement> accept_iceberg_action(TokenCursor& in, const ast::Target& target) {
  switch (target.kind) {
    case ObjectKind::IcebergTable: return accept_table_action(in, target);
    case ObjectKind::ExternalVolume: return accept_volume_action(in, target);
    case ObjectKind::Database: return accept_link_action(in, target);
    default: return std::nullopt;
  }
}

ast::Statement read_undrop(TokenCursor& in) {
  if (!in.accept_any({"ICEBERG TABLE", "TABLE"})) in.refuse("UNDROP of anything but an Iceberg table");
  return ast::Undrop{read_target(in, ObjectKind::IcebergTable)};
}

}  // namespace tarn::syntax
