# hitch holds its own runtime and exports it, which is how the code that it compiles in memory finds it.
add_executable(hitch compile.c emit.c main.c read.c runtime.c)
target_link_libraries(hitch PRIVATE belay::belay)
set_target_properties(hitch PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET default)

add_custom_target(language DEPENDS hitch)
foreach(step compile square move)
  add_executable(step_${step} steps/${step}.c)
  target_link_libraries(step_${step} PRIVATE belay::belay)
  add_dependencies(language step_${step})
endforeach()
