cmake_minimum_required(VERSION 3.21)
file(STRINGS include/belay/belay.h version REGEX "define BELAY_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(belay VERSION ${version} LANGUAGES C
        DESCRIPTION "A fast compiler back end for LLVM IR, with precise garbage collection")

include(GNUInstallDirs)
find_package(Threads REQUIRED)

# The build type Sanitize adds ASan and UBSan. Any type that CMake does not know, such as Dev, takes CMAKE_C_FLAGS alone.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug, RelWithDebInfo or Sanitize" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_FLAGS_SANITIZE "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)
# Tables leave out their last fields to mean zero, which only Clang warns of.
add_compile_options(-Wall -Wextra $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-missing-field-initializers>)
if(WIN32) # COFF has no visibility, and GCC says so wherever it is asked for.
  add_compile_options(-Wno-attributes)
endif()
add_compile_definitions(_GNU_SOURCE= _FILE_OFFSET_BITS=64)

include(cmake/Host.cmake)
include(cmake/Library.cmake)

file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
belay_add_library(belay_runtime SOURCES ${runtime_sources} LINK Threads::Threads ${CMAKE_DL_LIBS})
# Handlers throw through it, and signals' handlers must not find a symbol unbound.
target_compile_options(belay_runtime_objects PRIVATE -funwind-tables $<$<PLATFORM_ID:Linux>:-fno-plt>)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT WIN32)
  # It is small. Only walks need to be fast, and only they and marks call back.
  # With -g, the stubs' assembly would lose its unwind tables too.
  list(FILTER runtime_sources EXCLUDE REGEX "/(walk|marks|stub|landing)\\.c$")
  set_source_files_properties(${runtime_sources} PROPERTIES COMPILE_OPTIONS
                              "-Os;-fno-jump-tables;-fno-asynchronous-unwind-tables;-fno-unwind-tables")
  set_source_files_properties(runtime/marks.c runtime/stub.c runtime/landing.c PROPERTIES COMPILE_OPTIONS -Os)
  target_link_options(belay_runtime_shared PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,noseparate-code>)
endif()

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER compiler_sources EXCLUDE REGEX "/src/(cli/.*|llvm/.*|host/[^/]*/[^/]*)$")
list(APPEND compiler_sources ${library_host_sources})
belay_add_library(belay OPTIMIZE_WHOLE SOURCES ${compiler_sources} USES belay_runtime LINK m)
target_include_directories(belay_objects PUBLIC src)
# Block frequencies are floats, and every host must arrive at the same ones.
target_compile_options(belay_objects PRIVATE -ffp-contract=off)

# The program holds the whole runtime and exports it, for the modules that it runs.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(belay ${cli_sources} ${program_host_sources})
target_include_directories(belay PRIVATE src)
add_executable(belay::cli ALIAS belay)
target_link_libraries(belay PRIVATE belay_static)
set_target_properties(belay PROPERTIES ENABLE_EXPORTS ON EXPORT_NAME cli)
if(WIN32) # Its stack is otherwise too small, and its import library would have the name of the DLL's.
  target_link_options(belay PRIVATE LINKER:--stack,8388608,--export-all-symbols,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(belay PROPERTIES ARCHIVE_OUTPUT_NAME belay_program)
endif()
include(cmake/Tools.cmake)
if(NOT WIN32)
  include(cmake/Llvm.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  add_subdirectory(test)
endif()
