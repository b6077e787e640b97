# llvm/lib: LLVM's C API, under the name and the symbol version that programs linked with LLVM 22 ask for.
file(GLOB_RECURSE llvm_sources CONFIGURE_DEPENDS src/llvm/*.c)
set(llvm_host_sources ${program_host_sources})
list(FILTER llvm_host_sources INCLUDE REGEX "/file\\.c$")
set(compiler_objects ${PROJECT_BINARY_DIR}/belay-whole.o)
if(APPLE) # There that object has only the public symbols.
  set(compiler_objects $<TARGET_OBJECTS:belay_objects>)
endif()
add_library(belay_llvm SHARED ${llvm_sources} ${llvm_host_sources} ${compiler_objects})
add_dependencies(belay_llvm belay_whole)
target_include_directories(belay_llvm PRIVATE include src)
target_compile_definitions(belay_llvm PRIVATE BELAY_HOST_TRIPLE="${host_triple}")
target_link_libraries(belay_llvm PRIVATE belay_runtime_static m)

set(llvm_libraries ${PROJECT_BINARY_DIR}/llvm/lib)
set_target_properties(belay_llvm PROPERTIES OUTPUT_NAME LLVM LIBRARY_OUTPUT_DIRECTORY ${llvm_libraries})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_compile_options(belay_llvm PRIVATE -fno-semantic-interposition)
  file(CONFIGURE OUTPUT llvm.map CONTENT "LLVM_22.1 { global: LLVM*; local: *; };\n")
  target_link_options(belay_llvm PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/llvm.map,-z,defs,-z,nodelete
                                         LINKER:-Bsymbolic-functions)
  set_target_properties(belay_llvm PROPERTIES SOVERSION 22.1)
endif()
set(llvm_link ${llvm_libraries}/libLLVM-22${CMAKE_SHARED_LIBRARY_SUFFIX})
add_custom_command(TARGET belay_llvm POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:belay_llvm> ${llvm_link})

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS belay_llvm LIBRARY DESTINATION lib/belay/llvm/lib)
  install(FILES ${llvm_link} DESTINATION lib/belay/llvm/lib)
endif()
