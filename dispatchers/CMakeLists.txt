add_library(kiln_dispatchers STATIC
  attention/coopmat.cpp
  attention/planner.cpp
  attention/portable.cpp
  attention/problem.cpp
  choices.cpp
  conv1x1/coopmat.cpp
  conv1x1/coopmat_tile.cpp
  conv1x1/planner.cpp
  conv1x1/portable.cpp
  conv1x1/problem.cpp
  device/fragment_layout.cpp
  device/limit_plans.cpp
  device_facts.cpp
  op_plan.cpp
  rules.cpp
  weights/layout.cpp
  weights/pack.cpp
  weights/source.cpp
  ${PROJECT_SOURCE_DIR}/devices/profile.cpp)
target_link_libraries(kiln_dispatchers PUBLIC kiln_options kiln_shaders fmt::fmt)
