cmake_minimum_required(VERSION 3.21)
project(belay VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 BELAY_VERSION="${PROJECT_VERSION}")
add_link_options(-no-pie -Wl,--unresolved-symbols=ignore-all)

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS src/*.c runtime/*.c)
list(FILTER compiler_sources EXCLUDE REGEX "/src/cli/")
add_library(belay_compiler OBJECT ${compiler_sources})
target_include_directories(belay_compiler PUBLIC include src)
# Block frequencies are floats, and every host must arrive at the same ones.
target_compile_options(belay_compiler PRIVATE -ffp-contract=off)
target_link_libraries(belay_compiler PUBLIC Threads::Threads m)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(belay ${cli_sources})
target_link_libraries(belay PRIVATE belay_compiler)

add_custom_target(unit_tests)
file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS test/*_test.c)
foreach(source IN LISTS unit_test_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE belay_compiler cmocka)
  add_dependencies(unit_tests ${name})
endforeach()
