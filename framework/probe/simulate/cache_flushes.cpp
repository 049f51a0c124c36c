#include "framework/probe/simulate/cache_flushes.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"

extern "C" {
#include "catalog/pg_tablespace_d.h"
#include "utils/catcache.h"
#include "utils/inval.h"
}

namespace streamcheck::probe {
namespace {

decltype(AcceptInvalidationMessages)* real_accept;

// Only once for each block, since the server builds an entry again until no flush has met it.
bool is_flush_due = false;

void accept_messages() {
  real_accept();
  if (!std::exchange(is_flush_due, false) || !mode().flushes_caches) return;
  for (int index = 0; index < control->relation_count; ++index)
    RelationCacheInvalidateEntry(control->relations[index].oid);
}

const Installer cache_flushes_installer([] {
  real_accept = HOOK(AcceptInvalidationMessages, accept_messages);
});

}  // namespace

void flush_caches_before_a_stream() {
  if (!mode().flushes_caches) return;
  CatalogCacheFlushCatalog(TableSpaceRelationId);
  flush_caches_soon();
}

void flush_caches_soon() {
  is_flush_due = mode().flushes_caches;
}

}  // namespace streamcheck::probe
