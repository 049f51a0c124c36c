cmake_minimum_required(VERSION 3.25)
project(streamcheck VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Fault-injection and correctness tests for PostgreSQL's read streams")

set(STREAMCHECK_PG "" CACHE STRING "What the tests give to --pg; empty for the default server")
option(STREAMCHECK_SANITIZE "Build the driver with AddressSanitizer and UBSan" OFF)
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
include_directories("${PROJECT_SOURCE_DIR}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(fiu REQUIRED IMPORTED_TARGET libfiu)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(liburing REQUIRED liburing)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

# Preloaded into the server, so it is never sanitized and exports only its wrappers.
file(GLOB fault_sources CONFIGURE_DEPENDS faults/*.cpp)
add_library(streamcheck_faults MODULE ${fault_sources})
target_compile_options(streamcheck_faults PRIVATE -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics)
target_link_libraries(streamcheck_faults PRIVATE PkgConfig::fiu ${CMAKE_DL_LIBS} -Wl,--as-needed)
set_target_properties(streamcheck_faults PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY lib/streamcheck)

file(GLOB driver_sources CONFIGURE_DEPENDS
  framework/model/*.cpp framework/server/*.cpp framework/engine/*.cpp framework/fixtures/*.cpp
  framework/sql/*.cpp framework/report/*.cpp framework/cli/*.cpp properties/*.cpp targets/*.cpp targets/*/*.cpp)
list(FILTER driver_sources EXCLUDE REGEX "/cli/main.cpp$")
add_library(streamcheck_driver STATIC ${driver_sources})
set_source_files_properties(framework/cli/arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS STREAMCHECK_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O0)
target_link_libraries(streamcheck_driver PUBLIC
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::libpq rapidcheck Threads::Threads
  tomlplusplus::tomlplusplus)
if(STREAMCHECK_SANITIZE)
  target_compile_options(streamcheck_driver PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(streamcheck_driver PUBLIC -fsanitize=address,undefined)
endif()

add_executable(streamcheck framework/cli/main.cpp)
target_link_libraries(streamcheck PRIVATE streamcheck_driver)
set_target_properties(streamcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)

include(cmake/data.cmake)
include(cmake/install.cmake)
add_dependencies(streamcheck streamcheck_faults)

add_subdirectory(benchmarks)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
