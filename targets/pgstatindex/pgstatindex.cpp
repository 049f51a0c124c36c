// pgstatindex(), whose fragmentation figure depends on each page being taken for the right block.
#include <fmt/core.h>

#include "framework/fixtures/index_report.h"

namespace streamcheck::targets::pgstatindex {

Target target() {
  using namespace fixtures;
  // Flags: 1 leaf, 4 deleted, 16 half dead.
  const std::string prediction = fmt::format(R"sql(
    SELECT 8192 * (count(*) + 1), count(*) FILTER (WHERE flags = 0),
           count(*) FILTER (WHERE flags = 1), count(*) FILTER (WHERE flags & 20 = 16),
           count(*) FILTER (WHERE flags & 4 = 4),
           nullif(count(*) FILTER (WHERE flags = 1), 0) * 0
             + count(*) FILTER (WHERE flags = 1 AND next BETWEEN 1 AND block - 1)
    FROM (SELECT block, {} & 21 AS flags, {} AS next FROM pages_of('i') WHERE block > 0) pages)sql",
                                             btree_flags, btree_next_block);
  return index_report_target("pgstatindex() on B-trees",
                             {"pgstatindex", btree_index(),
                              "index_size, internal_pages, leaf_pages, empty_pages, deleted_pages, "
                              "round(nullif(leaf_fragmentation, 'NaN') * leaf_pages / 100)",
                              prediction});
}

}  // namespace streamcheck::targets::pgstatindex
