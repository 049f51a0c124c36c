// pgstathashindex(), which meets unused pages and whole runs that were never written.
#include <fmt/core.h>

#include "framework/fixtures/index_report.h"

namespace streamcheck::targets::pgstathashindex {

Target target() {
  using namespace fixtures;
  // Types: 0 unused, 1 overflow, 2 bucket, 4 bitmap.
  const std::string prediction = fmt::format(R"sql(
    SELECT count(*) FILTER (WHERE {0} = 2), count(*) FILTER (WHERE {0} = 1),
           count(*) FILTER (WHERE {0} = 4), count(*) FILTER (WHERE {0} = 0),
           sum(item_count(page)) FILTER (WHERE {0} IN (1, 2))
    FROM pages_of('i'))sql",
                                             hash_page_type);
  return index_report_target(
      "pgstathashindex() on hash indexes",
      {"pgstathashindex", hash_index(),
       "bucket_pages, overflow_pages, bitmap_pages, unused_pages, live_items + dead_items",
       prediction});
}

}  // namespace streamcheck::targets::pgstathashindex
