cmake_minimum_required(VERSION 3.21)
project(belay VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER compiler_sources EXCLUDE REGEX "/src/cli/")
add_library(belay_compiler STATIC ${compiler_sources})
target_include_directories(belay_compiler PUBLIC include src)
target_compile_options(belay_compiler PUBLIC -Wall -Wextra)
target_link_libraries(belay_compiler PUBLIC Threads::Threads)
