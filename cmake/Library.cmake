# belay_add_library(NAME [OPTIMIZE_WHOLE] SOURCES ... [USES another] [LINK ...])
#
# Makes NAME_static and NAME_shared, known to users as belay::NAME and belay::NAME_shared. The sources are first linked
# into one object, NAME-whole.o, which unit tests use. The libraries get a copy in which all but the public symbols are
# local, so that not even the static one can clash with its user's names.
function(belay_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg OPTIMIZE_WHOLE USES "SOURCES;LINK")
  add_library(${name}_objects OBJECT ${arg_SOURCES})
  target_include_directories(${name}_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${name}_objects PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)

  set(link_options)
  if(arg_OPTIMIZE_WHOLE AND CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    # Small structs that GCC copies as vectors wait for the stores of their fields, and its limits for inlining are low.
    target_compile_options(${name}_objects PRIVATE -flto -fno-tree-slp-vectorize --param=max-inline-insns-auto=40
                                                   --param=max-inline-insns-single=200 --param=early-inlining-insns=14)
    set(link_options -flto=auto -flinker-output=nolto-rel)
  endif()
  set(whole ${PROJECT_BINARY_DIR}/${name}-whole.o)
  set(public ${PROJECT_BINARY_DIR}/${name}.o)
  set(localize ${CMAKE_OBJCOPY} --localize-hidden)
  if(APPLE) # Its linker has done that.
    set(localize ${CMAKE_COMMAND} -E copy)
    list(TRANSFORM CMAKE_OSX_ARCHITECTURES PREPEND "-arch;" OUTPUT_VARIABLE link_options)
  elseif(WIN32) # It has no hidden symbols.
    set(localize ${CMAKE_OBJCOPY} --wildcard -G belay_* -G LLVM* -G .refptr.*)
    list(APPEND link_options -T ${PROJECT_SOURCE_DIR}/cmake/whole.ld)
  endif()
  separate_arguments(compiler NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}") # What follows the program's name in CC.
  add_custom_command(
    OUTPUT ${whole} ${public}
    COMMAND ${CMAKE_C_COMPILER} ${compiler} -r -nostdlib ${link_options} $<TARGET_OBJECTS:${name}_objects> -o ${whole}
    COMMAND ${localize} ${whole} ${public}
    DEPENDS ${name}_objects $<TARGET_OBJECTS:${name}_objects>
    COMMENT "Linking ${name}.o"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name}_whole DEPENDS ${public})

  foreach(kind static shared)
    string(TOUPPER ${kind} type)
    add_library(${name}_${kind} ${type} ${public})
    add_dependencies(${name}_${kind} ${name}_whole)
    target_include_directories(${name}_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    list(TRANSFORM arg_USES APPEND _${kind} OUTPUT_VARIABLE used)
    target_link_libraries(${name}_${kind} PUBLIC ${arg_LINK} ${used})
    set_target_properties(${name}_${kind} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
  endforeach()
  set_target_properties(${name}_static PROPERTIES EXPORT_NAME ${name})
  set_target_properties(${name}_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                                  INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  # Threads that end, and forks, call back into it.
  target_link_options(${name}_shared PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
  add_library(belay::${name} ALIAS ${name}_static)
  add_library(belay::${name}_shared ALIAS ${name}_shared)
endfunction()
