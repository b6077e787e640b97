find_package(Threads REQUIRED)
add_executable(piton heap.c interpret.c main.c parse.c profile.c threads.c tiers.c translate.c)
target_link_libraries(piton PRIVATE belay::belay Threads::Threads)
