add_executable(speed EXCLUDE_FROM_ALL speed.cpp throughput.cpp mutants.cpp)
target_link_libraries(speed PRIVATE streamcheck_driver streamcheck_commands)
add_dependencies(speed streamcheck)
