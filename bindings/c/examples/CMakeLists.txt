# After `cargo build --release -p ullage-c`:
#   cmake -S bindings/c/examples -B target/cmake && cmake --build target/cmake
cmake_minimum_required(VERSION 3.16)
project(game_loop C)

add_subdirectory(.. ullage)

add_executable(game_loop game_loop.c)
target_link_libraries(game_loop Ullage::shared)

add_executable(game_loop_static game_loop.c)
target_link_libraries(game_loop_static Ullage::static)
