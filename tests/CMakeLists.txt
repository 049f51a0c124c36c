# This folder mirrors the source tree. A *_server_test.cpp needs PostgreSQL, and any other *_test.cpp
# does not.

find_package(GTest REQUIRED)
include(GoogleTest)

set(STREAMCHECK_TEST_CASES 2 CACHE STRING "Generated cases in the test of each target and I/O method")

# Tests spend their time in the server and the driver, so optimising them only slows the build.
add_compile_options(-O0)

configure_file(support/build_paths.h.in build_paths.h @ONLY)

# Provisions the server and compiles the probe once, outside any other test's time limit.
if(STREAMCHECK_PG)
  set(pg_arguments --pg "${STREAMCHECK_PG}")
endif()
add_test(NAME setup COMMAND streamcheck setup ${pg_arguments})
set_tests_properties(setup PROPERTIES FIXTURES_SETUP server)

# Each compiles its own support files, which costs less than one more unit.
function(add_test_program name sources support)
  list(TRANSFORM support PREPEND support/)
  add_executable(${name} ${sources} ${support})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name} PRIVATE streamcheck_driver streamcheck_commands GTest::gmock_main)
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(${name} streamcheck)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 ${ARGN})
endfunction()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB_RECURSE server_sources CONFIGURE_DEPENDS *_server_test.cpp)
list(REMOVE_ITEM unit_sources ${server_sources})
set(shared_support generated.cpp locations.cpp program.cpp temporary_folder.cpp)
add_test_program(unit_tests "${unit_sources}" "${shared_support};outcomes.cpp" LABELS unit)
add_test_program(server_tests "${server_sources}" "${shared_support};denied_calls.cpp;own_extension.cpp;stock_server.cpp"
                 LABELS program FIXTURES_REQUIRED server)

foreach(script IN ITEMS framework/report/report_in_chromium scripts/spread)
  cmake_path(GET script FILENAME name)
  add_test(NAME ${name}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" $<TARGET_FILE:streamcheck> ${pg_arguments})
  set_tests_properties(${name} PROPERTIES LABELS program FIXTURES_REQUIRED server TIMEOUT 600)
endforeach()

configure_file(generated_tests.cmake.in generated_tests.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/generated_tests.cmake")
