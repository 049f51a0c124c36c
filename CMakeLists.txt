cmake_minimum_required(VERSION 3.25)
project(streamcheck VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Fault-injection and correctness tests for PostgreSQL's read streams")

set(STREAMCHECK_PG "" CACHE STRING "What the tests give to --pg; empty for the default server")
option(STREAMCHECK_SANITIZE "Build the driver with AddressSanitizer and UBSan" OFF)
option(CMAKE_UNITY_BUILD "Compile many files as one" ON)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  message(FATAL_ERROR "streamcheck patches x86-64 code in a Linux server, and this is "
                      "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}. Use an x86-64 Linux machine.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Aggregates here leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
# GCC 12 follows impossible paths through std::variant's destructor.
add_compile_options(-Wno-free-nonheap-object)
# By default GCC spends a tenth of a large unit's time on collecting garbage.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)
include_directories("${PROJECT_SOURCE_DIR}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(fiu REQUIRED IMPORTED_TARGET libfiu)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(liburing REQUIRED IMPORTED_TARGET liburing)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
find_library(zydis Zydis REQUIRED)

# Preloaded into the server, so it is never sanitized and exports only its wrappers.
# The fortified headers would define pread inline.
file(GLOB fault_sources CONFIGURE_DEPENDS faults/*.cpp)
add_library(streamcheck_faults MODULE ${fault_sources})
target_compile_options(streamcheck_faults PRIVATE -O2 -U_FORTIFY_SOURCE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
target_link_libraries(streamcheck_faults PRIVATE PkgConfig::fiu ${CMAKE_DL_LIBS} -Wl,--as-needed)
set_target_properties(streamcheck_faults PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY lib/streamcheck)

add_library(streamcheck_libraries INTERFACE)
target_link_libraries(streamcheck_libraries INTERFACE
  fmt::fmt nlohmann_json::nlohmann_json PkgConfig::libpq PkgConfig::liburing PkgConfig::tomlplusplus rapidcheck
  Threads::Threads)
if(STREAMCHECK_SANITIZE)
  target_compile_options(streamcheck_libraries INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(streamcheck_libraries INTERFACE -fsanitize=address,undefined)
endif()

# These read or write a file once in a while, and are compiled with the commands.
set(seldom_run
  framework/system/unicode.cpp framework/engine/record/campaign.cpp
  framework/engine/record/campaign_folder.cpp framework/engine/record/stored_patch.cpp
  framework/engine/record/timeline.cpp
  framework/sql/target_file.cpp framework/sql/typed_markers.cpp
  framework/server/build_folder.cpp framework/server/given_settings.cpp
  framework/server/install.cpp framework/server/probe_build.cpp
  framework/server/server_program.cpp framework/server/source_tree.cpp framework/server/symbols.cpp
  framework/engine/record/whereabouts.cpp)

# A part is compiled as one unit, since its files would spend most of their time on the same
# headers and templates. -DCMAKE_UNITY_BUILD=OFF shows a missing include.
function(add_part target name)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  list(FILTER sources EXCLUDE REGEX "^targets/.*/server/")
  list(REMOVE_ITEM sources ${seldom_run})
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# All that runs for each case.
add_library(streamcheck_driver OBJECT)
set(stages framework/engine)
add_part(streamcheck_driver cases framework/model framework/schema framework/evidence ${stages}/conclude
         ${stages}/generate ${stages}/shrink framework/sql framework/c_source framework/fixtures targets)
add_part(streamcheck_driver engine ${stages}/execute ${stages}/judge ${stages}/record ${stages}/search
         framework/server framework/system properties)
target_link_libraries(streamcheck_driver PUBLIC streamcheck_libraries)

# All that runs once for a command, and is not worth optimising. As an archive it is linked after the
# driver's objects, so the templates that both use are the driver's optimised ones.
add_library(streamcheck_commands STATIC)
add_part(streamcheck_commands commands framework/cli framework/commands framework/export framework/formats
         framework/patch framework/report framework/workloads)
target_sources(streamcheck_commands PRIVATE ${seldom_run})
set_source_files_properties(${seldom_run} PROPERTIES UNITY_GROUP commands)
target_compile_options(streamcheck_commands PRIVATE -O0)
target_compile_definitions(streamcheck_commands PRIVATE STREAMCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(streamcheck_commands PUBLIC streamcheck_libraries PRIVATE CLI11::CLI11 PkgConfig::libdw ${zydis})

add_executable(streamcheck framework/main.cpp)
target_link_libraries(streamcheck PRIVATE streamcheck_driver streamcheck_commands)
set_target_properties(streamcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)

include(cmake/data.cmake)
include(cmake/install.cmake)
add_dependencies(streamcheck streamcheck_faults)

add_subdirectory(benchmarks)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
