# What the program needs at run time. The build tree is laid out like an install, with links.

set(data_folder "${PROJECT_BINARY_DIR}/share/streamcheck")
file(GLOB_RECURSE probe_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" framework/probe/*)
file(GLOB bundled_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" targets/*/server/*)
list(APPEND probe_sources ${bundled_sources}
  faults/calls.h faults/futex.h faults/holds.h faults/kinds.h faults/plan.h faults/read.h
  faults/shared_log.h
  framework/model/shared_with_probe/code_pages.h framework/model/shared_with_probe/control.h
  framework/model/shared_with_probe/object_use.h
  framework/model/shared_with_probe/sighting.h framework/model/shared_with_probe/trace_record.h)

file(REMOVE_RECURSE "${data_folder}/probe-sources")
foreach(source IN LISTS probe_sources)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY "${data_folder}/probe-sources/${folder}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${source}" "${data_folder}/probe-sources/${source}" SYMBOLIC)
  install(FILES "${source}" DESTINATION "share/streamcheck/probe-sources/${folder}")
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/corpus" "${data_folder}/corpus" SYMBOLIC)
install(DIRECTORY corpus DESTINATION share/streamcheck)
