# Chooses the folders of src/host/ that implement its headers on the system that belay is built for, and sets
# library_host_sources and program_host_sources. The program sees none of the library's internal symbols, so a file that
# both need is in both.
set(host_folders_Linux posix linux)
set(host_folders_Darwin posix macos)
set(host_folders_Windows windows)
if(NOT host_folders_${CMAKE_SYSTEM_NAME})
  message(FATAL_ERROR "src/host/ has no implementation for ${CMAKE_SYSTEM_NAME}")
endif()

list(TRANSFORM host_folders_${CMAKE_SYSTEM_NAME} REPLACE .+ src/host/\\0/*.c OUTPUT_VARIABLE host_patterns)
file(GLOB library_host_sources CONFIGURE_DEPENDS ${host_patterns})
set(program_host_sources ${library_host_sources})
list(FILTER library_host_sources EXCLUDE REGEX "/(command|file|program)\\.c$")
list(FILTER program_host_sources INCLUDE REGEX "/(command|file|program|library|system)\\.c$")

# It names functions of the C library whatever their types, which link-time optimization would compare.
set_source_files_properties(src/host/windows/library.c PROPERTIES COMPILE_OPTIONS -fno-lto)
