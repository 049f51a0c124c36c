#include "framework/probe/watch/watched_relations.h"

#include "framework/probe/driver_link.h"

extern "C" {
#include "catalog/namespace.h"
#include "utils/regproc.h"
}

namespace streamcheck::probe {

std::int8_t watched_index(const RelFileLocator& file) {
  for (int index = 0; index < control->relation_count; ++index) {
    if (plan->file_numbers[index] == file.relNumber) return static_cast<std::int8_t>(index);
  }
  return faults::no_relation;
}

std::int8_t watched_index(Relation relation) {
  const std::int8_t known = watched_index(relation->rd_locator);
  if (known != faults::no_relation) return known;
  for (int index = 0; index < control->relation_count; ++index) {
    if (plan->file_numbers[index] == 0 && std::strcmp(control->relations[index].name.data(),
                                                      RelationGetRelationName(relation)) == 0) {
      plan->file_numbers[index] = relation->rd_locator.relNumber;
      return static_cast<std::int8_t>(index);
    }
  }
  return faults::no_relation;
}

Relation open_watched(int index) {
  constexpr std::string_view toast_suffix = ":toast";
  std::string_view name = control->relations[index].name.data();
  const bool wants_toast = name.ends_with(toast_suffix);
  if (wants_toast) name.remove_suffix(toast_suffix.size());

  List* parts = stringToQualifiedNameList(pnstrdup(name.data(), name.size()), nullptr);
  RangeVar* wanted = makeRangeVarFromNameList(parts);
  Relation relation = relation_openrv_extended(wanted, AccessShareLock, true);
  // A set-up may empty the search path, as pg_dump's output does.
  if (relation == nullptr && wanted->schemaname == nullptr) {
    wanted->schemaname = pstrdup("public");
    relation = relation_openrv_extended(wanted, AccessShareLock, true);
  }
  if (relation == nullptr || !wants_toast) return relation;

  const Oid toast = relation->rd_rel->reltoastrelid;
  relation_close(relation, AccessShareLock);
  return OidIsValid(toast) ? relation_open(toast, AccessShareLock) : nullptr;
}

}  // namespace streamcheck::probe
