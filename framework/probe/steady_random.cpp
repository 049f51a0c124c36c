// ANALYZE, sampling and GiST draw from the backend's one generator, which the driver seeds. So does
// code whose calls depend on timing or on what is cached, and its draws are undone here.
#include "framework/probe/hook.h"

extern "C" {
#include "common/pg_prng.h"
#include "storage/s_lock.h"
#include "utils/catcache.h"
}

namespace streamcheck::probe {
namespace {

template <auto function>
struct Steadied;

template <typename Result, typename... Arguments, Result (*function)(Arguments...)>
struct Steadied<function> {
  static inline Result (*real)(Arguments...);

  static Result call(Arguments... arguments) {
    const pg_prng_state before = pg_global_prng_state;
    if constexpr (std::is_void_v<Result>) {
      real(arguments...);
      pg_global_prng_state = before;
    } else {
      const Result result = real(arguments...);
      pg_global_prng_state = before;
      return result;
    }
  }
};

#define STEADY(function) Steadied<function>::real = HOOK(function, Steadied<function>::call)

const Installer installer([] {
  STEADY(perform_spin_delay);
#ifdef USE_ASSERT_CHECKING
  // A miss then draws a number, to fake an invalidation now and again.
  STEADY(SearchCatCache);
  STEADY(SearchCatCache1);
  STEADY(SearchCatCache2);
  STEADY(SearchCatCache3);
  STEADY(SearchCatCache4);
  STEADY(SearchCatCacheList);
#endif
});

}  // namespace
}  // namespace streamcheck::probe
