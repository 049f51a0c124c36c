#include "framework/server/given_settings.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace streamcheck {
namespace {

TEST(GivenSettings, AreTakenAsPostgresqlWritesThem) {
  Settings settings;
  for (const char* text : {"Work-Mem = '4 MB'", "shared_preload_libraries=a",
                           "shared_preload_libraries=b", "shared_preload_libraries=a"})
    add_given_setting(text, settings);
  EXPECT_EQ(settings, (Settings{{"work_mem", "4 MB"}, {"shared_preload_libraries", "a,b"}}));
}

TEST(GivenSettings, CannotOpenTheServerOrHideItsLog) {
  for (const char* text : {"listen_addresses=*", "LISTEN-ADDRESSES=*", "logging_collector=on",
                           "work_mem", "a=1\nport=2"}) {
    Settings settings;
    EXPECT_NE(refusal_of([&] { add_given_setting(text, settings); }), "accepted") << text;
  }
}

}  // namespace
}  // namespace streamcheck
