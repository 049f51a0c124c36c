#include "framework/probe/watch/object_uses.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"

extern "C" {
#include "catalog/catalog.h"
#include "catalog/namespace.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_namespace.h"
#include "commands/extension.h"
#include "storage/lmgr.h"
#include "tcop/pquery.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
}

namespace streamcheck::probe {
namespace {

bool notes_objects = false;

// A statement may use one object millions of times.
bool is_first_use(const ObjectUse& use) {
  using Key = std::array<std::uint32_t, 3>;
  static std::array<Key, 1024> recent;
  const std::uint32_t how = use.kind + 8U * use.callback + (use.writes ? 7U : 0U) * 512;
  const Key key{control->runs_begun, use.oid, how};
  return std::exchange(recent[(use.oid * 7 + how) % recent.size()], key) != key;
}

bool is_users(Oid oid) {
  return notes_objects && oid >= FirstNormalObjectId;
}

void note_use(ObjectUse::Kind kind, Oid oid, bool writes = false) {
  if (!is_users(oid)) return;
  const ObjectUse use{kind, false, writes, 0, oid, InvalidOid, {}};
  if (is_first_use(use)) control->object_uses.append(use);
}

// The first column of a catalog is the id of its row's object, or of what that belongs to.
void note_row(const CatCTup& row) {
  if (!row.negative)
    note_use(ObjectUse::looked_up,
             *reinterpret_cast<Oid*>(GETSTRUCT(const_cast<HeapTuple>(&row.tuple))));
}

decltype(ReleaseCatCache)* real_release_row;
decltype(ReleaseCatCacheList)* real_release_rows;
decltype(LockRelationOid)* real_lock_relation;
decltype(ConditionalLockRelationOid)* real_try_lock_relation;
decltype(relation_open)* real_open_relation;
decltype(try_relation_open)* real_try_open_relation;
object_access_hook_type next_access_hook;

void note_lock(Oid relation, LOCKMODE lock) {
  note_use(lock > RowShareLock ? ObjectUse::changed : ObjectUse::looked_up, relation,
           lock == RowExclusiveLock || lock > ShareLock);
}

const char* name_for_a_target(Oid relation) {
  const Oid schema = get_rel_namespace(relation);
  const char* name = get_rel_name(relation);
  if (name == nullptr) return "";
  const char* schema_name = get_namespace_name(schema);
  const bool is_visible = isAnyTempNamespace(schema) || std::strcmp(schema_name, "public") == 0;
  return quote_qualified_identifier(is_visible ? nullptr : schema_name, name);
}

Relation note_opened(Relation relation) {
  if (relation == nullptr || !is_users(RelationGetRelid(relation)) ||
      !RELKIND_HAS_STORAGE(relation->rd_rel->relkind) ||
      relation->rd_rel->relkind == RELKIND_SEQUENCE)
    return relation;
  const char kind = relation->rd_rel->relkind;
  ObjectUse use{ObjectUse::opened,
                kind == RELKIND_RELATION,
                false,
                0,
                RelationGetRelid(relation),
                relation->rd_index != nullptr ? relation->rd_index->indrelid : InvalidOid,
                {}};
  if (kind == RELKIND_TOASTVALUE) {
    use.table = atooid(RelationGetRelationName(relation) + std::strlen("pg_toast_"));
  } else if (IsToastNamespace(RelationGetNamespace(relation))) {
    return relation;
  }
  if (!is_first_use(use)) return relation;
  const bool is_toast = kind == RELKIND_TOASTVALUE;
  snprintf(use.name.data(), use.name.size(), "%s%s",
           name_for_a_target(is_toast ? use.table : use.oid), is_toast ? ":toast" : "");
  control->object_uses.append(use);
  return relation;
}

void note_access(ObjectAccessType access, Oid catalog, Oid object, int column, void* argument) {
  if (next_access_hook != nullptr) next_access_hook(access, catalog, object, column, argument);
  // The first temporary table brings its schema along, and later ones do not need that table.
  if (catalog == NamespaceRelationId && access == OAT_POST_CREATE && !creating_extension &&
      (ActivePortal == nullptr || ActivePortal->commandTag != CMDTAG_CREATE_SCHEMA))
    return;
  if (access == OAT_POST_CREATE && column == 0) {
    note_use(ObjectUse::created, object, true);
  } else if (access == OAT_POST_CREATE || access == OAT_POST_ALTER || access == OAT_DROP) {
    note_use(ObjectUse::changed, object, true);
  }
}

const Installer object_uses_installer([] {
  notes_objects = GetConfigOption(notes_objects_setting, true, false) != nullptr;
  if (!notes_objects) return;
  next_access_hook = std::exchange(object_access_hook, note_access);
  real_release_row = HOOK(ReleaseCatCache, [](HeapTuple tuple) {
    note_row(
        *reinterpret_cast<CatCTup*>(reinterpret_cast<char*>(tuple) - offsetof(CatCTup, tuple)));
    real_release_row(tuple);
  });
  real_release_rows = HOOK(ReleaseCatCacheList, [](CatCList* list) {
    for (int index = 0; index < list->n_members; ++index) note_row(*list->members[index]);
    real_release_rows(list);
  });
  real_lock_relation = hook("LockRelationOid", LockRelationOid, [](Oid relation, LOCKMODE lock) {
    note_lock(relation, lock);
    real_lock_relation(relation, lock);
  });
  real_try_lock_relation = hook("ConditionalLockRelationOid", ConditionalLockRelationOid,
                                [](Oid relation, LOCKMODE lock) {
                                  note_lock(relation, lock);
                                  return real_try_lock_relation(relation, lock);
                                });
  real_open_relation = hook("relation_open", relation_open, [](Oid relation, LOCKMODE lock) {
    return note_opened(real_open_relation(relation, lock));
  });
  real_try_open_relation =
      hook("try_relation_open", try_relation_open, [](Oid relation, LOCKMODE lock) {
        return note_opened(real_try_open_relation(relation, lock));
      });
});

}  // namespace

void note_direct_read_of(Relation relation) {
  note_use(ObjectUse::read, RelationGetRelid(relation));
}

void note_stream_on(Relation relation, std::uint8_t callback) {
  if (!notes_objects) return;
  const Oid oid = relation != nullptr && is_users(RelationGetRelid(relation))
                      ? RelationGetRelid(relation)
                      : InvalidOid;
  const ObjectUse use{ObjectUse::streamed, false, false, callback, oid, InvalidOid, {}};
  if (is_first_use(use)) control->object_uses.append(use);
}

}  // namespace streamcheck::probe
