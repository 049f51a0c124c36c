# Every *_test.cpp below this folder is a GoogleTest program, named after its path:
# framework/model/release_test.cpp builds as framework_model_release_test.

find_package(GTest REQUIRED)
include(GoogleTest)

set(STREAMCHECK_TEST_CASES 16 CACHE STRING "Generated cases in the test of each target and I/O method")

# Tests spend their time in the server and the driver, so optimising them only slows the build.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC streamcheck_driver GTest::gmock_main)
target_include_directories(test_support PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
configure_file(support/build_paths.h.in build_paths.h @ONLY)

# Provisions the server and compiles the probe once, outside any other test's time limit.
if(STREAMCHECK_PG)
  set(pg_arguments --pg "${STREAMCHECK_PG}")
endif()
add_test(NAME setup COMMAND streamcheck setup ${pg_arguments})
set_tests_properties(setup PROPERTIES FIXTURES_SETUP server)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "\\.cpp$" "" name "${source}")
  string(MAKE_C_IDENTIFIER "${name}" name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} streamcheck)

  file(STRINGS "${source}" runs_the_program REGEX "#include \"tests/support/program.h\"")
  if(runs_the_program)
    set(properties LABELS program FIXTURES_REQUIRED server)
  else()
    set(properties LABELS unit)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 ${properties})
endforeach()

foreach(script IN ITEMS report_in_chromium spread)
  add_test(NAME ${script}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" $<TARGET_FILE:streamcheck> ${pg_arguments})
  set_tests_properties(${script} PROPERTIES LABELS program FIXTURES_REQUIRED server TIMEOUT 600)
endforeach()

configure_file(generated_tests.cmake.in generated_tests.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/generated_tests.cmake")
