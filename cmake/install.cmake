# The program finds its library and data relative to itself, so these folders are fixed.
install(TARGETS streamcheck RUNTIME DESTINATION bin)
install(TARGETS streamcheck_faults LIBRARY DESTINATION lib/streamcheck)
install(FILES docs/streamcheck.1 DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/streamcheck)
install(DIRECTORY docs examples DESTINATION share/doc/streamcheck PATTERN "*.1" EXCLUDE)

file(STRINGS scripts/debian-packages.txt run_packages REGEX "^run ")
list(TRANSFORM run_packages REPLACE "^run " "")
list(JOIN run_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PACKAGE_CONTACT "The streamcheck authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs the legacy and the streamified side of each code path on a real server, and compares them.")
set(CPACK_STRIP_FILES ON)
include(CPack)
