# llvm/bin: the program under the names of LLVM's tools. They find the prefix from their own place, so it has a copy of
# the program, and not a link to it.
set(triple_rest_Linux unknown-linux-gnu)
set(triple_rest_Darwin apple-darwin)
set(triple_rest_Windows pc-windows-gnu)
include(CheckSymbolExists)
set(host_triple unknown)
foreach(architecture x86_64 aarch64 arm) # A cross build need not name its processor, so the compiler is asked.
  check_symbol_exists(__${architecture}__ "" BELAY_HOST_IS_${architecture})
  if(BELAY_HOST_IS_${architecture})
    set(host_triple ${architecture})
    break()
  endif()
endforeach()
string(APPEND host_triple -${triple_rest_${CMAKE_SYSTEM_NAME}})
string(REGEX REPLACE "^arm(-.*-gnu)$" armv7\\1eabihf host_triple "${host_triple}")
target_compile_definitions(belay PRIVATE BELAY_HOST_TRIPLE="${host_triple}"
                                         BELAY_LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}")

set(tools ${PROJECT_BINARY_DIR}/llvm/bin)
set(llc llc${CMAKE_EXECUTABLE_SUFFIX})
add_custom_command(TARGET belay POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${tools}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:belay> ${tools}/${llc})
foreach(name opt clang clang++ llvm-config llvm-link)
  if(WIN32)
    set(link copy ${tools}/${llc})
  else()
    set(link create_symlink ${llc})
  endif()
  add_custom_command(TARGET belay POST_BUILD COMMAND ${CMAKE_COMMAND} -E ${link} ${tools}/${name}${CMAKE_EXECUTABLE_SUFFIX})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY ${tools} DESTINATION lib/belay/llvm USE_SOURCE_PERMISSIONS PATTERN ${llc} EXCLUDE)
  install(PROGRAMS $<TARGET_FILE:belay> DESTINATION lib/belay/llvm/bin RENAME ${llc})
endif()
