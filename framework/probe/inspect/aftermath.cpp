#include "framework/probe/inspect/aftermath.h"

#include <dirent.h>
#include <unistd.h>

#include "framework/probe/driver_link.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "catalog/pg_statistic.h"
#include "common/hashfn.h"
#include "utils/syscache.h"
}

namespace streamcheck::probe {
namespace {

// What has been reported, and what this backend has not reported yet.
struct StatisticsCounter {
  const char* name;
  PGFunction reported;
  PGFunction pending;
};

const std::array<StatisticsCounter, 6> statistics_counters{{
    {"scans", pg_stat_get_numscans, pg_stat_get_xact_numscans},
    {"tuples returned", pg_stat_get_tuples_returned, pg_stat_get_xact_tuples_returned},
    {"tuples fetched", pg_stat_get_tuples_fetched, pg_stat_get_xact_tuples_fetched},
    {"tuples inserted", pg_stat_get_tuples_inserted, pg_stat_get_xact_tuples_inserted},
    {"tuples updated", pg_stat_get_tuples_updated, pg_stat_get_xact_tuples_updated},
    {"tuples deleted", pg_stat_get_tuples_deleted, pg_stat_get_xact_tuples_deleted},
}};

int64 value_of(const StatisticsCounter& counter, Oid relation) {
  return DatumGetInt64(DirectFunctionCall1(counter.reported, ObjectIdGetDatum(relation))) +
         DatumGetInt64(DirectFunctionCall1(counter.pending, ObjectIdGetDatum(relation)));
}

template <typename Counts>
int64 count_entries_of(const char* path, Counts counts) {
  int64 count = 0;
  DIR* folder = opendir(path);
  if (folder == nullptr) return 0;
  while (const dirent* entry = readdir(folder))
    count += entry->d_name[0] != '.' && counts(dirfd(folder), entry->d_name) ? 1 : 0;
  closedir(folder);
  return count;
}

// The server keeps the files of relations and of WAL open for as long as it likes.
int64 other_descriptors() {
  return count_entries_of("/proc/self/fd", [](int folder, const char* name) {
    std::array<char, MAXPGPATH> bytes{};
    const ssize_t length = readlinkat(folder, name, bytes.data(), bytes.size());
    const std::string_view file(bytes.data(), std::max<ssize_t>(length, 0));
    const auto is_in = [&](const char* part) { return file.find(part) != std::string_view::npos; };
    return is_in("pgsql_tmp") ||
           std::ranges::none_of(std::array{"/base/", "/global/", "/pg_wal/", "/pg_tblspc/"}, is_in);
  });
}

int64 temporary_files() {
  return count_entries_of("base/pgsql_tmp", [](int, const char*) { return true; });
}

// The caches and tables below it grow and shrink with whatever the backend has done before.
int64 bytes_in_the_top_context() {
  MemoryContextCounters counters{};
  TopMemoryContext->methods->stats(TopMemoryContext, nullptr, nullptr, &counters, false);
  return static_cast<int64>(counters.totalspace - counters.freespace);
}

int64 lasting_contexts() {
  int64 count = 0;
  for (MemoryContext child = TopMemoryContext->firstchild; child != nullptr;
       child = child->nextchild)
    ++count;
  return count;
}

int64 held_off_interrupts() {
  return InterruptHoldoffCount + QueryCancelHoldoffCount + CritSectionCount;
}

struct Leftover {
  const char* kind;
  const char* what;
  int64 (*count)();
};

const std::array<Leftover, 5> leftovers{{
    {"descriptors", "the number of open descriptors", other_descriptors},
    {"files", "the number of temporary files", temporary_files},
    {"memory", "the bytes used in TopMemoryContext", bytes_in_the_top_context},
    {"memory", "the number of contexts below TopMemoryContext", lasting_contexts},
    {"interrupts", "the count of held-off interrupts", held_off_interrupts},
}};

std::array<int64, leftovers.size()> leftovers_before;
std::array<std::array<int64, statistics_counters.size()>, faults::max_relations> counters_before;

std::array<TransactionId, faults::max_relations> frozen_before;

uint64 hash_of_column_statistics(Relation relation) {
  uint64 hash = 0;
  for (int column = 1; column <= RelationGetNumberOfAttributes(relation); ++column) {
    HeapTuple row = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(RelationGetRelid(relation)),
                                    Int16GetDatum(column), BoolGetDatum(false));
    if (row == nullptr) continue;
    // What follows has the ids of operators and types, which an extension's get anew.
    const auto* fixed = reinterpret_cast<const unsigned char*>(GETSTRUCT(row));
    const std::size_t first = offsetof(FormData_pg_statistic, stanullfrac);
    hash =
        hash_bytes_extended(fixed + first, offsetof(FormData_pg_statistic, stakind5) - first, hash);
    ReleaseSysCache(row);
  }
  return hash;
}

void add_catalog_rows(const Rows& rows, int index, Relation relation) {
  const char* name = control->relations[index].name.data();
  const FormData_pg_class& row = *relation->rd_rel;
  rows.add_text(psprintf(
      "catalog\tthe pg_class row of %s\trelpages=%d reltuples=%.0f "
      "relallvisible=%d relhasindex=%d relhasrules=%d relhassubclass=%d relfrozenxid=%s",
      name, row.relpages, row.reltuples, row.relallvisible, row.relhasindex, row.relhasrules,
      row.relhassubclass, row.relfrozenxid == frozen_before[index] ? "kept" : "moved"));
  rows.add_text(psprintf("catalog\tthe hash of the pg_statistic rows of %s\t%llx", name,
                         static_cast<unsigned long long>(hash_of_column_statistics(relation))));
}

}  // namespace

void note_the_state_before_the_steps() {
  frozen_before = {};
  for_each_watched(control->relation_count, [](int index, Relation relation) {
    frozen_before[index] = relation->rd_rel->relfrozenxid;
  });
  for (int relation = 0; relation < control->relation_count; ++relation) {
    for (std::size_t index = 0; index < statistics_counters.size(); ++index) {
      counters_before[relation][index] =
          value_of(statistics_counters[index], control->relations[relation].oid);
    }
  }
  for (std::size_t index = 0; index < leftovers.size(); ++index)
    leftovers_before[index] = leftovers[index].count();
}

void add_aftermath(const Rows& rows) {
  for (std::size_t index = 0; index < leftovers.size(); ++index) {
    const Leftover& leftover = leftovers[index];
    const int64 growth = std::max<int64>(0, leftover.count() - leftovers_before[index]);
    rows.add_text(psprintf("%s\tthe growth in %s\t%lld", leftover.kind, leftover.what,
                           static_cast<long long>(growth)));
  }
  for_each_watched(control->relation_count, [&](int index, Relation relation) {
    const WatchedRelation& watched = control->relations[index];
    add_catalog_rows(rows, index, relation);
    for (std::size_t counter = 0; counter < statistics_counters.size(); ++counter) {
      const int64 before =
          watched.oid == RelationGetRelid(relation) ? counters_before[index][counter] : 0;
      rows.add_text(psprintf(
          "statistics\tthe count of %s for %s\t%lld", statistics_counters[counter].name,
          watched.name.data(),
          static_cast<long long>(
              value_of(statistics_counters[counter], RelationGetRelid(relation)) - before)));
    }
  });
}

}  // namespace streamcheck::probe
