// Under the setting `flushes_caches`, the first look for invalidation messages after each block
// finds one for every watched relation, as it may at any time on a busy server.
#pragma once

namespace streamcheck::probe {

void flush_caches_soon();
// The stream then has to read the catalog as it begins, and so looks for messages.
void flush_caches_before_a_stream();

}  // namespace streamcheck::probe
