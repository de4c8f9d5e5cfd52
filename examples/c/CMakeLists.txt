cmake_minimum_required(VERSION 3.20)
project(score LANGUAGES C)

find_package(tabbyboost 0.1 REQUIRED)
add_executable(score score.c)
target_link_libraries(score PRIVATE tabbyboost::tabbyboost)
