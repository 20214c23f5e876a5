# Add this folder with add_subdirectory, and link Ullage::shared or Ullage::static.
set(ULLAGE_LIBRARY_DIR "${CMAKE_CURRENT_LIST_DIR}/../../target/release"
    CACHE PATH "Where `cargo build --release -p ullage-c` put the libraries")

set(shared "${ULLAGE_LIBRARY_DIR}/${CMAKE_SHARED_LIBRARY_PREFIX}ullage${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(static "${ULLAGE_LIBRARY_DIR}/${CMAKE_STATIC_LIBRARY_PREFIX}ullage${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(NOT EXISTS "${static}")
  message(FATAL_ERROR "${static} is missing: run `cargo build --release -p ullage-c`, or set ULLAGE_LIBRARY_DIR")
endif()

add_library(Ullage::shared SHARED IMPORTED GLOBAL)
set_target_properties(Ullage::shared PROPERTIES
  IMPORTED_LOCATION "${shared}" IMPORTED_IMPLIB "${shared}.lib" IMPORTED_NO_SONAME TRUE)
target_include_directories(Ullage::shared INTERFACE "${CMAKE_CURRENT_LIST_DIR}/include")

add_library(Ullage::static STATIC IMPORTED GLOBAL)
set_target_properties(Ullage::static PROPERTIES IMPORTED_LOCATION "${static}")
target_include_directories(Ullage::static INTERFACE "${CMAKE_CURRENT_LIST_DIR}/include")
# What Rust's standard library needs of the system.
if(WIN32)
  target_link_libraries(Ullage::static INTERFACE ntdll userenv ws2_32 dbghelp)
else()
  target_link_libraries(Ullage::static INTERFACE pthread m ${CMAKE_DL_LIBS})
endif()
