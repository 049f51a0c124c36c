// A split leaves its cleanup to VACUUM only if a scan pins the old bucket while the split runs,
// and SQL cannot time that. While streamcheck.pins_split_buckets is true, such a bucket counts as
// pinned.
#include "framework/probe/hook.h"

extern "C" {
#include "access/hash.h"
#include "utils/guc.h"
}

namespace streamcheck::probe {
namespace {

decltype(IsBufferCleanupOK)* real_is_cleanup_ok;

bool awaits_split_cleanup(Page page) {
  if (PageIsNew(page) || PageGetSpecialSize(page) != MAXALIGN(sizeof(HashPageOpaqueData)))
    return false;
  const HashPageOpaqueData* bucket = HashPageGetOpaque(page);
  return bucket->hasho_page_id == HASHO_PAGE_ID && H_NEEDS_SPLIT_CLEANUP(bucket);
}

bool is_cleanup_ok(Buffer buffer) {
  if (awaits_split_cleanup(BufferGetPage(buffer))) {
    const char* pinned = GetConfigOption("streamcheck.pins_split_buckets", true, false);
    if (pinned != nullptr && std::strcmp(pinned, "true") == 0) return false;
  }
  return real_is_cleanup_ok(buffer);
}

const Installer installer([] { real_is_cleanup_ok = HOOK(IsBufferCleanupOK, is_cleanup_ok); });

}  // namespace
}  // namespace streamcheck::probe
