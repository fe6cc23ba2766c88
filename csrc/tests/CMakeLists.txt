add_executable(core_test core_test.cpp)
target_link_libraries(core_test PRIVATE odl)
add_test(NAME core COMMAND core_test)

# Under Clang with -DODL_LIBFUZZER=ON this is a coverage-guided fuzzer; otherwise it draws seeded inputs.
option(ODL_LIBFUZZER "Link the fuzz target to libFuzzer" OFF)
add_executable(fuzz fuzz.cpp)
target_link_libraries(fuzz PRIVATE odl)
if(ODL_LIBFUZZER)
  target_compile_definitions(fuzz PRIVATE ODL_LIBFUZZER)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_test(NAME fuzz COMMAND fuzz 300)
endif()
